"""The k-nearest-neighbour graph of a view (RMSL Eq. 1) and its Laplacian."""

import numpy as np
from scipy import sparse

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.methods.view import View


def smallest_per_row(values: Array, k: int) -> Array:
    """The columns of each row's k smallest values, in order; ties go to the lower column."""
    cutoff = np.partition(values, k - 1, axis=1)[:, k - 1 : k]
    rows, columns = np.nonzero(values <= cutoff)
    order = np.lexsort((values[rows, columns], rows))
    first = np.searchsorted(rows, np.arange(len(values)))
    return columns[order[first[:, None] + np.arange(k)]]


def adjacency(view: View, k: int) -> sparse.csr_array:
    """S of Eq. 1: 1 where either image is among the other's k nearest."""
    n = len(view)
    if k >= n:
        raise InputError(f"k={k} neighbours need more than {n} training images; lower k.")

    def build() -> sparse.csr_array:
        distances = view.sq_distances()
        np.fill_diagonal(distances, np.inf)
        edges = (np.repeat(np.arange(n), k), smallest_per_row(distances, k).ravel())
        directed = sparse.csr_array((np.ones(n * k), edges), shape=(n, n))
        return directed.maximum(directed.T).tocsr()

    return view.memo(("adjacency", k), build)


def laplacian(view: View, k: int) -> sparse.csr_array:
    """L = D - S."""
    S = adjacency(view, k)
    return (sparse.diags_array(S.sum(axis=1)) - S).tocsr()
