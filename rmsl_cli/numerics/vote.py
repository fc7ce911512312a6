"""Annotation by the neighbours' vote, and the blockwise search for those neighbours."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.top_k import smallest_unsorted
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array, row_blocks

# A second search goes this deep whatever k is, so that a grid over k costs two at most.
SEARCH_DEPTH = 1200
REFERENCE_BLOCK = 8192


@dataclass(frozen=True)
class Neighbours:
    """For each query, the row numbers of its neighbours and their similarity, best first."""

    index: Array
    similarity: Array

    def first(self, k: int) -> "Neighbours":
        """The best k, or all of them if there are fewer."""
        return Neighbours(self.index[:, :k], self.similarity[:, :k])


def tag_matrix(Y: Array) -> sparse.csr_array:
    """The sparse 0/1 tags of the labelled rows of a 1/-1/0 label matrix."""
    blocks = (Y[block] for block in row_blocks(*Y.shape))
    parts = [sparse.csr_array(rows[rows.any(axis=1)] > 0) for rows in blocks]
    return sparse.vstack(parts, format="csr", dtype=np.float64)


def tags_key(tags: sparse.csr_array) -> Hashable:
    """A cache key for the content of a sparse 0/1 matrix."""
    return tags.shape, fingerprint(tags.indices), fingerprint(tags.indptr)


def most_similar(column_blocks: Iterable[Array], k: int) -> Neighbours:
    """The k best columns of a queries x images similarity matrix that comes in column blocks.

    Ties go to the earlier image. With fewer than k images, all are returned.
    """
    blocks = iter(column_blocks)
    values = next(blocks)
    seen = values.shape[1]
    index, values = _keep_best(np.broadcast_to(np.arange(seen), values.shape), values, k)
    for block in blocks:
        # Only a value above a query's worst so far can enter its best k.
        floor = values.min(axis=1, keepdims=True) if seen >= k else -np.inf
        columns, candidates = _above(block, floor)
        index, values = _keep_best(
            np.hstack([index, columns + seen]), np.hstack([values, candidates]), k
        )
        seen += block.shape[1]
    order = np.argsort(-values, axis=1, kind="stable")
    return Neighbours(
        np.take_along_axis(index, order, axis=1).astype(np.int32),
        np.take_along_axis(values, order, axis=1),
    )


def _keep_best(index: Array, values: Array, k: int) -> tuple[Array, Array]:
    """Each row's k largest values with their index, in their present order."""
    kept = smallest_unsorted(-values, k)
    return np.take_along_axis(index, kept, axis=1), np.take_along_axis(values, kept, axis=1)


def _above(block: Array, floor: Array | float) -> tuple[Array, Array]:
    """The columns and values above each row's floor, padded with minus infinity."""
    rows, columns = np.divmod(np.flatnonzero(block > floor), block.shape[1])
    counts = np.bincount(rows, minlength=len(block))
    filled = np.arange(counts.max()) < counts[:, None]
    index = np.zeros(filled.shape, np.intp)
    values = np.full(filled.shape, -np.inf, block.dtype)
    index[filled] = columns
    values[filled] = block[rows, columns]
    return index, values


def largest_inner_products(queries: Array, reference: Array, k: int) -> Neighbours:
    """Each query's k reference rows of largest inner product, in the reference's precision."""
    queries = queries.astype(reference.dtype, copy=False)

    def products(rows: slice) -> Iterator[Array]:
        for start in range(0, len(reference), REFERENCE_BLOCK):
            yield queries[rows] @ reference[start : start + REFERENCE_BLOCK].T

    blocks = row_blocks(len(queries), min(len(reference), REFERENCE_BLOCK))
    found = [most_similar(products(rows), k) for rows in blocks]
    return join(found)


def nearest(queries: Array, reference: Array, k: int) -> Neighbours:
    """Each query's k nearest reference rows; similarity is minus the squared distance."""
    # -|q - r|^2 = [2q, -1] . [r, |r|^2] - |q|^2
    found = largest_inner_products(
        np.column_stack([2.0 * queries, -np.ones(len(queries))]),
        np.column_stack([reference, squared_lengths(reference)]),
        k,
    )
    lengths = squared_lengths(queries)[:, None]
    return Neighbours(found.index, np.minimum(found.similarity - lengths, 0.0))


def join(parts: list[Neighbours]) -> Neighbours:
    """The neighbours of consecutive blocks of queries, as one."""
    return Neighbours(
        np.vstack([part.index for part in parts]), np.vstack([part.similarity for part in parts])
    )


def shared_search(
    test: View, key: Hashable, k: int, search: Callable[[int], Neighbours]
) -> Neighbours:
    """The best k neighbours from `search(depth)`, shared between fits that differ in k alone.

    The first search goes as deep as its own k. If a larger k comes later, a second one goes to
    `SEARCH_DEPTH` and serves all the rest. `key` names the training images, and every label and
    parameter that the search depends on.
    """
    first = test.memo(("first depth", key), lambda: k)
    depth = first if k <= first else max(k, SEARCH_DEPTH)
    return test.memo(("neighbours", key, depth), lambda: search(depth)).first(k)


def vote(neighbours: Neighbours, tags: sparse.csr_array, weights: Array | None = None) -> Array:
    """For each query and tag, the number of neighbours that carry it, or their summed weights."""
    n_queries, k = neighbours.index.shape
    values = np.ones(n_queries * k) if weights is None else np.ravel(weights)
    ballots = sparse.csr_array(
        (values, neighbours.index.ravel(), k * np.arange(n_queries + 1)),
        shape=(n_queries, tags.shape[0]),
    )
    return (ballots @ tags).toarray()
