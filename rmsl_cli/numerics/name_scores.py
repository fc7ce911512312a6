"""How well images match the classes' names, in a view that embeds both."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View

_UNIT = Scaler("unit")


@dataclass(frozen=True)
class ClassVectors:
    """One vector for each class. They belong to the view as it was before `scaler`."""

    vectors: Array
    scaler: Scaler = field(default_factory=Scaler)

    def directions(self, rows: Array) -> Array:
        """Scaled rows as the encoder gave them, at unit length."""
        factor = np.broadcast_to(self.scaler.factor, rows.shape[1:])
        rows = rows / np.where(factor == 0, 1, factor) + self.scaler.shift
        return _UNIT(rows * np.abs(rows) if self.scaler.row_map == "hellinger" else rows)

    def cosines(self, view: View) -> Array:
        """Images x classes; NaN for an image that lacks the view."""
        names = _UNIT(self.vectors).T
        cosines = np.vstack([self.directions(rows) @ names for _, rows in view.blocks()])
        return cosines if view.present is None else np.where(view.present[:, None], cosines, np.nan)


def mean_cosines(names: Sequence[ClassVectors | None], views: Sequence[View]) -> Array:
    """The mean over an image's views that have names; NaN if it has none of them."""
    each = np.array([one.cosines(view) for one, view in zip(names, views, strict=True) if one])
    counts = (~np.isnan(each)).sum(axis=0)
    return np.nansum(each, axis=0) / np.where(counts, counts, np.nan)
