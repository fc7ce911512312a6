"""Keeping a tag from giving more keywords than its name and its yeses vouch for."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rmsl_cli.methods.loop.posterior import Moments, best_cut
from rmsl_cli.utils.arrays import Array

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
    """The most keywords of a prior. Each yes doubles them, so a few free the tag."""
    return (supported + n_yes) * 2**n_yes


def limiting_threshold(chances: Array, supported: int, n_yes: int, n_no: int) -> float:
    """The threshold that leaves no more keywords than the name and the yeses vouch for.

    A low prior is not enough, since a yes that it did not expect lifts all photos. The first yes
    vouches for its own photo alone, and each further one doubles the limit. Yeses alone cannot show
    where a tag ends, so without a name's support each doubling after the first also takes a no.
    """
    n_doublings = n_yes - 1 if supported else min(n_yes - 1, n_no + 1)
    limit = (supported + n_yes) * 2**n_doublings
    if limit >= len(chances):
        return 0.0
    last_kept, first_left_out = np.sort(chances)[::-1][limit - 1 : limit + 1]
    # Halfway, so that a saved model's rounding does not move a photo across it.
    halfway = (last_kept + first_left_out) / 2
    return float(max(halfway, np.nextafter(first_left_out, 1)))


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
