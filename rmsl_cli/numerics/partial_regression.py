"""Ridge regression in which each class is fitted to the images whose label for it is known."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rmsl_cli.numerics.linalg import cholesky, cholesky_solve, definite_inverse
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.regression import mean_and_scatter
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks


def alike_classes(known: Array) -> Iterator[tuple[Array, list[int]]]:
    """Each mask of known images, with the classes that have it and so share their equations."""
    groups = defaultdict(list)
    for number, rows in enumerate(known.T):
        groups[rows.tobytes()].append(number)
    return ((known[:, classes[0]], classes) for classes in groups.values())


class PartialSystem:
    """The equations (K + shift I) A = B, on any part of their rows and the same columns."""

    def __init__(self, K: Array, shift: float) -> None:
        self._K = K
        self._shift = shift
        self._inverse: Array | None = None

    def solve(self, rows: Array, B: Array) -> Array:
        """The solution on a mask of rows. It is zero on the others, where B is not read."""
        solution = np.where(rows[:, None], B, 0.0)
        if np.count_nonzero(rows) <= 0.6 * len(rows):
            factor = cholesky(self._K[np.ix_(rows, rows)].T, self._shift)
            solution[rows] = cholesky_solve(factor, solution[rows])
            return solution
        # With few rows left out, it is cheaper to correct the solution of the whole system.
        if self._inverse is None:
            self._inverse = definite_inverse(self._K, self._shift).T
        solution = self._inverse @ solution
        if not rows.all():
            left_out = self._inverse[~rows]
            solution -= left_out.T @ cholesky_solve(cholesky(left_out[:, ~rows]), solution[~rows])
            solution[~rows] = 0
        return solution


def partial_ridge_regression(view: View, Y: Array, alpha: float) -> tuple[Array, Array]:
    """W and b of ridge regression with a free bias, without the entries of Y that are 0."""
    n, d = view.shape
    require_square_matrices(4, min(n, d))
    return _on_images(view, Y, alpha) if n <= d else _on_columns(view, Y, alpha)


def _on_images(view: View, Y: Array, alpha: float) -> tuple[Array, Array]:
    system = PartialSystem(view.gram(), alpha)
    A, b = np.zeros(Y.shape), np.zeros(Y.shape[1])
    for rows, classes in alike_classes(Y != 0):
        solved = system.solve(rows, np.column_stack([Y[:, classes], np.ones(len(Y))]))
        of_labels, of_ones = solved[:, :-1], solved[:, -1]
        b[classes] = of_labels.sum(axis=0) / of_ones.sum()
        A[:, classes] = of_labels - np.outer(of_ones, b[classes])
    return view.matrix().T @ A, b


def _on_columns(view: View, Y: Array, alpha: float) -> tuple[Array, Array]:
    mean, whole_scatter = mean_and_scatter(view)
    # An unknown label is 0, so it adds nothing to these sums.
    cross, sums = np.zeros((2, view.shape[1], Y.shape[1]))
    for block, features in view.blocks():
        centred = (features - mean).T
        cross += centred @ Y[block]
        sums += centred @ (Y[block] != 0)
    W, b = np.zeros(cross.shape), np.zeros(Y.shape[1])
    for rows, classes in alike_classes(Y != 0):
        count = np.count_nonzero(rows)
        if 2 * count <= len(rows):
            scatter = _scatter_about(mean, view, rows)
        else:
            scatter = whole_scatter - _scatter_about(mean, view, ~rows)
        offset = sums[:, classes[0]] / count
        scatter -= count * np.outer(offset, offset)
        label_sums = Y[:, classes].sum(axis=0, dtype=np.float64)
        centred_cross = cross[:, classes] - np.outer(offset, label_sums)
        W[:, classes] = cholesky_solve(cholesky(scatter, alpha), centred_cross)
        b[classes] = label_sums / count - (mean + offset) @ W[:, classes]
    return W, b


def _scatter_about(mean: Array, view: View, rows: Array) -> Array:
    numbers = np.flatnonzero(rows)
    scatter = np.zeros((len(mean), len(mean)))
    for block in row_blocks(len(numbers), len(mean)):
        centred = view.matrix()[numbers[block]] - mean
        scatter += centred.T @ centred
    return scatter
