"""Principal components."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.utils.extmath import randomized_range_finder

from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

# Above this size a few leading eigenvectors may come from a randomised subspace iteration.
EXACT_EIGEN_SIZE = 1500


def leading_eigenpairs(
    matrix: Array, count: int, noise: float, floor: float = 0.0, approximate: bool = False
) -> tuple[Array, Array]:
    """At most `count` eigenvalues of a symmetric matrix, largest first, and their eigenvectors.

    A value is kept only if it is above `floor`, and above `noise` times the largest. `approximate`
    allows a randomised method for a large matrix.
    """
    if approximate and len(matrix) > max(EXACT_EIGEN_SIZE, 2 * count):
        single = (matrix / (matrix.trace() or 1.0)).astype(np.float32)
        span = randomized_range_finder(single, size=count + count // 4, n_iter=1, random_state=0)
        span, _ = linalg.qr(span.astype(np.float64), mode="economic")
        values, rotation = linalg.eigh(span.T @ (matrix @ span))
        vectors = span @ rotation
    else:
        values, vectors = linalg.eigh(matrix, driver="evd")
    above = int(np.count_nonzero(values > max(noise * values[-1], floor)))
    first = len(values) - min(count, above)
    return values[first:][::-1], vectors[:, first:][:, ::-1]


def pca(
    X: Array,
    count: int,
    noise: float,
    floor: float = 0.0,
    approximate: bool = False,
    dtype: type = np.float64,
) -> tuple[Array, Array]:
    """The sum of squares along each leading axis of the centred X, and those axes, d x count.

    The work is done on the smaller side of X. The arguments are those of `leading_eigenpairs`.
    """
    n, d = X.shape
    square = X @ X.T if n < d else X.T @ X
    scatters, vectors = leading_eigenpairs(square, count, noise, floor, approximate)
    if n >= d:
        return scatters, vectors.astype(dtype, order="C")
    del square
    # These are the left singular vectors U, and the axes are X^T U / sqrt(scatters).
    mixing = vectors / np.sqrt(scatters)
    axes: Array = np.empty((d, len(scatters)), dtype=dtype)
    for block in row_blocks(d, max(1, len(scatters))):
        axes[block] = X[:, block].T @ mixing
    return scatters, axes


@dataclass(frozen=True)
class PrincipalAxes:
    """The thin SVD of a centred view: X - mean = left diag(singular) right^T, largest first."""

    mean: Array
    left: Array
    singular: Array
    right: Array


def principal_axes(view: View) -> PrincipalAxes:
    """The axes along which a view varies; constant and repeated columns add none."""

    def compute() -> PrincipalAxes:
        n, d = view.shape
        require_square_matrices(4, min(n, d))
        mean = view.matrix().mean(axis=0)
        X = view.matrix() - mean
        scatters, right = pca(X, d, noise=1e-13, floor=1e-26 * n * (mean @ mean))
        singular = np.sqrt(scatters)
        return PrincipalAxes(mean, X @ right / singular, singular, right)

    return view.memo("principal_axes", compute)
