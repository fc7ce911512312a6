"""Classifiers as W = X^T A: n x n matrices, any kernel, and no cost that grows with d.

A step solves (K + mu gamma S^-1) A + 1 b^T = S^-1 forces with 1^T A = 0, where S holds each
image's stiffness. S^-1 is taken as diag(a) + v v^T, so the system is one n x n matrix per view
plus, only where the views are tied tightly enough to need it, one for the hub that joins them.
"""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from rmsl_cli.arrays import Array
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.space import cholesky, stale_images

# The hub costs about four factorisations. Without it, conjugate gradients must resolve a
# condition number of about `_tightness`.
HUB_TIGHTNESS = 100.0


def _triangular_solve(factor: Array, sides: Array, transposed: bool = False) -> Array:
    (trsm,) = get_blas_funcs(("trsm",), (factor,))
    # Solving from the right takes row-major sides as they are.
    rows = sides.astype(factor.dtype, order="C").T
    return trsm(1.0, factor, rows, side=1, lower=True, trans_a=not transposed, overwrite_b=True).T


def _cholesky_solve(factor: Array, sides: Array) -> Array:
    return _triangular_solve(factor, _triangular_solve(factor, sides), transposed=True)


class _ViewFactor:
    """Cholesky's factor of K + diag(a) with the labelled images last.

    Their weights move most, and this order lets their corner be factored again alone.
    """

    def __init__(self, K: Array, groups: tuple[Array, Array], a: Array, dtype: type) -> None:
        self._unlabelled, self._labelled = unlabelled, labelled = groups
        self._corner = K[labelled].take(labelled, axis=1)
        if len(unlabelled):
            rows: Array = K[unlabelled].astype(dtype, copy=False)
            self._leading = cholesky(rows.take(unlabelled, axis=1).T, a[unlabelled])
            self._border = _triangular_solve(self._leading, rows.take(labelled, axis=1))
            self._corner -= self._border.T @ self._border

    def finish(self, a: Array, dtype: type) -> None:
        """Factor the labelled corner."""
        self._trailing = cholesky(self._corner.T.astype(dtype, copy=False), a[self._labelled])

    def solve(self, sides: Array) -> Array:
        """(K + diag(a))^-1 sides."""
        if not len(self._unlabelled):
            return _cholesky_solve(self._trailing, sides).astype(np.float64, copy=False)
        solved = np.empty_like(sides)
        head = _triangular_solve(self._leading, sides[self._unlabelled])
        tail = _cholesky_solve(self._trailing, sides[self._labelled] - self._border.T @ head)
        head -= self._border @ tail.astype(head.dtype)
        solved[self._unlabelled] = _triangular_solve(self._leading, head, transposed=True)
        solved[self._labelled] = tail
        return solved

    def leading_inverse(self) -> Array:
        """The lower triangle of the inverse of the unlabelled images' block."""
        (potri,) = get_lapack_funcs(("potri",), (self._leading,))
        self._reach = _triangular_solve(self._leading, self._border, transposed=True)
        return potri(self._leading, lower=True)[0]

    def correction(self) -> Array:
        """C such that `leading_inverse` + C^T C is that block of the whole inverse."""
        return _triangular_solve(self._trailing, self._reach.T)


class DualSpace:
    """w stacks each view's A. Its columns sum to zero, so that |W|^2 = <A, Z>."""

    def __init__(self, grams: list[Array], labeled: Array, ridge: float) -> None:
        self._grams, self._ridge = grams, ridge
        self._groups = np.flatnonzero(~labeled), np.flatnonzero(labeled)
        self.size = len(grams) * len(labeled)
        self._row_means = np.stack([K.mean(axis=0) for K in grams])
        self._diagonals = np.stack([K.diagonal() for K in grams])
        self._used = np.zeros_like(self._diagonals)
        self._a = np.zeros_like(self._diagonals)
        self._v: Array | None = None
        self._factors: list[_ViewFactor] = []
        self._dtype: type = np.float64

    def prepare(self, coupling: Coupling) -> None:
        own, (unlabelled, labelled) = coupling.own_stiffness, self._groups
        stale = stale_images(self._used, own)
        if not stale.any():
            return
        self._used[:, labelled] = own[:, labelled]
        self._a[:, labelled] = self._ridge / own[:, labelled]
        if (
            not self._factors
            or stale[unlabelled].any()
            or (self._dtype is np.float32 and self._precision(unlabelled) is np.float64)
        ):
            self._factor_unlabelled(coupling)
        for factor, a in zip(self._factors, self._a, strict=True):
            factor.finish(a, self._precision(labelled))
        if self._v is not None:
            parts = zip(self._factors, self._v, strict=True)
            C = np.vstack([(f.correction() * v).astype(self._dtype) for f, v in parts])
            (syrk,) = get_blas_funcs(("syrk",), (C,))
            self._hub = cholesky(syrk(1.0, C.T, 1.0, self._kept_hub, lower=True), 1.0)
        m, n = own.shape
        self._for_intercepts = self._solve_system(np.repeat(np.eye(m)[:, None], n, axis=1), 0.0)
        self._intercept_factor = cholesky(self._for_intercepts.sum(axis=1), 0.0)

    def _factor_unlabelled(self, coupling: Coupling) -> None:
        rows = self._groups[0]
        own = self._used[:, rows] = coupling.own_stiffness[:, rows]
        a, v = (part[:, rows] for part in coupling.star)
        tied = self._tightness(own, a + v**2) > HUB_TIGHTNESS
        self._a[:, rows] = self._ridge * a if tied else self._ridge / own
        self._v = np.sqrt(self._ridge) * v if tied else None
        self._dtype = self._precision(rows)
        self._factors.clear()
        for K, a_t in zip(self._grams, self._a, strict=True):
            self._factors.append(_ViewFactor(K, self._groups, a_t, self._dtype))
        if self._v is not None:
            self._kept_hub: Array = np.zeros((len(rows), len(rows)), self._dtype, order="F")
            for factor, v_t in zip(self._factors, self._v.astype(self._dtype), strict=True):
                inverse = factor.leading_inverse()
                inverse *= v_t
                inverse *= v_t[:, None]
                self._kept_hub += inverse

    def _tightness(self, own: Array, compliance: Array) -> float:
        """How much stiffer a move of the classifiers can seem when each view is solved alone."""
        if not own.size:
            return 1.0
        means = self._row_means
        spread = self._diagonals - 2 * means + means.mean(axis=1, keepdims=True)
        # The leading direction of a view is taken to hold a tenth of its spread.
        freedom = 0.1 * (spread[:, self._groups[0]] * own).sum(axis=1).max() / self._ridge
        return min(freedom, (own * compliance).max())

    def _precision(self, rows: Array) -> type:
        """Single precision for these images' block, unless the stiffest image would feel it."""
        relative = self._a / np.maximum(self._diagonals.max(axis=1, keepdims=True), 1e-100)
        margin = relative[:, rows].min(initial=np.inf) * relative.min() / relative.shape[1]
        in_range = self._a.min() > 1e-15 and max(self._a.max(), self._diagonals.max()) < 1e15
        return np.float32 if in_range and margin > 1e-13 else np.float64

    def _solve_system(self, sides: Array, on_hub: Array | float) -> Array:
        """The solution for the right-hand side `sides` + v `on_hub`, without the intercepts."""
        solved = np.stack([f.solve(x) for f, x in zip(self._factors, sides, strict=True)])
        if self._v is None:
            return solved
        rows, v = self._groups[0], self._v[:, :, None]
        sides = np.zeros_like(sides)
        sides[:, rows] = v * _cholesky_solve(self._hub, on_hub - (v * solved[:, rows]).sum(axis=0))
        return solved + np.stack([f.solve(x) for f, x in zip(self._factors, sides, strict=True)])

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        forces = (on_Z + on_w.reshape(on_Z.shape)) / self._ridge
        on_hub = 0.0
        if self._v is not None:
            on_hub = (self._v[:, :, None] * forces[:, self._groups[0]]).sum(axis=0)
        A = self._solve_system(self._a[:, :, None] * forces, on_hub)
        b = _cholesky_solve(self._intercept_factor, A.sum(axis=1))
        A -= self._for_intercepts @ b
        A -= A.mean(axis=1, keepdims=True)
        Z = np.stack([K @ A_t for K, A_t in zip(self._grams, A, strict=True)]) + b[:, None]
        return A.reshape(self.size, -1), Z

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        return float(np.vdot(w, other_Z))

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        coef = list(w.reshape(Z.shape).copy())
        views = zip(self._row_means, coef, Z, strict=True)
        return coef, [scores.mean(axis=0) - means @ A for means, A, scores in views]
