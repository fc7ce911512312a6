import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn import kernel_ridge, linear_model

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.ridge import KernelRidge, Ridge
from rmsl_cli.methods.state import from_state, to_state
from rmsl_cli.numerics import kernel_system
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View
from tests.methods.baselines.problems import problem


@pytest.mark.parametrize("d", [8, 100])
def test_ridge_is_scikit_learns_on_the_labelled_rows(d):
    (X,), Y = problem(widths=(d,))
    expected = linear_model.Ridge(alpha=3).fit(X[:24], Y[:24]).predict(X)
    np.testing.assert_allclose(Ridge(alpha=3).fit(X, Y).decision_function(X), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("kernel", "distance"),
    [("rbf", "sqeuclidean"), ("chi2", lambda a, b: np.sum((a - b) ** 2 / (a + b)))],
)
def test_kernel_ridge_is_scikit_learns_on_the_mean_kernel(kernel, distance):
    views, Y = problem(widths=(8, 5))
    views = [np.abs(X) for X in views]
    K = np.mean(
        [np.exp(-cdist(X, X[:24], distance) / (2 * pdist(X[:24], distance).mean())) for X in views],
        axis=0,
    )
    mean = Y[:24].mean(axis=0)
    reference = kernel_ridge.KernelRidge(alpha=0.5, kernel="precomputed").fit(K[:24], Y[:24] - mean)
    scores = KernelRidge(alpha=0.5, kernel=kernel, width=2).fit(views, Y).decision_function(views)
    np.testing.assert_allclose(scores, reference.predict(K) + mean, atol=1e-5)


def test_a_fit_too_large_for_memory_is_declined():
    with pytest.raises(NotApplicable, match=r"1,000,000 x 1,000,000.*n_train"):
        require_square_matrices(4, 10**6)


def test_a_search_in_single_precision_shares_its_distances_and_survives_saving(monkeypatch):
    views, Y = problem(widths=(8, 5))
    grid = [{"width": width, "alpha": alpha} for width in (0.5, 2) for alpha in (0.1, 3)]
    expected = [KernelRidge(**params).fit(views, Y).decision_function(views) for params in grid]

    monkeypatch.setattr(kernel_system, "FEWEST_SINGLE_ROWS", 0)
    cache = Cache()
    shared = [View.of(X, cache) for X in views]
    n_computed = []
    for params, scores in zip(grid, expected, strict=True):
        with cache.timing() as timing:
            model = KernelRidge(**params).fit(shared, Y)
            np.testing.assert_allclose(model.decision_function(shared), scores, atol=1e-4)
        n_computed.append(sum("single distances" in str(key) for key in timing.computed))
    # For each view: among the labelled images, and from all images to those.
    assert n_computed == [4, 0, 0, 0]
    loaded = from_state(*to_state(model))
    assert loaded.kernels_ == model.kernels_ and loaded.kernels_[0].single
    np.testing.assert_allclose(loaded.decision_function(views), expected[-1], atol=1e-4)
