"""An exhibit as plain text that fits the terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from rmsl_cli.report.boxes import Box, Panel, aligned, panels_of, wrapped
from rmsl_cli.report.escape import plain
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.summary import summarise

# Longer row names go on over several lines before any column is moved below.
_NAME_WIDTH = 36


def render(exhibit: Exhibit, width: int | None = None) -> str:
    """The caption, each panel and the notes. Columns that do not fit continue below."""
    width = width or shutil.get_terminal_size((100, 24)).columns
    summary = summarise(exhibit)
    panels = aligned(panels_of(summary))
    longest = max((_length(_name(row[0])) for panel in panels for row in panel.rows), default=0)
    least = min(longest, _NAME_WIDTH)
    parts = wrapped(panels, lambda parts: least + _taken(_widths(parts)) <= width)
    widths = _widths(parts)
    names = max(least, min(longest, width - _taken(widths)))
    notes = summary.table_notes(best_mark="*", second_mark="+")
    blocks = [
        _paragraph(summary.caption, width),
        *("\n".join(_lines(part, names, widths)) for part in parts),
        "\n".join(_paragraph(note, width, indent="  ") for note in notes),
    ]
    return "\n\n".join(filter(None, blocks))


def _paragraph(text: str, width: int, indent: str = "") -> str:
    # A name such as NUS-WIDE stays on one line.
    return textwrap.fill(plain(text), width, subsequent_indent=indent, break_on_hyphens=False)


def _length(text: str) -> int:
    if text.replace("±", "").isascii():
        return len(text)
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in visible)


def _name(box: Box) -> str:
    return "  " * box.muted + plain(box.text)


def _text(box: Box) -> str:
    return plain(box.text) + f" {box.aside}" * bool(box.aside)


def _marks(box: Box) -> str:
    """They stand to the right of their column, so that the digits line up."""
    return "*" * box.best + "+" * box.second + box.marks


def _widths(panels: list[Panel]) -> list[tuple[int, int]]:
    """The room for text and for marks in each column, the same in all panels."""
    columns = zip_longest(*(row[1:] for panel in panels for row in panel.rows), fillvalue=Box())
    return [
        (max(_length(_text(box)) for box in column), max(len(_marks(box)) for box in column))
        for column in columns
    ]


def _taken(widths: list[tuple[int, int]]) -> int:
    return sum(2 + text + marks for text, marks in widths)


def _lines(panel: Panel, names: int, widths: list[tuple[int, int]]) -> Iterator[str]:
    if panel.title:
        yield plain(panel.title)
    for index, (head, *boxes) in enumerate(panel.rows):
        name, more = _name(head), []
        if len(name) > names:
            name, *more = textwrap.wrap(name, names, subsequent_indent="  ") or [""]
        line = name + " " * (names - _length(name))
        for box, (room, marks) in zip(boxes, widths, strict=False):
            text = _text(box)
            line += " " * (2 + room - _length(text)) + text + _marks(box).ljust(marks)
        yield line.rstrip()
        yield from more
        if index == 0:
            yield "-" * _length(line)
