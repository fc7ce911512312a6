"""How well an image's best region matches a direction, in a view that has regions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array, row_blocks

_BLOCK_BYTES = 16 * 2**20


def region_count(view: View) -> int:
    """How many regions each image has in this view; 0 if it has none."""
    return 0 if view.regions is None else view.regions.shape[1] // view.shape[1]


def unit_regions(view: View, rows: Array | slice) -> Array:
    """Images x regions x columns in single precision, each region at unit length."""
    assert view.regions is not None
    regions = view.regions.rows(rows, np.float32)
    regions = regions.reshape(len(regions), -1, view.shape[1])
    lengths = np.sqrt(np.einsum("ird,ird->ir", regions, regions))
    return regions / np.where(lengths > 0, lengths, 1)[..., None]


def region_products(regions: Array, directions: Array) -> Array:
    """Images x regions x classes, for directions of columns x classes."""
    flat = regions.reshape(-1, regions.shape[2]) @ directions.astype(regions.dtype)
    return flat.reshape(*regions.shape[:2], -1)


def best_products(view: View, directions: Array) -> Array:
    """Images x classes: the largest product of a region with each direction.

    It is NaN for an image that lacks the view.
    """
    assert view.regions is not None
    shape = view.regions.shape

    def compute() -> Array:
        blocks = (unit_regions(view, rows) for rows in row_blocks(*shape, _BLOCK_BYTES))
        return np.vstack([region_products(block, directions).max(axis=1) for block in blocks])

    best = view.regions.memo(("best", fingerprint(directions)), compute).astype(np.float64)
    return best if view.present is None else np.where(view.present[:, None], best, np.nan)


@dataclass(frozen=True)
class RegionScores:
    """The standardised product of an image's best region with each class's direction.

    `view` is the place of the view whose regions are read, and `count` their number in an image.
    `directions` is columns x classes.
    """

    view: int
    count: int
    directions: Array
    mean: Array
    factor: Array

    @classmethod
    def fit(cls, view: int, count: int, directions: Array, best: Array) -> "RegionScores":
        """Standardised over `best`, which has some images' `best_products`."""
        deviation = best.std(axis=0)
        # A class whose images all match alike must not have its rounding errors magnified.
        is_flat = deviation <= 1e-5 * np.linalg.norm(directions, axis=0)
        return cls(
            view, count, directions, best.mean(axis=0), 1 / np.where(is_flat, np.inf, deviation)
        )

    def times(self, weights: Array) -> "RegionScores":
        """These scores, with a weight for each class."""
        return replace(self, factor=self.factor * weights)

    def standardised(self, best: Array) -> Array:
        """Some `best_products` on this scale; 0 for an image that lacks the view."""
        return np.nan_to_num((best - self.mean) * self.factor)

    def __call__(self, views: Sequence[View]) -> Array:
        """Images x classes."""
        view = views[self.view]
        # The best of fewer regions is lower, so another number of them has another scale.
        if region_count(view) != self.count:
            raise InputError(
                f"the model was fitted with {self.count} regions an image, and these images have "
                f"{region_count(view) or 'none'}. Give the same kind in regions=, or fit it with "
                "regions=False."
            )
        return self.standardised(best_products(view, self.directions))
