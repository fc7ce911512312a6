"""Everything is accounted for: what could be a view, the labels or a split is not passed over.

A plan that the user wrote leaves things out by choice. So this check is for guessed plans.
"""

from typing import Literal

import numpy as np

from rmsl_cli.data.checks.stored_array import StoredArray
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.part_words import SPLIT_FOLDERS

# A shorter list of numbers, for so many images, is hardly a part of their split.
_SMALLEST_PART = 0.05

Use = Literal["a view", "the labels or the split", "a part of the split"]


def possible_use(
    variable: StoredArray,
    role: str,
    part: str | None,
    dataset: Dataset,
    counts: set[int],
    names: set[str],
) -> Use | None:
    """What an unused array could be to a dataset, if anything.

    `role` and `part` are what its name suggests. `counts` are the numbers of images in the dataset
    and in its parts, and `names` are all that the images may be called.
    """
    if variable.problem is not None or role in ("classes", "view names"):
        return None
    if min(variable.shape) > 1:
        is_part_of_a_view = role == "view" and part is not None
        return "a view" if is_part_of_a_view or counts & set(variable.shape) else None
    length, n_distinct = max(variable.shape), len(set(variable.words()))
    if variable.texts is None and (variable.array() % 1 != 0).any():
        return None
    if length in counts and 1 < n_distinct < length:
        is_worded = variable.texts is not None and role != "split"
        if is_worded and not {text.lower() for text in variable.texts or ()} <= SPLIT_FOLDERS:
            return None
        return "the labels or the split"
    could_list_images = n_distinct == length < len(dataset) and length not in counts
    return (
        "a part of the split"
        if could_list_images and _lists_rows(variable, part, dataset, names)
        else None
    )


def _lists_rows(variable: StoredArray, part: str | None, dataset: Dataset, names: set[str]) -> bool:
    length = max(variable.shape)
    if variable.texts is not None:
        return part is not None or set(variable.texts) <= names
    is_long = length > max(3, _SMALLEST_PART * len(dataset)) and length != len(dataset.classes)
    are_rows = np.all((variable.array() >= 0) & (variable.array() <= len(dataset)))
    return bool(are_rows and length > 1 and (is_long or part is not None))
