import numpy as np
import pytest
from sklearn.decomposition import PCA

from rmsl_cli.errors import NotApplicable
from rmsl_cli.evaluation.precision_recall import top_tags
from rmsl_cli.numerics.linalg import cholesky, definite_inverse
from rmsl_cli.numerics.pca import pca
from rmsl_cli.numerics.top_k import smallest_per_row


@pytest.mark.parametrize("levels", [1, 3, 1000])
@pytest.mark.parametrize("k", [0, 1, 7, 20, 25])
def test_top_k_is_a_stable_sort(k, levels):
    rng = np.random.default_rng(k)
    values = rng.integers(levels, size=(50, 20)).astype(float)
    frequency = rng.integers(3, size=20)
    values[0, 3:] = np.inf
    assert np.array_equal(smallest_per_row(values, k), values.argsort(kind="stable")[:, :k])
    expected = [np.lexsort((-frequency, -row))[:k] for row in values]
    assert np.array_equal(top_tags(values, k, frequency), expected)


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_pca_is_scikit_learns(shape):
    X = np.random.default_rng(0).normal(size=shape)
    scatters, axes = pca(X - X.mean(axis=0), 5, noise=1e-10)
    expected = PCA(5).fit(X)
    np.testing.assert_allclose(scatters, expected.singular_values_**2)
    np.testing.assert_allclose(abs(expected.components_ @ axes), np.eye(5), atol=1e-9)


def test_cholesky_mends_rounding_and_declines_more():
    factor = cholesky(np.ones((3, 3)), -1e-13)
    np.testing.assert_allclose(factor @ factor.T, 1, atol=1e-10)
    with pytest.raises(NotApplicable, match="outran double precision"):
        cholesky(np.ones((3, 3)), -0.01)


def test_inverse_is_whole_across_blocks():
    X = np.random.default_rng(0).normal(size=(600, 5))
    expected = np.linalg.inv(X @ X.T + np.eye(600))
    np.testing.assert_allclose(definite_inverse(X @ X.T, 1.0), expected, atol=1e-10)
