"""How well images match the classes' names, in a view that embeds both."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

_UNIT = Scaler("unit")


@dataclass(frozen=True)
class ClassVectors:
    """The classes' names as a view's encoder embeds them, one row each.

    The vectors match the view as the encoder gave it. `scaler` is what was applied to the view
    since, and is undone before an image is compared with them.
    """

    vectors: Array
    scaler: Scaler = field(default_factory=Scaler)

    def directions(self, rows: Array) -> Array:
        """Undo the scaling of these rows, and give each unit length."""
        factor = np.broadcast_to(self.scaler.factor, rows.shape[1:])
        rows = rows / np.where(factor == 0, 1, factor) + self.scaler.shift
        if self.scaler.row_map == "hellinger":
            rows = rows * np.abs(rows)
        return _UNIT(rows)

    def cosines(self, view: View) -> Array:
        """Images x classes; NaN for an image that lacks the view."""
        names = _UNIT(self.vectors).T
        cosines = np.vstack([self.directions(rows) @ names for _, rows in view.blocks()])
        if view.present is None:
            return cosines
        return np.where(view.present[:, None], cosines, np.nan)


def mean_cosines(names: Sequence[ClassVectors | None], views: Sequence[View]) -> Array:
    """The mean over an image's views that have names; NaN if it has none of them."""
    pairs = zip(names, views, strict=True)
    by_view = np.array([vectors.cosines(view) for vectors, view in pairs if vectors])
    counts = (~np.isnan(by_view)).sum(axis=0)
    return np.nansum(by_view, axis=0) / np.where(counts > 0, counts, np.nan)
