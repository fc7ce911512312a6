"""RMSL as an estimator."""

import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.arrays import Array
from rmsl_cli.methods.base import Annotator, labeled_rows
from rmsl_cli.methods.rmsl.choice import choose_solver, feature_type
from rmsl_cli.methods.rmsl.dual import DualSpace
from rmsl_cli.methods.rmsl.joint import JointSolver
from rmsl_cli.methods.rmsl.objective import Problem, Solution
from rmsl_cli.methods.rmsl.paper import solve_paper
from rmsl_cli.methods.rmsl.primal import PrimalSpace
from rmsl_cli.methods.rmsl.warm_start import graph_start
from rmsl_cli.numerics.graph import laplacian, warn_unreached
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, NON_NEGATIVE, POSITIVE, SEED, Choice, Number, Rule

EXPONENT = Number(0, 2, above_low=True)
# A fit to a finer tolerance would feel the rounding that the dual form's shortcuts allow.
SHORTCUT_TOL = 1e-7


@dataclass(eq=False, repr=False)
class RMSL(Annotator):
    """Robust multi-view semi-supervised learning (Eq. 5), predicting by Eq. 17.

    A variant overrides `_laplacians`, or overrides `_fit` to call `_solve` with its own targets
    and kernels.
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
        "random_state": SEED,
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
    random_state: int = 0

    def _fit(self, views: list[View], Y: Array) -> None:
        self.coef_ = self._solve(views, Y, labeled_rows(Y))

    def _scores(self, views: list[View]) -> Array:
        scores = sum(view.matrix() @ W for view, W in zip(views, self.coef_, strict=True))
        return (scores + np.sum(self.intercept_, axis=0)) / len(views)

    def _laplacians(self, views: list[View]) -> list[sparse.csr_array]:
        """One symmetric positive semidefinite matrix per view."""
        return [laplacian(view, int(self.k)) for view in views]

    def _solve(
        self, views: list[View], targets: Array, labeled: Array, kernels: list[Array] | None = None
    ) -> list[Array]:
        """Minimise Eq. 5, and set every fitted attribute but the coefficients, which it returns.

        These are each view's W; or, given an n x n kernel matrix per view, the n x c matrices A
        whose scores are K A + intercept. `targets` is zero on unlabelled rows.
        """
        linear = [] if kernels else views
        form = choose_solver(self.solver, targets.shape, len(views), linear, self.gamma)
        self.solver_ = form
        laplacians = self._laplacians(views)
        warn_unreached(laplacians, labeled)
        Y = np.asarray(targets, dtype=np.float64)
        problem = Problem(
            laplacians, Y, labeled, self.mu, self.gamma, self.lam, self.p, self.q, self.eps
        )
        if form == "primal":
            dtype = feature_type(len(Y), [view.shape[1] for view in views])
            space = PrimalSpace(views, problem.ridge, dtype)
            return self._keep(JointSolver(problem, space).solve(self.max_iter, self.tol))
        grams = kernels or [view.gram() for view in views]
        if form == "paper":
            features = kernels or [view.matrix() for view in views]
            solution = solve_paper(
                problem, features, grams, self.random_state, self.max_iter, self.tol
            )
        else:
            start = graph_start(problem, views[0])
            shortcuts = problem.convex and self.tol >= SHORTCUT_TOL
            solver = JointSolver(problem, DualSpace(grams, labeled, problem.ridge, shortcuts))
            solution = solver.solve(self.max_iter, self.tol, start)
        coef = self._keep(solution)
        if kernels:
            return coef
        return [(A.T @ view.matrix()).T for view, A in zip(views, coef, strict=True)]

    def _keep(self, solution: Solution) -> list[Array]:
        self.intercept_ = solution.intercept
        self.label_scores_ = solution.label_scores
        self.objective_ = solution.objective
        self.n_iter_ = len(solution.objective)
        if not solution.converged:
            cause = f"max_iter={self.max_iter} ended it; raise max_iter or tol"
            if self.n_iter_ < self.max_iter:
                cause = "its weights outran double precision; raise gamma or eps"
            warnings.warn(f"RMSL did not converge: {cause}.", ConvergenceWarning, stacklevel=5)
        return solution.coef


class SingleViewRMSL(RMSL):
    """RMSL-s (Eq. 3): the graph and the robust loss on one view, with no term between views."""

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
        random_state: int = 0,
    ) -> None:
        super().__init__(mu, gamma, 0.0, p, 2.0, k, solver, max_iter, tol, eps, random_state)
