"""Example photos as a figure: a column for each photo, with its tags below it."""

import base64
import io
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from rmsl_cli.errors import warn
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.example_photos import RIGHT, TRUE_TAGS, UNKNOWN, WRONG, Example, PredictedTag
from rmsl_cli.report.figures.sizes import (
    PHOTO_HEIGHT,
    PHOTOS_PER_ROW,
    TAG_LINE,
    Drawing,
    photo_strips,
)
from rmsl_cli.report.text.escape import plain
from rmsl_cli.report.text.words import shortened

# In inches: the column of methods' names, the gap between photos, and a character of text.
_NAMES_WIDTH = 0.85
_GAP = 0.06
_CHARACTER = 0.058
_NAME_LENGTH = int(_NAMES_WIDTH / _CHARACTER)
_TYPE_SIZE = 7
_STYLES: dict[str, dict[str, Any]] = {
    RIGHT: {"color": "#00613f", "weight": "bold"},
    WRONG: {"color": "#b3261e"},
    UNKNOWN: {"color": "0.4"},
}


class _Line(NamedTuple):
    """A line of text, with the keywords of `Figure.text` for it."""

    text: str
    style: dict[str, Any]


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
        self._tag_length = int(self._column_width / _CHARACTER)

    def draw(self, title: str) -> None:
        """The title and the photos, the true tags below them, and then each method's tags."""
        self._names([_Line(part, {"style": "italic"}) for part in title.split(", ")], self._top)
        for column, example in enumerate(self._examples):
            self._photo(example, column)
        true_tags = [[_Line(tag, {}) for tag in example.true_tags] for example in self._examples]
        top = self._block(TRUE_TAGS, true_tags, self._top - PHOTO_HEIGHT)
        for method in self._examples[0].predicted:
            columns = [
                [self._predicted(tag) for tag in example.predicted[method]]
                for example in self._examples
            ]
            top = self._block(method, columns, top)

    def _predicted(self, tag: PredictedTag) -> _Line:
        """A long tag loses the end of its name, and never the mark of its verdict."""
        n_marks = len(str(tag)) - len(tag.name)
        fitted = tag._replace(name=shortened(plain(tag.name), self._tag_length - n_marks))
        return _Line(str(fitted), _STYLES[tag.verdict])

    def _block(self, name: str, columns: list[list[_Line]], top: float) -> float:
        """Some tags under each photo, one to a line, below a rule. Returns where they end."""
        ends = [0, self._left(len(columns))]
        inches = self._figure.dpi_scale_trans
        self._figure.add_artist(Line2D(ends, [top, top], color="0.6", lw=0.4, transform=inches))
        top -= TAG_LINE / 4
        n_lines = max(1, *map(len, columns))
        self._names([_Line(part, {}) for part in _name_lines(name, n_lines)], top)
        for column, tags in enumerate(columns):
            self._write(tags, self._left(column), top, self._tag_length)
        return top - (n_lines + 0.25) * TAG_LINE

    def _photo(self, example: Example, column: int) -> None:
        """The photo, or its name if there is none."""
        left = self._left(column)
        width = self._column_width - _GAP
        height = PHOTO_HEIGHT - _GAP
        picture = _picture(example)
        if picture is None:
            name = _Line(example.name, {"color": "0.4"})
            self._write([name], left, self._top - height / 2, self._tag_length)
            return
        across, down = self._figure.get_size_inches()
        bottom = self._top - height
        box = (left / across, bottom / down, width / across, height / down)
        axes = self._figure.add_axes(box, anchor="SW")
        axes.imshow(picture, interpolation="antialiased")
        axes.set_axis_off()

    def _left(self, column: int) -> float:
        return _NAMES_WIDTH + column * self._column_width

    def _names(self, lines: list[_Line], top: float) -> None:
        self._write(lines, 0.01, top, _NAME_LENGTH)

    def _write(self, lines: list[_Line], left: float, top: float, length: int) -> None:
        """Lines under each other, each cut to `length` characters."""
        inches = self._figure.dpi_scale_trans
        for number, line in enumerate(lines):
            text = shortened(plain(line.text), length)
            baseline = top - number * TAG_LINE - 0.75 * TAG_LINE
            self._figure.text(left, baseline, text, size=_TYPE_SIZE, transform=inches, **line.style)


def _name_lines(name: str, n_lines: int) -> list[str]:
    """A method's name on as many lines as its tags take, since names may differ only at the end."""
    lines = textwrap.wrap(plain(name), _NAME_LENGTH)
    return [*lines[: n_lines - 1], " ".join(lines[n_lines - 1 :])]


def _picture(example: Example) -> Image.Image | None:
    if not example.jpeg:
        return None
    try:
        content = io.BytesIO(base64.b64decode(example.jpeg))
        return Image.open(content, formats=["JPEG"]).convert("RGB")
    except (ValueError, OSError, Image.DecompressionBombError):
        warn(f"the copy of {example.name} in results.json is damaged; only its name is shown")
        return None
