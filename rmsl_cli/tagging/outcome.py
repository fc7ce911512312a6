"""What a run of the tagger found, its CSV files, and what can be said of its quality."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rmsl_cli.features.photos import Photo
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.report.text.escape import csv_text
from rmsl_cli.tagging.changes import counted
from rmsl_cli.tagging.doubts import Doubt, find_doubts
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.session import Session, State
from rmsl_cli.tagging.tagger import Suggestions
from rmsl_cli.utils.arrays import Array

NO_ESTIMATE = "The keywords' quality is unknown until you check some in the audit of --review."


@dataclass(frozen=True)
class Result:
    """All that the command's files are written from.

    `signs`, `probabilities` and the mask `keywords` are pictures x classes. `thresholds` has each
    tag's least probability of a keyword. `summary` has sentences about the keywords' quality.
    `withdrawn` has, by a picture's row, the tags whose answer was taken back.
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
    withdrawn: dict[int, list[str]]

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
            summary=unfound_names(loop) + quality(state, min_precision),
            withdrawn=session.answers.withdrawn(),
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


def unfound_names(loop: Loop) -> list[str]:
    """A sentence on the names that found nothing, if there are any."""
    names = [f"'{loop.classes[tag]}'" for tag in np.flatnonzero(loop.unfound)]
    if not names:
        return []
    return [
        f"Nothing was found for {', '.join(names)}. Such a tag gets no keyword until you say yes "
        "to one photo."
    ]


def quality(state: State, min_precision: float | None) -> list[str]:
    """What the audit says, in sentences. Other answers are no random sample, and give no figure."""
    audit = state.audit
    if audit is None or not audit.answers().any():
        lines = [NO_ESTIMATE]
    else:
        lines = [_checked(audit)]
        if state.n_taken_back:
            lines.append(
                f"You took back {counted(state.n_taken_back, 'answer')}, which the audit asks for "
                "again."
            )
        n_changed = state.n_changed_since_audit()
        if min_precision is None and n_changed:
            lines.append(
                f"Since then, {counted(n_changed, 'keyword')} came or went, so that figure is not "
                "of today's keywords. Start a new audit to check them."
            )
    if min_precision is not None:
        lines.append(_certified(state, min_precision))
    return lines


def _checked(audit: Audit) -> str:
    n_checked, n_sampled = np.count_nonzero(audit.answers()), audit.sample_size()
    checked = f"Audit: you checked {n_checked:,} of {counted(len(audit.rows), 'keyword')}"
    # A gap is left by a take-back, and by asking about one tag or about the surest keywords only.
    if not n_sampled:
        return (
            f"{checked}, but not the first in its random order, so there is no share for all yet."
        )
    share = percent_interval(*audit.precision())
    if n_sampled == n_checked:
        return f"{checked} at random. The share of right ones is {share}."
    return (
        f"{checked}, but only the first {n_sampled:,} in its random order without a gap. "
        f"From that sample, the share of right ones is {share}."
    )


def _certified(state: State, min_precision: float) -> str:
    audit = state.audit
    n_shown = len(audit.certified(min_precision)) if audit else 0
    n_kept = np.count_nonzero(state.keywords(min_precision) & (state.signs == 0))
    line = f"{n_shown:,} keywords are shown to reach {100 * min_precision:g}%."
    if n_shown:
        line += f" You have answered {n_shown - n_kept:,} of them, which leaves {n_kept:,} to keep"
        line += " beside your own."
    if audit is None or audit.ask(1, min_precision=min_precision):
        line += " More answers in the audit may add to them."
    return line
