"""How a search's candidates compare, and which of them are worth another fold.

One rule serves every method and measure. A candidate leaves the race if, even with one standard
error added to its score, it would not beat a candidate that stays by more than a trifle. That
drops those that are clearly behind, and those that only repeat another. The error is that of the
difference between the two, from the jackknife over the images that have judged them so far.

On a small fold nearly all are within that error, and more folds would only choose among equals. So
no more than the best few go on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.utils.arrays import Array

STANDARD_ERRORS = 1.0
# A gain below this share of a score is not worth a fit.
TRIFLE = 0.002
MOST_CHALLENGERS = 3


@dataclass(frozen=True, eq=False)
class Standing:
    """How a candidate has done so far. Higher is better, whatever the measure.

    `left_out` has the score without each group of images, or None if that is not known.
    """

    n_judges_finished: int
    score: float
    left_out: Array | None

    @classmethod
    def of(cls, records: Sequence[Record], measure: str) -> Self:
        """From the candidate's record on each judge."""
        sign = 1 if MEASURES[measure].higher_is_better else -1
        finished = [record for record in records if measure in record.measures]
        score = sign * fmean([record.measures[measure] for record in finished] or [0.0])
        left_out = None
        if finished and all(measure in record.jackknife for record in finished):
            left_out = sign * np.mean([record.jackknife[measure] for record in finished], axis=0)
        # Scores that differ by rounding alone are a tie.
        return cls(len(finished), round(score, 9), left_out)

    @property
    def is_beyond_judging(self) -> bool:
        """Whether its error is unknown, or no image moves its score, as when that is perfect."""
        return self.left_out is None or bool(np.ptp(self.left_out) < 1e-9)

    def rules_out(self, other: "Standing") -> bool:
        """Whether `other` has no fair chance to gain on this one."""
        if self.n_judges_finished != other.n_judges_finished:
            return self.n_judges_finished > other.n_judges_finished
        if self.left_out is None or other.left_out is None:
            return False
        n_groups = len(self.left_out)
        error = np.sqrt(n_groups - 1) * np.std(other.left_out - self.left_out)
        trifle = 0.0 if self.is_beyond_judging else TRIFLE * abs(self.score)
        return bool(other.score + STANDARD_ERRORS * error < self.score + trifle)


def staying(challengers: Sequence[Standing], holders: Sequence[Standing] = ()) -> list[int]:
    """The places of the challengers that stay, which are given with the best first.

    `holders` has the winner of the earlier rounds, if there is one.
    """
    kept: list[int] = []
    for place, standing in enumerate(challengers):
        rivals = [*holders, *(challengers[other] for other in kept)]
        # Without an error there is no evidence against a candidate.
        has_room = len(kept) < MOST_CHALLENGERS or standing.is_beyond_judging
        if has_room and not any(rival.rules_out(standing) for rival in rivals):
            kept.append(place)
    return kept
