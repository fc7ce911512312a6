"""Fitting and scoring straight from a dataset file, as a run does with data too large to hold."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.neighbours import nearest_others
from rmsl_cli.numerics.scaling import fit_scaler
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks


def streamed_views(dataset: Dataset, train: Array, test: Array) -> tuple[list[View], list[View]]:
    """Every view's training and test rows, read from the file on demand and scaled by default."""
    cache = Cache()

    def view(name: str, rows: Array, scale: Callable[[Array], Array]) -> View:
        shape = len(rows), dataset.views[name].shape[1]
        return View(lambda chosen: scale(dataset.read(name, rows[chosen])), shape, cache)

    scalers = {name: fit_scaler(view(name, train, np.asarray), "auto") for name in dataset.views}
    return (
        [view(name, train, scaler) for name, scaler in scalers.items()],
        [view(name, test, scaler) for name, scaler in scalers.items()],
    )


def streamed_scores(model: Any, views: list[View]) -> Array:
    """A model's scores, a block of images at a time."""
    blocks = row_blocks(len(views[0]), sum(view.shape[1] for view in views))
    return np.vstack([model.decision_function([v.rows(block) for v in views]) for block in blocks])


def graph_recall(view: View, k: int, n_queries: int = 300) -> float:
    """The share of the true k nearest neighbours in RMSL's graph, for evenly spaced images."""
    queries = np.unique(np.linspace(0, len(view) - 1, n_queries).astype(int))
    X = view.rows(queries)
    distances = np.hstack([(rows**2).sum(axis=1) - 2 * X @ rows.T for _, rows in view.blocks()])
    distances[np.arange(len(queries)), queries] = np.inf
    exact = np.argpartition(distances, k, axis=1)[:, :k]
    return float((nearest_others(view, k)[queries, :, None] == exact[:, None]).any(axis=2).mean())
