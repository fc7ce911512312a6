"""One table for records that come with no layout, such as those of several runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.captions import captioned
from rmsl_cli.report.text.words import label


class _Slot(NamedTuple):
    """A place in the table. `copy` tells apart the entries that claim the same place."""

    panel: str
    row: str
    column: str
    copy: int = 0


def _choices(record: Record) -> dict[str, Any]:
    """What a user decided. A search may choose other parameters for each seed."""
    params = record.params if record.tune == "none" else {}
    setting = {key: value for key, value in record.setting.items() if value is not None}
    return {"views": "+".join(record.views), "tune": record.tune, **setting, **params}


def _rows(records: Sequence[Record]) -> list[str]:
    """The row of each of one method's records: its name, and the choices that vary among them."""
    name = records[0].label or records[0].method
    choices = [_choices(record) for record in records]
    keys = distinct(key for own in choices for key in own)
    differing = [key for key in keys if len({repr(own.get(key)) for own in choices}) > 1]
    return [
        ", ".join([name, *(f"{key}={label(own.get(key))}" for key in differing)]) for own in choices
    ]


def overview(records: Sequence[Record]) -> Exhibit:
    """A table with a panel for each dataset, a row for each method and a column for each count.

    A method that was run in several settings gets a row for each.
    """
    slots: dict[_Slot, list[Record]] = {}
    for same in grouped(records, lambda record: (record.dataset, record.method)).values():
        for record, row in zip(same, _rows(same), strict=True):
            count = record.labeled_per_class
            slot = _Slot(record.dataset, row, "all" if count == "all" else f"{count} per class")
            # The same cell from two versions of the code or the data must not count as two seeds.
            while any(other.seed == record.seed for other in slots.get(slot, [])):
                slot = slot._replace(copy=slot.copy + 1)
            slots.setdefault(slot, []).append(record)
    entries = tuple(
        Entry(slot.panel, slot.row, slot.column, tuple(seeds)) for slot, seeds in slots.items()
    )
    return captioned(Exhibit("summary", "table", "Results", entries))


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
