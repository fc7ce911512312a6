"""Names of release f73527c. The review page is in `server` and `desk`, and doubts in `doubts`."""

from rmsl_cli._released.tagging_review import LEARNT_SCORE, Review, held_out_scores
from rmsl_cli.tagging.doubts import FEWEST_TO_DOUBT, LIKELY_MISSING, Doubt

__all__ = [
    "FEWEST_TO_DOUBT",
    "LEARNT_SCORE",
    "LIKELY_MISSING",
    "Doubt",
    "Review",
    "held_out_scores",
]
