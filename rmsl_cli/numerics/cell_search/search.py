"""The search itself: exact in a view of moderate size, and by cells in a larger one."""

import warnings
from collections.abc import Iterator

import numpy as np

from rmsl_cli.errors import DataWarning
from rmsl_cli.numerics.cell_search.cells import RANKING_WIDTH, Cells, leading_coordinates
from rmsl_cli.numerics.cell_search.plan import RIVALS_FACTOR, WIDTHS, Sample, choose_plan
from rmsl_cli.numerics.cell_search.shortlists import CandidateLists
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.top_k import smallest_per_row, smallest_unsorted
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import CACHED_BYTES, Array, row_blocks

MAX_EXACT_ROWS = 10_000
POOR_RECALL = 0.9
RECALL_SAMPLE = 500
# This many images are searched for at once, or fewer if their shortlists are long.
QUERIES_PER_BLOCK = 8192
_PLACES_PER_BLOCK = 2**21
# Each round probes this many times as many cells as all before it, under tighter limits.
_ROUND_GROWTH = 4


def search(view: View, k: int) -> Array:
    """For each image, k others that are its nearest or nearly so, in no order."""
    X = _centred(view)
    half_norms = 0.5 * squared_lengths(X)
    n, d = X.shape
    if n <= MAX_EXACT_ROWS:
        return _closest(X, half_norms, np.arange(n), k)

    rng = np.random.default_rng(0)
    Z = leading_coordinates(X, min(d, max(RANKING_WIDTH, min(d // 2, WIDTHS[-1]))), rng)
    cells = Cells.of(Z, half_norms, rng)
    plan = choose_plan(Z, half_norms, d, cells, _sample(X, half_norms, k, rng), k)
    if plan.recall < POOR_RECALL:
        warnings.warn(
            f"the approximate graph of {n:,} images holds about {plan.recall:.0%} of their "
            f"nearest neighbours; up to {MAX_EXACT_ROWS:,} images the graph is exact.",
            DataWarning,
            stacklevel=2,
        )

    coordinates = X if plan.width == d else np.ascontiguousarray(Z[:, : plan.width])
    # The images of one cell probe much the same cells, so they are searched for together.
    by_cell = np.concatenate(cells.members)
    step = max(1, min(QUERIES_PER_BLOCK, _PLACES_PER_BLOCK // plan.length))
    found = np.empty((n, k), dtype=np.intp)
    for queries in np.split(by_cell, range(step, n, step)):
        probes = cells.best(Z[queries], plan.n_probes)
        listed = _shortlist(coordinates, half_norms, cells, queries, probes, plan.length)
        found[queries] = _closest_listed(X, half_norms, queries, listed, k)
    return found


def _centred(view: View) -> Array:
    """The rows in single precision, less a median, which no outlier can move."""
    centre = np.median(view.rows(slice(None, None, max(1, len(view) // 200))), axis=0)
    X = np.empty(view.shape, dtype=np.float32)
    for block, rows in view.blocks():
        np.subtract(rows, centre, out=X[block])
    return X


def _exact_scores(X: Array, half_norms: Array, queries: Array) -> Iterator[Array]:
    """The scores of blocks of queries against all images. That against itself is infinite."""
    for block in row_blocks(len(queries), max(X.shape)):
        rows = queries[block]
        table = X[rows] @ X.T
        np.subtract(half_norms, table, out=table)
        table[np.arange(len(rows)), rows] = np.inf
        yield table


def _closest(X: Array, half_norms: Array, queries: Array, k: int) -> Array:
    """Each query's k nearest among all images."""
    found = [smallest_unsorted(table, k) for table in _exact_scores(X, half_norms, queries)]
    return np.vstack([np.empty((0, k), np.intp), *found])


def _sample(X: Array, half_norms: Array, k: int, rng: np.random.Generator) -> Sample:
    """Random images, with their true neighbours and those neighbours' rivals."""
    queries = rng.permutation(len(X))[:RECALL_SAMPLE]
    depth = min(RIVALS_FACTOR * k, len(X) - 1)
    tables = _exact_scores(X, half_norms, queries)
    return Sample(queries, np.vstack([smallest_per_row(table, depth) for table in tables]))


def _shortlist(
    coordinates: Array, half_norms: Array, cells: Cells, queries: Array, probes: Array, length: int
) -> Array:
    """Each query's `length` best images in the cells that it probes, by these coordinates."""
    lists = CandidateLists(len(queries), length, len(coordinates))
    points, own_half_norms = coordinates[queries], half_norms[queries]
    first = 0
    while first < probes.shape[1]:
        end = max(1, _ROUND_GROWTH * first)
        limits = lists.limits() - own_half_norms
        offers = [
            offer
            for cell, rows in _rows_by_cell(probes[:, first:end])
            for offer in _offers(
                points, rows, limits, coordinates, half_norms, cells.members[cell], length
            )
        ]
        rows, scores, images = map(np.concatenate, zip(*offers, strict=True))
        lists.offer(rows, scores + own_half_norms[rows], images)
        first = end
    return lists.images()


def _rows_by_cell(probes: Array) -> Iterator[tuple[int, Array]]:
    """Each cell among these probes, with the rows that hold it."""
    counts = np.bincount(probes.ravel())
    ends = np.cumsum(counts)
    rows = np.argsort(probes, axis=None, kind="stable") // probes.shape[1]
    for cell in np.flatnonzero(counts).tolist():
        yield cell, rows[ends[cell] - counts[cell] : ends[cell]]


def _offers(
    points: Array,
    rows: Array,
    limits: Array,
    coordinates: Array,
    half_norms: Array,
    members: Array,
    length: int,
) -> Iterator[tuple[Array, Array, Array]]:
    """The rows, scores and images of the pairs of a point and a member that beat the limit."""
    candidates, their_half_norms = coordinates.take(members, axis=0), half_norms[members]
    for block in row_blocks(len(rows), len(members), CACHED_BYTES):
        asking = rows[block]
        table = points.take(asking, axis=0) @ candidates.T
        np.subtract(their_half_norms, table, out=table)
        places = np.flatnonzero(table < limits[asking, None])
        if len(places) > length * len(asking):
            # No list can take more than its length, and a cell of equal images can be huge.
            row_starts = np.arange(0, table.size, len(members))[:, None]
            places = (row_starts + smallest_unsorted(table, length)).ravel()
        row, column = np.divmod(places, len(members))
        yield asking[row], table.take(places), members[column]


def _closest_listed(X: Array, half_norms: Array, queries: Array, listed: Array, k: int) -> Array:
    """Each query's k nearest on its shortlist, by the exact distances."""
    unusable = (listed == len(X)) | (listed == queries[:, None])
    listed = np.where(unusable, queries[:, None], listed)
    scores = half_norms[listed]
    for block in row_blocks(len(queries), listed.shape[1] * X.shape[1], CACHED_BYTES // 2):
        scores[block] -= (X.take(listed[block], axis=0) @ X[queries[block], :, None])[:, :, 0]
    scores[unusable] = np.inf
    found = np.take_along_axis(listed, smallest_unsorted(scores, k), axis=1)
    # An outlier's cells can hold fewer than k images.
    short = np.flatnonzero(np.count_nonzero(~unusable, axis=1) < k)
    found[short] = _closest(X, half_norms, queries[short], k)
    return found
