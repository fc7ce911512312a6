"""SFSS's loss, and the ridge regressions on it that `splitting` asks for at every step.

    loss(W) = min over b of tr E^T C^-1 E,    E = T - XW - 1b^T

A ridge regression is drawn toward a given M, and has one eta for each feature that it may use:

    minimise  loss(W) + sum_a |W_a - M_a|^2 / eta_a

Its solution is W = M + diag(eta) V, where V = X^T C^-1 E is the loss's pull on W. M and W are both
given in units of sqrt(eta), in which every feature has the same penalty. A constant column is of
no use, so the features are the view's other columns, and are numbered among themselves.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import get_blas_funcs

from rmsl_cli.errors import NotApplicable
from rmsl_cli.numerics.linalg import (
    centred_diagonal,
    cholesky,
    cholesky_solve,
    solve_with_bias,
    triangular_solve,
)
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import SMALL_CACHED_BYTES, Array, row_blocks

# The dual system's solution may miss its right-hand side by this share, times sqrt(tol).
SOLVE_ERROR = 0.1


class RidgeSolution(NamedTuple):
    """W - M in units of sqrt(eta), the intercept for centred features, and <C^-1 E, T>."""

    push: Array
    intercept: Array
    fit: float


class FactoredRidge(Protocol):
    """A factored ridge regression on some features. It computes in the type `dtype`."""

    dtype: type

    def solve(self, M: Array) -> RidgeSolution:
        """The regression that is drawn toward M."""

    def pulls(self) -> Array:
        """V of the last solution, for all features."""


@dataclass
class WeightedRegression:
    """The loss. C is `covariance` + `shift` I, and only its lower triangle is read.

    C must be diagonal in the `labeled` rows. `key` stands for all but the view in the view's cache.
    """

    view: View
    targets: Array
    covariance: Array
    shift: float
    labeled: Array
    key: Hashable

    @cached_property
    def variances(self) -> Array:
        """The diagonal of C."""
        return self.covariance.diagonal().astype(np.float64) + self.shift

    @cached_property
    def centre(self) -> Array:
        """About the best constant. Taken out of T, it leaves single precision more digits."""
        return np.average(self.targets, axis=0, weights=1 / self.variances)

    @cached_property
    def spreads(self) -> Array:
        """Each image's squared distance from the mean."""
        return self.view.memo("spreads", lambda: np.maximum(centred_diagonal(self.view.gram()), 0))

    @cached_property
    def varying(self) -> Array:
        """The numbers of the columns that are not constant."""

        def find() -> Array:
            X = self.view.centred()
            return np.flatnonzero((X[0] != X).any(axis=0))

        return self.view.memo("varying columns", find)

    @cached_property
    def X(self) -> Array:
        """The centred features, in single precision."""
        X = self.view.centred()
        if len(self.varying) == X.shape[1]:
            return X
        return self.view.memo("varying centred", lambda: X.take(self.varying, axis=1))

    @property
    def is_narrow(self) -> bool:
        """Whether the normal equations are smaller than the dual ones."""
        return len(self.varying) < len(self.view)

    def labeled_part(self) -> "WeightedRegression":
        """The loss of the labelled images alone."""
        rows = np.flatnonzero(self.labeled)
        view, covariance = self.view.subset(rows), self.covariance[np.ix_(rows, rows)]
        return WeightedRegression(
            view, self.targets[rows], covariance, self.shift, self.labeled[rows], self.key
        )

    def ridge(self, features: Array, eta: Array, tol: float) -> FactoredRidge | None:
        """The regression on these features; None if even double precision cannot solve it."""
        for dtype in (np.float64,) if self.is_narrow else (np.float32, np.float64):
            try:
                if self.is_narrow:
                    normal = self.view.memo(("normal equations", self.key), self._normal_equations)
                    return _PrimalRidge(normal, features, eta)
                return _DualRidge(self, features, eta, dtype, tol)
            except NotApplicable:
                continue
        return None

    def _normal_equations(self) -> "_NormalEquations":
        # Single precision whitens well, since C is diagonal but for a well-conditioned block. The
        # labelled rows can outweigh the rest a million times, so the products need double.
        factor = cholesky(self.covariance, self.shift)
        X = self.X
        parts = [X, self.targets - self.centre, np.ones((len(X), 1))]
        whitened = triangular_solve(factor, np.hstack(parts, dtype=np.float32)).astype(np.float64)
        ones = whitened[:, -1].copy()
        means = ones @ whitened / (ones @ ones)
        for block in row_blocks(len(whitened), whitened.shape[1], SMALL_CACHED_BYTES):
            whitened[block] -= ones[block, None] * means
        products = whitened.T @ whitened
        of_X, of_T = slice(X.shape[1]), slice(X.shape[1], -1)
        return _NormalEquations(
            products[of_X, of_X].copy(),
            products[of_X, of_T].copy(),
            float(products[of_T, of_T].trace()),
            means[of_X],
            means[of_T] + self.centre,
        )


@dataclass(frozen=True)
class _NormalEquations:
    """loss(W) = constant - 2 <cross, W> + <W, scatter W>."""

    scatter: Array
    cross: Array
    constant: float
    mean_row: Array
    mean_target: Array


class _PrimalRidge:
    """The `FactoredRidge` that factors a matrix with a row for each feature."""

    dtype: type = np.float64

    def __init__(self, normal: _NormalEquations, features: Array, eta: Array) -> None:
        self._normal = normal
        self._features = features
        self._root = np.sqrt(eta)[:, None]
        scatter = normal.scatter[features].take(features, axis=1)
        self._factor = cholesky(scatter.T, 1 / eta)

    def solve(self, M: Array) -> RidgeSolution:
        normal, cross = self._normal, self._normal.cross[self._features]
        self._W = W = cholesky_solve(self._factor, cross + M / self._root)
        intercept = normal.mean_target - normal.mean_row[self._features] @ W
        return RidgeSolution(W / self._root - M, intercept, normal.constant - np.vdot(cross, W))

    def pulls(self) -> Array:
        return self._normal.cross - self._normal.scatter[self._features].T @ self._W


class _DualRidge:
    """The `FactoredRidge` that factors G = C + X diag(eta) X^T, which has a row for each image.

    If all features have one eta, G comes from the Gram matrix that all methods share.
    """

    def __init__(
        self, loss: WeightedRegression, features: Array, eta: Array, dtype: type, tol: float
    ) -> None:
        view = loss.view
        self.dtype = dtype
        self._loss = loss
        self._T: Array = (loss.targets - loss.centre).astype(dtype)
        self._root: Array = np.sqrt(eta).astype(dtype)[:, None]
        has_all = len(features) == len(loss.varying)
        if dtype is np.float64:
            columns = loss.varying[features]
            self._X = view.matrix().take(columns, axis=1)
            self._X -= view.mean()[columns]
        else:
            self._X = loss.X if has_all else loss.X.take(features, axis=1)

        if has_all and np.ptp(eta) == 0:
            G = _centred_gram(view, dtype).T * dtype(eta[0])
        else:
            scaled = self._X * self._root.T
            G = (scaled @ scaled.T).T
        # The bias absorbs any constant. This one keeps the centred matrix from being singular.
        G += G.diagonal().mean() / len(G)
        G += loss.covariance
        self._factor = cholesky(G, loss.shift)
        self._check_accuracy(SOLVE_ERROR * tol**0.5)

    def _check_accuracy(self, error: float) -> None:
        """Decline unless a trial solve is accurate."""
        loss = self._loss
        probe = np.random.default_rng(0).standard_normal((len(self._T), 1))
        R, b = solve_with_bias(self._factor, probe)
        (symv,) = get_blas_funcs(("symv",), (loss.covariance,))
        noise = symv(1.0, loss.covariance, R[:, 0], lower=True)[:, None] + loss.shift * R
        missed = probe - self._X @ (self._root**2 * (self._X.T @ R)) - noise - b
        if not np.linalg.norm(missed) <= error * np.linalg.norm(probe):
            raise NotApplicable("the ridge regression outran this precision")

    def solve(self, M: Array) -> RidgeSolution:
        # The first M is zero, which spares a product.
        unexplained = self._T - self._X @ (M * self._root) if M.any() else self._T
        self._R, b = solve_with_bias(self._factor, unexplained)
        push = np.multiply((self._R.T @ self._X).T, self._root, order="C")
        fit = float(np.einsum("ij,ij->i", self._R, self._T).sum(dtype=np.float64))
        return RidgeSolution(push, b + self._loss.centre, fit)

    def pulls(self) -> Array:
        if self.dtype is np.float32:
            return (self._R.T @ self._loss.X).T
        # R sums to zero, so the features need no centring.
        return (self._R.T @ self._loss.view.matrix()).T[self._loss.varying]


def _centred_gram(view: View, dtype: type) -> Array:
    """The Gram matrix of the centred rows."""

    def centre() -> Array:
        K = view.gram()
        means = K.mean(axis=0)
        offsets = means - means.mean() / 2
        centred: Array = np.empty(K.shape, dtype)
        for block in row_blocks(len(K), K.shape[1], SMALL_CACHED_BYTES):
            centred[block] = K[block] - offsets - offsets[block, None]
        return centred

    return view.memo(("centred gram", dtype), centre)
