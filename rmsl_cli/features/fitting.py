"""Vocabularies, mixtures and projections, fitted to a bounded sample."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from rmsl_cli.arrays import Array
from rmsl_cli.numerics.pca import pca

ITERATIONS = 12
# Flat patches share one descriptor, whose Gaussian would otherwise have no width.
_SMALLEST_VARIANCE = 1e-4


def first_words(points: Array, size: int) -> Array:
    """Distinct points to start k-means from; fewer than `size` unless there are four for each."""
    rng = np.random.default_rng(0)
    # Distinct points have distinct projections, and one column sorts far faster than 128.
    _, distinct = np.unique(np.einsum("ij,j->i", points, rng.random(points.shape[1])), True)
    size = min(size, max(1, len(distinct) // 4))
    return points[rng.choice(distinct, size, replace=False)]


def fit_words(points: Array, size: int) -> Array:
    """k-means centres; fewer than `size` unless there are four distinct points for each."""
    start = first_words(points, size)
    means = KMeans(len(start), init=start, n_init=1, max_iter=ITERATIONS)
    return means.fit(points).cluster_centers_


def fit_mixture(points: Array, size: int) -> dict[str, Array]:
    """The weights, means and variances of a mixture of diagonal Gaussians."""
    start = fit_words(points, size)
    mixture = GaussianMixture(
        len(start),
        covariance_type="diag",
        reg_covar=_SMALLEST_VARIANCE,
        max_iter=ITERATIONS,
        init_params="random_from_data",
        weights_init=np.full(len(start), 1 / len(start)),
        means_init=start,
        precisions_init=np.tile(2 / (points.var(axis=0) + _SMALLEST_VARIANCE), (len(start), 1)),
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        mixture.fit(points.astype(np.float64))
    return {"weights": mixture.weights_, "means": mixture.means_, "variances": mixture.covariances_}


def fit_pca(rows: Array, size: int, dtype: type = np.float32) -> tuple[Array, Array]:
    """The mean and the leading axes, d x size; fewer if the rows span fewer. Centres `rows`."""
    mean = rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
    rows -= mean
    n, d = rows.shape
    if d <= n:
        # Every axis is kept, so that the width does not depend on the sample.
        axes = pca(rows, size, noise=-1.0, floor=-np.inf, dtype=dtype)[1]
    else:
        axes = pca(rows, min(size, n - 1), noise=1e-5, floor=1e-11, dtype=dtype)[1]
    return mean, axes if axes.size else np.eye(d, 1, dtype=dtype)
