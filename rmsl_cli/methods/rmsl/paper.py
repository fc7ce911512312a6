"""Algorithm 1: a random start, then one view at a time, each by one n x n factorisation."""

import numpy as np
from scipy import linalg, sparse

from rmsl_cli.methods.rmsl.objective import Problem, Solution
from rmsl_cli.utils.arrays import Array


def random_start(features: list[Array], c: int, seed: int) -> tuple[Array, list[Array], Array]:
    """Line 1 of Algorithm 1: standard normal F, W and b for each view."""
    rng = np.random.default_rng(seed)
    m = len(features)
    F = rng.standard_normal((m, len(features[0]), c))
    return F, [rng.standard_normal((X.shape[1], c)) for X in features], rng.standard_normal((m, c))


def solve_paper(
    problem: Problem,
    features: list[Array],
    grams: list[Array],
    seed: int,
    max_iter: int,
    tol: float,
) -> Solution:
    """Iterate until F and the classifiers' scores change by less than `tol` of their norms."""
    F, W, intercept = random_start(features, problem.Y.shape[1], seed)
    Z = np.stack([X @ W_t for X, W_t in zip(features, W, strict=True)]) + intercept[:, None]
    coef = np.zeros_like(F)
    sq_norms = np.zeros(len(F))
    _, weights = problem.evaluate(F, Z, 0.0)
    objective: list[float] = []
    converged = False
    while len(objective) < max_iter and not converged:
        before = F.copy(), Z.copy()
        for t, (X, K) in enumerate(zip(features, grams, strict=True)):
            step = _update_view(problem, t, X, K, F, weights)
            coef[t], intercept[t], F[t], Z[t], sq_norms[t] = step
        value, weights = problem.evaluate(F, Z, sq_norms.sum())
        objective.append(value)
        converged = all(
            np.linalg.norm(new - old) <= tol * np.linalg.norm(new)
            for new, old in zip((F, Z), before, strict=True)
        )
    return Solution(list(coef), list(intercept), list(F), objective, converged)


def _update_view(
    problem: Problem, t: int, X: Array, K: Array, F: Array, weights: Array
) -> tuple[Array, Array, Array, Array, float]:
    """Eqs. 9 to 16 for view t, with W = X^T A: the new A, b, F, Z and |W|^2.

    The symbols are those of `objective`. With the other views held, let

        P = L_t + U + sum_s lambda D_ts,    Q = U Y + sum_s lambda D_ts F_s,
        slack = rho / (mu D_t).

    At the minimum of Eq. 6, F = Z + slack A and P F + rho A = Q. With G = K + diag(slack) that is

        (P G + rho I) A = Q - P 1 b^T,        1^T A = 0.

    No inverse of G is formed, which keeps the step exact when a weight is huge.
    """
    n = len(K)
    pull = problem.U.copy()
    Q = problem.U[:, None] * problem.Y
    for pair, tie in zip(problem.pairs, weights[problem.n_views :], strict=True):
        if t in pair:
            (other,) = set(pair) - {t}
            pull += tie
            Q += tie[:, None] * F[other]
    P = problem.laplacians[t] + sparse.diags_array(pull)
    # Each equation is divided by P's diagonal, which evens out U's 1e10.
    scale = 1 / P.diagonal()
    P = (sparse.diags_array(scale) @ P).tocsr()
    Q = scale[:, None] * Q
    slack = problem.ridge / weights[t]

    system = P @ K
    entries = P.tocoo()
    system[entries.row, entries.col] += entries.data * slack[entries.col]
    system[np.diag_indices(n)] += problem.ridge * scale
    # LAPACK reads the rows as columns, so this factors the transpose without a copy.
    factor = linalg.lu_factor(system.T, overwrite_a=True, check_finite=False)
    sides = np.column_stack([Q, P @ np.ones(n)])
    solved = linalg.lu_solve(factor, sides, trans=1, check_finite=False)
    # The last column answers P 1, and 1^T A = 0 says how much of it to take off.
    sums = solved.sum(axis=0)
    b = sums[:-1] / sums[-1]
    A = solved[:, :-1] - solved[:, -1:] * b
    if X.shape[1] < n:
        # K is singular, and A can be huge in directions that only K's rounding would see.
        W = X.T @ A
        Z = X @ W + b
        sq_norm = np.vdot(W, W)
    else:
        Z = K @ A + b
        sq_norm = np.vdot(A, Z - b)
    scores = Z + slack[:, None] * A
    # Rounding in K A would be multiplied by U's 1e10. One Jacobi sweep, which leaves the exact
    # solution where it is, takes it out of the rows that are held that tightly.
    loss = (scale * weights[t])[:, None]
    scores += (Q - P @ scores + loss * (Z - scores)) / (1 + loss)
    return A, b, scores, Z, float(sq_norm)
