"""Example photos as a figure: a column for each photo, with its tags below it."""

import base64
import io
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from rmsl_cli.report.drawing import PHOTO_HEIGHT, PHOTOS_PER_ROW, TAG_LINE, Drawing, photo_strips
from rmsl_cli.report.escape import plain
from rmsl_cli.report.example_photos import RIGHT, TRUE_TAGS, UNKNOWN, WRONG, Example
from rmsl_cli.report.summary import Summary
from rmsl_cli.report.words import shortened

# In inches: the column of methods' names, the gap between photos, and a character of text.
_NAMES_WIDTH = 0.85
_GAP = 0.06
_CHARACTER = 0.058
_TYPE_SIZE = 7
_STYLES: dict[str, dict[str, Any]] = {
    RIGHT: {"color": "#00613f", "weight": "bold"},
    WRONG: {"color": "#b3261e"},
    UNKNOWN: {"color": "0.4"},
}


def draw_examples(figure: Figure, summary: Summary, drawing: Drawing) -> None:
    """Fill the figure from its top, a strip of photos at a time."""
    strips = photo_strips(summary.exhibit.examples)
    has_panels = len({strip[0].panel for strip in strips}) > 1
    for number, strip in enumerate(strips):
        top = figure.get_figheight() - number * drawing.panel_height - _GAP
        _Strip(figure, strip, top).draw(strip[0].panel if has_panels else "")


class _Strip:
    """One row of photos. Positions are in inches from the figure's lower left corner."""

    def __init__(self, figure: Figure, examples: Sequence[Example], top: float) -> None:
        self._figure = figure
        self._examples = examples
        self._top = top
        self._column_width = (figure.get_figwidth() - _NAMES_WIDTH) / PHOTOS_PER_ROW

    def draw(self, title: str) -> None:
        for line, part in enumerate(title.split(", ")):
            self._name(part, self._top - line * TAG_LINE, style="italic")
        for column, example in enumerate(self._examples):
            self._photo(example, column)
        top = self._top - PHOTO_HEIGHT
        top = self._block(TRUE_TAGS, [[(n, {}) for n in e.true_tags] for e in self._examples], top)
        for method in self._examples[0].predicted:
            columns = [
                [(str(tag), _STYLES[tag.verdict]) for tag in example.predicted[method]]
                for example in self._examples
            ]
            top = self._block(method, columns, top)

    def _block(self, name: str, columns: list[list[tuple[str, dict]]], top: float) -> float:
        """Some tags under each photo, one to a line, below a rule. Returns where they end."""
        ends = [0, self._left(len(columns))]
        inches = self._figure.dpi_scale_trans
        self._figure.add_artist(Line2D(ends, [top, top], color="0.6", lw=0.4, transform=inches))
        top -= TAG_LINE / 4
        self._name(name, top)
        for column, tags in enumerate(columns):
            for line, (text, style) in enumerate(tags):
                self._text(text, self._left(column), top - line * TAG_LINE, style)
        return top - (max(1, *map(len, columns)) + 0.25) * TAG_LINE

    def _photo(self, example: Example, column: int) -> None:
        width, height = self._column_width - _GAP, PHOTO_HEIGHT - _GAP
        if not example.jpeg:
            self._text(example.name, self._left(column), self._top - height / 2, {"color": "0.4"})
            return
        across, down = self._figure.get_size_inches()
        bottom = self._top - height
        box = (self._left(column) / across, bottom / down, width / across, height / down)
        axes = self._figure.add_axes(box, anchor="SW")
        picture = Image.open(io.BytesIO(base64.b64decode(example.jpeg)), formats=["JPEG"])
        axes.imshow(picture, interpolation="antialiased")
        axes.set_axis_off()

    def _left(self, column: int) -> float:
        return _NAMES_WIDTH + column * self._column_width

    def _name(self, text: str, top: float, **style: Any) -> None:
        self._text(text, 0.01, top, style, _NAMES_WIDTH)

    def _text(self, text: str, left: float, top: float, style: dict, width: float = 0) -> None:
        fitted = shortened(plain(text), int((width or self._column_width) / _CHARACTER))
        inches = self._figure.dpi_scale_trans
        baseline = top - 0.75 * TAG_LINE
        self._figure.text(left, baseline, fitted, size=_TYPE_SIZE, transform=inches, **style)
