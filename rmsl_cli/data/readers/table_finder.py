"""Finding the table in rows of text from a file or a sheet: its headings and its data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from rmsl_cli.data.numbers import is_value, looks_numeric
from rmsl_cli.data.table import (
    ID_HEADING,
    IMAGE_HEADING,
    LABEL_HEADING,
    TOP_ROWS,
    Row,
    Table,
    TableOptions,
    names_a_photo,
    sampled_columns,
)
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError, warn

TITLE_ROWS = 20


@dataclass(frozen=True)
class Grid:
    """Rows of text in which the table has been found: in a text file, or on a sheet.

    `read` gives every row, and adds the lines of comments to the list that it is given.
    """

    source: str
    read: Callable[[list[int]], Iterator[Row]]
    header: list[str] | None
    width: int
    first_line: int

    @classmethod
    def find(
        cls, source: str, read: Callable[[list[int]], Iterator[Row]], options: TableOptions
    ) -> "Grid":
        """Find the headings and the data. The titles above them are named in a warning."""
        comments: list[int] = []
        top = list(islice(read(comments), TOP_ROWS))
        if not top:
            raise InputError(f"{source} is empty. Save it again, or leave it out.")
        lines, rows = [line for line, _ in top], [cells for _, cells in top]
        heading, start = _header_and_start(rows, options, source)
        data = rows[start:]
        if not data:
            raise InputError(
                f"{source} has a header but names no photo, and has no rows. Add some."
            )
        width = _commonest(list(map(len, data)))
        header = None if heading is None else rows[heading]
        if header is not None:
            header = ["", *header] if _lacks_a_corner(header, data, width) else header
            width = max(width, len(header))
        elif names_a_photo(data[0]) and width == 1:
            width = max(map(len, data))
        titles = [line for place, line in enumerate(lines[:start]) if place != heading]
        titles += [line for line in comments if line < lines[start]]
        if titles:
            warn(f"{source}: line {listing(sorted(titles))} is taken for a title, and not used.")
        return cls(source, read, header, width, lines[start])

    def table(self) -> Table:
        """The table, with a sample of each column."""
        header = self.header or []
        headings = header + [""] * (self.width - len(header))
        columns = sampled_columns(headings, self._rows([]))
        return Table(self.source, columns, self.header is not None, self.rows)

    def rows(self) -> Iterator[Row]:
        """Every row of data. What is passed over is named at the end."""
        skipped: list[int] = []
        yield from self._rows(skipped)
        if within := [line for line in skipped if line > self.first_line]:
            warn(f"{self.source}: line {listing(within)} is a comment or a heading, and not used.")

    def _rows(self, skipped: list[int]) -> Iterator[Row]:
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


def _header_and_start(
    rows: list[list[str]], options: TableOptions, source: str
) -> tuple[int | None, int]:
    """The places of the headings and of the first row of data."""
    if options.header == "no":
        return None, 0
    named = {name.lower() for names in options.named_columns().values() for name in names}
    is_named = any(cell.lower() in named and not looks_numeric(cell) for cell in rows[0])
    if len(rows) > 1 and (options.header == "yes" or is_named or _is_numbered(rows[0])):
        if options.header is None and all(map(looks_numeric, rows[0])):
            warn(f"{source}: the row 0, 1, 2... is taken for a header; see --header.")
        return 0, 1
    full = _commonest([_filled(cells) for cells in reversed(rows[-9:])])
    start = _first_data(rows, full)
    if start is None:
        headed = (place for place, cells in enumerate(rows[:TITLE_ROWS]) if heads_photos(cells))
        heading = next(headed, None)
        if heading is None and len(rows[0]) > 1 and any(map(ID_HEADING.fullmatch, rows[0])):
            return 0, 1
    else:
        heading = _best_header(rows[:start], rows[start], full)
    if heading is None or not heads_photos(rows[heading]):
        return heading, start or 0
    # Below a heading of photos, only a row that names none, such as one of units, is no data.
    column = next(at for at, cell in enumerate(rows[heading]) if IMAGE_HEADING.fullmatch(cell))
    below = range(heading + 1, start or heading + 1)
    return heading, next((at for at in below if any(rows[at][column : column + 1])), below.stop)


def _first_data(rows: list[list[str]], full: int) -> int | None:
    """The first row that names a photo, or else that is a whole row with numbers."""
    n_values = list(map(_count_values, rows, [*rows[1:], []]))
    start = next((place for place, cells in enumerate(rows) if names_a_photo(cells)), None)
    if start is not None:
        # A row above with as many numbers is data whose photo is not named in full.
        while start and n_values[start - 1] == n_values[start]:
            if not any(map(looks_numeric, rows[start - 1])):
                break
            start -= 1
        return start
    for start, cells in enumerate(rows):
        is_whole = _filled(cells) >= full or _filled(cells) == n_values[start]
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
    has_numbers = any(map(looks_numeric, cells))
    if heads_numbers and (heads_photos(cells) or (not has_numbers and n_values < len(cells) / 2)):
        return 0
    return n_values


def _best_header(above: list[list[str]], first: list[str], full: int) -> int | None:
    """Of the rows above the data, the headings: not a title, names of groups, or units."""

    def is_wide(cells: list[str]) -> bool:
        if not names_a_photo(first):
            return _filled(cells) >= full - 1
        spare = len(first) - len(cells)
        fits = spare == 0 or (spare == 1 and is_value(first[-1]))
        return fits and len(cells) > 1 and cells[-1] != ""

    def rank(place: int) -> tuple[bool, bool, int, int, int]:
        cells = above[place]
        words = {cell.lower() for cell in cells if cell}
        known = [w for w in words if LABEL_HEADING.fullmatch(w) or IMAGE_HEADING.fullmatch(w)]
        return heads_photos(cells) and is_wide(cells), is_wide(cells), len(words), len(known), place

    fitting = (at for at, cells in enumerate(above) if heads_photos(cells) or is_wide(cells))
    return max(fitting, key=rank, default=None)


def _lacks_a_corner(header: list[str], data: list[list[str]], width: int) -> bool:
    """R, and CelebA's lists, write no heading above the rows' names."""
    is_short = len(header) == width - 1 and any(is_value(cells[-1]) for cells in data)
    return is_short and not (IMAGE_HEADING.fullmatch(header[0]) and names_a_photo(data[0][:1]))


def _is_numbered(cells: list[str]) -> bool:
    """Whether a row is the headings 0, 1, 2 and so on, which pandas gives to unnamed columns."""
    numbers = list(filter(looks_numeric, cells))
    counts = numbers == [str(number) for number in range(len(numbers))]
    return counts and len(numbers) >= (3 if cells[0] else 1) and not names_a_photo(cells)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _commonest(counts: list[int]) -> int:
    return max(counts, key=counts.count)
