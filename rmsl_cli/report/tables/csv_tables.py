"""An exhibit's numbers as CSV: one header row, and no lines that a CSV reader must skip."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from rmsl_cli.report.analysis.against import Comparison
from rmsl_cli.report.analysis.averages import AVERAGE
from rmsl_cli.report.analysis.cited import Cited
from rmsl_cli.report.analysis.ranks import Outcomes, Ranking
from rmsl_cli.report.analysis.significance import tests_notes
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.quoted import Quoted
from rmsl_cli.report.tables.boxes import curves
from rmsl_cli.report.text.escape import csv_text
from rmsl_cli.report.text.units import unit
from rmsl_cli.report.text.words import label, sentence

CsvRow = list[Any]

_COMPARISON_FIELDS = ("effect", "low", "high", "p", "p_holm")
# The fields of which a table has one for each column, where any row has it.
_BESIDE_THE_MEAN = ("sd", "p_value", "published", "difference", *_COMPARISON_FIELDS)
_ABOUT_THE_ROW = ("best", "measure", "unit", "seeds", "chance")
_RANK_FIELDS = ("mean_rank", "against", *Outcomes._fields, "friedman_p", "critical_difference")


def to_csv(summary: Summary) -> str:
    """A table in its own layout; a figure with a row for each point."""
    layouts: dict[str, Callable[[Summary], Iterable[CsvRow]]] = {
        "table": _table,
        "classes": _table,
        "ranks": _table,
        "claims": _claims,
        "convergence": _curves,
        "examples": _examples,
    }
    layout = layouts.get(summary.exhibit.kind, _points)
    return csv_text(layout(summary))


def _rounded(number: float | None) -> str | None:
    return None if number is None else f"{number:.6g}"


def _each_once(texts: Iterable[object]) -> str:
    return "; ".join(distinct(str(text) for text in texts if text not in (None, "")))


def _fields(summary: Summary, value: Value) -> dict[str, Any]:
    """The numbers of one value by name. Those that it lacks are None."""
    fields = {
        "mean": _rounded(value.mean),
        "sd": _rounded(value.deviation),
        "seeds": len(value.by_seed),
        "status": value.status,
        "best": int(value.best),
        "p_value": _rounded(value.p_value),
        "chance": _rounded(value.chance),
        "published": _rounded(value.published.value) if value.published else None,
        "difference": _rounded(value.difference),
    }
    if summary.comparisons:
        fields |= _comparison_fields(summary.comparison_of(value))
    return fields


def _comparison_fields(compared: Comparison | None) -> dict[str, str | None]:
    numbers: dict[str, float | None] = {}
    if compared:
        effect = compared.effect
        numbers = {"effect": effect.mean, "p": effect.p_value, "p_holm": compared.p_holm}
        if effect.is_tested:
            numbers["low"], numbers["high"] = effect.interval()
    return {name: _rounded(numbers.get(name)) for name in _COMPARISON_FIELDS}


def _note(summary: Summary, values: list[Value]) -> str:
    """The last field of a row: the exhibit's caveats, and what concerns these values."""
    notes = [f"{value.status.capitalize()}: {value.reason}" for value in values if value.reason]
    notes += [f"Published: {value.published.citation}" for value in values if value.published]
    tests = [value.lead for value in values if value.lead]
    tests += [each.effect for each in map(summary.comparison_of, values) if each]
    notes += tests_notes(test for test in tests if test.basis.is_partial)
    return " ".join([*summary.data_notes, *summary.caveats, *map(sentence, distinct(notes))])


def _table(summary: Summary) -> Iterator[CsvRow]:
    table = _Table(summary)
    rows = [
        row
        for panel in summary.panels.values()
        for row in grouped(panel, lambda value: value.row).values()
    ]
    yield table.header()
    for row in rows:
        yield table.our_row(row)
    for cited in summary.cited:
        yield table.cited_row(cited, dataset=_each_once(value.dataset for value in rows[0]))
    for quoted in summary.exhibit.quoted:
        yield table.quoted_row(quoted)


class _Table:
    """A row for each printed row. The means come first, and a gap holds its status in their place.

    Cited and quoted values get columns of their own, so that none stands in a column of ours.
    """

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._fields = {value.place: _fields(summary, value) for value in summary.values}
        self._columns = distinct(value.column for value in summary.values)
        filled = {
            (name, value.column)
            for value in summary.values
            for name, field in self._fields[value.place].items()
            if field is not None
        }
        self._extras = [
            (name, column)
            for name in _BESIDE_THE_MEAN
            for column in self._columns
            if (name, column) in filled
        ]
        self._rankings = {ranking.panel: ranking for ranking in summary.rankings}
        # The measure of each column that has cited values beside it.
        self._cited_measures: dict[str, str] = {}
        if summary.cited:
            self._cited_measures = {label(value.column): value.measure for value in summary.values}
            self._cited_measures.pop(AVERAGE, None)
        self._quoted_columns = self._columns if summary.exhibit.quoted else []

    def header(self) -> CsvRow:
        header = ["dataset", "panel", self._summary.exhibit.row_label or "row"]
        header += [label(column) for column in self._columns]
        header += [f"{label(column)} {name}" for name, column in self._extras]
        header += _ABOUT_THE_ROW
        if self._summary.exhibit.kind == "ranks":
            header += _RANK_FIELDS
        header += [f"{column} published" for column in self._cited_measures]
        header += [f"{label(column)} quoted" for column in self._quoted_columns]
        return [*header, "note"]

    def our_row(self, values: list[Value]) -> CsvRow:
        panel = values[0].panel
        name = label(values[0].row)
        by_column = {value.column: self._fields[value.place] for value in values}

        def field(key: str, column: str | float) -> Any:
            return by_column[column][key] if column in by_column else None

        row: CsvRow = [_each_once(value.dataset for value in values), panel, name]
        row += [field("mean", column) or field("status", column) for column in self._columns]
        row += [field(key, column) for key, column in self._extras]
        row += [
            _each_once(label(value.column) for value in values if value.best),
            _each_once(value.measure for value in values),
            _each_once(unit(value.measure) for value in values),
            _each_once(len(value.by_seed) for value in values if value.by_seed),
            _each_once(_rounded(value.chance) for value in values),
        ]
        if self._rankings:
            row += _rank_fields(self._rankings[panel], name)
        row += [None] * (len(self._cited_measures) + len(self._quoted_columns))
        return [*row, _note(self._summary, values)]

    def cited_row(self, cited: Cited, dataset: str) -> CsvRow:
        row: CsvRow = [dataset, "", cited.label, *self._blanks()]
        row += [cited.values.get(measure) for measure in self._cited_measures.values()]
        row += [None] * len(self._quoted_columns)
        return [*row, sentence(f"Published: {cited.source}")]

    def quoted_row(self, quoted: Quoted) -> CsvRow:
        panel = self._summary.panels[quoted.panel]
        columns = distinct(value.column for value in panel)
        by_column = dict(zip(columns, [*quoted.values, _rounded(quoted.mean)], strict=False))
        row: CsvRow = [_each_once(value.dataset for value in panel), quoted.panel, quoted.name]
        row += self._blanks() + [None] * len(self._cited_measures)
        row += [by_column.get(column) for column in self._quoted_columns]
        return [*row, sentence(f"Quoted from {quoted.source}")]

    def _blanks(self) -> CsvRow:
        """The fields that only our own rows fill."""
        return [None] * (len(self._columns) + len(self._extras) + len(_ABOUT_THE_ROW))


def _rank_fields(ranking: Ranking, method: str) -> CsvRow:
    wins, ties, losses = ranking.outcomes.get(method, (None, None, None))
    return [
        _rounded(ranking.mean_ranks.get(method)),
        ranking.against,
        wins,
        ties,
        losses,
        _rounded(ranking.p_value),
        _rounded(ranking.critical_difference),
    ]


def _claims(summary: Summary) -> Iterator[CsvRow]:
    yield [
        "dataset",
        "claim",
        "verdict",
        "effect",
        "low",
        "high",
        "need",
        "seeds",
        "detail",
        "note",
    ]
    dataset = _each_once(value.dataset for value in summary.values)
    panels = summary.panels
    for finding in summary.findings:
        effect = finding.effect
        low, high = finding.interval or (None, None)
        yield [
            dataset,
            finding.says,
            finding.verdict,
            _rounded(effect.mean) if effect else None,
            _rounded(low),
            _rounded(high),
            finding.need,
            effect.seeds if effect else None,
            finding.detail,
            _note(summary, panels.get(finding.says, [])),
        ]


def _points(summary: Summary) -> Iterator[CsvRow]:
    exhibit = summary.exhibit
    field_names = list(_fields(summary, summary.values[0])) if summary.values else []
    before, after = ["dataset", "panel"], ["measure", "unit", *field_names, "note"]
    row_name = "series"
    if exhibit.kind == "surface":
        row_name = _axis_heading(exhibit.row_label, "y", [*before, *after])
    column_name = _axis_heading(exhibit.column_label, "x", [*before, row_name, *after])
    yield [*before, row_name, column_name, *after]
    for value in summary.values:
        yield [
            value.dataset,
            value.panel,
            label(value.row),
            label(value.column),
            value.measure,
            unit(value.measure),
            *_fields(summary, value).values(),
            _note(summary, [value]),
        ]


def _axis_heading(name: str, axis: str, taken: list[str]) -> str:
    """An axis's name. A parameter may be called as another column is, such as p."""
    return f"{name} ({axis})" if name in taken else name or axis


def _examples(summary: Summary) -> Iterator[CsvRow]:
    yield ["dataset", "panel", "photo", "true_tags", "method", "rank", "tag", "verdict", "note"]
    note = _note(summary, summary.values)
    for example in summary.exhibit.examples:
        photo = [example.dataset, example.panel, example.name, "; ".join(example.true_tags)]
        for method, tags in example.predicted.items():
            for rank, tag in enumerate(tags, start=1):
                yield [*photo, method, rank, tag.name, tag.verdict, note]


def _curves(summary: Summary) -> Iterator[CsvRow]:
    yield ["dataset", "panel", "series", "iteration", "objective", "note"]
    for panel, values in summary.panels.items():
        for name, value in curves(values).items():
            note = _note(summary, [value])
            if not value.objective:
                yield [value.dataset, panel, name, None, None, note]
            for iteration, objective in enumerate(value.objective, start=1):
                yield [value.dataset, panel, name, iteration, objective, note]
