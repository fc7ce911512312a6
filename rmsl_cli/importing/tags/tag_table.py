"""The rows of a tags file: of each, the cells whose columns have a part in the tags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from rmsl_cli.data.file_format import check_class_names
from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.numbers import flag_of, parse_numbers
from rmsl_cli.importing.tables.roles.column_roles import Role, Roles
from rmsl_cli.importing.tables.roles.role_words import TOTALS
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.utils.text import check_legible

EXIFTOOL_SEPARATOR = ", "
# The bytes for a cell that is blank, and for one that is no flag.
BLANK, _NO_FLAG = 2, 3

TagLayout = Literal[
    "lists",  # a row for each photo, with a list of its tags
    "rows",  # a row for each tag of a photo
    "columns",  # a row for each photo, with a column of flags for each tag
]


@dataclass(frozen=True)
class TagTable:
    """The rows of a tags file. `cells` holds their tags, unless the layout is "columns"."""

    source: str
    layout: TagLayout
    lines: list[int]
    images: list[str]
    split: list[str] | None
    cells: list[list[Any]]
    classes: list[str]
    """The headings of the "columns" layout, or the names that the format declares."""
    present: list[str] = field(default_factory=list)
    """In the "rows" layout, whether each row's photo has its tag, if the file says."""
    separator: str | None = None
    """What separates the tags in a cell, if the user or the program that wrote it settles that."""
    flags: bytearray = field(default_factory=bytearray)
    """In the "columns" layout, a signed byte for each row and class: 1, 0, -1 or BLANK."""
    unlabeled: set[int] = field(default_factory=set)
    """The rows that the format marks as having no label yet."""
    difficult: set[int] = field(default_factory=set)
    """In a table of boxes, the rows that are marked as difficult."""
    difficult_counts_as: str = "unknown"


class FlagBytes(dict[Any, int]):
    """The byte for each cell. A table has few distinct flags, so each is worked out once."""

    def __missing__(self, cell: Any) -> int:
        flag = BLANK if cell == "" else flag_of(str(cell))
        # As a signed byte, -1 is 255.
        self[cell] = _NO_FLAG if flag is None else flag % 256
        return self[cell]

    def of(self, cells: Iterable[Any]) -> bytes:
        """The bytes for a row's cells."""
        return bytes(map(self.__getitem__, cells))


def read_tag_rows(roles: Roles, options: TableOptions) -> TagTable:
    """Read every row of a table whose columns have their roles."""
    reader = _RowReader(roles, options)
    for line, cells in roles.table.rows():
        reader.add_row(line, cells)
    return reader.table


class _RowReader:
    """Checks one row after another, and adds it to `table`."""

    def __init__(self, roles: Roles, options: TableOptions) -> None:
        self.table = _empty_table(roles, options)
        self._roles = roles
        self._options = options
        self._width = len(roles.table.columns)
        self._tag_places = [column.place for column in roles.tag_columns()]
        self._photo_place = _place_of("photo", roles)
        self._split_place = _place_of("split", roles)
        self._present_place = _place_of("present", roles)
        self._score_place = _place_of("score", roles)
        self._difficult_place = _place_of("difficult", roles)
        self._photos_have_suffixes = any(each.kind == "photos" for each in roles.columns("photo"))
        self._flag_bytes = FlagBytes()

    def add_row(self, line: int, cells: list[Any]) -> None:
        table = self.table
        self._check_cells(line, cells)
        cells += [""] * (self._width - len(cells))
        photo = self._photo(line, cells)
        if table.layout == "columns":
            self._add_flags(line, cells)
        else:
            self._add_tags(line, cells)
        if self._difficult_place is not None and flag_of(str(cells[self._difficult_place])) == 1:
            table.difficult.add(len(table.lines))
        table.lines.append(line)
        table.images.append(photo)
        if table.split is not None and self._split_place is not None:
            table.split.append(str(cells[self._split_place]))
        if self._present_place is not None:
            table.present.append(str(cells[self._present_place]))

    def _where(self, line: int) -> str:
        return f"{self.table.source}, line {line}"

    def _check_cells(self, line: int, cells: list[Any]) -> None:
        # A list of tags in the last column may run on into further cells.
        may_run_on = self.table.layout != "columns" and self._tag_places[-1] == self._width - 1
        if not may_run_on and any(cells[self._width :]):
            raise self._roles.stop(
                f"{self._where(line)} has {len(cells)} cells, and the others {self._width}. "
                "Correct it."
            )
        is_text = self._roles.table.separator is not None
        if is_text and "\n" in "".join(cells) and any(map(_swallows_a_row, cells)):
            raise InputError(f"{self._where(line)}: a quote is left open. Close it.")

    def _photo(self, line: int, cells: list[Any]) -> str:
        """The row's photo. In a table without photos, the line's number stands for it."""
        photo = str(line if self._photo_place is None else cells[self._photo_place])
        if not photo:
            raise self._roles.stop(
                f"{self._where(line)} names no photo. Name one, or remove the line."
            )
        if self._photos_have_suffixes and photo.lower() in TOTALS:
            raise InputError(f"{self._where(line)} is a row of totals. Remove it.")
        return photo

    def _add_flags(self, line: int, cells: list[Any]) -> None:
        held = [cells[place] for place in self._tag_places]
        flags = self._flag_bytes.of(held)
        if _NO_FLAG in flags:
            wrong = flags.index(_NO_FLAG)
            raise self._roles.stop(
                f"{self._where(line)}, column '{self.table.classes[wrong]}': '{held[wrong]}' is "
                "not a 0 or a 1. Correct it, leave the column out with --ignore-columns, or "
                "name the columns of tags with --tag-columns."
            )
        self.table.flags.extend(flags)

    def _add_tags(self, line: int, cells: list[Any]) -> None:
        table = self.table
        held = [cells[place] for place in self._tag_places]
        if table.classes and held == [""]:
            table.unlabeled.add(len(table.cells))
        tags = [cell for cell in held + cells[self._width :] if cell != ""]
        if tags and not self._is_sure_enough(line, cells):
            tags = []
        table.cells.append(tags)

    def _is_sure_enough(self, line: int, cells: list[Any]) -> bool:
        if self._score_place is None:
            return True
        cell = cells[self._score_place]
        decimal = "," if "," in str(cell) else "."
        score = parse_numbers([[cell]], [line], f"{self.table.source}: the score", decimal).item()
        return self._options.is_sure_enough(score, self._where(line))


def _place_of(role: Role, roles: Roles) -> int | None:
    columns = roles.columns(role)
    return columns[0].place if columns else None


def _empty_table(roles: Roles, options: TableOptions) -> TagTable:
    layout: TagLayout
    if flags := roles.columns("flag"):
        layout = "columns"
        classes = [column.heading or str(number) for number, column in enumerate(flags)]
    else:
        layout = "rows" if roles.columns("tag") else "lists"
        first, *others = roles.columns("tags", "tag")
        classes = first.classes if first.classes and not others else []
    source = roles.table.source
    check_class_names(classes, source)
    check_legible(classes, source)

    separator = options.tag_separator
    is_of_exiftool = any(column.heading == "SourceFile" for column in roles.columns("photo"))
    if separator is None and is_of_exiftool:
        separator = EXIFTOOL_SEPARATOR
    split: list[str] | None = [] if roles.columns("split") else None
    return TagTable(
        source,
        layout,
        lines=[],
        images=[],
        split=split,
        cells=[],
        classes=classes,
        separator=separator,
        difficult_counts_as=options.use_difficult() if roles.columns("difficult") else "unknown",
    )


def _swallows_a_row(cell: str) -> bool:
    """Whether a later line of a cell begins with a photo, as a row of its own would."""
    _, *later_lines = cell.split("\n")
    return any(FILE_SUFFIX.search(re.split("[,;\t]", line)[0]) for line in later_lines)
