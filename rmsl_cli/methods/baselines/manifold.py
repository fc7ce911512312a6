"""The graph part of FME and SFSS, with the predicted labels F eliminated.

Both minimise tr F^T L F + tr (F - Y)^T U (F - Y) + mu |Z - F|^2 + penalty(W), Z = XW + 1b^T.
With P = L + U and T = P^-1 U Y, the best F leaves a weighted regression on T:

    energy + tr (Z - T)^T (P^-1 + I / mu)^-1 (Z - T) + penalty(W)
"""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.numerics.graph import label_weights, laplacian, warn_unreached
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import definite_inverse
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class Propagation:
    """P^-1, the propagated labels T, and the value of the two graph terms at F = T."""

    inverse: Array
    targets: Array
    energy: float


def propagate(view: View, Y: Array, k: int) -> Propagation:
    """Spread Y over the view's graph. Every mu and gamma shares the result."""
    require_square_matrices(5, len(view))
    L = laplacian(view, k)
    warn_unreached([L], labeled_rows(Y))

    def compute() -> Propagation:
        U = label_weights(labeled_rows(Y))
        inverse = definite_inverse(L.toarray().T, U)
        T = inverse @ (U[:, None] * Y)
        energy = np.sum(T * (L @ T)) + U @ np.sum((T - Y) ** 2, axis=1)
        return Propagation(inverse, T, float(energy))

    return view.memo(("propagation", k, fingerprint(Y)), compute)
