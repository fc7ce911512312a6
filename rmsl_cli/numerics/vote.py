"""Annotation by the neighbours' vote."""

from collections.abc import Hashable

import numpy as np
from scipy import sparse

from rmsl_cli.numerics.neighbours import Neighbours
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.utils.arrays import Array, row_blocks


def tag_matrix(Y: Array) -> sparse.csr_array:
    """The sparse 0/1 tags of the labelled rows of a 1/-1/0 label matrix."""
    blocks = (Y[block] for block in row_blocks(*Y.shape))
    parts = [sparse.csr_array(rows[rows.any(axis=1)] > 0) for rows in blocks]
    return sparse.vstack(parts, format="csr", dtype=np.float64)


def tags_key(tags: sparse.csr_array) -> Hashable:
    """A cache key for the content of a sparse 0/1 matrix."""
    return tags.shape, fingerprint(tags.indices), fingerprint(tags.indptr)


def vote(neighbours: Neighbours, tags: sparse.csr_array, weights: Array | None = None) -> Array:
    """For each query and tag, the number of neighbours that carry it, or their summed weights."""
    n_queries, k = neighbours.index.shape
    values = np.ones(n_queries * k) if weights is None else np.ravel(weights)
    ballots = sparse.csr_array(
        (values, neighbours.index.ravel(), k * np.arange(n_queries + 1)),
        shape=(n_queries, tags.shape[0]),
    )
    return (ballots @ tags).toarray()
