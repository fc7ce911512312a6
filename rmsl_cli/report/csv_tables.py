"""An exhibit's numbers as CSV: one header row, and no lines that a CSV reader must skip."""

from collections.abc import Iterable
from typing import Any

from rmsl_cli.report.against import Comparison
from rmsl_cli.report.boxes import curves
from rmsl_cli.report.escape import csv_text
from rmsl_cli.report.significance import Basis, tests_notes
from rmsl_cli.report.summary import Summary
from rmsl_cli.report.values import Value, distinct, grouped, label, unit
from rmsl_cli.report.words import sentence

_OF_COMPARISON = ("effect", "low", "high", "p", "p_holm")
_BESIDE_THE_MEAN = ("sd", "p_value", "published", "difference", *_OF_COMPARISON)


def to_csv(summary: Summary) -> str:
    """A table in its own layout; a figure with a row for each point."""
    layouts = {"table": _table, "ranks": _ranks, "claims": _claims, "convergence": _curves}
    layouts |= {"classes": _table, "examples": _examples}
    return csv_text(layouts.get(summary.exhibit.kind, _points)(summary))


def _rounded(number: float | None) -> str | None:
    return None if number is None else f"{number:.6g}"


def _fields(summary: Summary, value: Value) -> dict[str, Any]:
    fields = {
        "mean": _rounded(value.mean),
        "sd": _rounded(value.deviation),
        "seeds": len(value.by_seed),
        "status": value.status,
        "best": int(value.best),
        "p_value": _rounded(value.p_value),
        "chance": _rounded(value.chance),
        "published": value.published and _rounded(value.published.value),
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
        if effect.basis is not Basis.NONE:
            numbers["low"], numbers["high"] = effect.interval()
    return {name: _rounded(numbers.get(name)) for name in _OF_COMPARISON}


def _note(summary: Summary, values: list[Value]) -> str:
    notes = [f"{value.status.capitalize()}: {value.reason}" for value in values if value.reason]
    notes += [f"Published: {value.published.citation}" for value in values if value.published]
    tests = [value.lead for value in values if value.lead]
    tests += [each.effect for each in map(summary.comparison_of, values) if each]
    notes += tests_notes(test for test in tests if test.basis in (Basis.IMAGES, Basis.SEEDS_ONLY))
    return " ".join([*summary.data_notes, *summary.caveats, *map(sentence, distinct(notes))])


def _joined(texts: Iterable[object]) -> str:
    return "; ".join(distinct(str(text) for text in texts if text not in (None, "")))


def _table(summary: Summary) -> list[list[Any]]:
    """The means come first, as in the printed table; a gap holds its status, never a number."""
    columns = distinct(value.column for value in summary.values)
    filled = {
        (name, value.column)
        for value in summary.values
        for name, field in _fields(summary, value).items()
        if field is not None
    }
    extras = [(name, c) for name in _BESIDE_THE_MEAN for c in columns if (name, c) in filled]
    rows: list[list[Any]] = [
        [
            *("dataset", "panel", summary.exhibit.row_label or "row", *map(label, columns)),
            *(f"{label(column)} {name}" for name, column in extras),
            *("best", "measure", "unit", "seeds", "chance", "note"),
        ]
    ]
    for panel, values in summary.panels.items():
        for row, group in grouped(values, lambda value: value.row).items():
            at = {value.column: _fields(summary, value) for value in group}
            rows.append(
                [
                    *(_joined(value.dataset for value in group), panel, label(row)),
                    *(at[c]["mean"] or at[c]["status"] if c in at else None for c in columns),
                    *(at[c][name] if c in at else None for name, c in extras),
                    _joined(label(value.column) for value in group if value.best),
                    _joined(value.measure for value in group),
                    _joined(unit(value.measure) for value in group),
                    _joined(fields["seeds"] or None for fields in at.values()),
                    _joined(fields["chance"] for fields in at.values()),
                    _note(summary, group),
                ]
            )
    return _with_cited(rows, summary) if summary.cited else rows


def _with_cited(rows: list[list[Any]], summary: Summary) -> list[list[Any]]:
    """Published values get columns of their own, so that none stands in a column of ours."""
    measures = {label(value.column): value.measure for value in summary.values}
    header = [*rows[0][:-1], *(f"{column} published" for column in measures), "note"]
    ours = [[*row[:-1], *[None] * len(measures), row[-1]] for row in rows[1:]]
    theirs = [
        [
            *(rows[1][0], "", cited.label, *[None] * (len(rows[0]) - 4)),
            *(cited.values.get(measure) for measure in measures.values()),
            sentence(f"Published: {cited.source}"),
        ]
        for cited in summary.cited
    ]
    return [header, *ours, *theirs]


def _ranks(summary: Summary) -> list[list[Any]]:
    header, *rows = _table(summary)
    added = ["mean_rank", "against", "wins", "ties", "losses", "friedman_p", "critical_difference"]
    rankings = {ranking.panel: ranking for ranking in summary.rankings}
    for row in rows:
        ranking, name = rankings[row[1]], row[2]
        row[-1:-1] = [
            *(_rounded(ranking.mean_ranks.get(name)), ranking.against),
            *ranking.outcomes.get(name, [None] * 3),
            *map(_rounded, (ranking.p_value, ranking.critical_difference)),
        ]
    return [[*header[:-1], *added, header[-1]], *rows]


def _claims(summary: Summary) -> list[list[Any]]:
    header = ["dataset", "claim", "verdict", "effect", "low", "high", "need", "seeds", "detail"]
    rows: list[list[Any]] = [[*header, "note"]]
    dataset, panels = _joined(value.dataset for value in summary.values), summary.panels
    for finding in summary.findings:
        effect = finding.effect
        numbers = effect.mean if effect else None, *(finding.interval or (None, None))
        rows.append(
            [
                *(dataset, finding.says, finding.verdict, *map(_rounded, numbers), finding.need),
                *(effect and effect.seeds, finding.detail),
                _note(summary, panels.get(finding.says, [])),
            ]
        )
    return rows


def _points(summary: Summary) -> list[list[Any]]:
    axes = ("y", "x") if summary.exhibit.kind == "surface" else ("series", "x")
    fields = list(_fields(summary, summary.values[0])) if summary.values else []
    rows: list[list[Any]] = [["dataset", "panel", *axes, "measure", "unit", *fields, "note"]]
    for value in summary.values:
        place = value.dataset, value.panel, label(value.row), label(value.column)
        numbers = value.measure, unit(value.measure), *_fields(summary, value).values()
        rows.append([*place, *numbers, _note(summary, [value])])
    return rows


def _examples(summary: Summary) -> list[list[Any]]:
    header = ["dataset", "panel", "photo", "true_tags", "method", "rank", "tag", "verdict", "note"]
    rows: list[list[Any]] = [header]
    note = _note(summary, summary.values)
    for example in summary.exhibit.examples:
        photo = [example.dataset, example.panel, example.name, "; ".join(example.true_tags)]
        for method, tags in example.predicted.items():
            for rank, tag in enumerate(tags, start=1):
                rows.append([*photo, method, rank, tag.name, tag.verdict, note])
    return rows


def _curves(summary: Summary) -> list[list[Any]]:
    rows: list[list[Any]] = [["dataset", "panel", "series", "iteration", "objective", "note"]]
    for panel, values in summary.panels.items():
        for name, value in curves(values).items():
            note = _note(summary, [value])
            points: list[Any] = list(enumerate(value.objective, start=1)) or [(None, None)]
            rows += [[value.dataset, panel, name, *point, note] for point in points]
    return rows
