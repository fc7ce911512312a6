"""The last column of a table with `average: true`: each row's mean over the other columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np

from rmsl_cli.report.analysis.values import Value, mark_contests
from rmsl_cli.report.exhibit import AVERAGED_KINDS, Exhibit
from rmsl_cli.report.grouping import distinct, grouped

AVERAGE = "Average"


def averages_of(exhibit: Exhibit, values: Sequence[Value]) -> list[Value]:
    """One for each row. It competes only with averages over the same columns."""
    if not (exhibit.average and exhibit.kind in AVERAGED_KINDS):
        return []
    by_columns: dict[frozenset[str | float], list[Value]] = {}
    for panel in grouped(values, lambda value: value.panel).values():
        columns = frozenset(value.column for value in panel)
        rows = grouped(panel, lambda value: value.row).values()
        by_columns.setdefault(columns, []).extend(_average(row, len(columns)) for row in rows)
    for averages in by_columns.values():
        mark_contests(exhibit, averages)
    return [average for averages in by_columns.values() for average in averages]


def averages_note(exhibit: Exhibit, values: Sequence[Value]) -> Iterator[str]:
    """A warning, if averages stand under each other that are not over the same columns."""
    panels = grouped(values, lambda value: value.panel).values()
    if exhibit.average and len({frozenset(value.column for value in p) for p in panels}) > 1:
        yield "Averages of panels with different columns are not comparable."


def _average(row: list[Value], n_columns: int) -> Value:
    """The columns share their seeds, so each seed's mean over them is one observation."""
    first = row[0]
    dataset = ", ".join(distinct(value.dataset for value in row))
    shared_setting = {
        key: part
        for key, part in first.setting.items()
        if all(value.setting.get(key) == part for value in row)
    }
    blank = Value(
        panel=first.panel,
        row=first.row,
        column=AVERAGE,
        dataset=dataset,
        method=first.method,
        measure=first.measure,
        status="ok",
        reason="",
        by_seed={},
        problems={},
        published=None,
        objective=[],
        views=tuple(distinct(view for value in row for view in value.views)),
        setting=shared_setting,
        samples={},
    )
    # A mean over the columns that happen to be there would flatter the row.
    for value in row:
        if value.status != "ok":
            return replace(blank, status=value.status, reason=value.reason)
    if len(row) < n_columns:
        return replace(blank, status="missing", reason="the row lacks some of the columns")
    runs_by_seed = grouped(
        ((value, run) for value in row for run in value.samples), lambda pair: pair[1][1]
    )
    if any(len(runs) != n_columns for runs in runs_by_seed.values()):
        return replace(blank, status="missing", reason="the columns have different seeds")

    for seed, runs in runs_by_seed.items():
        sample = np.mean([value.samples[run] for value, run in runs], axis=0)
        blank.samples[dataset, seed] = sample
        blank.by_seed[dataset, seed] = float(sample[0])
        judged = sorted((str(value.column), value.problems[run]) for value, run in runs)
        blank.problems[dataset, seed] = repr(judged)
    means = list(blank.by_seed.values())
    return replace(blank, mean=fmean(means), deviation=stdev(means) if len(means) > 1 else None)
