"""The baselines that leave unknown labels out, against independent fits to the known ones."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from sklearn import kernel_ridge, linear_model
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.annotators.linear_probe import LinearProbe
from rmsl_cli.methods.annotators.ml_knn import MLKNN
from rmsl_cli.methods.ridge import KernelRidge, Ridge

# The share of each class's labels that is known, so that every way of solving is taken.
SHARES = [0.3, 0.55, 0.9, 1.0, 1.0]


def problem(d, n=60):
    rng = np.random.default_rng(0)
    X, new = np.split(rng.normal(size=(n + 20, d)) / d**0.5 + 1, [n])
    Y = np.where((X - 1) @ rng.normal(size=(d, 5)) + 0.3 * rng.normal(size=(n, 5)) > 0.4, 1, -1)
    known = rng.random(Y.shape) < SHARES
    known[:4] = False
    return X, Y, known, new


def of_each_class(score, Y, known):
    return np.column_stack([score(rows, y[rows]) for y, rows in zip(Y.T, known.T, strict=True)])


@pytest.mark.parametrize("d", [6, 100])
def test_ridge_is_scikit_learns_on_each_classes_known_labels(d):
    X, Y, known, new = problem(d)
    reference = linear_model.Ridge(alpha=0.5)
    expected = of_each_class(lambda rows, y: reference.fit(X[rows], y).predict(new), Y, known)
    scores = Ridge(alpha=0.5).fit(X, Y, known=known).decision_function(new)
    np.testing.assert_allclose(scores, expected, atol=1e-8)


def test_kernel_ridge_is_scikit_learns_on_each_classes_known_labels():
    X, Y, known, new = problem(6)
    gamma = 1 / pdist(X[4:], "sqeuclidean").mean()
    reference = kernel_ridge.KernelRidge(alpha=0.3, kernel="rbf", gamma=gamma)

    def score(rows, y):
        return reference.fit(X[rows], y - y.mean()).predict(new) + y.mean()

    scores = KernelRidge().fit(X, Y, known=known).decision_function(new)
    np.testing.assert_allclose(scores, of_each_class(score, Y, known), atol=1e-5)


@pytest.mark.parametrize("d", [6, 100])
def test_the_probe_is_scikit_learns_logistic_regression(d):
    X, Y, known, new = problem(d)
    reference = linear_model.LogisticRegression(C=10, tol=1e-10, solver="newton-cholesky")

    def score(rows, y):
        return reference.fit(X[rows], y).decision_function(new)

    expected = of_each_class(score, Y, known)
    for tol, within in ((1e-6, 1e-4), (1e-3, 0.02)):
        probe = LinearProbe(alpha=0.1, tol=tol).fit(X, Y, known=known)
        np.testing.assert_allclose(probe.decision_function(new), expected, atol=within)


def shifted(p):
    return np.maximum(p - 0.05, 0)


# What a present and an absent class cost, as the papers write it.
FORMULAS = {
    "asymmetric": (lambda p: -np.log(p), lambda p: -(shifted(p) ** 4) * np.log(1 - shifted(p))),
    "weak_negatives": (lambda p: -np.log(p), lambda p: -np.log(1 - p) / (len(SHARES) - 1)),
    "label_smoothing": (
        lambda p: -0.9 * np.log(p) - 0.1 * np.log(1 - p),
        lambda p: -0.1 * np.log(p) - 0.9 * np.log(1 - p),
    ),
    "entropy": (lambda p: -np.log(p), lambda p: 0.2 * (p * np.log(p) + (1 - p) * np.log(1 - p))),
}


@pytest.mark.parametrize("loss", FORMULAS)
def test_the_probe_finds_the_minimum_of_its_papers_formula(loss):
    X, Y, known, new = problem(3)
    of_present, of_absent = FORMULAS[loss]

    def score(rows, y):
        def objective(w):
            p = 1 / (1 + np.exp(-(X[rows] - 1) @ w[1:] - w[0]))
            return np.where(y > 0, of_present(p), of_absent(p)).sum() + w[1:] @ w[1:] / 2

        w = minimize(objective, np.zeros(4), method="Powell", tol=1e-12).x
        return (new - 1) @ w[1:] + w[0]

    probe = LinearProbe(alpha=1, loss=loss, tol=1e-6).fit(X, Y, known=known)
    np.testing.assert_allclose(
        probe.decision_function(new), of_each_class(score, Y, known), atol=2e-3
    )


def test_a_probe_that_runs_out_of_steps_says_so():
    X, Y, _, _ = problem(6)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        LinearProbe(max_iter=2).fit(X, Y)


@pytest.mark.parametrize(("k", "s"), [(5, 1.0), (3, 0.5), (200, 1.0)])
def test_ml_knn_follows_its_papers_steps(k, s):
    X, Y, known, new = problem(6)
    scores = MLKNN(k=k, smoothing=s).fit(X, Y, known=known).decision_function(new)
    X, Y, known = X[4:], Y[4:], known[4:]
    k = min(k, len(X) - 1)
    of_training = np.argsort(cdist(X, X), axis=1)[:, 1 : k + 1]
    of_new = np.argsort(cdist(new, X), axis=1)[:, :k]
    for column, (y, rows) in enumerate(zip(Y.T, known.T, strict=True)):
        has = (y > 0) & rows
        prior = (s + has.sum()) / (2 * s + rows.sum())
        with_it, without = np.zeros((2, k + 1))
        for image in np.flatnonzero(rows):
            (with_it if has[image] else without)[has[of_training[image]].sum()] += 1
        for image, neighbours in enumerate(of_new):
            votes = has[neighbours].sum()
            yes = prior * (s + with_it[votes]) / (s * (k + 1) + with_it.sum())
            no = (1 - prior) * (s + without[votes]) / (s * (k + 1) + without.sum())
            assert scores[image, column] == pytest.approx(np.log(yes / no))


@pytest.mark.parametrize("method", [Ridge, KernelRidge, LinearProbe, MLKNN])
def test_a_class_with_only_yeses_is_learnt_against_the_other_images(method):
    X, Y, _, new = problem(6)
    known = np.ones(Y.shape, bool)
    known[:, 0] = Y[:, 0] > 0
    scores = method().fit(X, Y, known=known).decision_function(new)
    np.testing.assert_allclose(scores, method().fit(X, Y).decision_function(new), atol=1e-9)


@pytest.mark.parametrize("method", [Ridge, KernelRidge, LinearProbe, MLKNN])
def test_a_class_with_no_known_label_is_absent(method):
    X, Y, known, new = problem(6)
    known[:, 0] = False
    assert (method().fit(X, Y, known=known).decision_function(new)[:, 0] < 0).all()
