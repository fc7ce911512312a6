"""One tag's process after its answers, by expectation propagation (EP).

The equations are those of Rasmussen and Williams, Gaussian Processes for Machine Learning,
section 3.6, with all sites updated at once. The likelihood is conditional on the photos that were
asked about, so it does not matter that they were chosen by their scores.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, logit, ndtr, ndtri

from rmsl_cli.methods.loop.photo_space import Points, Space
from rmsl_cli.numerics.calibration import Lines, Spread
from rmsl_cli.numerics.linalg import definite_inverse
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows

# EP is cubic in the answers, so a tag with more learns from this many of them.
MOST_ANSWERS = 400
# How far such a tag's calibration may move from the identity.
_WIDE = Spread(slope=0.3, intercept=1.0)
# A sweep moves the sites this share of the way. EP ends once they would move by under _TOLERANCE.
_DAMPING = 0.8
_TOLERANCE = 0.005
_MOST_SWEEPS = 60
_LEAST_PRECISION = 1e-6
# Only a yes has the probability 1, so a threshold of 1 keeps the yeses alone.
_SUREST = 1 - 1e-15


@dataclass(frozen=True)
class Posterior:
    """The Gaussian sites that stand in for a tag's answers.

    `rows` are the answered photos. With K their covariance and S = diag(1 / `precisions`), a
    photo's mean rises by its covariance with them times `weights`, and its variance falls as in a
    regression with the noise S. `held_out` is each one's probability without its own answer.
    `drop` is taken off the prior mean of every photo.
    """

    rows: Array
    weights: Array
    precisions: Array
    held_out: Array
    calibration: Lines | None = None
    drop: float = 0.0

    def calibrated(self, probabilities: Array) -> Array:
        """The probabilities, corrected if only some of the answers were learnt from."""
        if self.calibration is None:
            return probabilities
        return self.calibration.probabilities(logit(probabilities.clip(1e-9, 1 - 1e-9)))


class Moments(NamedTuple):
    """The mean and variance of a tag's process at some photos."""

    mean: Array
    variance: Array

    def probabilities(self) -> Array:
        """The probability that each photo has the tag."""
        return np.minimum(ndtr(self.mean / np.sqrt(1 + self.variance)), _SUREST)


class Process:
    """A tag's process, given its posterior and the points that the posterior's rows number."""

    def __init__(self, space: Space, tag: int, posterior: Posterior, points: Points) -> None:
        self._space = space
        self._tag = tag
        self._posterior = posterior
        self.answered = points[posterior.rows]
        self.weights = posterior.weights.astype(np.float32)
        self._inverse = np.empty((0, 0), np.float32)
        if len(self.answered):
            covariance = space.covariance(tag, self.answered, self.answered).astype(np.float64)
            inverse = definite_inverse(covariance, 1 / posterior.precisions)
            self._inverse = inverse.astype(np.float32)

    def moments(self, points: Points) -> Moments:
        """The posterior at these photos."""
        mean = points.means[:, self._tag].astype(np.float64) - self._posterior.drop
        variance = self._space.variance(self._tag, points).astype(np.float64)
        for block in row_blocks(len(points), 8 * len(self.answered)):
            cross = self._space.covariance(self._tag, points[block], self.answered)
            mean[block] += cross @ self.weights
            variance[block] -= np.einsum("ij,ij->i", cross @ self._inverse, cross)
        moments = Moments(mean, np.maximum(variance, 0))
        if self._posterior.calibration is None:
            return moments
        chances = self._posterior.calibrated(moments.probabilities()).clip(1e-15, 1 - 1e-15)
        return moments._replace(mean=ndtri(chances) * np.sqrt(1 + moments.variance))

    def covariance(self, a: Points, b: Points) -> Array:
        """The posterior covariance between two sets of photos."""
        left, right = (self._space.covariance(self._tag, each, self.answered) for each in (a, b))
        return self._space.covariance(self._tag, a, b) - left @ self._inverse @ right.T


def fit_posterior(space: Space, tag: int, points: Points, signs: Array, drop: float) -> Posterior:
    """Learn a tag from a sign for each point: 1 for yes, -1 for no, and 0 for no answer."""

    def fitted(rows: Array) -> Posterior:
        chosen = points[rows]
        covariance = space.covariance(tag, chosen, chosen).astype(np.float64)
        sites = propagate(covariance, chosen.means[:, tag] - drop, signs[rows])
        return Posterior(rows, *sites, drop=drop)

    answered = np.flatnonzero(signs)
    if not len(answered):
        return Posterior(answered, np.empty(0), np.empty(0), np.empty(0), drop=drop)
    if len(answered) <= MOST_ANSWERS:
        return fitted(answered)
    # A first fit to some of each kind finds the other answers that are most in doubt.
    kinds = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    first = np.concatenate([rows[spread_rows(len(rows), MOST_ANSWERS // 4)] for rows in kinds])
    others = np.setdiff1d(answered, first)
    chances = Process(space, tag, fitted(first), points).moments(points[others]).probabilities()
    doubtful = others[np.argsort(np.abs(chances - 0.5), kind="stable")]
    posterior = fitted(np.union1d(first, doubtful[: MOST_ANSWERS - len(first)]))
    # Those have too many yeses, which a calibration on all the answers puts right.
    scores = logit(held_out(space, tag, posterior, points, answered).clip(1e-9, 1 - 1e-9))
    lines = Lines(1.0, 0.0).given(scores[:, None], signs[answered, None], _WIDE, _WIDE)
    return replace(posterior, calibration=lines)


def held_out(space: Space, tag: int, posterior: Posterior, points: Points, rows: Array) -> Array:
    """The probability of each answered photo in the sorted `rows`, without its own answer."""
    is_used = np.isin(rows, posterior.rows)
    chances = np.empty(len(rows))
    chances[is_used] = posterior.calibrated(posterior.held_out)
    if not is_used.all():
        process = Process(space, tag, posterior, points)
        chances[~is_used] = process.moments(points[rows[~is_used]]).probabilities()
    return chances


def propagate(covariance: Array, prior_mean: Array, signs: Array) -> tuple[Array, Array, Array]:
    """Run EP, and return the weights, precisions and held-out probabilities of a `Posterior`."""
    # A site's natural parameters are its precision, and its precision times its mean.
    precisions = np.full(len(signs), _LEAST_PRECISION)
    pulls = np.zeros(len(signs))
    change = np.inf
    for _ in range(_MOST_SWEEPS):
        inverse = definite_inverse(covariance, 1 / precisions)
        weights = inverse @ (pulls / precisions)
        # The cavities are the leave-one-out predictions of a regression on the sites (5.12).
        cavity_mean = pulls / precisions - weights / inverse.diagonal()
        cavity_variance = 1 / inverse.diagonal() - 1 / precisions
        deviation = np.sqrt(1 + cavity_variance)
        score = (prior_mean + cavity_mean) / deviation
        fitted = weights, precisions, ndtr(score)
        if change < _TOLERANCE:
            break
        # The derivatives of the answer's log-probability in the cavity's mean (3.58).
        margin = signs * score
        ratio = np.exp(-(margin**2) / 2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
        slope = signs * ratio / deviation
        curvature = ratio * (ratio + margin) / deviation**2
        shrinkage = 1 - curvature * cavity_variance
        precision_step = np.maximum(curvature / shrinkage, _LEAST_PRECISION) - precisions
        pull_step = (slope + curvature * cavity_mean) / shrinkage - pulls
        change = max(np.abs(precision_step).max(), np.abs(pull_step).max())
        precisions = precisions + _DAMPING * precision_step
        pulls = pulls + _DAMPING * pull_step
    return fitted


class Cut(NamedTuple):
    """A tag's threshold, and F1's denominator: its keywords plus its expected true photos."""

    threshold: float
    size: float


def best_cut(probabilities: Array, counts: Array | None = None) -> Cut:
    """The cut with the highest expected F1, where each photo stands for `counts` photos.

    That threshold is half the F1 that it reaches (Lipton, Elkan and Naryanaswamy, 2014).
    """
    order = np.argsort(-probabilities)
    counts = np.ones(len(order)) if counts is None else counts[order]
    hits = np.cumsum(counts * probabilities[order])
    sizes = np.cumsum(counts) + hits[-1]
    best = np.argmax(hits / sizes)
    return Cut(float(hits[best] / sizes[best]), float(sizes[best]))
