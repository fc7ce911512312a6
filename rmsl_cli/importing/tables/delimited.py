"""Tables in text, with commas, semicolons, tabs, bars or blanks between the cells."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from rmsl_cli.importing.tables.table import TOP_ROWS, TableOptions, TypedTable, names_a_photo
from rmsl_cli.importing.tables.table_finder import TITLE_ROWS, TextRows, heads_photos
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import lines_of, split_rows, text_of

# A photo is looked for in so many characters of a line.
_LINE_START = 10_000


def read_delimited(data: bytes, source: str, options: TableOptions) -> TypedTable:
    """The table in a text file."""
    return text_table(text_of(data, source, options.encoding), source, options)


def text_table(text: str, source: str, options: TableOptions) -> TypedTable:
    """The table in a text."""
    separator = options.separator or find_separator(text)
    grid = TextRows.find(source, partial(split_rows, text, separator, source), options)
    all_numbers = partial(_all_numbers, text, separator, grid)
    return replace(grid.table(), separator=separator, all_numbers=all_numbers)


def find_separator(text: str) -> str:
    """The mark that first sets a photo, or its heading, apart; else one that most lines hold."""
    lines = [line for line in islice(lines_of(text), 2 * TOP_ROWS) if line.strip()]
    top = [line[:_LINE_START] for line in lines[:TITLE_ROWS] if not line.startswith(("# ", "% "))]
    for line in top:
        for mark in "\t;,|":
            cells = _cells(line, mark)
            if _names_photo_beside_others(cells) or heads_photos(cells):
                return mark
    if any(_names_photo_beside_others(_cells(line, None)) for line in top):
        return " "
    # A mark within quotes separates nothing.
    unquoted = [re.sub('"[^"]*"', "x", line) for line in lines if not line.startswith(("#", "%"))]
    for mark in ";\t,":
        if 2 * sum(mark in line for line in unquoted) > len(unquoted):
            return mark
    return " "


def _cells(line: str, mark: str | None) -> list[str]:
    """A line split without regard to quotes, which mean nothing until the separator is known."""
    return [cell.strip("\"' \n") for cell in line.split(mark)]


def _names_photo_beside_others(cells: list[str]) -> bool:
    return len(cells) > 1 and names_a_photo(cells)


def _all_numbers(text: str, separator: str, grid: TextRows) -> Array | None:
    """The table by NumPy's fast reader, if every cell is a plain, finite number."""
    try:
        values = np.loadtxt(
            lines_of(text),
            delimiter=separator.strip(" ") or None,
            skiprows=grid.first_line - 1,
            comments=None,
            ndmin=2,
        )
    except ValueError:
        return None
    return values if values.shape[1] == grid.width and np.isfinite(values).all() else None
