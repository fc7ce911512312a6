"""The measures of a yes or no for each tag, and of probabilities."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.utils.arrays import Array

CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Predictions:
    """A yes or no for each image and class, and its probability if one was asked for."""

    decided: Array
    probabilities: Array | None
    one_class_each: bool

    def measures(
        self, truth: Array, known: Array | None, rows: Array | slice = slice(None)
    ) -> dict[str, float]:
        """The measures over some rows of all the scored images. Unknown labels count nowhere."""
        truth = truth[rows]
        decided = self.decided[rows]
        known = np.ones(truth.shape, bool) if known is None else known[rows]
        measures = decision_measures(truth, decided, known)
        if self.probabilities is None:
            return measures
        probabilities = self.probabilities[rows]
        errors = probabilities - truth
        measures["brier"] = float(np.mean(errors[known] ** 2))
        # With one class an image, calibration is judged on each image's best class alone.
        judged = (known & decided) if self.one_class_each else known
        if judged.any():
            measures["calibration_error"] = _calibration_error(
                probabilities[judged], errors[judged]
            )
        return measures


def _calibration_error(probabilities: Array, errors: Array) -> float:
    """The mean gap between probability and outcome in bins of equal width, weighted by size."""
    bins = np.minimum((probabilities * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=errors)).sum() / len(errors))


def decision_measures(truth: Array, decided: Array, known: Array | None) -> dict[str, float]:
    """The measures of a yes or no for each image and class.

    Unknown labels count nowhere, and a class with no positive image is left out of the means
    over classes.
    """
    if known is None:
        known = np.ones(truth.shape, bool)
    decided = decided & known
    wrong = decided != truth
    # F1 is twice the hits, divided by the sizes of the decided and the true set together.
    hits = (decided & truth).sum(axis=0)
    n_decided, n_true = decided.sum(axis=0), truth.sum(axis=0)
    sizes = n_decided + n_true
    occurs = truth.any(axis=0)
    micro_f1 = float(2 * hits.sum() / sizes.sum())
    class_precision = float(np.mean(hits[occurs] / np.maximum(n_decided[occurs], 1)))
    class_recall = float(np.mean(hits[occurs] / n_true[occurs]))
    return {
        "hamming_loss": float(wrong.sum() / known.sum()),
        "macro_f1": float(np.mean(2 * hits[occurs] / sizes[occurs])),
        "micro_f1": micro_f1,
        "op": float(hits.sum() / max(n_decided.sum(), 1)),
        "or": float(hits.sum() / max(n_true.sum(), 1)),
        "of1": micro_f1,
        "cp": class_precision,
        "cr": class_recall,
        "cf1": 2 * class_precision * class_recall / (class_precision + class_recall or 1.0),
        "accuracy": float(1 - wrong.any(axis=1).sum() / known.any(axis=1).sum()),
    }
