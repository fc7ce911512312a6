"""The kernel between images, whose width is set from the training images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rmsl_cli.numerics.histogram_distances import (
    chi2_distances,
    pairwise_chi2,
)
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.single_distances import single_distances
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import CACHED_BYTES, Array, row_blocks, spread_rows

KERNELS = ("rbf", "chi2", "linear")

# Beyond this many images, the mean chi-squared distance is that of a sample.
_CHI2_SAMPLE = 5000


def _summed_variance(view: View) -> float:
    """The sum of the columns' unbiased variances."""
    # Sums about the first row lose no digits to an offset that all rows share.
    origin = view.rows(slice(0, 1))
    total = np.zeros(view.shape[1])
    squares = 0.0
    for _, rows in view.blocks(block_bytes=CACHED_BYTES):
        shifted = rows - origin
        total += shifted.sum(axis=0)
        squares += float(np.vdot(shifted, shifted))
    return max(0.0, squares - float(total @ total) / len(view)) / (len(view) - 1)


def mean_distance(view: View, kind: str) -> float:
    """The mean squared Euclidean (rbf) or chi-squared distance between distinct rows.

    It is 1 where there is nothing to measure: for a linear kernel, one row, or equal rows.
    """
    if kind == "linear" or len(view) < 2:
        return 1.0

    def compute() -> float:
        if kind != "chi2":
            return 2 * _summed_variance(view)
        sample = view.subset(spread_rows(len(view), _CHI2_SAMPLE))
        return float(chi2_distances(sample, sample).sum()) / (len(sample) * (len(sample) - 1))

    return view.memo(("mean distance", kind), compute) or 1.0


@dataclass(frozen=True)
class Kernel:
    """The kernel exp(-distance(a, b) / scale) between two images, or their inner product.

    Call it on two views for values that are cached and shared between methods. For more values than
    a cache can hold, `to_landmarks` and `unit_rbf` work on blocks of plain rows, in single
    precision if asked.

    Parameters
    ----------
    kind : {"rbf", "chi2", "linear"}
        "rbf" takes the squared Euclidean distance, and "chi2" the chi-squared distance. "linear" is
        the inner product.
    scale : float
        The distance at which the kernel has fallen to 1 / e. A linear kernel ignores it.
    single : bool, default=False
        Whether the distances of an "rbf" kernel are taken in single precision.
    """

    kind: str
    scale: float
    single: bool = False

    @classmethod
    def fit(cls, view: View, kind: str, width: float) -> "Kernel":
        """The kernel whose scale is `width` times the mean distance in `view`."""
        return cls(kind, width * mean_distance(view, kind))

    def __call__(self, a: View, b: View) -> Array:
        """Kernel values between the rows of `a` and of `b`, cached with `a`."""
        if self.kind == "linear":
            return a.gram(b)

        def compute() -> Array:
            if self.single:
                return mean_kernel([self], [a], [b])
            distances = chi2_distances(a, b).copy() if self.kind == "chi2" else a.sq_distances(b)
            distances /= -self.scale
            return np.exp(distances, out=distances)

        return a.memo((self, b.key), compute)

    def unit_coordinates(self, rows: Array, origin: Array, dtype: type) -> Array:
        """The rows about `origin`, in the units in which this RBF kernel has a scale of 1."""
        return ((rows - origin) / self.scale**0.5).astype(dtype, copy=False)

    @staticmethod
    def unit_rbf(a: Array, a_squares: Array, b: Array, b_squares: Array) -> Array:
        """exp(-|a - b|^2) between the rows of two matrices, given their squared lengths."""
        exponent = a @ b.T
        exponent *= 2
        exponent -= a_squares[:, None]
        exponent -= b_squares
        # Rounding can make a squared distance negative.
        np.minimum(exponent, 0, out=exponent)
        return np.exp(exponent, out=exponent)

    def to_landmarks(self, landmarks: Array, dtype: type) -> Callable[[Array], Array]:
        """A function from a block of rows to their kernel values with the landmarks."""

        def linear(rows: Array) -> Array:
            return (rows @ landmarks.T).astype(dtype, copy=False)

        def chi2(rows: Array) -> Array:
            exponent: Array = pairwise_chi2(rows, landmarks).astype(dtype, copy=False)
            exponent /= -self.scale
            return np.exp(exponent, out=exponent)

        if self.kind == "linear":
            return linear
        if self.kind == "chi2":
            return chi2
        return self._rbf_to_landmarks(landmarks, dtype)

    def _rbf_to_landmarks(self, landmarks: Array, dtype: type) -> Callable[[Array], Array]:
        """One product gives the exponent, where `unit_rbf` makes four more passes over a block.

        For a row x and a landmark l, -|x - l|^2 = [x, -|x|^2, -1] . [2 l, 1, |l|^2].
        """
        origin = landmarks.mean(axis=0)

        def extended(rows: Array) -> Array:
            """[x, -|x|^2, -1] for each row."""
            table: Array = np.empty((len(rows), rows.shape[1] + 2), dtype)
            x = table[:, :-2]
            # Centring comes first, so that single precision loses nothing to an offset.
            np.subtract(rows, origin, out=x, casting="same_kind")
            x *= self.scale**-0.5
            table[:, -2] = -squared_lengths(x)
            table[:, -1] = -1
            return table

        scaled, minus_squares, minus_ones = np.hsplit(extended(landmarks), [-2, -1])
        of_landmarks = np.hstack([2 * scaled, -minus_ones, -minus_squares])

        def rbf(rows: Array) -> Array:
            exponent = extended(rows) @ of_landmarks.T
            return np.exp(exponent, out=exponent)

        return rbf


def mean_kernel(kernels: Sequence[Kernel], a: Sequence[View], b: Sequence[View]) -> Array:
    """The mean of one kernel per view, between two sets of images; a new array."""
    if kernels[0].single:
        return _mean_of_single_kernels(kernels, a, b)
    total = kernels[0](a[0], b[0]) / len(kernels)
    for kernel, rows, columns in zip(kernels[1:], a[1:], b[1:], strict=True):
        total += kernel(rows, columns) / len(kernels)
    return total


def _mean_of_single_kernels(
    kernels: Sequence[Kernel], a: Sequence[View], b: Sequence[View]
) -> Array:
    """Only the distances are cached, since they serve every width."""
    total = np.zeros((len(a[0]), len(b[0])))
    for kernel, rows, columns in zip(kernels, a, b, strict=True):
        unit = mean_distance(columns, kernel.kind)
        distances = single_distances(rows, columns, unit)
        for block in row_blocks(len(total), total.shape[1], CACHED_BYTES):
            # In single precision, the values of a far image would all underflow to zero.
            exponent = np.multiply(distances[block], -unit / kernel.scale, dtype=np.float64)
            total[block] += np.exp(exponent, out=exponent)
    total /= len(kernels)
    return total


def kernel_scores(
    kernels: Sequence[Kernel], views: Sequence[View], training: Sequence[View], coef: Array
) -> Array:
    """The mean kernel between these images and the training images, times `coef`."""
    if len(kernels) == 1:
        return kernels[0](views[0], training[0]) @ coef
    key = ("mean kernel", *kernels, *(view.key for view in (*views, *training)))
    return views[0].memo(key, lambda: mean_kernel(kernels, views, training)) @ coef
