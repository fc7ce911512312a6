"""What the joint solver needs from the classifiers, whichever way they are written down."""

from typing import Protocol

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.numerics import linalg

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
    """A factor that only preconditions, and so may be lifted as far as rounding demands."""
    return linalg.cholesky(matrix, added, max_lift=1e3)
