"""The graph part of FME and SFSS, with the predicted labels F eliminated.

Both minimise tr F^T L F + tr (F - Y)^T U (F - Y) + mu |Z - F|^2 + penalty(W), Z = XW + 1b^T.
With P = L + U and T = P^-1 U Y, the best F leaves a weighted regression on T:

    energy + tr (Z - T)^T (P^-1 + I / mu)^-1 (Z - T) + penalty(W)
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from rmsl_cli.numerics.graph import label_weights, laplacian, warn_unreached
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve, definite_inverse
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class Propagation:
    """P^-1, the propagated labels T, and the value of the two graph terms at F = T."""

    inverse: Array
    targets: Array
    energy: float


def check_graph(view: View, Y: Array, k: int) -> None:
    """Decline a graph that is too large to invert, and warn of images that reach no label."""
    require_square_matrices(5, len(view))
    warn_unreached([laplacian(view, k)], labeled_rows(Y))


def propagate(view: View, Y: Array, k: int) -> Propagation:
    """Spread Y over the view's graph. Every mu and gamma shares the result."""

    def compute() -> Propagation:
        L = laplacian(view, k)
        U = label_weights(labeled_rows(Y))
        inverse = definite_inverse(L.toarray().T, U)
        T = inverse @ (U[:, None] * Y)
        return Propagation(inverse, T, _energy(L, U, Y, T))

    return view.memo(("propagation", k, fingerprint(Y)), compute)


def propagate_in_single(view: View, Y: Array, k: int) -> Propagation:
    """As `propagate`, in a third of the time: `inverse` is a lower triangle in single precision.

    At that precision U cuts the labelled images off from the rest, so only the block of the
    unlabelled ones is inverted. Its eigenvalues are at least 1, which makes that safe.
    """

    def compute() -> Propagation:
        L = laplacian(view, k)
        labeled = labeled_rows(Y)
        U = label_weights(labeled)
        inverse = np.zeros(L.shape, np.float32, order="F")
        np.fill_diagonal(inverse, 1 / (L.diagonal() + U))
        T = np.array(Y, dtype=np.float64)
        free = np.flatnonzero(~labeled)
        if len(free):
            factor = cholesky(L[free][:, free].astype(np.float32).toarray().T, 1.0)
            # The second round corrects the rounding of the first.
            for _ in range(2):
                T[free] -= cholesky_solve(factor, (L @ T + T)[free])
            block, _ = lapack.spotri(factor, lower=True, overwrite_c=True)
            inverse.T[np.ix_(free, free)] = block.T
        return Propagation(inverse, T, _energy(L, U, Y, T))

    return view.memo(("propagation in single", k, fingerprint(Y)), compute)


def _energy(L: sparse.csr_array, U: Array, Y: Array, F: Array) -> float:
    return float(np.sum(F * (L @ F)) + U @ np.sum((F - Y) ** 2, axis=1))
