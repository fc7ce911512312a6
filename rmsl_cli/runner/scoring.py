"""The scoring stage: fitted models, and one pass over a large test set for all of them."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.runner.shared import stored_regions
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows

if TYPE_CHECKING:
    from rmsl_cli.methods.base import Annotator
    from rmsl_cli.methods.linear_weights import Weights

# A test set of more rows is streamed in blocks, once for all the models that wait for it.
WHOLE_TEST_ROWS = 5000
BLOCK_ROWS = 2048
BLOCK_CACHE_BYTES = 384 * 2**20
# A block has fewer rows if one view of it would be larger than this.
BLOCK_VIEW_BYTES = 128 * 2**20
# The centre of a single-precision product is the median of this many rows.
CENTRE_ROWS = 101
# A scaler's factor beyond this shows features that are too small for single precision.
LARGEST_FACTOR = 1e20


@dataclass
class Scorer:
    """A fitted model and its scores so far.

    `scalers` has, by view, a key that identifies the scaler, and the scaler. Scoring happens
    inside `guard`, which makes an error this model's own. `present` is scored images x views.
    """

    model: "Annotator"
    scalers: dict[str, tuple[str, Scaler]]
    shape: tuple[int, ...]
    guard: Callable[[], AbstractContextManager]
    present: Array

    def __post_init__(self) -> None:
        self.seconds = 0.0
        # The parts of that time which went into results in the cache.
        self.shared_seconds: dict[Hashable, float] = {}
        self.failed = False
        self.start(self._shareable_weights())

    def _shareable_weights(self) -> "Weights | None":
        """The weights of a linear model that can join the single-precision product."""
        if self.shape[0] <= WHOLE_TEST_ROWS or not self.present.all():
            return None
        if any(np.max(scaler.factor) > LARGEST_FACTOR for _, scaler in self.scalers.values()):
            return None
        from rmsl_cli.methods.linear_weights import linear_weights

        weights = linear_weights(self.model)
        if weights is None:
            return None
        matrices, _ = weights
        if {np.shape(W)[1:] for W in matrices} != {self.shape[1:]}:
            # Left to its own method, where the error will be its alone.
            return None
        return weights

    def start(self, weights: "Weights | None") -> None:
        """Start with no scores. Without weights, the model scores by its own method."""
        self.weights = weights
        self.partial = np.zeros(self.shape, np.float32 if weights else np.float64)
        # With weights, each class's scores are `partial` times its unit, plus its offset.
        _, n_classes = self.shape
        self.unit = np.ones(n_classes)
        self.offset = np.zeros(n_classes)

    def scores(self) -> Array:
        """The finished scores. What they share is added last, where it cannot tie close ones."""
        return self.partial * self.unit + self.offset if self.weights else self.partial

    def score(self, views: Callable[[], list[View]], rows: slice = slice(None)) -> None:
        """Score some rows by the model's own method."""
        if self.failed:
            return
        # The guard swallows an error, and the flag then stays set.
        self.failed = True
        with self.guard():
            made = views()
            with made[0].cache.timing() as timing:
                scores = np.asarray(self.model.decision_function(made))
            if scores.shape != self.partial[rows].shape:
                raise InputError(
                    f"the method returned scores of shape {scores.shape}; "
                    f"they must be images x classes, {self.partial[rows].shape}."
                )
            self.partial[rows] = scores
            self.seconds += timing.standalone
            self.shared_seconds |= timing.reused | timing.computed
            self.failed = False


class _Product:
    """All linear models' weights on one view, side by side in single precision.

    Rows are centred and weights brought near 1 first, so that rounding is relative to how much
    the scores vary, however large their common part. The centre is the median of `unscored` rows,
    so neither an outlier nor any scored image can move it.
    """

    def __init__(
        self, row_map: str, parts: list[tuple[Scorer, Scaler, Array]], unscored: Array
    ) -> None:
        self._map = Scaler(row_map)
        self._parts = parts
        self._weights = np.hstack([W / scorer.unit for scorer, _, W in parts], dtype=np.float32)
        self._centre = np.median(self._map(unscored), axis=0)
        for scorer, scaler, W in parts:
            scorer.offset += (self._centre - scaler.shift) @ W

    # An overflow shows in the scores, which are then made again.
    @np.errstate(over="ignore", invalid="ignore")
    def add(self, stored: Array, rows: slice) -> None:
        start = time.perf_counter()
        mapped = stored if self._map.row_map == "none" else self._map(stored)
        centred = np.subtract(mapped, self._centre, out=np.empty(mapped.shape, np.float32))
        products = np.hsplit(centred @ self._weights, self._borders())
        share = (time.perf_counter() - start) / len(products)
        for (scorer, _, _), product in zip(self._parts, products, strict=True):
            scorer.partial[rows] += product
            scorer.seconds += share

    def _borders(self) -> Array:
        return np.cumsum([W.shape[1] for _, _, W in self._parts])[:-1]


def _unscaled(scorer: Scorer, weights: "Weights") -> Iterator[tuple[str, Scaler, Array]]:
    """Each view's weights on its unscaled columns. Sets the scorer's unit and offset."""
    scalers = [scaler for _, scaler in scorer.scalers.values()]
    matrices, intercept = weights
    folded = [np.reshape(s.factor, (-1, 1)) * W for s, W in zip(scalers, matrices, strict=True)]
    largest = np.max([np.abs(W).max(axis=0) for W in folded], axis=0)
    scorer.unit = np.where(largest > 0, largest, 1.0)
    scorer.offset += intercept
    return zip(scorer.scalers, scalers, folded, strict=True)


def score_streamed(scorers: Sequence[Scorer], dataset: Dataset, test: Array) -> None:
    """Read the test rows once for all the models, with one product a view for the linear ones."""
    products = _products(scorers, dataset, test)
    widest = max(dataset.views[view].shape[1] for scorer in scorers for view in scorer.scalers)
    for block in row_blocks(len(test), widest, min(8 * widest * BLOCK_ROWS, BLOCK_VIEW_BYTES)):
        shared = Cache(BLOCK_CACHE_BYTES)
        read = cache(partial(dataset.read, rows=test[block]))
        for view, product in products:
            product.add(read(view), block)
        regions = {
            view: stored_regions(dataset, view, test[block], shared, (view, "regions"))
            for view in dataset.regions
        }
        for scorer in scorers:
            if not scorer.weights:
                scorer.score(partial(_block_views, scorer, read, regions, shared, block), block)
    overflowed = [each for each in scorers if each.weights and not np.isfinite(each.partial).all()]
    if overflowed:
        for scorer in overflowed:
            scorer.start(None)
        score_streamed(overflowed, dataset, test)


def _products(
    scorers: Sequence[Scorer], dataset: Dataset, test: Array
) -> list[tuple[str, _Product]]:
    """A product for each view and row map that a linear model reads."""
    parts: dict[tuple[str, str], list[tuple[Scorer, Scaler, Array]]] = {}
    for scorer in scorers:
        if scorer.weights:
            for view, scaler, W in _unscaled(scorer, scorer.weights):
                parts.setdefault((view, scaler.row_map), []).append((scorer, scaler, W))
    others = np.setdiff1d(np.arange(len(dataset)), test)
    sample = others[spread_rows(len(others), CENTRE_ROWS)]
    return [
        (view, _Product(row_map, same, dataset.read(view, sample)))
        for (view, row_map), same in parts.items()
    ]


def _block_views(
    scorer: Scorer,
    read: Callable[[str], Array],
    regions: dict[str, View | None],
    shared: Cache,
    block: slice,
) -> list[View]:
    views = [
        View.of(shared.get(key, partial(scaler, read(view))), shared, (key, block.start))
        for view, (key, scaler) in scorer.scalers.items()
    ]
    for name, view in zip(scorer.scalers, views, strict=True):
        view.regions = regions.get(name)
    return list(map(View.masked, views, scorer.present[block].T))
