"""What format version 2 adds to a dataset file: absent views, unknown labels and given folds."""

from collections.abc import Collection
from dataclasses import dataclass, field

import h5py
import numpy as np

from rmsl_cli.data import file_format
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.utils.arrays import Array

TRAIN, TEST, VALIDATION = range(3)
# The entries of a file that need version 2.
PARTS = ("present", "known", "folds", "fold_masks")


@dataclass(frozen=True)
class Masks:
    """What some data lacks.

    Attributes
    ----------
    present : dict of str to ndarray of bool, of shape (n_images,)
        For each view that some images lack, False for those images.
    known : ndarray of bool, of shape (n_images, n_classes), or None
        False for an unknown label. None means that every label of a labelled image is known.
    """

    present: dict[str, Array] = field(default_factory=dict)
    known: Array | None = None

    @classmethod
    def of(cls, present: dict[str, Array], known: Array | None) -> "Masks":
        """The masks, less those that hide nothing."""
        needed = {view: mask for view, mask in present.items() if not mask.all()}
        return cls(needed, None if known is None or known.all() else known)

    def __bool__(self) -> bool:
        return bool(self.present) or self.known is not None

    def select(self, rows: Array) -> "Masks":
        """The masks of some rows."""
        present = {view: mask[rows] for view, mask in self.present.items()}
        return Masks.of(present, None if self.known is None else self.known[rows])

    def write(self, group: h5py.Group, views: Collection[str]) -> None:
        """Store the masks of the labels and of these views."""
        for view, mask in self.present.items():
            if view in views:
                group[f"present/{view}"] = mask
        if self.known is not None:
            group.create_dataset("known", data=self.known, compression="gzip", compression_opts=1)


@dataclass(frozen=True)
class Fold:
    """A split that came with the data.

    Attributes
    ----------
    parts : ndarray of shape (n_images,)
        0 for a training image, 1 for a test image and 2 for a validation image.
    masks : Masks
        The views and labels that this fold alone hides.
    """

    parts: Array
    masks: Masks = field(default_factory=Masks)


def _group(parent: h5py.Group, name: str, holds: str) -> h5py.Group | None:
    group = file_format.member(parent, name)
    if group is not None and not isinstance(group, h5py.Group):
        raise InputError(f"{parent.file.filename}: {group.name} must be a group of {holds}.")
    return group


def _codes(
    group: h5py.Group, name: str, n_rows: int | None, n_columns: int, words: list[str]
) -> Array | None:
    """An optional matrix of 0, 1 and so on, which mean `words`. Folds may have any `n_rows`."""
    array = file_format.array_in(group, name)
    if array is None:
        return None
    where = f"{group.file.filename}: {array.name}"
    if array.shape != (n_rows or len(array), n_columns):
        wanted = f"{n_rows or 'folds'} x {n_columns}"
        raise InputError(f"{where} has shape {array.shape}. Store it as {wanted}.")
    values = array[()]
    meaning = ", ".join(f"{code} ({word})" for code, word in enumerate(words))
    if values.dtype.kind not in file_format.NUMERIC_KINDS or not values.size:
        raise InputError(f"{where} holds no numbers. Use {meaning}.")
    wrong = np.argwhere(~np.isin(values, range(len(words))))
    if len(wrong):
        row, column = wrong[0]
        raise InputError(
            f"{where}, row {row + 1}, column {column + 1} (counting from 1) is "
            f"{values[row, column]}. Use {meaning}."
        )
    return values.astype(np.int8)


def read_known(group: h5py.Group, shape: tuple[int, ...]) -> Array | None:
    """A group's optional mask of known labels."""
    n_images, n_classes = shape
    known = _codes(group, "known", n_images, n_classes, ["unknown", "known"])
    return None if known is None else known.view(bool)


def read_present(group: h5py.Group, views: Collection[str], n_images: int) -> dict[str, Array]:
    """A group's optional masks of present rows, by view."""
    present = {}
    masks = _group(group, "present", "one mask for each view")
    for view in masks or ():
        if view not in views:
            error = unknown_name("view", view, views)
            raise InputError(f"{group.file.filename}: {group['present'].name}: {error}")
        flags = file_format.read_flags(masks, view, n_images, "1 (present) or 0 (absent)")
        present[view] = np.asarray(flags, bool)
    return present


def read_folds(file: h5py.File, views: Collection[str], shape: tuple[int, ...]) -> tuple[Fold, ...]:
    """The given folds, each with its masks."""
    n_images = shape[0]
    parts = _codes(file, "folds", None, n_images, ["train", "test", "validation"])
    rows = {} if parts is None else {str(number): row for number, row in enumerate(parts)}
    masks = {}
    groups = _group(file, "fold_masks", "one group for each fold")
    for number in groups or ():
        if number not in rows:
            raise InputError(
                f"{file.filename}: /fold_masks/{number} belongs to no row of /folds, which has "
                f"{len(rows)}. Number the folds from 0."
            )
        group = _group(groups, number, "present and known")
        masks[number] = Masks.of(read_present(group, views, n_images), read_known(group, shape))
    return tuple(Fold(row, masks.get(number, Masks())) for number, row in rows.items())


def write_masks(file: h5py.File, masks: Masks, folds: tuple[Fold, ...]) -> None:
    """Store the masks of the views that the file holds, and the lowest version that can."""
    masks.write(file, file["views"])
    if folds:
        file["folds"] = np.array([fold.parts for fold in folds], np.int8)
    for number, fold in enumerate(folds):
        if fold.masks:
            fold.masks.write(file.create_group(f"fold_masks/{number}"), file["views"])
    file.attrs["format_version"] = 2 if any(part in file for part in PARTS) else 1


def absent_rows(block: Array) -> Array:
    """The rows that are NaN throughout, which is how arrays mark an absent view."""
    return np.asarray(np.isnan(block).all(axis=1))


def blanked(block: Array, present: Array | None) -> Array:
    """The block with zeros in its absent rows, so that what they stored reaches nobody."""
    if present is None or present.all():
        return block
    return np.where(present[:, None], block, block.dtype.type(0))
