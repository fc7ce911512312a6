"""The nearest must-links and cannot-links of each image."""

from typing import NamedTuple

import numpy as np

from rmsl_cli.methods.constraints import Links
from rmsl_cli.methods.metric.descent import sq_distances
from rmsl_cli.numerics.top_k import pop_smallest
from rmsl_cli.utils.arrays import Array, row_blocks


class Partners(NamedTuple):
    """Row numbers, images x places and nearest first, and which places are filled."""

    rows: Array
    filled: Array

    def pairs(self) -> Array:
        """One (image, partner) row for each filled place."""
        return np.column_stack([np.nonzero(self.filled)[0], self.rows[self.filled]])


def nearest_links(
    Z: Array, links: Links, count: int, pool: int | str = "all", seed: int = 0
) -> tuple[Partners, Partners]:
    """Each image's `count` nearest must-links, and as many nearest cannot-links.

    The cannot-links are sought in the image's own random pool of about `pool` images.
    """
    n = len(Z)
    rng = np.random.default_rng(seed)
    Z = Z.astype(np.float32, copy=False)
    near = Partners(np.empty((n, count), int), np.empty((n, count), bool))
    far = Partners(np.empty((n, count), int), np.empty((n, count), bool))
    for block in row_blocks(n, 4 * n):
        images = np.arange(block.start, block.stop)
        must, cannot = links.masks(images)
        distances = sq_distances(Z, images)
        if pool != "all":
            cannot &= rng.random(cannot.shape, dtype=np.float32) < int(pool) / n
        for partners, mask in ((near, must), (far, cannot)):
            partners.rows[block], found = pop_smallest(np.where(mask, distances, np.inf), count)
            partners.filled[block] = np.isfinite(found)
    return near, far
