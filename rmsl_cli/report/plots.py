"""One panel of each kind of figure. Series differ by mark, dash or hatch as well as by colour."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from rmsl_cli.report.escape import plain
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grid import curves
from rmsl_cli.report.summary import chance_levels, names_its_unit, shortened
from rmsl_cli.report.values import Value, distinct, grouped, label, number, unit

_INKS = (
    *("#0b4f9e", "#d55e00", "#00875f", "#111111", "#b5489b", "#c99700", "#3ba3d9"),
    *("#7a2e0e", "#6f6f6f", "#5b2a9d", "#6b9a1f", "#d81b3c", "#0d6670", "#a0785a"),
)
_MARKS = "os^vDPX*<>phd8"
_DASHES = ("-", (0, (5, 2)), (0, (5, 1.5, 1, 1.5)), (0, (2, 1.2)))
_FILLS = (
    *("#3465a4", "#f6c28b", "#6fbfa7", "#ffffff", "#c77cb5", "#f5e663"),
    *("#8ec5ea", "#c9794f", "#e4e4e4", "#8f7fd1", "#cde6a5", "#e86a6a"),
)
_HATCHES = ("", "////", "", "....", "\\\\\\\\", "||||", "xxxx", "----", "", "++++", "ooo", "//")
_CHANCE: dict[str, Any] = {"color": "0.2", "gapcolor": "white", "linestyle": ":", "zorder": 3}
_OPEN_MARK: dict[str, Any] = {"linestyle": "", "markerfacecolor": "white", "zorder": 4}
_MAX_TICK_LENGTH = 24
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Legend:
    """What the panels of one figure share: a series has one style in all of them."""

    def __init__(self) -> None:
        self.series: dict[str, Any] = {}
        self.references: dict[str, Artist] = {}
        self._order: dict[str, int] = {}

    def index(self, name: str) -> int:
        return self._order.setdefault(name, len(self._order))

    def line_style(self, name: str) -> dict[str, Any]:
        index = self.index(name)
        mark = _MARKS[(index + index // len(_MARKS)) % len(_MARKS)]
        return {
            "color": _INKS[index % len(_INKS)],
            "marker": mark,
            "markersize": 6.5 if mark == "*" else 4.5,
            "linestyle": _DASHES[index % len(_DASHES)],
        }


def draw_lines(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A curve for each row, broken at gaps."""
    x_of = _x_axis(axes, distinct(value.column for value in values), exhibit.log_x)
    for row, group in grouped(values, lambda value: value.row).items():
        group.sort(key=lambda value: x_of[value.column])
        style = legend.line_style(label(row))
        x, (means, deviations) = [x_of[value.column] for value in group], _heights(group)
        (legend.series[label(row)],) = axes.plot(x, means, **style)
        axes.errorbar(
            x, means, deviations, fmt="none", ecolor=style["color"], lw=0.7, capsize=1.5, alpha=0.6
        )
        if points := _published_points(group, x):
            (legend.references["published (open marks)"],) = axes.plot(
                *points, **style | _OPEN_MARK
            )
    _value_axis(axes, values, exhibit)
    _chance_lines(axes, values, x_of, legend)


def draw_bars(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A group of bars for each column; a gap is named where its bar would stand."""
    x_of = _categories(axes, distinct(value.column for value in values))
    series = grouped(values, lambda value: value.row)
    width = 0.84 / len(series)
    _value_axis(axes, values, exhibit)
    for place, (row, group) in enumerate(series.items()):
        index = legend.index(label(row))
        x = [x_of[value.column] + (place - (len(series) - 1) / 2) * width for value in group]
        means, deviations = _heights(group)
        legend.series[label(row)] = axes.bar(
            x,
            means,
            width,
            facecolor=_FILLS[index % len(_FILLS)],
            hatch=_HATCHES[(index + index // len(_HATCHES)) % len(_HATCHES)],
            edgecolor="0.15",
            linewidth=0.5,
        )
        axes.errorbar(x, means, deviations, fmt="none", ecolor="black", lw=0.7, capsize=1.2)
        for at, value in zip(x, group, strict=True):
            if value.mean is None:
                foot = axes.get_xaxis_transform()
                axes.text(at, 0.02, value.status, transform=foot, rotation=90, ha="center", size=6)
        if points := _published_points(group, x):
            (legend.references["published"],) = axes.plot(
                *points, marker="D", markersize=4, color="black", **_OPEN_MARK
            )
    axes.set_xlim(-0.5, len(x_of) - 0.5)
    _chance_lines(axes, values, x_of, legend)


def draw_surface(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A shaded cell with its value for each pair of parameters; the best is framed."""
    x_of = _categories(axes, _ascending([value.column for value in values]))
    rows = _ascending([value.row for value in values])
    axes.set_yticks(range(len(rows)), _tick_labels(rows))
    axes.set_ylabel(axis_label(exhibit.row_label))
    heights = np.full((len(rows), len(x_of)), np.nan)
    for value, mean in zip(values, _heights(values)[0], strict=True):
        heights[rows.index(value.row), int(x_of[value.column])] = mean
    edges = np.arange(len(x_of) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    mesh = axes.pcolormesh(*edges, heights, cmap="YlGnBu", edgecolors="face", linewidth=0.3)
    scale = axes.inset_axes((1.02, 0, 0.035, 1))
    axes.figure.colorbar(mesh, cax=scale, label=_value_label(values, exhibit))
    low, high = mesh.get_clim()
    size = min(7.5, 52 / len(x_of))
    top = max((value.mean for value in values if value.best and value.mean), default=None)
    for value in values:
        x, y = x_of[value.column], rows.index(value.row)
        if value.mean is None:
            axes.text(x, y, value.status, ha="center", va="center", size=size - 1.5, color="0.3")
            continue
        ink = "white" if value.mean > low + 0.6 * (high - low) else "black"
        axes.text(x, y, f"{value.mean:.1f}", ha="center", va="center", size=size, color=ink)
        if value.mean == top:
            frame = Rectangle((x - 0.45, y - 0.45), 0.9, 0.9, fill=False, ec="#ff9d42", lw=1.8)
            legend.references["best"] = axes.add_patch(frame)
    axes.grid(False)


def draw_convergence(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """The objective against the iteration, on a log axis when it spans decades."""
    named = {name: np.array(value.objective) for name, value in curves(values).items()}
    drawn = [curve for curve in named.values() if len(curve)]
    y_label = "objective" if exhibit.value_label == "MAP" else exhibit.value_label
    if _lie_apart(drawn):
        y_label += " / its last value"
        for curve in drawn:
            curve /= curve[-1]
    for name, curve in named.items():
        style = legend.line_style(name)
        style["markevery"] = max(1, max(map(len, named.values())) // 12)
        (legend.series[name],) = axes.plot(range(1, len(curve) + 1), curve, **style)
    if drawn and 0 < 20 * min(map(min, drawn)) < max(map(max, drawn)):
        _log_scale(axes, "y")
    else:
        axes.ticklabel_format(axis="y", useOffset=False)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.set_ylabel(axis_label(y_label))


def _lie_apart(objectives: list[Any]) -> bool:
    """Whether fits of different problems would look flat on one scale.

    Two curves are left as they are: they compare solvers, and the gap between them matters.
    """
    ends = [objective[-1] for objective in objectives]
    return len(ends) > 2 and min(ends) > 0 and np.ptp(ends) > max(map(np.ptp, objectives))


def axis_label(text: str) -> str:
    """Text on lines that are short enough for a panel's side."""
    return textwrap.fill(plain(text), 36, max_lines=3)


def _heights(values: list[Value]) -> tuple[Any, Any]:
    """Means and deviations, NaN where there is none."""
    means, deviations = np.array([(v.mean, v.deviation) for v in values], dtype=float).T
    return means, deviations


def _published_points(values: list[Value], x: list[float]) -> list[tuple[float, ...]]:
    points = ((at, v.published.value) for at, v in zip(x, values, strict=True) if v.published)
    return list(zip(*points, strict=True))


def _numbers(names: Sequence[str | float]) -> list[float]:
    """The names in ascending order if all are numbers, else nothing."""
    numbers = [name for name in names if not isinstance(name, str)]
    return sorted(set(numbers)) if len(numbers) == len(names) else []


def _ascending(names: Sequence[str | float]) -> list[str | float]:
    ordered: Sequence[str | float] = _numbers(names) or names
    return distinct(ordered)


def _power_of_ten(x: float) -> str | None:
    if x <= 0 or not math.isclose(exponent := math.log10(x), round(exponent), abs_tol=1e-9):
        return None
    return "10" + str(round(exponent)).translate(_SUPERSCRIPTS)


def _tick_labels(names: Sequence[str | float]) -> list[str]:
    powers = [None if isinstance(name, str) else _power_of_ten(name) for name in names]
    use_powers = any(not 0.01 <= x <= 1000 for x in _numbers(names) if x)
    return [
        power if power and use_powers else shortened(plain(label(name)), _MAX_TICK_LENGTH)
        for name, power in zip(names, powers, strict=True)
    ]


def _categories(axes: Axes, names: Sequence[str | float]) -> dict[str | float, float]:
    labels = _tick_labels(names)
    is_crowded = len(labels) * max(map(len, labels)) > 42
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), labels, **(slant if is_crowded else {}))
    return {name: place for place, name in enumerate(names)}


def _x_axis(axes: Axes, names: list[str | float], log: bool) -> dict[str | float, float]:
    """Where each column stands. Ticks are at the columns unless they would touch."""
    numbers = _numbers(names)
    if len(numbers) < 2 or (log and numbers[0] <= 0):
        return _categories(axes, _ascending(names))
    steps = np.diff(numbers)
    # One figure may hold a logarithmic grid (lambda) beside an even one (p).
    if log and not (len(steps) > 1 and np.allclose(steps, steps[0], atol=0)):
        _log_scale(axes, "x")
        steps = np.diff(np.log(numbers))
    labels = _tick_labels(numbers)
    if steps.min() / steps.sum() > 0.025 * (max(map(len, labels)) + 1):
        axes.set_xticks(numbers, labels)
        axes.set_xticks([], minor=True)
    # A point that is a gap in every series still belongs on the axis.
    axes.update_datalim([(numbers[0], 1), (numbers[-1], 1)], updatey=False)
    return {x: x for x in numbers}


def _log_scale(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis

    def tick(x: float, _: int) -> str:
        return f"{x:g}" if 0.01 <= x <= 1000 else _power_of_ten(x) or f"{x:g}"

    def minor_tick(x: float, position: int) -> str:
        low, high = axis.get_view_interval()
        is_named = high < 3 * low or (high < 30 * low and f"{x:e}"[0] in "25")
        return tick(x, position) if is_named else ""

    axis.set_major_locator(LogLocator(numticks=8))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_formatter(FuncFormatter(minor_tick) if which == "y" else NullFormatter())


def _value_label(values: list[Value], exhibit: Exhibit) -> str:
    units = {unit(value.measure) for value in values}
    suffix = " (%)" if units == {"percent"} else " (s)" if units == {"seconds"} else ""
    return axis_label(exhibit.value_label + suffix * (not names_its_unit(exhibit.value_label)))


def _value_axis(axes: Axes, values: list[Value], exhibit: Exhibit) -> None:
    axes.set_ylabel(_value_label(values, exhibit))
    if all(v.measure == "fit_seconds" for v in values) and any(v.mean for v in values):
        _log_scale(axes, "y")


def _chance_lines(
    axes: Axes, values: list[Value], x_of: dict[str | float, float], legend: Legend
) -> None:
    """A level so far below the curves that it would flatten them is written, not drawn."""
    low, high = axes.get_ylim()
    left, right = axes.get_xlim()
    far = []
    for (dataset, measure), level in chance_levels(values).items():
        if level < low - (high - low):
            far.append(number(level, measure))
            continue
        x = {x_of[v.column] for v in values if (v.dataset, v.measure) == (dataset, measure)}
        ends = [min(x) - 0.48, min(x) + 0.48] if len(x) == 1 < len(x_of) else [left, right]
        (legend.references["chance"],) = axes.plot(ends, [level] * 2, scalex=False, **_CHANCE)
    axes.set_xlim(left, right)
    if far:
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.07 * (high - low), high)
        text = f"↓ chance {', '.join(distinct(far)[:4])}"
        axes.text(0.99, 0.015, text, transform=axes.transAxes, ha="right", size=7, color="0.3")
