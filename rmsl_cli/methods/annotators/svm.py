"""One-versus-rest support vector machines for all tags at once.

Douglas-Rachford splitting alternates a ridge regression with the hinge's proximal map. The
ridge system is the same for every tag, so it is inverted once and a step is one matrix product.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.kernels import Kernel, kernel_scores, mean_kernel
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import cholesky, definite_inverse
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.regression import mean_and_scatter, ridge_regression
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Choice, Rule
from rmsl_cli.utils.arrays import Array

# The splitting's over-relaxation and step length. They change its speed, and not its result.
RELAXATION = 1.7
STEP = 3.0


class _HingeMachine(Annotator):
    """Minimises |f|^2 / 2 + C sum max(0, 1 - y (f(x) + b)) for each tag."""

    rules: ClassVar[dict[str, Rule]] = {"C": POSITIVE, "max_iter": COUNT, "tol": POSITIVE}

    C: float
    max_iter: int
    tol: float

    @property
    def _dtype(self) -> Any:
        return np.float32 if self.tol >= 1e-3 else np.float64

    def _ridge_targets(self, residuals: Callable[[Array], Array], Y: Array, ridge: float) -> Array:
        """Targets whose ridge regression is the SVM; `residuals` does that regression on rows.

        A tag is done when both steps agree on its dual variables to `tol`, and its hinge losses
        exceed what those variables allow by under `tol` of its objective.
        """
        targets = np.array(Y.T, dtype=self._dtype, order="C")
        # A tag that all images have, or none, is its own solution.
        active = np.flatnonzero(np.ptp(targets, axis=1) > 0)
        y, state = targets[active], targets[active]
        self.n_iter_ = 0
        while len(active) and self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            # The hinge's proximal map moves the state by `push`: the dual variables times `ridge`.
            push = y * np.clip(1 - y * state, 0, self.C * ridge)
            reflected = state + 2 * push
            targets[active] = reflected
            residual = residuals(reflected)
            gap = push - residual
            fitted = reflected - residual
            state += RELAXATION * gap
            hinge = self.C * ridge * np.maximum(1 - y * fitted, 0).sum(axis=1)
            excess = hinge - np.vecdot(push, y - fitted)
            going = np.vecdot(gap, gap) > self.tol**2 * np.vecdot(push, push)
            going |= excess > self.tol * (hinge + np.vecdot(residual, fitted) / 2)
            active = active[going]
            y = y[going]
            state = state[going]
        if len(active):
            message = f"{len(active)} SVMs stopped at max_iter={self.max_iter}; raise it or lower C"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return targets.T.astype(np.float64)

    def _ridge(self, variance: float) -> float:
        """The splitting's step, from the images' variance in feature space."""
        variance = variance or 1.0
        return STEP * variance / (self.C * variance) ** 0.5


def _residual_operator(K: Array, ridge: float) -> tuple[Array, Array]:
    """R and u: kernel ridge with a free bias has the residuals R t and the bias u . t."""
    inverse = definite_inverse(K, ridge)
    sums = inverse.sum(axis=0)
    bias = sums / sums.sum()
    inverse -= np.outer(sums, bias)
    inverse *= ridge
    return inverse, bias


@dataclass(eq=False, repr=False)
class LinearSVM(_HingeMachine, LinearAnnotator):
    """One linear support vector machine for each tag (`method=svml`).

    A reconstruction of the RKML paper's baseline SVML. For each tag it minimises, on the labelled
    images and with a free intercept b,

        |w|^2 / 2 + C sum_i max(0, 1 - y_i (x_i w + b))

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the hinge loss. Smaller values regularise more.
    max_iter : int, default=1000
        The most steps. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=0.01
        Each tag's SVM is solved to about this share of its optimum. From 1e-3 up, the steps are in
        single precision.

    Attributes
    ----------
    coef_ : list of one array of shape (n_columns, n_classes)
        The weights W.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are X W + b.
    n_iter_ : int
        The number of steps that the slowest tag took.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The RKML paper says one-versus-one, without saying how that applies to several tags for each
    image. Here each tag is learned against the rest. All tags are solved together by
    Douglas-Rachford splitting, with one matrix product for each step.
    """

    single_view = True

    C: float = 1.0
    max_iter: int = 1000
    tol: float = 0.01

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        view = views[0].subset(known)
        n, d = view.shape
        require_square_matrices(4, int((n * (min(n, d) + Y.shape[1])) ** 0.5))
        ridge = self._ridge(float(view.matrix().var(axis=0).sum()))
        if n <= 2 * d:
            R, _ = _residual_operator(view.gram(), ridge)
            R = R.astype(self._dtype)
            targets = self._ridge_targets(lambda t: t @ R, Y[known], ridge)
        else:
            # The regression's hat matrix is P^T P, and the last row of P is for the bias.
            mean, scatter = mean_and_scatter(view)
            P = linalg.solve_triangular(
                cholesky(scatter, ridge), (view.matrix() - mean).T, lower=True
            )
            P = np.vstack([P, np.full(n, n**-0.5)]).astype(self._dtype)
            targets = self._ridge_targets(lambda t: t - (t @ P.T) @ P, Y[known], ridge)
        W, self.intercept_ = ridge_regression(view, targets, ridge)
        self.coef_ = [W]


@dataclass(eq=False, repr=False)
class KernelSVM(_HingeMachine):
    """One kernel support vector machine for each tag (`method=svmk`).

    A reconstruction of the RKML paper's baseline SVMK. The kernel is the mean of one for each view.
    For each tag it minimises, on the labelled images and with a free intercept b,

        |f|^2 / 2 + C sum_i max(0, 1 - y_i (f(x_i) + b))

    Parameters
    ----------
    C : float, default=10.0
        The weight of the hinge loss. Smaller values regularise more.
    kernel : {"rbf", "chi2"}, default="rbf"
        The kernel of each view. "chi2" is for histograms, with `scaling=l1`, and needs non-negative
        features.
    width : float, default=0.64
        A kernel is exp(-distance / scale). The scale is `width` times the mean distance between the
        view's labelled images: squared Euclidean for "rbf", and chi-squared for "chi2".
    max_iter : int, default=1000
        The most steps. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=0.01
        Each tag's SVM is solved to about this share of its optimum. From 1e-3 up, the steps are in
        single precision.

    Attributes
    ----------
    dual_coef_ : array of shape (n_labeled, n_classes)
        The weights of the kernel values to the labelled images.
    intercept_ : array of shape (n_classes,)
        The intercepts b.
    kernels_ : list of Kernel
        Each view's kernel, with its fitted scale.
    views_ : list of View
        The labelled images' features.
    n_iter_ : int
        The number of steps that the slowest tag took.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The RKML paper says one-versus-one, without saying how that applies to several tags for each
    image. Here each tag is learned against the rest. All tags are solved together by
    Douglas-Rachford splitting, with one matrix product for each step.

    It holds matrices of the labelled images squared.
    """

    rules: ClassVar[dict[str, Rule]] = _HingeMachine.rules | {
        "kernel": Choice("rbf", "chi2"),
        "width": POSITIVE,
    }

    C: float = 10.0
    kernel: str = "rbf"
    width: float = 0.64
    max_iter: int = 1000
    tol: float = 0.01

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        require_square_matrices(6, int(known.sum()))
        self.views_ = [view.subset(known) for view in views]
        self.kernels_ = [Kernel.fit(view, self.kernel, self.width) for view in self.views_]
        K = mean_kernel(self.kernels_, self.views_, self.views_)
        ridge = self._ridge(max(0.0, 1 - float(K.mean())))
        R, bias = _residual_operator(K, ridge)
        rounded = R.astype(self._dtype, copy=False)
        targets = self._ridge_targets(lambda t: t @ rounded, Y[known], ridge)
        self.dual_coef_ = R @ targets / ridge
        self.intercept_ = bias @ targets

    def _scores(self, views: list[View]) -> Array:
        return kernel_scores(self.kernels_, views, self.views_, self.dual_coef_) + self.intercept_
