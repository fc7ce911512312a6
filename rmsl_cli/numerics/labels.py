"""What a matrix of training labels (1, -1, and 0 if unknown) shows of its task."""

import numpy as np

from rmsl_cli.utils.arrays import Array


def labeled_rows(Y: Array) -> Array:
    """The mask of labelled images in a 1/-1/0 label matrix."""
    return np.asarray(Y.any(axis=1))


def has_one_class_each(labels: Array) -> bool:
    """Whether the labels are those of a multi-class task, and not tags.

    No image has two classes, and every image whose labels are all known has one.
    """
    n_positive = np.count_nonzero(labels > 0, axis=1)
    if labels.shape[1] <= 1 or n_positive.max() != 1:
        return False
    all_known = labels.all(axis=1)
    return bool((n_positive[all_known] == 1).all())


def has_positives_alone(labels: Array) -> bool:
    """Whether images are known only by classes that they have, or else as having none at all."""
    tagged = labels[~(labels < 0).all(axis=1)]
    return bool(tagged.any() and not (tagged < 0).any() and not tagged[tagged.any(axis=1)].all())
