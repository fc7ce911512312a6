"""What the joint solver needs from the classifiers, whichever way they are written down."""

from typing import Protocol

import numpy as np
from scipy.linalg import get_lapack_funcs

from rmsl_cli.arrays import Array
from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.rmsl.coupling import Coupling

# A factorisation is kept until a weight in it is off by this factor.
STALE = 3.0


class Space(Protocol):
    """The classifiers of all views as one matrix w of `size` rows. Z carries the intercepts."""

    size: int

    def prepare(self, coupling: Coupling) -> None:
        """Bring the factorisation behind `solve` near enough to these weights."""

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        """The moves of w and Z under forces on them, by the weighted ridge regression."""

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        """The sum over the views of <W, other W>."""

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        """Each view's coefficients and intercept."""


def stale_images(old: Array, new: Array) -> Array:
    """The mask of the images whose stiffness in some view has moved too far."""
    return np.asarray(((new > STALE * old) | (old > STALE * new)).any(axis=0))


def cholesky(matrix: Array, added: Array | float) -> Array:
    """The lower factor of matrix + diag(added), with the diagonal raised if rounding demands it."""
    (potrf,) = get_lapack_funcs(("potrf",), (matrix,))
    raised = 8 * float(np.finfo(matrix.dtype).eps)
    while raised < 1e3:
        trial = np.array(matrix, order="F")
        np.fill_diagonal(trial, (matrix.diagonal() + added) * (1 + raised))
        factor, failed = potrf(trial, lower=True, overwrite_a=True)
        if not failed:
            return factor
        raised *= 16
    raise NotApplicable("its equations outran double precision; scale the views or raise gamma")
