"""One base distance per view, on a common scale, and the neighbours that their mean gives."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.numerics.histogram_distances import chi2_distances, l1_distances
from rmsl_cli.numerics.memory import require_memory
from rmsl_cli.numerics.neighbours import Neighbours, join, most_similar, shared_search
from rmsl_cli.numerics.view import View, concatenate
from rmsl_cli.rules import Choice
from rmsl_cli.utils.arrays import BLOCK_BYTES, Array, row_blocks, spread_rows

DISTANCES: dict[str, Callable[[View, View], Array]] = {
    "l2": lambda a, b: np.sqrt(a.sq_distances(b)),
    "l1": l1_distances,
    "chi2": chi2_distances,
}
# The mean distance between this many training images is a view's unit of distance.
_SCALE_SAMPLE = 500


class _PerView(Choice):
    """One option for all views, or one for each, joined by +."""

    def check(self, key: str, value: Any) -> Any:
        """The value, if each of its parts is an option."""
        for part in str(value).split("+"):
            super().check(key, part)
        return value


DISTANCE = _PerView("auto", *DISTANCES)


@dataclass(frozen=True)
class BaseDistances:
    """Distances from any images to the training images, each with a mean of about 1."""

    training: list[View]
    kinds: tuple[str, ...]
    scales: tuple[float, ...]

    @classmethod
    def fit(cls, training: list[View], distance: str) -> "BaseDistances":
        """`distance` names one kind for all views, or one for each as in chi2+l1."""
        names = distance.split("+")
        if len(names) not in (1, len(training)):
            raise InputError(
                f"distance={distance} names {len(names)} distances for {len(training)} views; "
                "name one for all views, or one for each."
            )
        n, d = concatenate(training).shape
        # The features, and a working copy for the distances.
        require_memory(2 * 8 * n * d, f"holding all {n:,} labelled images", "lower n_train")
        samples = [view.subset(spread_rows(n, _SCALE_SAMPLE)) for view in training]
        if len(names) == 1:
            names *= len(training)
        kinds = tuple(map(_kind, samples, names))
        return cls(training, kinds, tuple(map(_scale, samples, kinds)))

    @property
    def key(self) -> Hashable:
        """What the distances depend on."""
        return self.kinds, tuple(view.key for view in self.training)

    def sample(self, size: int) -> tuple[list[View], Array]:
        """At most `size` evenly spaced training images, and their row numbers."""
        rows = spread_rows(len(self.training[0]), size)
        return [view.subset(rows) for view in self.training], rows

    def blocks(
        self, views: list[View], own: Array | None = None
    ) -> Iterator[tuple[list[Array], Array]]:
        """For each block of images, their distances in each view, unscaled, and the scaled mean.

        If the images are training images, `own` gives their row numbers, and the mean distance
        of each to itself is infinite.
        """
        for block in row_blocks(len(views[0]), len(self.training[0]), 4 * BLOCK_BYTES):
            rows = np.arange(block.start, block.stop)
            parts = [
                DISTANCES[kind](view.subset(rows), training)
                for kind, view, training in zip(self.kinds, views, self.training, strict=True)
            ]
            mean = np.zeros(parts[0].shape)
            for part, scale in zip(parts, self.scales, strict=True):
                mean += part / (scale * len(parts))
            if own is not None:
                mean[np.arange(len(mean)), own[block]] = np.inf
            yield parts, mean

    def neighbours(self, views: list[View], k: int, own: Array | None = None) -> Neighbours:
        """The k nearest other training images by the mean distance.

        `similarity` is images x k x views: minus the scaled distance in each view.
        """
        candidates = len(self.training[0])
        if own is not None:
            candidates -= 1

        def search(depth: int) -> Neighbours:
            found = []
            for parts, mean in self.blocks(views, own):
                index = most_similar([np.negative(mean, out=mean)], min(depth, candidates)).index
                each = np.stack([np.take_along_axis(part, index, 1) for part in parts], axis=2)
                found.append(Neighbours(index, each / -np.array(self.scales)))
            return join(found)

        return shared_search(concatenate(views), (self.key, own is None), k, search)


def _kind(sample: View, name: str) -> str:
    """auto is chi-squared for histograms that sum to 1, else Euclidean."""
    if name != "auto":
        return name
    X = sample.matrix()
    sums = X.sum(axis=1)
    return "chi2" if X.min() >= 0 and np.allclose(sums[sums > 0], 1.0) else "l2"


def _scale(sample: View, kind: str) -> float:
    """The mean distance between distinct images; 1 if they are all equal."""
    pairs = max(1, len(sample) * (len(sample) - 1))
    return float(DISTANCES[kind](sample, sample).sum()) / pairs or 1.0
