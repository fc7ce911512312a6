"""Classifiers as W = X^T A: n x n matrices, any kernel, and no cost that grows with d."""

import numpy as np
from scipy.linalg import cho_solve, lapack

from rmsl_cli.arrays import Array
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.space import cholesky, is_stale


class DualSpace:
    """w stacks each view's A. Its columns sum to zero, so that |W|^2 = <A, Z>."""

    def __init__(self, grams: list[Array], labeled: Array, ridge: float) -> None:
        self._grams, self._labeled, self._ridge = grams, labeled, ridge
        self.size = len(grams) * len(labeled)
        self._used: Array | None = None

    def prepare(self, coupling: Coupling) -> None:
        if not is_stale(self._used, coupling.own_stiffness):
            return
        self._used = coupling.own_stiffness
        a, v = coupling.star
        self._a, self._v = self._ridge * a, np.sqrt(self._ridge) * v
        m, n = a.shape
        self._inverses, hub = [], np.eye(n)
        for K, a_t, v_t in zip(self._grams, self._a, self._v, strict=True):
            G = K.copy()
            G.flat[:: n + 1] += a_t
            M = np.tril(lapack.dpotri(cholesky(G.T), lower=True, overwrite_c=True)[0])
            M += np.tril(M, -1).T
            self._inverses.append(M)
            hub += M * v_t * v_t[:, None]
        self._hub = cholesky(hub.T)
        self._for_ones = self._solve_system(np.repeat(np.eye(m)[:, None], n, axis=1))
        self._intercept_system = np.linalg.pinv(self._for_ones.sum(axis=1), rcond=1e-15)

    def _solve_system(self, sides: Array) -> Array:
        v = self._v[:, :, None]
        first = np.stack([M @ side for M, side in zip(self._inverses, sides, strict=True)])
        hub = cho_solve((self._hub, True), (v * first).sum(axis=0), check_finite=False)
        return first - np.stack([M @ x for M, x in zip(self._inverses, v * hub, strict=True)])

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        forces = (on_Z + on_w.reshape(on_Z.shape)) / self._ridge
        v = self._v[:, :, None]
        A = self._solve_system(self._a[:, :, None] * forces + v * (v * forces).sum(axis=0))
        b = self._intercept_system @ A.sum(axis=1)
        A -= self._for_ones @ b
        A -= A.mean(axis=1, keepdims=True)
        Z = np.stack([K @ A_t for K, A_t in zip(self._grams, A, strict=True)]) + b[:, None]
        return A.reshape(self.size, -1), Z

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        return float(np.vdot(w, other_Z))

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        coef = list(w.reshape(Z.shape))
        views = zip(self._grams, coef, Z, strict=True)
        return coef, [scores.mean(axis=0) - K.mean(axis=0) @ A for K, A, scores in views]
