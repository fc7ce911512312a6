import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC

from rmsl_cli import RKML
from rmsl_cli.errors import InputError
from rmsl_cli.methods.annotators import distances
from rmsl_cli.methods.annotators.balanced_ridge import BalancedRidge
from rmsl_cli.methods.annotators.pop import Pop
from rmsl_cli.methods.annotators.svm import KernelSVM, LinearSVM
from rmsl_cli.methods.annotators.tagprop import TagProp
from rmsl_cli.methods.annotators.tagprop_likelihood import Likelihood, Sigmoids
from rmsl_cli.methods.annotators.trel import TagRelevance
from rmsl_cli.methods.annotators.two_pass_knn import TwoPassKNN
from rmsl_cli.numerics.view import View
from rmsl_cli.numerics.vote import tag_matrix
from tests.methods.rkml.data import tagged_images

X, Y, NEW = tagged_images()
TAGS = Y > 0
PAIR_WEIGHTS = np.where(TAGS, 0.5 / TAGS.sum(), 0.5 / (~TAGS).sum())


def scaled_distances(A, B=X):
    return cdist(A, B) / pdist(B).mean()


def training_neighbours(k):
    D = scaled_distances(X)
    index = np.argsort(D, axis=1)[:, 1 : k + 1]
    return index, np.take_along_axis(D, index, axis=1)


def literal_loss(weights, index, curve=lambda votes: 1e-5 + (1 - 2e-5) * votes):
    p = curve(np.einsum("ij,ijw->iw", weights, TAGS[index]))
    return -np.sum(PAIR_WEIGHTS * np.log(np.where(TAGS, p, 1 - p)))


def test_pop_scores_by_frequency():
    assert np.array_equal(Pop().fit(X, Y).decision_function(NEW), [TAGS.sum(axis=0)] * 15)


def test_trel_is_the_vote_less_the_prior():
    share = KNeighborsRegressor(9).fit(X, TAGS.astype(float)).predict(NEW)
    scores = TagRelevance(k=9).fit(X, Y).decision_function(NEW)
    assert scores == pytest.approx(9 * (share - TAGS.mean(axis=0)))


def test_each_view_has_its_own_distance_on_a_common_scale():
    histograms = X / X.sum(axis=1, keepdims=True)
    views = [View.of(histograms), View.of(100 * X)]
    assert distances.BaseDistances.fit(views, "auto").kinds == ("chi2", "l2")
    [(_, mean)] = distances.BaseDistances.fit(views, "chi2+l1").blocks(views)
    each = [-additive_chi2_kernel(histograms), cdist(X, X, "cityblock")]
    assert mean == pytest.approx(sum(D / D.sum() for D in each) * 60 * 59 / 2)
    with pytest.raises(InputError, match="2 distances for 1 views"):
        TagRelevance(distance="l1+l2").fit(X, Y)
    with pytest.raises(InputError, match="Did you mean 'chi2'"):
        TagRelevance(distance="l1+chi").fit([X, X], Y)


def literal_2pknn(d, tags, k):
    picked = set()
    for has_tag in tags.T:
        nearest_first = [image for image in d.argsort() if has_tag[image]]
        picked.update(nearest_first[:k])
    voters = sorted(picked)
    return softmax(-5 * d[voters]) @ tags[voters]


@pytest.mark.parametrize(("k", "balance"), [(1, 0), (3, 0.5), (60, 0), (60, 1)])
def test_2pknn_is_its_two_passes(k, balance):
    shares = np.array([literal_2pknn(d, TAGS, k) for d in scaled_distances(NEW)])
    left_out = [
        literal_2pknn(np.delete(d, i), np.delete(TAGS, i, axis=0), k)
        for i, d in enumerate(scaled_distances(X))
    ]
    scores = TwoPassKNN(k=k, decay=5, balance=balance).fit(X, Y).decision_function(NEW)
    assert scores == pytest.approx(shares / np.quantile(left_out, 0.998, axis=0) ** balance)


@pytest.mark.parametrize("sigmoids", [None, Sigmoids(np.arange(1.0, 8), np.linspace(-2, 1, 7))])
def test_tagprop_gradient_matches_finite_differences(sigmoids):
    likelihood = Likelihood(TAGS, training_neighbours(10)[0], tag_matrix(Y))
    similarity = -np.random.default_rng(0).random((60, 10, 3))
    theta = np.array([1.0, 2, 3])
    numeric = approx_fprime(theta, lambda t: likelihood.distance_loss(t, similarity, sigmoids)[0])
    gradient = likelihood.distance_loss(theta, similarity, sigmoids)[1]
    assert gradient == pytest.approx(numeric, abs=1e-6)


def test_rank_tagprop_is_em_and_its_loss_falls():
    index = training_neighbours(10)[0]
    theta = np.full(10, 0.1)
    chance = np.where(TAGS[index] == TAGS[:, None], 1 - 1e-5, 1e-5)
    for _ in range(3):
        share = theta[:, None] * chance / np.einsum("r,irw->iw", theta, chance)[:, None]
        theta = np.einsum("iw,irw->r", PAIR_WEIGHTS, share)
    with pytest.warns(ConvergenceWarning):
        model = TagProp("rank", k=10, max_iter=3, tol=1e-12).fit(X, Y)
    assert model.theta_ == pytest.approx(theta)
    ranked = np.argsort(cdist(NEW, X), axis=1)[:, :10]
    assert model.decision_function(NEW) == pytest.approx(theta @ TAGS[ranked])
    assert np.all(np.diff(TagProp("rank", k=10).fit(X, Y).objective_) < 0)


def test_distance_tagprop_finds_the_literal_optimum():
    index, D = training_neighbours(20)
    best = minimize(lambda t: literal_loss(softmax(-t * D, axis=1), index), 3.0, method="Powell")
    model = TagProp(k=20, tol=1e-8).fit(X, Y)
    assert model.objective_[-1] == pytest.approx(best.fun, rel=1e-6)
    assert model.theta_ == pytest.approx(best.x, rel=1e-2)


def test_tagprop_gives_a_view_of_noise_little_weight():
    many, labels, _ = tagged_images(n=800)
    theta = TagProp(k=60).fit([many, np.random.default_rng(1).random((800, 8))], labels).theta_
    assert theta[1] < 0.1 * theta[0]


def test_sigma_tagprop_finds_the_literal_optimum():
    index, D = training_neighbours(20)

    def loss(x):
        weights = softmax(-x[0] * D, axis=1)
        return literal_loss(weights, index, lambda votes: expit(x[1:8] * votes + x[8:]))

    best = minimize(loss, np.ones(15), bounds=[(0, 30)] + [(1, 20)] * 7 + [(-9, 9)] * 7, tol=1e-12)
    model = TagProp("sigma", k=20, tol=1e-7).fit(X, Y)
    assert model.objective_[-1] == pytest.approx(best.fun, abs=1e-4)
    assert np.all(np.diff(model.objective_) <= 0)


@pytest.mark.slow
@pytest.mark.parametrize("C", [0.1, 5])
@pytest.mark.parametrize("kind", ["primal", "dual", "rbf"])
def test_svms_equal_libsvm(kind, C):
    train, new = (np.tile(A, 5 if kind == "dual" else 1) for A in (X, NEW))
    settings = {"C": C, "tol": 1e-7, "max_iter": 100_000}
    model = KernelSVM(width=1, **settings) if kind == "rbf" else LinearSVM(**settings)
    gamma = 1 / pdist(X, "sqeuclidean").mean()
    svc = SVC(C=C, kernel="rbf" if kind == "rbf" else "linear", gamma=gamma, tol=1e-8)
    expected = np.column_stack([svc.fit(train, y).decision_function(new) for y in Y.T])
    scores = model.fit(train, Y).decision_function(new)
    # Without a free support vector the bias is any value in an interval.
    assert scores - scores[0] == pytest.approx(expected - expected[0], abs=2e-3)
    assert np.median(np.abs(scores - expected)) < 1e-3


def test_svm_at_the_default_tolerance_is_within_two_percent_of_the_optimum():
    def objective(W, b):
        return (W**2).sum(axis=0) / 2 + np.maximum(1 - Y * (X @ W + b), 0).sum(axis=0)

    fits = [SVC(kernel="linear", tol=1e-8).fit(X, y) for y in Y.T]
    best = objective(np.vstack([f.coef_ for f in fits]).T, np.hstack([f.intercept_ for f in fits]))
    model = LinearSVM().fit(X, Y)
    assert objective(model.coef_[0], model.intercept_) == pytest.approx(best, rel=0.02)


def test_balanced_ridge_is_kernel_ridge_less_a_handicap():
    frequency = TAGS.mean(axis=0)
    ridge = KernelRidge(alpha=0.5, kernel="rbf", gamma=1 / pdist(X, "sqeuclidean").mean())
    chance = ridge.fit(X, TAGS - frequency).predict(NEW) + frequency
    scores = (
        BalancedRidge(alpha=0.5, width=1, balance=2, power=0.5).fit(X, Y).decision_function(NEW)
    )
    assert scores == pytest.approx(chance - 2 * np.sqrt(frequency))


MODELS = [
    TagProp("rank"),
    TagProp("distance"),
    TagProp("sigma"),
    TagRelevance(),
    TwoPassKNN(),
    TwoPassKNN(balance=1),
    LinearSVM(),
    KernelSVM(),
    RKML(),
    RKML(delta=0),
    RKML(n_landmarks=4, delta=0),
    RKML(kernel="linear", delta=0),
]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("case", ["repeats", "zeros", "one label each", "no tags"])
def test_odd_data_gives_finite_scores_in_any_batch(monkeypatch, model, case):
    train, labels = {
        "repeats": (X[np.arange(20) // 5], np.c_[Y[:20], -np.ones(20), np.ones(20)]),
        "zeros": (0 * X, Y),
        "one label each": (X[:3], 2 * np.eye(3) - 1),
        "no tags": (X, -np.ones_like(Y)),
    }[case]
    scores = model.fit(train, labels).decision_function(NEW)
    assert np.isfinite(scores).all()
    monkeypatch.setattr(distances, "BLOCK_BYTES", 100)
    if case != "repeats":
        assert model.fit(train, labels).decision_function(NEW[5:]) == pytest.approx(scores[5:])
