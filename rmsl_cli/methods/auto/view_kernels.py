"""The views' kernels, between images that may lack some views."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.numerics.kernels import mean_distance, spread_rows
from rmsl_cli.numerics.view import View

SCALE_ROWS = 2000


def presence(views: Sequence[View]) -> Array:
    """Images x views: whether an image has the view."""
    masks = [np.ones(len(view), bool) if view.present is None else view.present for view in views]
    return np.column_stack(masks)


def _stretch(present: Array) -> Array:
    """1 over the root of an image's share of the views, so that fewer views say as much."""
    return np.sqrt(present.shape[1] / np.maximum(present.sum(axis=1), 1))


@dataclass(frozen=True)
class ViewKernel:
    """One view's RBF kernel against fixed centres, with a mean of 0 and a mean diagonal of 1.

    `centres` are the centres that have the view, which `at` places among all, less `origin`.
    """

    at: Array
    origin: Array
    centres: Array
    scale: float
    means: Array

    @classmethod
    def fit(cls, view: View, rows: Array, width: float, dtype: type) -> "ViewKernel":
        """The kernel whose scale is `width` times the mean squared distance in the view."""
        has = presence([view])[:, 0]
        at, sample = np.flatnonzero(has[rows]), np.flatnonzero(has)
        scale = width * mean_distance(
            view.subset(sample[spread_rows(len(sample), SCALE_ROWS)]), "rbf"
        )
        if not len(at):
            return cls(at, np.zeros(view.shape[1]), np.zeros((0, view.shape[1]), dtype), scale, at)
        centres = view.rows(rows[at])
        origin = centres.mean(axis=0)
        kernel = cls(at, origin, ((centres - origin) / scale**0.5).astype(dtype), scale, at)
        return replace(kernel, means=kernel._uncentred(centres, dtype).mean(axis=0, dtype=float))

    def _uncentred(self, rows: Array, dtype: type) -> Array:
        X = ((rows - self.origin) / self.scale**0.5).astype(dtype, copy=False)
        centres: Array = self.centres.astype(dtype, copy=False)
        K = 2 * X @ centres.T
        K -= np.einsum("ij,ij->i", X, X)[:, None]
        K -= np.einsum("ij,ij->i", centres, centres)
        return np.exp(np.minimum(K, 0, out=K), out=K)

    def __call__(self, rows: Array, dtype: type) -> Array:
        """Between these rows and `centres`."""
        K, overall = self._uncentred(rows, dtype), self.means.mean()
        K -= K.mean(axis=1, keepdims=True)
        K -= (self.means - overall).astype(dtype)
        # Centres that are all alike give a kernel of rounding errors, which must stay small.
        K /= max(1 - overall, 1e-2)
        return K


@dataclass(frozen=True)
class WeightedKernel:
    """The weighted sum over the views that an image and a centre both have."""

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
                K[... if values.shape == K.shape else np.ix_(has, part.at)] += values
        K *= _stretch(present).astype(dtype)[:, None]
        K *= self.stretch.astype(dtype)
        return K

    def blocks(self, views: Sequence[View], dtype: type) -> Iterator[tuple[slice, Array]]:
        """The kernel of all images, a bounded block at a time."""
        n, widest = len(views[0]), max(len(self.stretch), *(view.shape[1] for view in views))
        for block in row_blocks(n, widest):
            yield block, self(views, np.arange(block.start, block.stop), dtype)
