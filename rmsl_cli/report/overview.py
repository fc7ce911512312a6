"""One table for records that come with no layout, such as those of several runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.captions import captioned
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.values import label


def _choices(record: Record) -> dict[str, Any]:
    """What a user decided. A search may choose other parameters for each seed."""
    params = record.params if record.tune == "none" else {}
    setting = {key: value for key, value in record.setting.items() if value is not None}
    return {"views": "+".join(record.views), "tune": record.tune, **setting, **params}


def overview(records: Sequence[Record]) -> Exhibit:
    """A panel a dataset, a column a labelled count, and a row a method and what sets it apart."""
    namesakes: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        namesakes.setdefault((record.dataset, record.method), []).append(record)
    entries: dict[tuple[str, str, str, int], list[Record]] = {}
    for (dataset, method), same in namesakes.items():
        choices = [_choices(record) for record in same]
        keys = dict.fromkeys(key for each in choices for key in each)
        differing = [key for key in keys if len({repr(each.get(key)) for each in choices}) > 1]
        name = same[0].label or method
        for record, own in zip(same, choices, strict=True):
            row = ", ".join([name, *(f"{key}={label(own.get(key))}" for key in differing)])
            count = record.labeled_per_class
            place, copy = (dataset, row, "all" if count == "all" else f"{count} per class"), 0
            # The same cell from two versions of the code or the data must not count as two seeds.
            while any(other.seed == record.seed for other in entries.get((*place, copy), [])):
                copy += 1
            entries.setdefault((*place, copy), []).append(record)
    filled = tuple(Entry(*place[:3], tuple(seeds)) for place, seeds in entries.items())
    return captioned(Exhibit("summary", "table", "Results", filled))


def ranks_of(table: Exhibit) -> Exhibit | None:
    """An overview's methods ranked over its datasets, if it has several of both."""
    datasets = {entry.panel for entry in table.entries}
    if len(datasets) < 2 or len({entry.row for entry in table.entries}) < 2:
        return None
    entries = tuple(
        replace(entry, panel=label(entry.column), column=entry.panel) for entry in table.entries
    )
    return replace(
        table, name="ranks", kind="ranks", title="Comparison over datasets", entries=entries
    )
