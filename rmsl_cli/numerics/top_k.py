"""Each row's k smallest values. Of equal values, the one in the lower column comes first."""

import numpy as np

from rmsl_cli.utils.arrays import Array, row_blocks


def smallest_unsorted(values: Array, k: int) -> Array:
    """The columns of each row's k smallest values, from left to right; all, if there are fewer."""
    n, width = values.shape
    if not 0 < k < width:
        return np.tile(np.arange(min(k, width)), (n, 1))
    cutoff = np.empty((n, 1), values.dtype)
    # Partitioning makes a copy, and a small one stays in the processor's cache.
    for block in row_blocks(n, width, 2**19):
        cutoff[block, 0] = np.partition(values[block], k - 1, axis=1)[:, k - 1]
    kept = values <= cutoff
    # Where values tie at the cutoff, a row has kept too many. Its rightmost ties are dropped.
    surplus = np.count_nonzero(kept, axis=1) - k
    crowded = np.flatnonzero(surplus)
    if len(crowded):
        tied = (values == cutoff)[crowded]
        from_right = np.cumsum(tied[:, ::-1], axis=1, dtype=np.int32)[:, ::-1]
        kept[crowded] &= ~tied | (from_right > surplus[crowded, None])
    return np.flatnonzero(kept).reshape(n, k) - width * np.arange(n)[:, None]


def smallest_per_row(values: Array, k: int) -> Array:
    """The columns of each row's k smallest values, from the smallest up."""
    columns = smallest_unsorted(values, k)
    order = np.argsort(np.take_along_axis(values, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)


def pop_smallest(values: Array, k: int) -> tuple[Array, Array]:
    """The columns and values of each row's k smallest, which become infinite in `values`.

    For a handful, this is several times faster than `smallest_per_row`.
    """
    rows = np.arange(len(values))
    columns = np.empty((len(values), k), dtype=np.intp)
    smallest = np.empty((len(values), k), dtype=values.dtype)
    for place in range(k):
        columns[:, place] = best = values.argmin(axis=1)
        smallest[:, place] = values[rows, best]
        values[rows, best] = np.inf
    return columns, smallest
