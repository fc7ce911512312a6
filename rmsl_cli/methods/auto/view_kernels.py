"""The kernel of `rmsl_auto`: one centred RBF `Kernel` for each view, and their weighted sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rmsl_cli.numerics.kernels import Kernel
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.view import View, presence
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows

# A kernel's scale is measured on this many images at most.
SCALE_ROWS = 2000


def _stretch(present: Array) -> Array:
    """1 / sqrt(an image's share of the views): with fewer views, its kernel is no smaller."""
    return np.sqrt(present.shape[1] / np.maximum(present.sum(axis=1), 1))


@dataclass(frozen=True)
class ViewKernel:
    """The centring of one view's `Kernel` over the centres that have the view.

    Among those centres, the centred values have a mean of 0 and a mean diagonal of 1.

    Attributes
    ----------
    at : array of int
        The places, among all centres, of those that have the view.
    origin : array
        Their mean row.
    centres : array
        Their rows in the kernel's unit coordinates about `origin`.
    scale : float
        The kernel's scale.
    means : array
        Each centre's mean kernel value with all of them.
    """

    at: Array
    origin: Array
    centres: Array
    scale: float
    means: Array

    @classmethod
    def fit(cls, view: View, rows: Array, width: float, dtype: type) -> "ViewKernel":
        """With these rows as centres, and a scale of `width` times the mean squared distance."""
        present = view.present_rows()
        sample = view.subset(present[spread_rows(len(present), SCALE_ROWS)])
        kernel = Kernel.fit(sample, "rbf", width)
        at = np.flatnonzero(np.isin(rows, present))
        no_means = np.empty(0)
        if not len(at):
            d = view.shape[1]
            return cls(at, np.zeros(d), np.zeros((0, d), dtype), kernel.scale, no_means)
        chosen = view.rows(rows[at])
        origin = chosen.mean(axis=0)
        centres = kernel.unit_coordinates(chosen, origin, dtype)
        fitted = cls(at, origin, centres, kernel.scale, no_means)
        return replace(fitted, means=fitted._uncentred(chosen, dtype).mean(axis=0, dtype=float))

    def _uncentred(self, rows: Array, dtype: type) -> Array:
        X = Kernel("rbf", self.scale).unit_coordinates(rows, self.origin, dtype)
        centres: Array = self.centres.astype(dtype, copy=False)
        return Kernel.unit_rbf(X, squared_lengths(X), centres, squared_lengths(centres))

    def __call__(self, rows: Array, dtype: type) -> Array:
        """The centred kernel between these rows and `centres`."""
        K = self._uncentred(rows, dtype)
        overall = self.means.mean()
        K -= K.mean(axis=1, keepdims=True)
        K -= (self.means - overall).astype(dtype)
        # Centres that are all alike give a kernel of rounding errors, which must stay small.
        K /= max(1 - overall, 1e-2)
        return K


@dataclass(frozen=True)
class WeightedKernel:
    """The weighted sum of `parts`, over the views that an image and a centre both have.

    The sum is multiplied by `_stretch` of the image and of the centre. `stretch` has the centres'.
    """

    parts: list[ViewKernel]
    weights: Array
    stretch: Array

    @classmethod
    def fit(
        cls, views: Sequence[View], rows: Array, weights: Array, width: float, dtype: type
    ) -> "WeightedKernel":
        """The kernel whose centres are these rows of the views."""
        parts = [ViewKernel.fit(view, rows, width, dtype) for view in views]
        return cls(parts, weights, _stretch(presence(views)[rows]))

    def __call__(self, views: Sequence[View], rows: Array, dtype: type = np.float64) -> Array:
        """Between these rows of the views and the centres."""
        present = presence(views)[rows]
        K: Array = np.zeros((len(rows), len(self.stretch)), dtype)
        for view, has, part, weight in zip(views, present.T, self.parts, self.weights, strict=True):
            if weight and has.any() and len(part.at):
                values = part(view.rows(rows[has]), dtype)
                values *= float(weight)
                if values.shape == K.shape:
                    K += values
                else:
                    K[np.ix_(has, part.at)] += values
        K *= _stretch(present).astype(dtype)[:, None]
        K *= self.stretch.astype(dtype)
        return K

    def blocks(self, views: Sequence[View], dtype: type) -> Iterator[tuple[slice, Array]]:
        """The kernel of all images, a bounded block at a time."""
        n = len(views[0])
        widest = max(len(self.stretch), *(view.shape[1] for view in views))
        for block in row_blocks(n, widest):
            yield block, self(views, np.arange(block.start, block.stop), dtype)
