"""Ridge and kernel ridge regression on the labelled images alone."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.filling import UNKNOWN_LABELS, with_some_negatives
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.kernel_system import fit_kernels, shifted_solver
from rmsl_cli.numerics.kernels import KERNELS, Kernel, kernel_scores, mean_kernel
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.partial_regression import (
    PartialSystem,
    alike_classes,
    partial_ridge_regression,
)
from rmsl_cli.numerics.regression import ridge_regression
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import POSITIVE, Choice, Rule
from rmsl_cli.utils.arrays import Array


class Ridge(LinearAnnotator):
    """Ridge regression on the labelled images (`method=ridge`).

    It minimises, over W and b,

        |X W + 1 b^T - Y|^2 + alpha |W|^2

    The intercepts b are not penalised. It gives the scores of scikit-learn's `Ridge`.

    Each class is fitted to its known labels alone. If no image is known to lack a class, that
    class's unknown labels count as absent.

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    alpha : float, default=2.0
        The ridge penalty on W.

    Attributes
    ----------
    coef_ : list of one array of shape (n_columns, n_classes)
        The weights W.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are X W + b.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> from rmsl_cli.methods.ridge import Ridge
    >>> scores = Ridge().fit(X[:300], Y).decision_function(X[300:])
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    73% right
    """

    rules: ClassVar[dict[str, Rule]] = {"alpha": POSITIVE}
    single_view = True
    handles = (UNKNOWN_LABELS,)

    def __init__(self, alpha: float = 2.0) -> None:
        self.alpha = alpha

    def _fit(self, views: list[View], Y: Array) -> None:
        labeled = labeled_rows(Y)
        Y = with_some_negatives(Y[labeled])
        regression = ridge_regression if Y.all() else partial_ridge_regression
        W, self.intercept_ = regression(views[0].subset(labeled), Y, self.alpha)
        self.coef_ = [W]


@dataclass(eq=False, repr=False)
class KernelRidge(Annotator):
    """Kernel ridge regression on the labelled images (`method=kernel_ridge`).

    K is the mean of one kernel for each view, and b the mean label. A new image with the kernel
    values k(x) gets the scores

        k(x)^T (K + alpha I)^-1 (Y - 1 b^T) + b^T

    Each class is fitted to its known labels alone. If no image is known to lack a class, that
    class's unknown labels count as absent.

    Parameters
    ----------
    alpha : float, default=0.3
        The ridge penalty.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel of each view. "chi2" is for histograms, with `scaling=l1`, and needs non-negative
        features.
    width : float, default=1.0
        A kernel is exp(-distance / scale). The scale is `width` times the mean distance between the
        view's labelled images: squared Euclidean for "rbf", and chi-squared for "chi2".

    Attributes
    ----------
    dual_coef_ : array of shape (n_labeled, n_classes)
        The weights of the kernel values to the labelled images.
    intercept_ : array of shape (n_classes,)
        The mean label b.
    kernels_ : list of Kernel
        Each view's kernel, with its fitted scale.
    views_ : list of View
        The labelled images' features.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    It holds matrices of the labelled images squared, and is declined if they would not fit in
    memory. From 1,000 labelled images up, the "rbf" kernel works in single precision, unless
    `alpha` or `width` is too small for that, or some labels are unknown.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "alpha": POSITIVE,
        "kernel": Choice(*KERNELS),
        "width": POSITIVE,
    }
    handles = (UNKNOWN_LABELS,)

    alpha: float = 0.3
    kernel: str = "rbf"
    width: float = 1.0

    def _fit(self, views: list[View], Y: Array) -> None:
        labeled = labeled_rows(Y)
        require_square_matrices(4, int(labeled.sum()))
        self.views_ = [view.subset(labeled) for view in views]
        Y = with_some_negatives(Y[labeled])
        self.intercept_ = Y.sum(axis=0) / np.count_nonzero(Y, axis=0)
        if Y.all():
            self.kernels_ = fit_kernels(self.views_, self.kernel, self.width, self.alpha)
            solve = shifted_solver(self.kernels_, self.views_, self.alpha)
            self.dual_coef_ = solve(Y - self.intercept_)
        else:
            self._fit_known(Y)

    def _fit_known(self, Y: Array) -> None:
        self.kernels_ = [Kernel.fit(view, self.kernel, self.width) for view in self.views_]
        system = PartialSystem(mean_kernel(self.kernels_, self.views_, self.views_), self.alpha)
        centred = Y - self.intercept_
        self.dual_coef_ = np.zeros(Y.shape)
        for rows, classes in alike_classes(Y != 0):
            self.dual_coef_[:, classes] = system.solve(rows, centred[:, classes])

    def _scores(self, views: list[View]) -> Array:
        return kernel_scores(self.kernels_, views, self.views_, self.dual_coef_) + self.intercept_
