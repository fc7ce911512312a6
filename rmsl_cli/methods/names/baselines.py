"""Zero-shot scoring, and LP++ (Huang et al., CVPR 2024)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg
from scipy.special import expit, log_softmax, softmax

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.base import NEEDS_LABELS, NEEDS_NAMES, Annotator
from rmsl_cli.numerics.labels import has_one_class_each, labeled_rows
from rmsl_cli.numerics.name_scores import ClassVectors, mean_cosines
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import POSITIVE, Number, Rule
from rmsl_cli.utils.arrays import Array

MOMENTUM = 0.9
STEPS_PER_NAME_STEP = 10


def _of_every_view(names: list[ClassVectors | None]) -> list[ClassVectors]:
    """The class vectors, or `NotApplicable` if a view has none."""
    if any(names) and not all(names):
        raise NotApplicable("one of its views has no class vectors; leave that out with views=")
    if not all(names):
        raise NotApplicable(f"it can use nothing but {NEEDS_NAMES}")
    return [each for each in names if each]


class ZeroShot(Annotator):
    """Zero-shot scoring by the classes' names (`method=zero_shot`).

    A class's score is the cosine between the image and the class's name, averaged over the views.
    It reads no label, and has no parameters.

    Attributes
    ----------
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None for a view that has none.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    Every view must have class vectors, as `siglip` does. A run skips the method otherwise.
    """

    takes_names = True

    def _fit(self, views: list[View], Y: Array) -> None:
        _of_every_view(self.class_vectors_)

    def _scores(self, views: list[View]) -> Array:
        return mean_cosines(self.class_vectors_, views)


@dataclass(eq=False, repr=False)
class LPPlusPlus(Annotator):
    """A linear probe blended with the classes' names (`method=lp_plus_plus`).

    This is LP++, of Huang et al. (CVPR 2024). With an image's features x at unit length, a class's
    logit is

        x w + b + (the class's name weight) * (the cosine of x and the class's name)

    Gradient descent fits all three on the labelled images, from the authors' starting point and
    with their step sizes.

    Parameters
    ----------
    steps : int, default=100
        The number of gradient steps. Stopping early is the only regularisation.
    name_weight : float, default=4000.0
        Scales the names' starting weight. The paper's is 250, for CLIP. Ours suits SigLIP's smaller
        cosines.

    Attributes
    ----------
    coef_ : array of shape (n_columns + 1, n_classes)
        The probe's weights for all views' columns, with the intercepts in the last row.
    name_weights_ : array of shape (n_classes,)
        The weight of each class's cosine.
    is_single_ : bool
        Whether every labelled image has one class.
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None for a view that has none.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The authors pick the number of steps on further labelled images; here it is a parameter. Their
    softmax needs one class for each image, so with tags each tag gets a sigmoid of its own. Both
    defaults were chosen on training photos of MIRFLICKR and Corel5k.

    It needs labelled images, and class vectors for every view. A run skips it otherwise.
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
        truth = (Y[rows] > 0).astype(float)
        n = len(X)
        self.is_single_ = has_one_class_each(Y[rows])
        # Each step size is 1 over a bound on the loss's curvature in its own parameters.
        probe_rate = 4 * n / max(linalg.svdvals(X[:, :-1])[0] ** 2, 1e-12)
        name_rate = n / max(4 * (cosines**2).sum(axis=0).max(), 1e-12)
        # The probe starts from the sum of each class's images, with no intercept.
        self.coef_ = X.T @ truth
        self.coef_[-1] = 0
        own = (truth * cosines).sum(axis=0) / np.maximum(truth.sum(axis=0), 1)
        self.name_weights_ = np.full(len(own), self.name_weight * own.mean())
        velocity = np.zeros_like(self.coef_)
        for step in range(1, self.steps + 1):
            logits = X @ self.coef_ + self.name_weights_ * cosines
            probabilities = softmax(logits, axis=1) if self.is_single_ else expit(logits)
            errors = (probabilities - truth) / n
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
