"""Whether `average` and `quoted` fit the tables that they are set for, checked before training."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.errors import InputError, warn
from rmsl_cli.experiment.layout import Layout, Planned
from rmsl_cli.report.analysis.averages import AVERAGE
from rmsl_cli.report.exhibit import AVERAGED_KINDS
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.quoted import Quoted, read_quoted
from rmsl_cli.report.text.units import direction, measures_label, unit
from rmsl_cli.report.text.words import counted, label, listed

_MOST_NAMES = 12


class _MisfitError(Exception):
    """Says why a table cannot take a key."""


def with_fitting_keys(layouts: list[Layout], config: Config) -> list[Layout]:
    """The layouts, with each quoted row in its panel."""
    settings = config.run_settings
    layouts = _fitted(layouts, "average", settings.average, AVERAGED_KINDS, _checked_average)
    of_run = read_quoted(settings.quoted, "quoted")
    return _fitted(layouts, "quoted", of_run, ("table",), _placed_rows)


def _fitted(
    layouts: list[Layout],
    key: str,
    of_run: Any,
    kinds: Sequence[str],
    fit: Callable[[Layout], Any],
) -> list[Layout]:
    """An exhibit's own value must fit it. The run's must fit some table, and spares the others."""
    fitted = []
    misfits = {}
    is_taken = False
    for layout in layouts:
        exhibit = layout.exhibit
        given = getattr(exhibit, key)
        value = type(given)()
        if given and exhibit.kind in kinds:
            try:
                value = fit(layout)
                is_taken = is_taken or given == of_run
            except _MisfitError as cause:
                if given != of_run:
                    raise InputError(f"{key} does not fit {exhibit.name}: {cause}.") from None
                misfits[exhibit.name] = cause
        fitted.append(replace(layout, exhibit=replace(exhibit, **{key: value})))
    for name, reason in misfits.items():
        if not is_taken:
            raise InputError(f"{key} does not fit the table {name}: {reason}.")
        warn(f"{key} has no effect on {name}: {reason}")
    if of_run and not is_taken:
        warn(f"{key} has no effect: this run has no table that takes it")
    return fitted


def _panels(layout: Layout) -> dict[str, list[Planned]]:
    return grouped(layout.entries, lambda each: each.entry.panel)


def _columns(panel: list[Planned]) -> list[str]:
    return [label(column) for column in distinct(each.entry.column for each in panel)]


def _checked_average(layout: Layout) -> bool:
    for panel in _panels(layout).values():
        if AVERAGE in _columns(panel):
            raise _MisfitError(f"it has a column {AVERAGE} already; give that another label")
        for row in grouped(panel, lambda each: each.entry.row).values():
            measures = [each.entry.measure for each in row]
            if len({(unit(measure), direction(measure)) for measure in measures}) > 1:
                raise _MisfitError(
                    f"its columns ({measures_label(measures)}) differ in their unit, or in whether "
                    "more is better. Leave out average, or show only measures that are alike"
                )
    return True


def _placed_rows(layout: Layout) -> tuple[Quoted, ...]:
    panels = _panels(layout)
    return tuple(_placed(row, panels) for row in layout.exhibit.quoted)


def _placed(row: Quoted, panels: dict[str, list[Planned]]) -> Quoted:
    if not row.panel and len(panels) == 1:
        row = row._replace(panel=next(iter(panels)))
    if row.panel not in panels:
        titles = listed((f"'{title}'" for title in panels), _MOST_NAMES)
        raise _MisfitError(f"the row {row.label} needs a `panel` that is one of {titles}")
    columns = _columns(panels[row.panel])
    if len(row.values) != len(columns):
        raise _MisfitError(
            f"the row {row.label} has {counted(len(row.values), 'value')} for "
            f"{counted(len(columns), 'column')} ({listed(columns, _MOST_NAMES, '; ')}). Give one "
            "for each, with null for a blank"
        )
    return row
