"""The one reader of tables in text: it finds the separator, the headings and the rows.

What the columns mean is left to tag_table.py for tags, and to importers/table.py for numbers.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.data.numbers import is_value, looks_numeric
from rmsl_cli.data.text import lines_of, listing, split_rows
from rmsl_cli.errors import InputError, warn

IMAGE_HEADING = re.compile(
    r"(image|img|photo|picture|file|sourcefile)s?[ _-]?(file)?[ _-]?(name|path|id)?|path|name|id"
)
SPLIT_HEADING = re.compile(r"split|set|subset|partition")
INDEX_HEADING = re.compile(r"|#|index|idx|unnamed: \d+")
LABEL_HEADING = re.compile(r"label|class|target|category|gt|y")
_SAMPLE_ROWS, _TITLE_ROWS = 100, 20

Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class TableOptions:
    """What the user said to settle how tables are read; see docs/importing.md."""

    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    header: str | None = None
    ignore_columns: tuple[str, ...] = ()
    tag_columns: tuple[str, ...] = ()
    tag_separator: str | None = None
    min_score: float | None = None
    applied: set[str] = field(default_factory=set, compare=False)
    """The options that some table has had a use for, as `check_applied` spells them."""

    def columns(self, option: str, header: list[str]) -> list[int]:
        """The places of the columns that --ignore-columns or --tag-columns names."""
        wanted = {name.lower() for name in getattr(self, f"{option}_columns")}
        places = [place for place, heading in enumerate(header) if heading.lower() in wanted]
        self.applied.update(f"--{option}-columns {header[place].lower()}" for place in places)
        return places

    def is_sure_enough(self, score: float, where: str) -> bool:
        """Whether a detection with this score counts as a tag."""
        if self.min_score is not None:
            self.applied.add("--min-score")
            return score >= self.min_score
        if score != 1:
            raise InputError(
                f"{where} has the score {score:g}, so it is a detector's guess. Say which "
                "scores count as tags, as in --min-score 0.5."
            )
        return True

    def check_applied(self, source: object) -> None:
        """Refuse an option that found nothing to act on."""
        given = [f"--ignore-columns {name.lower()}" for name in self.ignore_columns]
        given += [f"--tag-columns {name.lower()}" for name in self.tag_columns]
        given += ["--sheet"] * bool(self.sheet)
        if self.min_score is not None:
            given.append("--min-score")
        if idle := [option for option in given if option not in self.applied]:
            raise InputError(f"{source} has nothing that {idle[0]} could mean. Check the name.")


@dataclass(frozen=True)
class Table:
    """`sample` holds the first rows of data. `above` has the lines over them that are not used."""

    source: str
    text: str
    separator: str
    header: list[str] | None
    sample: Rows
    width: int
    above: list[int]
    ignored: dict[int, str]
    """The headings of the columns that the user left out, by their place in the text."""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row of data, with its line. What is passed over is named at the end."""
        skipped: list[int] = []
        first = self.sample[0][0]
        for line, cells in split_rows(self.text, self.separator, self.source, skipped):
            if line >= first:
                cells = _without(cells, self.ignored)
                if cells == self.header and not all(map(looks_numeric, cells)):
                    skipped.append(line)
                else:
                    yield line, cells
        self.name_unused([line for line in skipped if line > first])

    def name_unused(self, within: list[int]) -> None:
        """Warn of the lines above the table, of some within it, and of the ignored columns."""
        if self.above:
            warn(f"{self.source}: line {listing(self.above)} is taken for a title, and not used.")
        if within:
            warn(f"{self.source}: line {listing(within)} is a comment or a heading, and not used.")
        if self.ignored:
            warn(f"{self.source}: columns not used: {listing(list(self.ignored.values()))}.")


def matches(pattern: re.Pattern[str], heading: str) -> bool:
    """Whether a heading is one of a kind, in any letter case."""
    return pattern.fullmatch(heading.lower()) is not None


def names_a_photo(cells: list[str]) -> bool:
    """Whether any cell ends like the name of a photo."""
    return any(FILE_SUFFIX.search(cell) for cell in cells)


def _heads_photos(cells: list[str]) -> bool:
    headed = len(cells) > 1 and any(matches(IMAGE_HEADING, cell) for cell in cells)
    return headed and not names_a_photo(cells)


def _without(cells: list[str], places: dict[int, str]) -> list[str]:
    return [cell for place, cell in enumerate(cells) if place not in places] if places else cells


def read_table(text: str, source: str, options: TableOptions) -> Table:
    """Find the table in a text. With nothing below its headings, its `sample` is empty."""
    separator, comments = options.separator or _separator(text), list[int]()
    top = list(islice(split_rows(text, separator, source, comments), _SAMPLE_ROWS))
    if not top:
        raise InputError(f"{source} is empty. Save it again, or leave it out.")
    heading, start = _header_and_start(top, options.header, source)
    header, sample = None if heading is None else top[heading][1], top[start:]
    width = Counter(len(cells) for _, cells in sample or top).most_common(1)[0][0]
    if header is not None:
        header = [""] * _lacks_a_corner(header, sample, width) + header
        width = max(width, len(header))
    ignored = {place: (header or [])[place] for place in options.columns("ignore", header or [])}
    above = [line for place, (line, _) in enumerate(top[:start]) if place != heading]
    above = sorted(above + [line for line in comments if sample and line < sample[0][0]])
    sample = [(line, _without(cells, ignored)) for line, cells in sample]
    header = header and _without(header, ignored)
    return Table(source, text, separator, header, sample, width - len(ignored), above, ignored)


def _separator(text: str) -> str:
    """The mark that first sets a photo, or its heading, apart; else one that most lines hold."""
    lines = [line for line in islice(lines_of(text), 2 * _SAMPLE_ROWS) if line.strip()]
    starts = []
    for preference, mark in enumerate("\t;,| "):
        # Line by line, since a quote means nothing until the separator is known.
        for place, line in enumerate(lines[:_TITLE_ROWS]):
            cells = [cell.strip("\"' \n") for cell in line[:10_000].split(mark.strip(" ") or None)]
            named = names_a_photo(cells) and len(cells) > 1
            if (named or _heads_photos(cells)) and not line.startswith(("# ", "% ")):
                starts.append((mark == " ", place, preference, mark, named))
    if starts and (min(starts)[3] != " " or any(start[4] for start in starts)):
        return min(starts)[3]
    bare = [re.sub('"[^"]*"', "x", line) for line in lines if not line.startswith(("#", "%"))]
    return next((m for m in ";\t," if 2 * sum(m in line for line in bare) > len(bare)), " ")


def _header_and_start(top: Rows, told: str | None, source: str) -> tuple[int | None, int]:
    """The places of the headings and of the first row of data."""
    rows = [cells for _, cells in top]
    if told == "no":
        return None, 0
    if len(rows) > 1 and (told == "yes" or _is_numbered(rows[0])):
        if told is None and all(map(looks_numeric, rows[0])):
            warn(f"{source}: the row 0, 1, 2... is taken for a header; see --header.")
        return 0, 1
    full = Counter(map(_filled, rows[:-10:-1])).most_common(1)[0][0]
    start = _first_data(rows, full)

    def is_wide(cells: list[str]) -> bool:
        if start is None or not names_a_photo(rows[start]):
            return _filled(cells) >= full - 1
        spare = len(rows[start]) - len(cells)
        fits = spare == 0 or (spare == 1 and is_value(rows[start][-1]))
        return len(cells) > 1 and bool(cells[-1]) and fits

    def rank(place: int) -> tuple[bool, bool, int, int, int]:
        """Headings differ from each other, unlike group names and units, and some are known."""
        words, headed = {cell.lower() for cell in rows[place] if cell}, _heads_photos(rows[place])
        known = sum(matches(LABEL_HEADING, w) or matches(IMAGE_HEADING, w) for w in words)
        return headed and is_wide(rows[place]), is_wide(rows[place]), len(words), known, place

    if start is None:
        heading = next((p for p, row in enumerate(rows[:_TITLE_ROWS]) if _heads_photos(row)), None)
    else:
        fitting = (p for p in range(start) if _heads_photos(rows[p]) or is_wide(rows[p]))
        heading = max(fitting, key=rank, default=None)
    if heading is None or not _heads_photos(rows[heading]):
        return heading, start or 0
    # Below a heading of photos, only a row that names none, such as one of units, is no data.
    column = next(p for p, cell in enumerate(rows[heading]) if matches(IMAGE_HEADING, cell))
    below = range(heading + 1, start or heading + 1)
    return heading, next((p for p in below if any(rows[p][column : column + 1])), below.stop)


def _first_data(rows: list[list[str]], full: int) -> int | None:
    """The first row that names a photo, or else that is a whole row with numbers."""
    values = [sum(map(is_value, cells)) for cells in rows]
    start = next((place for place, cells in enumerate(rows) if names_a_photo(cells)), None)
    if start is None:
        counted = enumerate(zip(values, map(_filled, rows), strict=True))
        whole = (place for place, (n, filled) in counted if n and (n == filled or filled >= full))
        start = next(whole, None)
        # A first row with gaps is faulty data, to be reported, and never a title.
        while start and values[start - 1]:
            start -= 1
        return start
    while start and values[start - 1] and values[start - 1] == values[start]:
        start -= 1
    return start


def _lacks_a_corner(header: list[str], sample: Rows, width: int) -> bool:
    """R, and CelebA's lists, write no heading above the rows' names."""
    is_short = len(header) == width - 1 and any(is_value(cells[-1]) for _, cells in sample)
    return is_short and not (matches(IMAGE_HEADING, header[0]) and names_a_photo(sample[0][1][:1]))


def _is_numbered(cells: list[str]) -> bool:
    """Whether a row is the headings 0, 1, 2 and so on, which pandas gives to unnamed columns."""
    numbers = list(filter(looks_numeric, cells))
    counts = numbers == [str(number) for number in range(len(numbers))]
    return counts and len(numbers) >= (3 if cells[0] else 1) and not names_a_photo(cells)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))
