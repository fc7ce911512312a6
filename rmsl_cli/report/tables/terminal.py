"""An exhibit as plain text that fits the terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from rmsl_cli.report.analysis.summary import Summary, summarise
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.tables.boxes import Box, Panel, aligned, panels_of, wrapped
from rmsl_cli.report.text import short_notes
from rmsl_cli.report.text.escape import plain

# Longer row names go on over several lines before any column is moved below.
_NAME_WIDTH = 36
_COLUMN_GAP = 2
_INDENT = "  "
_BEST_MARK = "*"
_SECOND_MARK = "+"


class _ColumnWidth(NamedTuple):
    """The room for a column's text, and for the marks to its right, so that the digits line up."""

    text: int
    marks: int


def render(exhibit: Exhibit, width: int | None = None) -> str:
    """The caption, each panel and the notes. Columns that do not fit continue below."""
    width = width or shutil.get_terminal_size((100, 24)).columns
    summary = summarise(exhibit)
    panels = aligned(panels_of(summary))
    longest = max((_length(_name(row[0])) for panel in panels for row in panel.rows), default=0)
    least_for_names = min(longest, _NAME_WIDTH)
    parts = wrapped(panels, lambda parts: least_for_names + _total(_widths(parts)) <= width)
    widths = _widths(parts)
    names_width = max(least_for_names, min(longest, width - _total(widths)))
    caption, notes = _caption_and_notes(summary, width)
    blocks = [
        _paragraph(caption, width),
        *("\n".join(_lines(part, names_width, widths)) for part in parts),
        "\n".join(_paragraph(note, width, indent=_INDENT) for note in notes),
    ]
    return "\n\n".join(filter(None, blocks))


def _caption_and_notes(summary: Summary, width: int) -> tuple[str, list[str]]:
    if summary.exhibit.notes in (None, "all"):
        return summary.caption, summary.table_notes(_BEST_MARK, _SECOND_MARK)
    caption = [f"{summary.title}.", *summary.after_title]
    if summary.exhibit.notes == "none":
        return " ".join(caption), []
    short = short_notes.fitted(
        summary,
        short_notes.of_table(summary, _BEST_MARK, _SECOND_MARK),
        lambda text: len(_paragraph(text, width, indent=_INDENT).splitlines()),
    )
    return " ".join([*caption, *short.in_caption]), [" ".join(short.below)]


def _paragraph(text: str, width: int, indent: str = "") -> str:
    # A name such as NUS-WIDE stays on one line.
    return textwrap.fill(plain(text), width, subsequent_indent=indent, break_on_hyphens=False)


def _length(text: str) -> int:
    """The terminal's cells that a text takes: none for an accent, two for a Chinese character."""
    if text.replace("±", "").isascii():
        return len(text)
    visible = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(each) in ("W", "F") else 1 for each in visible)


def _name(box: Box) -> str:
    return _INDENT + plain(box.text) if box.muted else plain(box.text)


def _text(box: Box) -> str:
    return f"{plain(box.text)} {box.aside}" if box.aside else plain(box.text)


def _marks(box: Box) -> str:
    if box.best:
        return _BEST_MARK + box.marks
    if box.second:
        return _SECOND_MARK + box.marks
    return box.marks


def _widths(panels: list[Panel]) -> list[_ColumnWidth]:
    """The width of each column beside the row names, the same in all panels."""
    rows = [boxes for panel in panels for _, *boxes in panel.rows]
    return [
        _ColumnWidth(
            text=max(_length(_text(box)) for box in column),
            marks=max(len(_marks(box)) for box in column),
        )
        for column in zip_longest(*rows, fillvalue=Box())
    ]


def _total(widths: list[_ColumnWidth]) -> int:
    return sum(_COLUMN_GAP + width.text + width.marks for width in widths)


def _lines(panel: Panel, names_width: int, widths: list[_ColumnWidth]) -> Iterator[str]:
    if panel.title:
        yield plain(panel.title)
    rule = ""
    for index, (name_box, *boxes) in enumerate(panel.rows):
        if name_box.below_rule:
            yield rule
        name, *rest_of_name = _name_lines(_name(name_box), names_width)
        line = name + " " * (names_width - _length(name))
        for box, width in zip(boxes, widths, strict=False):
            text = _text(box)
            padding = " " * (_COLUMN_GAP + width.text - _length(text))
            line += padding + text + _marks(box).ljust(width.marks)
        yield line.rstrip()
        yield from rest_of_name
        if index == 0:
            rule = "-" * _length(line)
            yield rule


def _name_lines(name: str, width: int) -> list[str]:
    if len(name) <= width:
        return [name]
    return textwrap.wrap(name, width, subsequent_indent=_INDENT) or [""]
