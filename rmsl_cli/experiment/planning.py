"""The exhibits of a whole run: those of every point of a sweep, each once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import RUN_KEYS
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.experiment.layout import Layout, PlannedPoint, layouts_of
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.sweep_summary import summary_layouts, value_text
from rmsl_cli.experiment.table_keys import with_fitting_keys
from rmsl_cli.experiment.unused import warn_of_unused
from rmsl_cli.report.exhibit import CLASS_KINDS, COMPARED_KINDS
from rmsl_cli.report.text.words import joined, label
from rmsl_cli.utils.limits import CELLS


def plan(configs: Sequence[Config], datasets: Datasets) -> list[Layout]:
    """The layouts of all points of a sweep. Plain runs share one table; repeats are left out."""
    for key in configs[0].swept:
        if key in RUN_KEYS or key.startswith("hydra"):
            raise InputError(f"{key} cannot be swept: the points of a sweep share it.")
    points = []
    n_cells = 0
    for config in configs:
        point = PlannedPoint(config, layouts_of(config, datasets))
        points.append(point)
        n_cells += sum(len(each.cells) for each in point.entries)
        # The points so far stand for the rest, so that the refusal comes at once.
        CELLS.check(n_cells / len(points) * len(configs), "the run")
    warn_of_unused(points, datasets)

    of_plain_runs = []
    of_experiments = []
    for number, point in enumerate(points):
        if point.config.values["exhibits"]:
            of_experiments += [_numbered(layout, point.config, number) for layout in point.layouts]
        else:
            of_plain_runs.append(point)
    layouts = _without_repeats(summary_layouts(of_plain_runs) + of_experiments)
    layouts = with_fitting_keys(layouts, configs[0])
    return _with_against(layouts, configs[0].run_settings.against)


def _numbered(layout: Layout, config: Config, number: int) -> Layout:
    """In a sweep, an exhibit has its point's number in its name and its values in its title."""
    if not config.swept:
        return layout
    values = joined(*(f"{key}={value_text(value)}" for key, value in config.swept.items()))
    exhibit = layout.exhibit
    exhibit = replace(exhibit, name=f"{exhibit.name}-{number}", title=f"{exhibit.title} ({values})")
    return replace(layout, exhibit=exhibit)


def _without_repeats(layouts: list[Layout]) -> list[Layout]:
    kept: dict[tuple, Layout] = {}
    # Of Tables I to III on one dataset, the one that the paper has for that dataset stays.
    at_home_first = sorted(layouts, key=lambda layout: not layout.at_home)
    for layout in at_home_first:
        first = kept.setdefault(_content(layout), layout)
        if first is not layout:
            warn(f"{layout.exhibit.name} is left out: here it would repeat {first.exhibit.name}")
    kept_ids = {id(layout) for layout in kept.values()}
    return [layout for layout in layouts if id(layout) in kept_ids]


def _content(layout: Layout) -> tuple:
    """All that decides what a layout shows."""
    exhibit = layout.exhibit
    content: list[Any] = [type(layout), exhibit.kind, layout.entries]
    content += [exhibit.notes, exhibit.average, exhibit.quoted]
    if exhibit.kind == "examples":
        content += [exhibit.pick, exhibit.n_photos, exhibit.n_tags]
    if exhibit.kind in (*CLASS_KINDS, "examples"):
        content += [exhibit.against, exhibit.focus]
    return tuple(content)


def _with_against(layouts: list[Layout], against: object) -> list[Layout]:
    """The run's `against` replaces that of each exhibit which has such a method or row."""
    wanted = None if against is None else label(against)
    valid = [name for layout in layouts for name in _names_to_compare(layout)]
    if wanted is not None and wanted not in valid:
        raise unknown_name("method or row for against", wanted, valid)
    kept = []
    for layout in layouts:
        exhibit = replace(layout.exhibit, against=_against_in(layout, wanted))
        if exhibit.kind == "gains" and len(_rows(layout)) == 1:
            warn(f"{exhibit.name} is left out: a gain needs two methods")
        else:
            kept.append(replace(layout, exhibit=exhibit))
    if not kept:
        raise InputError(
            "nothing is left to show: a gain needs two methods; name them in methods=."
        )
    return kept


def _against_in(layout: Layout, wanted: str | None) -> str:
    """The run's `against` if the exhibit has it; else its own; for gains, else its last row."""
    exhibit = layout.exhibit
    names = _names_to_compare(layout)
    if wanted is not None and wanted in names:
        return wanted
    if exhibit.against in names:
        return exhibit.against
    if exhibit.against:
        cause = "it has no such method or row" if names else f"its kind is {exhibit.kind}"
        warn(f"against: {exhibit.against} has no effect on {exhibit.name}: {cause}")
    return _rows(layout)[-1] if exhibit.kind in CLASS_KINDS else exhibit.against


def _names_to_compare(layout: Layout) -> list[str]:
    """The rows and methods that `against` may name in an exhibit."""
    if layout.exhibit.kind not in (*COMPARED_KINDS, *CLASS_KINDS, "ranks"):
        return []
    return _rows(layout) + [each.cells[0].method for each in layout.entries]


def _rows(layout: Layout) -> list[str]:
    return list(dict.fromkeys(label(each.entry.row) for each in layout.entries))
