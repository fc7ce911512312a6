"""The splits and scaled views that the cells of one process share."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rmsl_cli.data.dataset import Dataset, flat_regions
from rmsl_cli.errors import NotApplicable
from rmsl_cli.evaluation.protocol import VALIDATION_PART, Protocol
from rmsl_cli.evaluation.splits import Split, make_split, present_views
from rmsl_cli.methods.filling import SINGLE_POSITIVES
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.fold_gram import LEAST_COLUMNS, MOST_ROWS, fold_gram, scale_alike
from rmsl_cli.numerics.name_scores import ClassVectors
from rmsl_cli.numerics.scaling import Scaler, fit_scaler
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.runner.cell import Cell, Source
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest

if TYPE_CHECKING:
    from rmsl_cli.methods.base import Annotator

CACHE_BYTES = 1536 * 2**20
# A larger view stays on disk, and the method decides how much of it to hold.
IN_MEMORY_BYTES = 512 * 2**20


class _Presence(NamedTuple):
    """Which views each image of a dataset has, images x views, and what a user must know of it."""

    mask: Array
    notes: list[str]


class Shared:
    """Open datasets, and a cache keyed on rows, so that label noise and methods share it."""

    def __init__(self) -> None:
        self.cache = Cache(CACHE_BYTES)
        self._datasets: dict[Source, Dataset] = {}
        self._split = lru_cache(maxsize=4)(self._make_split)
        self._present = lru_cache(maxsize=4)(self._make_present)

    def close(self) -> None:
        """Close every file, and drop all that was cached."""
        self.cache = Cache(CACHE_BYTES)
        self._split.cache_clear()
        self._present.cache_clear()
        while self._datasets:
            _, dataset = self._datasets.popitem()
            dataset.__exit__()

    def dataset(self, source: Source) -> Dataset:
        """The open dataset."""
        if source not in self._datasets:
            self._datasets[source] = source.open()
        return self._datasets[source]

    def _make_split(self, source: Source, protocol: Protocol) -> Split:
        split = make_split(self.dataset(source), protocol)
        for array in (split.train, split.train_labels, split.test, split.test_labels):
            array.setflags(write=False)
        return split

    def split(self, cell: Cell) -> Split:
        """The cell's training and test rows."""
        return self._split(cell.source, cell.protocol)

    def _make_present(
        self, source: Source, protocol: Protocol, views: tuple[str, ...]
    ) -> _Presence:
        return _Presence(*present_views(self.dataset(source), protocol, views))

    def present(self, cell: Cell, rows: Array) -> Array:
        """Which of the cell's views some images have, rows x views."""
        return self._present(cell.source, cell.protocol, cell.views).mask[rows]

    def notes(self, cell: Cell) -> list[str]:
        """What a user must know of the cell's split and of its absent views."""
        presence = self._present(cell.source, cell.protocol, cell.views)
        return [*self.split(cell).notes, *presence.notes]

    def scalers(self, cell: Cell) -> list[tuple[str, Scaler]]:
        """Each view's scaler, fitted on the training rows, with a key that identifies it."""
        train = self.split(cell).train
        present = zip(cell.views, self.present(cell, train).T, strict=True)
        return [self._scaler(cell, name, train[has_view]) for name, has_view in present]

    def _scaler(self, cell: Cell, name: str, rows: Array) -> tuple[str, Scaler]:
        if not len(rows):
            raise NotApplicable(f"no training image has the view {name}")
        key = digest(repr(cell.source), name, cell.scaling, fingerprint(rows))
        raw = _stored_view(self.dataset(cell.source), name, rows, Scaler())
        where = f"{cell.source.name}: view {name}"
        return key, self.cache.get(key, lambda: fit_scaler(raw, cell.scaling, where))

    def class_vectors(self, cell: Cell) -> list[ClassVectors | None]:
        """For each of the cell's views that has them, the vectors of the split's classes."""
        dataset = self.dataset(cell.source)
        kept = np.isin(dataset.classes, self.split(cell).classes)
        stored = dataset.class_vectors
        return [
            ClassVectors(stored[name][kept], scaler) if name in stored else None
            for name, (_, scaler) in zip(cell.views, self.scalers(cell), strict=True)
        ]

    def fit_keywords(self, cell: Cell, estimator: "Annotator") -> dict[str, Any]:
        """What an estimator's `fit` gets beside the views and the labels."""
        split = self.split(cell)
        keywords: dict[str, Any] = {"known": split.train_labels != 0} if split.is_partial else {}
        if cell.protocol.single_positive and estimator.can_leave_out(SINGLE_POSITIVES):
            has_no_class = (split.train_labels < 0).all(axis=1, keepdims=True)
            keywords["known"] = (split.train_labels > 0) | has_no_class
        if estimator.takes_names:
            keywords["class_vectors"] = self.class_vectors(cell)
        return keywords

    def views(self, cell: Cell, rows: Array) -> list[View]:
        """The cell's scaled views of some images."""
        dataset = self.dataset(cell.source)
        is_fold = cell.protocol.fold not in (None, VALIDATION_PART) and np.array_equal(
            rows, self.split(cell).train
        )

        def view(name: str, key: tuple, scaler: Scaler, present: Array) -> View:
            stored = _stored_view(dataset, name, rows, scaler, self.cache, key)
            if not present.all():
                return stored.masked(present)
            n_rows, n_columns = stored.shape
            if n_rows * n_columns * np.dtype(np.float64).itemsize > IN_MEMORY_BYTES:
                return stored
            held = View.of(stored.matrix(), self.cache, key)
            if is_fold and n_columns >= LEAST_COLUMNS:
                held._quick_gram = partial(self._fold_gram, cell, name, held.matrix(), scaler)
            return held

        parts = zip(cell.views, self.scalers(cell), self.present(cell, rows).T, strict=True)
        views = [
            view(name, (key, fingerprint(rows)), scaler, present)
            for name, (key, scaler), present in parts
        ]
        for name, each in zip(cell.views, views, strict=True):
            key = (repr(cell.source), name, "regions", fingerprint(rows))
            each.regions = stored_regions(dataset, name, rows, self.cache, key)
        return views

    def _fold_gram(self, cell: Cell, name: str, X: Array, scaler: Scaler) -> Array | None:
        """The Gram matrix of a fold's training rows X, if that of the whole set can give it."""
        split = self.split(cell)
        rows = np.union1d(split.train, split.test)
        is_small = len(rows) <= MOST_ROWS and 8 * len(rows) * X.shape[1] <= IN_MEMORY_BYTES
        if not is_small or not self.present(cell, rows)[:, cell.views.index(name)].all():
            return None
        key, whole_scaler = self._scaler(cell, name, rows)
        if not scale_alike(scaler, whole_scaler):
            return None
        dataset = self.dataset(cell.source)
        whole = _stored_view(
            dataset, name, rows, whole_scaler, self.cache, (key, fingerprint(rows))
        )
        return fold_gram(X, scaler, whole, whole_scaler, np.searchsorted(rows, split.train))


def stored_regions(
    dataset: Dataset, name: str, rows: Array, cache: Cache, key: tuple
) -> View | None:
    """The regions of some images in a view, if it has any. Nothing is read until it is used."""
    if name not in dataset.regions:
        return None
    flat = flat_regions(dataset)
    shape = (len(rows), flat.views[name].shape[1])
    return View(lambda index: flat.read(name, rows[index]), shape, cache, key)


def _stored_view(
    dataset: Dataset,
    name: str,
    rows: Array,
    scaler: Scaler,
    cache: Cache | None = None,
    key: tuple | None = None,
) -> View:
    shape = (len(rows), dataset.views[name].shape[1])
    return View(lambda index: scaler(dataset.read(name, rows[index])), shape, cache, key)
