"""Classifiers as d x c matrices: no n x n matrix, and one factorisation for all views."""

import numpy as np
from scipy.linalg import cho_solve

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.space import cholesky, is_stale
from rmsl_cli.methods.view import View


def _centred(view: View, dtype: type) -> tuple[Array, Array]:
    """The features less their mean, with a column of ones for the intercept; and that mean."""
    X = np.ones((len(view), view.shape[1] + 1), dtype=dtype)
    for block, rows in view.blocks(dtype):
        X[block, :-1] = rows
    mean = X[:, :-1].mean(axis=0, dtype=np.float64).astype(dtype)
    X[:, :-1] -= mean
    return X, mean


class PrimalSpace:
    """w stacks each view's W and intercept."""

    def __init__(self, views: list[View], labeled: Array, ridge: float, dtype: type) -> None:
        self._X, self._means = zip(*(_centred(view, dtype) for view in views), strict=True)
        ends = np.cumsum([X.shape[1] for X in self._X])
        self._parts = [slice(end - X.shape[1], end) for X, end in zip(self._X, ends, strict=True)]
        self.size = int(ends[-1])
        self._intercepts = ends - 1
        self._ridge = ridge
        self._groups = np.flatnonzero(~labeled), np.flatnonzero(labeled)
        self._used: list[Array | None] = [None, None]

    def prepare(self, coupling: Coupling) -> None:
        # Labelled images are few and their weights move most, so the others' sum is kept apart.
        unlabelled, labelled = self._groups
        own = coupling.own_stiffness
        if is_stale(self._used[0], own[:, unlabelled]):
            self._kept = np.zeros((self.size, self.size), order="F")
            self._add_rows(self._kept, unlabelled, coupling.stiffness)
            self._used = [own[:, unlabelled], None]
        if is_stale(self._used[1], own[:, labelled]):
            system = self._kept.copy(order="F")
            self._add_rows(system, labelled, coupling.stiffness)
            penalised = np.delete(np.arange(self.size), self._intercepts)
            system[penalised, penalised] += self._ridge
            self._factor = cholesky(system)
            self._used[1] = own[:, labelled]

    def _add_rows(self, system: Array, images: Array, stiffness: Array) -> None:
        """Add the sum of X_t^T S_ts X_s over these images to the lower triangle."""
        for block in row_blocks(len(images), self.size):
            chosen = images[block]
            rows = [X[chosen].astype(np.float64, copy=False) for X in self._X]
            for t, part in enumerate(self._parts):
                rooted = rows[t] * np.sqrt(stiffness[t, t, chosen, None])
                system[part, part] += (rooted.T @ rooted).T
                for s, other in enumerate(self._parts[:t]):
                    weighted = rows[s] * stiffness[t, s, chosen, None]
                    system[part, other] += (weighted.T @ rows[t]).T

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        forces = on_w.copy()
        forces[self._intercepts] = 0.0
        for X, part, force in zip(self._X, self._parts, on_Z, strict=True):
            forces[part] += X.T @ force.astype(X.dtype, copy=False)
        w = cho_solve((self._factor, True), forces, check_finite=False)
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
