"""RMSL's objective (Eq. 5), and the weights of the quadratic that bounds it (Eqs. 6 to 8).

Equation numbers are the RMSL paper's. Here rows are images, so our X is the paper's X^T. With n
training images, c classes and m views t, the objective is

    sum_t [ tr F_t^T L_t F_t + tr (F_t - Y)^T U (F_t - Y) + mu |Z_t - F_t|_2,p + rho |W_t|^2 ]
        + lambda sum_{t<s} |F_t - F_s|_2,q

    symbol    in the code   shape    meaning
    X_t       views[t]      n x d    the view's features
    Y         Y             n x c    the labels: 1, -1, and rows of 0 for unlabelled images
    F_t       F[t]          n x c    the label scores, which the graph smooths
    W_t, b_t                d x c    the view's linear classifier, and its c intercepts
    Z_t       Z[t]          n x c    that classifier's scores, X_t W_t + 1 b_t^T
    L_t       laplacians[t] n x n    the Laplacian of the view's neighbour graph (Eq. 1)
    U         U             n        a diagonal: 1e10 for a labelled image, else 1
    rho       ridge                  mu gamma
    lambda    lam

|R|_2,p is the sum over R's rows r of (|r|^2 + eps)^(p/2). That is Eq. 4, smoothed by eps. The
matrices under these norms, Z_t - F_t and F_t - F_s, are called gaps.

For p <= 2 a row's term is concave in |r|^2, so it lies below its tangent at the present point. The
tangent's slope is the row's entry in the diagonal matrix of Eq. 7,

    D_t = (p / 2) (|r|^2 + eps)^(p/2 - 1),

and D_ts of Eq. 8 is the same with q. `weights` stacks mu D_t for each view, then lambda D_ts for
each pair, with one column for each image.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse

from rmsl_cli.numerics.graph import label_weights
from rmsl_cli.utils.arrays import Array


def row_dots(a: Array, b: Array) -> Array:
    """Inner products along the last axis."""
    return np.einsum("...j,...j->...", a, b)


@dataclass(frozen=True)
class Solution:
    """A solver's result. `coef`, `intercept` and `label_scores` have each view's W, b and F.

    The solvers that work with n x n matrices give A in place of W, where W = X^T A.
    """

    coef: list[Array]
    intercept: list[Array]
    label_scores: list[Array]
    objective: list[float]
    converged: bool


@dataclass(frozen=True)
class Problem:
    """Everything in Eq. 5 but the features. The module's docstring has the symbols."""

    laplacians: list[sparse.csr_array]
    Y: Array
    labeled: Array
    mu: float
    gamma: float
    lam: float
    p: float
    q: float
    eps: float

    @property
    def n_views(self) -> int:
        """The number of views, m."""
        return len(self.laplacians)

    @property
    def ridge(self) -> float:
        """The factor of |W|^2."""
        return self.mu * self.gamma

    @property
    def convex(self) -> bool:
        """Whether there is one minimum, so that a solver may take any way to it."""
        return min(self.p, self.q) >= 1

    @cached_property
    def U(self) -> Array:
        """The diagonal of the decision rule matrix."""
        return label_weights(self.labeled)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The pairs of views (t, s) with t < s, in the order of their gaps."""
        return list(combinations(range(self.n_views), 2))

    @cached_property
    def _factors(self) -> Array:
        """A column with mu or lambda for each gap."""
        return np.repeat([self.mu, self.lam], [self.n_views, len(self.pairs)])[:, None]

    @cached_property
    def _half_powers(self) -> Array:
        """A column with p / 2 or q / 2 for each gap."""
        return np.repeat([self.p / 2, self.q / 2], [self.n_views, len(self.pairs)])[:, None]

    def gaps(self, F: Array, Z: Array) -> Array:
        """Z_t - F_t for each view, then F_t - F_s for each pair, stacked."""
        gaps = np.empty((self.n_views + len(self.pairs), *F.shape[1:]))
        np.subtract(Z, F, out=gaps[: self.n_views])
        for gap, (t, s) in zip(gaps[self.n_views :], self.pairs, strict=True):
            np.subtract(F[t], F[s], out=gap)
        return gaps

    def smoothness(self, F: Array) -> Array:
        """L_t F_t for each view."""
        return np.stack([L @ scores for L, scores in zip(self.laplacians, F, strict=True)])

    def robust_terms(self, sq_gaps: Array) -> tuple[float, Array]:
        """The sum of the l2,p and l2,q terms, and the weights, from the gaps' squared row norms."""
        smoothed = sq_gaps + self.eps
        terms = self._factors * smoothed**self._half_powers
        return float(terms.sum()), self._half_powers * terms / smoothed

    def unit_weights(self) -> Array:
        """The weights of p = q = 2."""
        return np.repeat(self._factors, len(self.Y), axis=1).astype(np.float64)

    def evaluate(
        self, F: Array, Z: Array, sq_norm_of_W: float, LF: Array | None = None
    ) -> tuple[float, Array]:
        """The smoothed objective, and the weights of the quadratic bound that touches it here.

        `LF` is `smoothness(F)`, if the caller has it.
        """
        LF = self.smoothness(F) if LF is None else LF
        gaps = self.gaps(F, Z)
        misfit = F - self.Y
        robust, weights = self.robust_terms(row_dots(gaps, gaps))
        labels = np.vdot(F, LF) + (row_dots(misfit, misfit) @ self.U).sum()
        return float(labels + self.ridge * sq_norm_of_W + robust), weights
