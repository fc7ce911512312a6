"""From scores to probabilities: Platt scaling under a normal prior."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from rmsl_cli.arrays import Array

NEWTON_STEPS, HALVINGS, TOLERANCE = 50, 20, 1e-6


class Spread(NamedTuple):
    """How far labels may move a line: the prior's standard deviations."""

    slope: float
    intercept: float


@dataclass(frozen=True)
class Lines:
    """Log-odds as a line in the score: one line for all classes, or one for each."""

    slope: Array | float
    intercept: Array | float

    def log_odds(self, scores: Array) -> Array:
        """Above 0 where a class's probability is above a half."""
        return self.slope * scores + self.intercept

    def probabilities(self, scores: Array) -> Array:
        """Each class's own probability."""
        return expit(self.log_odds(scores))

    def given(self, scores: Array, signs: Array, shared: Spread, own: Spread) -> "Lines":
        """The most probable lines, given labels of 1, -1 and 0 (unknown), images x classes.

        Each line moves from this one by a step that all classes share, and by one of its own, so
        a rare class leans on the others. Time and memory are linear in the labels.
        """
        spreads = np.array([shared, *[own] * signs.shape[1]], float)

        def moved(steps: Array) -> Lines:
            moves = spreads * steps
            slopes, intercepts = (moves[0] + moves[1:]).T
            return Lines(self.slope + slopes, self.intercept + intercepts)

        def loss(steps: Array) -> float:
            # An unknown label has a margin of 0 whatever the line is.
            margins = signs * moved(steps).log_odds(scores)
            return float(np.vdot(steps, steps) / 2 - log_expit(margins).sum())

        # In units of the spreads: the shared step, then each class's.
        steps = np.zeros(spreads.shape)
        lowest = loss(steps)
        for _ in range(NEWTON_STEPS):
            change = _newton_change(steps, spreads, moved(steps).log_odds(scores), scores, signs)
            for _ in range(HALVINGS):
                if (tried := loss(steps + change)) <= lowest:
                    break
                change /= 2
            steps, gain, lowest = steps + change, lowest - tried, tried
            if gain < TOLERANCE:
                break
        return moved(steps)


def _newton_change(
    steps: Array, spreads: Array, log_odds: Array, scores: Array, signs: Array
) -> Array:
    """Newton's step. Classes meet only in the shared line, so a Schur complement solves it."""
    wrong = expit(-signs * log_odds)
    errors, weights = -signs * wrong, np.abs(signs) * wrong * (1 - wrong)
    pull = np.column_stack([(errors * scores).sum(axis=0), errors.sum(axis=0)])
    squares, firsts, totals = ((weights * scores**power).sum(axis=0) for power in (2, 1, 0))
    curvature = np.array([[squares, firsts], [firsts, totals]]).T
    shared, own = spreads[0], spreads[1]

    own_inverse = np.linalg.inv(np.eye(2) + curvature * np.outer(own, own))
    coupling = curvature * np.outer(own, shared)
    alone = np.einsum("cij,cj->ci", own_inverse, steps[1:] + own * pull)
    response = own_inverse @ coupling
    complement = np.eye(2) + curvature.sum(axis=0) * np.outer(shared, shared)
    complement -= np.einsum("cki,ckj->ij", coupling, response)
    gradient = steps[0] + shared * pull.sum(axis=0) - np.einsum("cki,ck->i", coupling, alone)
    common = np.linalg.solve(complement, gradient)
    return -np.vstack([common, alone - response @ common])
