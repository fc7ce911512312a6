"""A fold's Gram matrix from that of the whole training set, which all its folds share.

Each has a scaler of its own, so the fold's rows are X = r W + 1 d^T, where W holds the same images
as the whole set scales them. With w = X d,

    X X^T = r^2 W W^T + w 1^T + 1 w^T - |d|^2.

The images that the fold holds out therefore change nothing but the rounding.
"""

import numpy as np

from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import SMALL_CACHED_BYTES, Array, row_blocks, submatrix

# For a narrower view the product itself is as quick, and more rows would crowd the cache.
LEAST_COLUMNS = 512
MOST_ROWS = 5000
# Scales that differ more come from an outlier, which would take the other rows' digits.
_MOST_RATIO = 2.0


def scale_alike(first: Scaler, second: Scaler) -> bool:
    """Whether the two differ only by a shift and by one moderate factor."""
    if first.row_map != second.row_map or np.ndim(first.factor) or np.ndim(second.factor):
        return False
    return bool(1 / _MOST_RATIO < first.factor / second.factor < _MOST_RATIO)


def fold_gram(X: Array, scaler: Scaler, whole: View, whole_scaler: Scaler, places: Array) -> Array:
    """X X^T, where X has the images at these places of `whole`, and the two scale alike."""
    ratio = scaler.factor / whole_scaler.factor
    offset = np.broadcast_to((whole_scaler.shift - scaler.shift) * scaler.factor, X.shape[1])
    terms = X @ offset - offset @ offset / 2
    gram = submatrix(whole.gram(), places, places, np.float64)
    gram *= ratio**2
    for block in row_blocks(len(X), len(X), SMALL_CACHED_BYTES):
        gram[block] += terms[block, None] + terms
    return gram
