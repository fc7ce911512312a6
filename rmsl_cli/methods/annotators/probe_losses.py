"""The losses of a linear probe.

Each takes the logits and the mask of the present classes, both images x classes, and gives every
entry's loss and its derivative by the logit. p is the sigmoid of the logit.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from rmsl_cli.utils.arrays import Array

Loss = Callable[[Array, Array], tuple[Array, Array]]

# The values that the losses' papers use.
FOCUSING = 4
MARGIN = 0.05
SMOOTHING = 0.1
ENTROPY_WEIGHT = 0.2


def cross_entropy(logits: Array, target: Array) -> tuple[Array, Array]:
    """-t log p - (1 - t) log(1 - p), for a target t from 0 to 1."""
    return np.logaddexp(0, logits) - target * logits, expit(logits) - target


def _with_negatives(
    logits: Array, present: Array, losses: Array, slopes: Array
) -> tuple[Array, Array]:
    """-log p for the present classes, and the given loss for the others."""
    losses[present], slopes[present] = cross_entropy(logits[present], present[present])
    return losses, slopes


def asymmetric(logits: Array, present: Array) -> tuple[Array, Array]:
    """An absent class costs -s^4 log(1 - s), where s = max(p - 0.05, 0)."""
    p = expit(logits)
    shifted = np.maximum(p - MARGIN, 0)
    surprise = -np.log1p(-shifted)
    power = shifted ** (FOCUSING - 1)
    by_shifted = power * (FOCUSING * surprise + shifted / (1 - shifted))
    return _with_negatives(logits, present, power * shifted * surprise, by_shifted * p * (1 - p))


def weak_negatives(logits: Array, present: Array) -> tuple[Array, Array]:
    """Of c classes, an absent one costs -log(1 - p) / (c - 1)."""
    weights = np.where(present, 1.0, 1 / max(logits.shape[1] - 1, 1))
    losses, slopes = cross_entropy(logits, present)
    return weights * losses, weights * slopes


def label_smoothing(logits: Array, present: Array) -> tuple[Array, Array]:
    """The cross-entropy with the targets 0.9 and 0.1."""
    return cross_entropy(logits, np.where(present, 1 - SMOOTHING, SMOOTHING))


def entropy(logits: Array, present: Array) -> tuple[Array, Array]:
    """A class that is not marked as present gains 0.2 times the entropy of p."""
    p = expit(logits)
    entropies, _ = cross_entropy(logits, p)
    slopes = ENTROPY_WEIGHT * logits * p * (1 - p)
    return _with_negatives(logits, present, -ENTROPY_WEIGHT * entropies, slopes)


LOSSES: dict[str, Loss] = {
    "bce": cross_entropy,
    "asymmetric": asymmetric,
    "weak_negatives": weak_negatives,
    "label_smoothing": label_smoothing,
    "entropy": entropy,
}
