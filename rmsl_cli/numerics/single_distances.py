"""Squared Euclidean distances in single precision, which halves their time and memory."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import CACHED_BYTES, Array

# No coordinate of a new image goes beyond this, so that its square cannot overflow.
_FARTHEST = 1e12


@dataclass(frozen=True)
class _Points:
    """Rows in a frame: the coordinates that it keeps, and the squared lengths in all columns."""

    coordinates: Array
    squares: Array


@dataclass(frozen=True)
class _Frame:
    """Coordinates about the mean of a view, in which single precision loses least.

    A column that is constant in the view adds nothing to an inner product with its rows, so only
    the `varying` ones are kept. In colour histograms, that leaves out many bins.
    """

    origin: Array
    varying: Array

    @classmethod
    def of(cls, view: View) -> "_Frame":
        first = view.rows(slice(0, 1))[0]
        total, varies = np.zeros(len(first)), np.zeros(len(first), dtype=bool)
        for _, rows in view.blocks(block_bytes=CACHED_BYTES):
            total += rows.sum(axis=0)
            varies |= (rows != first).any(axis=0)
        return cls(np.where(varies, total / len(view), first), np.flatnonzero(varies))

    def points(self, view: View, unit: float) -> _Points:
        coordinates = np.empty((len(view), len(self.varying)), dtype=np.float32)
        squares = np.empty(len(view), dtype=np.float32)
        for block, rows in view.blocks(block_bytes=CACHED_BYTES):
            shifted = rows - self.origin
            shifted *= unit**-0.5
            np.clip(shifted, -_FARTHEST, _FARTHEST, out=shifted)
            squares[block] = squared_lengths(shifted)
            coordinates[block] = shifted.take(self.varying, axis=1)
        return _Points(coordinates, squares)


def _own_points(view: View, unit: float) -> tuple[_Frame, _Points]:
    frame = view.memo("single frame", lambda: _Frame.of(view))
    return frame, view.memo(("single points", unit), lambda: frame.points(view, unit))


def single_distances(a: View, b: View, unit: float) -> Array:
    """The squared distances between the rows of two views, divided by `unit`; cached with `a`.

    `unit` is a typical squared distance in `b`.
    """

    def compute() -> Array:
        frame, columns = _own_points(b, unit)
        rows = columns if a.key == b.key else frame.points(a, unit)
        distances = rows.coordinates @ columns.coordinates.T
        distances *= -2
        distances += rows.squares[:, None]
        distances += columns.squares
        if a.key == b.key:
            np.fill_diagonal(distances, 0)
        return np.maximum(distances, 0, out=distances)

    return a.memo(("single distances", b.key, unit), compute)


def largest_square(view: View, unit: float) -> float:
    """The largest squared distance of a row from the mean, divided by `unit`.

    The rounding error of `single_distances` is in proportion to it.
    """
    return float(_own_points(view, unit)[1].squares.max())
