"""The array type, and ways to take an array's rows a few at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK_BYTES = 64 * 2**20
# A block of this size stays in the processor's cache. One that is passed over many times, beside
# other arrays, does better at the smaller size.
CACHED_BYTES = 2**21
SMALL_CACHED_BYTES = 2**19


def row_blocks(n_rows: int, n_columns: int, block_bytes: int = BLOCK_BYTES) -> Iterator[slice]:
    """Consecutive row ranges, each about `block_bytes` of float64 at this width."""
    step = max(1, block_bytes // (8 * max(1, n_columns)))
    for start in range(0, n_rows, step):
        yield slice(start, min(start + step, n_rows))


def submatrix(matrix: Array, rows: Array, columns: Array, dtype: type) -> Array:
    """A copy of these rows and columns, picked in blocks that stay in the processor's cache."""
    part: Array = np.empty((len(rows), len(columns)), dtype)
    for block in row_blocks(len(rows), matrix.shape[1], SMALL_CACHED_BYTES):
        part[block] = matrix[rows[block]].take(columns, axis=1)
    return part


def spread_rows(n: int, size: int) -> Array:
    """At most `size` evenly spaced row numbers below n: a sample that needs no seed."""
    return np.linspace(0, n - 1, min(size, n)).round().astype(int)
