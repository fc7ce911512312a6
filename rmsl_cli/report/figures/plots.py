"""One panel of each kind of figure."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.figures.plot_axes import (
    Positions,
    axis_label,
    category_axis,
    curve_axis,
    in_axis_order,
    log_scale,
    plot_size,
    tick_labels,
)
from rmsl_cli.report.figures.plot_styles import SMALL, Legend
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.tables.boxes import curves
from rmsl_cli.report.text.table_notes import chance_levels
from rmsl_cli.report.text.units import direction, names_its_unit, number, unit
from rmsl_cli.report.text.words import label
from rmsl_cli.utils.arrays import Array

_CHANCE: dict[str, Any] = {"color": "0.2", "gapcolor": "white", "linestyle": ":", "zorder": 3}
_OPEN_MARK: dict[str, Any] = {"linestyle": "", "markerfacecolor": "white", "zorder": 4}
# The most that the chance line may add to the range of the curves, as a share of it.
_MOST_FOR_CHANCE = 0.2
_GAP_MARK = "\N{MULTIPLICATION SIGN}"
# A curve with more points than this has a band for its deviation, and only a few marks.
_MOST_MARKS = 25
_FEW_MARKS = 8
# The share of the distance between two columns that a group of bars fills.
_GROUP_WIDTH = 0.84
# In inches: a line of tick labels, a heat map's colour bar with its labels, and a printed digit.
_TICK_LINE = 0.125
_COLOUR_BAR = 0.5
_DIGIT = 0.058


def draw_lines(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A curve for each row, broken at gaps."""
    x_of = curve_axis(axes, distinct(value.column for value in values), exhibit.log_x)
    for row, points in grouped(values, lambda value: value.row).items():
        points.sort(key=lambda value: x_of[value.column])
        _draw_curve(axes, label(row), [x_of[value.column] for value in points], points, legend)
    _value_axis(axes, values, exhibit)
    _chance_lines(axes, values, x_of, legend)


def _draw_curve(axes: Axes, name: str, x: list[float], points: list[Value], legend: Legend) -> None:
    style = legend.line_style(name)
    means, deviations = _means(points), _deviations(points)
    is_dense = len(x) > _MOST_MARKS
    mark_every = len(x) // _FEW_MARKS if is_dense else 1
    (legend.series[name],) = axes.plot(x, means, **style, markevery=mark_every)

    ink = style["color"]
    # The deviation of a light curve is lighter still.
    alpha = style.get("alpha", 1) ** 2
    if is_dense:
        low, high = means - deviations, means + deviations
        axes.fill_between(x, low, high, color=ink, alpha=0.2 * alpha, linewidth=0)
    else:
        axes.errorbar(x, means, deviations, fmt="none", ecolor=ink, lw=0.6, alpha=alpha)

    published_x, published_y = _published_points(points, x)
    if published_x:
        (marks,) = axes.plot(published_x, published_y, **(style | _OPEN_MARK))
        if any(value.published and value.published.other_network for value in points):
            legend.references.setdefault("published, for AlexNet (open)", marks)
        else:
            legend.references.setdefault("published (open)", marks)


def draw_bars(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A group of bars for each column; a gap is named where its bar would stand."""
    x_of = category_axis(axes, distinct(value.column for value in values))
    series = grouped(values, lambda value: value.row)
    width = _GROUP_WIDTH / len(series)
    middle = (len(series) - 1) / 2
    _value_axis(axes, values, exhibit)
    for place, (row, bars) in enumerate(series.items()):
        x = [x_of[value.column] + (place - middle) * width for value in bars]
        _draw_bar_series(axes, label(row), x, width, bars, legend)
    axes.set_xlim(-0.5, len(x_of) - 0.5)
    _chance_lines(axes, values, x_of, legend)


def _draw_bar_series(
    axes: Axes, name: str, x: list[float], width: float, bars: list[Value], legend: Legend
) -> None:
    means = _means(bars)
    legend.series[name] = axes.bar(x, means, width, **legend.bar_style(name))
    axes.errorbar(x, means, _deviations(bars), fmt="none", ecolor="black", lw=0.6)
    foot = axes.get_xaxis_transform()
    for position, value in zip(x, bars, strict=True):
        if value.mean is None:
            axes.text(
                position, 0.02, value.status, transform=foot, rotation=90, ha="center", size=7
            )
    published_x, published_y = _published_points(bars, x)
    if published_x:
        (legend.references["published"],) = axes.plot(
            published_x,
            published_y,
            marker="D",
            markersize=3,
            markeredgewidth=0.6,
            color="black",
            **_OPEN_MARK,
        )


def draw_gains(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A bar for each class, above or below a line at zero."""
    draw_bars(axes, values, exhibit, legend)
    axes.axhline(0, color="0.15", linewidth=0.6)


def draw_surface(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """A heat map: a shaded square for each pair of parameters, with its value if that fits."""
    columns = in_axis_order([value.column for value in values])
    rows = in_axis_order([value.row for value in values])
    x_of = category_axis(axes, columns)
    y_of: Positions = {row: place for place, row in enumerate(rows)}
    width, height = plot_size(axes)
    tick_every = math.ceil(len(rows) * _TICK_LINE / height)
    axes.set_yticks(range(0, len(rows), tick_every), tick_labels(rows)[::tick_every])
    axes.set_ylabel(axis_label(axes, exhibit.row_label, upright=True))

    grid = np.full((len(rows), len(columns)), np.nan)
    for value, mean in zip(values, _means(values), strict=True):
        grid[int(y_of[value.row]), int(x_of[value.column])] = mean
    x_edges = np.arange(len(columns) + 1) - 0.5
    y_edges = np.arange(len(rows) + 1) - 0.5
    mesh = axes.pcolormesh(x_edges, y_edges, grid, cmap="YlGnBu", edgecolors="face", linewidth=0.3)
    # The colour bar is 0.08 in wide, and 0.05 in to the right of the plot.
    bar = axes.inset_axes((1 + 0.05 / width, 0, 0.08 / width, 1))
    axes.figure.colorbar(mesh, cax=bar, label=_value_label(axes, values, exhibit))

    # Rows that are too low for a tick label each have no room for numbers either.
    square_width = (width - _COLOUR_BAR) / len(columns) if tick_every == 1 else 0
    low, high = mesh.get_clim()
    for value, text in zip(values, _square_texts(values, square_width), strict=True):
        if text:
            is_dark = (value.mean or low) > low + 0.6 * (high - low)
            ink = "white" if is_dark else "black"
            x, y = x_of[value.column], y_of[value.row]
            axes.text(x, y, text, ha="center", va="center", size=7, color=ink).set_in_layout(False)
    _frame_the_best(axes, values, x_of, y_of)
    axes.grid(False)


def _square_texts(values: list[Value], inches: float) -> list[str]:
    """The values in full or with one decimal, if either fits a square; a gap is always marked."""
    choices = [["" if v.mean is None else number(v.mean, v.measure) for v in values]]
    if unit(values[0].measure) == "percent":
        choices.append(["" if v.mean is None else f"{v.mean:.1f}" for v in values])
    fitting = [texts for texts in choices if _DIGIT * max(map(len, texts)) + 0.02 <= inches]
    texts = fitting[0] if fitting else [""] * len(values)
    return [_GAP_MARK if v.mean is None else text for v, text in zip(values, texts, strict=True)]


def _frame_the_best(axes: Axes, values: list[Value], x_of: Positions, y_of: Positions) -> None:
    """Of several that print alike, only the very best is framed."""
    best = [value for value in values if value.best]
    if best:
        top = max(best, key=lambda value: direction(value.measure) * (value.mean or 0))
        corner = x_of[top.column] - 0.5, y_of[top.row] - 0.5
        frame = Rectangle(corner, 1, 1, fill=False, ec="#ff8c1a", lw=1.5, clip_on=False, zorder=3)
        axes.add_patch(frame)


def draw_convergence(axes: Axes, values: list[Value], exhibit: Exhibit, legend: Legend) -> None:
    """The objective against the iteration, on a log axis when it spans decades."""
    named = {name: np.array(value.objective) for name, value in curves(values).items()}
    drawn = [curve for curve in named.values() if len(curve)]
    y_label = exhibit.value_label
    if _lie_apart(drawn):
        y_label += " / its last value"
        for curve in drawn:
            curve /= curve[-1]
    longest = max(len(curve) for curve in named.values())
    for name, curve in named.items():
        style = legend.line_style(name)
        style["markevery"] = max(1, longest // _FEW_MARKS)
        (legend.series[name],) = axes.plot(range(1, len(curve) + 1), curve, **style)
    if _need_a_log_scale(drawn):
        log_scale(axes, "y")
    else:
        axes.ticklabel_format(axis="y", useOffset=False)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.set_ylabel(axis_label(axes, y_label, upright=True))


def _lie_apart(objectives: Sequence[Array]) -> bool:
    """Whether fits of different problems would look flat on one scale.

    Two curves are left as they are: they compare solvers, and the gap between them matters.
    """
    ends = [objective[-1] for objective in objectives]
    if len(ends) <= 2 or min(ends) <= 0:
        return False
    largest_fall = max(np.ptp(objective) for objective in objectives)
    return bool(np.ptp(ends) > largest_fall)


def _need_a_log_scale(objectives: Sequence[Array]) -> bool:
    if not objectives:
        return False
    lowest = min(min(objective) for objective in objectives)
    highest = max(max(objective) for objective in objectives)
    return lowest > 0 and highest > 20 * lowest


def _means(values: list[Value]) -> Array:
    """A gap is NaN, which Matplotlib does not draw."""
    return np.array([value.mean for value in values], dtype=float)


def _deviations(values: list[Value]) -> Array:
    return np.array([value.deviation for value in values], dtype=float)


def _published_points(values: list[Value], x: list[float]) -> tuple[list[float], list[float]]:
    """The x and y of those values that a paper reports."""
    published_x = [place for place, value in zip(x, values, strict=True) if value.published]
    published_y = [value.published.value for value in values if value.published]
    return published_x, published_y


def _value_label(axes: Axes, values: list[Value], exhibit: Exhibit) -> str:
    text = exhibit.value_label
    units = {unit(value.measure) for value in values}
    if len(units) == 1 and not names_its_unit(text):
        text += {"percent": " (%)", "seconds": " (s)"}.get(units.pop(), "")
    return axis_label(axes, text, upright=True)


def _value_axis(axes: Axes, values: list[Value], exhibit: Exhibit) -> None:
    """Label the y axis. Times get a log scale, as they differ by orders of magnitude."""
    axes.set_ylabel(_value_label(axes, values, exhibit))
    are_times = all(unit(value.measure) == "seconds" for value in values)
    if are_times and any(value.mean for value in values):
        log_scale(axes, "y")


def _chance_lines(axes: Axes, values: list[Value], x_of: Positions, legend: Legend) -> None:
    """A level so far from the curves that it would flatten them is written, not drawn."""
    low, high = axes.get_ylim()
    left, right = axes.get_xlim()
    margin = _MOST_FOR_CHANCE * (high - low)
    too_far = []
    for (dataset, measure), level in chance_levels(values).items():
        if not low - margin <= level <= high + margin:
            arrow = "↓" if level < low else "↑"
            too_far.append(f"{arrow} chance {number(level, measure)}")
            continue
        places = {x_of[v.column] for v in values if v.dataset == dataset and v.measure == measure}
        ends = [left, right]
        # A level that holds for just one of several columns spans only that one.
        if len(places) == 1 and len(x_of) > 1:
            (x,) = places
            ends = [x - 0.48, x + 0.48]
        (legend.references["chance"],) = axes.plot(ends, [level, level], scalex=False, **_CHANCE)
    axes.set_xlim(left, right)
    if too_far:
        _write_at_foot(axes, ", ".join(distinct(too_far)[:2]))


def _write_at_foot(axes: Axes, text: str) -> None:
    """Make room for a line of text below the data, and write it on the right."""
    low, high = axes.get_ylim()
    axes.set_ylim(low - 0.07 * (high - low), high)
    axes.text(0.99, 0.015, text, transform=axes.transAxes, ha="right", size=SMALL, color="0.3")
