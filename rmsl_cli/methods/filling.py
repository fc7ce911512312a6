"""The one rule for methods that cannot leave out what is missing.

An absent row of a view becomes the mean of the training rows that are present, and an unknown
label of a labelled image counts as absent.
"""

import numpy as np

from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows

ABSENT_VIEWS = "absent views"
UNKNOWN_LABELS = "unknown labels"
SINGLE_POSITIVES = "single positives"
# Every fit takes the mean, as a later image may lack the view; a sample keeps that cheap.
MEAN_ROWS = 5000


def mean_row(view: View) -> Array:
    """The mean of the present rows, or of evenly spaced ones if there are many."""

    def compute() -> Array:
        rows = view.present_rows()
        rows = rows[spread_rows(len(rows), MEAN_ROWS)]
        blocks = row_blocks(len(rows), view.shape[1], block_bytes=2**22)
        sums = (view.rows(rows[block]).sum(axis=0) for block in blocks)
        return sum(sums, np.zeros(view.shape[1])) / max(len(rows), 1)

    return view.memo("mean row", compute)


def filled_view(view: View, mean: Array) -> View:
    """The view with `mean` in each absent row."""
    present = view.present
    if present is None:
        return view

    def read(rows: Array) -> Array:
        return np.where(present[rows, None], view.rows(rows), mean)

    return View(read, view.shape, view.cache, (view.key, "filled", fingerprint(mean)))


def filled_labels(Y: Array) -> Array:
    """Y with -1 for each unknown label of a labelled image."""
    return np.where(Y.any(axis=1, keepdims=True) & (Y == 0), Y.dtype.type(-1), Y)


def with_some_negatives(Y: Array) -> Array:
    """The labelled rows Y, with -1 for the unknown labels of each class that has no -1.

    A class that has only positives, as confirmed keywords give, cannot be learnt without that.
    """
    return np.where(~(Y < 0).any(axis=0) & (Y == 0), Y.dtype.type(-1), Y)
