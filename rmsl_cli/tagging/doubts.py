"""Which of a person's answers look wrong to a model that has not seen them."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.utils.arrays import Array

# The kinds of doubt: a yes that is probably wrong, and a no where the tag is probably missing.
WRONG = "wrong"
MISSING = "missing"

# A yes is doubted below the first probability, and a no above the second.
UNLIKELY = 0.1
LIKELY_MISSING = 0.9
# A yes is doubted only if its tag is well learnt: the tag has at least this many yeses, and their
# median probability is above this.
FEWEST_TO_DOUBT = 4
LEARNT = 0.25


@dataclass(frozen=True)
class Doubt:
    """An answer that looks mistaken. `photo` and `tag` are indices; `kind` is WRONG or MISSING."""

    photo: int
    tag: int
    kind: str
    probability: float


def find_doubts(is_yes: Array, held_out: Array) -> list[Doubt]:
    """The yeses that look wrong, then the tags that look missing; the clearest cases first.

    Both matrices are photos x tags. `held_out` has each answered pair's probability from a model
    that was not given that answer, and NaN for the other pairs.
    """
    wrong = is_yes & (held_out < UNLIKELY) & learnt_tags(is_yes, held_out, LEARNT)
    missing = ~is_yes & (held_out > LIKELY_MISSING)
    return ranked_doubts(wrong, missing, held_out)


def learnt_tags(is_yes: Array, held_out: Array, least_median: float) -> Array:
    """For each tag, whether it has enough yeses, and their median score is above `least_median`."""
    is_learnt = [
        yeses.sum() >= FEWEST_TO_DOUBT and np.median(scores[yeses]) > least_median
        for yeses, scores in zip(is_yes.T, held_out.T, strict=True)
    ]
    return np.array(is_learnt)


def ranked_doubts(wrong: Array, missing: Array, probabilities: Array) -> list[Doubt]:
    """The doubts in two masks: the wrong from the least likely, then the missing from the most."""

    def doubts(kind: str, mask: Array) -> list[Doubt]:
        pairs = np.argwhere(mask).tolist()
        return [Doubt(photo, tag, kind, float(probabilities[photo, tag])) for photo, tag in pairs]

    wrong_ones = sorted(doubts(WRONG, wrong), key=lambda doubt: doubt.probability)
    missing_ones = sorted(doubts(MISSING, missing), key=lambda doubt: -doubt.probability)
    return wrong_ones + missing_ones
