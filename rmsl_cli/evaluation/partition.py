"""Which of a dataset's images are for training, for test and for validation."""

from typing import NamedTuple

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import TEST, TRAIN, VALIDATION, Masks
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.protocol import Protocol, Stream, random_rows, random_stream
from rmsl_cli.utils.arrays import Array

# The share of test images with split=dataset, if the dataset has no split of its own.
_DEFAULT_TEST_FRACTION = 0.5


class Partition(NamedTuple):
    """Row numbers of a dataset. The training images are drawn from the `pool`."""

    pool: Array
    test: Array
    validation: Array


def partition(dataset: Dataset, protocol: Protocol, notes: list[str]) -> Partition:
    """Divide the images. Only those with known labels are scored. It may add to `notes`."""
    scorable = np.flatnonzero(dataset.labeled)
    parts = _train_or_test(dataset, protocol, scorable)
    if protocol.validation_fraction:
        candidates = scorable[parts[scorable] == TRAIN]
        size = protocol.validation_fraction * len(scorable)
        parts[random_rows(candidates, size, protocol.seed, Stream.VALIDATION)] = VALIDATION

    n_unscorable = int(((parts == TEST) & ~dataset.labeled).sum())
    if n_unscorable:
        notes.append(f"{n_unscorable} test images have no known labels and are not scored")
    pool = np.flatnonzero(parts == TRAIN)
    test = scorable[parts[scorable] == TEST]
    validation = scorable[parts[scorable] == VALIDATION]
    if not len(test) or not dataset.labeled[pool].any():
        fix = "Lower validation_fraction" if len(validation) and len(test) else "Use split=random"
        raise InputError(
            f"{dataset.source}: the split has {int(dataset.labeled[pool].sum())} training and "
            f"{len(test)} test images with known labels; it needs both. {fix}."
        )
    return Partition(pool, test, validation)


def _train_or_test(dataset: Dataset, protocol: Protocol, scorable: Array) -> Array:
    """TRAIN or TEST for each image. A fold in the dataset's file may also say VALIDATION."""
    parts = np.full(len(dataset), TRAIN)
    if protocol.split == "folds":
        parts[:] = _parts_of_fold(dataset, protocol)
    elif protocol.split == "dataset" and dataset.split is not None:
        parts[:] = dataset.split
    elif protocol.split == "kfold":
        # The seed is the fold's number, so all seeds must shuffle alike.
        shuffled = random_stream(0, Stream.PARTITION).permutation(scorable)
        parts[shuffled[protocol.seed :: protocol.n_folds]] = TEST
    else:
        fraction = _DEFAULT_TEST_FRACTION if protocol.split == "dataset" else protocol.test_fraction
        size = fraction * len(scorable)
        parts[random_rows(scorable, size, protocol.seed, Stream.PARTITION)] = TEST
    return parts


def _parts_of_fold(dataset: Dataset, protocol: Protocol) -> Array:
    if not dataset.folds:
        raise InputError(
            f"{dataset.source} has no /folds for split=folds. Import it with its fold file, "
            "or use split=kfold."
        )
    if protocol.seed >= len(dataset.folds):
        raise InputError(
            f"{dataset.source} has {len(dataset.folds)} folds, and with split=folds a seed is a "
            f"fold's number from 0. Set seeds={len(dataset.folds)} or fewer."
        )
    return dataset.folds[protocol.seed].parts


def masks_of_fold(dataset: Dataset, protocol: Protocol) -> Masks:
    """The views and labels that the file's fold hides. Other kinds of split hide none."""
    return dataset.folds[protocol.seed].masks if protocol.split == "folds" else Masks()


def settled_by_fold(dataset: Dataset, protocol: Protocol) -> list[str]:
    """The keys of the protocol for which the file's fold has a choice of its own."""
    if protocol.split != "folds":
        return []
    settled = []
    if (_parts_of_fold(dataset, protocol) == VALIDATION).any():
        settled.append("validation_fraction")
    masks = masks_of_fold(dataset, protocol)
    if masks.present:
        settled.append("missing_views")
    if masks.known is not None:
        settled.append("missing_labels")
    return settled


def has_validation_part(dataset: Dataset, protocol: Protocol) -> bool:
    """Whether images are set aside for choosing settings."""
    is_given = "validation_fraction" in settled_by_fold(dataset, protocol)
    return is_given or protocol.validation_fraction > 0
