"""Checks on what a user gives to an estimator, and its conversion to views and signed labels."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from rmsl_cli.data.class_vectors import check_class_vectors
from rmsl_cli.data.regions import FlatRegions, check_finite_regions, check_regions
from rmsl_cli.data.sparse_rows import SparseRows
from rmsl_cli.errors import InputError
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.name_scores import ClassVectors
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

# A label matrix with more entries than this takes one byte for each.
_MAX_DOUBLE_LABELS = 2**26


def listed_views(views: Any) -> list[Any]:
    """One matrix, or a sequence of them, as a list."""
    if isinstance(views, str) or not isinstance(views, Sequence):
        return [views]
    # A list of rows is one matrix.
    holds_matrices = not views or isinstance(views[0], View) or np.ndim(views[0]) == 2
    return list(views) if holds_matrices else [views]


def check_views(views: Any, present: Any = None, regions: Any = None) -> list[View]:
    """The `View` of each given matrix, with the absent rows marked.

    The arguments are as for `Annotator.fit`. Bad input raises an `InputError`.
    """
    cache = Cache()
    given = listed_views(views)
    checked = [
        matrix if isinstance(matrix, View) else _as_view(matrix, number, cache)
        for number, matrix in enumerate(given, start=1)
    ]
    if not checked:
        raise InputError("no view was given; give one n x d matrix per view.")
    if len({len(view) for view in checked}) > 1:
        counts = ", ".join(f"view {t} has {len(view)}" for t, view in enumerate(checked, 1))
        raise InputError(f"views differ in their number of rows: {counts}. Rows must be images.")
    if present is not None:
        mask = _check_mask(present, "present", (len(checked[0]), len(checked)), "images x views")
        checked = [view.masked(column) for view, column in zip(checked, mask.T, strict=True)]
    for number, (view, matrix) in enumerate(zip(checked, given, strict=True), start=1):
        if not isinstance(matrix, View):
            _check_finite(view, number)
    return checked if regions is None else _with_regions(checked, regions)


def _with_regions(views: list[View], given: Any) -> list[View]:
    listed = [given] if hasattr(given, "shape") else given
    if not isinstance(listed, Sequence) or len(listed) != len(views):
        raise InputError(
            f"regions must list an array, or None, for each of the {len(views)} views."
        )
    views = [copy(view) for view in views]
    for number, (each, view) in enumerate(zip(listed, views, strict=True), start=1):
        if isinstance(each, View | None):
            view.regions = each
            continue
        where = f"regions of view {number}"
        regions = check_regions(np.asarray(each), view.shape, where)
        check_finite_regions(regions, view.present, where)
        flat = FlatRegions(regions)
        view.regions = View(flat.__getitem__, flat.shape, view.cache)
        if view.present is not None:
            view.regions = view.regions.masked(view.present)
    return views


def check_names(given: Any, views: list[View], n_classes: int) -> list[ClassVectors | None]:
    """Each view's `ClassVectors` or None, from the `class_vectors` of `Annotator.fit`."""
    if given is None:
        return [None] * len(views)
    listed = [given] if isinstance(given, np.ndarray) else given
    if not isinstance(listed, Sequence) or len(listed) != len(views):
        raise InputError(
            f"class_vectors must list a matrix, or None, for each of the {len(views)} views."
        )
    checked = []
    for number, (each, view) in enumerate(zip(listed, views, strict=True), start=1):
        if not isinstance(each, ClassVectors | None):
            shape = (n_classes, view.shape[1])
            where = f"class_vectors of view {number}"
            each = ClassVectors(check_class_vectors(np.asarray(each), shape, where))
        checked.append(each)
    return checked


def _check_mask(given: Any, name: str, shape: tuple[int, ...], meaning: str) -> Array:
    mask = given.toarray() if sparse.issparse(given) else np.asarray(given)
    if mask.shape != shape or not (mask.dtype == bool or np.isin(mask, (0, 1)).all()):
        raise InputError(f"{name} must be {' x '.join(map(str, shape))} booleans, {meaning}.")
    return mask.astype(bool)


def _as_view(given: Any, number: int, cache: Cache) -> View:
    matrix = SparseRows(given) if sparse.issparse(given) else np.asarray(given)
    if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"view {number} has shape {matrix.shape} and type {matrix.dtype}; "
            "it must be a numeric n x d matrix with at least one row and column."
        )
    if isinstance(matrix, SparseRows):
        return View(matrix.__getitem__, matrix.shape, cache)
    return View.of(matrix, cache)


def _check_finite(view: View, number: int) -> None:
    for block, rows in view.blocks(dtype=None):
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            raise InputError(
                f"view {number} holds {rows[row, column]} at row {block.start + row}, column "
                f"{column} (counting from 0); remove or fill it, or mark its row in present=."
            )


def signed_labels(
    given: Any, labeled: Any, n_images: int, known: Any = None, may_be_empty: bool = False
) -> Array:
    """The labels as methods take them: 1 if present, -1 if absent, and 0 if unknown.

    `given`, `labeled` and `known` are the `Y`, `labeled` and `known` of `Annotator.fit`.
    `may_be_empty` allows labels in which no image is labelled.
    """
    labels = given.toarray() if sparse.issparse(given) else np.asarray(given)
    if labels.ndim != 2 or len(labels) != n_images or labels.shape[1] == 0:
        raise InputError(f"Y has shape {labels.shape}; it must be {n_images} images x classes.")
    if labeled is not None:
        labeled = _check_mask(labeled, "labeled", (n_images,), "one per image")
    if known is not None:
        known = _check_mask(known, "known", labels.shape, "images x classes")
        # Whatever lies under the mask becomes 1, which is valid both in 0/1 and in 1/-1 labels.
        labels = np.where(known, labels, np.int8(1))
        has_known = known.any(axis=1)
        labeled = has_known if labeled is None else has_known & labeled
        return signed_labels(labels, labeled, n_images, may_be_empty=may_be_empty) * known

    mask = labeled_rows(labels) if labeled is None else labeled
    if not (may_be_empty or mask.any()):
        raise InputError("no image is labelled; at least one row of Y must be.")
    _check_label_values(labels, mask, zero_may_mean_absent=labeled is not None)
    # A million rows by a thousand tags must stay one byte each, and be copied only if need be.
    dtype = np.int8 if labels.size > _MAX_DOUBLE_LABELS else np.float64
    if dtype is np.int8 and labels.dtype == dtype and labeled is None:
        return labels
    signed = np.zeros(labels.shape, dtype=dtype)
    for block in row_blocks(*labels.shape):
        signs = np.where(labels[block] == 1, np.int8(1), np.int8(-1))
        signed[block] = np.where(mask[block, None], signs, np.int8(0))
    return signed


def _check_label_values(labels: Array, labeled: Array, zero_may_mean_absent: bool) -> None:
    """The labelled rows must be all 1/-1, or all 0/1 if that is allowed."""
    has_zero = has_negative = False
    for block in row_blocks(*labels.shape):
        rows = labels[block][labeled[block]]
        negative, zero = rows == -1, rows == 0
        if not ((rows == 1) | negative | zero).all():
            raise InputError("Y may hold only 1, -1 and 0.")
        has_zero = has_zero or zero.any()
        has_negative = has_negative or negative.any()
    if has_zero and (has_negative or not zero_may_mean_absent):
        raise InputError(
            "a labelled row of Y holds 0, which could mean absent or unknown. Write absent "
            "classes as -1, or pass a 0/1 matrix with labeled=<mask of the labelled rows>, "
            "or known=<mask of the known labels>."
        )
