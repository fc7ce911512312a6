"""The split of a plan: a flag or a word for each image, or a list of images for each part."""

from dataclasses import replace

import numpy as np

from rmsl_cli.data.checks.joined import check_has_every_row, rows_of
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.plans.orientation import shapes_of
from rmsl_cli.importing.arrays.plans.plan import PARTS, Plan, Reference, SplitLists, Unclear
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.importing.tables.roles.role_words import names_training
from rmsl_cli.importing.tags.given_split import parse_split
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

# The rows of each part, in the order in which the split lists them.
Members = dict[str, Array]


def one_for_each_image(variable: Variable, n_images: int) -> list[str]:
    """The values of a list that has a value for each image."""
    if sorted(variable.shape) != sorted((1, n_images)):
        raise InputError(
            f"{variable} has {max(variable.shape)} values, but the labels have {n_images} rows. "
            "Give one for each image."
        )
    return variable.words()


def members_by_flags(plan: Plan, variable: Variable, n_images: int) -> Members | None:
    """From 0 and 1, or train and test, for each image. An empty column is no split."""
    lines = variable.lines or range(1, n_images + 1)
    words = one_for_each_image(variable, n_images)
    if variable.texts is None:
        _check_one_marks_test(plan, variable, sorted(set(words), key=float))
    flags = parse_split(words, lines, str(variable))
    if flags is None:
        return None
    return {"train": np.flatnonzero(flags == 0), "test": np.flatnonzero(flags == 1)}


def _check_one_marks_test(plan: Plan, variable: Variable, values: list[str]) -> None:
    """Stop at numbers whose name or coding leaves open which of them is the test part."""
    reference = Reference.to(variable)
    if set(values) <= {"0", "1"}:
        if names_training(variable.name):
            raise Unclear(
                f"a 1 in a split marks a test image, but {variable} is named after training.",
                replace(plan, split=SplitLists({"train": [reference]})),
                {"split": "right if 1 marks a training image; if not, write test for train"},
            )
    elif 2 <= len(values) <= len(PARTS):
        parts = PARTS if len(values) == len(PARTS) else ("train", "test")
        masks = [reference._replace(name=f"{reference.name}={value}") for value in values]
        lists = {part: [mask] for part, mask in zip(parts, masks, strict=True)}
        raise Unclear(
            f"{variable} holds {listing(values)}, and nothing says which part each stands for.",
            replace(plan, split=SplitLists(lists)),
            {"split": "check the value after each ="},
        )


def members_by_lists(
    plan: Plan, lists: dict[str, list[Variable]], n_images: int, ids: list[str] | None
) -> Members:
    """From lists of row numbers or of ids, or from masks."""
    assert isinstance(plan.split, SplitLists)
    every = [variable for variables in lists.values() for variable in variables]
    numbered = [variable for variable in every if _holds_row_numbers(variable, n_images)]
    first_row = _first_row(plan, numbered, n_images, ids) if numbered else 0

    def rows(variable: Variable) -> Array:
        if variable.texts is not None:
            return _named_rows(variable, ids)
        values = variable.array().ravel()
        if _holds_row_numbers(variable, n_images):
            return _checked_rows(variable, values.astype(np.int64), first_row, n_images)
        return np.flatnonzero(values)

    members = {}
    for part, variables in lists.items():
        listed = np.concatenate([rows(variable) for variable in variables])
        _, first_places = np.unique(listed, return_index=True)
        members[part] = listed[np.sort(first_places)]
    _check_test_is_apart(members, every)
    return _with_the_rest(plan, members, n_images, every)


def _holds_row_numbers(variable: Variable, n_images: int) -> bool:
    """False for ids and for a mask."""
    if min(variable.shape) > 1 or (variable.texts is None and (variable.array() % 1).any()):
        raise InputError(
            f"{shapes_of([variable])}, but a part of the split is a list of row numbers or of ids, "
            "or has 1 and 0 for each image."
        )
    if variable.texts is not None:
        return False
    return max(variable.shape) != n_images or not np.isin(variable.array(), (0, 1)).all()


def _first_row(plan: Plan, lists: list[Variable], n_images: int, ids: list[str] | None) -> int:
    """0 or 1. Unless the plan says, the lists must hold the first row or the last one."""
    assert isinstance(plan.split, SplitLists)
    if plan.split.first_row is not None:
        return plan.split.first_row
    values = np.concatenate([variable.array().ravel() for variable in lists])
    fitting = [
        first for first in (0, 1) if first <= values.min() and values.max() < n_images + first
    ]
    first = fitting[-1] if fitting else int(values.min() > 0)
    row_numbers = list(map(str, range(first, first + n_images)))
    could_be_ids = ids != row_numbers and set(ids or ()) >= set(map(str, values.astype(int)))
    if len(fitting) < 2 and not (fitting and could_be_ids):
        return first
    problem = "could count the rows from 0 or from 1"
    if could_be_ids:
        problem = "could be row numbers or the images' ids. If they are ids, store them as text"
    raise Unclear(
        f"the numbers in {listing(lists)} {problem}.",
        replace(plan, split=replace(plan.split, first_row=first)),
        {"split": "first_row is 1 for MATLAB's row numbers, and 0 for NumPy's"},
    )


def _checked_rows(variable: Variable, numbers: Array, first_row: int, n_images: int) -> Array:
    outside = numbers[(numbers < first_row) | (numbers >= n_images + first_row)]
    if len(outside):
        raise InputError(
            f"{variable} lists row {outside[0]}, but the rows count from {first_row} to "
            f"{n_images + first_row - 1}. Check first_row, and that it is a list for these images."
        )
    if len(np.unique(numbers)) < len(numbers):
        raise InputError(
            f"{variable} lists a row twice. A part of the split lists each of its rows once, or "
            f"has 1 or 0 for each of the {n_images:,} images."
        )
    return numbers - first_row


def _named_rows(variable: Variable, ids: list[str] | None) -> Array:
    if ids is None:
        raise InputError(
            f"{variable} lists images by name, but the labels have no ids. "
            "Name their list under ids in a plan."
        )
    rows = rows_of(variable.words(), ids, "the list of ids")
    check_has_every_row(rows, variable.words(), f"{variable}: the dataset")
    return rows


def _check_test_is_apart(members: Members, lists: list[Variable]) -> None:
    for part, rows in members.items():
        n_both = len(np.intersect1d(rows, members.get("test", ())))
        if part != "test" and n_both:
            raise InputError(
                f"{listing(lists)} put {n_both:,} images into both {part} and test. Name the "
                "lists of one split, in which no test image is trained on."
            )


def _with_the_rest(plan: Plan, members: Members, n_images: int, lists: list[Variable]) -> Members:
    """The images in no list are the part that has none, or what the plan says."""
    assert isinstance(plan.split, SplitLists)
    rest = np.setdiff1d(np.arange(n_images), np.concatenate(list(members.values())))
    unlisted = [part for part in ("train", "test") if part not in members]
    part = plan.split.rest or next(iter(unlisted), None)
    if len(rest) and part is None:
        raise Unclear(
            f"{len(rest):,} of the {n_images:,} images are in none of {listing(lists)}.",
            replace(plan, split=replace(plan.split, rest="unused")),
            {"split": "the rest may be unused, train or test"},
        )
    if part == "unused" and len(rest):
        warn(f"{len(rest):,} images are in no part of the split, and are left out.")
    if part is None or part == "unused":
        return members
    return members | {part: np.concatenate([members.get(part, rest[:0]), rest])}
