"""Reading a dataset: labels and lists at once, features a few rows at a time."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.data import file_format, kinds
from rmsl_cli.data.class_vectors import DESCRIPTIONS, read_class_vectors
from rmsl_cli.data.masks import Fold, Masks, blanked, read_folds, read_known, read_present
from rmsl_cli.data.provenance import Provenance
from rmsl_cli.errors import InputError, unknown_name, warn

# One HDF5 read costs about as much as copying this many bytes, so smaller gaps are read through.
GAP_BYTES = 64 * 2**10
# Reads this small stay in the processor's cache while their rows are picked or checked.
SPAN_BYTES = 4 * 2**20


@dataclass(frozen=True)
class ViewSummary:
    """What one pass over a view finds."""

    digest: str
    zero_rows: int


@dataclass
class Dataset:
    """Views (arrays or HDF5 datasets, n x d), 0/1 labels, and the optional lists."""

    source: str
    views: Mapping[str, Any]
    labels: Array
    classes: list[str]
    labeled: Array
    split: Array | None = None
    ids: list[str] | None = None
    _file: h5py.File | None = field(default=None, repr=False)
    official: tuple[str, int] | None = None
    """The name and image count of the official dataset that these rows are, or are a part of."""
    masks: Masks = field(default_factory=Masks)
    """What the data itself lacks. `labels` is 0 where a label is unknown."""
    folds: tuple[Fold, ...] = ()
    class_vectors: dict[str, Array] = field(default_factory=dict)
    """For some views, each class's name in the view's space: classes x columns."""
    provenance: Provenance = field(default_factory=Provenance)

    def __len__(self) -> int:
        return len(self.labels)

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            self._file.close()

    def view_name(self, name: str) -> str:
        """The stored spelling of a view named in any letter case."""
        if name in self.views:
            return name
        for stored in self.views:
            if stored.lower() == name.lower():
                return stored
        raise InputError(f"{self.source}: {unknown_name('view', name, self.views)}")

    def read(self, view: str, rows: Array) -> Array:
        """Rows of a view (row numbers, or a mask) in the order asked, in the stored type.

        An absent row reads as zeros.
        """
        matrix, rows = self.views[view], np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        if isinstance(matrix, np.ndarray):
            return blanked(matrix[rows], self._present(view, rows))
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(matrix):
            raise IndexError(f"view {view} has rows 0 to {len(matrix) - 1}")
        with file_format.reading(self.source):
            return blanked(_read_rows(matrix, rows), self._present(view, rows))

    def _present(self, view: str, rows: Array | slice) -> Array | None:
        return self.masks.present[view][rows] if view in self.masks.present else None

    def summarize(self, view: str) -> ViewSummary:
        """Hash a view's content and refuse it if a value is not finite."""
        matrix = self.views[view]
        digest, zero_rows = hashlib.sha256(f"{matrix.shape}{matrix.dtype}".encode()), 0
        for block in row_blocks(len(matrix), matrix.shape[1], SPAN_BYTES):
            with file_format.reading(self.source):
                values = np.ascontiguousarray(blanked(matrix[block], self._present(view, block)))
            file_format.check_finite(values, f"{self.source}: view {view}", block.start)
            digest.update(values.data)
            zero_rows += int((~values.any(axis=1)).sum())
        if view in self.masks.present:
            zero_rows -= int((~self.masks.present[view]).sum())
        return ViewSummary(digest.hexdigest(), zero_rows)

    def recipe(self, view: str) -> dict[str, Any]:
        """How a view was made, as its writer recorded it; empty if nothing was recorded."""
        return _json_attribute(self.views.get(view), "recipe")

    def descriptions(self) -> dict[str, str]:
        """By a class's name, the text that its class vectors stand for, if that is not the name."""
        return {name: str(text) for name, text in _json_attribute(self._file, DESCRIPTIONS).items()}

    def encoder(self, view: str) -> dict[str, Array]:
        """The fitted arrays (codebooks, projections) stored with a view; empty if none."""
        if self._file is None or f"encoders/{view}" not in self._file:
            return {}
        with file_format.reading(self.source):
            return {name: array[()] for name, array in self._file["encoders"][view].items()}

    def view_kind(self, view: str) -> str:
        """A view's origin: "network", "hand-crafted", or empty if it is not known."""
        return kinds.view_kind(view, self.recipe(view))

    def fitted_rows(self, view: str) -> Array | None:
        """Row numbers that include all that a view's final projection saw; None if it has none."""
        if self.recipe(view).get("kind") != "FK":
            return None
        return np.arange(len(self)) if self.split is None else np.flatnonzero(self.split == 0)

    def select(self, rows: Array) -> "Dataset":
        """The labels and lists of some rows (row numbers, or a mask), without the views."""
        rows = np.arange(len(self))[rows]
        split = None if self.split is None else self.split[rows]
        ids = None if self.ids is None else [self.ids[row] for row in rows]
        return replace(
            self,
            views={},
            labels=self.labels[rows],
            labeled=self.labeled[rows],
            split=split,
            ids=ids,
            masks=self.masks.select(rows),
            folds=tuple(Fold(fold.parts[rows], fold.masks.select(rows)) for fold in self.folds),
            class_vectors={},
            _file=None,
        )


def _json_attribute(holder: Any, name: str) -> dict[str, Any]:
    try:
        value = json.loads(holder.attrs[name])
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _read_rows(matrix: h5py.Dataset, rows: Array) -> Array:
    """Read by slices, which HDF5 serves far faster than a list of rows."""
    result = np.empty((len(rows), matrix.shape[1]), matrix.dtype)
    if len(rows) == 0:
        return result
    if (np.diff(rows) == 1).all():
        return matrix[rows[0] : rows[-1] + 1]
    order = np.argsort(rows, kind="stable")
    ascending = rows[order]
    row_bytes = matrix.shape[1] * matrix.dtype.itemsize
    # A chunk is unpacked whole for any one of its rows, so never visit one twice.
    chunk = matrix.chunks[0] if matrix.chunks else 1
    gap = max(GAP_BYTES // row_bytes, chunk)
    span = max(SPAN_BYTES // (row_bytes * chunk), 1) * chunk
    starts = 1 + np.flatnonzero((np.diff(ascending) > gap) | (np.diff(ascending // span) > 0))
    for run, places in zip(np.split(ascending, starts), np.split(order, starts), strict=True):
        result[places] = matrix[run[0] : run[-1] + 1][run - run[0]]
    return result


def open_dataset(path: Path, need_views: bool = True) -> Dataset:
    """Open and validate a dataset file; one with labels alone needs `need_views=False`."""
    file = file_format.open_hdf5(Path(path))
    try:
        with file_format.reading(str(path)):
            file_format.check_version(file)
            known = read_known(file, file_format.labels_array(file).shape)
            labels, labeled = file_format.read_labels(file, known)
            n_images, n_classes = labels.shape
            views = file_format.find_views(file, n_images)
            classes = file_format.read_classes(file, n_classes)
            split = file_format.read_flags(file, "split", n_images, "0 (train) or 1 (test)")
            ids = file_format.read_names(file, "ids", n_images, "rows")
            official = file_format.read_official(file)
            masks = Masks.of(read_present(file, views, n_images), known)
            folds = read_folds(file, views, labels.shape)
            vectors = read_class_vectors(file, views, n_classes)
            provenance = Provenance.read(file)
        if need_views and not views:
            raise InputError(
                f"{path} has labels but no views yet. Add some with: "
                f"rmsl-data extract PHOTOS --views resnet50 --out {path}"
            )
        dataset = Dataset(
            str(path), views, labels, classes, labeled, split, ids, file, official, masks, folds
        )
        dataset.class_vectors = vectors
        dataset.provenance = provenance
        _warn_of_painted_views(dataset)
    except BaseException:
        file.close()
        raise
    return dataset


def _warn_of_painted_views(dataset: Dataset) -> None:
    """Warn of an IAPR file from the importer that took outlined pictures for the photos."""
    if dataset.official or "sky-blue" not in dataset.classes or dataset.split is None:
        return
    alternating = not dataset.split[::2].any() and dataset.split[1::2].all()
    made = [name for name in dataset.views if "encoder_version" in dataset.recipe(name)]
    if alternating and made:
        warn(
            f"{dataset.source} was imported by an earlier rmsl, which may have made "
            f"{', '.join(made)} from SAIAPR's segmented_images/, where the labelled regions are "
            "outlined. Do not report its results; make it again with rmsl-data import iaprtc12."
        )
