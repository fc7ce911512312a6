"""What a run of the tagger found, its CSV files, and what can be said of its quality."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.features.photos import Photo
from rmsl_cli.report.escape import csv_text
from rmsl_cli.tagging.doubts import Doubt, find_doubts
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.session import Session, State
from rmsl_cli.tagging.tagger import Suggestions

NO_ESTIMATE = "The keywords' quality is unknown until you check some in the audit of --review."


@dataclass(frozen=True)
class Result:
    """All that the command's files are written from.

    `signs`, `probabilities` and the mask `keywords` are pictures x classes. `thresholds` has each
    tag's least probability of a keyword. `summary` has sentences about the keywords' quality.
    """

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
        loop = state.loop
        probabilities = loop.probabilities()
        return cls(
            pictures=session.answers.pictures,
            classes=loop.classes,
            signs=state.signs,
            probabilities=probabilities,
            thresholds=loop.thresholds(),
            keywords=state.keywords(min_precision),
            suggestions=Suggestions.best(probabilities, top, judged=state.signs != 0),
            doubts=find_doubts(loop.answers() > 0, loop.held_out()),
            summary=quality(state, min_precision),
        )

    def photo_rows(self) -> Iterator[tuple[Photo, int]]:
        """Every photo, with the row of its picture."""
        return zip(self.pictures.photos.photos, self.pictures.rows.tolist(), strict=True)

    def names(self, mask: Array) -> list[str]:
        """The tags in one row of a mask."""
        return [self.classes[tag] for tag in np.flatnonzero(mask)]

    def suggested(self, row: int) -> list[int]:
        """A picture's best tags among those without an answer, best first."""
        is_suggested = ~np.isnan(self.suggestions.probabilities[row])
        return self.suggestions.tags[row, is_suggested].tolist()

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
        return doubts_csv(self.doubts, self.pictures.distinct.photos, self.classes)


def doubts_csv(doubts: list[Doubt], photos: list[Photo], classes: list[str]) -> str:
    """One line per doubt, whose indices refer to `photos` and `classes`."""
    rows = (
        (photos[doubt.photo].name, classes[doubt.tag], doubt.kind, f"{doubt.probability:.4f}")
        for doubt in doubts
    )
    return csv_text([("image", "tag", "doubt", "score"), *rows])


def percent_interval(estimate: float, low: float, high: float) -> str:
    """A precision and its interval, which is rounded outwards."""
    # The margin keeps a rounding error from adding a whole percentage point.
    low_percent = np.floor(100 * low + 1e-9)
    high_percent = np.ceil(100 * high - 1e-9)
    return f"{estimate:.0%} (95% interval {low_percent:.0f}% to {high_percent:.0f}%)"


def quality(state: State, min_precision: float | None) -> list[str]:
    """What the audit says, in sentences. Other answers are no random sample, and give no figure."""
    audit = state.audit
    if audit is None or not audit.sample_size():
        lines = [NO_ESTIMATE]
    else:
        lines = [
            f"Audit: you checked {audit.sample_size():,} of {len(audit.rows):,} keywords at "
            f"random. The share of right ones is {percent_interval(*audit.precision())}."
        ]
        n_changed = state.n_changed_since_audit()
        if min_precision is None and n_changed:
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
