"""The split that a user's files give, in a column or by their folders."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.roles import role_words as words
from rmsl_cli.errors import InputError, warn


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


def split_by_folders(paths: Sequence[str], source: str) -> Array | None:
    """0 (train) or 1 (test) for each path, if folders such as train/ and test/ say so."""
    folders = [set(path.lower().split("/")[:-1]) for path in paths]
    is_test = np.array([bool(own & words.TEST_FOLDERS) for own in folders])
    is_validation = np.array([bool(own & words.VALIDATION_FOLDERS) for own in folders])
    if is_validation.any() and is_test.any():
        warn(f"{source}: {is_validation.sum():,} validation photos join the training split.")
    elif is_validation.any() and not is_validation.all():
        warn(f"{source} has no test folder, so its validation photos are the test split.")
        is_test = is_validation
    has_both_parts = is_test.any() and not is_test.all()
    return is_test.astype(np.int8) if has_both_parts else None
