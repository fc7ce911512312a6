"""A view that is read where it lies, in whatever parts, order and orientation it was stored."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from rmsl_cli.data.file_format import reading
from rmsl_cli.data.scan import Scan
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.utils.arrays import BLOCK_BYTES, Array, row_blocks

# Rows in another order come from all over a file, whose chunks are unpacked anew for each block.
_SHUFFLED_BLOCK_BYTES = 2**30


class PlannedView:
    """The rows of some variables, one below the other, in the order of the dataset.

    `rows` has the stored row of each image, or is None if that is the image's own number. Whole
    numbers would overflow in a method, so they are given as floats that hold them exactly.
    """

    def __init__(self, parts: list[Variable], rows: Array | None) -> None:
        self.parts = parts
        self._starts = np.cumsum([0, *(part.shape[0] for part in parts)])
        if rows is not None and np.array_equal(rows, np.arange(self._starts[-1])):
            rows = None
        self.rows = rows
        self.shape = int(self._starts[-1] if rows is None else len(rows)), parts[0].shape[1]
        is_single = all(np.can_cast(part.dtype, np.float32) for part in parts)
        self.dtype = np.dtype(np.float32 if is_single else np.float64)
        origins = [":".join((part.file.basename, *part.path)) for part in parts]
        self.recipe = {"from": " + ".join(origins)}
        self.attrs = {"recipe": json.dumps(self.recipe)}
        self.scan: Scan | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Array:
        return self.read_rows(np.arange(len(self))[index])

    def read_rows(self, rows: Array) -> Array:
        """The rows of some images, in the order asked."""
        stored = rows if self.rows is None else self.rows[rows]
        if len(self.parts) == 1:
            return self._read(0, stored)
        result = np.empty((len(stored), self.shape[1]), self.dtype)
        part_of_row = np.searchsorted(self._starts, stored, side="right") - 1
        for place in np.unique(part_of_row):
            is_there = part_of_row == place
            result[is_there] = self._read(place, stored[is_there] - self._starts[place])
        return result

    def _read(self, place: int, rows: Array) -> Array:
        part = self.parts[place]
        assert part.matrix is not None
        with reading(str(part)):
            return np.ascontiguousarray(part.matrix.read_rows(rows), self.dtype)

    def blocks(self) -> Iterator[Array]:
        """All rows, a few at a time."""
        is_chunked = any(part.matrix and part.matrix.chunk_rows > 1 for part in self.parts)
        is_shuffled = is_chunked and self.rows is not None
        for block in row_blocks(*self.shape, _SHUFFLED_BLOCK_BYTES if is_shuffled else BLOCK_BYTES):
            yield self[block]
