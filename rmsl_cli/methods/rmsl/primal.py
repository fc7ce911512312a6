"""The primal form of the classifiers: W itself, with no n x n matrix.

Regression (3) of `joint` is solved by its normal equations. With a column of ones in each X for the
intercept, and the views' W stacked, their matrix has the blocks

    X_t^T diag(S_ts) X_s,    plus rho on the diagonal, except at the intercepts.

It is a sum over the images. So when the S of some images has changed, only their terms are added
again, before the matrix is factored.
"""

import numpy as np

from rmsl_cli.methods.rmsl.classifier_space import cholesky, stale_images
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.numerics.linalg import cholesky_solve
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import BLOCK_BYTES, Array, row_blocks

# An image's S is cut to its diagonal if the rest of each row is under this share of the diagonal.
LOOSE_TIES = 0.3


def _centred(view: View, dtype: type) -> tuple[Array, Array]:
    """The features less their mean, with a column of ones for the intercept; and that mean."""
    X: Array = np.ones((len(view), view.shape[1] + 1), dtype=dtype)
    for block, rows in view.blocks(dtype):
        X[block, :-1] = rows
    mean = X[:, :-1].mean(axis=0, dtype=np.float64).astype(dtype)
    X[:, :-1] -= mean
    return X, mean


class PrimalSpace:
    """The `Space` in which w stacks each view's W, with one more row for its intercept."""

    def __init__(self, views: list[View], ridge: float, dtype: type) -> None:
        self._X, self._means = zip(*(_centred(view, dtype) for view in views), strict=True)
        ends = np.cumsum([X.shape[1] for X in self._X])
        self._parts = [slice(end - X.shape[1], end) for X, end in zip(self._X, ends, strict=True)]
        self.size = int(ends[-1])
        self._intercepts = ends - 1
        self._ridges = np.full(self.size, float(ridge))
        self._ridges[self._intercepts] = 0.0
        self._system = np.zeros((self.size, self.size), order="F")
        # Each image's S as the system holds it, and the largest S_tt that it has ever held.
        self._added_stiffness = np.zeros((len(views), len(views), len(views[0])))
        self._peak_stiffness = np.zeros(self._added_stiffness.shape[1:])

    def prepare(self, coupling: Coupling) -> None:
        own = coupling.own_stiffness
        stale = stale_images(np.einsum("tti->ti", self._added_stiffness), own)
        if not stale.any():
            return
        # Start afresh if most images are stale, or if a weight has shrunk so far that taking its
        # old value out of the sum would leave rounding behind.
        if stale.mean() > 0.5 or (self._peak_stiffness > 1e3 * own).any():
            stale[:] = True
            self._system[:] = 0.0
            self._added_stiffness[:] = 0.0
            self._peak_stiffness[:] = 0.0
        images = np.flatnonzero(stale)
        # Free the old factor's memory.
        self._factor = np.empty(0)
        loose = (coupling.stiffness.sum(axis=1) > (1 - LOOSE_TIES) * own).all(axis=0)
        stiffness = np.where(loose, np.eye(len(own))[:, :, None] * own, coupling.stiffness)
        self._add(images, stiffness - self._added_stiffness)
        self._added_stiffness[:, :, images] = stiffness[:, :, images]
        np.maximum(self._peak_stiffness, own, out=self._peak_stiffness)
        self._factor = cholesky(self._system, self._ridges)

    def _add(self, images: Array, stiffness: Array) -> None:
        """Add the sum of X_t^T S_ts X_s over these images to the system's lower triangle."""
        dtype = self._X[0].dtype if len(images) > self.size else np.dtype(np.float64)
        for block in row_blocks(len(images), self.size, 4 * BLOCK_BYTES):
            chosen = images[block]
            rows = [X[chosen].astype(dtype, copy=False) for X in self._X]
            weights = stiffness[:, :, chosen, None].astype(dtype)
            for t, part in enumerate(self._parts):
                for s, other in enumerate(self._parts[: t + 1]):
                    if not weights[t, s].any():
                        continue
                    if s == t and weights[t, t].min() >= 0:
                        # One matrix on both sides halves the work.
                        left = right = rows[t] * np.sqrt(weights[t, t])
                    else:
                        left = rows[s] * weights[t, s]
                        right = rows[t]
                    self._system[part, other] += (left.T @ right).T

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        sides = on_w.copy()
        sides[self._intercepts] = 0.0
        for X, part, on_Z_t in zip(self._X, self._parts, on_Z, strict=True):
            sides[part] += X.T @ on_Z_t.astype(X.dtype, copy=False)
        w = cholesky_solve(self._factor, sides)
        Z = np.empty_like(on_Z)
        for t, (X, part) in enumerate(zip(self._X, self._parts, strict=True)):
            Z[t] = X @ w[part].astype(X.dtype, copy=False)
        # Z carries the intercepts, and they are not penalised.
        w[self._intercepts] = 0.0
        return w, Z

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        return float(np.vdot(w, other_w))

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        coef = [w[part][:-1].copy() for part in self._parts]
        views = zip(coef, self._means, Z, strict=True)
        return coef, [scores.mean(axis=0) - mean @ W for W, mean, scores in views]
