"""The exhibits of a whole run: a sweep's points in one table, and the figures that come unasked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rmsl_cli.config.config import Config
from rmsl_cli.config.layout import Layout, Planned, joined, layouts_of
from rmsl_cli.config.run_datasets import Datasets
from rmsl_cli.config.settings import RUN_RULES
from rmsl_cli.config.sweep_curves import MANY_KEYS, Curve, SweptEntry
from rmsl_cli.config.unused import warn_of_unused
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.limits import CELLS
from rmsl_cli.report.exhibit import CLASS_KINDS, COMPARED_KINDS, Exhibit
from rmsl_cli.report.values import label

# A plain run's table shows these on its axes.
_ON_AXES = ("method", "methods", "dataset", "datasets", "labeled_per_class", "labeled_fraction")
# These are a curve's series and panels, or what its points are averaged over.
_NOT_ON_CURVES = ("method", "methods", "dataset", "datasets", "measure", "seeds")


def plan(configs: Sequence[Config], datasets: Datasets) -> list[Layout]:
    """The layouts of all points of a sweep. Plain runs share one table; repeats are left out."""
    for key in configs[0].swept:
        if key in RUN_RULES or key.startswith("hydra"):
            raise InputError(f"{key} cannot be swept: the points of a sweep share it.")
    points, n_cells = [], 0
    for config in configs:
        points.append((config, own := layouts_of(config, datasets)))
        n_cells += sum(len(each.cells) for layout in own for each in layout.entries)
        # The points so far stand for the rest, so that the refusal comes at once.
        CELLS.check(n_cells / len(points) * len(configs), "the run")
    warn_of_unused(points, datasets)
    plain = [(config, own[0]) for config, own in points if not config.values["exhibits"]]
    layouts = list(_summaries(plain)) if plain else []
    for number, (config, own) in enumerate(points):
        if config.values["exhibits"]:
            layouts += [_numbered(layout, config, number) for layout in own]
    distinct: dict[Any, Layout] = {}
    # Of Tables I to III on one dataset, the one that the paper has for it stays.
    for layout in sorted(layouts, key=lambda layout: not layout.at_home):
        exhibit = layout.exhibit
        shown: tuple = (
            exhibit.kind,
            layout.entries,
            exhibit.pick,
            exhibit.n_photos,
            exhibit.n_tags,
        )
        if exhibit.kind in (*CLASS_KINDS, "examples"):
            shown += (exhibit.against, exhibit.focus)
        first = distinct.setdefault(shown, layout)
        if first is not layout:
            warn(f"{layout.exhibit.name} is left out: here it would repeat {first.exhibit.name}")
    kept = set(map(id, distinct.values()))
    layouts = [layout for layout in layouts if id(layout) in kept]
    return _with_against(layouts, configs[0].settings["against"])


def _names_to_compare(layout: Layout) -> list[str]:
    """The methods and rows that `against` may name in an exhibit."""
    if layout.exhibit.kind not in (*COMPARED_KINDS, *CLASS_KINDS, "ranks"):
        return []
    rows = [label(each.entry.row) for each in layout.entries]
    return [*rows, *(each.cells[0].method for each in layout.entries)]


def _with_against(layouts: list[Layout], against: object) -> list[Layout]:
    """The run's `against` replaces that of each exhibit which has such a method or row."""
    named = [_names_to_compare(layout) for layout in layouts]
    valid = [name for names in named for name in names]
    if against is not None and label(against) not in valid:
        raise unknown_name("method or row for against", label(against), valid)
    changed = []
    for layout, names in zip(layouts, named, strict=True):
        exhibit = layout.exhibit
        if against is not None and label(against) in names:
            exhibit = replace(exhibit, against=label(against))
        elif exhibit.against and exhibit.against not in names:
            cause = "it has no such method or row" if names else f"its kind is {exhibit.kind}"
            warn(f"against: {exhibit.against} has no effect on {exhibit.name}: {cause}")
        if exhibit.kind in CLASS_KINDS:
            rows = list(dict.fromkeys(label(each.entry.row) for each in layout.entries))
            if len(rows) == 1 and exhibit.kind == "gains":
                warn(f"{exhibit.name} is left out: a gain needs two methods")
                continue
            if exhibit.against not in names:
                exhibit = replace(exhibit, against=rows[-1])
        changed.append(replace(layout, exhibit=exhibit))
    if not changed:
        raise InputError(
            "nothing is left to show: a gain needs two methods; name them in methods=."
        )
    return changed


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _numbered(layout: Layout, config: Config, number: int) -> Layout:
    if not config.swept:
        return layout
    values = joined(*(f"{key}={_text(value)}" for key, value in config.swept.items()))
    name, title = f"{layout.exhibit.name}-{number}", f"{layout.exhibit.title} ({values})"
    return replace(layout, exhibit=replace(layout.exhibit, name=name, title=title))


def _concerns(key: str, each: Planned, config: Config) -> bool:
    """Whether a swept key is about this entry's method, or about every method."""
    is_parameter = key.startswith(("method.", "params."))
    return not is_parameter or key in config.pinned_params(each.place.method).values()


def _row(each: Planned, config: Config, hidden: Sequence[str] = ()) -> str:
    """The method, and the swept values that tell this entry from the others."""
    return joined(each.entry.row, *_swept_values(each, config, hidden))


def _swept_values(each: Planned, config: Config, hidden: Sequence[str]) -> list[str]:
    """Each swept key that concerns an entry and is on no axis, as key=value."""
    return [
        f"{key.removeprefix('method.')}={_swept_text(key, each, config)}"
        for key in config.swept
        if key not in (*_ON_AXES, *hidden) and _concerns(key, each, config)
    ]


def _swept_text(key: str, each: Planned, config: Config) -> str:
    """A parameter with no stated range may take 1.0 for a share and 1 for a count."""
    value, rules = config.swept[key], config.method(each.place.method).rules
    name = key.rpartition(".")[2]
    is_untyped = key.startswith(("method.", "params.")) and name in rules and rules[name] is None
    return repr(value) if is_untyped and isinstance(value, float) else _text(value)


def _summaries(points: Sequence[tuple[Config, Layout]]) -> Iterator[Layout]:
    entries = [(each, config) for config, layout in points for each in layout.entries]
    latex = {text: own for _, layout in points for text, own in layout.exhibit.latex.items()}
    exhibit = replace(points[0][1].exhibit, latex=latex)
    rows = tuple(dict.fromkeys(each.at(row=_row(each, config)) for each, config in entries))
    configs = [config for config, _ in points]
    has_many_keys = len(configs[0].swept) >= MANY_KEYS
    yield Layout(replace(exhibit, sort=has_many_keys), rows, with_convergence=True)
    if has_many_keys:
        for key in configs[0].swept:
            if key not in _NOT_ON_CURVES:
                yield _curve(exhibit, entries, key)

    numeric = [
        key
        for key in configs[0].swept
        if key != "seeds" and all(type(config.swept[key]) in (int, float) for config in configs)
    ]
    if len(numeric) in (1, 2):
        drawn = [_point(each, config, numeric) for each, config in entries]
        names = [key.removeprefix("method.") for key in numeric]
        x = [config.swept[numeric[-1]] for config in configs]
        figure = replace(
            exhibit,
            name="sensitivity",
            kind="lines" if len(numeric) == 1 else "surface",
            title=f"The effect of {' and '.join(names)}",
            row_label=names[0] if len(names) == 2 else "",
            column_label=names[-1],
            log_x=_spans_decades(x),
        )
        if kept := tuple(dict.fromkeys(each for each in drawn if each)):
            yield Layout(figure, kept)

    sources = {each.cells[0].source for each in rows}
    if len(sources) > 1 and len({each.entry.row for each in rows}) > 1:
        ranked = (each.at(panel=_setting(each), column=each.cells[0].source.name) for each in rows)
        title = "Comparison over datasets"
        yield Layout(replace(exhibit, name="ranks", kind="ranks", title=title), tuple(ranked))


def _curve(table: Exhibit, entries: Sequence[tuple[Planned, Config]], key: str) -> Curve:
    """The curve over one of many swept keys; bars, if its values are not numbers."""
    values = [config.swept[key] for _, config in entries]
    is_numeric = all(type(value) in (int, float) for value in values)
    points = []
    for each, config in entries:
        held = _swept_values(each, config, hidden=[key, "measure"])
        # A swept count of labels is on the curve's axis, and no longer a column of the table.
        column = "" if key in ("labeled_per_class", "labeled_fraction") else each.entry.column
        measure = _text(config.swept["measure"]) if "measure" in config.swept else ""
        place = config.swept[key] if is_numeric else _text(config.swept[key])
        panel = joined(each.entry.panel, column, measure)
        points.append(SweptEntry(each.at(panel=panel, column=place), tuple(held)))
    name = key.removeprefix("method.")
    figure = replace(
        table,
        name=f"sensitivity-{re.sub(r'[^A-Za-z0-9_]', '-', name)}",
        kind="lines" if is_numeric else "bars",
        title=f"The effect of {name}",
        column_label=name,
        log_x=is_numeric and _spans_decades(values),
    )
    return Curve.of(figure, points)


def _spans_decades(values: Sequence[float]) -> bool:
    return 0 < 20 * min(values) < max(values)


def _setting(each: Planned) -> str:
    """An entry's panel and column, less its dataset."""
    panel = each.entry.panel.removeprefix(each.cells[0].source.name).removeprefix(", ")
    return joined(panel, each.entry.column)


def _point(each: Planned, config: Config, keys: list[str]) -> Planned | None:
    """An entry as a point of a curve over one key, or of a heat map over two."""
    values, series = [config.swept[key] for key in keys], _row(each, config, keys)
    column = str(each.entry.column)
    column = "" if "labeled_per_class" in keys and column.endswith(" per class") else column
    column = "" if "labeled_fraction" in keys and column.endswith(" labelled") else column
    panel = joined(each.entry.panel, column)
    if len(keys) == 1:
        # A method that the key does not concern is a level line to compare with.
        return each.at(panel=panel, row=series, column=values[0])
    if not all(_concerns(key, each, config) for key in keys):
        return None
    return each.at(panel=joined(panel, series), row=values[0], column=values[1])
