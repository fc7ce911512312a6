"""Rows belong together: arrays that carry ids are joined by them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rmsl_cli.data.checks.stored_array import StoredArray
from rmsl_cli.data.matching import FILE_SUFFIX, match_photos
from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

NO_ROW = -1


def is_counter(ids: Sequence[str]) -> bool:
    """Whether names only count the rows, as a table's index does."""
    starts = len(ids) > 0 and ids[0] in ("0", "1")
    return starts and list(ids) == [str(int(ids[0]) + row) for row in range(len(ids))]


def first_of_shuffled_rows(ids: Sequence[str]) -> int | None:
    """0 or 1, if the ids are the row numbers from there, and in another order."""
    if not all(map(str.isdecimal, ids)) or is_counter(ids):
        return None
    in_order = sorted(ids, key=int)
    return int(in_order[0]) if is_counter(in_order) else None


def rows_of(wanted: list[str], stored: list[str], where: str) -> Array:
    """For each wanted id its row among the stored ones, or NO_ROW.

    An id that is not there as it is may be a path with other folders, or without its suffix.
    """
    if wanted == stored:
        return np.arange(len(wanted))
    row_of = {name: row for row, name in enumerate(stored)}
    if len(row_of) < len(stored):
        repeated = [name for name, count in Counter(stored).items() if count > 1]
        raise InputError(
            f"{where} has several rows for {listing(repeated, 3)}, so its rows cannot be joined "
            "to the others by their ids. Give each image an id of its own."
        )
    rows = np.array([row_of.get(name, NO_ROW) for name in wanted], np.int64)
    if (rows == NO_ROW).any():
        rows[:] = [NO_ROW if row is None else row for row in match_photos(wanted, stored, where)]
    if (rows == NO_ROW).any():
        for row, place in enumerate(match_photos(stored, wanted, where)):
            if place is not None and rows[place] == NO_ROW:
                rows[place] = row
    return rows


def check_has_every_row(rows: Array, wanted: list[str], where: str) -> None:
    """Refuse an array that lacks some of the images."""
    if absent := [wanted[place] for place in np.flatnonzero(rows == NO_ROW)]:
        raise InputError(
            f"{where} has no row for {len(absent):,} of the {len(wanted):,} images: "
            f"{listing(absent, 5)}. Add these rows, or correct the ids."
        )


def could_be_ids(variable: StoredArray, n_rows: int) -> bool:
    """Whether a variable has a distinct word or whole number for each of so many rows."""
    if variable.problem is not None or sorted(variable.shape) != sorted((1, n_rows)):
        return False
    if variable.texts is None and (variable.array() % 1).any():
        return False
    return len(set(variable.words())) == n_rows


def are_out_of_step(ours: StoredArray, theirs: StoredArray) -> bool:
    """Whether two lists that could be ids would put other images into the same row."""
    first, second = _bare_ids(ours), _bare_ids(theirs)
    if first == second or (is_counter(first) and is_counter(second)):
        return False
    are_called_ids = ours.is_called_ids and theirs.is_called_ids
    are_words = ours.texts is not None and theirs.texts is not None
    if ours.origin == theirs.origin and not (are_called_ids or are_words):
        # Numbers beside ids may be a random order that someone saved.
        return False
    if 2 * len(set(first) & set(second)) > len(first):
        return True
    # A file may have two kinds of id, but the same kind in two files must agree.
    are_one_kind = ours.origin != theirs.origin and ours.name == theirs.name
    return are_called_ids and are_one_kind and not (is_counter(first) or is_counter(second))


def _bare_ids(variable: StoredArray) -> list[str]:
    """The ids without folders and suffixes, unless only those tell them apart."""
    names = variable.ids or variable.words()
    if not any(map(FILE_SUFFIX.search, names[:10])):
        return names
    bare = [FILE_SUFFIX.sub("", re.split(r"[/\\]", name)[-1]) for name in names]
    return bare if len(set(bare)) == len(set(names)) else names
