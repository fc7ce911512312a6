"""The names that an exhibit's config leaves out: of its axes, its datasets and its methods."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.grouping import distinct
from rmsl_cli.report.text.units import measures_label
from rmsl_cli.report.text.words import label, listed, mentions

# The kinds that show something other than their entries' measure.
_VALUE_LABELS = {"convergence": "objective", "classes": "AP", "gains": "Gain in AP (% points)"}


def with_axis_labels(exhibit: Exhibit) -> Exhibit:
    """The exhibit with a name for each axis that has none, where one can be found."""
    measures = measures_label(entry.measure for entry in exhibit.entries)
    row_label = column_label = ""
    if exhibit.kind == "classes":
        row_label = "Class"
    elif exhibit.kind == "gains":
        column_label = "Class"
    elif exhibit.kind in ("lines", "bars", "surface"):
        entries = [entry for entry in exhibit.entries if entry.records]
        row_label = _axis_name([entry.row for entry in entries], entries)
        column_label = _axis_name([entry.column for entry in entries], entries)
    return replace(
        exhibit,
        row_label=exhibit.row_label or row_label,
        column_label=exhibit.column_label or column_label,
        value_label=exhibit.value_label or _VALUE_LABELS.get(exhibit.kind, measures),
    )


def _axis_name(ticks: list[str | float], entries: list[Entry]) -> str:
    """The parameter or setting whose value in each entry is that entry's tick, if there is one."""
    if not entries:
        return ""
    choices = [_choices(entry.records[0]) for entry in entries]
    for name in choices[0]:
        values = (label(own.get(name)) for own in choices)
        if all(value == label(tick) for value, tick in zip(values, ticks, strict=True)):
            return name
    return ""


def _choices(record: Record) -> dict[str, Any]:
    return record.params | record.setting | {"labelled images per class": record.labeled_per_class}


def title_with_datasets(exhibit: Exhibit) -> str:
    """The title, followed by the datasets unless it names them."""
    title = exhibit.title.rstrip(". ")
    datasets = distinct(record.dataset for record in exhibit.records)
    if all(mentions(title, name) for name in datasets):
        return title
    noun = "dataset" if len(datasets) == 1 else "datasets"
    return f"{title} ({noun}: {listed(datasets, 6)})"


def method_labels(values: Sequence[Value], records: Sequence[Record]) -> dict[str, str]:
    """What notes call each method.

    Where a record has no label, a row or a panel may spell its name, as "CCA-LS" does cca_ls.
    """
    labels = {}
    for name in distinct(str(name) for value in values for name in (value.panel, value.row)):
        # Details follow a method's name after a comma or in brackets.
        stem = re.split(r", | \(", name)[0]
        labels[re.sub("[ -]", "_", stem.lower())] = stem
    return labels | {record.method: record.label for record in records if record.label}
