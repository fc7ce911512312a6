"""From the rows of a tags file to a matrix of labels, with one row for each photo."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rmsl_cli.data.file_format import decode_labels
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.numbers import flag_of
from rmsl_cli.importing.tags.cell_splitting import split_cells_in_place
from rmsl_cli.importing.tags.given_split import parse_split
from rmsl_cli.importing.tags.tag_table import BLANK, FlagBytes, TagTable
from rmsl_cli.importing.tags.tag_vocabulary import (
    encode_tags,
    label_matrix,
    tag_key,
    unescaped,
    vocabulary,
)
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_labels

_ZERO_OR_ONE = re.compile(r"[01](\.0*)?|True|False")


class Labels(NamedTuple):
    """The classes, and the arrays of `Tags` that say which photo has which."""

    classes: list[str]
    labels: Array
    labeled: Array
    known: Array | None = None
    note: str = ""
    """What was decided that the user should be told."""


class PhotoRows:
    """Which rows of a tags file are about which photo.

    `of_row` has the photo of each row. `first_row` has each photo once, in the file's order.
    """

    def __init__(self, table: TagTable) -> None:
        self._table = table
        self.of_row = [unescaped(name).replace("\\", "/") for name in table.images]
        self.first_row: dict[str, int] = {}
        for row, photo in enumerate(self.of_row):
            self.first_row.setdefault(photo, row)

    def __len__(self) -> int:
        return len(self.first_row)

    def first_rows(self) -> list[int]:
        """The first row of each photo."""
        return list(self.first_row.values())

    def check_rows_agree(self, value_of_row: Callable[[int], object], complaint: str) -> None:
        """Stop if two rows of one photo differ in a value."""
        table = self._table
        for row, photo in enumerate(self.of_row):
            first = self.first_row[photo]
            if first != row and value_of_row(first) != value_of_row(row):
                raise InputError(
                    f"{table.source}, lines {table.lines[first]} and {table.lines[row]}: "
                    f"{table.images[row]} is listed {complaint}"
                )


def split_of(table: TagTable, photos: PhotoRows) -> Array | None:
    """Each photo's part of the split, if the file has one."""
    split = None if table.split is None else parse_split(table.split, table.lines, table.source)
    if split is None:
        return None
    photos.check_rows_agree(lambda row: split[row], "in both splits. Keep it in one.")
    return split[photos.first_rows()]


def labels_of(table: TagTable, photos: PhotoRows, blank_unlabeled: bool) -> Labels:
    """The labels, in whichever layout the file has. The table's cells are split on the way."""
    if table.present:
        return _from_verdicts(table, photos)
    if table.layout == "columns":
        return _from_flags(table, photos)
    split_cells_in_place(table)
    if _is_multi_hot(table):
        return _from_flags(_as_flags(table), photos)
    return _from_lists(table, photos, blank_unlabeled)


_TWICE = (
    "twice with different tags. Keep one line, or for one row per tag, head the columns image,tag."
)


def _from_lists(table: TagTable, photos: PhotoRows, blank_unlabeled: bool) -> Labels:
    """From the tags that each row lists. In the layout "rows", a photo's rows add up."""
    if table.layout == "lists":
        photos.check_rows_agree(lambda row: set(map(tag_key, table.cells[row])), _TWICE)
    tags_of_photo: dict[str, list[str]] = {}
    for photo, tags in zip(photos.of_row, table.cells, strict=True):
        tags_of_photo[photo] = tags_of_photo[photo] + tags if photo in tags_of_photo else tags
    tag_lists = list(tags_of_photo.values())
    if table.classes:
        classes = table.classes
        column_of = {name: place for place, name in enumerate(classes)}
        labels = label_matrix(tag_lists, column_of, table.source)
    else:
        classes, labels = encode_tags(tag_lists, table.source)

    labeled = np.asarray(labels.any(axis=1)) if blank_unlabeled else np.ones(len(labels), bool)
    if table.unlabeled:
        labeled &= [row not in table.unlabeled for row in photos.first_rows()]
    if not table.difficult:
        return Labels(classes, labels, labeled)
    plain = _plain_labels(table, photos, classes)
    labels, known, note = with_difficult(plain, labels, table.difficult_counts_as, table.source)
    return Labels(classes, labels, labeled, known, note)


def _plain_labels(table: TagTable, photos: PhotoRows, classes: list[str]) -> Array:
    """The labels that the rows give which are not marked as difficult."""
    keys: dict[str, list[str]] = {photo: [] for photo in photos.first_row}
    for row, photo in enumerate(photos.of_row):
        if row not in table.difficult:
            keys[photo] += map(tag_key, table.cells[row])
    column_of = {tag_key(name): place for place, name in enumerate(classes)}
    return label_matrix(list(keys.values()), column_of, table.source)


def with_difficult(
    plain: Array, difficult: Array, counts_as: str, source: str
) -> tuple[Array, Array | None, str]:
    """The labels, which of them are known, and a note, where some objects are marked as difficult.

    A class of which a photo also shows a plain object is positive in any case.
    """
    only_difficult = difficult & ~plain
    note = (
        f"{source}: {only_difficult.sum():,} labels rest on objects marked difficult alone, and "
        f"count as {counts_as} (--difficult)"
    )
    labels = plain | difficult if counts_as == "positive" else plain
    is_any_unknown = counts_as == "unknown" and only_difficult.any()
    return labels, ~only_difficult if is_any_unknown else None, note


def _from_flags(table: TagTable, photos: PhotoRows) -> Labels:
    """From a column of flags for each class."""
    values = np.frombuffer(table.flags, np.int8).reshape(len(table.lines), -1)
    labeled = _labeled_rows(values)
    values[values == BLANK] = 0
    fix = "Write 1 or 0 in every cell, and leave a row blank if its photo is not tagged yet."
    labels, labeled = decode_labels(values, labeled, table.source, fix)
    if len(photos) == len(labels):
        return Labels(table.classes, labels, labeled)

    photos.check_rows_agree(lambda row: labels[row].tobytes(), _TWICE)
    for row, photo in enumerate(photos.of_row):
        labeled[photos.first_row[photo]] |= labeled[row]
    return Labels(table.classes, labels[photos.first_rows()], labeled[photos.first_rows()])


def _labeled_rows(flags: Array) -> Array:
    """In a file that writes "no" as 0 or -1, a wholly blank row is still to be tagged."""
    writes_absence = flags.min() < 1
    if writes_absence:
        return np.asarray((flags != BLANK).any(axis=1))
    return np.ones(len(flags), bool)


def _is_multi_hot(table: TagTable) -> bool:
    """Whether the cells hold a 0 or 1 for each class, as in [1, 0, 1]."""
    tags = (tag for cells in table.cells for tag in cells)
    if table.classes or not all(map(_ZERO_OR_ONE.fullmatch, tags)):
        return False
    # Lists of the two classes named 0 and 1 would have at most two items, and some only one.
    lengths = set(map(len, table.cells)) - {0}
    return lengths == {2} or max(lengths, default=0) > 2


def _as_flags(table: TagTable) -> TagTable:
    """A multi-hot table in the layout "columns"."""
    n_classes = max(map(len, table.cells))
    flag_bytes, flags = FlagBytes(), bytearray()
    for values, line in zip(table.cells, table.lines, strict=True):
        if len(values) not in (0, n_classes):
            raise InputError(
                f"{table.source}, line {line} has {len(values)} values of 0 and 1, and other "
                f"lines {n_classes}. Give one for each class."
            )
        flags.extend(flag_bytes.of(values or [""] * n_classes))
    classes = [str(number) for number in range(n_classes)]
    return replace(table, layout="columns", cells=[], classes=classes, flags=flags)


def _from_verdicts(table: TagTable, photos: PhotoRows) -> Labels:
    """From a row for each photo and tag that was judged. The other labels are unknown."""
    source = table.source
    _check_verdicts(table)
    tags = [unescaped(tag) for (tag,) in table.cells]
    classes, column_of = vocabulary(Counter(tags), source)
    check_labels(len(photos), len(classes), source, itemsize=2)
    row_of = {photo: row for row, photo in enumerate(photos.first_row)}
    labels, known = np.zeros((2, len(photos), len(classes)), bool)
    for photo, tag, cell, line in zip(photos.of_row, tags, table.present, table.lines, strict=True):
        place = row_of[photo], column_of[tag]
        verdict = flag_of(cell) == 1
        if known[place] and labels[place] != verdict:
            raise InputError(
                f"{source}, line {line}: an earlier line says the opposite of {photo} and "
                f"'{tag}'. Keep one."
            )
        labels[place] = verdict
        known[place] = True
    return Labels(classes, labels, np.ones(len(photos), bool), known)


def _check_verdicts(table: TagTable) -> None:
    for tags, cell, line in zip(table.cells, table.present, table.lines, strict=True):
        where = f"{table.source}, line {line}"
        if len(tags) != 1:
            raise InputError(f"{where} must name one tag. Correct it, or remove it.")
        if not cell or flag_of(cell) is None:
            raise InputError(
                f"{where}: write 1 or 0 for whether the photo has the tag, not '{cell}'. If it is "
                "a score, give --min-score; if every listed tag is right, leave that column out "
                "with --ignore-columns."
            )
