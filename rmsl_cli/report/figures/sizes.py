"""The size of an exhibit's figure, known without drawing it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rmsl_cli.report.analysis.ranks import Ranking, ranking_notes
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.grouping import grouped

# All lengths are in inches. These are the widths in a two-column paper.
COLUMN = 3.4
PAGE = 7.0

_PANEL_HEIGHTS = {"lines": 2.2, "bars": 2.0, "surface": 2.4, "convergence": 1.8, "gains": 2.2}
_HEIGHT_FOR_MANY_CURVES = 2.7
_MOST_PANELS_PER_ROW = 3
# The least width of one square or bar, and the width of the labels beside a panel of them.
_ITEM_WIDTHS = {"surface": 0.26, "bars": 0.1, "gains": 0.15}
_LABEL_WIDTHS = {"surface": 1.2, "bars": 0.6, "gains": 0.6}

PHOTOS_PER_ROW = 6
PHOTO_HEIGHT = 0.95
# The height of a line of text under a photo.
TAG_LINE = 0.115

_DIAGRAM = "The best is on the left. A bar joins methods that the tests cannot tell apart."


@dataclass(frozen=True)
class Drawing:
    """A figure's width, its grid of panels and its notes.

    `name` is the stem of its files, and `marks` are the notes that explain what is drawn on it.
    """

    name: str
    width: float
    rows: int
    columns: int
    panel_height: float
    notes: list[str]
    marks: list[str] = field(default_factory=list)

    @property
    def is_wide(self) -> bool:
        return self.width > COLUMN


def drawing_of(summary: Summary) -> Drawing | None:
    """The size of an exhibit's figure; None for an exhibit that has none."""
    rankings = [ranking for ranking in summary.rankings if ranking.has_diagram]
    if rankings:
        return _rank_diagram(summary, rankings)
    if summary.exhibit.kind == "examples":
        return _photos(summary)
    if summary.exhibit.kind in _PANEL_HEIGHTS:
        return _plot(summary)
    return None


def _rank_diagram(summary: Summary, rankings: list[Ranking]) -> Drawing:
    n_methods = max(len(ranking.mean_ranks) for ranking in rankings)
    n_bars = max(len(ranking.alike()) for ranking in rankings)
    # Half of the methods are named on each side, below the bars.
    height = 1 + 0.15 * math.ceil(n_methods / 2) + 0.06 * n_bars
    per_row = 2 if n_methods <= 8 else 1
    notes = [f"Ranked by {summary.exhibit.value_label}.", _DIAGRAM]
    notes += ranking_notes(summary.rankings, summary.values)
    drawing = _arranged(f"{summary.exhibit.name}-diagram", len(rankings), per_row, height, notes)
    return replace(drawing, marks=notes[:2])


def _photos(summary: Summary) -> Drawing:
    strips = photo_strips(summary.exhibit.examples)
    return Drawing(
        name=summary.exhibit.name,
        width=PAGE,
        rows=max(1, len(strips)),
        columns=1,
        panel_height=max(map(_strip_height, strips), default=PHOTO_HEIGHT),
        notes=summary.notes,
    )


def _plot(summary: Summary) -> Drawing:
    kind = summary.exhibit.kind
    panels = list(summary.panels.values())
    is_framed = kind == "surface" and any(value.best for value in summary.values)
    marks = ["Framed: the best."] if is_framed else []
    per_row, height = _panels_per_row(kind, panels), _panel_height(kind, panels)
    notes = summary.notes_with(marks)
    return replace(
        _arranged(summary.exhibit.name, len(panels), per_row, height, notes), marks=marks
    )


def _panels_per_row(kind: str, panels: list[list[Value]]) -> int:
    if kind == "convergence" and len(panels) > 9:
        return 4
    if kind not in _ITEM_WIDTHS:
        return _MOST_PANELS_PER_ROW
    if kind == "bars":
        items_across = [len(panel) for panel in panels]
    else:
        items_across = [len({value.column for value in panel}) for panel in panels]
    panel_width = _LABEL_WIDTHS[kind] + max(items_across, default=1) * _ITEM_WIDTHS[kind]
    return max(1, min(_MOST_PANELS_PER_ROW, int(PAGE / panel_width)))


def _panel_height(kind: str, panels: list[list[Value]]) -> float:
    n_series = max((len({value.row for value in panel}) for panel in panels), default=0)
    if kind == "lines" and n_series > 6 and len(panels) <= _MOST_PANELS_PER_ROW:
        return _HEIGHT_FOR_MANY_CURVES
    if kind == "surface":
        height_of_squares = 0.7 + 0.2 * n_series
        return min(max(_PANEL_HEIGHTS[kind], height_of_squares), 4.5)
    return _PANEL_HEIGHTS[kind]


def photo_strips(examples: Sequence[Example]) -> list[list[Example]]:
    """The examples in rows of the figure. Each panel starts a new row."""
    return [
        panel[start : start + PHOTOS_PER_ROW]
        for panel in grouped(examples, lambda example: example.panel).values()
        for start in range(0, len(panel), PHOTOS_PER_ROW)
    ]


def _strip_height(strip: list[Example]) -> float:
    """The photos, a block of true tags, and a block of tags for each method."""
    block_lines = [max(1, *(len(example.true_tags) for example in strip))]
    block_lines += [len(tags) for tags in strip[0].predicted.values()]
    # Each block has half a line of space, and so has the strip.
    return PHOTO_HEIGHT + TAG_LINE * (sum(block_lines) + (len(block_lines) + 1) / 2)


def _arranged(name: str, n_panels: int, per_row: int, height: float, notes: list[str]) -> Drawing:
    """The panels in as few rows as `per_row` allows, spread evenly over those rows."""
    rows = max(1, math.ceil(n_panels / per_row))
    columns = max(1, math.ceil(n_panels / rows))
    fits_a_column = n_panels <= 1 and per_row > 1
    return Drawing(name, COLUMN if fits_a_column else PAGE, rows, columns, height, notes)
