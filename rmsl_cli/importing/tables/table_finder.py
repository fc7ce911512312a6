"""Finding the table in rows of text from a file or a sheet: its headings and its data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.tables.numbers import is_value, looks_numeric
from rmsl_cli.importing.tables.roles.role_words import CLASS_HEADING, ID_HEADING, IMAGE_HEADING
from rmsl_cli.importing.tables.table import (
    TOP_ROWS,
    Row,
    TableOptions,
    TypedTable,
    names_a_photo,
    sampled_columns,
)
from rmsl_cli.utils.text import listing

# The headings are looked for in so many rows.
TITLE_ROWS = 20
# So many rows at the end of those that were looked at tell how full a row of data is.
_LAST_ROWS = 9


@dataclass(frozen=True)
class TextRows:
    """Rows of text in which the table has been found: in a text file, or on a sheet.

    `read` gives every row, and adds the lines of comments to the list that it is given.
    """

    source: str
    read: Callable[[list[int]], Iterator[Row]]
    header: list[str] | None
    width: int
    first_line: int
    title_lines: list[int]
    has_rows: bool

    @classmethod
    def find(
        cls, source: str, read: Callable[[list[int]], Iterator[Row]], options: TableOptions
    ) -> "TextRows":
        """Find the titles, the headings and the data."""
        comments: list[int] = []
        top = list(islice(read(comments), TOP_ROWS))
        if not top:
            raise InputError(f"{source} is empty. Save it again, or leave it out.")
        lines = [line for line, _ in top]
        rows = [cells for _, cells in top]
        header_place, start = _header_and_start(rows, options, source)
        data = rows[start:]
        first_line = lines[start] if data else lines[-1] + 1

        header = None if header_place is None else rows[header_place]
        width = _commonest(list(map(len, data or rows)))
        if header is not None:
            if _lacks_a_corner(header, data, width):
                header = ["", *header]
            width = max(width, len(header))
        elif width == 1 and names_a_photo(data[0]):
            # Most photos have no tags yet, so their rows are short.
            width = max(map(len, data))
        titles = [line for place, line in enumerate(lines[:start]) if place != header_place]
        titles += [line for line in comments if line < first_line]
        return cls(source, read, header, width, first_line, sorted(titles), bool(data))

    def table(self) -> TypedTable:
        """The table, with a sample of each column. The titles are named in a warning."""
        if not self.has_rows:
            raise InputError(
                f"{self.source} has a header but names no photo, and has no rows. Add some."
            )
        if self.title_lines:
            titles = listing(self.title_lines)
            warn(f"{self.source}: line {titles} is taken for a title, and not used.")
        columns = sampled_columns(self.headings(), self.data_rows([]))
        return TypedTable(self.source, columns, self.header is not None, self.rows)

    def headings(self) -> list[str]:
        """A heading for each column, which is empty if it has none."""
        header = self.header or []
        return header + [""] * (self.width - len(header))

    def rows(self) -> Iterator[Row]:
        """Every row of data. What is passed over is named at the end."""
        skipped: list[int] = []
        yield from self.data_rows(skipped)
        if within := [line for line in skipped if line > self.first_line]:
            warn(f"{self.source}: line {listing(within)} is a comment or a heading, and not used.")

    def data_rows(self, skipped: list[int]) -> Iterator[Row]:
        """Every row of data. The lines of comments and of repeated headings go into `skipped`."""
        # Headings that are all numbers may well be a row of data too.
        repeated = None if all(map(looks_numeric, self.header or ())) else self.header
        for line, cells in self.read(skipped):
            if cells == repeated:
                skipped.append(line)
            elif line >= self.first_line:
                yield line, cells


def heads_photos(cells: list[str]) -> bool:
    """Whether a row has a heading such as image or file name, beside others."""
    return len(cells) > 1 and any(map(IMAGE_HEADING.fullmatch, cells)) and not names_a_photo(cells)


class _Start(NamedTuple):
    """Among the top rows, the places of the headings, if any, and of the first row of data."""

    header: int | None
    data: int


def _header_and_start(rows: list[list[str]], options: TableOptions, source: str) -> _Start:
    if options.header == "no":
        return _Start(header=None, data=0)
    first = rows[0]
    is_told = options.header == "yes" or _has_named_column(first, options)
    if len(rows) > 1 and (is_told or _is_numbered(first)):
        if options.header is None and all(map(looks_numeric, first)):
            warn(f"{source}: the row 0, 1, 2... is taken for a header; see --header.")
        return _Start(header=0, data=1)

    n_full = _commonest([_filled(cells) for cells in reversed(rows[-_LAST_ROWS:])])
    data = _first_data(rows, n_full)
    if data is not None:
        header = _best_header(rows[:data], rows[data], n_full)
        if header is not None and heads_photos(rows[header]):
            data = _first_named_row(rows, header, data)
        return _Start(header, data)

    # The table holds only words, so nothing but a known heading tells the headings from the data.
    for place, cells in enumerate(rows[:TITLE_ROWS]):
        if heads_photos(cells):
            return _Start(header=place, data=place + 1)
    if len(first) > 1 and any(map(ID_HEADING.fullmatch, first)):
        return _Start(header=0, data=1)
    return _Start(header=None, data=0)


def _has_named_column(cells: list[str], options: TableOptions) -> bool:
    """Whether a row holds a heading that an option names."""
    named = {name.lower() for names in options.named_columns().values() for name in names}
    return any(cell.lower() in named and not looks_numeric(cell) for cell in cells)


def _first_named_row(rows: list[list[str]], header: int, data: int) -> int:
    """Below a heading of photos, the data start at the first row that has a name there.

    That passes over a row of units, and keeps a photo that is named without its suffix.
    """
    headings = rows[header]
    column = next(place for place, cell in enumerate(headings) if IMAGE_HEADING.fullmatch(cell))
    for place in range(header + 1, data):
        if column < len(rows[place]) and rows[place][column]:
            return place
    return data


def _first_data(rows: list[list[str]], n_full: int) -> int | None:
    """The first row that names a photo, or else the first with numbers and `n_full` cells."""
    rows_below = [*rows[1:], []]
    n_values = list(map(_count_values, rows, rows_below))
    for start, cells in enumerate(rows):
        if names_a_photo(cells):
            # A row above with as many numbers is data whose photo is not named in full.
            while start and n_values[start - 1] == n_values[start]:
                if not any(map(looks_numeric, rows[start - 1])):
                    break
                start -= 1
            return start
    for start, cells in enumerate(rows):
        is_whole = _filled(cells) >= n_full or _filled(cells) == n_values[start]
        if n_values[start] and is_whole:
            # A first row with gaps is faulty data, to be reported, and never a title.
            while start and n_values[start - 1]:
                start -= 1
            return start
    return None


def _count_values(cells: list[str], below: list[str]) -> int:
    """A row's numbers and marks for missing ones; none for headings such as id, N/A, 2024."""
    n_values = sum(1 for cell in cells if is_value(cell))
    if n_values == len(cells):
        return n_values
    pairs = zip(cells, below, strict=False)
    heads_numbers = any(cell and not is_value(cell) and looks_numeric(low) for cell, low in pairs)
    is_mostly_words = not any(map(looks_numeric, cells)) and n_values < len(cells) / 2
    if heads_numbers and (heads_photos(cells) or is_mostly_words):
        return 0
    return n_values


def _best_header(above: list[list[str]], first: list[str], n_full: int) -> int | None:
    """Of the rows above the `first` of data, the headings: not a title, groups' names, or units."""

    def is_wide(cells: list[str]) -> bool:
        """Whether a row spans the table. It may lack the heading above the rows' names."""
        if not names_a_photo(first):
            return _filled(cells) >= n_full - 1
        n_lacking = len(first) - len(cells)
        fits = n_lacking == 0 or (n_lacking == 1 and is_value(first[-1]))
        return fits and len(cells) > 1 and cells[-1] != ""

    def rank(place: int) -> tuple[bool, bool, int, int, int]:
        """Headings are wide, differ from each other, and are known words. The lowest wins a tie."""
        cells = above[place]
        distinct = {cell.lower() for cell in cells if cell}
        known = [w for w in distinct if CLASS_HEADING.fullmatch(w) or IMAGE_HEADING.fullmatch(w)]
        wide = is_wide(cells)
        return wide and heads_photos(cells), wide, len(distinct), len(known), place

    places = [place for place, cells in enumerate(above) if heads_photos(cells) or is_wide(cells)]
    return max(places, key=rank, default=None)


def _lacks_a_corner(header: list[str], data: list[list[str]], width: int) -> bool:
    """R, and CelebA's lists, write no heading above the rows' names."""
    is_short = len(header) == width - 1 and any(is_value(cells[-1]) for cells in data)
    return is_short and not (IMAGE_HEADING.fullmatch(header[0]) and names_a_photo(data[0][:1]))


def _is_numbered(cells: list[str]) -> bool:
    """Whether a row is the headings 0, 1, 2 and so on, which pandas gives to unnamed columns."""
    numbers = list(filter(looks_numeric, cells))
    counts_up = numbers == [str(number) for number in range(len(numbers))]
    # The row 0, 1 may well be data, unless a blank above the index comes first.
    fewest = 3 if cells[0] else 1
    return counts_up and len(numbers) >= fewest and not names_a_photo(cells)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _commonest(counts: list[int]) -> int:
    return max(counts, key=counts.count)
