"""What `data.text`, `table`, `tag_table`, `tag_cells` and `tags` had in release f73527c."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from rmsl_cli.data.cell_splitting import split_cells_in_place
from rmsl_cli.data.given_split import parse_split as parse_split
from rmsl_cli.data.readers.delimited import find_separator
from rmsl_cli.data.readers.table_finder import Grid
from rmsl_cli.data.roles.among_features import holds_features
from rmsl_cli.data.roles.decide import decide_roles, first_roles
from rmsl_cli.data.table import TOP_ROWS, Row, TableOptions, TypedTable, sampled_columns
from rmsl_cli.data.tag_table import TagTable, read_tag_rows
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import listing, split_rows
from rmsl_cli.errors import InputError, warn


@dataclass(frozen=True)
class Table:
    """A table in a text.

    `sample` holds its first rows of data, and `above` the unused lines over them. `ignored` has the
    headings of the columns that the user left out, by their place in the text.
    """

    source: str
    text: str
    separator: str
    header: list[str] | None
    sample: list[Row]
    width: int
    above: list[int]
    ignored: dict[int, str]

    def rows(self) -> Iterator[Row]:
        """Every row of data, with its line. What is passed over is named at the end."""
        yield from self._grid().rows()
        self.name_unused([])

    def _typed(self) -> TypedTable:
        grid = self._grid()
        columns = sampled_columns(grid.headings(), grid.data_rows([]))
        return TypedTable(self.source, columns, self.header is not None, self.rows, self.separator)

    def _grid(self) -> Grid:
        def read(comments: list[int]) -> Iterator[Row]:
            for line, cells in split_rows(self.text, self.separator, self.source, comments):
                yield line, _without(cells, self.ignored)

        first_line = self.sample[0][0] if self.sample else sys.maxsize
        has_rows = bool(self.sample)
        return Grid(self.source, read, self.header, self.width, first_line, self.above, has_rows)

    def name_unused(self, within: list[int]) -> None:
        """Warn of the lines above the table, of some within it, and of the ignored columns."""
        if self.above:
            warn(f"{self.source}: line {listing(self.above)} is taken for a title, and not used.")
        if within:
            warn(f"{self.source}: line {listing(within)} is a comment or a heading, and not used.")
        if self.ignored:
            warn(f"{self.source}: columns not used: {listing(list(self.ignored.values()))}.")


def marked_encoding(start: bytes) -> str | None:
    """The wide encoding that a file's first bytes show, if any."""
    encoding = json.detect_encoding(start)
    return None if encoding.startswith("utf-8") else encoding


def matches(pattern: re.Pattern[str], heading: str) -> bool:
    """Whether a heading is one of a kind, in any letter case."""
    return pattern.fullmatch(heading.lower()) is not None


def read_table(text: str, source: str, options: TableOptions) -> Table:
    """Find the table in a text. With nothing below its headings, its `sample` is empty."""
    separator = options.separator or find_separator(text)
    grid = Grid.find(source, partial(split_rows, text, separator, source), options)
    full_header = grid.header or []
    ignored = {place: full_header[place] for place in options.columns("ignore", full_header)}

    top_rows = islice(grid.data_rows([]), TOP_ROWS)
    return Table(
        source,
        text,
        separator,
        header=None if grid.header is None else _without(grid.header, ignored),
        sample=[(line, _without(cells, ignored)) for line, cells in top_rows],
        width=grid.width - len(ignored),
        above=grid.title_lines,
        ignored=ignored,
    )


def _without(cells: list[str], ignored: dict[int, str]) -> list[str]:
    return [cell for place, cell in enumerate(cells) if place not in ignored]


def is_tags_table(table: Table, is_named_labels: bool) -> bool:
    """Whether a table among a researcher's arrays gives tags, and not numbers."""
    options = TableOptions()
    roles = first_roles(table._typed(), options, among_arrays=True)
    return table.width > 1 and not holds_features(roles, options, is_named_labels)


def find_table(text: str, source: str) -> TagTable:
    """Work out a tags file's separator, header and layout."""
    return tag_table(read_table(text, source, TableOptions()), TableOptions())


def tag_table(table: Table, options: TableOptions) -> TagTable:
    """A table's photos and tags. Every other column is named as unused."""
    if not table.sample:
        raise InputError(
            f"{table.source} has a header but names no photo. Add a line for each photo."
        )
    # `read_table` has left those columns out already.
    options = replace(options, ignore_columns=())
    return read_tag_rows(decide_roles(table._typed(), options), options)


def split_cells(table: TagTable) -> list[list[str]]:
    """Each row's tags."""
    copy = replace(table, cells=list(table.cells))
    if copy.layout != "columns":
        split_cells_in_place(copy)
    return copy.cells


def tags_of(found: Table | TagTable, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags in a table."""
    if isinstance(found, Table):
        rows = tag_table(found, options)
    else:
        # The tags are made in place, and the caller may go on using its table.
        rows = replace(found, cells=list(found.cells), flags=bytearray(found.flags))
    return Tags.from_rows(rows, blank_unlabeled)
