"""A sparse matrix as a view: it stays sparse, and only the rows that are read become dense."""

from typing import Any

import numpy as np
from scipy import sparse

from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_memory


class SparseRows:
    """A sparse matrix that is indexed as an array."""

    chunks = None

    def __init__(self, matrix: Any) -> None:
        self._matrix = sparse.csr_array(matrix)
        self.shape = matrix.shape
        self.ndim = matrix.ndim
        self.dtype = matrix.dtype

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, index: Any) -> Array:
        part = self._matrix[index]
        if not sparse.issparse(part):
            return part
        size = " x ".join(f"{length:,}" for length in part.shape)
        what = f"making {size} values of a sparse view dense"
        check_memory(np.prod(part.shape, dtype=float) * part.dtype.itemsize, what)
        return part.toarray()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)
