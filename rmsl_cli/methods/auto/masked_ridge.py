"""Ridge regression on features, with unknown targets and leave-one-out scores."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.numerics.linalg import cholesky, cholesky_solve, squared_lengths, triangular_solve
from rmsl_cli.utils.arrays import Array, row_blocks

FILLING_ROUNDS = 4


@dataclass(frozen=True)
class Fit:
    """Scores are X coef + intercept. `held_out` scores each training row without its targets.

    `levels` has, for each row, what the fit without it gives to the features `typical`.
    """

    coef: Array
    intercept: Array
    held_out: Array
    levels: Array


def ridge(X: Array, T: Array, known: Array, noise: float, typical: Array | None = None) -> Fit:
    """Fit T with a free bias. An unknown target becomes its held-out score, round by round.

    `typical` is a row of features, by default the mean of X.
    """
    mean = X.mean(axis=0)
    X = X - mean
    factor = cholesky((X.T @ X).astype(np.float64), noise, max_lift=1e-2).astype(X.dtype)
    # The fitted values are Q Q^T T + mean(T), whatever T is.
    Q = triangular_solve(factor, X.T).T
    # 1 less each row's leverage. A residual divided by it is the leave-one-out error.
    freedom = np.maximum(1 - 1 / len(X) - squared_lengths(Q), 1e-6)[:, None]
    held_out = np.zeros_like(T)
    n_fits = 1 if known.all() else 1 + FILLING_ROUNDS
    for _ in range(n_fits):
        T = np.where(known, T, held_out)
        centred = (T - T.mean(axis=0)).astype(X.dtype)
        projected = Q.T @ centred
        held_out = T - (centred - Q @ projected) / freedom
    coef = triangular_solve(factor, projected, transposed=True).astype(np.float64)
    intercept = T.mean(axis=0) - mean @ coef
    typical = mean if typical is None else typical
    # Leaving out a row lowers a score by the row's influence on it, times its held-out error.
    influence = 1 / len(X) + Q @ triangular_solve(factor, typical - mean)
    levels = typical @ coef + intercept - influence[:, None] * (T - held_out)
    return Fit(coef, intercept, held_out, levels)


def weighted_ridge_held_out(
    X: Array, T: Array, weights: Array, penalty: float, rows: Array
) -> tuple[Array, Array, Array]:
    """The coefficients and free bias of weighted least squares, and `rows`' held-out scores.

    It makes no copy of X.
    """
    shares = weights / weights.sum()
    mean = shares.astype(X.dtype) @ X
    target_mean = shares @ T
    gram, cross = np.zeros((X.shape[1], X.shape[1])), np.zeros((X.shape[1], T.shape[1]))
    for block in row_blocks(*X.shape):
        root = np.sqrt(weights[block, None]).astype(X.dtype)
        centred = (X[block] - mean) * root
        gram += centred.T @ centred
        cross += centred.T @ ((T[block] - target_mean).astype(X.dtype) * root)
    factor = cholesky(gram, penalty, max_lift=1e-2)
    coef = cholesky_solve(factor, cross)
    intercept = target_mean - mean @ coef
    Q = triangular_solve(factor, (X[rows] - mean).T)
    leverage = shares[rows] + weights[rows] * np.einsum("ij,ij->j", Q, Q)
    errors = T[rows] - X[rows] @ coef - intercept
    return coef, intercept, T[rows] - errors / np.maximum(1 - leverage, 1e-6)[:, None]
