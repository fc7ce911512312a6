"""The leading axes of a view, and its images grouped into cells."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.numerics.kmeans import lloyd
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.utils.arrays import CACHED_BYTES, Array, row_blocks

AXES_SAMPLE = 4000
# Images are grouped along this many axes, and cells are ranked along that many.
GROUPING_WIDTH = 64
RANKING_WIDTH = 128
# Smaller cells would need fewer comparisons, but their matrix products are slow.
ROWS_PER_CELL = 100
KMEANS_ROUNDS = 4
KMEANS_ROWS_PER_CELL = 30
# An image that lies far off the axes is seldom a neighbour. This weight keeps such images apart.
_OFF_AXES_WEIGHT = 2
# Of two cells with equally near centres, the tighter one holds more neighbours.
_SPREAD_WEIGHT = 0.5
# A member whose squared length is this many times the median is an outlier.
_OUTLIER_FACTOR = 100


def leading_coordinates(X: Array, width: int, rng: np.random.Generator) -> Array:
    """The centred rows along about the `width` leading principal axes, in their order."""
    # Every method with a graph imports this module, and need not wait for scikit-learn's.
    from sklearn.utils.extmath import randomized_svd

    sample = X[rng.permutation(len(X))[:AXES_SAMPLE]]
    # At unit length, no outlier can take the axes for itself.
    lengths = np.sqrt(squared_lengths(sample))
    sample /= np.where(lengths > 0, lengths, 1)[:, None]
    _, _, axes = randomized_svd(sample, width, n_iter=2, random_state=0)
    return X @ axes.T


@dataclass(frozen=True)
class Cells:
    """Groups of nearby images.

    `home` has each image's cell, and `members` each cell's images. A cell's score for an image is
    its entry of `offsets`, less the inner product of the image with its row of `centres`.
    """

    home: Array
    members: list[Array]
    centres: Array
    offsets: Array

    @classmethod
    def of(cls, Z: Array, half_norms: Array, rng: np.random.Generator) -> "Cells":
        """The cells of images with these leading coordinates and half squared lengths."""
        # Numbering the cells anew leaves out the empty ones.
        _, home = np.unique(_group(Z[:, :GROUPING_WIDTH], half_norms, rng), return_inverse=True)
        members = np.split(np.argsort(home, kind="stable"), np.cumsum(np.bincount(home))[:-1])
        centres = np.empty((len(members), min(Z.shape[1], RANKING_WIDTH)), dtype=np.float32)
        offsets = np.empty(len(members), dtype=np.float32)
        for cell, rows in enumerate(members):
            # An outlier would drag the centre away from all the other members.
            typical = rows[half_norms[rows] <= _OUTLIER_FACTOR * np.median(half_norms[rows])]
            centres[cell] = centre = Z[typical, :RANKING_WIDTH].mean(axis=0)
            half_square = centre @ centre / 2
            spread = half_norms[typical].mean() - half_square
            offsets[cell] = half_square + _SPREAD_WEIGHT * spread
        return cls(home, members, centres, offsets)

    def best(self, Z: Array, count: int) -> Array:
        """For each of these images, its `count` most promising cells, from the best down."""
        # NumPy sorts small integers in linear time.
        ranking = np.empty((len(Z), count), dtype=np.min_scalar_type(len(self.members)))
        for block in row_blocks(len(Z), len(self.members), CACHED_BYTES):
            scores = self.offsets - Z[block, :RANKING_WIDTH] @ self.centres.T
            chosen = np.argpartition(scores, count - 1, axis=1)[:, :count]
            order = np.take_along_axis(scores, chosen, axis=1).argsort(axis=1)
            ranking[block] = np.take_along_axis(chosen, order, axis=1)
        return ranking


def _group(Z: Array, half_norms: Array, rng: np.random.Generator) -> Array:
    """Each image's cell, by k-means on a sample."""
    # Ranking the cells for every image must not come to cost more than searching them.
    n_cells = max(1, min(len(Z) // ROWS_PER_CELL, int(4 * len(Z) ** 0.5)))
    off_axes = np.sqrt(np.maximum(2 * half_norms - squared_lengths(Z), 0))
    points = np.column_stack([Z, _OFF_AXES_WEIGHT * off_axes])
    sample = points[rng.permutation(len(Z))[: KMEANS_ROWS_PER_CELL * n_cells]]
    centres = lloyd(sample, sample[:n_cells], KMEANS_ROUNDS, lambda now: _nearest(sample, now))
    return _nearest(points, centres)


def _nearest(points: Array, centres: Array) -> Array:
    half_norms = 0.5 * squared_lengths(centres)
    blocks = row_blocks(len(points), len(centres), CACHED_BYTES)
    return np.concatenate([(half_norms - points[b] @ centres.T).argmin(axis=1) for b in blocks])
