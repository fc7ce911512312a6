"""The axes of a panel: where its columns stand, its scales, its ticks and its labels."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from rmsl_cli.report.grouping import distinct
from rmsl_cli.report.text.escape import plain
from rmsl_cli.report.text.words import label, shortened

# The x value of each of a panel's columns.
Positions = dict[str | float, float]

_MAX_TICK_LENGTH = 20
# In inches: a character of a tick's label, the least distance between two slanted labels, and
# what labels take from a panel's width and height.
_CHARACTER = 0.066
_SLANTED_LABEL = 0.14
_LABELS_WIDTH = 0.6
_LABELS_HEIGHT = 0.5
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Size(NamedTuple):
    """In inches."""

    width: float
    height: float


def plot_size(axes: Axes) -> Size:
    """About how large a panel's plot will be once the figure is laid out."""
    rows, columns = axes.get_gridspec().get_geometry()  # type: ignore[union-attr]
    width, height = np.divide(axes.figure.bbox.size, axes.figure.dpi)
    return Size(width / columns - _LABELS_WIDTH, height / rows - _LABELS_HEIGHT)


def axis_label(axes: Axes, text: str, upright: bool = False) -> str:
    """Text on lines that are short enough for a panel's side. They may break after a plus."""
    size = plot_size(axes)
    side = size.height if upright else size.width
    # A label may overhang the plot by 0.3 in, and a character takes about 0.06 in.
    line_length = max(12, int((side + 0.3) / 0.06))
    lines = textwrap.fill(plain(text).replace("+", "+ "), line_length, max_lines=3)
    return lines.replace("+ ", "+")


def in_axis_order(names: Sequence[str | float]) -> list[str | float]:
    """Each name once: in ascending order if all are numbers, and otherwise as they come."""
    ordered: Sequence[str | float] = _ascending_numbers(names) or names
    return distinct(ordered)


def _ascending_numbers(names: Sequence[str | float]) -> list[float]:
    """The distinct names in ascending order if all are numbers, else nothing."""
    numbers = [name for name in names if not isinstance(name, str)]
    return sorted(set(numbers)) if len(numbers) == len(names) else []


def tick_labels(names: Sequence[str | float]) -> list[str]:
    """Short texts for ticks. Among very large or small numbers, powers of ten are written so."""
    in_full = [label(name) for name in names]
    rounded = [name if isinstance(name, str) else f"{name:.3g}" for name in names]
    rounding_repeats = len(set(rounded)) < len(rounded)
    all_are_short = all(len(text) <= 6 for text in in_full)
    texts = in_full if rounding_repeats or all_are_short else rounded
    labels = [shortened(plain(text), _MAX_TICK_LENGTH) for text in texts]
    if any(x != 0 and not _is_moderate(x) for x in _ascending_numbers(names)):
        powers = [_power_of_ten(float(name)) for name in names]
        return [power or text for power, text in zip(powers, labels, strict=True)]
    return labels


def _is_moderate(x: float) -> bool:
    """Whether a number reads well without a power of ten."""
    return 0.01 <= x <= 1000


def _power_of_ten(x: float) -> str | None:
    """A text such as 10⁻³; None if x is no whole power of ten."""
    if x <= 0:
        return None
    exponent = math.log10(x)
    if not math.isclose(exponent, round(exponent), abs_tol=1e-9):
        return None
    return "10" + str(round(exponent)).translate(_SUPERSCRIPTS)


def category_axis(axes: Axes, names: Sequence[str | float]) -> Positions:
    """Place the names evenly. Crowded labels are slanted, and then thinned out."""
    labels = tick_labels(names)
    room = plot_size(axes).width / len(names)
    slant: dict[str, Any] = {}
    if _CHARACTER * max(map(len, labels)) > room:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    every = math.ceil(_SLANTED_LABEL / room)
    axes.set_xticks(range(0, len(names), every), labels[::every], **slant)
    return {name: place for place, name in enumerate(names)}


def curve_axis(axes: Axes, names: list[str | float], log: bool) -> Positions:
    """Place numbers at their values, with a tick at each unless the labels would touch.

    Names that cannot be placed so are categories.
    """
    numbers = _ascending_numbers(names)
    if len(numbers) < 2 or (log and numbers[0] <= 0):
        return category_axis(axes, in_axis_order(names))
    lowest, highest = numbers[0], numbers[-1]
    steps = np.diff(numbers)
    spans_three_decades = lowest > 0 and highest >= 1000 * lowest
    # One figure may hold a logarithmic grid (lambda) beside an even one (p).
    is_even = len(steps) > 1 and np.allclose(steps, steps[0], atol=0)
    if (log or spans_three_decades) and not is_even:
        log_scale(axes, "x")
        steps = np.diff(np.log(numbers))
    labels = tick_labels(numbers)
    least_room = steps.min() / steps.sum() * plot_size(axes).width
    if least_room > _CHARACTER * (max(map(len, labels)) + 1):
        axes.set_xticks(numbers, labels)
        axes.set_xticks([], minor=True)
    # A point that is a gap in every series still belongs on the axis.
    axes.update_datalim([(lowest, 1), (highest, 1)], updatey=False)
    return {x: x for x in numbers}


def log_scale(axes: Axes, which: str) -> None:
    """Make the axis "x" or "y" logarithmic, with tick labels that need no math text."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis

    def tick(x: float, _: int) -> str:
        power = None if _is_moderate(x) else _power_of_ten(x)
        return power or f"{x:g}"

    def minor_tick(x: float, position: int) -> str:
        """A short axis has few major ticks, so it names its 2s and 5s, or even every tick."""
        low, high = axis.get_view_interval()
        first_digit = f"{x:e}"[0]
        is_named = high < 3 * low or (high < 30 * low and first_digit in "25")
        return tick(x, position) if is_named else ""

    axis.set_major_locator(LogLocator(numticks=7))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_formatter(FuncFormatter(minor_tick) if which == "y" else NullFormatter())
