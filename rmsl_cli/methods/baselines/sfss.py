"""Structural Feature Selection with Sparsity (Ma, Yang, Nie, Uijlings and Sebe, 2011)."""

import warnings
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.baselines.group_lasso import LassoSolution, group_lasso
from rmsl_cli.methods.baselines.manifold import (
    Propagation,
    check_graph,
    propagate,
    propagate_in_single,
)
from rmsl_cli.methods.baselines.splitting import split
from rmsl_cli.methods.baselines.weighted_regression import WeightedRegression
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.rules import COUNT, NON_NEGATIVE, POSITIVE, Rule
from rmsl_cli.utils.arrays import Array

# With fewer images, Newton's method alone is quick.
MIN_SPLITTING_ROWS = 500


@dataclass(eq=False, repr=False)
class SFSS(LinearAnnotator):
    """Structural feature selection with sparsity (`method=sfss`).

    A reconstruction of the method of Ma, Yang, Nie, Uijlings and Sebe (2011). A graph spreads the
    labels to the unlabelled images, and a regression that selects features is fitted to the result.
    It minimises, over F, W and b,

        tr F^T L F + tr (F - Y)^T U (F - Y) + mu |X W + 1 b^T - F|^2 + gamma sum_a |W_a|

    The last term sums the lengths of W's rows, which switches whole features off.

    F holds the training images' label scores. L is the Laplacian of the symmetric 0/1 graph of `k`
    nearest neighbours. U is diagonal, with 1e10 for a labelled image and 1 for the others.

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    mu : float, default=10.0
        The weight of the regression's loss.
    gamma : float, default=3.0
        The weight of the penalty. Once it is large beside `mu`, all features are off and the scores
        are at chance.
    k : int, default=15
        The number of neighbours in the graph. It must be below the number of training images.
    max_iter : int, default=100
        The most Newton steps. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-5
        The fit stops when the next step promises less than this share of the part of the objective
        that depends on W.

    Attributes
    ----------
    coef_ : list of one array of shape (n_columns, n_classes)
        The weights W.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are X W + b.
    objective_ : array of float
        An upper bound on the objective, at the start and after each Newton step. It never rises,
        and meets the objective at the minimum. If splitting alone solved the problem, it holds only
        the final value, right to about 1e-4.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The problem is convex, and we reach its minimum by another route than the usual reweighting.
    Eliminating F leaves a group lasso, which is a smooth function of one weight for each feature.
    Projected Newton steps on those weights usually end after five to ten factorisations.

    With 500 images or more, Douglas-Rachford splitting goes first. It factors two or three
    matrices, mostly in single precision, and leaves out the features that prove to be off. If it
    does not meet `tol`, or `tol` is below 1e-7, Newton's method goes on from where it ended.

    It holds n x n matrices. If every image is labelled, it equals scikit-learn's `MultiTaskLasso`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> from rmsl_cli.methods.baselines.sfss import SFSS
    >>> model = SFSS().fit(X[:300], Y)
    >>> in_use = model.coef_[0].any(axis=1)
    >>> bool(in_use[0]), bool(in_use[36])  # a pixel in the corner, and one in the middle
    (False, True)
    >>> scores = model.decision_function(X[300:])
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    73% right
    """

    rules: ClassVar[dict[str, Rule]] = {
        "mu": POSITIVE,
        "gamma": POSITIVE,
        "k": COUNT,
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
    }
    single_view = True

    mu: float = 10.0
    gamma: float = 3.0
    k: int = 15
    max_iter: int = 100
    tol: float = 1e-5

    def _fit(self, views: list[View], Y: Array) -> None:
        (view,) = views
        # Late fusion repeats the single-view fits.
        key = ("sfss", fingerprint(Y), *self.get_params().values())
        check_graph(view, Y, self.k)
        solution, intercept = view.memo(key, lambda: self._solve(view, Y))
        self.coef_ = [solution.coef.copy()]
        self.intercept_ = intercept.copy()
        self.objective_ = np.array(solution.objective)
        if not solution.converged:
            message = f"SFSS stopped at max_iter={self.max_iter} before reaching tol={self.tol:g}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _solve(self, view: View, Y: Array) -> tuple[LassoSolution, Array]:
        """W and b: by splitting if there are many images, and else by Newton's method."""
        n, d = view.shape
        key = (fingerprint(Y), self.k, self.mu)
        near = None
        if n >= MIN_SPLITTING_ROWS:
            spread = propagate_in_single(view, Y, self.k)
            regression = WeightedRegression(
                view, spread.targets, spread.inverse, 1 / self.mu, labeled_rows(Y), key
            )
            near = split(regression, self.gamma, self.tol)
            if near is not None and near.converged:
                objective = [near.objective + spread.energy]
                return LassoSolution(near.coef, objective, converged=True), near.intercept
        start = None if near is None else near.coef
        spread = propagate(view, Y, self.k)
        if d < n:
            problem = view.memo(
                ("sfss_regression", key), lambda: _shortened(_whitened(view, spread, self.mu))
            )
        else:
            problem = _whitened(view, spread, self.mu)
        found = group_lasso(
            problem.features, problem.targets, self.gamma, self.max_iter, self.tol, start
        )
        objective = [value + problem.constant for value in found.objective]
        intercept = problem.mean_target - problem.mean_row @ found.coef
        return replace(found, objective=objective), intercept


@dataclass(frozen=True)
class _Regression:
    """The smooth terms at the best F and b: |features^T W - targets|^2 + constant."""

    features: Array
    targets: Array
    constant: float
    mean_row: Array
    mean_target: Array


def _whitened(view: View, spread: Propagation, mu: float) -> _Regression:
    """Centre by the weighted means, which settles b, and divide out the row weights."""
    factor = cholesky(spread.inverse, 1 / mu)
    weights = cholesky_solve(factor, np.ones(len(view)))
    weights /= weights.sum()

    def whiten(rows: Array) -> tuple[Array, Array]:
        mean = weights @ rows
        columns = np.subtract(rows, mean, order="F")
        return linalg.blas.dtrsm(1.0, factor, columns, lower=True, overwrite_b=True), mean

    X, mean_row = whiten(view.matrix())
    T, mean_target = whiten(spread.targets)
    return _Regression(X.T, T, spread.energy, mean_row, mean_target)


def _shortened(problem: _Regression) -> _Regression:
    """The same regression with d rows in place of n > d, by a QR decomposition."""
    projected, R = linalg.qr_multiply(problem.features.T, problem.targets.T, mode="right")
    unexplained = max(0.0, float(np.sum(problem.targets**2) - np.sum(projected**2)))
    return replace(
        problem,
        features=np.ascontiguousarray(R.T),
        targets=projected.T,
        constant=problem.constant + unexplained,
    )
