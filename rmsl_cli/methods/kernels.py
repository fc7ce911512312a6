"""Kernels whose width comes from the training images."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import additive_chi2_kernel

from rmsl_cli.arrays import Array
from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.view import View

KERNELS = ("rbf", "chi2", "linear")


def chi2_distances(a: View, b: View) -> Array:
    """Half the sum of (x - y)^2 / (x + y), between the rows of two views."""

    def compute() -> Array:
        if a.matrix().min() < 0 or b.matrix().min() < 0:
            raise NotApplicable(
                "the chi-squared distance needs non-negative features; use scaling=l1 on "
                "histograms, or the rbf kernel"
            )
        return -0.5 * additive_chi2_kernel(a.matrix().copy(), b.matrix().copy())

    return a.memo(("chi2", b.key), compute)


def mean_distance(view: View, kind: str) -> float:
    """The mean squared Euclidean (rbf) or chi-squared distance between distinct rows."""
    n = len(view)
    if kind == "linear" or n < 2:
        return 1.0
    if kind == "chi2":
        mean = chi2_distances(view, view).sum() / (n * (n - 1))
    else:
        mean = view.memo("spread", lambda: 2 * view.matrix().var(axis=0, ddof=1).sum())
    return float(mean) or 1.0


@dataclass(frozen=True)
class Kernel:
    """exp(-distance / scale), or the inner product for `linear`."""

    kind: str
    scale: float

    @classmethod
    def fit(cls, view: View, kind: str, width: float) -> "Kernel":
        """The kernel whose scale is `width` times the mean distance in `view`."""
        return cls(kind, width * mean_distance(view, kind))

    def __call__(self, a: View, b: View) -> Array:
        """Kernel values between the rows of `a` and of `b`, cached with `a`."""
        if self.kind == "linear":
            return a.gram(b)

        def compute() -> Array:
            distances = chi2_distances(a, b).copy() if self.kind == "chi2" else a.sq_distances(b)
            distances /= -self.scale
            return np.exp(distances, out=distances)

        return a.memo((self, b.key), compute)
