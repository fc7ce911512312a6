"""Vocabularies, mixtures and projections, fitted to a bounded sample."""

import numpy as np

from rmsl_cli.features.sift.coding import posterior_moments
from rmsl_cli.numerics.kmeans import library_kmeans
from rmsl_cli.utils.arrays import Array

ITERATIONS = 12  # of k-means, and of EM
_POINTS_PER_WORD = 4
# Flat patches share one descriptor, whose Gaussian would otherwise have no width.
_SMALLEST_VARIANCE = 1e-4
# The posteriors of this many points fit into the processor's cache.
_POINTS_PER_BLOCK = 1024


def first_words(points: Array, size: int) -> Array:
    """Random distinct points to start k-means from: `size`, or one in four if that is fewer."""
    rng = np.random.default_rng(0)
    # Distinct points have distinct projections, and one column sorts far faster than 128.
    projections = np.einsum("ij,j->i", points, rng.random(points.shape[1]))
    _, distinct = np.unique(projections, return_index=True)
    size = min(size, max(1, len(distinct) // _POINTS_PER_WORD))
    return points[rng.choice(distinct, size, replace=False)]


def fit_words(points: Array, size: int) -> Array:
    """k-means centres; fewer than `size` unless there are four distinct points for each."""
    start = first_words(points, size)
    return library_kmeans(points, len(start), ITERATIONS, start).cluster_centers_


def fit_mixture(points: Array, size: int) -> dict[str, Array]:
    """The weights, means and variances of a mixture of diagonal Gaussians, fitted by EM."""
    # EM starts from the k-means centres, with equal weights and half the points' variance.
    means = fit_words(points, size).astype(np.float64)
    weights = np.full(len(means), 1 / len(means))
    spread = points.var(axis=0, dtype=np.float64) + _SMALLEST_VARIANCE
    variances = np.tile(spread / 2, (len(means), 1))
    for _ in range(ITERATIONS):
        weights, means, variances = _improve_mixture(points, weights, means, variances)
    return {"weights": weights, "means": means, "variances": variances}


def _improve_mixture(
    points: Array, weights: Array, means: Array, variances: Array
) -> tuple[Array, Array, Array]:
    """One round of EM. The posteriors have the points' precision, and their sums a double one."""
    counts, sums, squares = np.zeros((len(means), 1)), np.zeros_like(means), np.zeros_like(means)
    for start in range(0, len(points), _POINTS_PER_BLOCK):
        block = points[start : start + _POINTS_PER_BLOCK]
        zeroth, first, second = posterior_moments(block, weights, means, variances)
        counts += len(block) * zeroth
        sums += len(block) * first
        squares += len(block) * second

    # No count is zero, since `posterior_moments` puts a floor under the posteriors.
    means = sums / counts
    variances = np.maximum(squares / counts - means**2, 0) + _SMALLEST_VARIANCE
    return counts[:, 0] / counts.sum(), means, variances


def fit_pca(rows: Array, size: int, dtype: type = np.float32) -> tuple[Array, Array]:
    """The mean and the leading principal axes, columns x `size`. `rows` is centred in place.

    There are fewer axes if the rows span fewer, but at least one.
    """
    # This loads scikit-learn, which only fitting needs.
    from rmsl_cli.numerics.pca import pca

    mean = rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
    rows -= mean
    n_rows, n_columns = rows.shape
    if n_columns <= n_rows:
        # No axis is dropped for a small variance, so the width does not depend on the sample.
        _, axes = pca(rows, size, noise=-1.0, floor=-np.inf, dtype=dtype)
    else:
        _, axes = pca(rows, min(size, n_rows - 1), noise=1e-5, floor=1e-11, dtype=dtype)
    if not axes.size:
        axes = np.eye(n_columns, 1, dtype=dtype)
    return mean, axes
