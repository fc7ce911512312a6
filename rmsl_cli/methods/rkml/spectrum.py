"""The spectral filter that regularises RKML: a cut at rank r, and damping by delta."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class Spectrum:
    """The eigenpairs of a positive semi-definite matrix that are above rounding error."""

    values: Array
    vectors: Array

    @classmethod
    def of(cls, matrix: Array, noise: float = 0.0) -> "Spectrum":
        """Decompose, and overwrite, a matrix whose own error has a norm of about `noise`."""
        values, vectors = linalg.eigh(matrix.T, driver="evd", overwrite_a=True, check_finite=False)
        dropped = np.count_nonzero(values <= max(noise, 1e-14 * values[-1]))
        return cls(values[dropped:], vectors[:, dropped:])

    def leading(self, rank: int) -> "Spectrum":
        """The `rank` largest eigenpairs, which are the last."""
        return Spectrum(self.values[-rank:], self.vectors[:, -rank:])

    def apply(self, gains: Array, B: Array) -> Array:
        """vectors diag(gains) vectors^T B."""
        return self.vectors @ (gains[:, None] * (self.vectors.T @ B))


def damped_inverse(values: Array, delta: float) -> Array:
    """f(s) = 1 / sqrt(s^2 + delta), which is the paper's 1 / s at delta = 0."""
    return 1 / np.hypot(values, np.sqrt(delta))
