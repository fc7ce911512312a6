"""The size of an exhibit's figure, known without drawing it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.ranks import ranking_notes
from rmsl_cli.report.summary import Summary
from rmsl_cli.report.values import grouped

# In inches: a column and a page of a two-column paper.
COLUMN, PAGE = 3.4, 7.0
# A panel's height, the least width of a square or a bar, and what the labels beside them take.
_HEIGHTS = {"lines": 2.2, "bars": 2.0, "surface": 2.4, "convergence": 1.8, "gains": 2.2}
_HEIGHT_FOR_MANY_CURVES = 2.7
_STEPS = {"surface": 0.26, "bars": 0.1, "gains": 0.15}
_MARGINS = {"surface": 1.2, "bars": 0.6, "gains": 0.6}
# Example photos: how many stand side by side, and the height of one and of a line of tags.
PHOTOS_PER_ROW = 6
PHOTO_HEIGHT, TAG_LINE = 0.95, 0.115
_DIAGRAM = "The best is on the left. A bar joins methods that the tests cannot tell apart."


@dataclass(frozen=True)
class Drawing:
    """`name` is the stem of the figure's files. Lengths are in inches."""

    name: str
    width: float
    rows: int
    columns: int
    panel_height: float
    notes: list[str]

    @property
    def is_wide(self) -> bool:
        return self.width > COLUMN


def drawing_of(summary: Summary) -> Drawing | None:
    """None for an exhibit that has no figure."""
    name, kind = summary.exhibit.name, summary.exhibit.kind
    if tested := [ranking for ranking in summary.rankings if ranking.has_diagram]:
        methods = max(len(ranking.mean_ranks) for ranking in tested)
        height = 1 + 0.15 * math.ceil(methods / 2)
        height += 0.06 * max(len(ranking.alike()) for ranking in tested)
        notes = [f"Ranked by {summary.exhibit.value_label}.", _DIAGRAM]
        notes += ranking_notes(summary.rankings, summary.values)
        return _arranged(f"{name}-diagram", len(tested), 2 if methods <= 8 else 1, height, notes)
    if kind == "examples":
        strips = photo_strips(summary.exhibit.examples)
        height = max(map(_strip_height, strips), default=PHOTO_HEIGHT)
        return Drawing(name, PAGE, max(1, len(strips)), 1, height, summary.notes)
    if kind not in _HEIGHTS:
        return None
    panels, notes = summary.panels.values(), summary.notes
    height, per_row = _HEIGHTS[kind], 4 if kind == "convergence" and len(panels) > 9 else 3
    if kind in _STEPS:
        across = (len(p) if kind == "bars" else len({v.column for v in p}) for p in panels)
        per_row = min(3, int(PAGE / (_MARGINS[kind] + max(across, default=1) * _STEPS[kind])))
    down = max((len({value.row for value in panel}) for panel in panels), default=0)
    if kind == "lines" and down > 6 and len(panels) <= 3:
        height = _HEIGHT_FOR_MANY_CURVES
    if kind == "surface":
        height = min(max(height, 0.7 + 0.2 * down), 4.5)
        notes = [
            *notes[:1],
            *["Framed: the best."] * any(v.best for v in summary.values),
            *notes[1:],
        ]
    return _arranged(name, len(panels), max(1, per_row), height, notes)


def photo_strips(examples: Sequence[Example]) -> list[list[Example]]:
    """The examples in rows of the figure. Each panel starts a new row."""
    return [
        panel[start : start + PHOTOS_PER_ROW]
        for panel in grouped(examples, lambda example: example.panel).values()
        for start in range(0, len(panel), PHOTOS_PER_ROW)
    ]


def _strip_height(strip: list[Example]) -> float:
    lines = [max(1, *(len(example.true_tags) for example in strip))]
    lines += [len(tags) for tags in strip[0].predicted.values()]
    # Each block of tags has half a line of space, and so has the strip.
    return PHOTO_HEIGHT + TAG_LINE * (sum(lines) + (len(lines) + 1) / 2)


def _arranged(name: str, panels: int, per_row: int, height: float, notes: list[str]) -> Drawing:
    rows = max(1, math.ceil(panels / per_row))
    width = COLUMN if panels <= 1 < per_row else PAGE
    return Drawing(name, width, rows, max(1, math.ceil(panels / rows)), height, notes)
