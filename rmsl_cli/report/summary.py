"""An exhibit ready to be written in any format: its values, its caption and its notes."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from statistics import fmean

from rmsl_cli.evaluation.measures import measure_named
from rmsl_cli.evaluation.record import Record
from rmsl_cli.methods.filling import ABSENT_VIEWS, UNKNOWN_LABELS
from rmsl_cli.report.against import Comparison, against_note, comparisons
from rmsl_cli.report.captions import dataset_notes
from rmsl_cli.report.cited import Cited, cited_note, cited_rows
from rmsl_cli.report.claims import Finding, judge, verdicts_note
from rmsl_cli.report.example_photos import examples_notes
from rmsl_cli.report.exhibit import CLASS_KINDS, COMPARED_KINDS, Entry, Exhibit
from rmsl_cli.report.fairness import parameters_note, time_notes
from rmsl_cli.report.per_class import class_values, gain_values, gains_note
from rmsl_cli.report.published import published_notes
from rmsl_cli.report.ranks import Ranking, outcomes_note, rank, ranking_notes
from rmsl_cli.report.significance import SIGNIFICANCE, Basis, Estimate, tests_notes
from rmsl_cli.report.values import (
    Value,
    best_rows_first,
    comparison,
    distinct,
    grouped,
    label,
    measures_label,
    number,
    values_of,
)
from rmsl_cli.report.words import listed, sentence, shortened, span

TUNED_ON_TEST = "Parameters were tuned on the test set (tune=test), so results are optimistic."
_FILLING = {
    ABSENT_VIEWS: "An absent view is filled with its training mean",
    UNKNOWN_LABELS: "An unknown label counts as absent",
}
_SORTED = (
    "Rows are sorted by these results, so the first is optimistic; to choose parameters, use "
    "tune=validation."
)
_MAX_REASONS = 8
_MAX_REASON_LENGTH = 300


@dataclass(frozen=True)
class Summary:
    """`exhibit` has all its labels but no entries.

    `data_notes` go in every caption; they and the `caveats` go on every output, CSV files too.
    `mark` is a short hash of what was run, whatever its outcome.
    """

    exhibit: Exhibit
    title: str
    values: list[Value]
    caveats: list[str]
    notes: list[str]
    data_notes: list[str] = field(default_factory=list)
    mark: str = ""
    rankings: list[Ranking] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    cited: list[Cited] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)

    @property
    def description(self) -> str:
        """The caption without its title."""
        return " ".join([*self.data_notes, self.exhibit.caption]).strip()

    @property
    def caption(self) -> str:
        return f"{self.title}. {self.description}".strip()

    @property
    def panels(self) -> dict[str, list[Value]]:
        return grouped(self.values, lambda value: value.panel)

    @cached_property
    def _compared(self) -> dict[tuple, Comparison]:
        return {each.value.place: each for each in self.comparisons}

    def comparison_of(self, value: Value) -> Comparison | None:
        """A value's test against the entry that `against` names, if it has one."""
        return self._compared.get(value.place)

    def _estimates(self) -> list[Estimate]:
        estimates = [value.lead for value in self.values if value.lead]
        estimates += [each.effect for each in self.comparisons]
        estimates += [lead for ranking in self.rankings for lead in ranking.leads]
        estimates += [finding.effect for finding in self.findings if finding.effect]
        # The first note says so, if there is only one seed.
        return estimates if any(len(value.by_seed) > 1 for value in self.values) else []

    def table_notes(self, best_mark: str = "Bold", second_mark: str = "underlined") -> list[str]:
        """The notes, with the meaning of a table's marks."""
        marks = list(_marks_note(self.values, comparison(self.exhibit), best_mark, second_mark))
        if self.rankings:
            marks.append(outcomes_note(self.rankings, self.exhibit.against))
        if self.exhibit.against and self.exhibit.kind in COMPARED_KINDS:
            marks.append(against_note(self.comparisons, self.exhibit.against))
        marks += tests_notes(self._estimates())
        notes = [*self.caveats, *self.notes[:1], *marks, *self.notes[1:]]
        notes += published_notes([value.published for value in self.values if value.published])
        return notes


def summarise(exhibit: Exhibit) -> Summary:
    """Everything that is shown of an exhibit."""
    exhibit = _with_labels(exhibit)
    values = of_entries = values_of(exhibit)
    if exhibit.kind == "classes":
        values = class_values(exhibit)
    elif exhibit.kind == "gains":
        values = gain_values(exhibit)
    elif exhibit.sort:
        values = best_rows_first(values)
    records = [record for entry in exhibit.entries for record in entry.records]
    rankings, findings, cited = [], [], cited_rows(exhibit)
    if exhibit.kind == "convergence":
        of_several = any(len(entry.records) > 1 for entry in exhibit.entries)
        notes = [f"Each curve is the objective of one fit{', on the first seed' * of_several}."]
    elif exhibit.kind == "claims":
        findings = judge(exhibit, values)
        notes = [verdicts_note(findings)]
    elif exhibit.kind == "examples":
        notes = examples_notes(exhibit.examples, exhibit.pick, records[0].seed)
    elif exhibit.kind in CLASS_KINDS:
        notes = [
            *_unit_note(values, exhibit.value_label),
            *gains_note(exhibit, values),
            *_left_out_note(exhibit),
        ]
    else:
        if exhibit.kind == "ranks":
            panels = grouped(values, lambda value: value.panel).values()
            rankings = [rank(panel, exhibit.against) for panel in panels]
        notes = [
            *_unit_note(values, exhibit.value_label),
            *(ranking_notes(rankings, values) if rankings else ()),
            *_chance_note(values),
            *_left_out_note(exhibit),
            *_published_note(values),
            *cited_note(cited),
            *time_notes(exhibit.entries, _method_labels(values, records)),
        ]
        if exhibit.sort:
            notes.append(_SORTED)
    is_compared = exhibit.against and exhibit.kind in COMPARED_KINDS
    return Summary(
        exhibit=replace(exhibit, entries=()),
        title=_title(exhibit.title, distinct(record.dataset for record in records)),
        values=values,
        caveats=caveats(records, _method_labels(of_entries, records)),
        notes=[*notes, *_gap_notes(of_entries)],
        data_notes=dataset_notes(records),
        mark=_mark(exhibit.entries),
        rankings=rankings,
        findings=findings,
        cited=cited,
        comparisons=comparisons(values, exhibit.against) if is_compared else [],
    )


def caveats(records: Sequence[Record], labels: Mapping[str, str] | None = None) -> list[str]:
    """What a reader must know before trusting these records. `labels` are the methods'."""
    labels = labels or {}
    notes = [TUNED_ON_TEST] * any(record.tune == "test" for record in records)
    notes += parameters_note(records, labels)
    for what, rule in _FILLING.items():
        if filled := distinct(labels.get(r.method, r.method) for r in records if what in r.filled):
            notes.append(f"{rule}, for {listed(filled, 8)}.")
    notes += _learned_notes(records, labels)
    if rebuilt := distinct(r.method for r in records if r.provenance.get("reconstructed")):
        names = ", ".join(labels.get(method, method) for method in rebuilt)
        notes.append(f"Reconstructed without the original source: {names}.")
    return notes


def _learned_notes(records: Sequence[Record], labels: Mapping[str, str]) -> list[str]:
    """What a method chose by itself, if all its records differ by their seed alone."""
    notes = []
    for method in distinct(record.method for record in records if record.learned):
        first, *_ = own = [r for r in records if r.method == method and r.learned]
        shared = attrgetter("dataset", "views", "labeled_per_class", "params", "setting")
        if all(
            shared(r) == shared(first) and r.learned.keys() == first.learned.keys() for r in own
        ):
            means = {name: fmean(r.learned[name] for r in own) for name in first.learned}
            chosen = (f"{name.replace('_', ' ', 1)} {mean:.2f}" for name, mean in means.items())
            notes.append(f"{labels.get(method, method)} chose, on average: {', '.join(chosen)}.")
    return notes


def _method_labels(values: list[Value], records: Sequence[Record]) -> dict[str, str]:
    """Where a record has no label, a row or a panel may spell its name, as "CCA-LS" does cca_ls."""
    names = distinct(str(name) for value in values for name in (value.panel, value.row))
    stems = (re.split(r", | \(", name)[0] for name in names)
    spelt = {re.sub("[ -]", "_", stem.lower()): stem for stem in stems}
    return spelt | {record.method: record.label for record in records if record.label}


def _mark(entries: Sequence[Entry]) -> str:
    """What tuning chose is left out, as are the results, so that a reference outlives a rerun."""
    cells = [
        (
            *(entry.row, entry.column, entry.measure, len(entry.records)),
            *(r.dataset, r.problem, r.method, r.views, r.labeled_per_class, r.seed, r.setting),
            r.params if r.tune == "none" else r.tune,
        )
        for entry in entries
        for r in entry.records[:1]
    ]
    return hashlib.sha256(ascii(cells).encode()).hexdigest()[:6]


def _with_labels(exhibit: Exhibit) -> Exhibit:
    """The exhibit with the labels that its config left out."""
    entries = exhibit.entries
    is_curve = exhibit.kind == "convergence"
    shown = "objective" if is_curve else measures_label(entry.measure for entry in entries)
    if exhibit.kind == "classes":
        shown = "AP"
        exhibit = replace(exhibit, row_label=exhibit.row_label or "Class")
    if exhibit.kind == "gains":
        shown = "Gain in AP (% points)"
        exhibit = replace(exhibit, column_label=exhibit.column_label or "Class")
    exhibit = replace(exhibit, value_label=exhibit.value_label or shown)
    if exhibit.kind not in ("lines", "bars", "surface"):
        return exhibit
    return replace(
        exhibit,
        row_label=exhibit.row_label or _axis_name([(e.row, e) for e in entries]),
        column_label=exhibit.column_label or _axis_name([(e.column, e) for e in entries]),
    )


def _axis_name(places: list[tuple[str | float, Entry]]) -> str:
    """The parameter or setting whose values the places are, if there is one."""
    choices = [
        (place, {**r.params, **r.setting, "labelled images per class": r.labeled_per_class})
        for place, entry in places
        for r in entry.records[:1]
    ]
    keys = choices[0][1] if choices else {}
    return next((k for k in keys if all(label(c.get(k)) == label(p) for p, c in choices)), "")


def names_its_unit(value_label: str) -> bool:
    """Whether a label such as "Seconds" or "MAP (%)" needs no unit added."""
    return bool(re.search(r"%|\(s\)|seconds|percent", value_label, re.IGNORECASE))


def _title(title: str, datasets: list[str]) -> str:
    title = title.rstrip(". ")
    if all(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", title) for name in datasets):
        return title
    return f"{title} (dataset{'s' * (len(datasets) > 1)}: {listed(datasets, 6)})"


def _unit_note(values: list[Value], value_label: str) -> Iterator[str]:
    seeds = {len(value.by_seed) for value in values if value.mean is not None}
    if not seeds:
        return
    measures = [measure_named(name) for name in distinct(value.measure for value in values)]
    units = grouped(measures, lambda measure: measure.unit)
    in_unit = {"percent": " in percent", "seconds": " in seconds"}
    if len(units) == 1:
        what = value_label + in_unit.get(measures[0].unit, "") * (not names_its_unit(value_label))
    else:
        what = "; ".join(
            listed((measure.label for measure in same), 4) + in_unit.get(name, f" as a {name}")
            for name, same in units.items()
        )
    if lower := [measure.label for measure in measures if not measure.higher_is_better]:
        what += f" (lower is better{f' for {listed(lower, 4)}' * (len(lower) < len(measures))})"
    what = what[:1].upper() + what[1:]
    if seeds == {1}:
        yield f"{what}, from one seed: no deviation and no paired test."
    else:
        yield f"{what}: mean ± sample standard deviation over {span(seeds)} seeds."


def _marks_note(values: list[Value], compare: str, first: str, second: str) -> Iterator[str]:
    if any(value.apart for value in values):
        yield "Entries that were judged on different images or classes are not compared."
    if not (best := [value for value in values if value.best]):
        return
    note = f"{first}: best of its {compare.replace('_', ' ')}"
    note += f"; {second}: second." if any(value.second for value in values) else "."
    if any(value.lead and value.lead.basis is not Basis.NONE for value in best):
        note += f" †: ahead of the runner-up at p < {SIGNIFICANCE} (two-sided, uncorrected)."
    yield note


def chance_levels(values: Iterable[Value]) -> dict[tuple[str, str], float]:
    """What random scores get, by dataset and measure."""
    known = grouped((v for v in values if v.chance is not None), lambda v: (v.dataset, v.measure))
    return {key: fmean(value.chance or 0 for value in group) for key, group in known.items()}


def _chance_note(values: list[Value]) -> Iterator[str]:
    levels = chance_levels(values)
    parts = []
    for dataset, keys in grouped(levels, lambda key: key[0]).items():
        shown = {measure: number(levels[dataset, measure], measure) for _, measure in keys}
        if len(set(shown.values())) == 1 and len(shown) == len({v.measure for v in values}):
            text = next(iter(shown.values()))
        else:
            text = ", ".join(f"{measure_named(m).label} {level}" for m, level in shown.items())
        parts.append(f"{text} on {dataset}")
    if parts:
        yield f"Chance level: {'; '.join(parts)}."


def _left_out_note(exhibit: Exhibit) -> Iterator[str]:
    entries = (entry for entry in exhibit.entries if entry.measure == "map")
    records = (record for entry in entries for record in entry.records if record.status == "ok")
    parts = []
    for dataset, group in grouped(records, lambda record: record.dataset).items():
        if any(counts := [record.counts.get("classes_left_out", 0) for record in group]):
            parts.append(f"{span(counts)} on {dataset}")
    if parts:
        yield f"Classes left out of MAP for having no test positive: {'; '.join(parts)}."


def _published_note(values: list[Value]) -> Iterator[str]:
    if published := [value.published for value in values if value.published]:
        sources = ", ".join(distinct(value.citation for value in published))
        yield f"Published: {sources}; with the authors' own features and splits."


def _gap_notes(values: list[Value]) -> Iterator[str]:
    gaps = grouped((v for v in values if v.status != "ok"), lambda v: (v.status, v.reason))
    rows = grouped(values, lambda value: (value.panel, value.row))
    for (status, reason), group in list(gaps.items())[:_MAX_REASONS]:
        places = []
        for row, cells in grouped(group, lambda value: (value.panel, value.row)).items():
            is_whole_row = len(cells) == len(rows[row])
            for parts in [row] if is_whole_row else [(*row, cell.column) for cell in cells]:
                places.append(", ".join(filter(None, map(label, parts))))
        why = sentence(shortened(reason, _MAX_REASON_LENGTH))
        yield f"{status.capitalize()} ({listed(places, 4, '; ')}): {why}"
    if len(gaps) > _MAX_REASONS:
        yield f"{len(gaps) - _MAX_REASONS} more reasons for gaps are in results.csv."
