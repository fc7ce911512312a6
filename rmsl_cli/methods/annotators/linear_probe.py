"""A linear classifier for each class on fixed features, fitted to the known labels."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.annotators.probe_losses import LOSSES
from rmsl_cli.methods.filling import UNKNOWN_LABELS, with_some_negatives
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.pca import principal_axes
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Choice, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class LinearProbe(LinearAnnotator):
    """A linear probe: one logistic classifier for each class (`method=linear_probe`).

    It minimises, over W and b,

        the sum of the known labels' losses + alpha |W|^2 / 2

    where the logits are X W + b, and p is their sigmoid. With the loss "bce", each class gets the
    scores of scikit-learn's `LogisticRegression` with C = 1 / alpha on its known labels.

    Parameters
    ----------
    alpha : float, default=0.1
        The penalty on W.
    loss : str, default="bce"
        A present class costs -log p, and an absent one as follows. The last three are made for
        single positives, where an absent class is only assumed to be so.

        - "bce", the binary cross-entropy: -log(1 - p).
        - "asymmetric" (Ridnik et al., ICCV 2021): -s^4 log(1 - s), with s = max(p - 0.05, 0).
        - "weak_negatives", or WAN (Cole et al., CVPR 2021): -log(1 - p) / (n_classes - 1).
        - "label_smoothing", or AN-LS (the same paper): the cross-entropy with a target of 0.1.
          A present class has the target 0.9.
        - "entropy", or EM (Zhou et al., ECCV 2022): -0.2 times the entropy of p.
    max_iter : int, default=1000
        The most steps. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-3
        The fit ends when no entry of the preconditioned gradient is larger.

    Attributes
    ----------
    coef_ : list of one array of shape (n_columns, n_classes)
        The weights W.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are X W + b.
    n_iter_ : int
        The number of steps that the fit took.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The losses' papers train for some epochs, often with the network too, and stop early. Here the
    features are fixed, L-BFGS runs to the end, and `alpha` takes the place of early stopping. The
    loss "entropy" is not convex, and comes without its paper's pseudo-labels.

    If no image is known to lack a class, that class's unknown labels count as absent.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "alpha": POSITIVE,
        "loss": Choice(*LOSSES),
        "max_iter": COUNT,
        "tol": POSITIVE,
    }
    single_view = True
    handles = (UNKNOWN_LABELS,)

    alpha: float = 0.1
    loss: str = "bce"
    max_iter: int = 1000
    tol: float = 1e-3

    def _fit(self, views: list[View], Y: Array) -> None:
        labeled = labeled_rows(Y)
        # The axes serve every alpha and loss, and there are no more of them than images.
        axes = principal_axes(views[0].subset(labeled))
        n = len(axes.left)
        basis = np.column_stack([axes.left, np.full(n, n**-0.5)])
        penalties = np.append(self.alpha / axes.singular**2, 0.0)
        weights = self._minimise(basis, penalties, with_some_negatives(Y[labeled]))
        W = axes.right @ (weights[:-1] / axes.singular[:, None])
        self.coef_ = [W]
        self.intercept_ = weights[-1] * n**-0.5 - axes.mean @ W

    def _minimise(self, basis: Array, penalties: Array, Y: Array) -> Array:
        """The weights of the orthonormal columns of `basis`, each of which has its own penalty."""
        present, known = Y > 0, Y != 0
        loss = LOSSES[self.loss]
        rates = (present.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
        # In these units, the objective's curvature is about 1 along every weight.
        curvatures = rates * (1 - rates) * known.mean(axis=0)
        units = (curvatures + penalties[:, None]) ** -0.5

        def objective(flat: Array) -> tuple[float, Array]:
            weights = flat.reshape(units.shape) * units
            losses, slopes = loss(basis @ weights, present)
            pulls = penalties[:, None] * weights
            gradient = basis.T @ (slopes * known) + pulls
            return losses.sum(where=known) + np.vdot(pulls, weights) / 2, (gradient * units).ravel()

        options = {"maxiter": self.max_iter, "gtol": self.tol, "ftol": 0.0}
        start = np.zeros(units.size)
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
        self.n_iter_ = int(found.nit)
        if self.n_iter_ >= self.max_iter:
            message = f"the linear probe stopped at max_iter={self.max_iter}; raise it or alpha"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return found.x.reshape(units.shape) * units
