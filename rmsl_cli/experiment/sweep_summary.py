"""The one table of a plain run or of its sweep, and the figures and ranks that come with it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rmsl_cli.config.config import Config
from rmsl_cli.experiment.axes import MISSING_KEYS
from rmsl_cli.experiment.exhibit_spec import column_heading, keys_in_columns
from rmsl_cli.experiment.layout import Layout, Planned, PlannedPoint
from rmsl_cli.experiment.sweep_curves import MANY_KEYS, Curve, CurvePoint
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.text.words import in_words, joined

# A plain run's table shows these on its axes.
_ON_AXES = ("method", "methods", "dataset", "datasets", "labeled_per_class", "labeled_fraction")
# These say what the problem is. A sweep over any other key tries out ways of solving it.
_NO_CHOICE = (
    *_ON_AXES,
    *MISSING_KEYS,
    "measure",
    "seeds",
    "n_train",
    "top_classes",
    "split",
    "test_fraction",
    "label_noise",
    "noise_kind",
    "single_positive",
    "scored_on",
)
# These are a curve's series and panels, or what its points are averaged over.
_NOT_ON_CURVES = ("method", "methods", "dataset", "datasets", "measure", "seeds")
# An axis is logarithmic if its largest value is more than this many times its smallest.
_LOG_RATIO = 20


class _PointEntry(NamedTuple):
    """An entry of one point's own table, and that point's config."""

    planned: Planned
    config: Config

    def depends_on(self, key: str) -> bool:
        """Whether a swept key is about this entry's method, or about every method."""
        if not _is_parameter(key):
            return True
        return key in self.config.pinned_params(self.planned.place.method).values()

    def swept_values(self, hidden: Sequence[str] = ()) -> list[str]:
        """As key=value, each swept key that it depends on and that no axis shows."""
        return [
            f"{_short(key)}={self._swept_text(key)}"
            for key in self.config.swept
            if key not in _ON_AXES and key not in hidden and self.depends_on(key)
        ]

    def row(self, hidden: Sequence[str] = ()) -> str:
        """The method, and the swept values that tell this entry from the others."""
        return joined(self.planned.entry.row, *self.swept_values(hidden))

    def panel_in_figure(self, keys: Sequence[str]) -> str:
        """The table's panel and column, unless the figure over `keys` has that as its axis."""
        entry = self.planned.entry
        in_columns = keys_in_columns(self.config)
        if not in_columns:
            return joined(entry.panel, entry.column)
        on_axes = [key for key in keys if not isinstance(self.config.swept[key], list)]
        settings = self.planned.place.settings
        others = {key: settings.value_of(key)[0] for key in in_columns if key not in on_axes}
        return joined(entry.panel, column_heading(others))

    def in_figure(self, keys: Sequence[str], **labels: Any) -> Planned:
        """The entry in a figure. No paper has a value for each point, unless these are counts."""
        if list(keys) != ["labeled_per_class"]:
            labels["published_as"] = ""
        return self.planned.at(**labels)

    def _swept_text(self, key: str) -> str:
        value = self.config.swept[key]
        rules = self.config.method(self.planned.place.method).rules
        name = key.rpartition(".")[2]
        has_no_rule = _is_parameter(key) and name in rules and rules[name] is None
        # Such a parameter may take 1.0 for a share and 1 for a count.
        return repr(value) if has_no_rule and isinstance(value, float) else value_text(value)


def summary_layouts(points: Sequence[PlannedPoint]) -> list[Layout]:
    """From each point's own table: any figures of the sweep, one table of it, and any ranks."""
    if not points:
        return []
    tables = [table for point in points for table in point.layouts]
    entries = [_PointEntry(each, point.config) for point in points for each in point.entries]
    latex: dict[str, str] = {}
    for table in tables:
        latex |= table.exhibit.latex
    exhibit = replace(tables[0].exhibit, latex=latex)
    swept = list(points[0].config.swept)
    has_many_keys = len(swept) >= MANY_KEYS
    if swept:
        is_choice = any(key not in _NO_CHOICE for key in swept)
        exhibit = replace(exhibit, title=f"Sweep over {sweep_name(swept)}", is_sweep=is_choice)

    rows = tuple(dict.fromkeys(each.planned.at(row=each.row()) for each in entries))
    layouts: list[Layout] = []
    if has_many_keys:
        layouts += [_curve(exhibit, entries, key) for key in swept if key not in _NOT_ON_CURVES]
    numeric = [key for key in swept if key != "seeds" and _is_numeric(key, entries)]
    if len(numeric) in (1, 2):
        sensitivity = _sensitivity(exhibit, entries, numeric)
        if sensitivity.entries:
            layouts.append(sensitivity)
    layouts.append(Layout(replace(exhibit, sort=has_many_keys), rows, with_convergence=not swept))
    n_datasets = len({each.cells[0].source for each in rows})
    n_rows = len({each.entry.row for each in rows})
    if n_datasets > 1 and n_rows > 1:
        layouts.append(_ranks(exhibit, rows))
    return layouts


def sweep_name(swept: Iterable[str]) -> str:
    """The swept keys in words, such as "mu and p"."""
    return in_words([_short(key) for key in swept])


def value_text(value: Any) -> str:
    """A swept value as labels show it."""
    if isinstance(value, list):
        return f"[{','.join(map(value_text, value))}]"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _sensitivity(table: Exhibit, entries: Sequence[_PointEntry], keys: list[str]) -> Layout:
    """The curves over one numeric key, or the heat maps over two."""
    is_heat_map = len(keys) == 2
    drawn = []
    for each in entries:
        values = [each.config.swept[key] for key in keys]
        panel = each.panel_in_figure(keys)
        series = each.row(hidden=keys)
        if not is_heat_map:
            # A method that does not depend on the key is a level line to compare with.
            drawn.append(each.in_figure(keys, panel=panel, row=series, column=values[0]))
        elif all(each.depends_on(key) for key in keys):
            y, x = values
            drawn.append(each.in_figure(keys, panel=joined(panel, series), row=y, column=x))
    names = [_short(key) for key in keys]
    figure = replace(
        table,
        name="sensitivity",
        kind="surface" if is_heat_map else "lines",
        title=f"The effect of {in_words(names)}",
        row_label=names[0] if is_heat_map else "",
        column_label=names[-1],
        log_x=_needs_log_axis(keys[-1], entries),
    )
    return Layout(figure, tuple(dict.fromkeys(drawn)))


def _curve(table: Exhibit, entries: Sequence[_PointEntry], key: str) -> Curve:
    """The curve over one of many swept keys; bars, if its values are not numbers."""
    is_numeric = _is_numeric(key, entries)
    points = []
    for each in entries:
        swept = each.config.swept
        panel = each.panel_in_figure([key])
        if "measure" in swept:
            panel = joined(panel, value_text(swept["measure"]))
        x = swept[key] if is_numeric else value_text(swept[key])
        held = each.swept_values(hidden=[key, "measure"])
        points.append(CurvePoint(each.in_figure([key], panel=panel, column=x), tuple(held)))
    name = _short(key)
    figure = replace(
        table,
        name=f"sensitivity-{re.sub(r'[^A-Za-z0-9_]', '-', name)}",
        kind="lines" if is_numeric else "bars",
        title=f"The effect of {name}",
        column_label=name,
        log_x=is_numeric and _needs_log_axis(key, entries),
    )
    return Curve.of(figure, points)


def _ranks(table: Exhibit, rows: Sequence[Planned]) -> Layout:
    """The rows ranked over the datasets, with a panel for each other setting."""
    ranked = []
    for each in rows:
        dataset = each.cells[0].source.name
        panel = each.entry.panel.removeprefix(dataset).removeprefix(", ")
        ranked.append(each.at(panel=joined(panel, each.entry.column), column=dataset))
    exhibit = replace(table, name="ranks", kind="ranks", title="Comparison over datasets")
    return Layout(exhibit, tuple(ranked))


def _is_parameter(key: str) -> bool:
    return key.startswith(("method.", "params."))


def _short(key: str) -> str:
    return key.removeprefix("method.")


def _is_numeric(key: str, entries: Sequence[_PointEntry]) -> bool:
    # Not isinstance, to which true and false are numbers.
    return all(type(each.config.swept[key]) in (int, float) for each in entries)


def _needs_log_axis(key: str, entries: Sequence[_PointEntry]) -> bool:
    values = [each.config.swept[key] for each in entries]
    return min(values) > 0 and max(values) > _LOG_RATIO * min(values)
