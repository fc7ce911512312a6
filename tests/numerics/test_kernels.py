import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import additive_chi2_kernel, chi2_kernel, linear_kernel, rbf_kernel

from rmsl_cli.errors import NotApplicable
from rmsl_cli.numerics import histogram_distances, kernels
from rmsl_cli.numerics.histogram_distances import pairwise_chi2, pairwise_l1
from rmsl_cli.numerics.view import View


@pytest.mark.parametrize("same", [True, False])
def test_histogram_distances_equal_the_libraries(monkeypatch, same):
    monkeypatch.setattr(histogram_distances, "_TILE", 7)
    rng = np.random.default_rng(0)
    A, B = rng.random((2, 20, 12)) * (rng.random((2, 20, 12)) < 0.4)
    A[3] = 0.0
    A[:, 5] = -0.0
    A[4, 0] = 1e-320
    B = A if same else B[:16]
    assert pairwise_chi2(A, B) == pytest.approx(-0.5 * additive_chi2_kernel(A, B))
    assert pairwise_l1(A, B) == pytest.approx(cdist(A, B, "cityblock"))
    assert pairwise_l1(A - 1, B) == pytest.approx(cdist(A - 1, B, "cityblock"))


def test_chi_squared_declines_negative_features():
    with pytest.raises(NotApplicable, match="non-negative"):
        pairwise_chi2(-np.eye(2), np.eye(2))


def test_width_is_the_mean_distance_even_far_from_the_origin():
    X = np.random.default_rng(0).random((30, 4))
    expected = pdist(X, "sqeuclidean").mean()
    assert kernels.mean_distance(View.of(X + 1e6), "rbf") == pytest.approx(expected)
    chi2 = -0.5 * additive_chi2_kernel(X).sum() / (30 * 29)
    assert kernels.mean_distance(View.of(X), "chi2") == pytest.approx(chi2)
    assert kernels.mean_distance(View.of(np.full((5, 2), 0.1)), "rbf") == 1.0


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-5)])
@pytest.mark.parametrize("kind", kernels.KERNELS)
def test_every_way_to_a_kernels_values_is_scikit_learns(kind, dtype, tolerance):
    A, B = np.random.default_rng(0).random((2, 9, 4))
    expected = {
        "rbf": rbf_kernel(A, B, gamma=1 / 0.7),
        "chi2": chi2_kernel(A, B, gamma=0.5 / 0.7),
        "linear": linear_kernel(A, B),
    }[kind]
    kernel = kernels.Kernel(kind, 0.7)
    np.testing.assert_allclose(kernel(View.of(A), View.of(B)), expected, atol=1e-12)
    in_blocks = [kernel.to_landmarks(B, dtype)(A)]
    if kind == "rbf":
        a, b = (kernel.unit_coordinates(rows, B.mean(axis=0), dtype) for rows in (A, B))
        in_blocks.append(kernel.unit_rbf(a, (a**2).sum(axis=1), b, (b**2).sum(axis=1)))
    for values in in_blocks:
        assert values.dtype == dtype
        np.testing.assert_allclose(values, expected, atol=tolerance)
