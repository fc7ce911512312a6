"""RKML's closed forms: from the kernel itself, or from moments gathered over row blocks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rmsl_cli.methods.rkml.basis import Basis, Features, TrainingKernel
from rmsl_cli.methods.rkml.spectrum import Spectrum, damped_inverse
from rmsl_cli.methods.rkml.target import Target
from rmsl_cli.numerics.kernels import mean_kernel
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

# Above this many values of c in all, products and embeddings are in single precision.
SINGLE_PRECISION_ABOVE = 2**28
# Tall blocks make the cost of adding up their n_s x n_s products small.
MOMENT_BLOCK_BYTES = 2**29
EMBEDDING_BLOCK_BYTES = 2**27


@dataclass(frozen=True)
class MetricSolution:
    """G of z(x) = G^T c(x), and z of the training images."""

    coef: Array
    embedding: Array


def working_precision(n_images: int, size: int) -> Any:
    """The type that streamed products use, for a c of this size."""
    return np.float32 if n_images * size > SINGLE_PRECISION_ABOVE else np.float64


def solve_exact(basis: TrainingKernel, target: Target, rank: int, delta: float) -> MetricSolution:
    """G = U_r f(s) U_r^T T, where K = U diag(s) U^T."""
    require_square_matrices(6, basis.size)
    views = basis.anchors
    spectrum = views[0].memo(
        ("rkml spectrum", basis.key), lambda: Spectrum.of(mean_kernel(basis.kernels, views, views))
    )
    spectrum = spectrum.leading(rank)
    s = spectrum.values[:, None]
    U = spectrum.vectors
    filtered = damped_inverse(s, delta) * (U.T @ target.rows())
    # The training images' embedding is K G.
    return MetricSolution(coef=U @ filtered, embedding=U @ (s * filtered))


def solve_streamed(
    basis: Basis, views: list[View], target: Target, rank: int, delta: float
) -> MetricSolution:
    """G from C^T C = V diag(sigma^2) V^T and C^T T, where C stacks c of the training images.

    With landmarks G = V_r f(sigma) / sigma V_r^T C^T T. With features, whose kernel has the
    eigenvalues sigma^2, G = V_r f(sigma^2) V_r^T C^T T. C is never held whole.
    """
    require_square_matrices(4, basis.size)
    dtype = working_precision(len(views[0]), basis.size)
    # C^T T comes with a new spectrum. If the spectrum is cached, it takes a pass of its own.
    cross: Array | None = None

    def decompose() -> Spectrum:
        nonlocal cross
        cross, spectrum = _cross_and_spectrum(basis, views, target, dtype)
        return spectrum

    key = ("rkml spectrum", basis.key, tuple(view.key for view in views))
    spectrum = views[0].memo(key, decompose).leading(rank)
    if cross is None:
        cross = np.zeros((basis.size, target.width))
        for block, C in basis.blocks(views, dtype):
            cross += C.T @ target.rows(block)
    if isinstance(basis, Features):
        gains = damped_inverse(spectrum.values, delta)
    else:
        sigma = np.sqrt(spectrum.values)
        gains = damped_inverse(sigma, delta) / sigma
    coef = spectrum.apply(gains, cross)
    return MetricSolution(coef, embed(basis, views, coef, dtype))


def _cross_and_spectrum(
    basis: Basis, views: list[View], target: Target, dtype: Any
) -> tuple[Array, Spectrum]:
    """C^T T and the spectrum of C^T C, in one pass.

    Kernel values share a large common part. Products are taken without it and it is put back in
    double precision, so that rounding does not drown the small eigenvalues.
    """
    n = len(views[0])
    gram = np.zeros((basis.size, basis.size))
    cross = np.zeros((basis.size, target.width + 1))
    target_sums = np.zeros(target.width)
    common = np.empty(0)
    for block, C in basis.blocks(views, dtype, MOMENT_BLOCK_BYTES):
        if block.start == 0:
            common = C.mean(axis=0)
        C -= common
        T = target.rows(block)
        gram += C.T @ C
        # The column of ones gathers C's column sums.
        cross += C.T @ np.column_stack([T, np.ones(len(T))]).astype(C.dtype)
        target_sums += T.sum(axis=0)
    noise = float(np.finfo(common.dtype).eps * np.linalg.norm(gram))
    common = common.astype(np.float64)
    # With u the common part and s those sums, the true C^T C is larger by u s^T + s u^T + n u u^T.
    half_sums = cross[:, -1] + n / 2 * common
    gram += np.column_stack([common, half_sums]) @ np.vstack([half_sums, common])
    return cross[:, :-1] + np.outer(common, target_sums), Spectrum.of(gram, noise)


def embed(basis: Basis, views: list[View], coef: Array, dtype: Any) -> Array:
    """z of each image, as rows."""
    embedding = np.empty((len(views[0]), coef.shape[1]), dtype)
    rounded = coef.astype(dtype, copy=False)
    for block, C in basis.blocks(views, dtype, EMBEDDING_BLOCK_BYTES):
        embedding[block] = C @ (rounded if C.dtype == dtype else coef)
    return embedding
