"""Nearest neighbours within a large view, with no n x n matrix.

This is an inverted file index. The images are grouped into cells by k-means, and each is compared
with those in the cells nearest to it, its probes. Exact searches for a sample of images decide how
many probes that takes.
"""

import warnings
from collections.abc import Iterator

import numpy as np

from rmsl_cli.errors import DataWarning
from rmsl_cli.numerics.kmeans import lloyd
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.top_k import smallest_unsorted
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import BLOCK_BYTES, Array, row_blocks

# Each image is compared with about this many others at most; a smaller view is searched whole.
MAX_CANDIDATES = 10_000
TARGET_RECALL = 0.98
POOR_RECALL = 0.9
RECALL_SAMPLE = 400
CELL_BLOCK_BYTES = 2**22
KMEANS_ROUNDS = 5
KMEANS_ROWS_PER_CELL = 40


def search(view: View, k: int) -> Array:
    """For each image, k others that are its nearest or nearly so, in no order."""
    X = _centred(view)
    half_norms = 0.5 * squared_lengths(X)
    everyone = np.arange(len(X))
    if len(X) <= MAX_CANDIDATES:
        return _closest(X, half_norms, everyone, k)

    rng = np.random.default_rng(0)
    ranking = _rank_cells(X, _fit_cells(X, int(len(X) ** 0.5), rng))
    sample = rng.choice(len(X), min(len(X), RECALL_SAMPLE), replace=False)
    exact = _closest(X, half_norms, sample, k)
    probes = ranking[:, : _count_probes(ranking, sample, exact)]

    scores = np.full((len(X), k), np.inf, dtype=np.float32)
    found = np.zeros((len(X), k), dtype=np.intp)
    home = probes[:, 0]
    by_cell = np.argsort(probes, axis=None, kind="stable")
    ends = np.cumsum(np.bincount(probes.ravel()))
    # For each cell, the images that probe it.
    queries_by_cell = np.split(by_cell // probes.shape[1], ends[:-1])
    for cell, queries in enumerate(queries_by_cell):
        members = np.flatnonzero(home == cell)
        if len(members):
            for rows, table in _tables(X, half_norms, queries, members):
                _replace_worst(scores, found, rows, table, members)
    # An outlier's cells can hold fewer than k images.
    short = np.flatnonzero(np.isinf(scores).any(axis=1))
    found[short] = _closest(X, half_norms, short, k)
    return found


def _centred(view: View) -> Array:
    """The rows in single precision, less a median, which no outlier can move."""
    centre = np.median(view.rows(slice(None, None, max(1, len(view) // 200))), axis=0)
    X = np.empty(view.shape, dtype=np.float32)
    for block, rows in view.blocks():
        np.subtract(rows, centre, out=X[block])
    return X


def _tables(
    X: Array, half_norms: Array, queries: Array, members: Array
) -> Iterator[tuple[Array, Array]]:
    """Blocks of queries, each with its scores against the sorted `members`.

    A score is half the squared distance, less a term that depends on the query alone. A query's
    score against itself is infinite.
    """
    candidates = X if len(members) == len(X) else X[members]
    # A cell's small blocks stay in the processor's cache while they are searched.
    size = BLOCK_BYTES if len(members) == len(X) else CELL_BLOCK_BYTES
    for block in row_blocks(len(queries), max(len(members), X.shape[1]), size):
        rows = queries[block]
        table = X[rows] @ candidates.T
        np.subtract(half_norms[members], table, out=table)
        place = np.searchsorted(members, rows).clip(max=len(members) - 1)
        itself = np.flatnonzero(members[place] == rows)
        table[itself, place[itself]] = np.inf
        yield rows, table


def _closest(X: Array, half_norms: Array, queries: Array, k: int) -> Array:
    """Each query's k nearest among all images."""
    tables = _tables(X, half_norms, queries, np.arange(len(X)))
    found = [smallest_unsorted(table, k) for _, table in tables]
    return np.vstack([np.empty((0, k), np.intp), *found])


def _replace_worst(scores: Array, found: Array, rows: Array, table: Array, members: Array) -> None:
    """Let the table's entries replace worse ones in these rows of `scores` and `found`.

    Most queries gain one or two neighbours from a cell, so this beats a partial sort.
    """
    while len(rows):
        best = table.argmin(axis=1)
        worst = scores[rows].argmax(axis=1)
        offered = table[np.arange(len(rows)), best]
        gains = offered < scores[rows, worst]
        rows = rows[gains]
        best = best[gains]
        worst = worst[gains]
        table = table[gains]
        scores[rows, worst] = offered[gains]
        found[rows, worst] = members[best]
        table[np.arange(len(rows)), best] = np.inf


def _cell_scores(X: Array, centres: Array) -> Array:
    """Half of each image's squared distance to each centre, less a constant for the image."""
    return 0.5 * squared_lengths(centres) - X @ centres.T


def _fit_cells(X: Array, n_cells: int, rng: np.random.Generator) -> Array:
    """The cells' centres, by k-means on a sample."""
    sample = X[rng.permutation(len(X))[: KMEANS_ROWS_PER_CELL * n_cells]]

    def assign(centres: Array) -> Array:
        return _cell_scores(sample, centres).argmin(axis=1)

    return lloyd(sample, sample[:n_cells], KMEANS_ROUNDS, assign)


def _rank_cells(X: Array, centres: Array) -> Array:
    """For each image, all cells from the nearest to the farthest."""
    ranking = np.empty((len(X), len(centres)), dtype=np.int16)
    for block in row_blocks(len(X), len(centres)):
        ranking[block] = np.argsort(_cell_scores(X[block], centres), axis=1)
    return ranking


def _count_probes(ranking: Array, sample: Array, exact: Array) -> int:
    """How many cells to search: enough for the target recall on the sample, if affordable."""
    home = ranking[:, 0]
    n_cells = ranking.shape[1]
    # For each true neighbour of a sampled image, where its cell comes in that image's ranking.
    place = np.take_along_axis(np.argsort(ranking[sample], axis=1), home[exact], axis=1)
    # Entry j of both is what j + 1 probes give.
    recall = np.cumsum(np.bincount(place.ravel(), minlength=n_cells)) / place.size
    candidates = np.cumsum(np.bincount(home, minlength=n_cells)[ranking[sample]].mean(axis=0))
    last = min(np.searchsorted(recall, TARGET_RECALL), np.searchsorted(candidates, MAX_CANDIDATES))
    if recall[last] < POOR_RECALL:
        warnings.warn(
            f"the approximate graph of {len(home):,} images holds about {recall[last]:.0%} of "
            f"their nearest neighbours; up to {MAX_CANDIDATES:,} images the graph is exact.",
            DataWarning,
            stacklevel=2,
        )
    return int(last) + 1
