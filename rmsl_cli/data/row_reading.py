"""Reading chosen rows of a stored matrix by slices, which HDF5 serves far faster than a list."""

from collections.abc import Callable, Iterator

import numpy as np

from rmsl_cli.utils.arrays import Array

# One HDF5 read costs about as much as copying this many bytes, so smaller gaps are read through.
GAP_BYTES = 64 * 2**10
# Reads this small stay in the processor's cache while their rows are picked or checked.
SPAN_BYTES = 4 * 2**20
# A chunk may hold a whole column, and then no read can follow the chunks.
_LARGEST_READ_BYTES = 256 * 2**20


def _span(row_bytes: int, chunk_rows: int) -> int:
    """The rows of one read. A chunk is unpacked whole for any of its rows, so none is cut."""
    whole_chunks = max(SPAN_BYTES // (row_bytes * chunk_rows), 1) * chunk_rows
    return min(whole_chunks, max(_LARGEST_READ_BYTES // row_bytes, 1))


def spans(n_rows: int, row_bytes: int, chunk_rows: int) -> Iterator[slice]:
    """Consecutive ranges that cover all rows."""
    span = _span(row_bytes, chunk_rows)
    for start in range(0, n_rows, span):
        yield slice(start, min(start + span, n_rows))


def read_rows(
    read: Callable[[slice], Array], rows: Array, width: int, dtype: np.dtype, chunk_rows: int
) -> Array:
    """Some rows, in the order asked, of a matrix of which `read` gives a range."""
    if len(rows) and (np.diff(rows) == 1).all():
        return read(slice(rows[0], rows[-1] + 1))
    result = np.empty((len(rows), width), dtype)
    if len(rows) == 0:
        return result
    order = np.argsort(rows, kind="stable")
    ascending = rows[order]
    row_bytes = width * dtype.itemsize
    gap = max(GAP_BYTES // row_bytes, chunk_rows)
    # One read covers a run of rows, which ends at a wide gap or at the end of a span.
    ends_run = (np.diff(ascending) > gap) | (np.diff(ascending // _span(row_bytes, chunk_rows)) > 0)
    starts = 1 + np.flatnonzero(ends_run)
    for run, places in zip(np.split(ascending, starts), np.split(order, starts), strict=True):
        result[places] = read(slice(run[0], run[-1] + 1))[run - run[0]]
    return result
