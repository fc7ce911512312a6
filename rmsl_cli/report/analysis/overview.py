"""One table for records that come with no layout, such as those of several runs."""

from collections.abc import Mapping, Sequence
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


def _protocol(record: Record) -> dict[str, Any]:
    setting = {key: value for key, value in record.setting.items() if value is not None}
    return {"views": "+".join(record.views), "tune": record.tune, **setting}


def _differing(choices: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = distinct(key for own in choices for key in own)
    return [key for key in keys if len({repr(own.get(key)) for own in choices}) > 1]


def _given_keys(untuned: Sequence[Record]) -> list[str]:
    """The parameters that differ, but for those that a dataset's config sets for each count."""
    if any(record.tuning.get("source") != "dataset" for record in untuned):
        return _differing([record.params for record in untuned])
    alike = grouped(untuned, lambda record: (repr(_protocol(record)), record.labeled_per_class))
    return distinct(key for same in alike.values() for key in _differing([r.params for r in same]))


def _variant_keys(searched: Sequence[Record]) -> list[str]:
    """The parameters that tell apart searched records of one setting and seed, such as fusion.

    A record does not say which a user fixed. Those take the same values for every seed and count.
    """
    rivals = grouped(searched, lambda r: (repr(_protocol(r)), r.labeled_per_class, r.seed))
    groups = [[r.params for r in same] for same in rivals.values() if len(same) > 1]
    keys = [
        key
        for key in (_differing(groups[0]) if groups else [])
        if len({frozenset(repr(params.get(key)) for params in group) for group in groups}) == 1
    ]
    # With one seed, the numbers that two searches chose pass that test too.
    return [key for key in keys if isinstance(groups[0][0].get(key), str | bool)] or keys


def _rows(records: Sequence[Record]) -> list[str]:
    """The row of each of one method's records: its name, and the choices that vary among them."""
    name = records[0].label or records[0].method
    of_protocol = _differing([_protocol(record) for record in records])
    given = _given_keys([record for record in records if record.tune == "none"])
    variants = _variant_keys([record for record in records if record.tune != "none"])

    def row(record: Record) -> str:
        shown = {key: _protocol(record).get(key) for key in of_protocol}
        for key in given if record.tune == "none" else variants:
            shown[key] = record.params.get(key)
        return ", ".join([name, *(f"{key}={label(value)}" for key, value in shown.items())])

    return [row(record) for record in records]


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
