"""How series look. They differ by mark, dash or hatch as well as by colour."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist

# In points: the smallest type, which is still 7 pt in a narrow column.
SMALL = 7.5
FOCUS_INK = "#0b4f9e"

_INKS = (
    FOCUS_INK,
    "#d55e00",
    "#00875f",
    "#111111",
    "#b5489b",
    "#c99700",
    "#3ba3d9",
    "#7a2e0e",
    "#6f6f6f",
    "#5b2a9d",
    "#6b9a1f",
    "#d81b3c",
    "#0d6670",
    "#a0785a",
)
_MARKS = "os^vDPX*<>phd8"
_DASHES = ("-", (0, (5, 2)), (0, (5, 1.5, 1, 1.5)), (0, (2, 1.2)))
_FILLS = (
    "#3465a4",
    "#f6c28b",
    "#6fbfa7",
    "#ffffff",
    "#c77cb5",
    "#f5e663",
    "#8ec5ea",
    "#c9794f",
    "#e4e4e4",
    "#8f7fd1",
    "#cde6a5",
    "#e86a6a",
)
_HATCHES = ("", "////", "", "....", "\\\\\\\\", "||||", "xxxx", "----", "", "++++", "ooo", "//")


class Legend:
    """What the panels of one figure share: a series has one style in all of them.

    Attributes
    ----------
    focus : sequence of str
        The series that are drawn heavy and in front. If there are any, the others are light.
    series, references : dict
        What the legend shows, by name: our series, and then the published values and the chance
        level. Each panel adds those that it draws.
    """

    def __init__(self, focus: Sequence[str] = ()) -> None:
        self.focus = focus
        self.series: dict[str, Any] = {}
        self.references: dict[str, Artist] = {}
        self._order = {name: index for index, name in enumerate(focus)}

    def index(self, name: str) -> int:
        """The number of a series' style. A new name gets the next one."""
        return self._order.setdefault(name, len(self._order))

    def line_style(self, name: str) -> dict[str, Any]:
        """The keywords of `Axes.plot` for a series."""
        index = self.index(name)
        mark = _shifted_cycle(_MARKS, index)
        style = {
            "color": _INKS[index % len(_INKS)],
            "marker": mark,
            "markersize": 5 if mark == "*" else 3.4,
            "markeredgewidth": 0.5,
            "linestyle": _DASHES[index % len(_DASHES)],
        }
        if name in self.focus:
            return style | {"linewidth": 2, "markersize": 4.8, "zorder": 3.5}
        if self.focus:
            return style | {"linewidth": 0.7, "alpha": 0.6}
        return style

    def bar_style(self, name: str) -> dict[str, Any]:
        """The keywords of `Axes.bar` for a series."""
        index = self.index(name)
        return {
            "facecolor": _FILLS[index % len(_FILLS)],
            "hatch": _shifted_cycle(_HATCHES, index),
            "edgecolor": "0.15",
            "linewidth": 0.4,
        }


def _shifted_cycle(options: Sequence[str], index: int) -> str:
    """Each round through the options starts one further on, so a colour's next use differs."""
    rounds = index // len(options)
    return options[(index + rounds) % len(options)]
