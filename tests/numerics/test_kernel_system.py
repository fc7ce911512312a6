import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rmsl_cli.numerics import kernel_system, single_distances
from rmsl_cli.numerics.kernel_system import fit_kernels, shifted_solver
from rmsl_cli.numerics.kernels import Kernel, mean_kernel
from rmsl_cli.numerics.view import View

X, NEW, B = np.split(np.random.default_rng(0).standard_normal((900, 6)), 3)


@pytest.fixture(autouse=True)
def any_size(monkeypatch):
    monkeypatch.setattr(kernel_system, "FEWEST_SINGLE_ROWS", 0)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e6), (1e40, 0), (1e-40, 0)])
def test_single_distances_count_a_column_that_varies_only_in_new_images(scale, offset):
    training = X * [1, 1, 0, 1, 0, 1]
    a, b = (View.of(scale * rows + offset) for rows in (NEW, training))
    for view, rows in (a, NEW), (b, training):
        found = single_distances.single_distances(view, b, 8 * scale**2)
        np.testing.assert_allclose(8 * found, cdist(rows, training, "sqeuclidean"), atol=1e-4)


def test_far_images_keep_kernel_values_that_single_precision_cannot_hold():
    new = np.vstack([NEW[0] + 8, np.full(6, 1e60)])
    found = Kernel("rbf", 2.0, single=True)(View.of(new), View.of(X))
    assert 0 < np.median(found[0]) < 1e-50
    np.testing.assert_allclose(found, np.exp(-cdist(new, X, "sqeuclidean") / 2), rtol=1e-3)


@pytest.mark.parametrize("width", [0.25, 4, 100])
@pytest.mark.parametrize("shift", [1e-7, 1e-3, 0.03, 10])
def test_predictions_are_those_of_double_precision_at_any_shift(width, shift):
    views, new = ([View.of(rows[:, :2]), View.of(rows)] for rows in (X, NEW))
    kernels = fit_kernels(views, "rbf", width, shift)
    found = mean_kernel(kernels, new, views) @ shifted_solver(kernels, views, shift)(B)

    exact = [Kernel.fit(view, "rbf", width) for view in views]
    K = mean_kernel(exact, views, views) + shift * np.eye(len(X))
    expected = mean_kernel(exact, new, views) @ np.linalg.solve(K, B)
    assert kernels[0].single == (shift >= 1e-3)
    error = np.linalg.norm(found - expected) / np.linalg.norm(expected)
    assert error < (5e-3 if shift < 0.01 else 3e-4)


def test_what_magnifies_rounding_keeps_double_precision():
    with_outlier = np.vstack([X, np.full(6, 1e3)])
    assert fit_kernels([View.of(X)], "rbf", 1, 0.01)[0].single
    assert not fit_kernels([View.of(X)], "rbf", 1e-3, 0.01)[0].single
    assert not fit_kernels([View.of(with_outlier)], "rbf", 0.1, 0.01)[0].single


def test_a_small_shift_is_factorised_in_double_precision(monkeypatch):
    precisions = []
    factorise = kernel_system.cholesky

    def watched(A, shift):
        precisions.append(A.dtype)
        return factorise(A, shift)

    monkeypatch.setattr(kernel_system, "cholesky", watched)
    views = [View.of(X)]
    for shift in 1.0, 1e-3:
        shifted_solver(fit_kernels(views, "rbf", 1, shift), views, shift)
    assert precisions == [np.float32, np.float64]
