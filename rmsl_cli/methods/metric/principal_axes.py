"""Principal axes, linear or in a kernel's feature space, shared by all learners on a view."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from rmsl_cli.numerics.kernels import Kernel
from rmsl_cli.numerics.pca import leading_eigenpairs, pca
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

# This many axes are found whatever a learner asks for, so that one decomposition serves all.
SHARED_AXES = 300
# An axis with less than this share of the first one's variance is rounding error.
NOISE = 1e-10
CACHED_KERNEL_BYTES = 2**28


@dataclass(frozen=True)
class Axes:
    """Orthogonal axes of equal length: coordinates are features @ weights - offset.

    The features are an image's own, or its kernel values to the landmarks.
    """

    key: Hashable
    weights: Array
    offset: Array
    kernel: Kernel | None = None
    landmarks: View | None = None
    count: int | None = None

    def coordinates(self, view: View) -> Array:
        """The first `count` coordinates of each image."""
        return view.memo(self.key, lambda: self._project(view))[:, : self.count]

    def _project(self, view: View) -> Array:
        if self.kernel is None or self.landmarks is None:
            return view.matrix() @ self.weights - self.offset
        blocks = list(row_blocks(len(view), len(self.landmarks), CACHED_KERNEL_BYTES))
        if len(blocks) == 1:
            return self.kernel(view, self.landmarks) @ self.weights - self.offset
        # Each block is a view with a cache of its own, so its kernel values are soon freed.
        parts = (View.of(view.rows(block)) for block in blocks)
        products = [self.kernel(part, self.landmarks) @ self.weights for part in parts]
        return np.vstack(products) - self.offset


def sample_of(n: int, size: int, seed: int) -> Array:
    """At most `size` of n row numbers, in order."""
    return np.sort(np.random.default_rng(seed).permutation(n)[:size])


def principal_axes(view: View, count: int) -> Axes:
    """PCA, scaled so that the mean squared distance between the images is 1."""
    n_axes = max(count, SHARED_AXES)
    key = ("pca", view.key, n_axes)

    def compute() -> Axes:
        mean = view.matrix().mean(axis=0)
        X = view.matrix() - mean
        scatters, axes = pca(X, n_axes, NOISE, approximate=True)
        weights = _unit_spread(axes, scatters, len(X))
        return Axes(key, weights, mean @ weights)

    return replace(view.memo(("axes", key), compute), count=count)


def kernel_axes(landmarks: View, kernel: Kernel, count: int) -> Axes:
    """Kernel PCA of the landmarks, scaled like `principal_axes`."""
    n_axes = max(count, SHARED_AXES)
    key = ("kernel_pca", landmarks.key, kernel, n_axes)

    def compute() -> Axes:
        K = kernel(landmarks, landmarks)
        mean = K.mean(axis=0)
        centred = K - mean
        centred -= (mean - mean.mean())[:, None]
        scatters, vectors = leading_eigenpairs(centred, n_axes, NOISE, approximate=True)
        axes = (vectors - vectors.mean(axis=0)) / np.sqrt(scatters)
        weights = _unit_spread(axes, scatters, len(K))
        return Axes(key, weights, mean @ weights, kernel, landmarks)

    return replace(landmarks.memo(("axes", key), compute), count=count)


def _unit_spread(axes: Array, scatters: Array, n: int) -> Array:
    """The axes at the length that makes the mean squared distance 1; one zero axis if none."""
    if not len(scatters):
        return np.zeros((len(axes), 1))
    return axes * np.sqrt(n / (2 * scatters.sum()))
