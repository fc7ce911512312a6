"""Ridge regression on a view."""

import numpy as np

from rmsl_cli.numerics.linalg import cholesky, cholesky_solve, solve_with_bias
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array


def mean_and_scatter(view: View) -> tuple[Array, Array]:
    """The mean row and X_c^T X_c, a block of rows at a time."""

    def compute() -> tuple[Array, Array]:
        mean = np.sum([rows.sum(axis=0) for _, rows in view.blocks()], axis=0) / len(view)
        scatter = np.zeros((len(mean), len(mean)))
        for _, rows in view.blocks():
            centred = rows - mean
            scatter += centred.T @ centred
        return mean, scatter

    return view.memo("mean_and_scatter", compute)


def ridge_regression(view: View, Y: Array, alpha: float) -> tuple[Array, Array]:
    """W and b that minimise |XW + 1b^T - Y|^2 + alpha |W|^2, solved on the smaller side of X."""
    n, d = view.shape
    require_square_matrices(3, min(n, d))
    if n <= d:
        A, b = solve_with_bias(cholesky(view.gram(), alpha), Y)
        return view.matrix().T @ A, b
    mean, scatter = mean_and_scatter(view)
    cross = np.zeros((d, Y.shape[1]))
    for block, rows in view.blocks():
        cross += (rows - mean).T @ Y[block]
    W = cholesky_solve(cholesky(scatter, alpha), cross)
    return W, Y.mean(axis=0) - mean @ W
