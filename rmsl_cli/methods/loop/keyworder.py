"""What a loop has learnt, apart from its collection, so that it can be saved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logit

from rmsl_cli.methods.loop.photo_space import Points, Space
from rmsl_cli.methods.loop.posterior import Posterior, Process
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

# Photos are typically 1 apart. Rounding moves one by less than this, and a new shot by far more.
_SAME_PHOTO = 1e-4
_SKETCH_COLUMNS = 16


@dataclass(frozen=True)
class Memory:
    """The answers, to be given again for the very photos that they were about.

    A photo is known by a random projection of its coordinates, in which near ones are soon found.
    """

    projection: Array
    sketches: Array
    signs: Array

    @classmethod
    def of(cls, coordinates: Array, signs: Array) -> "Memory":
        """The memory of some photos, with their signs for each tag."""
        shape = coordinates.shape[1], _SKETCH_COLUMNS
        projection = np.random.default_rng(0).normal(0, _SKETCH_COLUMNS**-0.5, shape)
        return cls(projection.astype(np.float32), coordinates @ projection, signs)

    def recall(self, coordinates: Array, probabilities: Array) -> Array:
        """These photos' probabilities, with 1 or 0 wherever there was an answer."""
        signs = np.zeros(probabilities.shape, np.int8)
        copies = KDTree(self.sketches).query_ball_point(coordinates @ self.projection, _SAME_PHOTO)
        for row, places in enumerate(copies):
            if places:
                signs[row] = np.sign(self.signs[places].sum(axis=0))
        return np.where(signs == 0, probabilities, signs > 0)


@dataclass(frozen=True)
class Keyworder:
    """Each tag's posterior and threshold. The posteriors' rows number the points in `examples`."""

    space: Space
    examples: Points
    posteriors: list[Posterior]
    thresholds: Array
    memory: Memory

    def probabilities(self, views: Sequence[View]) -> Array:
        """Photos x tags."""
        width = sum(view.shape[1] for view in views)
        probabilities = np.empty((len(views[0]), len(self.posteriors)))
        rows = np.arange(len(probabilities))
        space = self.space.for_views(views)
        for block in row_blocks(len(rows), width):
            # In double precision, so that rounding does not depend on a photo's neighbours.
            points = space.points([view.subset(rows[block]) for view in views], np.float64)
            for tag, posterior in enumerate(self.posteriors):
                process = Process(self.space, tag, posterior, self.examples)
                probabilities[block, tag] = process.moments(points).probabilities()
            probabilities[block] = self.memory.recall(points.coordinates, probabilities[block])
        return probabilities

    def margins(self, views: Sequence[View]) -> Array:
        """The log-odds less those of each tag's threshold, so that keywords have 0 or more."""
        return finite_log_odds(self.probabilities(views)) - logit(self.thresholds)


def finite_log_odds(probabilities: Array) -> Array:
    """The log-odds, kept finite for the pairs that were answered."""
    return logit(np.clip(probabilities, 1e-15, 1 - 1e-15))
