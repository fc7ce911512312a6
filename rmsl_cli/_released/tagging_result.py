"""`rmsl_cli.tagging.result` of release f73527c, which keeps tagged and untagged photos apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rmsl_cli._released.tagging_review import Review
from rmsl_cli.features.collection import Collection
from rmsl_cli.report.escape import csv_text
from rmsl_cli.tagging.doubts import Doubt
from rmsl_cli.tagging.outcome import doubts_csv
from rmsl_cli.tagging.tagger import Suggestions

# The least probability of a keyword.
LIKELY = 0.5


@dataclass(frozen=True)
class Result:
    """Suggestions for the untagged photos; unless a saved model made them, also a review.

    A photo with some tags judged and others not is among both `tagged` and `untagged`.
    """

    classes: list[str]
    untagged: Collection
    suggestions: Suggestions
    tagged: Collection
    review: Review | None

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The doubted tags; `Doubt.photo` is a position in `tagged`."""
        if self.review is None or not len(self.tagged):
            return []
        return self.review.doubts()

    def summary(self) -> list[str]:
        """The estimated quality, in sentences."""
        if self.review is None:
            return []
        return self.review.summary(self.suggestions.tags.shape[1])

    def suggested(self, row: int) -> list[tuple[str, float]]:
        """An untagged photo's tags with their probabilities, best first."""
        names = [self.classes[tag] for tag in self.suggestions.tags[row]]
        pairs = zip(names, self.suggestions.probabilities[row], strict=True)
        return [(name, probability) for name, probability in pairs if not np.isnan(probability)]

    def given(self, row: int) -> list[str]:
        """A tagged photo's own tags."""
        if self.review is None:
            return []
        return [self.classes[tag] for tag in np.flatnonzero(self.review.labels[row])]

    def suggestions_csv(self) -> str:
        """One line per untagged photo and suggested tag."""
        rows = (
            (photo.name, rank, tag, f"{probability:.4f}")
            for row, photo in enumerate(self.untagged.photos)
            for rank, (tag, probability) in enumerate(self.suggested(row), start=1)
        )
        return csv_text([("image", "rank", "tag", "score"), *rows])

    def doubts_csv(self) -> str:
        """One line per doubted tag."""
        return doubts_csv(self.doubts, self.tagged.photos, self.classes)
