"""An exhibit as plain text that fits the terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterator

from rmsl_cli.report.escape import plain
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grid import Cell, Panel, panels_of
from rmsl_cli.report.summary import summarise

_GUTTER = "  "


def render(exhibit: Exhibit, width: int | None = None) -> str:
    """The caption, each panel and the notes. Columns that do not fit continue below."""
    width = width or shutil.get_terminal_size((100, 24)).columns
    summary = summarise(exhibit)
    blocks = [textwrap.fill(plain(summary.caption), width)]
    blocks += [_block(part) for panel in panels_of(summary) for part in _fitted(panel, width)]
    notes = (plain(note) for note in summary.table_notes(best_mark="*"))
    blocks.append("\n".join(textwrap.fill(note, width, subsequent_indent="  ") for note in notes))
    return "\n\n".join(filter(None, blocks))


def _text(cell: Cell) -> str:
    # Every cell keeps room for both marks, so that the digits line up.
    marks = "*" * cell.best + "†" * cell.significant
    return plain(cell.text + (f" ± {cell.deviation}" if cell.deviation else "")) + f"{marks:2}"


def _length(text: str) -> int:
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in visible)


def _texts(panel: Panel) -> tuple[list[list[str]], list[int]]:
    rows = [
        ["  " * name.muted + plain(name.text), *map(_text, cells)] for name, *cells in panel.rows
    ]
    return rows, [max(map(_length, column)) for column in zip(*rows, strict=True)]


def _fitted(panel: Panel, width: int) -> Iterator[Panel]:
    name_width, *widths = _texts(panel)[1]
    start, used = 0, name_width
    for index, column_width in enumerate(widths):
        if index > start and used + len(_GUTTER) + column_width > width:
            yield panel.columns(start, index)
            start, used = index, name_width
        used += len(_GUTTER) + column_width
    yield panel.columns(start, panel.width)


def _block(panel: Panel) -> str:
    rows, widths = _texts(panel)
    lines = []
    for row in rows:
        pads = [" " * (width - _length(text)) for text, width in zip(row, widths, strict=True)]
        cells = [pad + text for pad, text in zip(pads[1:], row[1:], strict=True)]
        lines.append(_GUTTER.join([row[0] + pads[0], *cells]).rstrip())
    lines.insert(1, "-" * (sum(widths) + len(_GUTTER) * panel.width))
    return "\n".join([plain(panel.title)] * bool(panel.title) + lines)
