"""How likely each class is from its name alone, as far as the labels bear the names out.

1. Match. An image's match with a name is their cosine, less most of the image's mean cosine over
   all names, and standardised over the training images.
2. Adapt. Each name's vector moves toward what its likely images have in common, and the matches are
   taken again. No label takes part. With regions, the match of an image's best region is added.
3. Weigh. A logistic line maps the match to a probability. The labels move all classes' lines
   together, and each class's a little apart, so a name that says nothing loses its weight.
   Before that, `doubted` can let the labels decide whether the names say anything at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from rmsl_cli.numerics.calibration import Lines, Spread
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.name_scores import ClassVectors, mean_cosines
from rmsl_cli.numerics.region_scores import RegionScores, best_products, region_count
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, spread_rows

SAMPLE_ROWS = 10_000
DOUBTING_ROWS = 500

# Some images resemble every name, so this share of an image's mean cosine is taken off.
IMAGE_SHARE = 0.8
# The mean over few names says little of the image. It is shrunk as if by this many more names.
FEW_NAMES = 2
# Few images cannot show how a name's cosines spread, so this many usual ones are assumed too.
USUAL_IMAGES = 5
USUAL_DEVIATION = 0.02

# The ridge penalty of adapting, as a share of the view's total scatter.
ADAPTING_PENALTY = 0.005
# With this many images, a name makes half of its full move.
ADAPTING_IMAGES = 50

# The weights of the whole image's match and of its best region's. Their sum is about standard.
WHOLE_WEIGHT = 0.5
REGION_WEIGHT = 0.65

# Before any label, the log-odds rise by this for each standard deviation of the match.
SLOPE = 1.5
# They are also higher, with this weight, for a name whose mean cosine is high.
FIT_WEIGHT = 0.3
# The offset gives an image about this many classes, and a class at most this share of the images.
CLASSES_EACH = 3
LARGEST_SHARE = 0.2
# How far the labels may move all the classes' lines, and each class's own.
SHARED_SPREAD = Spread(slope=1.0, intercept=1.0)
OWN_SPREAD = Spread(slope=0.3, intercept=1.5)

# The slopes that the labels choose among, as shares of SLOPE, and the trust that each earns.
# Weak names earn none: their noise would outweigh what a regression learns from the same labels.
TRIED_SHARES = np.array([0.0, 0.25, 0.5, 1.0, 1.5])
EARNED_TRUSTS = np.array([0.0, 0.0, 0.4, 1.0, 1.0])
# A class that has no label yet is still ranked by its name.
LEAST_TRUST = 1e-3
_ONLY_INTERCEPTS = Spread(slope=0.0, intercept=3.0), Spread(slope=0.0, intercept=1.0)


@dataclass(frozen=True)
class NamePrior:
    """A logistic regression for each class on one number: how well an image matches its name."""

    names: list[ClassVectors | None]
    mean: Array
    deviation: Array
    slopes: Array
    offsets: Array
    regions: tuple[RegionScores, ...] = ()
    trust: float = 1.0

    @classmethod
    def fit(cls, names: list[ClassVectors | None], views: Sequence[View], Y: Array) -> "NamePrior":
        """Adapt the names to all the images, and fit to the known labels of Y, if it has any."""
        return cls.adapted(names, views).given(views, Y)

    @classmethod
    def adapted(cls, names: list[ClassVectors | None], views: Sequence[View]) -> "NamePrior":
        """The prior before any label, with the names adapted to the images."""
        sample = [view.subset(spread_rows(len(view), SAMPLE_ROWS)) for view in views]
        unadapted = cls._unlabeled(names, sample)
        chances = unadapted(sample)
        moved = [
            None if vectors is None else _adapted(vectors, view, chances)
            for vectors, view in zip(names, sample, strict=True)
        ]
        return cls._unlabeled(moved, sample)

    @classmethod
    def _unlabeled(cls, names: list[ClassVectors | None], views: Sequence[View]) -> "NamePrior":
        cosines = _adjusted(names, views)
        cosines = cosines[~np.isnan(cosines[:, 0])]
        count = len(cosines) + USUAL_IMAGES
        mean = (cosines.sum(axis=0) + USUAL_IMAGES * cosines.sum() / max(cosines.size, 1)) / count
        squares = ((cosines - mean) ** 2).sum(axis=0) + USUAL_IMAGES * USUAL_DEVIATION**2
        deviation = np.sqrt(squares / count)
        offset = logit(min(CLASSES_EACH / len(mean), LARGEST_SHARE)) - SLOPE**2 / 2
        offsets = offset + FIT_WEIGHT * SLOPE * (mean - mean.mean()) / deviation.mean()
        return cls(names, mean, deviation, np.full(len(mean), SLOPE), offsets)

    def with_regions(self, views: Sequence[View]) -> "NamePrior":
        """This prior, which also matches the names with the regions of the views that have any."""
        found = []
        for place, (names, view) in enumerate(zip(self.names, views, strict=True)):
            if names and view.regions is not None and len(rows := view.present_rows()):
                unit = Scaler("unit")(names.vectors)
                directions = (unit - IMAGE_SHARE * unit.sum(axis=0) / (len(unit) + FEW_NAMES)).T
                sample = view.subset(rows[spread_rows(len(rows), SAMPLE_ROWS)])
                best = best_products(sample, directions)
                found.append(RegionScores.fit(place, region_count(view), directions, best))
        return replace(self, regions=tuple(found))

    def doubted(self, views: Sequence[View], Y: Array) -> "NamePrior":
        """This prior, with its matches scaled down as far as the labels of Y contradict them."""
        rows = _labeled_sample(Y, DOUBTING_ROWS)
        if not len(rows):
            return self
        matches, signs = self.matches([view.subset(rows) for view in views]), Y[rows]
        fits = []
        for share in TRIED_SHARES:
            lines = Lines(share * SLOPE, self.offsets).given(matches, signs, *_ONLY_INTERCEPTS)
            fits.append(log_expit(signs * lines.log_odds(matches)).sum())
        return replace(self, trust=max(float(softmax(fits) @ EARNED_TRUSTS) ** 2, LEAST_TRUST))

    def given(self, views: Sequence[View], Y: Array) -> "NamePrior":
        """This prior, moved by the known labels of Y."""
        rows = _labeled_sample(Y, SAMPLE_ROWS)
        if not len(rows):
            return self
        matches = self.matches([view.subset(rows) for view in views])
        lines = Lines(self.slopes, self.offsets).given(matches, Y[rows], SHARED_SPREAD, OWN_SPREAD)
        return replace(self, slopes=np.asarray(lines.slope), offsets=np.asarray(lines.intercept))

    def matches(self, views: Sequence[View]) -> Array:
        """Images x classes, standardised; 0 for an image that has no view with names."""
        whole = np.nan_to_num((_adjusted(self.names, views) - self.mean) / self.deviation)
        if not self.regions:
            return self.trust * whole
        best = np.mean([scores(views) for scores in self.regions], axis=0)
        return self.trust * (WHOLE_WEIGHT * whole + REGION_WEIGHT * best)

    def log_odds(self, views: Sequence[View]) -> Array:
        """Images x classes."""
        return self.slopes * self.matches(views) + self.offsets

    def __call__(self, views: Sequence[View]) -> Array:
        """Each class's probability."""
        return expit(self.log_odds(views))


def _labeled_sample(Y: Array, size: int) -> Array:
    labeled = np.flatnonzero(Y.any(axis=1))
    return labeled[spread_rows(len(labeled), size)]


def _adjusted(names: Sequence[ClassVectors | None], views: Sequence[View]) -> Array:
    """Images x classes: the cosines, less a share of each image's mean over the names."""
    cosines = mean_cosines(names, views)
    total = cosines.sum(axis=1, keepdims=True)
    return cosines - IMAGE_SHARE * total / (cosines.shape[1] + FEW_NAMES)


def _adapted(names: ClassVectors, view: View, chances: Array) -> ClassVectors:
    """Each name moved toward what its likely images have in common, by ridge regression."""
    rows = view.present_rows()
    if len(rows) < 2:
        return names
    X = names.directions(view.rows(rows))
    unit = Scaler("unit")(names.vectors)
    X -= X.mean(axis=0)
    scatter = X.T @ X
    factor = cholesky(scatter, ADAPTING_PENALTY * scatter.trace() + 1e-12)
    W = cholesky_solve(factor, X.T @ chances[rows])
    # A move spreads the images' cosines as widely as the name itself does.
    lengths = (X @ unit.T).std(axis=0) / np.maximum((X @ W).std(axis=0), 1e-12)
    return replace(names, vectors=unit + (W * lengths).T * len(X) / (len(X) + ADAPTING_IMAGES))
