"""What the loop believes before any answer: each tag's Gaussian process over the photos.

A photo has a tag if f(photo) + noise > 0, with standard normal noise (a probit likelihood).
All variances here are in those units.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri
from scipy.stats import kurtosis

from rmsl_cli.errors import warn
from rmsl_cli.methods.names.prior import NamePrior
from rmsl_cli.numerics.kernels import Kernel, mean_distance
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.name_scores import ClassVectors
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows

# The prior is fitted to this many photos at most, and the kernel centred over this many of those.
_SAMPLE_ROWS = 10_000
_ANCHORS = 300
# Without a name, a tag starts at this probability, and its answers count for more.
_UNNAMED_RATE = 0.08
_UNNAMED_VARIANCES = {"look_variance": 8.0, "level_variance": 4.0}


@dataclass(frozen=True)
class Settings:
    """The constants of a `Loop`'s model. The benchmark `loop` examines them.

    Parameters
    ----------
    match_weight : float, default=2.0
        The prior mean's slope in a photo's match with the tag's name.
    tail_weight : float, default=-4.7
        Its slope in the log-kurtosis of that match over the collection. The few photos of a rare
        tag form a long tail.
    offset : float, default=3.3
        Its constant.
    look_variance : float, default=3.0
        The variance that is due to a photo's features, through the RBF kernel.
    names_variance : float, default=1.0
        The variance that is due to its matches with all the names.
    slope_variance : float, default=0.15
        The variance that is due to its match with the tag's own name.
    level_variance : float, default=1.5
        The variance of the tag's overall level.
    teaching_weight : float, default=1.5
        In a question's value, the weight of what it teaches about other photos, beside what it
        settles about its own.
    """

    match_weight: float = 2.0
    tail_weight: float = -4.7
    offset: float = 3.3
    look_variance: float = 3.0
    names_variance: float = 1.0
    slope_variance: float = 0.15
    level_variance: float = 1.5
    teaching_weight: float = 1.5


@dataclass(frozen=True)
class Points:
    """Some photos as the processes see them, one row each.

    `typicality` is the mean RBF kernel with the collection. `matches` has a column for each
    name, or none. `means` has each tag's prior mean.
    """

    coordinates: Array
    squared_lengths: Array
    typicality: Array
    matches: Array
    means: Array

    def __len__(self) -> int:
        return len(self.coordinates)

    def __getitem__(self, rows: Array | slice) -> "Points":
        return Points(**{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True)
class Frame:
    """Centres and joins the views, with equal parts in a mean squared distance of 1."""

    centres: list[Array]
    scales: list[float]

    @classmethod
    def fit(cls, views: Sequence[View]) -> "Frame":
        """The frame of these photos."""
        centres = [sum(rows.sum(axis=0) for _, rows in view.blocks()) / len(view) for view in views]
        scales = [(len(views) * mean_distance(view, "rbf")) ** -0.5 for view in views]
        return cls([np.asarray(centre) for centre in centres], scales)

    def coordinates(self, views: Sequence[View]) -> Array:
        """Photos x all the views' columns."""
        shape = len(views[0]), sum(view.shape[1] for view in views)
        coordinates = np.empty(shape, np.float32)
        for block in row_blocks(*shape):
            parts = zip(views, self.centres, self.scales, strict=True)
            coordinates[block] = np.hstack(
                [(view.rows(block) - centre) * scale for view, centre, scale in parts]
            )
        return coordinates


@dataclass(frozen=True)
class Space:
    """The prior of all tags. It depends on the photos and the names, and on no answer.

    The RBF kernel is centred over the collection, by way of the `anchors`, so that a yes raises
    photos that are more alike than usual, and lowers the others.

    A name that found nothing must not change the other tags. So if only some names are `found`,
    their matches come from `found_names`, which was fitted without the rest.
    """

    settings: Settings
    frame: Frame
    anchors: Array
    mean_typicality: float
    names: NamePrior | None
    offsets: Array
    found: Array | None = None
    found_names: NamePrior | None = None

    @classmethod
    def fit(
        cls,
        views: Sequence[View],
        names: list[ClassVectors | None],
        found: Array,
        settings: Settings,
    ) -> "Space":
        """The prior, from each view's class vectors or None. `found` is a mask of the tags."""
        sample = [view.subset(spread_rows(len(view), _SAMPLE_ROWS)) for view in views]
        frame = Frame.fit(sample)
        anchors = frame.coordinates([v.subset(spread_rows(len(v), _ANCHORS)) for v in sample])
        lengths = squared_lengths(anchors)
        typicality = float(Kernel.unit_rbf(anchors, lengths, anchors, lengths).mean())
        if not any(names):
            settings = replace(settings, **_UNNAMED_VARIANCES)
            offsets = np.full(len(found), ndtri(_UNNAMED_RATE))
            return cls(settings, frame, anchors, typicality, None, offsets)
        prior = NamePrior.adapted(names, sample).with_regions(sample)
        space = cls(settings, frame, anchors, typicality, prior, np.zeros(len(found)))
        if found.any() and not found.all():
            kept = [each and replace(each, vectors=each.vectors[found]) for each in names]
            found_names = NamePrior.adapted(kept, sample).with_regions(sample)
            space = replace(space, found=found, found_names=found_names)
        tails = tail_lengths(space._matches(sample))
        return replace(space, offsets=settings.offset + settings.tail_weight * tails)

    def for_views(self, views: Sequence[View]) -> "Space":
        """This prior, or for photos that lack its regions, one that matches whole photos alone."""
        wanted = self.names.regions if self.names else ()
        if all(views[scores.view].regions is not None for scores in wanted):
            return self
        warn(
            "this tagger also reads regions, and without them its keywords are a little worse. "
            "Give them in regions=, from rmsl-data extract --regions."
        )
        names, found_names = (
            each and replace(each, regions=()) for each in (self.names, self.found_names)
        )
        return replace(self, names=names, found_names=found_names)

    def _matches(self, views: Sequence[View]) -> Array:
        assert self.names is not None
        matches = self.names.matches(views)
        if self.found_names is not None:
            matches[:, self.found] = self.found_names.matches(views)
        return matches

    def points(self, views: Sequence[View], dtype: type = np.float32) -> Points:
        """Any photos, of the collection or new. Single precision halves time and memory."""
        coordinates: Array = self.frame.coordinates(views).astype(dtype, copy=False)
        lengths = squared_lengths(coordinates)
        anchor_lengths = squared_lengths(self.anchors)
        typicality: Array = np.empty(len(coordinates), dtype)
        for block in row_blocks(len(coordinates), len(self.anchors)):
            kernel = Kernel.unit_rbf(
                coordinates[block], lengths[block], self.anchors, anchor_lengths
            )
            typicality[block] = kernel.mean(axis=1)
        # In column-major order, since it is read one tag at a time.
        means: Array = np.full((len(coordinates), len(self.offsets)), self.offsets, dtype, "F")
        if self.names is None:
            no_matches = means[:, :0]
            points = Points(coordinates, lengths, typicality, no_matches, means)
            # A probability is Phi(mean / sqrt(1 + variance)). This makes it equal for all photos,
            # where the unusual ones, with their larger variance, would otherwise be likeliest.
            means *= np.sqrt(1 + self.variance(0, points))[:, None]
            return points
        matches: Array = self._matches(views).astype(dtype)
        means += self.settings.match_weight * matches
        return Points(coordinates, lengths, typicality, matches, means)

    @property
    def _look_weight(self) -> float:
        """The factor of the centred kernel, whose mean diagonal is 1 - mean_typicality."""
        return self.settings.look_variance / max(1 - self.mean_typicality, 0.1)

    def _match_weights(self, tag: int) -> Array:
        """The variance of a tag's slope on each name's match."""
        if self.names is None:
            return np.empty(0, np.float32)
        found = np.ones(len(self.offsets), bool) if self.found is None else self.found
        weights = (found * self.settings.names_variance / found.sum()).astype(np.float32)
        weights[tag] += self.settings.slope_variance
        return weights

    def covariance(self, tag: int, a: Points, b: Points) -> Array:
        """The prior covariance of a tag's process between two sets of photos."""
        look = Kernel.unit_rbf(a.coordinates, a.squared_lengths, b.coordinates, b.squared_lengths)
        look -= a.typicality[:, None] + b.typicality - self.mean_typicality
        by_names = a.matches @ (b.matches * self._match_weights(tag)).T
        return self._look_weight * look + by_names + self.settings.level_variance

    def variance(self, tag: int, points: Points) -> Array:
        """The diagonal of `covariance`."""
        look = 1 - 2 * points.typicality + self.mean_typicality
        by_names = points.matches**2 @ self._match_weights(tag)
        return self._look_weight * look + by_names + self.settings.level_variance

    def rough_means(self, points: Points, answered: dict[int, tuple[Points, Array]]) -> Array:
        """Some tags' posterior means, tags x photos, up to a constant for each tag.

        `answered` has each tag's photos and their weights. The RBF kernel is replaced by its
        tangent at the mean distance, so all tags take one pass over the photos.
        """
        slope = 2 * self._look_weight * np.exp(-1, dtype=np.float32)
        by_look, by_names = [], []
        for tag, (photos, weights) in answered.items():
            by_look.append(slope * (weights @ photos.coordinates))
            by_names.append((weights @ photos.matches) * self._match_weights(tag))
        means = np.array(by_look, np.float32) @ points.coordinates.T
        means += np.array(by_names, np.float32) @ points.matches.T
        means += points.means.T[list(answered)]
        return means


def tail_lengths(matches: Array) -> Array:
    """The log-kurtosis of each name's matches, and at least that of a normal distribution."""
    varying = np.ptp(matches, axis=0) > 1e-6
    kurtoses = np.full(matches.shape[1], 3.0)
    if varying.any():
        kurtoses[varying] = kurtosis(matches[:, varying], fisher=False)
    return np.log(np.maximum(kurtoses, 3))
