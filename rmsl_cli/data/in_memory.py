"""Datasets for Python callers: made from arrays, or read from a file that is not kept open."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from rmsl_cli.data import file_format
from rmsl_cli.data.checks.answers import ALLOWANCE, check_no_answers
from rmsl_cli.data.class_vectors import checked_by_view
from rmsl_cli.data.dataset import Dataset, flat_regions
from rmsl_cli.data.frames import in_one_order
from rmsl_cli.data.masks import Fold, Masks, absent_rows, blanked
from rmsl_cli.data.regions import check_finite_regions, checked_regions
from rmsl_cli.data.sparse_rows import SparseRows
from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array, row_blocks
from rmsl_cli.utils.files import Stamps, file_stamp


@dataclass(frozen=True)
class StoredView:
    """A view, or its regions, indexed as an array. Its file is open only while rows are read."""

    path: Path
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    attrs: dict[str, Any]
    stamps: Stamps
    opener: Callable[[Path], Dataset]
    chunks = None

    def __len__(self) -> int:
        return self.shape[0]

    def check_unchanged(self) -> None:
        """The labels were read at once, so the rows must still be theirs."""
        for file, stamp in self.stamps:
            if file_stamp(file) != stamp:
                raise InputError(f"{file} has changed since it was loaded; load it again.")

    def __getitem__(self, index: Any) -> Array:
        self.check_unchanged()
        rows, *columns = index if isinstance(index, tuple) else (index,)
        chosen = np.arange(len(self))[rows]
        with self.opener(self.path) as dataset:
            holder = flat_regions(dataset) if len(self.shape) == 3 else dataset
            values = holder.read(self.name, np.ravel(chosen))
        every_row = [slice(None)] * np.ndim(chosen)
        return values.reshape(*np.shape(chosen), *self.shape[1:])[(*every_row, *columns)]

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
    problem = InputError(f"{name} must be {' x '.join(map(str, shape))} booleans, {meaning}.")
    try:
        flags = _dense(given)
    except ValueError:
        # NumPy refuses lists of several lengths, such as the rows of each part.
        raise problem from None
    if flags.shape != shape or not np.isin(flags, (0, 1)).all():
        raise problem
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
    regions: Mapping[str, Any] | None = None,
    allow_labels_in_views: bool = False,
) -> Dataset:
    """Make a dataset from arrays of features and labels.

    Rows are images. If the arrays are pandas objects, their rows are joined by their index.

    Parameters
    ----------
    views : dict, list or array-like
        The features, as matrices of shape (n_images, n_columns), which may be sparse. Give them
        by name, in a list, or one alone. Without names they are called view1, view2 and so on.
        A whole row of NaN says that an image lacks the view.
    labels : array-like of shape (n_images, n_classes) or (n_images,)
        A matrix of 1 and 0, or of 1 and -1 with a row of zeros for an unlabelled image; NaN is
        an unknown label. Or one class for each image, as a word or as a number from 0.
    split : array-like of bool, of shape (n_images,), default=None
        True for a test image. Without it, a run holds out a seeded half of the images.
    classes : sequence of str, default=None
        The name of each class. By default these are the numbers of the label matrix's columns,
        or the distinct labels in sorted order.
    labeled : array-like of bool, of shape (n_images,), default=None
        False for an image whose labels are unknown.
    ids : sequence of str, default=None
        The name of each image. A pandas object whose index has these names is joined by them.
    name : str, default="arrays"
        What messages and results call the dataset.
    present : array-like of bool, of shape (n_images, n_views), default=None
        False where an image lacks a view.
    known : array-like of bool, of shape (n_images, n_classes), default=None
        False where a single label is unknown.
    folds : array-like of shape (n_folds, n_images), default=None
        Given splits for `split=folds`, with 0 for training, 1 for test and 2 for validation.
    class_vectors : dict of str to array-like of shape (n_classes, n_columns), default=None
        For a view that also embeds text, the name of each class in that view's space.
    regions : dict of str to array-like of shape (n_images, n_regions, n_columns), default=None
        For a view that has them, vectors for parts of each image, in that view's space.
    allow_labels_in_views : bool, default=False
        Whether a view may hold the labels or the class numbers as columns, and whether the classes
        may be the split.

    Returns
    -------
    Dataset
        The dataset. It refers to the given NumPy views, and does not copy them.

    Raises
    ------
    InputError
        If the shapes disagree, a feature is not finite, a label has no clear meaning, or a view
        holds the labels.

    Examples
    --------
    >>> import numpy as np
    >>> from rmsl_cli import from_arrays
    >>> colour = np.array([[0.9, 0.1], [0.8, 0.3], [0.1, 0.7], [0.2, 0.9]])
    >>> labels = [[1, 0], [1, 1], [0, 1], [0, 1]]
    >>> data = from_arrays({"colour": colour}, labels, classes=["sky", "sea"])
    >>> len(data), data.classes
    (4, ['sky', 'sea'])
    >>> data.read("colour", [2, 0])
    array([[0.1, 0.7],
           [0.9, 0.1]])

    With one class for each image:

    >>> from_arrays(colour, ["sky", "sky", "sea", "sea"]).labels.astype(int)
    array([[0, 1],
           [0, 1],
           [1, 0],
           [1, 0]])
    """
    views = _named(views)
    lists = {"split": split, "labeled": labeled, "ids": ids, "present": present, "known": known}
    by_image = {"labels": labels} | {f"view {key}": view for key, view in views.items()}
    by_image |= {key: each for key, each in lists.items() if each is not None}
    if not isinstance(regions, Mapping | None):
        raise InputError(f"{name}: regions must be a dict from a view's name to its array.")
    regions = regions or {}
    by_image |= {f"regions of {key}": each for key, each in regions.items()}
    by_image = in_one_order(by_image, name)
    labels = by_image["labels"]
    split, labeled, ids, present, known = map(by_image.get, lists)
    matrices = {key: _matrix(by_image[f"view {key}"]) for key in views}
    file_format.check_view_names(matrices, name)
    given = _dense(labels)
    if not matrices or given.ndim not in (1, 2) or not given.size:
        raise InputError(f"{name}: give at least one view, and labels of images x classes.")
    n_images = len(given)
    has_view = _checked_views(matrices, present, n_images, name)

    is_labeled = np.ones(n_images, bool)
    if labeled is not None:
        is_labeled = _flags(labeled, (n_images,), "labeled", "false where the labels are unknown")
    if given.ndim == 1:
        given, classes = _one_hot(given, is_labeled, classes, name)
    truth, is_labeled, is_known = _decoded_labels(given, is_labeled, known, name)

    n_classes = truth.shape[1]
    class_names = _names(
        range(n_classes) if classes is None else classes, n_classes, name, "classes"
    )
    image_names = None if ids is None else _names(ids, n_images, name, "ids")
    file_format.check_class_names(class_names, name)
    if split is not None:
        split = _flags(split, (n_images,), "split", "true for a test image").astype(np.uint8)
    dataset = Dataset(
        name,
        views=matrices,
        labels=truth,
        classes=class_names,
        labeled=is_labeled,
        split=split,
        ids=image_names,
        masks=Masks.of(has_view, is_known | ~is_labeled[:, None]),
        folds=() if folds is None else _folds(np.asarray(folds), n_images),
        class_vectors=_class_vectors(class_vectors, matrices, n_classes, name),
        regions=checked_regions(
            {key: np.asarray(by_image[f"regions of {key}"]) for key in regions},
            matrices,
            f"{name}: regions",
        ),
        allowed=frozenset([ALLOWANCE] if allow_labels_in_views else []),
    )
    for key, each in dataset.regions.items():
        check_finite_regions(each, has_view[key], f"{name}: regions/{key}")
    check_no_answers(dataset, matrices, f"give from_arrays {ALLOWANCE}=True")
    return dataset


def _named(views: Any) -> dict[str, Any]:
    if isinstance(views, Mapping):
        return {str(key): view for key, view in views.items()}
    listed = list(views) if isinstance(views, list | tuple) else [views]
    return {f"view{number}": view for number, view in enumerate(listed, start=1)}


def _matrix(view: Any) -> Any:
    return SparseRows(view) if sparse.issparse(view) else np.asarray(view)


def _checked_views(
    matrices: dict[str, Any], present: Any, n_images: int, name: str
) -> dict[str, Array]:
    """Check each view's shape and values, and give which images have it."""
    shape = n_images, len(matrices)
    if present is None:
        marked = np.ones(shape, bool)
    else:
        marked = _flags(present, shape, "present", "false for an absent view")
    has_view = {}
    for place, (key, matrix) in enumerate(matrices.items()):
        where = f"{name}: view {key}"
        is_numeric = matrix.dtype.kind in file_format.NUMERIC_KINDS
        if matrix.ndim != 2 or not is_numeric or not matrix.shape[1]:
            raise InputError(
                f"{where} has shape {matrix.shape} and type {matrix.dtype}; "
                "it must be a numeric n x d matrix."
            )
        if len(matrix) != n_images:
            raise InputError(
                f"{where} has {len(matrix)} rows and the labels have {n_images}. "
                "Rows must be images."
            )
        has_view[key] = _present_rows(matrix, marked[:, place], where)
    return has_view


def _decoded_labels(
    given: Array, is_labeled: Array, known: Any, name: str
) -> tuple[Array, Array, Array]:
    """The 0/1 labels, which images are labelled, and which labels are known."""
    is_known = ~np.isnan(given) if given.dtype.kind == "f" else np.ones(given.shape, bool)
    if known is not None:
        is_known &= _flags(known, given.shape, "known", "false for an unknown label")
    is_labeled = is_labeled & is_known.any(axis=1)
    values = np.where(is_labeled[:, None] & is_known, given, 0)
    fix = "Give 1 and 0, or 1 and -1 with a row of zeros for an unlabelled image; or see known=."
    where = f"{name}: labels"
    truth, is_labeled = file_format.decode_labels(values, is_labeled, where, fix, is_known)
    return truth, is_labeled, is_known


def _names(given: Sequence[Any], count: int, name: str, argument: str) -> list[str]:
    names = list(map(str, given))
    if len(names) != count:
        raise InputError(f"{name}: {argument} has {len(names)} names, and must have {count}.")
    return names


def _class_vectors(
    given: Any, matrices: dict[str, Any], n_classes: int, name: str
) -> dict[str, Array]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"{name}: class_vectors must map a view's name to classes x columns.")
    vectors = {str(key): _dense(each) for key, each in given.items()}
    return checked_by_view(vectors, matrices, n_classes, f"{name}: class_vectors")


def _folds(given: Array, n_images: int) -> tuple[Fold, ...]:
    if given.shape[1:] != (n_images,) or not np.isin(given, (0, 1, 2)).all():
        raise InputError(
            f"folds must be folds x {n_images}, of 0 (train), 1 (test) and 2 (validation)."
        )
    return tuple(Fold(row.astype(np.int8)) for row in given)


def _one_hot(
    given: Array, is_labeled: Array, classes: Sequence[Any] | None, name: str
) -> tuple[Array, Sequence[Any]]:
    """A column for each class, and the classes' names, from one class for each image."""
    values = np.unique(given[is_labeled])
    if given.dtype.kind in "if" and not (values >= 0).all():
        raise InputError(
            f"{name}: the labels hold {values[~(values >= 0)][0]}, which could be a class or mark "
            "an unlabelled image. Number classes from 0, and pass labeled= for the rest."
        )
    if classes is not None and np.isin(values, classes).all():
        # The labels are the classes' names, so those give the columns' order.
        values = np.asarray(classes)
    names = values.tolist() if classes is None else classes
    return given[:, None] == values, names
