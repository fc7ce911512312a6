"""What a run of the tagger found, its CSV files, and what can be said of its quality."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.features.photos import Photo
from rmsl_cli.report.escape import csv_text
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.review import NO_ESTIMATE, Doubt, Review
from rmsl_cli.tagging.session import Session, State
from rmsl_cli.tagging.tagger import Suggestions


@dataclass(frozen=True)
class Result:
    """Each matrix is pictures x tags. `signs` has 1 for yes, -1 for no and 0 for no answer."""

    pictures: Pictures
    classes: list[str]
    signs: Array
    probabilities: Array
    thresholds: Array
    keywords: Array
    suggestions: Suggestions
    doubts: list[Doubt]
    summary: list[str]

    @classmethod
    def of(cls, session: Session, top: int, min_precision: float | None) -> "Result":
        """The session as it stands, with `top` suggestions a photo."""
        state = session.state()
        loop, probabilities = state.loop, state.loop.probabilities()
        return cls(
            session.answers.pictures,
            loop.classes,
            state.signs,
            probabilities,
            loop.thresholds(),
            state.keywords(min_precision),
            Suggestions.best(probabilities, top, state.signs != 0),
            Review(loop.answers() > 0, loop.held_out()).doubts(),
            quality(state, min_precision),
        )

    def photo_rows(self) -> Iterator[tuple[Photo, int]]:
        """Every photo, with the row of its picture."""
        return zip(self.pictures.photos.photos, self.pictures.rows.tolist(), strict=True)

    def names(self, mask: Array) -> list[str]:
        """The tags in one row of a mask."""
        return [self.classes[tag] for tag in np.flatnonzero(mask)]

    def suggested(self, row: int) -> list[int]:
        """A picture's best tags among those without an answer, best first."""
        return self.suggestions.tags[row, ~np.isnan(self.suggestions.probabilities[row])].tolist()

    def suggestions_csv(self) -> str:
        """One line per photo and suggested tag."""
        rows = (
            (photo.name, rank, self.classes[tag], f"{self.probabilities[row, tag]:.4f}")
            for photo, row in self.photo_rows()
            for rank, tag in enumerate(self.suggested(row), start=1)
        )
        return csv_text([("image", "rank", "tag", "score"), *rows])

    def doubts_csv(self) -> str:
        """One line per doubted answer."""
        photos = self.pictures.distinct.photos
        rows = (
            (photos[each.photo].name, self.classes[each.tag], each.kind, f"{each.probability:.4f}")
            for each in self.doubts
        )
        return csv_text([("image", "tag", "doubt", "score"), *rows])


def percent_interval(estimate: float, low: float, high: float) -> str:
    """A precision and its interval, which is rounded outwards."""
    ends = np.floor(100 * low + 1e-9), np.ceil(100 * high - 1e-9)
    return "{:.0%} (95% interval {:.0f}% to {:.0f}%)".format(estimate, *ends)


def quality(state: State, min_precision: float | None) -> list[str]:
    """What the audit says, in sentences. Nothing else may speak of the quality."""
    audit = state.audit
    if audit is None or not audit.sample_size():
        lines = [NO_ESTIMATE]
    else:
        lines = [
            f"Audit: you checked {audit.sample_size():,} of {len(audit.rows):,} keywords at "
            f"random. The share of right ones is {percent_interval(*audit.precision())}."
        ]
        if min_precision is None and (n_changed := state.n_changed_since_audit()):
            lines.append(
                f"Since then, {n_changed:,} keywords have come or gone, so that figure is not "
                "theirs. Start a new audit to check them."
            )
    if min_precision is not None:
        n_kept = len(audit.certified(min_precision)) if audit else 0
        line = f"Beside your own, {n_kept:,} keywords are shown to reach {100 * min_precision:g}%."
        if audit is None or audit.ask(1, min_precision=min_precision):
            line += " More answers in the audit may add to them."
        lines.append(line)
    return lines
