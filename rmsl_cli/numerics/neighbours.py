"""The search for nearest neighbours. Of two that are equally near, the earlier one comes first.

- `nearest` finds any number of reference rows for each query, with their distances.
  `largest_inner_products` and `most_similar` do so for other measures of similarity.
- `nearest_few` is quicker for a handful of neighbours among a few thousand rows.
- `nearest_others` searches within one view, and is approximate in a very large one.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.numerics.cell_search.search import search as search_by_cells
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.top_k import pop_smallest, smallest_per_row, smallest_unsorted
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

# Up to this many images the distances come from the Gram matrix, which other work shares.
MAX_GRAM_ROWS = 5000
# A second search goes this deep whatever k is, so that a grid over k costs two at most.
SEARCH_DEPTH = 1200
REFERENCE_BLOCK = 8192
# A block of distances stays in the processor's cache while it is searched several times.
_CACHED_BLOCK_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Neighbours:
    """For each query, the row numbers of its neighbours and their similarity, best first."""

    index: Array
    similarity: Array

    def first(self, k: int) -> "Neighbours":
        """The best k, or all of them if there are fewer."""
        return Neighbours(self.index[:, :k], self.similarity[:, :k])


def nearest(queries: Array, reference: Array, k: int) -> Neighbours:
    """Each query's k nearest reference rows; similarity is minus the squared distance."""
    found = largest_inner_products(*_extended(queries, reference), k)
    lengths = squared_lengths(queries)[:, None]
    return Neighbours(found.index, np.minimum(2 * found.similarity - lengths, 0.0))


def nearest_few(queries: Array, reference: Array, k: int) -> Array:
    """The numbers of each query's k nearest reference rows, nearest first."""
    queries, reference = _extended(queries, reference)
    opposite = np.negative(reference, out=reference).T
    found = np.empty((len(queries), k), dtype=np.intp)
    for block in row_blocks(len(queries), len(reference), _CACHED_BLOCK_BYTES):
        found[block], _ = pop_smallest(queries[block] @ opposite, k)
    return found


def _extended(queries: Array, reference: Array) -> tuple[Array, Array]:
    """Both with one more column, so that the nearest row has the largest inner product.

    [q, -1/2] . [r, |r|^2] = (|q|^2 - |q - r|^2) / 2
    """
    return (
        np.column_stack([queries, np.full(len(queries), -0.5, np.float32)]),
        np.column_stack([reference, squared_lengths(reference)]),
    )


def nearest_others(view: View, k: int) -> Array:
    """The numbers of each image's k nearest others, n x k; approximate in a very large view."""
    n = len(view)
    check_k(k, n)

    def find() -> Array:
        if n > MAX_GRAM_ROWS:
            return search_by_cells(view, k)
        distances = view.sq_distances()
        np.fill_diagonal(distances, np.inf)
        return smallest_per_row(distances, k)

    return view.memo(("nearest", k), find)


def check_k(k: int, n: int) -> None:
    """Refuse more neighbours than there are other images."""
    if k >= n:
        raise InputError(f"k={k} neighbours need more than {n} training images; lower k.")


def largest_inner_products(queries: Array, reference: Array, k: int) -> Neighbours:
    """Each query's k reference rows of largest inner product, in the reference's precision."""
    queries = queries.astype(reference.dtype, copy=False)

    def products(rows: slice) -> Iterator[Array]:
        for start in range(0, len(reference), REFERENCE_BLOCK):
            yield queries[rows] @ reference[start : start + REFERENCE_BLOCK].T

    blocks = row_blocks(len(queries), min(len(reference), REFERENCE_BLOCK))
    found = [most_similar(products(rows), k) for rows in blocks]
    return join(found)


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
