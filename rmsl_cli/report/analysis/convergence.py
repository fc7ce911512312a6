"""The convergence plot that goes with a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.grouping import Item, grouped
from rmsl_cli.report.text.words import joined, label

_MOST_CURVES = 6
_MOST_PANELS = 12


def convergence_plots(table: Exhibit) -> Iterator[Exhibit]:
    """One figure, if the table has RMSL fits, with a panel for each setting and its seeds.

    With too many settings for that, those of one view set share a panel, on their first seed.
    """
    settings = _rmsl_settings(table)
    if not settings:
        return
    if len(settings) <= _MOST_PANELS:
        curves = list(_panel_for_each_setting(settings))
        caption = ""
    else:
        curves = list(_panel_for_each_view_set(settings))
        share = "each" if len(curves) == len(settings) else len(curves)
        caption = f"The first seed of {share} of the table's {len(settings)} RMSL settings."
    yield Exhibit(
        name="convergence" if table.name == "summary" else f"{table.name}-convergence",
        kind="convergence",
        title="Convergence of RMSL",
        entries=tuple(curves),
        caption=caption,
    )


def _rmsl_settings(table: Exhibit) -> list[Entry]:
    """The entries that have RMSL fits, with only those records."""
    settings: dict[object, Entry] = {}
    for entry in table.entries:
        fits = tuple(filter(_is_rmsl, entry.records))
        if fits:
            # Entries that differ only in their measure show the same fits.
            settings.setdefault(fits[0].key or id(fits[0]), replace(entry, records=fits))
    return list(settings.values())


def _panel_for_each_setting(settings: list[Entry]) -> Iterator[Entry]:
    for title, entry in zip(_names(settings), settings, strict=True):
        for record in entry.records[:_MOST_CURVES]:
            yield Entry(title, f"seed {record.seed}", "", (record,))


def _panel_for_each_view_set(settings: list[Entry]) -> Iterator[Entry]:
    panels = _spread(list(grouped(settings, _view_set).values()), _MOST_PANELS)
    titles = _differences([_view_set(panel[0]) for panel in panels])
    for title, panel in zip(titles, panels, strict=True):
        named = list(zip(_names(panel), panel, strict=True))
        for name, entry in _spread(named, _MOST_CURVES):
            yield Entry(title, name, "", entry.records[:1])


def _is_rmsl(record: Record) -> bool:
    """Whether it is a fit of RMSL or a variant, under any name."""
    estimator = record.provenance.get("estimator", record.method)
    return "rmsl" in estimator.lower() and bool(record.objective)


def _view_set(entry: Entry) -> tuple[str, ...]:
    record = entry.records[0]
    return record.dataset, record.method, "+".join(record.views)


def _names(entries: Sequence[Entry]) -> list[str]:
    return _differences([(e.panel, label(e.row), label(e.column)) for e in entries])


def _differences(names: Sequence[tuple[str, ...]]) -> list[str]:
    """Each name without the parts that all of them share."""
    by_position = enumerate(zip(*names, strict=True))
    differing = [position for position, parts in by_position if len(set(parts)) > 1]
    return [joined(*(name[position] for position in differing)) for name in names]


def _spread(items: list[Item], most: int) -> list[Item]:
    """At most `most` items, evenly spaced from the first to the last."""
    if len(items) <= most:
        return items
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]
