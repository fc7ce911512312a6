"""An exhibit ready to be written in any format: its values, its caption and its notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rmsl_cli.report.analysis.against import Comparison, against_note, comparisons
from rmsl_cli.report.analysis.averages import averages_note, averages_of
from rmsl_cli.report.analysis.cited import Cited, cited_note, cited_rows
from rmsl_cli.report.analysis.claims import Finding, judge, verdicts_note
from rmsl_cli.report.analysis.fairness import short_parameters_note, time_notes
from rmsl_cli.report.analysis.per_class import class_values, gain_values, gains_note
from rmsl_cli.report.analysis.published import published_notes
from rmsl_cli.report.analysis.ranks import Ranking, outcomes_note, rank, ranking_notes
from rmsl_cli.report.analysis.significance import PairedMean, tests_notes
from rmsl_cli.report.analysis.values import (
    Position,
    Value,
    best_rows_first,
    comparison,
    rows_sharing_published,
    values_of,
)
from rmsl_cli.report.example_photos import examples_notes
from rmsl_cli.report.exhibit import CLASS_KINDS, COMPARED_KINDS, Exhibit
from rmsl_cli.report.grouping import grouped
from rmsl_cli.report.quoted import quoted_note
from rmsl_cli.report.text.captions import dataset_notes
from rmsl_cli.report.text.caveats import caveats, optimism_notes, short_caveats, sweep_note
from rmsl_cli.report.text.exhibit_labels import method_labels, title_with_datasets, with_axis_labels
from rmsl_cli.report.text.table_notes import (
    SORTED_ROWS,
    chance_note,
    gap_notes,
    left_out_note,
    marks_notes,
    sources_note,
    unit_note,
)


@dataclass(frozen=True)
class Summary:
    """All that any format shows of an exhibit.

    Attributes
    ----------
    exhibit : Exhibit
        The exhibit with all its labels, but without its entries.
    title : str
        Its title, which names the datasets.
    values : list of Value
        The numbers that it shows.
    caveats : list of str
        The notes that go on every output, CSV files included.
    notes : list of str
        The other notes. The first says what the numbers are.
    data_notes : list of str
        What every caption and every CSV file must say of the data.
    optimism : list of str
        Why the results are optimistic, if they are, as a caption says it.
    short_caveats : list of str
        The caveats that short notes must have.
    short_parameters : str
        Where the parameters came from, for short notes that have room for it.
    rankings : list of Ranking
        For the kind `ranks`, one for each panel.
    findings : list of Finding
        For the kind `claims`, one for each claim.
    cited : list of Cited
        The published rows of other methods.
    comparisons : list of Comparison
        The tests against the method that `against` names.
    """

    exhibit: Exhibit
    title: str
    values: list[Value]
    caveats: list[str]
    notes: list[str]
    data_notes: list[str] = field(default_factory=list)
    optimism: list[str] = field(default_factory=list)
    short_caveats: list[str] = field(default_factory=list)
    short_parameters: str = ""
    rankings: list[Ranking] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    cited: list[Cited] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)

    @property
    def description(self) -> str:
        """The caption without its title."""
        return " ".join(
            filter(None, [*self.data_notes, self.exhibit.caption, self.exhibit.setting])
        )

    @property
    def after_title(self) -> list[str]:
        """The sentences that are never parted from the numbers, whatever `notes` says."""
        return list(filter(None, [*self.data_notes, self.exhibit.caption, *self.optimism]))

    @property
    def caption(self) -> str:
        return f"{self.title}. {self.description}".strip()

    @property
    def panels(self) -> dict[str, list[Value]]:
        return grouped(self.values, lambda value: value.panel)

    @cached_property
    def _compared(self) -> dict[Position, Comparison]:
        return {each.value.place: each for each in self.comparisons}

    def comparison_of(self, value: Value) -> Comparison | None:
        """A value's test against the entry that `against` names, if it has one."""
        return self._compared.get(value.place)

    @property
    def estimates(self) -> list[PairedMean]:
        """Everything that was tested. With one seed, the first note says that nothing was."""
        if all(len(value.by_seed) <= 1 for value in self.values):
            return []
        estimates = [value.lead for value in self.values if value.lead]
        estimates += [each.effect for each in self.comparisons]
        estimates += [lead for ranking in self.rankings for lead in ranking.leads]
        estimates += [finding.effect for finding in self.findings if finding.effect]
        return estimates

    def table_notes(self, best_mark: str = "Bold", second_mark: str = "underlined") -> list[str]:
        """The notes, with the meaning of a table's marks."""
        marks = list(marks_notes(self.values, comparison(self.exhibit), best_mark, second_mark))
        if self.rankings:
            marks.append(outcomes_note(self.rankings, self.exhibit.against))
        if _is_tested_against_one(self.exhibit):
            marks.append(against_note(self.comparisons, self.exhibit.against))
        marks += tests_notes(self.estimates)
        published = [value.published for value in self.values if value.published]
        sharing = (rows_sharing_published(panel).values() for panel in self.panels.values())
        has_own_row = any(len(rows) == 1 for in_panel in sharing for rows in in_panel)
        return [*self.caveats, *self.notes_with(marks), *published_notes(published, has_own_row)]

    def notes_with(self, marks: Sequence[str]) -> list[str]:
        """The notes, with those on marks after the first, which says what the numbers are."""
        return [*self.notes[:1], *marks, *self.notes[1:]]


def summarise(exhibit: Exhibit) -> Summary:
    """Everything that is shown of an exhibit."""
    exhibit = with_axis_labels(exhibit)
    records = exhibit.records
    entry_values = values_of(exhibit)
    values = _shown_values(exhibit, entry_values)
    labels = method_labels(entry_values, records)
    rankings = _rankings(exhibit, values) if exhibit.kind == "ranks" else []
    findings = judge(exhibit, values) if exhibit.kind == "claims" else []
    cited = cited_rows(exhibit)

    if exhibit.kind == "convergence":
        notes = [_convergence_note(exhibit)]
    elif exhibit.kind == "claims":
        notes = [verdicts_note(findings)]
    elif exhibit.kind == "examples":
        seed = records[0].seed if records else 0
        notes = examples_notes(exhibit.examples, exhibit.pick, seed)
    elif exhibit.kind in CLASS_KINDS:
        notes = list(_class_notes(exhibit, values))
    else:
        notes = list(_measure_notes(exhibit, values, rankings, cited, labels))

    averages = averages_of(exhibit, values)
    picked = [sweep_note(records)] if exhibit.is_sweep else []
    values = [*values, *averages]
    return Summary(
        exhibit=replace(exhibit, entries=()),
        title=title_with_datasets(exhibit),
        values=values,
        caveats=[*picked, *caveats(records, labels)],
        notes=[*notes, *gap_notes([*entry_values, *averages])],
        data_notes=dataset_notes(records),
        optimism=[*picked, *optimism_notes(records)],
        short_caveats=short_caveats(records, labels),
        short_parameters=short_parameters_note(records),
        rankings=rankings,
        findings=findings,
        cited=cited,
        comparisons=comparisons(values, exhibit.against) if _is_tested_against_one(exhibit) else [],
    )


def _is_tested_against_one(exhibit: Exhibit) -> bool:
    return bool(exhibit.against) and exhibit.kind in COMPARED_KINDS


def _shown_values(exhibit: Exhibit, entry_values: list[Value]) -> list[Value]:
    """Most kinds show one value for each entry; `classes` and `gains` show one for each class."""
    if exhibit.kind == "classes":
        return class_values(exhibit)
    if exhibit.kind == "gains":
        return gain_values(exhibit)
    if exhibit.sort:
        return best_rows_first(entry_values)
    return entry_values


def _rankings(exhibit: Exhibit, values: list[Value]) -> list[Ranking]:
    panels = grouped(values, lambda value: value.panel)
    return [rank(panel, exhibit.against) for panel in panels.values()]


def _convergence_note(exhibit: Exhibit) -> str:
    if any(len(entry.records) > 1 for entry in exhibit.entries):
        return "Each curve is the objective of one fit, on the first seed."
    return "Each curve is the objective of one fit."


def _class_notes(exhibit: Exhibit, values: list[Value]) -> Iterator[str]:
    yield from unit_note(values, exhibit.value_label)
    yield from gains_note(exhibit, values)
    yield from left_out_note(exhibit)


def _measure_notes(
    exhibit: Exhibit,
    values: list[Value],
    rankings: list[Ranking],
    cited: list[Cited],
    labels: Mapping[str, str],
) -> Iterator[str]:
    """The notes of the kinds that show each entry's measure."""
    yield from unit_note(values, exhibit.value_label)
    if rankings:
        yield from ranking_notes(rankings, values)
    yield from averages_note(exhibit, values)
    yield from chance_note(values)
    yield from left_out_note(exhibit)
    yield from sources_note(values)
    yield from cited_note(cited)
    yield from quoted_note(exhibit.quoted)
    yield from time_notes(exhibit.entries, labels)
    if exhibit.sort:
        yield SORTED_ROWS
