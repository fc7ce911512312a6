"""Each part of rmsl_auto against its literal definition or an outside library."""

import numpy as np
import pytest
from scipy import linalg, stats
from scipy.optimize import approx_fprime
from scipy.special import expit, logit, softmax
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

from rmsl_cli.methods.auto import diffusion, evidence, link, masked_ridge
from rmsl_cli.methods.auto.view_kernels import WeightedKernel
from rmsl_cli.methods.input_checks import check_views


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_kernel_is_the_weighted_sum_over_shared_views(rng):
    matrices = [rng.normal(size=(30, d)) for d in (3, 5)]
    present = rng.random((30, 2)) < 0.7
    views = check_views(matrices, present)
    rows = np.arange(30)
    weights = np.array([0.8, 0.2])
    expected = np.zeros((30, 30))
    for X, has, weight in zip(matrices, present.T, weights, strict=True):
        K = rbf_kernel(X[has], gamma=1 / (0.5 * 2 * X[has].var(axis=0, ddof=1).sum()))
        K = KernelCenterer().fit_transform(K)
        expected[np.ix_(has, has)] += weight * K / K.diagonal().mean()
    share = np.maximum(present.mean(axis=1), 0.5)
    kernel = WeightedKernel.fit(views, rows, weights, 0.5, np.float64)
    np.testing.assert_allclose(
        kernel(views, rows), expected / np.sqrt(np.outer(share, share)), atol=1e-12
    )


def test_the_misfit_is_a_gaussian_likelihood_and_has_that_gradient(rng):
    kernels = np.array(
        [KernelCenterer().fit_transform(rbf_kernel(X)) for X in rng.normal(size=(2, 12, 3))]
    )
    Z = rng.normal(size=(12, 4))
    Z -= Z.mean(axis=0)
    basis = linalg.null_space(np.ones((1, 12)))

    def literal(log_weights):
        a, b, noise = np.exp(log_weights)
        cov = basis.T @ (a * kernels[0] + b * kernels[1] + noise * np.eye(12)) @ basis
        data = basis.T @ Z
        best_scale = np.vdot(data, np.linalg.solve(cov, data)) / data.size
        return -stats.multivariate_normal(cov=best_scale * cov).logpdf(data.T).sum()

    here, there = rng.normal(size=(2, 3))
    (value, gradient), (other, _) = (evidence.misfit(at, kernels, Z) for at in (here, there))
    assert value - other == pytest.approx(literal(here) - literal(there))
    np.testing.assert_allclose(gradient, approx_fprime(here, literal), atol=1e-4)


def test_the_diffusion_kernel_is_the_squared_inverse(rng):
    graph = diffusion.graph_of(check_views(rng.normal(size=(80, 2))), np.ones(1))
    A = graph.toarray()
    P = np.linalg.inv(np.eye(80) - 0.9 * A / np.sqrt(np.outer(A.sum(axis=1), A.sum(axis=1))))
    expected = P @ P
    centres = np.array([3, 10, 70])
    np.testing.assert_allclose(
        diffusion.diffusion_kernel(graph, centres), expected[:, centres], atol=1e-3
    )
    features = diffusion.diffusion_features(graph, centres)
    scaled = expected[:, centres] / expected[centres, centres].mean()
    np.testing.assert_allclose(features @ features[centres].T, scaled, atol=1e-3)


def test_held_out_scores_are_those_of_a_fit_without_the_row(rng):
    X, T = rng.normal(size=(15, 6)), rng.normal(size=(15, 2))
    typical = rng.normal(size=6)
    fit = masked_ridge.ridge(X, T, np.ones(T.shape, bool), 0.7, typical)
    np.testing.assert_allclose(X @ fit.coef + fit.intercept, Ridge(0.7).fit(X, T).predict(X))
    for row in range(15):
        without = Ridge(0.7).fit(np.delete(X, row, 0), np.delete(T, row, 0))
        np.testing.assert_allclose(fit.held_out[row], without.predict(X[[row]])[0])
        np.testing.assert_allclose(fit.levels[row], without.predict([typical])[0])


def test_filling_tends_to_a_fit_on_the_known_rows_alone(rng, monkeypatch):
    monkeypatch.setattr(masked_ridge, "FILLING_ROUNDS", 200)
    X = rng.normal(size=(60, 4))
    T = rng.normal(size=(60, 2))
    known = rng.random((60, 2)) < 0.6
    fit = masked_ridge.ridge(X, np.where(known, T, 1e6), known, 0.7)
    for tag, rows in enumerate(known.T):
        expected = Ridge(0.7).fit(X[rows], T[rows, tag]).coef_
        np.testing.assert_allclose(fit.coef[:, tag], expected, atol=1e-8)


def test_weighted_ridge_is_scikit_learns(rng):
    X = rng.normal(size=(40, 5))
    T = rng.normal(size=(40, 3))
    weights = rng.random(40)
    coef, intercept, held_out = masked_ridge.weighted_ridge_held_out(
        X, T, weights, 0.3, np.array([0])
    )
    np.testing.assert_allclose(X @ coef + intercept, Ridge(0.3).fit(X, T, weights).predict(X))
    np.testing.assert_allclose(held_out, Ridge(0.3).fit(X[1:], T[1:], weights[1:]).predict(X[:1]))


def test_a_class_lead_is_the_logit_of_a_softmax_even_where_that_rounds_to_one(rng):
    plain = link.ClassLink(np.ones(3), np.zeros(3))
    scores = rng.normal(size=(9, 3))
    scores[0] = 1, 1, 0
    np.testing.assert_allclose(plain(scores), logit(softmax(scores, axis=1)))
    assert plain(np.array([[900.0, 0, 0]]))[0, 0] == pytest.approx(900 - np.log(2))


def test_the_tag_link_minimises_its_penalised_loss_on_known_labels(rng, monkeypatch):
    monkeypatch.setattr(link, "STEPS", 500)
    scores = 0.2 * rng.normal(size=(50, 4))
    rates = np.array([0.5, 0.3, 0.2, 0.1])
    Y = rng.choice([1, -1, -1, 0], size=(50, 4))
    fitted = link.TagLink.fit(rates, scores, Y, np.float64)
    # With every image a centre, the optimum has penalty x coefficient = label - probability.
    residuals = np.where(Y != 0, (Y > 0) - expit(fitted(scores)), 0)
    K = link._profile_kernel(fitted.centres, fitted.centres)
    np.testing.assert_allclose(K @ fitted.coef * link.PENALTY_IMAGES / 50, K @ residuals, atol=0.01)
