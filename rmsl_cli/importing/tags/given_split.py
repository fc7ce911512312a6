"""The split that a user's files give, in a column or by naming each photo's part."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from rmsl_cli.data import part_words as words
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.tags.part_names import Evidence, FolderTree, Part
from rmsl_cli.utils.arrays import Array


def parse_split(cells: Sequence[str], lines: Sequence[int], source: str) -> Array | None:
    """0 (train) or 1 (test) for each word of a split column; None if the column is empty."""
    if not any(cells):
        return None
    folded = (unicodedata.normalize("NFKC", cell).lower() for cell in cells)
    parts = [part.removesuffix(".0").removesuffix(".") for part in folded]
    known = words.TRAIN_CELLS | words.VALIDATION_CELLS | words.TEST_CELLS
    for part, cell, line in zip(parts, cells, lines, strict=True):
        if part not in known:
            raise InputError(f"{source}, line {line}: the split is '{cell}'. Write train or test.")
    if n_validation := sum(part in words.VALIDATION_CELLS for part in parts):
        warn(f"{source}: {n_validation:,} validation rows join the training split.")
    return np.array([part in words.TEST_CELLS for part in parts], np.int8)


def split_of_parts(parts: Sequence[Part | None], labeled: Array, source: str) -> Array | None:
    """0 (train) or 1 (test) for each photo, or None if the parts do not give both.

    The test split is the test part, or else the validation part. A part whose labels are all
    withheld can score nothing, so it is neither. Every other photo is a training photo.
    """
    is_test = np.array([part == "test" for part in parts], bool)
    is_validation = np.array([part == "validation" for part in parts], bool)
    has_training = not (is_test | is_validation).all()
    if (is_test & labeled).any():
        if is_validation.any():
            warn(f"{source}: {is_validation.sum():,} validation photos join the training split.")
        return None if is_test.all() else is_test.astype(np.int8)
    if is_test.any():
        warn(
            f"{source}: none of its {is_test.sum():,} test photos has a label, so they are "
            "unlabelled photos, and no test split."
        )
    if has_training and (is_validation & labeled).any():
        warn(f"{source} has no labelled test photos, so its validation photos are the test split.")
        return is_validation.astype(np.int8)
    return None


def split_by_photo_folders(photos: Sequence[str], labeled: Array, source: str) -> Array | None:
    """For tags that give no split: the photos' own, if all labelled ones lie in its folders."""
    rows = np.flatnonzero(labeled)
    parts = FolderTree([photos[row] for row in rows.tolist()]).parts(Evidence.ONLY_PARTS)
    if not parts or None in parts:
        return None
    # An unlabelled photo can score nothing, so it is a training photo wherever it lies.
    of_labeled = split_of_parts(parts, np.ones(len(rows), bool), source)
    if of_labeled is None:
        return None
    split = np.zeros(len(photos), np.int8)
    split[rows] = of_labeled
    return split
