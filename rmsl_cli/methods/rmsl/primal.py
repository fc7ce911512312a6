"""Classifiers as d x c matrices: no n x n matrix, and one factorisation for all views."""

import numpy as np

from rmsl_cli.arrays import BLOCK_BYTES, Array, row_blocks
from rmsl_cli.methods.rmsl.classifier_space import cholesky, stale_images
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.numerics.linalg import cholesky_solve
from rmsl_cli.numerics.view import View

# An image whose ties hold less than this share of its stiffness adds nothing between views.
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
    """w stacks each view's W and intercept."""

    def __init__(self, views: list[View], ridge: float, dtype: type) -> None:
        self._X, self._means = zip(*(_centred(view, dtype) for view in views), strict=True)
        ends = np.cumsum([X.shape[1] for X in self._X])
        self._parts = [slice(end - X.shape[1], end) for X, end in zip(self._X, ends, strict=True)]
        self.size = int(ends[-1])
        self._intercepts = ends - 1
        self._ridges = np.full(self.size, float(ridge))
        self._ridges[self._intercepts] = 0.0
        self._system = np.zeros((self.size, self.size), order="F")
        self._used = np.zeros((len(views), len(views), len(views[0])))
        self._peak = np.zeros(self._used.shape[1:])

    def prepare(self, coupling: Coupling) -> None:
        own = coupling.own_stiffness
        stale = stale_images(np.einsum("tti->ti", self._used), own)
        if not stale.any():
            return
        # Taking a large weight out of the sum again would leave its rounding behind.
        if stale.mean() > 0.5 or (self._peak > 1e3 * own).any():
            stale[:] = True
            self._system[:] = self._used[:] = self._peak[:] = 0.0
        images = np.flatnonzero(stale)
        self._factor = np.empty(0)  # Its memory is needed first.
        loose = (coupling.stiffness.sum(axis=1) > (1 - LOOSE_TIES) * own).all(axis=0)
        stiffness = np.where(loose, np.eye(len(own))[:, :, None] * own, coupling.stiffness)
        self._add(images, stiffness - self._used)
        self._used[:, :, images] = stiffness[:, :, images]
        np.maximum(self._peak, own, out=self._peak)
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
                        left, right = rows[s] * weights[t, s], rows[t]
                    self._system[part, other] += (left.T @ right).T

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        forces = on_w.copy()
        forces[self._intercepts] = 0.0
        for X, part, force in zip(self._X, self._parts, on_Z, strict=True):
            forces[part] += X.T @ force.astype(X.dtype, copy=False)
        w = cholesky_solve(self._factor, forces)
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
