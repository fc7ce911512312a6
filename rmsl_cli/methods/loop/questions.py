"""Choosing a tag's questions by how much their answers are expected to raise its F1.

To first order, a keyword with the probability p adds 2 (p - threshold) / size to the expected F1.
An answer is worth something only as far as it may carry photos across the threshold: its own, and
those whose probabilities move with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from rmsl_cli.methods.loop.photo_space import Points
from rmsl_cli.methods.loop.posterior import Process, best_cut
from rmsl_cli.utils.arrays import Array

# This many photos are candidates for a question.
_CANDIDATES = 40
# Each is valued by its effect on a sample of about this many photos, the witnesses.
_WITNESSES = 300
# Beyond WHOLE_POOL photos, a tag looks only at its likeliest ones and a sample of the others.
WHOLE_POOL = 2500
_LIKELIEST = 400
_SAMPLED = 700


class Question(NamedTuple):
    """A photo's row, and the expected rise in the tag's F1 from asking about it."""

    row: int
    gain: float


@dataclass(frozen=True)
class Pool:
    """The rows of some photos, and how many photos of the collection each stands for."""

    rows: Array
    counts: Array

    @classmethod
    def whole(cls, n_photos: int) -> "Pool":
        """Every photo."""
        return cls(np.arange(n_photos), np.ones(n_photos))

    @classmethod
    def sampled(cls, rough_scores: Array, has_tag: Array, rng: np.random.Generator) -> "Pool":
        """The likeliest photos and those that are known to have the tag, with a random rest."""
        is_certain = has_tag.copy()
        is_certain[np.argpartition(rough_scores, -_LIKELIEST)[-_LIKELIEST:]] = True
        certain, rest = np.flatnonzero(is_certain), np.flatnonzero(~is_certain)
        drawn = rng.choice(rest, min(_SAMPLED, len(rest)), replace=False)
        rows = np.union1d(certain, drawn)
        return cls(rows, np.where(is_certain[rows], 1, len(rest) / max(len(drawn), 1)))


class Queue:
    """Questions that are worked out as far as anyone reads them, and only once."""

    def __init__(self, questions: Iterator[Question]) -> None:
        self._unread = questions
        self._read = list[Question]()

    def __iter__(self) -> Iterator[Question]:
        yield from self._read
        for question in self._unread:
            self._read.append(question)
            yield question


def ranked_questions(
    process: Process,
    points: Points,
    pool: Pool,
    signs: Array,
    teaching_weight: float,
    rng: np.random.Generator,
) -> Iterator[Question]:
    """Every photo without an answer, best first. Each is weighed as if those before were asked."""
    moments = process.moments(points if len(pool.rows) == len(points) else points[pool.rows])
    is_open = signs[pool.rows] == 0
    chances = np.where(is_open, moments.probabilities(), signs[pool.rows] > 0)
    cut = best_cut(chances, pool.counts)

    rows = pool.rows[is_open]
    counts = pool.counts[is_open]
    chances = chances[is_open]
    deviations = np.sqrt(1 + moments.variance[is_open])
    # How fast each probability moves with the process.
    rates = _density(moments.mean[is_open] / deviations) / deviations
    # What is gained if a photo's own answer shows it to be on the wrong side of the threshold.
    own_gains = np.minimum(chances * (1 - cut.threshold), (1 - chances) * cut.threshold)
    is_left = np.ones(len(rows), bool)

    if len(rows):
        candidates = _candidates(chances * (1 - chances), counts, rng)
        witnesses, weights = _witnesses(own_gains * counts, rng)
        both = np.concatenate([candidates, witnesses])
        covariance = process.covariance(points[rows[candidates]], points[rows[both]])
        covariance = covariance * rates[candidates, None] * rates[both]
        weights = teaching_weight * weights * counts[witnesses]
        # A candidate that is also a witness stands there for the other photos alone.
        itself = candidates[:, None] == witnesses
        weights = weights * np.where(itself, 1 - 1 / counts[witnesses], 1)
        gaps = np.abs(chances[witnesses] - cut.threshold)
        picks = _greedy_picks(covariance, chances[candidates], own_gains[candidates], gaps, weights)
        for pick, gain in picks:
            is_left[candidates[pick]] = False
            yield Question(int(rows[candidates[pick]]), 2 * gain / cut.size)

    # The rest of the pool follows by its own gain alone, and then the photos outside the pool.
    for place in np.argsort(-own_gains, kind="stable"):
        if is_left[place]:
            yield Question(int(rows[place]), 2 * own_gains[place] / cut.size)
    for row in np.setdiff1d(np.flatnonzero(signs == 0), rows):
        yield Question(int(row), 0.0)


def weighted(questions: Iterator[Question], weight: float) -> Iterator[Question]:
    """The questions, with their gains times a weight."""
    return (Question(row, weight * gain) for row, gain in questions)


def _density(scores: Array) -> Array:
    """The standard normal density."""
    return np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi)


def _candidates(doubts: Array, counts: Array, rng: np.random.Generator) -> Array:
    """The photos most in doubt, and for variety as many that are drawn by their doubt."""
    half = min(_CANDIDATES // 2, len(doubts))
    nearest = np.argsort(-doubts * rng.uniform(1, 1.1, len(doubts)))[:half]
    odds = counts * doubts**2 + 1e-30
    return np.union1d(nearest, rng.choice(len(odds), half, replace=False, p=odds / odds.sum()))


def _witnesses(importance: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """An importance sample of the photos, with the weights that make its sums unbiased."""
    inclusion = np.minimum(1, _WITNESSES * importance / max(importance.sum(), 1e-30))
    drawn = np.flatnonzero(rng.random(len(inclusion)) < inclusion)
    return drawn, 1 / inclusion[drawn]


def _greedy_picks(
    covariance: Array, chances: Array, own_gains: Array, gaps: Array, weights: Array
) -> Iterator[tuple[int, float]]:
    """The better half of the candidates, one at a time, each with its gain.

    `covariance` is that of the candidates' answers with the answers of the candidates, then the
    witnesses. `gaps` are the witnesses' distances from the threshold.
    """
    n_candidates = len(chances)
    variances = np.maximum(chances * (1 - chances), 1e-4)
    is_picked = np.zeros(n_candidates, bool)
    for _ in range((n_candidates + 1) // 2):
        # An answer moves a witness's probability by a normal step with this deviation.
        steps = np.abs(covariance[:, n_candidates:]) / np.sqrt(variances)[:, None] + 1e-9
        # The expected length by which that step passes the threshold.
        overshoots = steps * _density(gaps / steps) - gaps * ndtr(-gaps / steps)
        gains = own_gains + (overshoots * weights).sum(axis=1)
        pick = int(np.argmax(np.where(is_picked, -1, gains)))
        yield pick, float(gains[pick])
        is_picked[pick] = True
        # What this answer will tell, the later ones cannot tell again.
        shared = covariance[:, pick] / variances[pick]
        variances = np.maximum(variances - shared * covariance[:, pick], 1e-4)
        covariance = covariance - np.outer(shared, covariance[pick])
