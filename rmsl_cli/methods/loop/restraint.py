"""Lowering a tag's prior, until it gives no more keywords than the name vouches for."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rmsl_cli.methods.loop.posterior import Moments, best_cut

# No keyword is less likely than this, even if nothing better is to be had.
LOWEST_THRESHOLD = 0.2
# The best photo of a name that found nothing. The gap leaves room for a saved model's new photos.
_UNFOUND_CHANCE = 0.1
_HALVINGS = 10


class Restraint(NamedTuple):
    """What is taken off a tag's prior mean, and the share of its keywords that this leaves."""

    drop: float = 0.0
    share: float = 1.0

    def question_weight(self, n_noes: int) -> float:
        """The factor on the gains of a tag that has no yes.

        A gain presumes that the tag has photos, and is largest if they are few. Unweighted, names
        that fit nothing would take more questions than the others.
        """
        return max(self.share, 0.5 / (1 + n_noes))


def allowed_keywords(supported: int, n_yes: int) -> int:
    """Each yes doubles what a name vouches for, so one yes does not spread, and a few free it."""
    return (supported + n_yes) * 2**n_yes


def restrain(prior: Moments, allowed: int) -> Restraint:
    """The least drop that leaves a prior with at most this many keywords."""

    def n_keywords(drop: float) -> int:
        chances = prior._replace(mean=prior.mean - drop).probabilities()
        return int((chances >= max(best_cut(chances).threshold, LOWEST_THRESHOLD)).sum())

    deviations = np.sqrt(1 + prior.variance)
    low, high = 0.0, max(float((prior.mean - deviations * ndtri(_UNFOUND_CHANCE)).max()), 0.0)
    if not allowed:
        return Restraint(high, 0.0)
    unrestrained = n_keywords(0.0)
    if unrestrained <= allowed:
        return Restraint()
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if n_keywords(middle) > allowed:
            low = middle
        else:
            high = middle
    return Restraint(high, allowed / unrestrained)
