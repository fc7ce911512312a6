"""The notes of `notes: short`: what a caption needs, in at most three lines.

What a reader needs in order to trust the numbers is never dropped. If the lines cannot hold it, it
moves into the caption. What is merely useful fills the room that is left.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rmsl_cli.report.analysis.against import short_against_note
from rmsl_cli.report.analysis.averages import averages_note
from rmsl_cli.report.analysis.cited import short_cited_note
from rmsl_cli.report.analysis.claims import short_verdicts_note
from rmsl_cli.report.analysis.published import short_published_notes
from rmsl_cli.report.analysis.ranks import short_ranking_notes
from rmsl_cli.report.analysis.significance import TestBasis
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.analysis.values import comparison
from rmsl_cli.report.exhibit import CLASS_KINDS
from rmsl_cli.report.quoted import quoted_note
from rmsl_cli.report.text.table_notes import NOT_COMPARED, short_marks_note, short_unit_note

MOST_LINES = 3
_PARTIAL_TESTS = {
    TestBasis.IMAGES: "Where the seeds repeat one result, tests count the test images alone.",
    TestBasis.NO_JACKKNIFE: "Leads without a stored jackknife are not tested.",
}


class ShortNotes(NamedTuple):
    """The sentences that join the caption, and those that stand below the table or figure."""

    in_caption: list[str]
    below: list[str]


def fitted(summary: Summary, needed: list[str], count_lines: Callable[[str], int]) -> ShortNotes:
    """The `needed` sentences and the exhibit's caveats, and then what else there is room for."""
    notes = ShortNotes([], [])

    def has_room(sentence: str) -> bool:
        return count_lines(" ".join([*notes.below, sentence])) <= MOST_LINES

    for sentence in (*needed, *summary.short_caveats):
        (notes.below if has_room(sentence) else notes.in_caption).append(sentence)
    for sentence in (summary.short_parameters, summary.exhibit.setting):
        if sentence and has_room(sentence):
            notes.below.append(sentence)
    return notes


def of_table(
    summary: Summary, best_mark: str = "Bold", second_mark: str = "underlined"
) -> list[str]:
    """What a table's numbers and marks are, and whose its other rows."""
    exhibit, values = summary.exhibit, summary.values
    notes = list(_what_is_shown(summary))
    notes += short_marks_note(values, comparison(exhibit), best_mark, second_mark)
    notes += short_against_note(summary.comparisons, exhibit.against)
    notes += short_ranking_notes(summary.rankings, with_outcomes=True)
    notes += averages_note(exhibit, values)
    if any(value.apart for value in values):
        notes.append(NOT_COMPARED)
    bases = {each.basis for each in summary.estimates}
    notes += [note for basis, note in _PARTIAL_TESTS.items() if basis in bases]
    notes += short_published_notes([value.published for value in values if value.published])
    return [*notes, *short_cited_note(summary.cited), *quoted_note(exhibit.quoted)]


def of_figure(summary: Summary, marks: list[str]) -> list[str]:
    """What a figure shows. `marks` explains what is drawn on it."""
    # A diagram of ranks shows no means.
    notes = [*marks] if summary.rankings else [*_what_is_shown(summary), *marks]
    notes += short_ranking_notes(summary.rankings, with_outcomes=False)
    if any(value.status != "ok" for value in summary.values):
        notes.append("Gaps have no result.")
    published = [value.published for value in summary.values if value.published]
    return [*notes, *short_published_notes(published, with_marks=False)]


def _what_is_shown(summary: Summary) -> Iterator[str]:
    kind = summary.exhibit.kind
    if kind == "claims":
        yield short_verdicts_note(summary.findings)
    elif kind in ("convergence", "examples", *CLASS_KINDS):
        # Their first notes are short, and there is nothing in them to spare.
        yield from summary.notes[: 1 if kind == "convergence" else 2]
    else:
        yield from short_unit_note(summary.values, summary.exhibit.value_label)
