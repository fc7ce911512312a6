"""The vote under the plain Euclidean distance."""

from dataclasses import field
from typing import Any

from rmsl_cli.methods.metric.base import NeighbourVote
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.neighbours import Neighbours, join, most_similar
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

CACHED_DISTANCES = 2**24
BLOCK_ROWS = 2048


class Euclid(NeighbourVote):
    """The neighbours' vote under the plain Euclidean distance (`method=euclid`).

    Nothing is learned, so this is the baseline for the learned metrics.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.

    Attributes
    ----------
    train_ : View
        The labelled images' features.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    k: int | str = "auto"

    train_: View = field(init=False)

    def _learn(self, train: View, Y: Array) -> dict[str, Any]:
        return {"train_": train}

    def _neighbours(self, test: View, depth: int) -> Neighbours:
        if len(self.train_) * len(test) <= CACHED_DISTANCES:
            return most_similar([-test.sq_distances(self.train_)], depth)
        blocks = row_blocks(len(test), BLOCK_ROWS)
        return join([self._streamed(test.rows(block), depth) for block in blocks])

    def _streamed(self, queries: Array, depth: int) -> Neighbours:
        block_bytes = 8 * self.train_.shape[1] * BLOCK_ROWS
        closeness = (
            2 * queries @ rows.T - squared_lengths(rows)
            for _, rows in self.train_.blocks(block_bytes=block_bytes)
        )
        return most_similar(closeness, depth)
