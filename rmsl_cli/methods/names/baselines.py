"""Zero-shot scoring, and LP++ (Huang et al., CVPR 2024)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg
from scipy.special import expit, log_softmax, softmax

from rmsl_cli.arrays import Array
from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.base import NEEDS_LABELS, NEEDS_NAMES, Annotator, labeled_rows
from rmsl_cli.numerics.labels import has_one_class_each
from rmsl_cli.numerics.name_scores import ClassVectors, mean_cosines
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import POSITIVE, Number, Rule

MOMENTUM, STEPS_PER_NAME_STEP = 0.9, 10


def _of_every_view(names: list[ClassVectors | None]) -> list[ClassVectors]:
    if not all(names):
        raise NotApplicable(f"it can use nothing but {NEEDS_NAMES}")
    return [each for each in names if each]


class ZeroShot(Annotator):
    """An image's cosine with each class's name. It reads no label."""

    takes_names = True

    def _fit(self, views: list[View], Y: Array) -> None:
        _of_every_view(self.class_vectors_)

    def _scores(self, views: list[View]) -> Array:
        return mean_cosines(self.class_vectors_, views)


@dataclass(eq=False, repr=False)
class LPPlusPlus(Annotator):
    """A linear probe plus each name's cosine times a learnt weight, with the paper's step sizes.

    The paper's softmax needs one class an image. For tags, each has a sigmoid of its own.
    """

    rules: ClassVar[dict[str, Rule]] = {"steps": Number(0, whole=True), "name_weight": POSITIVE}
    takes_names = True

    steps: int = 100
    # The paper's is 250, for CLIP, whose cosines are larger than SigLIP's.
    name_weight: float = 4000.0

    def _fit(self, views: list[View], Y: Array) -> None:
        rows = labeled_rows(Y)
        if not rows.any():
            raise NotApplicable(NEEDS_LABELS)
        X, cosines = self._inputs([view.subset(rows) for view in views])
        truth, n = (Y[rows] > 0).astype(float), len(X)
        self.is_single_ = has_one_class_each(Y[rows])
        # Each step size is 1 over a bound on the loss's curvature in its own parameters.
        probe_rate = 4 * n / max(linalg.svdvals(X[:, :-1])[0] ** 2, 1e-12)
        name_rate = n / max(4 * (cosines**2).sum(axis=0).max(), 1e-12)
        self.coef_ = X.T @ truth
        self.coef_[-1] = 0
        own = (truth * cosines).sum(axis=0) / np.maximum(truth.sum(axis=0), 1)
        self.name_weights_ = np.full(len(own), self.name_weight * own.mean())
        velocity = np.zeros_like(self.coef_)
        for step in range(1, self.steps + 1):
            logits = X @ self.coef_ + self.name_weights_ * cosines
            errors = ((softmax(logits, axis=1) if self.is_single_ else expit(logits)) - truth) / n
            velocity = MOMENTUM * velocity + X.T @ errors
            self.coef_ -= probe_rate * velocity
            if step % STEPS_PER_NAME_STEP == 0:
                self.name_weights_ -= name_rate * (errors * cosines).sum(axis=0)

    def _scores(self, views: list[View]) -> Array:
        X, cosines = self._inputs(views)
        logits = X @ self.coef_ + self.name_weights_ * cosines
        return log_softmax(logits, axis=1) if self.is_single_ else logits

    def _inputs(self, views: list[View]) -> tuple[Array, Array]:
        """The rows at unit length beside a column of ones, and their cosines with the names."""
        names = _of_every_view(self.class_vectors_)
        parts = [each.directions(view.matrix()) for each, view in zip(names, views, strict=True)]
        X = np.hstack([np.hstack(parts) / len(parts) ** 0.5, np.ones((len(views[0]), 1))])
        return X, mean_cosines(names, views)
