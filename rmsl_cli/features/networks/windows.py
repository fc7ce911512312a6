"""The square windows of a photo's patches, each of which gives one region vector."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rmsl_cli.utils.arrays import Array

# For each size of window: how many lie along a side of the photo, and their share of that side.
# On training photos of VOC and MIRFLICKR, larger windows added nothing to these 49 tiles.
WINDOWS = [[7, 0.14]]


def window_masks(windows: Sequence[Sequence[float]], side: int) -> Array:
    """Windows x patches, for a grid of side x side patches: True for those in the window."""
    masks = []
    for count, share in windows:
        length = max(1, round(share * side))
        starts = np.rint(np.linspace(0, side - length, int(count))).astype(int)
        for top, left in product(starts, starts):
            mask = np.zeros((side, side), bool)
            mask[top : top + length, left : left + length] = True
            masks.append(mask.ravel())
    return np.array(masks)
