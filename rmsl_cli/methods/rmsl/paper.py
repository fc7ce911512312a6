"""Algorithm 1: a random start, then one view at a time, each by one n x n factorisation."""

import numpy as np
from scipy import linalg, sparse

from rmsl_cli.arrays import Array
from rmsl_cli.methods.rmsl.objective import Problem, Solution


def solve_paper(
    problem: Problem, grams: list[Array], F: Array, Z: Array, max_iter: int, tol: float
) -> Solution:
    """Iterate from the label scores F and the classifier scores Z, which are overwritten."""
    m = problem.n_views
    coef, intercept = np.zeros_like(F), np.zeros((m, F.shape[2]))
    weights = problem.evaluate(F, Z, 0.0)[1]
    objective: list[float] = []
    converged = False
    while len(objective) < max_iter and not converged:
        before = F.copy(), Z.copy()
        for t, K in enumerate(grams):
            coef[t], intercept[t], F[t], Z[t] = _update_view(problem, t, K, F, weights)
        value, weights = problem.evaluate(F, Z, float(np.vdot(coef, Z - intercept[:, None])))
        objective.append(value)
        converged = all(
            np.linalg.norm(new - old) <= tol * np.linalg.norm(new)
            for new, old in zip((F, Z), before, strict=True)
        )
    return Solution(list(coef), list(intercept), list(F), objective, converged)


def _update_view(
    problem: Problem, t: int, K: Array, F: Array, weights: Array
) -> tuple[Array, Array, Array, Array]:
    """Eqs. 9 to 16 for view t, with W = X^T A: the new A, b, F and Z.

    With G = K + mu gamma (mu D)^-1, they reduce to (P G + mu gamma I) A = Q - P 1 b^T and
    1^T A = 0. No inverse of G is formed, which keeps the step exact when a weight is huge.
    """
    n = len(K)
    pull, Q = problem.U.copy(), problem.U[:, None] * problem.Y
    for pair, tie in zip(problem.pairs, weights[problem.n_views :], strict=True):
        if t in pair:
            pull += tie
            Q += tie[:, None] * F[sum(pair) - t]
    P = problem.laplacians[t] + sparse.diags_array(pull)
    scale = 1 / P.diagonal()
    P = (sparse.diags_array(scale) @ P).tocsr()
    slack = problem.ridge / weights[t]

    system = P @ K
    entries = P.tocoo()
    system[entries.row, entries.col] += entries.data * slack[entries.col]
    system.flat[:: n + 1] += problem.ridge * scale
    # LAPACK reads the rows as columns, so this factors the transpose without a copy.
    factor = linalg.lu_factor(system.T, overwrite_a=True, check_finite=False)
    sides = np.column_stack([scale[:, None] * Q, P @ np.ones(n)])
    solved = linalg.lu_solve(factor, sides, trans=1, check_finite=False)
    sums = solved.sum(axis=0)
    b = sums[:-1] / sums[-1]
    A = solved[:, :-1] - solved[:, -1:] * b
    Z = K @ A + b
    return A, b, Z + slack[:, None] * A, Z
