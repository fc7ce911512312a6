"""From scores to probabilities: Platt scaling under a normal prior.

A class's log-odds are a line in its score, slope * score + intercept. With few labels a line cannot
be fitted freely, so it starts from a prior that needs no held-out label, and the labels move it
from there.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, logsumexp

from rmsl_cli.utils.arrays import Array, spread_rows

NEWTON_STEPS = 50
HALVINGS = 20
TOLERANCE = 1e-6
# A fit reads about this many labels at most.
MAX_LABELS = 2_000_000
# Unlabelled images show how the scores spread, if there are enough of them.
LEAST_REFERENCE_ROWS = 30
MOST_REFERENCE_ROWS = 500
# Slopes are in log-odds for each standard deviation of the scores. This is the prior's mean.
USUAL_SLOPE = 1.5
# A slope stays positive, so that calibration never changes a class's ranking of the images.
LEAST_SLOPE = 0.05
STEEPEST_SLOPE = 8.0


class Spread(NamedTuple):
    """How far labels may move a line: the prior's standard deviations."""

    slope: float
    intercept: float


SHARED_SPREAD = Spread(slope=1.0, intercept=2.0)
OWN_SPREAD = Spread(slope=0.3, intercept=0.7)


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
        # Row 0 is for the shared step, and the others for the classes. Columns are as in `Spread`.
        spreads = np.array([shared] + [own] * signs.shape[1], float)

        def moved(steps: Array) -> Lines:
            moves = spreads * steps
            slopes, intercepts = (moves[0] + moves[1:]).T
            return Lines(self.slope + slopes, self.intercept + intercepts)

        def loss(steps: Array) -> float:
            # An unknown label has a margin of 0 whatever the line is.
            margins = signs * moved(steps).log_odds(scores)
            return float(np.vdot(steps, steps) / 2 - log_expit(margins).sum())

        # The steps are in units of the spreads, so their prior is standard normal.
        steps = np.zeros(spreads.shape)
        lowest = loss(steps)
        for _ in range(NEWTON_STEPS):
            change = _newton_change(steps, spreads, moved(steps).log_odds(scores), scores, signs)
            for _ in range(HALVINGS):
                tried = loss(steps + change)
                if tried <= lowest:
                    break
                change /= 2
            steps = steps + change
            gain = lowest - tried
            lowest = tried
            if gain < TOLERANCE:
                break
        return moved(steps)


def _newton_change(
    steps: Array, spreads: Array, log_odds: Array, scores: Array, signs: Array
) -> Array:
    """Newton's step. Classes meet only in the shared line, so a Schur complement solves it."""
    wrong = expit(-signs * log_odds)
    errors = -signs * wrong
    weights = np.abs(signs) * wrong * (1 - wrong)
    # Each class's gradient (c x 2) and Hessian (c x 2 x 2) of the log-loss in its own line.
    pull = np.column_stack([(errors * scores).sum(axis=0), errors.sum(axis=0)])
    squares, firsts, totals = ((weights * scores**power).sum(axis=0) for power in (2, 1, 0))
    curvature = np.array([[squares, firsts], [firsts, totals]]).T
    shared, own = spreads[0], spreads[1]

    # Eliminate each class's own step, solve for the shared one, and substitute it back.
    own_inverse = np.linalg.inv(np.eye(2) + curvature * np.outer(own, own))
    coupling = curvature * np.outer(own, shared)
    alone = np.einsum("cij,cj->ci", own_inverse, steps[1:] + own * pull)
    response = own_inverse @ coupling
    complement = np.eye(2) + curvature.sum(axis=0) * np.outer(shared, shared)
    complement -= np.einsum("cki,ckj->ij", coupling, response)
    gradient = steps[0] + shared * pull.sum(axis=0) - np.einsum("cki,ck->i", coupling, alone)
    common = np.linalg.solve(complement, gradient)
    return -np.vstack([common, alone - response @ common])


class HeldOut(NamedTuple):
    """What a calibration is fitted to. Each matrix is images x classes.

    `scores` come from fits that did not see the image's labels, which are `signs`. `reference`
    has the final fit's scores of ordinary images, whose labels are not needed. `is_learnt` is false
    for a class that one of the held-out fits knew nothing of.
    """

    scores: Array
    signs: Array
    reference: Array
    is_learnt: Array


def reference_rows(unlabeled: Array) -> Array:
    """The unlabelled images that serve as the reference; none, if there are too few."""
    size = MOST_REFERENCE_ROWS if len(unlabeled) >= LEAST_REFERENCE_ROWS else 0
    return unlabeled[spread_rows(len(unlabeled), size)]


def deviation(scores: Array) -> float:
    """How far scores spread about their classes' means; 1 if they do not."""
    return float(np.sqrt(scores.var(axis=0).mean())) or 1.0


def leads(scores: Array) -> Array:
    """Each class's lead over its rivals: the logit of the scores' softmax."""
    best = np.arange(scores.shape[1]) == scores.argmax(axis=1, keepdims=True)
    total = logsumexp(scores, axis=1, keepdims=True)
    # The best class's share can round to 1, so its rivals are summed and not subtracted.
    rivals = total + np.log1p(-np.exp(np.where(best, -np.inf, scores - total)))
    rivals[best] = logsumexp(np.where(best, -np.inf, scores), axis=1)
    return scores - rivals


def tag_lines(held: HeldOut, own_share: float = 1.0) -> Lines:
    """Each tag's line in its score. At an `own_share` of 0, all tags have the same line."""
    counted = held.signs * held.is_learnt
    return _fitted(held, counted, deviation(held.reference), own_share)


def standardised_tag_lines(held: HeldOut) -> Lines:
    """Each tag's line in its score, where the tags' scores need not share a unit."""
    centre = held.reference.mean(axis=0)
    spread = held.reference.std(axis=0)
    spread[spread <= 1e-12 * np.abs(centre)] = np.inf
    scores = (held.scores - centre) / spread
    reference = (held.reference - centre) / spread
    lines = tag_lines(held._replace(scores=scores, reference=reference))
    slope = lines.slope / spread
    return Lines(slope, lines.intercept - slope * centre)


def class_lines(held: HeldOut) -> Lines:
    """For images of one class each: one line in the `leads` of the scores."""
    of_unlearnt_class = (held.signs[:, ~held.is_learnt] > 0).any(axis=1, keepdims=True)
    counted = np.where(of_unlearnt_class, 0, held.signs)
    of_leads = held._replace(scores=leads(held.scores), reference=leads(held.reference))
    return _fitted(of_leads, counted, deviation(held.reference), own_share=0.0)


def confident_line(class_leads: Array, top_probability: float) -> Lines:
    """The line in `leads` by which these images' best classes have this mean probability.

    Its slope makes an image's probabilities sum to 1 on average, as far as a slope can.
    """

    def line(slope: float) -> Lines:
        log_odds = slope * class_leads.reshape(-1, 1)
        return Lines(slope, float(_offsets(log_odds, 1 / class_leads.shape[1])[0]))

    best = class_leads.max(axis=1)
    low, high = np.array([LEAST_SLOPE, STEEPEST_SLOPE]) / deviation(class_leads)
    for _ in range(HALVINGS // 2):
        middle = float(np.sqrt(low * high))
        is_high = line(middle).probabilities(best).mean() > top_probability
        low, high = (low, middle) if is_high else (middle, high)
    slope = float(np.sqrt(low * high))
    return Lines(slope, float(_offsets(slope * best[:, None], top_probability)[0]))


def _fitted(held: HeldOut, counted: Array, unit: float, own_share: float) -> Lines:
    """Lines that start from a prior, and are moved by the `counted` labels, if there are any.

    The prior has `USUAL_SLOPE` for each `unit` of score. Its intercept gives the reference images
    each class's rate among the labelled images. `own_share` runs from 0, for one line that all
    classes share, to 1, for a line each.
    """

    def blended(own: Array, common: Array | float) -> Array:
        return common + own_share * (own - common)

    positives = (held.signs > 0).sum(axis=0)
    known = np.count_nonzero(held.signs, axis=0)
    mean_rate = (positives.sum() + 0.5) / (known.sum() + 1)
    rates = (positives + mean_rate) / (known + 1)
    most_rows = max(1, MAX_LABELS // len(rates))
    reference = held.reference[spread_rows(len(held.reference), most_rows)]
    centre = blended(reference.mean(axis=0), reference.mean())
    usual = USUAL_SLOPE * (reference - centre) / unit
    intercept = blended(_offsets(usual, rates), _offsets(usual.reshape(-1, 1), mean_rate))

    rows = spread_rows(len(counted), most_rows)
    own = Spread(own_share * OWN_SPREAD.slope, own_share * OWN_SPREAD.intercept)
    lines = Lines(USUAL_SLOPE, intercept).given(
        (held.scores[rows] - centre) / unit, counted[rows], SHARED_SPREAD, own
    )
    slope = np.maximum(lines.slope, LEAST_SLOPE) / unit
    return Lines(slope, lines.intercept - slope * centre)


def _offsets(log_odds: Array, rates: Array | float) -> Array:
    """What to add to each column so that its mean probability is its rate, by bisection."""
    low = logit(rates) - log_odds.max(axis=0)
    high = logit(rates) - log_odds.min(axis=0)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        is_high = expit(log_odds + middle).mean(axis=0) > rates
        low, high = np.where(is_high, low, middle), np.where(is_high, middle, high)
    return (low + high) / 2
