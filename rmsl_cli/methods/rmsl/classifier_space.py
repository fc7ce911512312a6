"""What the joint solver needs from the classifiers, in the dual form or the primal."""

from typing import Protocol

import numpy as np

from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.numerics import linalg
from rmsl_cli.utils.arrays import Array

# A factorisation is kept until a weight in it is off by this factor.
STALE = 3.0
# A rough fit ends within a few iterations, too soon for a fresh factorisation to repay its cost.
ROUGH_STALE = 10.0
# A factor for the preconditioner need not be exact, so its diagonal may grow freely.
MAX_LIFT = 1e3


class ClassifierSpace(Protocol):
    """The classifiers of all views, written as one matrix w of `size` rows and c columns.

    w does not hold the intercepts. They are part of the scores Z, which the solver keeps beside w.
    """

    size: int

    def prepare(self, coupling: Coupling) -> None:
        """Bring the factorisation behind `solve` near enough to `coupling.stiffness`."""

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        """The w and Z that about minimise <Z, S Z> / 2 + rho |W|^2 / 2 - <on_Z, Z> - <on_w, W>.

        This is (3) in `joint`. S may be approximated, but Z must be the scores that w gives, up to
        the small error that the dual form's `shortcuts` allow. `on_Z` is the r of (3).
        """

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        """The sum over the views of <W, other W>. `other_Z` are the scores of `other_w`."""

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        """Each view's coefficients and intercept."""


def stale_images(old: Array, new: Array, factor: float = STALE) -> Array:
    """The mask of the images whose weight in some view has changed by more than this factor."""
    return np.asarray(((new > factor * old) | (old > factor * new)).any(axis=0))


def cholesky(matrix: Array, added: Array | float) -> Array:
    """A factor for the preconditioner."""
    return linalg.cholesky(matrix, added, MAX_LIFT)
