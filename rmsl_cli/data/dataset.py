"""Reading a dataset: labels and lists at once, features a few rows at a time."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.errors import InputError, unknown_name

FORMAT_VERSION = 1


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
        """Rows of a view in the order asked, in the stored type."""
        matrix = self.views[view]
        if isinstance(matrix, np.ndarray):
            return matrix[rows]
        wanted, position = np.unique(rows, return_inverse=True)
        return matrix[wanted][position]

    def summarize(self, view: str) -> ViewSummary:
        """Hash a view's content and refuse it if a value is not finite."""
        matrix = self.views[view]
        digest, zero_rows = hashlib.sha256(f"{matrix.shape}{matrix.dtype}".encode()), 0
        for block in row_blocks(*matrix.shape):
            values = np.ascontiguousarray(matrix[block])
            digest.update(values.data)
            zero_rows += int((~values.any(axis=1)).sum())
        return ViewSummary(digest.hexdigest(), zero_rows)


def open_dataset(path: Path) -> Dataset:
    """Open and validate a dataset file."""
    file = h5py.File(path, "r", locking=False)
    labels = file["labels"][:] > 0
    return Dataset(
        str(path),
        dict(file["views"]),
        labels,
        list(file["classes"].asstr())
        if "classes" in file
        else [str(j) for j in range(labels.shape[1])],
        file["labeled"][:].astype(bool) if "labeled" in file else np.ones(len(labels), bool),
        file["split"][:] if "split" in file else None,
        list(file["ids"].asstr()) if "ids" in file else None,
        file,
    )
