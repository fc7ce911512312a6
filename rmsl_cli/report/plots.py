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

from rmsl_cli.report.boxes import curves
from rmsl_cli.report.escape import plain
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.summary import chance_levels, names_its_unit
from rmsl_cli.report.values import Value, direction, distinct, grouped, label, number, unit
from rmsl_cli.report.words import shortened

# In points: the smallest type, which is still 7 pt in a narrow column.
SMALL = 7.5
FOCUS_INK = "#0b4f9e"

_INKS = (
    *(FOCUS_INK, "#d55e00", "#00875f", "#111111", "#b5489b", "#c99700", "#3ba3d9"),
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
# The most that the chance line may add to the range of the curves.
_MOST_FOR_CHANCE = 0.2
_GAP = "\N{MULTIPLICATION SIGN}"
_MAX_TICK_LENGTH = 20
# A curve with more points has a band for its deviation, and only some marks.
_MOST_MARKS = 25
# In inches: a character of a tick's label, and what a panel's labels take from its width.
_CHARACTER = 0.066
_SIDE = 0.6
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Legend:
    """What the panels of one figure share: a series has one style in all of them.

    The series of `focus` are drawn heavy and in front, and the others light.
    """

    def __init__(self, focus: Sequence[str] = ()) -> None:
        self.focus = focus
        self.series: dict[str, Any] = {}
        self.references: dict[str, Artist] = {}
        self._order = {name: index for index, name in enumerate(focus)}

    def index(self, name: str) -> int:
        return self._order.setdefault(name, len(self._order))

    def line_style(self, name: str) -> dict[str, Any]:
        index = self.index(name)
        mark = _MARKS[(index + index // len(_MARKS)) % len(_MARKS)]
        style = {
            "color": _INKS[index % len(_INKS)],
            "marker": mark,
            "markersize": 5 if mark == "*" else 3.4,
            "markeredgewidth": 0.5,
            "linestyle": _DASHES[index % len(_DASHES)],
        }
        if name in self.focus:
            return style | {"linewidth": 2, "markersize": 4.8, "zorder": 3.5}
        return style | {"linewidth": 0.7, "alpha": 0.6} if self.focus else style


def draw_lines(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A curve for each row, broken at gaps."""
    x_of = _x_axis(axes, distinct(value.column for value in values), exhibit.log_x)
    for row, group in grouped(values, lambda value: value.row).items():
        group.sort(key=lambda value: x_of[value.column])
        style = legend.line_style(label(row))
        x, (means, deviations) = [x_of[value.column] for value in group], _heights(group)
        every = 1 if len(x) <= _MOST_MARKS else len(x) // 8
        (legend.series[label(row)],) = axes.plot(x, means, **style, markevery=every)
        ink, alpha = style["color"], style.get("alpha", 1) ** 2
        if every == 1:
            axes.errorbar(x, means, deviations, fmt="none", ecolor=ink, lw=0.6, alpha=alpha)
        else:
            band = means - deviations, means + deviations
            axes.fill_between(x, *band, color=ink, alpha=0.2 * alpha, linewidth=0)
        if points := _published_points(group, x):
            (marks,) = axes.plot(*points, **style | _OPEN_MARK)
            name = "published (open)"
            if any(value.published and value.published.other_network for value in group):
                name = "published, for AlexNet (open)"
            legend.references.setdefault(name, marks)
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
            linewidth=0.4,
        )
        axes.errorbar(x, means, deviations, fmt="none", ecolor="black", lw=0.6)
        for at, value in zip(x, group, strict=True):
            if value.mean is None:
                foot = axes.get_xaxis_transform()
                axes.text(at, 0.02, value.status, transform=foot, rotation=90, ha="center", size=7)
        if points := _published_points(group, x):
            (legend.references["published"],) = axes.plot(
                *points, marker="D", markersize=3, markeredgewidth=0.6, color="black", **_OPEN_MARK
            )
    axes.set_xlim(-0.5, len(x_of) - 0.5)
    _chance_lines(axes, values, x_of, legend)


def draw_gains(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A bar for each class, above or below a line at zero."""
    draw_bars(axes, values, exhibit, legend)
    axes.axhline(0, color="0.15", linewidth=0.6)


def draw_surface(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A shaded square for each pair of parameters, with its value if that fits."""
    columns, rows = _ascending([v.column for v in values]), _ascending([v.row for v in values])
    x_of = _categories(axes, columns)
    width, height = _room(axes)
    every = math.ceil(len(rows) * 0.125 / height)
    axes.set_yticks(range(0, len(rows), every), _tick_labels(rows)[::every])
    axes.set_ylabel(axis_label(axes, exhibit.row_label, upright=True))
    heights = np.full((len(rows), len(x_of)), np.nan)
    for value, mean in zip(values, _heights(values)[0], strict=True):
        heights[rows.index(value.row), int(x_of[value.column])] = mean
    edges = np.arange(len(x_of) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    mesh = axes.pcolormesh(*edges, heights, cmap="YlGnBu", edgecolors="face", linewidth=0.3)
    scale = axes.inset_axes((1 + 0.05 / width, 0, 0.08 / width, 1))
    axes.figure.colorbar(mesh, cax=scale, label=_value_label(axes, values, exhibit))
    low, high = mesh.get_clim()
    texts = _square_texts(values, (width - 0.5) / len(columns) if every == 1 else 0)
    for value, text in zip(values, texts, strict=True):
        x, y = x_of[value.column], rows.index(value.row)
        ink = "white" if (value.mean or low) > low + 0.6 * (high - low) else "black"
        if text:
            axes.text(x, y, text, ha="center", va="center", size=7, color=ink).set_in_layout(False)
    if best := [value for value in values if value.best]:
        top = max(best, key=lambda value: direction(value.measure) * (value.mean or 0))
        corner = x_of[top.column] - 0.5, rows.index(top.row) - 0.5
        frame = Rectangle(corner, 1, 1, fill=False, ec="#ff8c1a", lw=1.5, clip_on=False, zorder=3)
        axes.add_patch(frame)
    axes.grid(False)


def _square_texts(values: list[Value], inches: float) -> list[str]:
    """The values in full or with one decimal, if either fits a square; a gap is always marked."""
    means = [value.mean for value in values]
    choices = [["" if v.mean is None else number(v.mean, v.measure) for v in values]]
    if unit(values[0].measure) == "percent":
        choices.append(["" if mean is None else f"{mean:.1f}" for mean in means])
    fitting = (texts for texts in choices if 0.058 * max(map(len, texts)) + 0.02 <= inches)
    texts = next(fitting, [""] * len(values))
    return [_GAP if mean is None else text for mean, text in zip(means, texts, strict=True)]


def draw_convergence(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """The objective against the iteration, on a log axis when it spans decades."""
    named = {name: np.array(value.objective) for name, value in curves(values).items()}
    drawn = [curve for curve in named.values() if len(curve)]
    y_label = exhibit.value_label
    if _lie_apart(drawn):
        y_label += " / its last value"
        for curve in drawn:
            curve /= curve[-1]
    for name, curve in named.items():
        style = legend.line_style(name)
        style["markevery"] = max(1, max(map(len, named.values())) // 8)
        (legend.series[name],) = axes.plot(range(1, len(curve) + 1), curve, **style)
    if drawn and 0 < 20 * min(map(min, drawn)) < max(map(max, drawn)):
        _log_scale(axes, "y")
    else:
        axes.ticklabel_format(axis="y", useOffset=False)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.set_ylabel(axis_label(axes, y_label, upright=True))


def _lie_apart(objectives: list[Any]) -> bool:
    """Whether fits of different problems would look flat on one scale.

    Two curves are left as they are: they compare solvers, and the gap between them matters.
    """
    ends = [objective[-1] for objective in objectives]
    return len(ends) > 2 and min(ends) > 0 and np.ptp(ends) > max(map(np.ptp, objectives))


def _room(axes: Axes) -> tuple[float, float]:
    """About how wide and high a panel's plot will be, in inches."""
    rows, columns = axes.get_gridspec().get_geometry()  # type: ignore[union-attr]
    width, height = np.divide(axes.figure.bbox.size, axes.figure.dpi)
    return width / columns - _SIDE, height / rows - 0.5


def axis_label(axes: Axes, text: str, upright: bool = False) -> str:
    """Text on lines that are short enough for a panel's side. They may break after a plus."""
    length = max(12, int((_room(axes)[upright] + 0.3) / 0.06))
    lines = textwrap.fill(plain(text).replace("+", "+ "), length, max_lines=3)
    return lines.replace("+ ", "+")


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
    texts = [label(name) if isinstance(name, str) else f"{name:.3g}" for name in names]
    if len(set(texts)) < len(texts) or all(len(label(name)) <= 6 for name in names):
        texts = list(map(label, names))
    return [
        power if power and use_powers else shortened(plain(text), _MAX_TICK_LENGTH)
        for text, power in zip(texts, powers, strict=True)
    ]


def _categories(axes: Axes, names: Sequence[str | float]) -> dict[str | float, float]:
    labels, room = _tick_labels(names), _room(axes)[0] / len(names)
    is_crowded = _CHARACTER * max(map(len, labels)) > room
    every = math.ceil(0.14 / room)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(0, len(names), every), labels[::every], **(slant if is_crowded else {}))
    return {name: place for place, name in enumerate(names)}


def _x_axis(axes: Axes, names: list[str | float], log: bool) -> dict[str | float, float]:
    """Where each column stands. Ticks are at the columns unless they would touch."""
    numbers = _numbers(names)
    if len(numbers) < 2 or (log and numbers[0] <= 0):
        return _categories(axes, _ascending(names))
    steps = np.diff(numbers)
    log = log or 0 < 1000 * numbers[0] <= numbers[-1]
    # One figure may hold a logarithmic grid (lambda) beside an even one (p).
    if log and not (len(steps) > 1 and np.allclose(steps, steps[0], atol=0)):
        _log_scale(axes, "x")
        steps = np.diff(np.log(numbers))
    labels = _tick_labels(numbers)
    if steps.min() / steps.sum() * _room(axes)[0] > _CHARACTER * (max(map(len, labels)) + 1):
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

    axis.set_major_locator(LogLocator(numticks=7))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_formatter(FuncFormatter(minor_tick) if which == "y" else NullFormatter())


def _value_label(axes: Axes, values: list[Value], exhibit: Exhibit) -> str:
    units = {unit(value.measure) for value in values}
    suffix = " (%)" if units == {"percent"} else " (s)" if units == {"seconds"} else ""
    text = exhibit.value_label + suffix * (not names_its_unit(exhibit.value_label))
    return axis_label(axes, text, upright=True)


def _value_axis(axes: Axes, values: list[Value], exhibit: Exhibit) -> None:
    axes.set_ylabel(_value_label(axes, values, exhibit))
    if all(unit(v.measure) == "seconds" for v in values) and any(v.mean for v in values):
        _log_scale(axes, "y")


def _chance_lines(
    axes: Axes, values: list[Value], x_of: dict[str | float, float], legend: Legend
) -> None:
    """A level so far from the curves that it would flatten them is written, not drawn."""
    low, high = axes.get_ylim()
    left, right = axes.get_xlim()
    far, reach = [], _MOST_FOR_CHANCE * (high - low)
    for (dataset, measure), level in chance_levels(values).items():
        if not low - reach <= level <= high + reach:
            far.append(f"{'↓' if level < low else '↑'} chance {number(level, measure)}")
            continue
        x = {x_of[v.column] for v in values if (v.dataset, v.measure) == (dataset, measure)}
        ends = [min(x) - 0.48, min(x) + 0.48] if len(x) == 1 < len(x_of) else [left, right]
        (legend.references["chance"],) = axes.plot(ends, [level] * 2, scalex=False, **_CHANCE)
    axes.set_xlim(left, right)
    if far:
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.07 * (high - low), high)
        text = ", ".join(distinct(far)[:2])
        axes.text(0.99, 0.015, text, transform=axes.transAxes, ha="right", size=SMALL, color="0.3")
