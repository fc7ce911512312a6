"""What the readers of array files return: matrices that are read lazily, and lists of text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import h5py
import numpy as np

from rmsl_cli.data.file_format import ALLOWANCES, NUMERIC_KINDS, as_text, reading, stored_whole
from rmsl_cli.data.row_reading import read_rows, spans
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.roles.role_words import VariableRole, names_ids
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_memory
from rmsl_cli.utils.text import tidy

# The values of a row lie far apart in a matrix that is stored column by column.
_TURNED_ROWS = 1024


@dataclass(frozen=True)
class ReadOptions:
    """What the user said to settle what a file leaves open; see `rmsl-data import --help`."""

    labels: str | None = None
    views: tuple[str, ...] = ()
    classes: str | None = None
    samples: str | None = None
    unknown_label: str | None = None
    label_count: int | None = None
    labels_first: bool = False
    part: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    ignore_columns: tuple[str, ...] = ()
    tag_columns: tuple[str, ...] = ()
    tag_separator: str | None = None
    by_position: bool = False
    image_column: str | None = None
    split: str | None = None
    min_score: float | None = None
    no_scores: bool = False
    difficult: str | None = None
    class_vectors: str | None = None
    tags_from: str | None = None
    allow_labels_in_views: bool = False
    allow_twins: bool = False

    @property
    def allowed(self) -> frozenset[str]:
        """The checks that the user has overruled."""
        return frozenset(name for name in ALLOWANCES if getattr(self, name))

    @cached_property
    def table(self) -> TableOptions:
        """Those that concern tables."""
        names = {part.name for part in fields(TableOptions)}
        return TableOptions(**{key: value for key, value in vars(self).items() if key in names})


@dataclass(frozen=True)
class Matrix:
    """A NumPy, sparse or HDF5 array as a matrix; axes after the first are flattened."""

    values: Any
    turned: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        shape = self.values.shape[::-1] if self.turned else self.values.shape
        return shape[0], math.prod(shape[1:])

    @property
    def T(self) -> "Matrix":
        if self.values.ndim != 2:
            return Matrix(self.rows(slice(None)).T)
        return replace(self, turned=not self.turned)

    def rows(self, block: slice | Array = slice(None)) -> Array:
        """Some rows, as a dense array."""
        values = self.values[..., block].T if self.turned else self.values[block]
        dense = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
        return dense.reshape(len(dense), self.shape[1])

    @property
    def chunk_rows(self) -> int:
        """How many rows are best read at once."""
        if chunks := getattr(self.values, "chunks", None):
            return chunks[-1] if self.turned else chunks[0]
        return _TURNED_ROWS if self.turned else 1

    def read_rows(self, rows: Array) -> Array:
        """Any rows, in the order asked."""
        if not isinstance(self.values, h5py.Dataset):
            return self.rows(rows)
        return read_rows(self.rows, rows, self.shape[1], self.values.dtype, self.chunk_rows)


@dataclass(frozen=True)
class Variable:
    """One array of a file: a matrix, a list of texts, or else the reason why it is neither."""

    file: SourceFile
    path: tuple[str, ...] = ()
    """Its name within the file; empty if it is the file's main content."""
    matrix: Matrix | None = None
    texts: list[str] | None = None
    problem: str | None = None
    role: VariableRole | None = None
    """What the format itself says that it is."""
    upright: bool = False
    """Whether the format itself says that rows are images."""
    columns: list[str] | None = None
    ids: list[str] | None = None
    lines: list[int] | None = None
    known: Array | None = None
    """For labels, false where the format itself says that one is unknown."""
    reading: str = ""
    """How the table that it comes from was understood, to be shown to the user."""

    def __str__(self) -> str:
        return f"{self.file}:{'/'.join(self.path)}" if self.path else str(self.file)

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.texts or ()), 1) if self.matrix is None else self.matrix.shape

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(str) if self.matrix is None else self.matrix.values.dtype

    @property
    def name(self) -> str:
        """Its last name, or else that of its file."""
        return self.path[-1] if self.path else PurePath(self.file.name).stem

    @property
    def origin(self) -> str:
        return self.file.origin

    @property
    def is_called_ids(self) -> bool:
        return bool(self.ids) or names_ids(self.name)

    @property
    def size(self) -> str:
        """Its shape for a message, or why it has none."""
        rows, columns = self.shape
        return self.problem or (
            f"{rows} x {columns}" if self.texts is None else f"text, {rows} long"
        )

    @property
    def cell_name(self) -> str:
        """Its last name, or for an item such as X{2} that of its MATLAB cell array."""
        return self.path[-1].partition("{")[0] if self.path else ""

    def turn(self) -> "Variable":
        """The variable with its rows and columns exchanged."""
        assert self.matrix is not None
        return replace(self, matrix=self.matrix.T)

    def array(self) -> Array:
        """All of its values, with texts as one column."""
        if self.matrix is None:
            return np.array(self.texts, str)[:, None]
        check_memory(2 * math.prod(self.shape) * self.matrix.values.dtype.itemsize, self)
        with reading(str(self.file)):
            return self.matrix.rows()

    def words(self) -> list[str]:
        """Its values as a flat list of texts."""
        if self.texts is not None:
            return list(self.texts)
        values = self.array().ravel()
        if values.dtype.kind == "b" or (values.dtype.kind == "f" and (values % 1 == 0).all()):
            values = values.astype(np.int64)
        return list(map(str, values.tolist()))

    def blocks(self) -> Iterator[Array]:
        """Its rows, a few at a time."""
        assert self.matrix is not None
        row_bytes = self.shape[1] * self.dtype.itemsize
        for block in spans(self.shape[0], row_bytes, self.matrix.chunk_rows):
            with reading(str(self.file)):
                yield self.matrix.rows(block)


def variable_of(
    file: SourceFile, path: tuple[str, ...], values: Any, turned: bool = False
) -> Variable:
    """Wrap an array of any type."""
    if values.shape is None or 0 in values.shape:
        return Variable(file, path, problem="is empty")
    if isinstance(values, h5py.Dataset):
        stored_whole(values)
    if values.dtype.kind in NUMERIC_KINDS and values.shape:
        return Variable(file, path, Matrix(values, turned), upright=values.ndim > 2)
    if values.dtype.kind in "SUO":
        check_memory(values.size * (64 + values.dtype.itemsize), f"{file}:{'/'.join(path)}")
        items = np.ravel(values[()]).tolist()
        if all(isinstance(item, str | bytes) for item in items):
            return Variable(file, path, texts=[tidy(as_text(item)) for item in items])
    kind = f"holds values of type {values.dtype}" if values.shape else "is a single value"
    return Variable(file, path, problem=kind)
