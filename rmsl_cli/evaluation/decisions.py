"""From scores to a yes or no for each tag, and the measures of those decisions."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from rmsl_cli.arrays import Array
from rmsl_cli.numerics.kernels import spread_rows

# The training images are scored in this many folds, each by a model that did not see it.
CALIBRATION_FOLDS = 3
MAX_LABELS = 2_000_000
# What all classes share enters this much larger, and so is hardly penalised.
_SHARED = 100.0


@dataclass(frozen=True)
class Calibration:
    """Each class's log-odds, as a line in its score."""

    slope: Array
    intercept: Array

    @classmethod
    def fit(cls, scores: Array, labels: Array) -> "Calibration":
        """Logistic regression on held-out scores and their labels: 1, -1, or 0 if unknown.

        Each class's line is drawn toward a common one, on which a rare class can lean.
        """
        from sklearn.linear_model import LogisticRegression

        n_classes = labels.shape[1]
        rows = spread_rows(len(labels), max(1, MAX_LABELS // n_classes))
        scores, labels = scores[rows], labels[rows]
        if not (labels > 0).any() or not (labels < 0).any():
            return cls(np.zeros(n_classes), np.full(n_classes, 1.0 if (labels > 0).any() else -1.0))
        centre, spread = scores.mean(axis=0), scores.std(axis=0)
        spread[spread <= 1e-12 * np.abs(centre)] = np.inf
        images, tags = np.nonzero(labels)
        z = ((scores - centre) / spread)[images, tags]
        own = sparse.eye_array(n_classes, format="csr")[tags]
        design = sparse.hstack([own * z[:, None], own, _SHARED * z[:, None]], format="csr")
        model = LogisticRegression(solver="newton-cholesky").fit(design, labels[images, tags])
        slopes, intercepts, (shared,) = np.split(model.coef_[0], [n_classes, 2 * n_classes])
        # A lower score is never evidence for a tag.
        slope = np.maximum(slopes + _SHARED * shared, 0) / spread
        return cls(slope, intercepts + model.intercept_ - slope * centre)

    def log_odds(self, scores: Array) -> Array:
        """Above 0 where a tag's probability is above a half."""
        return scores * self.slope + self.intercept


def decision_measures(truth: Array, decided: Array, known: Array | None) -> dict[str, float]:
    """Unknown labels count nowhere, and a class with no positive image is left out of macro F1."""
    if known is None:
        known = np.ones(truth.shape, bool)
    decided = decided & known
    wrong = decided != truth
    hits, sizes = (decided & truth).sum(axis=0), decided.sum(axis=0) + truth.sum(axis=0)
    occurs = truth.any(axis=0)
    return {
        "hamming_loss": float(wrong.sum() / known.sum()),
        "macro_f1": float(np.mean(2 * hits[occurs] / sizes[occurs])),
        "micro_f1": float(2 * hits.sum() / sizes.sum()),
        "accuracy": float(1 - wrong.any(axis=1).sum() / known.any(axis=1).sum()),
    }
