"""The dual form of the classifiers: W = X^T A, with one n x n matrix for each view.

Given K = X X^T, its cost does not grow with the number of features, and any kernel can stand in for
K. The symbols are those of `objective`. Read `joint` and `coupling` first: this module solves
`joint`'s regression (3), so its W, b and Z are a step. (4) to (6) are ours, not the paper's.

The dual system
---------------
Every W is stored as its A. The gradient in W is stored likewise: `on_w` is n x c in each view, and
stands for X^T on_w. With Z = X W + 1 b^T in each view, regression (3) therefore minimises

    <Z, S Z> / 2 + rho |W|^2 / 2 - <r, Z> - <X^T on_w, W>.

Setting the derivatives in W and in b to zero gives

    rho W = X^T (r + on_w - S Z),        1^T (r - S Z) = 0.

So W = X^T A, with rho A = r + on_w - S Z. The columns of A sum to zero if those of on_w do. That
holds by induction: the fit starts at A = 0, and on_w is always a combination of earlier A's. Put
Z = K A + 1 b^T into the equation for A, and multiply by S^-1:

    (K + rho S^-1) A + 1 b^T = rho S^-1 h,        1^T A = 0,        h = (r + on_w) / rho.     (4)

This is kernel ridge regression with a free bias, in which rho S^-1 is each image's noise. K joins
the images of one view, and S^-1 the views of one image, so (4) has m n unknowns for each class.

One system for each view
------------------------
(4) only preconditions, so S may be approximated: that costs steps, and does not move the minimum.
For each image, rho S^-1 is taken as diag(a) + v v^T, in one of two ways.

- Usually a_t = rho / S_tt and v = 0. Then (4) falls apart into one system for each view, with the
  matrix B_t = K_t + diag(a_t). `_ViewFactor` holds its Cholesky factor.
- With a large lambda, moving one view alone is much stiffer than moving all together, and S_tt
  misjudges the common move. `Coupling.star` then approximates S^-1 by tying each view to one extra
  node, the hub, instead of to the other views. Its a is multiplied by rho, and its v by sqrt(rho).
  Labelled images keep the first form, as U holds their F in place whatever the other views do.

With the hub, the matrix is M = B + V V^T. B is block diagonal in the B_t, and V stacks the
diag(v_t), with a column for each unlabelled image. By the Woodbury identity,

    M^-1 (x + V y) = B^-1 x + B^-1 V H^-1 (y - V^T B^-1 x),        H = I + V^T B^-1 V.        (5)

So the hub costs one more factorisation, of H. The right side of (4) has x = a h and y = V^T h.

The intercepts
--------------
Let E have a column for each view, with ones in that view's rows. If A_0 solves (4) at b = 0, then
A = A_0 - M^-1 E b, and the constraint E^T A = 0 is an m x m system for b:

    (E^T M^-1 E) b = E^T A_0.                                                                 (6)

    symbol        in the code            shape
    K_t           _grams[t]              n x n
    rho           _ridge
    A             w, A                   m n x c, or m x n x c
    r             on_Z, in `solve`       m x n x c
    S_tt          stiffness              m x n
    a             _a                     m x n
    v             _v                     m x unlabelled, or None without the hub
    B_t           _factors[t]            Cholesky factor
    H             _hub_factor            Cholesky factor
    M^-1 E        _for_intercepts        m x n x m
    E^T M^-1 E    _intercept_factor      Cholesky factor

Saving work
-----------
The factors are kept until an image's S_tt has grown or shrunk by a factor above `stale`. If only
labelled images have changed, only their corner of each B_t is factored again, along with any H.
A convex problem has one minimum whatever the way to it. There, unless `tol` is below the
estimator's `SHORTCUT_TOL`, `shortcuts` allows three more savings. So it does in any rough fit:

- Where K is faint beside a, it is left out of M, and nothing is factored (`_drop_kernel`).
- Where a is negligible beside K, a new a needs no new factor (`_reuse_factors`).
- Without the hub, Z can be read off (4) as a h - a A, which spares K A (`_rows_to_multiply`). The
  second a is the one inside the factors, `_factored_a`.

A rough fit keeps its factors for longer. It also tries single precision however small a is, and
goes back to double if the pivots show that K is nearly singular.
"""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from rmsl_cli.methods.rmsl.classifier_space import (
    MAX_LIFT,
    ROUGH_STALE,
    STALE,
    cholesky,
    stale_images,
)
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.numerics.linalg import cholesky_of_new, cholesky_solve, triangular_solve
from rmsl_cli.utils.arrays import Array, submatrix

# The hub costs about four factorisations. It is used once conjugate gradients would otherwise face
# a condition number above this.
HUB_TIGHTNESS = 100.0
# K is faint while the trace of the centred K, over a, is at most this in every view.
FAINT_KERNEL = 1.0
# An a is negligible below this share of the factor's least pivot.
NEGLIGIBLE = 3e-3
# A Z that is read off the system may be wrong by this share of the image's a A.
GAP_ERROR = 1e-3
# Single precision ends near 1e38 and 1e-38, so it holds the product of two numbers in this range.
_SMALLEST_SINGLE = 1e-15
_LARGEST_SINGLE = 1e15
# Single precision rounds by 1e-7. The margin in `_precision` is a square, and must stay above ten
# times the square of that.
_LEAST_MARGIN = 1e-13
# A rough fit keeps single precision while no pivot is below this share of K's diagonal.
_SOUND_PIVOT = 1e-3

_ALL_ROWS = slice(None)


class _ViewFactor:
    """The Cholesky factor of one view's B = K + diag(a), with the labelled images last.

    With u for the unlabelled images and l for the labelled ones, the factor is

        [ leading    0        ]        leading leading^T   = B_uu
        [ border^T   trailing ]        border              = leading^-1 K_ul
                                       trailing trailing^T = B_ll - border^T border

    The labelled images' weights change most, and in this order they change `trailing` alone.
    `factor_labeled` must be called before the factor is used.
    """

    def __init__(self, K: Array, unlabeled: Array, labeled: Array, a: Array, dtype: type) -> None:
        self._unlabeled = unlabeled
        self._labeled = labeled
        # The Schur complement of B_uu, still without the labelled images' a.
        self._corner = K[labeled].take(labeled, axis=1)
        if len(unlabeled):
            self._leading = cholesky_of_new(
                lambda: submatrix(K, unlabeled, unlabeled, dtype).T, a[unlabeled], MAX_LIFT
            )
            self._border = triangular_solve(self._leading, submatrix(K, unlabeled, labeled, dtype))
            self._corner -= self._border.T @ self._border

    def factor_labeled(self, a: Array, dtype: type) -> None:
        """Make `trailing` for this a."""
        self._trailing = cholesky(self._corner.T.astype(dtype, copy=False), a[self._labeled])

    def solve(self, sides: Array) -> Array:
        """B^-1 sides, by forward and backward substitution."""
        if not len(self._unlabeled):
            return cholesky_solve(self._trailing, sides).astype(np.float64, copy=False)
        solved = np.empty_like(sides)
        head = triangular_solve(self._leading, sides[self._unlabeled])
        tail = cholesky_solve(self._trailing, sides[self._labeled] - self._border.T @ head)
        head -= self._border @ tail.astype(head.dtype)
        solved[self._unlabeled] = triangular_solve(self._leading, head, transposed=True)
        solved[self._labeled] = tail
        return solved

    def least_pivot(self) -> float:
        """The factor's smallest diagonal entry, squared. It stands in for B's least eigenvalue."""
        blocks = [self._leading, self._trailing] if len(self._unlabeled) else [self._trailing]
        return float(min(block.diagonal().min() for block in blocks) ** 2)

    def leading_inverse(self) -> Array:
        """The lower triangle of B_uu^-1. This also prepares `correction`."""
        (potri,) = get_lapack_funcs(("potri",), (self._leading,))
        # B_uu^-1 K_ul
        self._solved_border = triangular_solve(self._leading, self._border, transposed=True)
        inverse, _ = potri(self._leading, lower=True)
        return inverse

    def correction(self) -> Array:
        """C such that the unlabelled images' block of B^-1 is B_uu^-1 + C^T C."""
        return triangular_solve(self._trailing, self._solved_border.T)


class DualSpace:
    """The `Space` in which w stacks each view's A. The module's docstring derives it.

    Parameters
    ----------
    grams : list of arrays of shape (n, n)
        Each view's K: its Gram matrix X X^T, or any kernel matrix.
    labeled : array of bool of shape (n,)
        The labelled images.
    ridge : float
        rho = mu gamma.
    shortcuts : bool, default=False
        Allow the three savings. Z may then differ a little from K A + 1 b^T.
    is_rough : bool, default=False
        Allow the savings of a rough fit.
    """

    def __init__(
        self,
        grams: list[Array],
        labeled: Array,
        ridge: float,
        shortcuts: bool = False,
        is_rough: bool = False,
    ) -> None:
        self.size = len(grams) * len(labeled)
        self._grams = grams
        self._ridge = ridge
        self._shortcuts = shortcuts
        self._stale = ROUGH_STALE if is_rough else STALE
        self._tries_single = is_rough
        self._unlabeled = np.flatnonzero(~labeled)
        self._labeled = np.flatnonzero(labeled)

        self._row_means = np.stack([K.mean(axis=0) for K in grams])
        self._diagonals = np.stack([K.diagonal() for K in grams])
        overall_means = self._row_means.mean(axis=1, keepdims=True)
        # The diagonal of the centred K: each image's squared distance from the view's mean.
        self._centred_diagonals = self._diagonals - 2 * self._row_means + overall_means

        self._a = np.zeros_like(self._diagonals)
        self._v: Array | None = None
        # Empty while K is faint.
        self._factors: list[_ViewFactor] = []
        self._factor_dtype: type = np.float64
        # The a inside the factors. It differs from `_a` only after `_reuse_factors`.
        self._factored_a = self._a.copy()
        # The S_tt that `_a` stands for. Zeros make every image stale.
        self._known_stiffness = np.zeros_like(self._diagonals)
        # Copies of K in single precision, for the products while K is faint.
        self._single_grams: list[Array] = []

    def prepare(self, coupling: Coupling) -> None:
        """Bring the factors of M near enough to the weights in `coupling`."""
        stiffness = coupling.own_stiffness
        trace = (self._centred_diagonals * stiffness).sum(axis=1).max() / self._ridge
        if self._shortcuts and trace <= FAINT_KERNEL:
            self._drop_kernel(stiffness)
        else:
            stale = stale_images(self._known_stiffness, stiffness, self._stale)
            if not stale.any():
                return
            self._single_grams = []
            self._factor(coupling, stale)

        # One solve serves the m columns of E, and a random probe that measures the rounding.
        m, n = stiffness.shape
        E = np.repeat(np.eye(m)[:, None], n, axis=1)
        probe = np.random.default_rng(0).standard_normal((m, n, 1))
        solved = self._solve_system(np.dstack([E, probe]), 0.0)
        self._for_intercepts, solved_probe = np.dsplit(solved, [m])
        self._intercept_factor = cholesky(self._for_intercepts.sum(axis=1), 0.0)
        self._multiplied_rows = self._rows_to_multiply(solved_probe, probe)

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        """The A of (4), stacked as w, and its scores Z."""
        h = (on_Z + on_w.reshape(on_Z.shape)) / self._ridge
        x = self._a[:, :, None] * h
        y = 0.0
        if self._v is not None:
            y = (self._v[:, :, None] * h[:, self._unlabeled]).sum(axis=0)
        A = self._solve_system(x, y)

        # Solve (6). `inner` relies on 1^T A = 0, so what rounding has left is taken out too.
        b = cholesky_solve(self._intercept_factor, A.sum(axis=1))
        A -= self._for_intercepts @ b
        A -= A.mean(axis=1, keepdims=True)

        # Z takes over x's memory. Without the hub, (4) says that K A + 1 b^T = x - a A.
        Z = x
        rows = self._multiplied_rows
        if rows is not _ALL_ROWS:
            Z -= self._factored_a[:, :, None] * A
        Z[:, rows] = self._products(A, rows) + b[:, None]
        return A.reshape(self.size, -1), Z

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        """<W, W'> = <A, K A'> = <A, Z'>, since 1^T A = 0 cancels the intercepts in Z'."""
        return float(np.vdot(w, other_Z))

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        """Each view's A, and its b: the mean row of Z - K A."""
        coef = list(w.reshape(Z.shape).copy())
        views = zip(self._row_means, coef, Z, strict=True)
        return coef, [scores.mean(axis=0) - means @ A for means, A, scores in views]

    def _solve_system(self, x: Array, y: Array | float) -> Array:
        """M^-1 (x + V y), by (5)."""
        if not self._factors:
            return x / self._a[:, :, None]
        solved = self._solve_each_view(x)
        if self._v is None:
            return solved
        rows = self._unlabeled
        v = self._v[:, :, None]
        at_hub = cholesky_solve(self._hub_factor, y - (v * solved[:, rows]).sum(axis=0))
        from_hub = np.zeros_like(x)
        from_hub[:, rows] = v * at_hub
        return solved + self._solve_each_view(from_hub)

    def _solve_each_view(self, sides: Array) -> Array:
        """B^-1 sides."""
        pairs = zip(self._factors, sides, strict=True)
        return np.stack([factor.solve(side) for factor, side in pairs])

    def _products(self, A: Array, rows: Array | slice) -> Array:
        """Some rows of each view's K A."""
        pairs = zip(self._single_grams or self._grams, A, strict=True)
        # BLAS is quicker with the few columns of A on the left.
        return np.stack([(np.array(A_t.T, K.dtype, order="C") @ K[rows].T).T for K, A_t in pairs])

    def _factor(self, coupling: Coupling, stale: Array) -> None:
        """Factor the labelled corners and the hub again, and the rest only if it must be."""
        labeled = self._labeled
        stiffness = coupling.own_stiffness[:, labeled]
        self._known_stiffness[:, labeled] = stiffness
        self._a[:, labeled] = self._ridge / stiffness

        is_current = bool(self._factors) and not stale[self._unlabeled].any()
        if self._factors and not is_current:
            is_current = self._reuse_factors(coupling)
        if not is_current or self._factors_are_too_coarse():
            self._factor_unlabeled(coupling)

        self._factored_a[:, labeled] = self._a[:, labeled]
        for factor, a_t in zip(self._factors, self._a, strict=True):
            factor.factor_labeled(a_t, self._precision(labeled))
        if self._tries_single and not self._pivots_are_sound():
            self._tries_single = False
            self._factor(coupling, np.zeros_like(stale))
        elif self._v is not None:
            self._factor_hub(self._v)

    def _pivots_are_sound(self) -> bool:
        pivots = np.array([factor.least_pivot() for factor in self._factors])
        return bool((pivots > _SOUND_PIVOT * self._diagonals.max(axis=1)).all())

    def _factor_unlabeled(self, coupling: Coupling) -> None:
        """Choose the unlabelled images' a and v, and factor their block of each view."""
        rows = self._unlabeled
        stiffness = coupling.own_stiffness[:, rows]
        self._known_stiffness[:, rows] = stiffness
        if self._needs_hub(coupling):
            a, v = coupling.star
            self._a[:, rows] = self._ridge * a[:, rows]
            self._v = np.sqrt(self._ridge) * v[:, rows]
        else:
            self._a[:, rows] = self._ridge / stiffness
            self._v = None
        self._factored_a = self._a.copy()
        self._factor_dtype = dtype = self._precision(rows)
        # The old factors go first, as the new ones need their memory.
        self._factors.clear()
        for K, a_t in zip(self._grams, self._a, strict=True):
            self._factors.append(_ViewFactor(K, rows, self._labeled, a_t, dtype))
        if self._v is None:
            return

        # The part of H that no labelled image changes: the sum of diag(v_t) B_uu^-1 diag(v_t).
        self._hub_base: Array = np.zeros((len(rows), len(rows)), dtype, order="F")
        for factor, v_t in zip(self._factors, self._v.astype(dtype), strict=True):
            inverse = factor.leading_inverse()
            inverse *= v_t
            inverse *= v_t[:, None]
            self._hub_base += inverse

    def _factor_hub(self, v: Array) -> None:
        """Factor H = I + `_hub_base` + C^T C, where C stacks each view's correction times v_t."""
        pairs = zip(self._factors, v, strict=True)
        C = np.vstack(
            [(factor.correction() * v_t).astype(self._factor_dtype) for factor, v_t in pairs]
        )
        (syrk,) = get_blas_funcs(("syrk",), (C,))
        self._hub_factor = cholesky(syrk(1.0, C.T, 1.0, self._hub_base, lower=True), 1.0)

    def _needs_hub(self, coupling: Coupling) -> bool:
        """Whether v = 0 would leave conjugate gradients a large condition number.

        That takes both tight ties, and a ridge that is too weak to hide them.
        """
        rows = self._unlabeled
        stiffness = coupling.own_stiffness[:, rows]
        a, v = (part[:, rows] for part in coupling.star)
        # S_tt (S^-1)_tt: how much stiffer a view is when the others are held than when they follow.
        tightness = (stiffness * (a + v**2)).max(initial=0.0)
        # The largest eigenvalue of K / a, which is taken to be a tenth of the trace.
        traces = (self._centred_diagonals[:, rows] * stiffness).sum(axis=1)
        data_over_ridge = 0.1 * traces.max() / self._ridge
        return bool(min(data_over_ridge, tightness) > HUB_TIGHTNESS)

    def _precision(self, rows: Array) -> type:
        """The type for these images' block of the factors: single, where its rounding is safe.

        The rounding grows as a gets small beside K, and the image with the least a feels it most.
        """
        relative = self._a / np.maximum(self._diagonals.max(axis=1, keepdims=True), 1e-100)
        n = relative.shape[1]
        margin = relative[:, rows].min(initial=np.inf) * relative.min() / n
        largest = max(self._a.max(), self._diagonals.max())
        in_range = self._a.min() > _SMALLEST_SINGLE and largest < _LARGEST_SINGLE
        return (
            np.float32
            if in_range and (self._tries_single or margin > _LEAST_MARGIN)
            else np.float64
        )

    def _factors_are_too_coarse(self) -> bool:
        """Whether the factors are in single precision, and the present a needs double."""
        return self._factor_dtype is np.float32 and self._precision(self._unlabeled) is np.float64

    def _drop_kernel(self, stiffness: Array) -> None:
        """Take M as diag(a). K is then needed only for Z, and single precision may do for that."""
        self._factors = []
        self._v = None
        self._a = self._ridge / stiffness
        self._known_stiffness[:] = 0.0
        if self._single_grams:
            return
        largest = self._diagonals.max(axis=1)
        in_range = largest.min() > 1e-10 and self._a.max() < _LARGEST_SINGLE
        # Features far from the origin add a constant to K, which would drown what varies.
        has_small_offset = (largest < 100 * self._centred_diagonals.mean(axis=1)).all()
        if in_range and has_small_offset:
            self._single_grams = [K.astype(np.float32) for K in self._grams]

    def _reuse_factors(self, coupling: Coupling) -> bool:
        """Try to keep the factors although unlabelled images are stale; return whether it worked.

        A negligible a does not show in K + diag(a), so its new value is needed only on the right
        of (4). The factors can stay if no image is stale once every a is raised to that level.
        """
        if not self._shortcuts or self._v is not None or self._needs_hub(coupling):
            return False
        rows = self._unlabeled
        negligible = NEGLIGIBLE * np.array([[factor.least_pivot()] for factor in self._factors])
        new = self._ridge / coupling.own_stiffness[:, rows]
        old = self._factored_a[:, rows]
        if stale_images(
            np.maximum(new, negligible), np.maximum(old, negligible), self._stale
        ).any():
            return False
        self._a[:, rows] = np.where(np.minimum(new, old) < negligible, new, old)
        self._known_stiffness[:, rows] = self._ridge / self._a[:, rows]
        return True

    def _rows_to_multiply(self, A: Array, x: Array) -> Array | slice:
        """The images whose Z needs the product K A, judged from one solution A = M^-1 x.

        Reading Z off the system makes it wrong by the solve's residual. That is harmless for an
        image if it is far below the image's a A.
        """
        if not self._shortcuts or not self._factors or self._v is not None:
            return _ALL_ROWS
        residual = self._products(A, _ALL_ROWS) + self._factored_a[:, :, None] * A - x
        rounding = np.linalg.norm(residual, axis=1) / np.linalg.norm(A, axis=1)
        rows = np.flatnonzero((rounding > GAP_ERROR * self._a).any(axis=0))
        # Picking rows of K copies them, so from two thirds on the whole product is taken.
        n = A.shape[1]
        return rows if 3 * len(rows) < 2 * n else _ALL_ROWS
