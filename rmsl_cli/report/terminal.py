"""An exhibit as plain text that fits the terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Sequence

from rmsl_cli.report.escape import plain
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grid import Cell, Panel, panels_of
from rmsl_cli.report.summary import summarise


def render(exhibit: Exhibit, width: int | None = None) -> str:
    """The caption, each panel and the notes. Columns that do not fit continue below."""
    width = width or shutil.get_terminal_size((100, 24)).columns
    summary = summarise(exhibit)
    blocks = [textwrap.fill(plain(summary.caption), width)]
    for panel in panels_of(summary):
        for part in panel.wrapped(lambda part: max(map(_length, _lines(part))) <= width):
            blocks.append("\n".join([plain(part.title)] * bool(part.title) + _lines(part)))
    notes = (plain(note) for note in summary.table_notes(best_mark="*"))
    blocks.append("\n".join(textwrap.fill(note, width, subsequent_indent="  ") for note in notes))
    return "\n\n".join(filter(None, blocks))


def _length(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in visible)


def _padded(texts: list[str], left: bool) -> list[str]:
    width = max(map(_length, texts))
    pads = [(text, " " * (width - _length(text))) for text in texts]
    return [text + pad if left else pad + text for text, pad in pads]


def _column(cells: Sequence[Cell]) -> list[str]:
    """Marks stand to the right of the column, so that the digits line up."""
    texts = [plain(cell.text) + f" ± {cell.deviation}" * bool(cell.deviation) for cell in cells]
    marks = ["*" * cell.best + "†" * cell.significant for cell in cells]
    pairs = zip(_padded(texts, left=False), _padded(marks, left=True), strict=True)
    return [text + mark for text, mark in pairs]


def _lines(panel: Panel) -> list[str]:
    heads, *columns = zip(*panel.rows, strict=True)
    names = _padded(["  " * cell.muted + plain(cell.text) for cell in heads], left=True)
    header, *rows = ("  ".join(row) for row in zip(names, *map(_column, columns), strict=True))
    return [line.rstrip() for line in (header, "-" * _length(header), *rows)]
