"""Datasets for Python callers: made from arrays, or read from a file that is not kept open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.data import file_format
from rmsl_cli.data.class_vectors import checked_by_view
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.masks import Fold, Masks, absent_rows, blanked
from rmsl_cli.data.sparse_rows import SparseRows
from rmsl_cli.errors import InputError
from rmsl_cli.files import file_stamp


@dataclass(frozen=True)
class StoredView:
    """A view that is indexed as an array, and opens its file only while rows are read."""

    path: Path
    name: str
    shape: tuple[int, int]
    dtype: np.dtype
    attrs: dict[str, Any]
    stamp: tuple[int, ...]
    chunks = None

    def __len__(self) -> int:
        return self.shape[0]

    def check_unchanged(self) -> None:
        """The labels were read at once, so the rows must still be theirs."""
        if file_stamp(self.path) != self.stamp:
            raise InputError(f"{self.path} has changed since it was loaded; load it again.")

    def __getitem__(self, index: Any) -> Array:
        self.check_unchanged()
        rows, *columns = index if isinstance(index, tuple) else (index,)
        chosen = np.arange(len(self))[rows]
        with open_dataset(self.path) as dataset:
            values = dataset.read(self.name, np.ravel(chosen))
        return values.reshape(*np.shape(chosen), self.shape[1])[(..., *columns)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)


def _dense(given: Any) -> Array:
    return np.asarray(SparseRows(given) if sparse.issparse(given) else given)


def _present_rows(matrix: Any, marked: Array, where: str) -> Array:
    """The `marked` rows that are not NaN throughout. Their values must be finite."""
    present = marked.copy()
    for block in row_blocks(*matrix.shape):
        rows = matrix[block]
        present[block] &= ~absent_rows(rows)
        file_format.check_finite(blanked(rows, present[block]), where, block.start)
    if not present.any():
        raise InputError(f"{where} is absent, or NaN, for every image. Leave it out.")
    return present


def _flags(given: Any, shape: tuple[int, ...], name: str, meaning: str) -> Array:
    flags = _dense(given)
    if flags.shape != shape or not np.isin(flags, (0, 1)).all():
        raise InputError(f"{name} must be {' x '.join(map(str, shape))} booleans, {meaning}.")
    return flags.astype(bool)


def from_arrays(
    views: Mapping[str, Any] | Sequence[Any] | Array,
    labels: Any,
    *,
    split: Any = None,
    classes: Sequence[Any] | None = None,
    labeled: Any = None,
    ids: Sequence[Any] | None = None,
    name: str = "arrays",
    present: Any = None,
    known: Any = None,
    folds: Any = None,
    class_vectors: Mapping[str, Any] | None = None,
) -> Dataset:
    """A dataset of n x d views, by name or in a list, and their labels.

    `labels` is n x c, as 0/1 or as 1, -1 and rows of zeros; or one class for each image.
    `split` is true for test images, and `labeled` false where the labels are unknown.

    `present`, n x views, is false where an image lacks a view; a whole row of NaN says the same.
    `known`, n x c, is false where one label is unknown; so is a label of NaN. `folds` is
    folds x n, of 0 (train), 1 (test) and 2 (validation).

    `class_vectors` has, for a view that also embeds text, each class's name: classes x columns.
    """
    if not isinstance(views, Mapping):
        listed = list(views) if isinstance(views, list | tuple) else [views]
        views = {f"view{number}": view for number, view in enumerate(listed, start=1)}
    matrices = {
        str(key): SparseRows(view) if sparse.issparse(view) else np.asarray(view)
        for key, view in views.items()
    }
    file_format.check_view_names(matrices, name)
    given = _dense(labels)
    if not matrices or given.ndim not in (1, 2) or not given.size:
        raise InputError(f"{name}: give at least one view, and labels of images x classes.")
    n_images, has_view = len(given), {}
    if present is None:
        present = np.ones((n_images, len(matrices)), bool)
    else:
        present = _flags(present, (n_images, len(matrices)), "present", "false for an absent view")
    for place, (key, matrix) in enumerate(matrices.items()):
        if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[1]:
            raise InputError(
                f"{name}: view {key} has shape {matrix.shape} and type {matrix.dtype}; "
                "it must be a numeric n x d matrix."
            )
        if len(matrix) != n_images:
            raise InputError(
                f"{name}: view {key} has {len(matrix)} rows and the labels have {n_images}. "
                "Rows must be images."
            )
        has_view[key] = _present_rows(matrix, present[:, place], f"{name}: view {key}")

    is_labeled = np.ones(n_images, bool)
    if labeled is not None:
        is_labeled = _flags(labeled, (n_images,), "labeled", "false where the labels are unknown")
    if given.ndim == 1:
        given, classes = _one_hot(given, is_labeled, classes, name)
    is_known = ~np.isnan(given) if given.dtype.kind == "f" else np.ones(given.shape, bool)
    if known is not None:
        is_known &= _flags(known, given.shape, "known", "false for an unknown label")
    is_labeled &= is_known.any(axis=1)
    fix = "Give 1 and 0, or 1 and -1 with a row of zeros for an unlabelled image; or see known=."
    values = np.where(is_labeled[:, None] & is_known, given, 0)
    truth, is_labeled = file_format.decode_labels(
        values, is_labeled, f"{name}: labels", fix, is_known
    )
    names = [str(each) for each in (range(truth.shape[1]) if classes is None else classes)]
    row_names = None if ids is None else [str(each) for each in ids]
    for what, listing, count in (("classes", names, truth.shape[1]), ("ids", row_names, n_images)):
        if listing is not None and len(listing) != count:
            raise InputError(f"{name}: {what} has {len(listing)} names, and must have {count}.")
    file_format.check_class_names(names, name)
    if split is not None:
        split = _flags(split, (n_images,), "split", "true for a test image").astype(np.uint8)
    masks = Masks.of(has_view, is_known | ~is_labeled[:, None])
    parts = () if folds is None else _folds(np.asarray(folds), n_images)
    data = Dataset(
        name, matrices, truth, names, is_labeled, split, row_names, masks=masks, folds=parts
    )
    if not isinstance(class_vectors, Mapping | None):
        raise InputError(f"{name}: class_vectors must map a view's name to classes x columns.")
    vectors = {str(key): _dense(each) for key, each in (class_vectors or {}).items()}
    data.class_vectors = checked_by_view(vectors, matrices, len(names), f"{name}: class_vectors")
    return data


def _folds(given: Array, n_images: int) -> tuple[Fold, ...]:
    if given.shape[1:] != (n_images,) or not np.isin(given, (0, 1, 2)).all():
        raise InputError(
            f"folds must be folds x {n_images}, of 0 (train), 1 (test) and 2 (validation)."
        )
    return tuple(Fold(row.astype(np.int8)) for row in given)


def _one_hot(
    given: Array, known: Array, classes: Sequence[Any] | None, name: str
) -> tuple[Array, Sequence[Any]]:
    values = np.unique(given[known])
    if given.dtype.kind in "if" and not (values >= 0).all():
        raise InputError(
            f"{name}: the labels hold {values[~(values >= 0)][0]}, which could be a class or mark "
            "an unlabelled image. Number classes from 0, and pass labeled= for the rest."
        )
    if classes is not None and np.isin(values, classes).all():
        values = np.asarray(classes)
    return given[:, None] == values, values.tolist() if classes is None else classes
