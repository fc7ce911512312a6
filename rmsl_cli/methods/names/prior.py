"""How likely each class is from its name alone, as far as the labels bear the names out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from rmsl_cli.arrays import Array
from rmsl_cli.numerics.calibration import Lines, Spread
from rmsl_cli.numerics.kernels import spread_rows
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.name_scores import ClassVectors, mean_cosines
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View

SAMPLE_ROWS = 10_000
# Some images resemble every name; this share of an image's mean cosine is taken off. The mean
# of a few names says little of the image, so it counts for less.
IMAGE_SHARE, FEW_NAMES = 0.8, 2
# The penalty, as a share of the view's variance, and the images at which a name moves halfway.
ADAPTING_PENALTY, ADAPTING_IMAGES = 0.005, 50
# A few images cannot tell how a name's cosines spread, so this many usual ones are added.
USUAL_IMAGES, USUAL_DEVIATION = 5, 0.02
# Before any label: the log-odds are a line in the match, and higher for a name that fits many.
SLOPE, FIT_WEIGHT = 1.5, 0.3
# The offset then gives an image about this many classes, and a class at most this share.
CLASSES_EACH, LARGEST_SHARE = 3, 0.2
# How far the labels may move all the classes' lines, and each class's own.
SHARED_SPREAD, OWN_SPREAD = Spread(slope=1.0, intercept=1.0), Spread(slope=0.3, intercept=1.5)


@dataclass(frozen=True)
class NamePrior:
    """A logistic regression for each class on one number: how well an image matches its name."""

    names: list[ClassVectors | None]
    mean: Array
    deviation: Array
    slopes: Array
    offsets: Array

    @classmethod
    def fit(cls, names: list[ClassVectors | None], views: Sequence[View], Y: Array) -> "NamePrior":
        """Adapt the names to all the images, and fit to the known labels of Y, if it has any."""
        return cls.adapted(names, views).given(views, Y)

    @classmethod
    def adapted(cls, names: list[ClassVectors | None], views: Sequence[View]) -> "NamePrior":
        """The prior before any label, with the names adapted to the images."""
        sample = [view.subset(spread_rows(len(view), SAMPLE_ROWS)) for view in views]
        first = cls._unlabelled(names, sample)(sample)
        pairs = zip(names, sample, strict=True)
        return cls._unlabelled([one and _adapted(one, view, first) for one, view in pairs], sample)

    @classmethod
    def _unlabelled(cls, names: list[ClassVectors | None], views: Sequence[View]) -> "NamePrior":
        cosines = _adjusted(names, views)
        cosines = cosines[~np.isnan(cosines[:, 0])]
        count = len(cosines) + USUAL_IMAGES
        mean = (cosines.sum(axis=0) + USUAL_IMAGES * cosines.sum() / max(cosines.size, 1)) / count
        squares = ((cosines - mean) ** 2).sum(axis=0) + USUAL_IMAGES * USUAL_DEVIATION**2
        deviation = np.sqrt(squares / count)
        offset = logit(min(CLASSES_EACH / len(mean), LARGEST_SHARE)) - SLOPE**2 / 2
        offsets = offset + FIT_WEIGHT * SLOPE * (mean - mean.mean()) / deviation.mean()
        return cls(names, mean, deviation, np.full(len(mean), SLOPE), offsets)

    def given(self, views: Sequence[View], Y: Array) -> "NamePrior":
        """This prior, moved by the known labels of Y."""
        labelled = np.flatnonzero(Y.any(axis=1))
        rows = labelled[spread_rows(len(labelled), SAMPLE_ROWS)]
        if not len(rows):
            return self
        matches = self.matches([view.subset(rows) for view in views])
        lines = Lines(self.slopes, self.offsets).given(matches, Y[rows], SHARED_SPREAD, OWN_SPREAD)
        return replace(self, slopes=np.asarray(lines.slope), offsets=np.asarray(lines.intercept))

    def matches(self, views: Sequence[View]) -> Array:
        """Images x classes, standardised; 0 for an image that has no view with names."""
        return np.nan_to_num((_adjusted(self.names, views) - self.mean) / self.deviation)

    def log_odds(self, views: Sequence[View]) -> Array:
        """Images x classes."""
        return self.slopes * self.matches(views) + self.offsets

    def __call__(self, views: Sequence[View]) -> Array:
        """Each class's probability."""
        return expit(self.log_odds(views))


def _adjusted(names: Sequence[ClassVectors | None], views: Sequence[View]) -> Array:
    cosines = mean_cosines(names, views)
    total = cosines.sum(axis=1, keepdims=True)
    return cosines - IMAGE_SHARE * total / (cosines.shape[1] + FEW_NAMES)


def _adapted(names: ClassVectors, view: View, chances: Array) -> ClassVectors:
    """Each name moved toward what its likely images have in common, by ridge regression."""
    rows = np.arange(len(view)) if view.present is None else np.flatnonzero(view.present)
    if len(rows) < 2:
        return names
    X, unit = names.directions(view.rows(rows)), Scaler("unit")(names.vectors)
    X -= X.mean(axis=0)
    scatter = X.T @ X
    factor = cholesky(scatter, ADAPTING_PENALTY * scatter.trace() + 1e-12)
    W = cholesky_solve(factor, X.T @ chances[rows])
    # A move spreads the images' cosines as widely as the name itself does.
    lengths = (X @ unit.T).std(axis=0) / np.maximum((X @ W).std(axis=0), 1e-12)
    return replace(names, vectors=unit + (W * lengths).T * len(X) / (len(X) + ADAPTING_IMAGES))
