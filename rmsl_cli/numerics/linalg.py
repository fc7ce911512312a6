"""Dense linear algebra around the Cholesky factorisation, in the precision of its input."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from rmsl_cli.errors import NotApplicable
from rmsl_cli.utils.arrays import Array, row_blocks


def squared_lengths(rows: Array) -> Array:
    """The squared Euclidean length of each row."""
    return np.einsum("ij,ij->i", rows, rows)


def centred_diagonal(K: Array) -> Array:
    """Each row's squared distance from the mean row, from their Gram matrix."""
    means = K.mean(axis=0)
    return K.diagonal() - 2 * means + means.mean()


def cholesky(A: Array, shift: Array | float = 0.0, max_lift: float = 1e-5) -> Array:
    """The lower Cholesky factor of A + diag(shift), read from the lower triangle of A.

    Rounding in A can leave the sum indefinite. So the diagonal is multiplied by 1 + lift, with the
    smallest lift that works. If `max_lift` is not enough, the fit is declined.
    """
    (potrf,) = get_lapack_funcs(("potrf",), (A,))
    return cholesky_of_new(lambda: np.array(A, dtype=potrf.dtype, order="F"), shift, max_lift)


def cholesky_of_new(make: Callable[[], Array], shift: Array | float, max_lift: float) -> Array:
    """`cholesky` with no copy. `make` gives a new column-major matrix for each attempt."""
    lifted = make()
    (potrf,) = get_lapack_funcs(("potrf",), (lifted,))
    lift = 8 * float(np.finfo(potrf.dtype).eps)
    while lift <= max_lift:
        np.fill_diagonal(lifted, (lifted.diagonal() + shift) * (1 + lift))
        factor, failed = potrf(lifted, lower=True, overwrite_a=True)
        if not failed:
            return factor
        lift *= 16
        lifted = make()
    raise NotApplicable(
        "its equations outran double precision; scale the views or raise the penalty on W"
    )


def triangular_solve(factor: Array, B: Array, transposed: bool = False) -> Array:
    """The solution of factor X = B, or of factor^T X = B."""
    if not B.size:
        return B.astype(factor.dtype)
    (trsm,) = get_blas_funcs(("trsm",), (factor,))
    # Solving from the right takes a row-major B as it is.
    rows = B.astype(factor.dtype, order="C").reshape(len(B), -1).T
    solved = trsm(1.0, factor, rows, side=1, lower=True, trans_a=not transposed, overwrite_b=True)
    return solved.T.reshape(B.shape)


def cholesky_solve(factor: Array, B: Array) -> Array:
    """The solution of (factor factor^T) X = B."""
    return triangular_solve(factor, triangular_solve(factor, B), transposed=True)


def solve_with_bias(factor: Array, T: Array) -> tuple[Array, Array]:
    """A and b with (factor factor^T) A + 1 b^T = T and 1^T A = 0: dual ridge with a free bias."""
    solved = cholesky_solve(factor, np.column_stack([T, np.ones(len(T), T.dtype)]))
    A, ones = solved[:, :-1], solved[:, -1]
    b = A.sum(axis=0) / ones.sum()
    return A - np.outer(ones, b), b


def definite_inverse(A: Array, shift: Array | float = 0.0) -> Array:
    """The inverse of the positive definite A + diag(shift)."""
    factor = cholesky(A, shift)
    (potri,) = get_lapack_funcs(("potri",), (factor,))
    inverse, _ = potri(factor, lower=True, overwrite_c=True)
    # LAPACK fills the lower triangle alone. Mirror it in blocks, with no second n x n matrix.
    for block in row_blocks(len(A), len(A), 2**21):
        inverse[block, block.start :] += np.triu(inverse[block.start :, block].T, 1)
    return inverse
