"""Classifiers as W = X^T A: n x n matrices, any kernel, and no cost that grows with d.

A step solves (K + mu gamma S^-1) A + 1 b^T = S^-1 forces with 1^T A = 0, where S holds each
image's stiffness. S^-1 is taken as diag(a) + v v^T, so the system is one n x n matrix per view
plus, only where the views are tied tightly enough to need it, one for the hub that joins them.
"""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from rmsl_cli.arrays import Array
from rmsl_cli.methods.rmsl.classifier_space import cholesky, stale_images
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.numerics.linalg import cholesky_solve, triangular_solve

# The hub costs about four factorisations. Without it, conjugate gradients must resolve a
# condition number as large as the tightness that `_tied` estimates.
HUB_TIGHTNESS = 100.0
# While the trace of K / a is below this, a alone preconditions well and nothing is factored.
FAINT_KERNEL = 1.0
# An a below this share of the least pivot does not show in the factor.
NEGLIGIBLE = 3e-3
# The share of an image's gap between Z and F by which its Z may be off.
GAP_ERROR = 1e-3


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
            self._border = triangular_solve(self._leading, rows.take(labelled, axis=1))
            self._corner -= self._border.T @ self._border

    def finish(self, a: Array, dtype: type) -> None:
        """Factor the labelled corner."""
        self._trailing = cholesky(self._corner.T.astype(dtype, copy=False), a[self._labelled])

    def solve(self, sides: Array) -> Array:
        """(K + diag(a))^-1 sides."""
        if not len(self._unlabelled):
            return cholesky_solve(self._trailing, sides).astype(np.float64, copy=False)
        solved = np.empty_like(sides)
        head = triangular_solve(self._leading, sides[self._unlabelled])
        tail = cholesky_solve(self._trailing, sides[self._labelled] - self._border.T @ head)
        head -= self._border @ tail.astype(head.dtype)
        solved[self._unlabelled] = triangular_solve(self._leading, head, transposed=True)
        solved[self._labelled] = tail
        return solved

    def least_pivot(self) -> float:
        """The smallest squared pivot, which stands in for the smallest eigenvalue."""
        return float(min(self._leading.diagonal().min(), self._trailing.diagonal().min()) ** 2)

    def leading_inverse(self) -> Array:
        """The lower triangle of the inverse of the unlabelled images' block."""
        (potri,) = get_lapack_funcs(("potri",), (self._leading,))
        self._reach = triangular_solve(self._leading, self._border, transposed=True)
        return potri(self._leading, lower=True)[0]

    def correction(self) -> Array:
        """C such that `leading_inverse` + C^T C is that block of the whole inverse."""
        return triangular_solve(self._trailing, self._reach.T)


class DualSpace:
    """w stacks each view's A. Its columns sum to zero, so that |W|^2 = <A, Z>.

    With `shortcuts`, factorisations and products with K are spared where a dwarfs K or K dwarfs
    a, and Z may differ from K A + b by a small share of each image's gap.
    """

    def __init__(
        self, grams: list[Array], labeled: Array, ridge: float, shortcuts: bool = False
    ) -> None:
        self._grams, self._ridge, self._shortcuts = grams, ridge, shortcuts
        self._groups = np.flatnonzero(~labeled), np.flatnonzero(labeled)
        self.size = len(grams) * len(labeled)
        self._row_means = np.stack([K.mean(axis=0) for K in grams])
        self._diagonals = np.stack([K.diagonal() for K in grams])
        means = self._row_means
        self._spread = self._diagonals - 2 * means + means.mean(axis=1, keepdims=True)
        self._used = np.zeros_like(self._diagonals)
        self._a = np.zeros_like(self._diagonals)
        self._v: Array | None = None
        self._factors: list[_ViewFactor] = []
        self._faint: list[Array] = []
        self._dtype: type = np.float64

    def prepare(self, coupling: Coupling) -> None:
        own = coupling.own_stiffness
        trace = (self._spread * own).sum(axis=1).max() / self._ridge
        if self._shortcuts and trace <= FAINT_KERNEL:
            self._factors, self._v, self._a = [], None, self._ridge / own
            self._used[:] = 0.0
            if not self._faint and self._single_suffices():
                self._faint = [K.astype(np.float32) for K in self._grams]
        elif (stale := stale_images(self._used, own)).any():
            self._faint = []
            self._factor(coupling, stale)
        else:
            return
        m, n = own.shape
        probe = np.random.default_rng(0).standard_normal((m, n, 1))
        sides = np.dstack([np.repeat(np.eye(m)[:, None], n, axis=1), probe])
        self._for_intercepts, A = np.dsplit(self._solve_system(sides, 0.0), [m])
        self._intercept_factor = cholesky(self._for_intercepts.sum(axis=1), 0.0)
        self._multiplied = self._rows_to_multiply(A, probe)

    def _factor(self, coupling: Coupling, stale: Array) -> None:
        own, (unlabelled, labelled) = coupling.own_stiffness, self._groups
        self._used[:, labelled] = own[:, labelled]
        self._a[:, labelled] = self._ridge / own[:, labelled]
        moved = bool(stale[unlabelled].any())
        if moved and self._shortcuts and self._factors and self._v is None:
            moved = self._tied(coupling) or not self._follow(own)
        if (
            not self._factors
            or moved
            or (self._dtype is np.float32 and self._precision(unlabelled) is np.float64)
        ):
            self._factor_unlabelled(coupling)
        self._factored[:, labelled] = self._a[:, labelled]
        for factor, a in zip(self._factors, self._a, strict=True):
            factor.finish(a, self._precision(labelled))
        if self._v is not None:
            parts = zip(self._factors, self._v, strict=True)
            C = np.vstack([(f.correction() * v).astype(self._dtype) for f, v in parts])
            (syrk,) = get_blas_funcs(("syrk",), (C,))
            self._hub = cholesky(syrk(1.0, C.T, 1.0, self._kept_hub, lower=True), 1.0)

    def _follow(self, own: Array) -> bool:
        """Take the unlabelled images' new stiffness into the right-hand side alone, if that does.

        It does where a is too small to matter beside K, both as factored and as it is now.
        """
        rows = self._groups[0]
        floor = NEGLIGIBLE * np.array([[factor.least_pivot()] for factor in self._factors])
        a, factored = self._ridge / own[:, rows], self._factored[:, rows]
        if stale_images(np.maximum(a, floor), np.maximum(factored, floor)).any():
            return False
        self._a[:, rows] = np.where(np.minimum(a, factored) < floor, a, factored)
        self._used[:, rows] = self._ridge / self._a[:, rows]
        return True

    def _rows_to_multiply(self, A: Array, sides: Array) -> Array | slice:
        """The rows of K A that need a product, judged from one solution of the system.

        The others follow from the system itself, as its rounding is far below their gap a A.
        """
        if not self._shortcuts or not self._factors or self._v is not None:
            return slice(None)
        missed = self._products(A, slice(None)) + self._factored[:, :, None] * A - sides
        rounding = np.linalg.norm(missed, axis=1) / np.linalg.norm(A, axis=1)
        rows = np.flatnonzero((rounding > GAP_ERROR * self._a).any(axis=0))
        return rows if 3 * len(rows) < 2 * A.shape[1] else slice(None)

    def _products(self, A: Array, rows: Array | slice) -> Array:
        pairs = zip(self._faint or self._grams, A, strict=True)
        return np.stack([K[rows] @ A_t.astype(K.dtype, copy=False) for K, A_t in pairs])

    def _factor_unlabelled(self, coupling: Coupling) -> None:
        rows = self._groups[0]
        own = self._used[:, rows] = coupling.own_stiffness[:, rows]
        a, v = (part[:, rows] for part in coupling.star)
        tied = self._tied(coupling)
        self._a[:, rows] = self._ridge * a if tied else self._ridge / own
        self._v = np.sqrt(self._ridge) * v if tied else None
        self._factored = self._a.copy()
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

    def _tied(self, coupling: Coupling) -> bool:
        """Whether a move of the classifiers can seem far stiffer when each view is solved alone."""
        rows = self._groups[0]
        own, a, v = (part[:, rows] for part in (coupling.own_stiffness, *coupling.star))
        # The leading direction of a view is taken to hold a tenth of its spread.
        freedom = 0.1 * (self._spread[:, rows] * own).sum(axis=1).max() / self._ridge
        return bool(min(freedom, (own * (a + v**2)).max(initial=0.0)) > HUB_TIGHTNESS)

    def _precision(self, rows: Array) -> type:
        """Single precision for these images' block, unless the stiffest image would feel it."""
        relative = self._a / np.maximum(self._diagonals.max(axis=1, keepdims=True), 1e-100)
        margin = relative[:, rows].min(initial=np.inf) * relative.min() / relative.shape[1]
        in_range = self._a.min() > 1e-15 and max(self._a.max(), self._diagonals.max()) < 1e15
        return np.float32 if in_range and margin > 1e-13 else np.float64

    def _single_suffices(self) -> bool:
        """Whether K and A are in range, and no common offset in K drowns what varies."""
        top = self._diagonals.max(axis=1)
        in_range = top.min() > 1e-10 and self._a.max() < 1e15
        return bool(in_range and (top < 100 * self._spread.mean(axis=1)).all())

    def _solve_system(self, sides: Array, on_hub: Array | float) -> Array:
        """The solution for the right-hand side `sides` + v `on_hub`, without the intercepts."""
        if not self._factors:
            return sides / self._a[:, :, None]
        solved = np.stack([f.solve(x) for f, x in zip(self._factors, sides, strict=True)])
        if self._v is None:
            return solved
        rows, v = self._groups[0], self._v[:, :, None]
        sides = np.zeros_like(sides)
        sides[:, rows] = v * cholesky_solve(self._hub, on_hub - (v * solved[:, rows]).sum(axis=0))
        return solved + np.stack([f.solve(x) for f, x in zip(self._factors, sides, strict=True)])

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        forces = (on_Z + on_w.reshape(on_Z.shape)) / self._ridge
        on_hub = 0.0
        if self._v is not None:
            on_hub = (self._v[:, :, None] * forces[:, self._groups[0]]).sum(axis=0)
        sides = self._a[:, :, None] * forces
        A = self._solve_system(sides, on_hub)
        b = cholesky_solve(self._intercept_factor, A.sum(axis=1))
        A -= self._for_intercepts @ b
        A -= A.mean(axis=1, keepdims=True)
        Z, rows = sides, self._multiplied
        if not isinstance(rows, slice):
            Z -= self._factored[:, :, None] * A
        Z[:, rows] = self._products(A, rows) + b[:, None]
        return A.reshape(self.size, -1), Z

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        return float(np.vdot(w, other_Z))

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        coef = list(w.reshape(Z.shape).copy())
        views = zip(self._row_means, coef, Z, strict=True)
        return coef, [scores.mean(axis=0) - means @ A for means, A, scores in views]
