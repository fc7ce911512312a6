"""The exact model at full rank, from one Cholesky factor and no eigenvalues.

With c = sqrt(delta), the map u = 2 c / (s + c) - 1 takes every eigenvalue s of K into (-1, 1], and

    f(s) = 1 / sqrt(s^2 + delta) = g(u) / (s + c),    where g(u) = sqrt(2 / (1 + u^2)).

So G = f(K) T = (K + c I)^-1 g(U) T, where U = 2 c (K + c I)^-1 - I. The Chebyshev series of g gains
a factor of 1 + sqrt(2) with each degree, whatever K and delta are, and a degree costs one solve.
"""

import numpy as np
from numpy.polynomial import Chebyshev

from rmsl_cli.methods.rkml.basis import TrainingKernel
from rmsl_cli.methods.rkml.solve import MetricSolution
from rmsl_cli.methods.rkml.target import Target
from rmsl_cli.numerics.kernel_system import shifted_solver
from rmsl_cli.numerics.memory import require_square_matrices

# With fewer images, the eigendecomposition that a whole search shares is as quick.
FEWEST_ROWS = 1000
# g is then right to 5e-6.
DEGREE = 12
_COEFFICIENTS = Chebyshev.interpolate(lambda u: np.sqrt(2 / (1 + u**2)), DEGREE).coef
# With fewer images than this for each column of T, the solves cost more than the eigenvalues.
_ROWS_PER_COLUMN = 4
# Relative to K's trace, a smaller c would be lost in the rounding of the factor.
_SMALLEST_DAMPING = 1e-10


def series_applies(basis: TrainingKernel, target: Target, rank: int, delta: float) -> bool:
    """Whether the series gives this model accurately, and sooner than an eigendecomposition."""
    n = basis.size
    if rank < n or n < max(FEWEST_ROWS, _ROWS_PER_COLUMN * target.width):
        return False
    is_linear = basis.kernels[0].kind == "linear"
    trace = np.mean([view.sq_norms().sum() for view in basis.anchors]) if is_linear else n
    return bool(delta**0.5 > _SMALLEST_DAMPING * trace)


def solve_by_series(basis: TrainingKernel, target: Target, delta: float) -> MetricSolution:
    """G = f(K) T, by the recurrence of the Chebyshev polynomials in U."""
    require_square_matrices(4, basis.size)
    c = delta**0.5
    solve = shifted_solver(basis.kernels, basis.anchors, c)

    previous = target.rows()
    current = 2 * c * solve(previous) - previous
    total = _COEFFICIENTS[0] * previous + _COEFFICIENTS[1] * current
    for coefficient in _COEFFICIENTS[2:]:
        previous, current = current, 2 * (2 * c * solve(current) - current) - previous
        total += coefficient * current

    coef = solve(total)
    # The training images' embedding is K G = (K + c I) G - c G.
    return MetricSolution(coef=coef, embedding=total - c * coef)
