"""How large a table will be in LaTeX, estimated without running it, and where to cut it."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from rmsl_cli.report.tables.boxes import Box, Panel, wrapped
from rmsl_cli.report.text.escape import latex

# All widths are in points. These are of article's twocolumn, which is narrower than most journals.
_COLUMN = 229
_PAGE = 469
# A table may be this much too wide: its type of 8 pt then shrinks to about 7 pt.
_SHRINK = 1.1
_COLUMN_GAP = 7
# Wider row names go on over several lines before any column is moved below.
_NAME_WIDTH = 130
# A muted row name is indented by a \quad.
INDENT = 8
_BOLD_EXTRA = 3
_ASIDE_SCALE = 0.9
# Characters of Computer Modern at 8 pt.
_NARROW = " .,:;'()[]fijlrstI"
_WIDE = "ABCDEFGHKLMNOPQRTUVWXYZmw+=<>±≈%@&#"
_WIDTHS = dict.fromkeys(_NARROW, 2.9) | dict.fromkeys(_WIDE, 6.5)
_DIGIT_WIDTH = 4.3
_CODE_POINT_WIDTH = 36

# Notes are set in 7 pt, whose characters are a little wider for their size.
_NOTES_SCALE = 0.98

_LINES_PER_FLOAT = 42
_MAX_HEADING_LENGTH = 12
# A heading may break after a space or a plus, but not after the plus of a number such as 1+2.
_HEADING_BREAK = re.compile(r"(?<=[^\W\d]\+)|(?<=\d\+)(?=\D)|(?<= )")


class TableLayout(NamedTuple):
    """The panels of each float, the room for row names, and whether it needs the page's width."""

    floats: list[list[Panel]]
    names_width: float
    is_wide: bool


def table_layout(panels: list[Panel]) -> TableLayout:
    """A table that is too wide continues below itself, and one too long in further floats."""
    panels = wrapped(panels, _fit_the_page)
    columns_width = _columns_width(panels)
    names_width = min(_longest_name(panels), max(_NAME_WIDTH, _PAGE - columns_width))
    is_wide = names_width + columns_width > _COLUMN * _SHRINK
    return TableLayout(list(_floats(panels, names_width)), names_width, is_wide)


def heading_lines(heading: str) -> list[str]:
    """A long heading in several lines, so that it does not widen its column."""
    if len(heading) <= _MAX_HEADING_LENGTH:
        return [heading]
    lines = [""]
    for word in _HEADING_BREAK.split(heading):
        if lines[-1] and len(lines[-1] + word.rstrip()) > _MAX_HEADING_LENGTH:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def lines_of_notes(text: str, is_wide: bool) -> int:
    """How many lines a paragraph of notes takes under a float."""
    room = (_PAGE if is_wide else _COLUMN) / _NOTES_SCALE
    lines, used = 1, 0.0
    for word in text.split():
        if used and used + _text_width(word) > room:
            lines, used = lines + 1, 0.0
        used += _text_width(f"{word} ")
    return lines


def name_width(box: Box) -> float:
    """The width of a row's name on one line."""
    return _text_width(box.text) + INDENT if box.muted else _text_width(box.text)


def _character_width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    # A character that LaTeX cannot set is written as its code point.
    if not character.isascii() and "U+" in latex(character):
        return _CODE_POINT_WIDTH
    return _DIGIT_WIDTH


def _text_width(text: str) -> float:
    return sum(map(_character_width, text))


def _heading_width(box: Box) -> float:
    return max(map(_text_width, heading_lines(box.text)))


def _number_width(box: Box) -> float:
    width = _text_width(box.text) + _ASIDE_SCALE * _text_width(box.aside)
    return width + _BOLD_EXTRA if box.best else width


def _longest_name(panels: list[Panel]) -> float:
    return max((name_width(name) for panel in panels for name, *_ in panel.rows), default=0)


def _columns_width(panels: list[Panel]) -> float:
    """The width of all but the row names."""
    widths_by_row = []
    for panel in panels:
        (_, *headings), *body = panel.rows
        widths_by_row.append([_heading_width(box) for box in headings])
        for _, *boxes in body:
            widths_by_row.append([_number_width(box) for box in boxes])
    columns = zip_longest(*widths_by_row, fillvalue=0)
    return _COLUMN_GAP + sum(_COLUMN_GAP + max(column) for column in columns)


def _fit_the_page(panels: list[Panel]) -> bool:
    return min(_longest_name(panels), _NAME_WIDTH) + _columns_width(panels) <= _PAGE * _SHRINK


def _header_height(panel: Panel) -> int:
    """In lines: the headings, one for the rules, and one for a title."""
    height = max(len(heading_lines(box.text)) for box in panel.rows[0]) + 1
    return height + 1 if panel.title else height


def _row_height(name: Box, names_width: float) -> int:
    """In lines. The 0.1 keeps a name that just fills its room on one line."""
    return 1 + int(name_width(name) / (names_width + 0.1))


def _floats(panels: list[Panel], names_width: float) -> Iterator[list[Panel]]:
    """The panels in floats that are no taller than a page; a cut panel repeats its header."""
    in_float: list[Panel] = []
    lines = 0
    for panel in panels:
        header, *rows = panel.rows
        header_height = _header_height(panel)
        heights = [_row_height(name, names_width) for name, *_ in rows]
        if in_float and lines + header_height + sum(heights) > _LINES_PER_FLOAT:
            yield in_float
            in_float = []
            lines = 0
        in_float.append(Panel(panel.title, [header]))
        lines += header_height
        for row, height in zip(rows, heights, strict=True):
            # A muted row belongs to the rows above it.
            if lines >= _LINES_PER_FLOAT and not row[0].muted:
                yield in_float
                in_float = [Panel(panel.title, [header])]
                lines = header_height
            in_float[-1].rows.append(row)
            lines += height
    if in_float:
        yield in_float
