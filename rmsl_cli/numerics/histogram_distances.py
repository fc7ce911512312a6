"""The chi-squared and L1 distances, computed so that empty bins cost nothing."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from rmsl_cli.errors import NotApplicable
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

# Each row of A meets this many rows of B at a time, so that they stay in the processor's cache.
_TILE = 256


def _sum_over_shared_bins(A: Array, B: Array, absent: float, term: Callable[..., Array]) -> Array:
    """Sum term(b, a) over the columns where a is not `absent`, for all pairs of rows.

    Histograms are mostly empty, so this skips most of the work. `term` may overwrite b.
    """
    sums = np.empty((len(A), len(B)))
    bins = [np.flatnonzero(row != absent) for row in A]
    values = [row[used, None] for row, used in zip(A, bins, strict=True)]
    ones = np.ones(A.shape[1])
    for start in range(0, len(B), _TILE):
        tile = slice(start, start + _TILE)
        columns = np.ascontiguousarray(B[tile].T)
        # Between a matrix and itself, the upper triangle is copied from the lower.
        first = start if A is B else 0
        for i in range(first, len(A)):
            sums[i, tile] = ones[: len(bins[i])] @ term(columns.take(bins[i], axis=0), values[i])
        if A is B:
            sums[:start, tile] = sums[tile, :start].T
    return sums


def _from_overlap(overlap: Array, A: Array, B: Array) -> Array:
    """sum(a) + sum(b) - 2 overlap, in place."""
    overlap *= -2.0
    overlap += A.sum(axis=1)[:, None]
    overlap += B.sum(axis=1)
    if A is B:
        np.fill_diagonal(overlap, 0.0)
    return np.maximum(overlap, 0.0, out=overlap)


def pairwise_chi2(A: Array, B: Array) -> Array:
    """Half the sum of (a - b)^2 / (a + b), between the rows of two matrices."""
    if A.min() < 0 or B.min() < 0:
        raise NotApplicable(
            "the chi-squared distance needs non-negative features; use scaling=l1 on "
            "histograms, or the rbf kernel"
        )

    # (a - b)^2 / (a + b) = a + b - 4 / (1/a + 1/b)
    def harmonic(b: Array, a: Array) -> Array:
        return np.divide(2.0, np.add(b, a, out=b), out=b)

    with np.errstate(divide="ignore", over="ignore"):
        inverse_a = 1 / np.abs(A)
        inverse_b = inverse_a if A is B else 1 / np.abs(B)
        overlap = _sum_over_shared_bins(inverse_a, inverse_b, np.inf, harmonic)
        distances = _from_overlap(overlap, A, B)
    distances *= 0.5
    return distances


def pairwise_l1(A: Array, B: Array) -> Array:
    """The sum of |a - b|, between the rows of two matrices."""
    if A.min() < 0 or B.min() < 0:
        return cdist(A, B, "cityblock")
    # |a - b| = a + b - 2 min(a, b)
    overlap = _sum_over_shared_bins(A, B, 0.0, lambda b, a: np.minimum(b, a, out=b))
    return _from_overlap(overlap, A, B)


def chi2_distances(a: View, b: View) -> Array:
    """Chi-squared distances between the rows of two views, cached with `a`."""
    return a.memo(("chi2", b.key), lambda: pairwise_chi2(a.matrix(), b.matrix()))


def l1_distances(a: View, b: View) -> Array:
    """L1 distances between the rows of two views, cached with `a`."""
    return a.memo(("l1", b.key), lambda: pairwise_l1(a.matrix(), b.matrix()))
