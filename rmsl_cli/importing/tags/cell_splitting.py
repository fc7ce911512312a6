"""Splitting the cells of a tags file, such as "sky; sea" or "['sky', 'sea']", into single tags."""

import ast
import json
import re
from collections.abc import Iterable
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.importing.tags.tag_table import TagTable
from rmsl_cli.utils.text import check_legible, tidy

# Commas and semicolons in their full-width, ideographic and Arabic forms too, and a line break.
_COMMAS = ",;\uff0c\uff1b\u3001\u060c\u061b\n"
_BARS = "|\uff5c"
_ANY_MARK = re.compile(f"[{_COMMAS}{_BARS}]")
_AT_BLANKS = re.compile(r"\s")
_AT_COMMAS = re.compile(f"[{_COMMAS}\t]")
_AT_COMMAS_AND_BARS = re.compile(f"[{_COMMAS}{_BARS}\t]")
# Fewer keywords than this may form a tree by chance.
_FEWEST_PATHS = 4
# With so many cells of several words for each cell with a mark, the marks are likely slips.
_MOST_PHRASES_PER_MARK = 20


def split_cells_in_place(table: TagTable) -> None:
    """Replace each row's cells by its tags, so that a large table is not held twice."""
    separator = _separator(table)
    # Each distinct item is tidied once, and its rows share one string.
    tag_of: dict[str, str] = {}
    for row, line in enumerate(table.lines):
        where = f"{table.source}, line {line}"
        items = [item for cell in table.cells[row] for item in _items_in(cell, separator, where)]
        for item in items:
            if item not in tag_of:
                tag_of[item] = item if table.classes else " ".join(tidy(item).split())
                check_legible([tag_of[item]], where)
        table.cells[row] = [tag_of[item] for item in items if tag_of[item]]


def _items_in(cell: Any, separator: re.Pattern[str], where: str) -> Iterable[str]:
    if isinstance(cell, tuple):
        return cell
    text = str(cell)
    return _printed_items(text, where) if _is_printed_list(text) else separator.split(text)


# Lists that a program printed


def _is_printed_list(cell: str) -> bool:
    return cell.startswith(("{'", '{"')) or (cell.startswith("[") and cell.endswith("]"))


def _printed_items(cell: str, where: str) -> list[str]:
    """The items of a list as pandas or NumPy prints it, or of Label Studio's JSON."""
    # NumPy writes no commas: ['sky' 'sea'] and [1. 0. 1.]
    if re.fullmatch(r"\[('[^']*'\s*)+]", cell):
        return re.findall("'([^']*)'", cell)
    if re.fullmatch(r"\[[\d.\s]+]", cell):
        return cell[1:-1].split()
    for parse in (json.loads, ast.literal_eval):
        try:
            items = _texts_in(parse(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if items is not None:
            return items
    is_flat_list = cell.startswith("[") and not re.search(r"[][{}]", cell[1:-1])
    if is_flat_list:
        return [item.strip("'\" ") for item in cell[1:-1].split(",")]
    raise InputError(f"{where}: '{cell[:60]}' is no plain list of tags. Write it as one.")


def _texts_in(value: Any) -> list[str] | None:
    """The texts in a list, at any depth; None if it holds anything else.

    Of an object, the value that Label Studio calls labels or choices is read, or its only value.
    """
    if isinstance(value, str | int | float):
        return [str(value)]
    if isinstance(value, dict):
        keys = [key for key in value if str(key).endswith(("labels", "choices"))] or list(value)
        return _texts_in(value[keys[0]]) if len(keys) == 1 else None
    if not isinstance(value, list | set):
        return None
    texts = []
    for item in value:
        inner = _texts_in(item)
        if inner is None:
            return None
        texts += inner
    return texts


# Lists that a person typed


def _typed_cells(cells: list[Any]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str) and not _is_printed_list(cell)]


def _has_mark(cells: list[Any]) -> bool:
    """Whether a row parts its tags by a mark, be it the one between the table's cells."""
    typed = _typed_cells(cells)
    return len(typed) > 1 or any(map(_ANY_MARK.search, typed))


def _separator(table: TagTable) -> re.Pattern[str]:
    """What lies between tags: what the user said, or marks if the file uses any, or else blanks."""
    if table.separator == " ":
        return _AT_BLANKS
    if table.separator is not None:
        return re.compile(re.escape(table.separator))
    row_has_mark = list(map(_has_mark, table.cells))
    # Where a row has one tag, a blank is a part of that tag.
    blanks_may_separate = table.layout != "rows"
    if blanks_may_separate and not any(row_has_mark):
        return _AT_BLANKS

    distinct = {cell for cells in table.cells for cell in _typed_cells(cells)}
    if _bars_are_within_keywords(table, distinct):
        return _AT_COMMAS
    if blanks_may_separate:
        _check_not_spaced(table, row_has_mark, distinct)
    return _AT_COMMAS_AND_BARS


def _bars_are_within_keywords(table: TagTable, distinct_cells: set[str]) -> bool:
    """Whether Nature|Water|Sea is one keyword with its path, and commas part the keywords."""
    keywords = {item.strip() for cell in distinct_cells for item in _AT_COMMAS.split(cell)}
    if not _form_a_tree(keywords):
        return False
    has_commas = not distinct_cells <= keywords
    if has_commas or any(len(_typed_cells(cells)) > 1 for cells in table.cells):
        return True
    if len(keywords) >= _FEWEST_PATHS and all("|" in keyword for keyword in keywords):
        raise InputError(
            f"{table.source}: is '{min(keywords)}' several tags, or one keyword with its "
            "path? Say --tag-separator '|' for several, or --tag-separator ';' for one."
        )
    return False


def _form_a_tree(keywords: Iterable[str]) -> bool:
    """Whether nine in ten of the names that follow a bar always follow the same names."""
    parents_of: dict[str, set[tuple[str, ...]]] = {}
    for keyword in keywords:
        names = keyword.split("|")
        for depth, name in enumerate(names):
            parents_of.setdefault(name, set()).add(tuple(names[:depth]))
    nested = [parents for parents in parents_of.values() if parents != {()}]
    # A large library has a few namesakes, such as Places|Paris and People|Paris.
    n_namesakes = sum(len(parents) > 1 for parents in nested)
    return bool(nested) and 10 * n_namesakes <= len(nested)


def _check_not_spaced(table: TagTable, row_has_mark: list[bool], distinct_cells: set[str]) -> None:
    """Stop if the cells without a mark look like several tags with blanks between them."""
    tags = {tag.strip() for cell in distinct_cells for tag in _AT_COMMAS_AND_BARS.split(cell)}
    phrases = []
    for cells, has_mark in zip(table.cells, row_has_mark, strict=True):
        if not has_mark:
            phrases += [cell for cell in _typed_cells(cells) if " " in cell]
    # These are phrases whose every word is a tag elsewhere in the file.
    spaced = [phrase for phrase in phrases if tags.issuperset(phrase.split())]
    n_marked = row_has_mark.count(True)
    are_most = 2 * len(spaced) > len(phrases)
    are_no_exception = len(set(spaced)) > 1 or len(spaced) > n_marked
    if (are_most and are_no_exception) or len(phrases) > _MOST_PHRASES_PER_MARK * n_marked:
        line = table.lines[row_has_mark.index(True)]
        raise InputError(
            f"{table.source}, line {line} has a mark between its tags, so "
            f"'{(spaced or phrases)[0]}' would be one tag. If it is, name the mark, as in "
            "--tag-separator ','. If blanks separate tags, correct the line or give "
            "--tag-separator space."
        )
