"""RMSL as an estimator."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.base import RANDOM_STATE, Annotator, seed_of
from rmsl_cli.methods.rmsl.choice import choose_solver, feature_type
from rmsl_cli.methods.rmsl.dual import DualSpace
from rmsl_cli.methods.rmsl.joint import JointSolver
from rmsl_cli.methods.rmsl.objective import Problem, Solution
from rmsl_cli.methods.rmsl.paper import solve_paper
from rmsl_cli.methods.rmsl.primal import PrimalSpace
from rmsl_cli.methods.rmsl.warm_start import graph_start
from rmsl_cli.numerics.graph import laplacian, warn_unreached
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, NON_NEGATIVE, POSITIVE, Choice, Number, Rule
from rmsl_cli.utils.arrays import Array

EXPONENT = Number(0, 2, above_low=True)
# A fit to a finer tolerance would feel the rounding that the dual form's shortcuts allow.
SHORTCUT_TOL = 1e-7
# From this tolerance on, a fit is rough, as are those that rank a search's candidates.
ROUGH_TOL = 1e-3


@dataclass(eq=False, repr=False)
class RMSL(Annotator):
    """Robust multi-view semi-supervised learning (`method=rmsl`).

    This is the model of Hu, Yang, Shen, Zhang, Shen and Li, "Robust Web Image Annotation via
    Exploring Multi-facet and Structural Knowledge", for any number of views. In each view, a graph
    spreads the labels to the unlabelled images, and a linear classifier is fitted to the result
    with a robust loss. One more term makes the views agree.

    It minimises the paper's Eq. 5 over the label scores F, weights W and intercepts b of each view
    t:

        sum_t [ tr F_t^T L_t F_t + tr (F_t - Y)^T U (F_t - Y)
                + mu (|X_t W_t + 1 b_t^T - F_t|_2,p + gamma |W_t|^2) ]
        + lam sum_{t<s} |F_t - F_s|_2,q

    L_t is the Laplacian of the view's symmetric 0/1 graph of k nearest neighbours. U is diagonal,
    with 1e10 for a labelled image and 1 for the others. |R|_2,p sums the p-th powers of the lengths
    of R's rows. A new image's score is the mean of x W_t + b_t over the views (Eq. 17).

    Parameters
    ----------
    mu : float, default=100.0
        The weight of the classifiers' loss. A small value leans on the graph, and a large one on
        the labelled images.
    gamma : float, default=1.0
        The ridge penalty on W. Features that are s times larger need a gamma that is s^2 times
        larger.
    lam : float, default=0.1
        The weight of the agreement between views. At 0 each view is fitted alone. Configs and the
        command line call it `lambda`.
    p : float, default=1.9
        The exponent of the loss, above 0 and at most 2. At 2 the loss is least squares. Smaller
        values give less weight to the images that fit badly, and below 1 the problem is not convex.
    q : float, default=1.9
        The exponent of the agreement between views, with the same range as `p`.
    k : int, default=15
        The number of neighbours in the graph. It must be below the number of training images.
    solver : {"auto", "dual", "primal", "paper"}, default="auto"
        "dual" and "primal" are two forms of our joint solver. "dual" factors an n x n matrix for
        each view, and "primal" one matrix as wide as all views together. "auto" takes "primal" if
        there are fewer columns than images, and else "dual"; or the other, if only that fits in
        memory. "paper" is the paper's Algorithm 1.
    max_iter : int, default=100
        The most iterations. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-5
        The fit stops once the objective and the training images' scores both change by less than
        this share of themselves. From 1e-3 on, the dual solver also takes rougher steps.
    eps : float, default=1e-10
        Added to each row's squared norm in the robust terms, so that the rows' weights stay finite.
    random_state : int, default=None
        Seeds the random start of `solver="paper"`. The other solvers do not depend on it.
        With None, a run gives its own seed, and any other fit uses 0.

    Attributes
    ----------
    coef_ : list of arrays of shape (n_columns, n_classes)
        The weights W of each view.
    intercept_ : list of arrays of shape (n_classes,)
        The intercepts b of each view.
    label_scores_ : list of arrays of shape (n_images, n_classes)
        The label scores F of the training images, in each view.
    objective_ : list of float
        The smoothed objective after each iteration.
    n_iter_ : int
        The number of iterations.
    solver_ : str
        The solver that ran.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The paper leaves two details open. Here each unordered pair of views counts once, which is what
    its Eqs. 15 and 16 minimise. And a row's term is smoothed to (|r|^2 + eps)^(p/2). So
    `objective_` exceeds Eq. 5 by up to mu eps^(p/2) for each image and view, and lam eps^(q/2) for
    each image and pair.

    The joint solver reweights as the paper does, but moves all views at once by preconditioned
    conjugate gradients. It is deterministic, no iteration raises the objective, and no result
    depends on earlier fits. For p and q of 1 or more, the tests hold it within 0.1% of an
    interior-point solver's optimum. Below 1 it finds a local minimum, can take several times as
    many iterations, and its two forms can end in different minima. The modules `joint` and `dual`
    in `rmsl_cli.methods.rmsl` derive it.

    Algorithm 1 starts from random F, W and b, and updates one view at a time. When lam outweighs
    the other terms, a view can hardly move while the others are held, and it stalls far above the
    minimum. A loss of MAP at a large lam under `solver="paper"` may therefore come from the solver
    and not from the model.

    With n images, m views and D columns in all, memory grows as m n^2 for "dual" and "paper", and
    as n D + D^2 for "primal". A fit that would need more than 80% of the memory is declined before
    it starts.

    The n x n forms lose accuracy on a view with repeated rows or with fewer columns than images,
    once a row's squared length passes 1e10 gamma. That happens with raw counts and a tiny gamma.
    "auto" then uses "primal", "dual" declines, and "paper" runs without its guarantee that the
    objective falls.

    The graph is exact up to 10,000 images. Beyond that, each image is compared with those in its
    nearest k-means cells: as many cells as find 98% of the true neighbours of a sample, up to about
    10,000 candidates. A warning gives the share if it is below 90%. Images with no path to a
    labelled one in any view are counted in a warning, and still get scores.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> train, test = np.hsplit(X[:300], 2), np.hsplit(X[300:], 2)  # two views of each
    >>> from rmsl_cli import RMSL
    >>> model = RMSL().fit(train, Y)
    >>> [W.shape for W in model.coef_]
    [(32, 10), (32, 10)]
    >>> scores = model.decision_function(test)
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    68% right
    """

    rules: ClassVar[dict[str, Rule]] = {
        "mu": POSITIVE,
        "gamma": POSITIVE,
        "lam": NON_NEGATIVE,
        "p": EXPONENT,
        "q": EXPONENT,
        "k": COUNT,
        "solver": Choice("auto", "dual", "primal", "paper"),
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
        "eps": POSITIVE,
        "random_state": RANDOM_STATE,
    }

    mu: float = 100.0
    gamma: float = 1.0
    lam: float = 0.1
    p: float = 1.9
    q: float = 1.9
    k: int = 15
    solver: str = "auto"
    max_iter: int = 100
    tol: float = 1e-5
    eps: float = 1e-10
    random_state: int | None = None

    def _fit(self, views: list[View], Y: Array) -> None:
        self.coef_ = self._solve(views, Y, labeled_rows(Y))

    def _scores(self, views: list[View]) -> Array:
        scores = sum(view.matrix() @ W for view, W in zip(views, self.coef_, strict=True))
        return (scores + np.sum(self.intercept_, axis=0)) / len(views)

    def _laplacians(self, views: list[View]) -> list[sparse.csr_array]:
        """Each view's Laplacian. A variant may give any symmetric positive semidefinite matrix."""
        return [laplacian(view, int(self.k)) for view in views]

    def _solve(
        self, views: list[View], targets: Array, labeled: Array, kernels: list[Array] | None = None
    ) -> list[Array]:
        """Minimise Eq. 5, and set every fitted attribute but the coefficients, which it returns.

        These are each view's W; or, given an n x n kernel matrix per view, the n x c matrices A
        whose scores are K A + intercept. `targets` is zero on unlabelled rows.
        """
        linear = [] if kernels else views
        self.solver_ = choose_solver(self.solver, targets.shape, len(views), linear, self.gamma)
        laplacians = self._laplacians(views)
        warn_unreached(laplacians, labeled)
        Y = np.asarray(targets, dtype=np.float64)
        problem = Problem(
            laplacians, Y, labeled, self.mu, self.gamma, self.lam, self.p, self.q, self.eps
        )
        if self.solver_ == "primal":
            dtype = feature_type(len(Y), [view.shape[1] for view in views])
            space = PrimalSpace(views, problem.ridge, dtype)
            return self._keep(JointSolver(problem, space).solve(self.max_iter, self.tol))
        grams = kernels or [view.gram() for view in views]
        if self.solver_ == "paper":
            features = kernels or [view.matrix() for view in views]
            solution = solve_paper(problem, features, grams, seed_of(self), self.max_iter, self.tol)
        else:
            start = graph_start(problem, views[0])
            is_rough = self.tol >= ROUGH_TOL
            shortcuts = is_rough or (problem.convex and self.tol >= SHORTCUT_TOL)
            solver = JointSolver(
                problem, DualSpace(grams, labeled, problem.ridge, shortcuts, is_rough)
            )
            solution = solver.solve(self.max_iter, self.tol, start)
        coef = self._keep(solution)
        if kernels:
            return coef
        # W = X^T A
        return [view.weighted_sums(A) for view, A in zip(views, coef, strict=True)]

    def _keep(self, solution: Solution) -> list[Array]:
        """Set the fitted attributes, warn if the solver did not converge, and return `coef`."""
        self.intercept_ = solution.intercept
        self.label_scores_ = solution.label_scores
        self.objective_ = solution.objective
        self.n_iter_ = len(solution.objective)
        if not solution.converged:
            if self.n_iter_ < self.max_iter:
                cause = "its weights outran double precision; raise gamma or eps"
            else:
                cause = f"max_iter={self.max_iter} ended it; raise max_iter or tol"
            warnings.warn(f"RMSL did not converge: {cause}.", ConvergenceWarning, stacklevel=5)
        return solution.coef


class SingleViewRMSL(RMSL):
    """RMSL-s, the single-view form of RMSL (`method=rmsl_s`).

    It minimises the RMSL paper's Eq. 3, which has the graph and the robust loss, and no term
    between views:

        tr F^T L F + tr (F - Y)^T U (F - Y) + mu (|X W + 1 b^T - F|_2,p + gamma |W|^2)

    The symbols, solvers and limits are those of `RMSL`. The paper runs it on the views side by
    side.

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    mu : float, default=30.0
        The weight of the classifiers' loss. A small value leans on the graph, and a large one on
        the labelled images.
    gamma : float, default=2.0
        The ridge penalty on W. Features that are s times larger need a gamma that is s^2 times
        larger.
    p : float, default=1.9
        The exponent of the loss, above 0 and at most 2. At 2 the loss is least squares. Smaller
        values give less weight to the images that fit badly, and below 1 the problem is not convex.
    k : int, default=15
        The number of neighbours in the graph. It must be below the number of training images.
    solver : {"auto", "dual", "primal", "paper"}, default="auto"
        "dual" and "primal" are two forms of our joint solver. "dual" factors an n x n matrix for
        each view, and "primal" one matrix as wide as all views together. "auto" takes "primal" if
        there are fewer columns than images, and else "dual"; or the other, if only that fits in
        memory. "paper" is the paper's Algorithm 1.
    max_iter : int, default=100
        The most iterations. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-5
        The fit stops once the objective and the training images' scores both change by less than
        this share of themselves. From 1e-3 on, the dual solver also takes rougher steps.
    eps : float, default=1e-10
        Added to each row's squared norm in the robust terms, so that the rows' weights stay finite.
    random_state : int, default=None
        Seeds the random start of `solver="paper"`. The other solvers do not depend on it.
        With None, a run gives its own seed, and any other fit uses 0.

    Attributes
    ----------
    coef_ : list of arrays of shape (n_columns, n_classes)
        The weights W of each view.
    intercept_ : list of arrays of shape (n_classes,)
        The intercepts b of each view.
    label_scores_ : list of arrays of shape (n_images, n_classes)
        The label scores F of the training images, in each view.
    objective_ : list of float
        The smoothed objective after each iteration.
    n_iter_ : int
        The number of iterations.
    solver_ : str
        The solver that ran.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    single_view = True
    rules: ClassVar[dict[str, Rule]] = {
        name: rule for name, rule in RMSL.rules.items() if name not in ("lam", "q")
    }

    def __init__(
        self,
        mu: float = 30.0,
        gamma: float = 2.0,
        p: float = 1.9,
        k: int = 15,
        solver: str = "auto",
        max_iter: int = 100,
        tol: float = 1e-5,
        eps: float = 1e-10,
        random_state: int | None = None,
    ) -> None:
        # One view has no pair, so lam and q have no effect.
        super().__init__(
            mu=mu,
            gamma=gamma,
            lam=0.0,
            p=p,
            q=2.0,
            k=k,
            solver=solver,
            max_iter=max_iter,
            tol=tol,
            eps=eps,
            random_state=random_state,
        )
