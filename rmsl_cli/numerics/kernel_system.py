"""The equations (K + shift I) X = B of a mean kernel K, in single precision where that is safe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rmsl_cli.numerics.kernels import Kernel, mean_distance, mean_kernel
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.single_distances import largest_square
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import CACHED_BYTES, Array, row_blocks

# With fewer images, double precision costs little, and shares its Gram matrix with other methods.
FEWEST_SINGLE_ROWS = 1000
# Distances in single precision move a solution by up to about 1e-6 / shift of its size.
_SMALLEST_SINGLE_SHIFT = 1e-3
# A single-precision factor moves it by about 0.03 eps |matrix| / shift: here, by 1e-4 at most.
_LARGEST_SINGLE_CONDITION = 25_000
# Taking all of the common part out of K would leave the rest singular.
_COMMON_SHARE = 0.95
_SINGLE_EPS = float(np.finfo(np.float32).eps)

Solver = Callable[[Array], Array]


def fit_kernels(views: Sequence[View], kind: str, width: float, shift: float) -> list[Kernel]:
    """Each view's kernel, in single precision if `shift` drowns the rounding that this brings."""
    kernels = [Kernel.fit(view, kind, width) for view in views]
    n = len(views[0])
    if kind != "rbf" or n < FEWEST_SINGLE_ROWS or shift < _SMALLEST_SINGLE_SHIFT:
        return kernels
    # A narrow kernel, or an image far from the others, magnifies the error of an exponent.
    farthest = max(largest_square(view, mean_distance(view, kind)) for view in views)
    # Independent errors in n x n values make a matrix whose norm is about sqrt(n) times theirs.
    noise = _SINGLE_EPS * farthest / width * n**0.5
    if noise > min(0.1 * shift, 1e-3):
        return kernels
    return [replace(kernel, single=True) for kernel in kernels]


def shifted_solver(kernels: Sequence[Kernel], views: Sequence[View], shift: float) -> Solver:
    """The function from B to (K + shift I)^-1 B, where K is the views' mean kernel."""
    if kernels[0].single:
        key = ("split kernel", *kernels, *(view.key for view in views))
        split = views[0].memo(key, lambda: _SplitKernel.of(mean_kernel(kernels, views, views)))
        return split.solver(shift)
    factor = cholesky(mean_kernel(kernels, views, views).T, shift)
    return lambda B: cholesky_solve(factor, B)


@dataclass(frozen=True)
class _SplitKernel:
    """K = rest + common common^T, with the rest in single precision.

    The values of a wide kernel are all alike, and rounding them would lose their differences.
    Without that common part, a solution is about ten times as accurate.
    """

    common: Array
    rest: Array
    rest_norm: float

    @classmethod
    def of(cls, K: Array) -> "_SplitKernel":
        # By the Cauchy-Schwarz inequality, K - K 1 1^T K / (1^T K 1) is positive semi-definite.
        sums = K.sum(axis=1)
        common = sums * np.sqrt(_COMMON_SHARE / sums.sum())
        rest = np.empty(K.shape, dtype=np.float32)
        for block in row_blocks(len(K), len(K), CACHED_BYTES):
            rest[block] = K[block] - np.outer(common[block], common)
        return cls(common, rest, float(np.linalg.norm(rest)))

    def solver(self, shift: float) -> Solver:
        """Factorise the shifted rest. The Sherman-Morrison formula puts the common part back."""
        single = self.rest_norm <= _LARGEST_SINGLE_CONDITION * shift
        # The transpose is the same matrix, in the order that LAPACK needs.
        factor = cholesky(self.rest.T if single else self.rest.T.astype(np.float64), shift)
        solved_common = cholesky_solve(factor, self.common).astype(np.float64)
        correction = solved_common / (1 + self.common @ solved_common)

        def solve(B: Array) -> Array:
            X = cholesky_solve(factor, B).astype(np.float64, order="C")
            X -= np.outer(correction, self.common @ X)
            return X

        return solve
