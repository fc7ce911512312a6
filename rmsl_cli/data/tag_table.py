"""The rows of a tags file, and the splitting of its cells into tags."""

import ast
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rmsl_cli.data.file_format import check_class_names
from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.data.numbers import flag_of as flag_of
from rmsl_cli.data.numbers import parse_numbers
from rmsl_cli.data.readers.delimited import text_table
from rmsl_cli.data.roles import Roles, decide_roles
from rmsl_cli.data.table import TOTALS, TableOptions
from rmsl_cli.data.text import check_legible, tidy
from rmsl_cli.errors import InputError

EXIFTOOL_SEPARATOR = ", "
BLANK, _NO_FLAG = 2, 3
# With their full-width, ideographic and Arabic forms, and the line break within a cell.
_COMMAS, _BARS = ",;\uff0c\uff1b\u3001\u060c\u061b\n", "|\uff5c"
_ANY_MARK = re.compile(f"[{_COMMAS}{_BARS}]")
_FEWEST_PATHS = 4
_ZERO_OR_ONE = re.compile(r"[01](\.0*)?|True|False")

Layout = Literal["lists", "rows", "columns"]


@dataclass(frozen=True)
class TagTable:
    """The rows of a tags file. `cells` holds their tags, unless the layout is "columns"."""

    source: str
    layout: Layout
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


class _FlagBytes(dict[Any, int]):
    """The byte for each cell. A table has few distinct flags, so each is worked out once."""

    def __missing__(self, cell: Any) -> int:
        flag = BLANK if cell == "" else flag_of(str(cell))
        self[cell] = _NO_FLAG if flag is None else flag % 256
        return self[cell]


def find_table(text: str, source: str) -> TagTable:
    """Work out a tags file's separator, header and layout."""
    options = TableOptions()
    return tag_table(decide_roles(text_table(text, source, options), options), options)


def tag_table(roles: Roles, options: TableOptions) -> TagTable:
    """The cells of the columns that have a part in the tags. Without photos, lines name rows."""
    found = _empty_table(roles, options)
    source, width = found.source, len(roles.table.columns)
    places = [column.place for column in roles.columns("tags", "tag", "flag")]
    photo, split, present, score = (
        next((column.place for column in roles.columns(role)), None)
        for role in ("photo", "split", "present", "score")
    )
    runs_on = found.layout != "columns" and places[-1] == width - 1
    names_have_suffixes = any(column.kind == "photos" for column in roles.columns("photo"))
    byte_of = _FlagBytes().__getitem__
    for line, cells in roles.table.rows():
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif not runs_on and any(cells[width:]):
            raise roles.stop(
                f"{source}, line {line} has {len(cells)} cells, and the others {width}. Correct it."
            )
        if roles.table.separator and "\n" in "".join(cells) and any(map(_swallows_a_row, cells)):
            raise InputError(f"{source}, line {line}: a quote is left open. Close it.")
        image = str(line if photo is None else cells[photo])
        if not image:
            raise roles.stop(f"{source}, line {line} names no photo. Name one, or remove the line.")
        if names_have_suffixes and image.lower() in TOTALS:
            raise InputError(f"{source}, line {line} is a row of totals. Remove it.")
        held = [cells[place] for place in places]
        if found.layout == "columns":
            flags = bytes(map(byte_of, held))
            if (wrong := flags.find(_NO_FLAG)) >= 0:
                raise roles.stop(
                    f"{source}, line {line}, column '{found.classes[wrong]}': '{held[wrong]}' is "
                    "not a 0 or a 1. Correct it, leave the column out with --ignore-columns, or "
                    "name the columns of tags with --tag-columns."
                )
            found.flags.extend(flags)
        else:
            if found.classes and held == [""]:
                found.unlabeled.add(len(found.lines))
            tags = [cell for cell in held + cells[width:] if cell != ""]
            if tags and score is not None and not _is_sure(cells[score], line, source, options):
                tags = []
            found.cells.append(tags)
        found.lines.append(line)
        found.images.append(image)
        if found.split is not None and split is not None:
            found.split.append(str(cells[split]))
        if present is not None:
            found.present.append(str(cells[present]))
    return found


def _empty_table(roles: Roles, options: TableOptions) -> TagTable:
    layout: Layout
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
    if separator is None and any(each.heading == "SourceFile" for each in roles.columns("photo")):
        separator = EXIFTOOL_SEPARATOR
    split: list[str] | None = [] if roles.columns("split") else None
    return TagTable(source, layout, [], [], split, [], classes, separator=separator)


def _is_sure(cell: str | float, line: int, source: str, options: TableOptions) -> bool:
    decimal = "," if "," in str(cell) else "."
    score = parse_numbers([[cell]], [line], f"{source}: the score", decimal).item()
    return options.is_sure_enough(score, f"{source}, line {line}")


def _swallows_a_row(cell: str) -> bool:
    return any(FILE_SUFFIX.search(re.split("[,;\t]", line)[0]) for line in cell.split("\n")[1:])


def split_cells(table: TagTable) -> TagTable:
    """The table with single tags in `cells`, or with `flags` if its cells are like [1, 0, 1]."""
    if table.separator is None:
        pattern = re.compile(_separators(table))
    else:
        pattern = re.compile(r"\s" if table.separator == " " else re.escape(table.separator))

    tag_of: dict[str, str] = {}
    for row, cells in enumerate(table.cells):
        items: list[str] = []
        for cell in cells:
            if isinstance(cell, tuple):
                items += cell
            elif _is_structured(text := str(cell)):
                items += _listed(text, f"{table.source}, line {table.lines[row]}")
            else:
                items += pattern.split(text)
        for item in items:
            if item not in tag_of:
                tag_of[item] = item if table.classes else " ".join(tidy(item).split())
                check_legible([tag_of[item]], f"{table.source}, line {table.lines[row]}")
        # In place, so that a large table is not held twice.
        table.cells[row] = [tag for item in items if (tag := tag_of[item])]
    return _as_flags(table) if _is_multi_hot(table) else table


def _is_multi_hot(table: TagTable) -> bool:
    """Whether the cells hold a 0 or 1 for each class. A list of the classes 0 and 1 is shorter."""
    if table.classes or not all(_ZERO_OR_ONE.fullmatch(t) for tags in table.cells for t in tags):
        return False
    lengths = set(map(len, table.cells)) - {0}
    return lengths == {2} or max(lengths, default=0) > 2


def _as_flags(table: TagTable) -> TagTable:
    n_classes, byte_of = max(map(len, table.cells)), _FlagBytes().__getitem__
    flags = bytearray()
    for values, line in zip(table.cells, table.lines, strict=True):
        if len(values) not in (0, n_classes):
            raise InputError(
                f"{table.source}, line {line} has {len(values)} values of 0 and 1, and other "
                f"lines {n_classes}. Give one for each class."
            )
        flags.extend(map(byte_of, values or [""] * n_classes))
    classes = [str(number) for number in range(n_classes)]
    return replace(table, layout="columns", cells=[], classes=classes, flags=flags)


def _is_structured(cell: str) -> bool:
    return cell.startswith(("{'", '{"')) or (cell.startswith("[") and cell.endswith("]"))


def _listed(cell: str, where: str) -> list[str]:
    """The items of a list as pandas or NumPy prints it, or of Label Studio's JSON."""
    # NumPy's ['sky' 'sea'] would be one word to Python.
    if re.fullmatch(r"\[('[^']*'\s*)+]", cell):
        return re.findall("'([^']*)'", cell)
    if re.fullmatch(r"\[[\d.\s]+]", cell):
        return cell[1:-1].split()
    for parse in (json.loads, ast.literal_eval):
        try:
            items = _items(parse(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if items is not None:
            return items
    if cell.startswith("[") and not re.search(r"[][{}]", cell[1:-1]):
        return [item.strip("'\" ") for item in cell[1:-1].split(",")]
    raise InputError(f"{where}: '{cell[:60]}' is no plain list of tags. Write it as one.")


def _items(value: Any) -> list[str] | None:
    """The texts in a list. Of an object, its only value, or what Label Studio calls labels."""
    if isinstance(value, str | int | float):
        return [str(value)]
    if isinstance(value, dict):
        keys = [key for key in value if str(key).endswith(("labels", "choices"))] or list(value)
        return _items(value[keys[0]]) if len(keys) == 1 else None
    if not isinstance(value, list | set):
        return None
    parts = list(map(_items, value))
    return None if None in parts else [item for part in parts for item in part or ()]


def _separators(table: TagTable) -> str:
    """The pattern between tags: marks if the file uses any, and otherwise blanks."""

    def texts(cells: list[Any]) -> list[str]:
        return [cell for cell in cells if isinstance(cell, str) and not _is_structured(cell)]

    marked = [len(own) > 1 or any(map(_ANY_MARK.search, own)) for own in map(texts, table.cells)]
    if not any(marked) and table.layout != "rows":
        return r"\s"
    commas, every = f"[{_COMMAS}\t]", f"[{_COMMAS}{_BARS}\t]"
    distinct = {cell for cells in table.cells for cell in texts(cells)}
    keywords = {item.strip() for cell in distinct for item in re.split(commas, cell)}
    if _are_paths(keywords):
        if not distinct <= keywords or any(len(texts(cells)) > 1 for cells in table.cells):
            return commas
        if len(keywords) >= _FEWEST_PATHS and all("|" in keyword for keyword in keywords):
            raise InputError(
                f"{table.source}: is '{min(keywords)}' several tags, or one keyword with its "
                "path? Say --tag-separator '|' for several, or --tag-separator ';' for one."
            )
    if any(marked) and table.layout != "rows":
        tags = {tag.strip() for cell in distinct for tag in re.split(every, cell)}
        rows = zip(table.cells, marked, strict=True)
        plain = [cell for cells, has_mark in rows if not has_mark for cell in texts(cells)]
        _check_not_spaced(table, table.lines[marked.index(True)], plain, tags, marked.count(True))
    return every


def _are_paths(keywords: Iterable[str]) -> bool:
    """Whether the bars draw a tree, as in Nature|Water|Sea: every name has the same parents."""
    parents: dict[str, set[tuple[str, ...]]] = {}
    for names in (keyword.split("|") for keyword in keywords):
        for depth, name in enumerate(names):
            parents.setdefault(name, set()).add(tuple(names[:depth]))
    nested = [places for places in parents.values() if places != {()}]
    # A large library has a few namesakes, such as Places|Paris and People|Paris.
    return bool(nested) and 10 * sum(len(places) > 1 for places in nested) <= len(nested)


def _check_not_spaced(
    table: TagTable, line: int, plain: list[str], tags: set[str], n_marked: int
) -> None:
    """Stop if the cells without a mark look like several tags with blanks between them."""
    phrases = [cell for cell in plain if " " in cell]
    spaced = [cell for cell in phrases if tags.issuperset(cell.split())]
    is_usual = 2 * len(spaced) > len(phrases) and (len(set(spaced)) > 1 or len(spaced) > n_marked)
    if is_usual or len(phrases) > 20 * n_marked:
        raise InputError(
            f"{table.source}, line {line} has a mark between its tags, so "
            f"'{(spaced or phrases)[0]}' would be one tag. If it is, name the mark, as in "
            "--tag-separator ','. If blanks separate tags, correct the line or give "
            "--tag-separator space."
        )
