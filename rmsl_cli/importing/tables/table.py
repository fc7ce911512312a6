"""A table from any format: its headings, what each column holds, and its rows.

Rows are read as they are needed, so a table takes little more memory than its file.
What the columns mean is for roles/decide.py to say.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, Literal

from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.numbers import flag_of, is_value, looks_numeric
from rmsl_cli.utils.arrays import Array

# The headings and the separator are looked for in so many rows.
TOP_ROWS = 100
# The columns are judged by so many cells in all, which in all but a huge table is every one.
_CELLS_JUDGED = 2_000_000
# A column with so many distinct cells has shown what it holds.
_DISTINCT_CELLS = 100
# Flags take up to three values: 1, 0 and -1.
_FLAG_VALUES = 3
# Several numbers in one cell: a list of classes, or a row that was split at the wrong mark.
_UNSPLIT_NUMBERS = re.compile(r"[-+\d.eE]*\d([\s,;|]+[-+\d.eE]+)+")
# The marks that are hard to type, by the words for them.
SPELT_MARKS = {"tab": "\t", "\\t": "\t", "space": " "}

# A row is its line's number and its cells.
# A cell is text. In a typed format it may also be a float, or a list as a tuple of texts.
Row = tuple[int, list[Any]]
Kind = Literal["blank", "photos", "numbers", "words", "lists", "vectors", "other"]


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What the user said to settle how tables are read; see docs/importing.md."""

    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    header: str | None = None
    ignore_columns: tuple[str, ...] = ()
    tag_columns: tuple[str, ...] = ()
    tag_separator: str | None = None
    applied: set[str] = field(default_factory=set, compare=False)
    """The options that some file has had a use for, as in "--split part" or "--sheet"."""
    min_score: float | None = None
    no_scores: bool = False
    difficult: str | None = None
    image_column: str | None = None
    split: str | None = None
    labels: str | None = None
    label_count: int | None = None
    labels_first: bool = False

    def columns(self, option: str, header: list[str]) -> list[int]:
        """The places of the headings that an option names; `option` is "ignore" or "tag"."""
        return self.places_named_by(f"--{option}-columns", header)

    def places_named_by(self, option: str, names: list[str]) -> list[int]:
        """Which of these columns an option names. The option then counts as applied."""
        wanted = {name.lower() for name in self.named_columns()[option]}
        places = [place for place, name in enumerate(names) if name.lower() in wanted]
        self.applied.update(f"{option} {names[place].lower()}" for place in places)
        return places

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

    def use_difficult(self) -> str:
        """What an object that is marked as difficult counts as. VOC's own evaluation ignores it."""
        self.applied.add("--difficult")
        return self.difficult or "unknown"

    def idle_object_options(self) -> list[str]:
        """The options for marked objects that were given, and that no file has had a use for."""
        given = {
            "--min-score": self.min_score is not None,
            "--no-scores": self.no_scores,
            "--difficult": self.difficult is not None,
        }
        return [option for option in given if given[option] and option not in self.applied]

    def check_applied(self, source: object) -> None:
        """Refuse an option that found nothing to act on."""
        idle = self.idle_columns() + self.idle_object_options()
        if self.sheet is not None and "--sheet" not in self.applied:
            idle.append("--sheet")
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

    @property
    def name(self) -> str:
        """What an option calls it: its heading, or else its number."""
        return self.heading or str(self.place + 1)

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
        n_numbers = len(self.cells) - len(others)
        return "numbers" if n_numbers >= len(words) else "words"

    @property
    def is_empty(self) -> bool:
        """Whether it has neither a heading nor a value, as when each line ends in a comma."""
        return not self.heading and self.kind == "blank"

    @property
    def is_indicator(self) -> bool:
        """Whether it holds 0 and 1, and so is one class, even if it is headed picture or target."""
        return self.cells.total() > 2 and set(self.cells) <= {"0", "1"}

    @cached_property
    def holds_flags(self) -> bool:
        """Whether every cell says yes or no in some way, or is blank."""
        return self.stated_kind is None and all(flag_of(cell) is not None for cell in self.cells)


@dataclass(frozen=True)
class TypedTable:
    """A table whose rows are read as they are needed.

    A reader of a new format makes one from `sampled_columns` and a function that gives the rows.
    `rows()` gives each row of data with its line, and may be called again. A row may be shorter or
    longer than the rest.
    """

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
    """A column for each heading, with a sample of its cells as text."""
    columns = [Column(place, heading) for place, heading in enumerate(headings)]
    _sample(columns, list(islice(rows, TOP_ROWS)))
    if not _are_measurements(columns):
        _sample_further(columns, islice(rows, _CELLS_JUDGED // len(columns)))
    for column in columns:
        column.cells = Counter({str(cell): count for cell, count in column.cells.items()})
    return columns


def _sample_further(columns: list[Column], rows: Iterator[Row]) -> None:
    """Further down, a column of flags or of blanks may turn out to hold something else."""
    while undecided := [column for column in columns if len(column.cells) < _DISTINCT_CELLS]:
        chunk = list(islice(rows, TOP_ROWS))
        if not chunk:
            return
        _sample(undecided, chunk)


def _are_measurements(columns: list[Column]) -> bool:
    """Whether all columns begin with a number, or most hold numbers that are no flags."""
    filled = [column for column in columns if column.cells]
    numeric = [column for column in filled if _is_numeric(str(next(iter(column.cells))))]
    measured = [column for column in numeric if len(column.cells) > _FLAG_VALUES]
    return len(numeric) == len(columns) or 2 * len(measured) > len(columns)


def _sample(columns: list[Column], rows: list[Row]) -> None:
    by_place = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    for column in columns:
        cells = by_place[column.place] if column.place < len(by_place) else ("",)
        column.cells.update(cells)
        if column.cells.pop("", 0):
            column.has_blanks = True
