"""Seeded random samples of a dataset's photos, of which the larger contain the smaller."""

import hashlib

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import TEST, TRAIN
from rmsl_cli.errors import warn
from rmsl_cli.utils.arrays import Array


def sample_rows(dataset: Dataset, n_photos: int, train_share: float) -> Array:
    """The ascending rows of a sample in which `train_share` of the photos train."""
    n_train = round(n_photos * train_share)
    train = _shuffled(dataset, TRAIN, "sample")[:n_train]
    test = _shuffled(dataset, TEST, "sample")[: n_photos - n_train]
    rows = np.concatenate([train, test])
    if len(rows) < n_photos:
        warn(f"the sample has {len(rows):,} photos, not {n_photos:,}: a split has no more.")
    return np.sort(rows)


def fitting_rows(dataset: Dataset, n_photos: int) -> Array:
    """The training rows on which vocabularies are fitted, whatever the sample.

    A photo's features are then the same in every sample and in the whole dataset. These rows are
    drawn apart from the samples, so that each sample has the same share of them as the whole.
    """
    return np.sort(_shuffled(dataset, TRAIN, "fitting")[:n_photos])


def _shuffled(dataset: Dataset, part: int, seed: str) -> Array:
    """One split's rows, ordered by a hash of their names: a missing photo moves no other."""
    rows = np.flatnonzero(dataset.split == part)
    names = dataset.ids or [str(row) for row in range(len(dataset))]
    hashes = {row: hashlib.sha256(f"{seed}:{names[row]}".encode()).digest() for row in rows}
    return np.array(sorted(rows, key=hashes.__getitem__), dtype=np.intp)
