"""The fold files of the benchmark for incomplete multi-view multi-label learning."""

import math
import re
from fractions import Fraction

import numpy as np

from rmsl_cli.data.masks import TEST, TRAIN, VALIDATION, Fold, Masks
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.orientation import Stack
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

CELLS = ("folds_sample_index", "folds_data", "folds_label")
# Only a file's name tells the training share. The rest is half validation and half test.
_SHARE_IN_NAME = re.compile(r"TraindataRatio_(0\.\d+)", re.IGNORECASE)
_USUAL_SHARE = Fraction("0.7")


def benchmark_folds(
    variables: list[Variable], views: dict[str, Stack], shape: tuple[int, ...]
) -> tuple[Fold, ...]:
    """The folds in a fold file's variables, for these views and labels of this shape."""
    cells = [[variable for variable in variables if variable.cell_name == name] for name in CELLS]
    if len(set(map(len, cells))) > 1:
        counts = ", ".join(f"{name} {len(cell)}" for name, cell in zip(CELLS, cells, strict=True))
        raise InputError(
            f"{variables[0].file}: each cell needs one item a fold, but they have: {counts}."
        )
    folds = []
    for order, present, known in zip(*cells, strict=True):
        has_view = _mask(present, shape[0])
        by_view = {view: has_view[:, at] for view, at in _columns(views, present).items()}
        is_known = _mask(known, shape[0])
        if is_known.shape != shape:
            raise InputError(
                f"{known} has {is_known.shape[1]} columns, but there are {shape[1]} classes. "
                "Give the fold file of this dataset."
            )
        folds.append(Fold(_parts(order, shape[0]), Masks.of(by_view, is_known)))
    return tuple(folds)


def _mask(variable: Variable, n_images: int) -> Array:
    values = variable.array()
    if len(values) != n_images or not np.isin(values, (0, 1)).all():
        raise InputError(
            f"{variable} must have a row of 0 and 1 for each of the {n_images} images; it is "
            f"{values.shape[0]} x {values.shape[1]}. Give the fold file of this dataset."
        )
    return values.astype(bool)


def _columns(views: dict[str, Stack], present: Variable) -> dict[str, int]:
    """Each view's column: its place in its cell array, whatever --views kept or renamed."""
    columns = {}
    for view, stack in views.items():
        if item := re.search(r"\{(\d+)\}$", str(stack[0])):
            columns[view] = int(item[1]) - 1
    if len(set(columns.values())) < len(views):
        # The views are no items of one cell array, so all must be there, in their order.
        are_all_there = len(views) == present.shape[1]
        columns = {view: place for place, view in enumerate(views)} if are_all_there else {}
    if len(columns) < len(views) or max(columns.values(), default=0) >= present.shape[1]:
        raise InputError(
            f"{present} is for {present.shape[1]} views, which {listing(list(views))} are not. "
            "Give the data file that it came with, or name every view in its order with --views."
        )
    return columns


def _parts(order: Variable, n_images: int) -> Array:
    """Each image's part. The images in `order` are cut into train, validation and test."""
    rows = order.array().ravel()
    if not np.array_equal(np.sort(rows), np.arange(1, n_images + 1)):
        raise InputError(
            f"{order} must hold each number from 1 to {n_images} once. "
            "Give the fold file of this dataset."
        )
    named = _SHARE_IN_NAME.search(order.file.basename)
    train = Fraction(named[1]) if named else _USUAL_SHARE
    # The benchmark's code rounds up a product of floats.
    sizes = [math.ceil(n_images * float(share)) for share in (train, (1 - train) / 2)]
    parts = np.empty(n_images, np.int8)
    pieces = np.split(rows.astype(int) - 1, np.cumsum(sizes))
    for part, piece in zip((TRAIN, VALIDATION, TEST), pieces, strict=True):
        parts[piece] = part
    return parts
