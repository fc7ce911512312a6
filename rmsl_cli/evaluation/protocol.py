"""The settings that decide a split, and the random streams that its seed gives."""

from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from rmsl_cli.utils.arrays import Array

# As a protocol's `fold`: the validation part, in place of a fold of the training images.
VALIDATION_PART = (0, 1)
# Saved searches carry a hash of `Protocol.values`. These fields enter it only when they are set,
# so that searches saved by a release without them still match.
_HASHED_ONLY_IF_SET = (
    "n_folds",
    "validation_fraction",
    "labeled_fraction",
    "missing_views",
    "missing_labels",
    "n_reference",
    "single_positive",
)


@dataclass(frozen=True)
class Protocol:
    """Everything that decides a split.

    Attributes
    ----------
    seed : int
        With `split` kfold or folds, it is also the fold's number.
    labeled_per_class : int or "all"
        How many labelled training images each class draws.
    n_train : int or "all"
        The number of training images, labelled and unlabelled together.
    top_classes : int or None
        How many of the most frequent classes are kept. None keeps all.
    split : {"dataset", "random", "kfold", "folds"}
        The dataset's own split (or a half, if it has none), a random one, cross-validation, or
        the folds in the dataset's file.
    test_fraction : float
        The share of test images in a random split.
    label_noise : float
        The probability that noise hits a training tag.
    noise_kind : {"flip", "missing", "add"}
        What happens to a tag that is hit.
    fold : (int, int) or None
        For tuning: which fold of the labelled training images is scored in place of the test set,
        and how many folds there are. It may also be VALIDATION_PART.
    scored_on : {"test", "train", "unlabeled"}
        "train" scores the labelled training images, and "unlabeled" the other training images.
    n_folds : int
        The number of folds of cross-validation.
    validation_fraction : float
        The share of the images that is set aside for tuning.
    labeled_fraction : float
        If above 0, the share of the training images that keep their labels. `labeled_per_class`
        is then "all".
    missing_views : float
        The share of the images that each view loses.
    missing_labels : float
        The share of each class's training labels that is hidden.
    n_reference : int
        For calibration: this many unlabelled images leave training and are scored last.
    single_positive : bool
        Whether each labelled training image keeps only one of its tags.
    """

    seed: int = 0
    labeled_per_class: int | str = 5
    n_train: int | str = 2000
    top_classes: int | None = None
    split: str = "dataset"
    test_fraction: float = 0.1
    label_noise: float = 0.0
    noise_kind: str = "flip"
    fold: tuple[int, int] | None = None
    scored_on: str = "test"
    n_folds: int = 0
    validation_fraction: float = 0.0
    labeled_fraction: float = 0.0
    missing_views: float = 0.0
    missing_labels: float = 0.0
    n_reference: int = 0
    single_positive: bool = False

    def values(self) -> dict[str, Any]:
        """The fields that keys and saved searches hash."""
        return {
            key: value
            for key, value in asdict(self).items()
            if value or key not in _HASHED_ONLY_IF_SET
        }


class Stream(IntEnum):
    """Each random choice has its own stream, so that changing one leaves the others as they were.

    To change a number is to change the splits of every seed.
    """

    PARTITION = 0
    LABELED = 1
    SAMPLE = 2
    FOLDS = 3
    NOISE = 4
    VALIDATION = 5
    VIEWS = 6
    HIDDEN = 7
    # These two share a number.
    VALIDATION_NOISE = 8
    REFERENCE = 8
    SINGLE_POSITIVE = 9
    VALIDATION_SINGLE_POSITIVE = 10


def random_stream(seed: int, stream: int) -> np.random.Generator:
    """A new generator at the start of one of a seed's streams."""
    return np.random.default_rng([seed, int(stream)])


def random_rows(rows: Array, size: float, seed: int, stream: int) -> Array:
    """Some of the rows: `size` rounded, and at least one. A smaller size gives a subset."""
    return random_stream(seed, stream).permutation(rows)[: max(1, int(size + 0.5))]
