import cvxpy as cp
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm

from rmsl_cli.methods.constraints import image_links
from rmsl_cli.methods.metric import mixture_boost
from rmsl_cli.methods.metric.boostmetric import BoostMetric
from rmsl_cli.methods.metric.mixture_boost import DistBoost, KernelBoost, Mixture, moments_of
from rmsl_cli.methods.metric.triplets import nearest_links
from rmsl_cli.numerics.view import View
from tests.methods.metric.problems import blobs, coordinates

X, Y, y = blobs(60, 4)


def test_boostmetric_first_round_and_bound_agree_with_a_convex_solver():
    model = BoostMetric(pool="all", n_targets=2, nu=1e-3).fit(X, Y)
    Z = coordinates(model, X)
    distances = cdist(X, X)
    triplets = []
    for i, order in enumerate(distances.argsort(axis=1)[:, 1:]):
        for near in Z[order[y[order] == y[i]][:2]] - Z[i]:
            for far in Z[order[y[order] != y[i]][:2]] - Z[i]:
                triplets.append((np.outer(far, far) - np.outer(near, near)).ravel())

    def loss(M):
        return cp.log_sum_exp(-np.array(triplets) @ cp.vec(M, order="C")) + 1e-3 * cp.trace(M)

    first = np.linalg.eigh(np.sum(triplets, axis=0).reshape(4, 4))[1][:, -1]
    along_first = cp.Problem(cp.Minimize(loss(cp.Variable(nonneg=True) * np.outer(first, first))))
    optimum = cp.Problem(cp.Minimize(loss(cp.Variable((4, 4), PSD=True)))).solve()
    assert model.objective_[0] == pytest.approx(along_first.solve(), abs=1e-4)
    assert model.objective_[-1] == pytest.approx(
        loss(model.components_ @ model.components_.T).value
    )
    assert (np.diff(model.objective_) <= 1e-12).all()
    # Rounds only add to the metric, so boosting may stop short of the optimum.
    gap = np.log(len(triplets)) - optimum
    assert optimum - 1e-6 <= model.objective_[-1] <= optimum + 0.2 * gap


def test_mixture_posterior_is_bayes_rule_and_chunklets_multiply():
    mixture = Mixture.estimate(np.eye(3)[y].T @ moments_of(X), 0.0)
    joint = np.column_stack(
        [
            np.mean(y == g) * norm(X[y == g].mean(0), X[y == g].std(0)).pdf(X).prod(1)
            for g in range(3)
        ]
    )
    np.testing.assert_allclose(mixture.posterior(moments_of(X)), joint / joint.sum(1)[:, None])
    both = mixture.posterior(moments_of(X[:2]).sum(axis=0, keepdims=True))[0]
    np.testing.assert_allclose(both, joint[:2].prod(0) / joint[:2].prod(0).sum())


def agreement(p):
    same = p.argmax(axis=1)[:, None] == p.argmax(axis=1)
    return np.where(same, 1, -1) * np.outer(p.max(axis=1), p.max(axis=1))


@pytest.mark.parametrize(
    ("learner", "hypothesis", "similarity"),
    [
        (DistBoost, agreement, agreement),
        (KernelBoost, lambda p: 2 * p @ p.T - 1, lambda p: p @ p.T),
    ],
)
def test_mixture_boosting_is_adaboost_on_pairs(learner, hypothesis, similarity):
    model = learner(n_gaussians=4, n_rounds=12, shrinkage=1).fit(X, Y)
    Z = coordinates(model, X)
    links = image_links(View.of(X), Y, "topics", 100, 0)
    posteriors = [mixture.posterior(moments_of(Z)) for mixture in model.mixtures_]
    rounds = list(zip(model.alphas_, posteriors, strict=True))
    votes = sum(alpha * hypothesis(p) for alpha, p in rounds)
    near, far = nearest_links(Z, links, 3, mixture_boost.CANNOT_LINK_POOL)
    margins = votes[*near.pairs().T], -votes[*far.pairs().T]
    assert model.objective_[-1] == pytest.approx(np.mean([np.exp(-m).mean() for m in margins]))
    assert np.mean([np.mean(m <= 0) for m in margins]) <= model.objective_[-1] < 1
    assert (np.diff(model.objective_) < 0).all()

    expected = np.sort(sum(alpha * similarity(p) for alpha, p in rounds), axis=1)[:, ::-1]
    np.testing.assert_allclose(model._neighbours(View.of(X), 60).similarity, expected, atol=1e-5)
