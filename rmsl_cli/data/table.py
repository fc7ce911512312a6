"""A table from any format: its headings, what each column holds, and its rows.

Rows are read as they are needed, so a table takes little more memory than its file.
What the columns mean is for roles.py to say.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, Literal

from rmsl_cli.arrays import Array
from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.data.numbers import flag_of, is_value, looks_numeric
from rmsl_cli.errors import InputError

IMAGE_HEADING = re.compile(
    r"(image|img|photo|picture|file|sourcefile)s?[ _-]?(file)?[ _-]?(name|path|id)?|path|name|id",
    re.IGNORECASE,
)
ID_HEADING = re.compile(r"(?i:(.*[ _])?id)|.*[a-z](ID|Id)")
LABEL_HEADING = re.compile(r"label|class|target|category|gt|y", re.IGNORECASE)
TOTALS = ("total", "sum")
TOP_ROWS = 100
# A column is judged by so many cells, which in all but a huge table is every one.
_CELLS_JUDGED, _DISTINCT_CELLS = 2_000_000, 100
_UNSPLIT_NUMBERS = re.compile(r"[-+\d.eE]*\d([\s,;|]+[-+\d.eE]+)+")

# A cell is text. In Parquet it may also be a float, or a list as a tuple of texts.
Row = tuple[int, list[Any]]
Kind = Literal["blank", "photos", "numbers", "words", "lists", "vectors", "other"]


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
    image_column: str | None = None
    split: str | None = None
    labels: str | None = None
    label_count: int | None = None
    labels_first: bool = False
    applied: set[str] = field(default_factory=set, compare=False)
    """The options that some file has had a use for, as in "--split part" or "--sheet"."""

    def named_columns(self) -> dict[str, tuple[str, ...]]:
        """The names that each option gives."""
        return {
            "--ignore-columns": self.ignore_columns,
            "--tag-columns": self.tag_columns,
            "--image-column": (self.image_column,) if self.image_column else (),
            "--split": (self.split,) if self.split else (),
        }

    def idle_columns(self) -> list[str]:
        """The options and names that have met no column."""
        named = self.named_columns().items()
        given = (f"{option} {name.lower()}" for option, names in named for name in names)
        return [each for each in given if each not in self.applied]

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
        idle = self.idle_columns()
        for option, value in (("--sheet", self.sheet), ("--min-score", self.min_score)):
            if value is not None and option not in self.applied:
                idle.append(option)
        if idle:
            raise InputError(f"{source} has nothing that {idle[0]} could mean. Check it.")


@dataclass(eq=False)
class Column:
    """A column's heading, and a sample of its cells with their counts, blanks aside."""

    place: int
    heading: str
    cells: Counter[str] = field(default_factory=Counter)
    has_blanks: bool = False
    stated_kind: Kind | None = None
    """What a typed format says that it holds."""
    classes: list[str] | None = None
    """The names that the format declares for its values."""
    vectors: Array | None = None

    def __str__(self) -> str:
        return self.heading or f"column {self.place + 1}"

    @cached_property
    def kind(self) -> Kind:
        """What it holds. Numbers with a few faulty cells are numbers, so that those are named."""
        if self.stated_kind is not None:
            return self.stated_kind
        if not self.cells:
            return "blank"
        others = [cell for cell in self.cells if not _is_numeric(cell)]
        if names_a_photo(others):
            return "photos"
        words = [cell for cell in others if not is_value(cell)]
        return "numbers" if len(self.cells) - len(others) >= len(words) else "words"

    @property
    def is_empty(self) -> bool:
        """Whether it has neither a heading nor a value, as when each line ends in a comma."""
        return not self.heading and self.kind == "blank"

    @cached_property
    def holds_flags(self) -> bool:
        """Whether every cell says yes or no in some way, or is blank."""
        return self.stated_kind is None and all(flag_of(cell) is not None for cell in self.cells)


@dataclass(frozen=True)
class Table:
    """`rows` gives each row of data with its line. A row may be shorter or longer than the rest."""

    source: str
    columns: list[Column]
    has_header: bool
    rows: Callable[[], Iterator[Row]]
    separator: str | None = None
    """What lies between the cells, if the table is text."""
    all_numbers: Callable[[], Array | None] = lambda: None
    """The whole table at once, if the format has a quick way and each cell is a finite number."""


def names_a_photo(cells: list[str]) -> bool:
    """Whether any cell ends like the name of a photo."""
    return any(FILE_SUFFIX.search(cell) for cell in cells)


def _is_numeric(cell: str) -> bool:
    return looks_numeric(cell) or _UNSPLIT_NUMBERS.fullmatch(cell) is not None


def sampled_columns(headings: list[str], rows: Iterator[Row]) -> list[Column]:
    """The columns with their samples. The first rows are enough for a table of numbers."""
    columns = [Column(place, heading) for place, heading in enumerate(headings)]
    _sample(columns, list(islice(rows, TOP_ROWS)))
    numeric = [c for c in columns if c.cells and _is_numeric(str(next(iter(c.cells))))]
    measured = [column for column in numeric if len(column.cells) > 3]
    if len(numeric) == len(columns) or 2 * len(measured) > len(columns):
        return columns
    judged = islice(rows, _CELLS_JUDGED // len(columns))
    while open_columns := [each for each in columns if len(each.cells) < _DISTINCT_CELLS]:
        if not (chunk := list(islice(judged, TOP_ROWS))):
            break
        _sample(open_columns, chunk)
    return columns


def _sample(columns: list[Column], rows: list[Row]) -> None:
    by_place = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    for column in columns:
        cells = by_place[column.place] if column.place < len(by_place) else ("",)
        column.cells.update(cells)
        if column.cells.pop("", 0):
            column.has_blanks = True
