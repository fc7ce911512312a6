"""Minimise |XW - T|^2 + gamma sum_a |W_a| over W, whose rows W_a belong to the features.

Giving feature a the ridge penalty |W_a|^2 / eta_a turns this into a smooth convex problem,

    f(eta) = tr T^T G^-1 T + (gamma / 2)^2 sum eta,    G = I + X diag(eta) X^T,    eta >= 0,

with the same minimum, at W = diag(eta) V, V = X^T G^-1 T. The usual reweighting is a fixed-point
iteration on eta that takes hundreds of steps to switch a feature off. Projected Newton steps
take about ten, and a feature at eta = 0 drops out of G.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.utils.arrays import Array

# The random vectors that estimate the Hessian's diagonal.
PROBES = 32
# The quadratic model is minimised only until an iteration adds under 1% to its gain.
MODEL_OPTIONS = {"maxiter": 20, "ftol": 0.01, "gtol": 0.0}
SHORTEST_STEP = 1e-6


@dataclass(frozen=True)
class LassoSolution:
    """W, the value of f at the start and after each step, and whether `tol` was met."""

    coef: Array
    objective: list[float]
    converged: bool


@dataclass(frozen=True)
class _Iterate:
    """A value of eta with G's Cholesky factor, the residual T - XW = G^-1 T, and f(eta)."""

    eta: Array
    factor: Array
    residual: Array
    value: float


def group_lasso(
    features: Array, T: Array, gamma: float, max_iter: int, tol: float, start: Array | None = None
) -> LassoSolution:
    """Solve for X = features^T, until a step promises less than `tol` of the objective.

    `start` is a guess at W.
    """
    eta = np.zeros(len(features)) if start is None else 2 * np.linalg.norm(start, axis=1) / gamma
    point = _evaluate(features, T, gamma, eta)
    objective = [point.value]
    while True:
        V = features @ point.residual
        step, promised = _newton_step(features, point, V, gamma)
        converged = promised <= tol * point.value
        if converged or len(objective) > max_iter:
            break
        trial = _line_search(features, T, gamma, point, step)
        if trial is None:
            # Not even a short descent step helps, so the minimum is reached to rounding error.
            converged = True
            break
        point = trial
        objective.append(point.value)
    return LassoSolution(point.eta[:, None] * V, objective, converged)


def _line_search(
    features: Array, T: Array, gamma: float, point: _Iterate, step: Array
) -> _Iterate | None:
    """The first of ever shorter parts of the step that lowers f; None if none does."""
    length = 1.0
    while length >= SHORTEST_STEP:
        trial = _evaluate(features, T, gamma, np.maximum(point.eta + length * step, 0.0))
        if trial.value < point.value:
            return trial
        length /= 4
    return None


def _evaluate(features: Array, T: Array, gamma: float, eta: Array) -> _Iterate:
    active = np.flatnonzero(eta)
    scaled = features[active]
    scaled *= np.sqrt(eta[active])[:, None]
    factor = cholesky((scaled.T @ scaled).T, 1.0)
    residual = cholesky_solve(factor, T)
    return _Iterate(eta, factor, residual, float(np.sum(T * residual) + gamma**2 / 4 * eta.sum()))


def _newton_step(features: Array, point: _Iterate, V: Array, gamma: float) -> tuple[Array, float]:
    """A step that keeps eta >= 0, and the fall in f that its quadratic model promises.

    With rho_a = 2 |V_a| / gamma, the gradient is (gamma / 2)^2 (1 - rho^2), and the Hessian is
    2 (X^T G^-1 X) * (V V^T) elementwise. The model puts (gamma / 2)^2 (1 + rho_a) / 2 in place of
    |V_a|^2. The two agree at the optimum, and far from it the model's step is exact for a lone
    feature, where Newton's own would be much too short.
    """
    lengths = np.linalg.norm(V, axis=1)
    # The features that are in use, or whose gradient asks for it. The others stay at 0.
    free = np.flatnonzero((lengths > gamma / 2) | (point.eta > 0))
    step = np.zeros(len(V))
    if not len(free):
        return step, 0.0
    rho = 2 * lengths[free] / gamma
    chosen = features[free]

    # Random probes estimate the Hessian's diagonal, which only sets the variables' units.
    probes = np.random.default_rng(0).standard_normal((len(point.factor), PROBES))
    probes = linalg.solve_triangular(point.factor, probes, lower=True, trans=1, check_finite=False)
    leverage = np.sqrt(np.mean((chosen @ probes) ** 2, axis=1))
    slope = (rho - 1) * np.sqrt(1 + rho) / leverage
    size = float(np.linalg.norm(slope[(point.eta[free] > 0) | (slope > 0)])) or 1.0
    unit = size / (leverage * np.sqrt(1 + rho))
    slope /= size

    # Single precision is enough for the model: f itself decides whether a step is taken.
    chosen /= leverage[:, None]
    X = chosen.astype(np.float32)
    directions = (V[free] / np.maximum(lengths[free], 1e-300)[:, None]).astype(np.float32)

    def model(u: Array) -> tuple[float, Array]:
        """The quadratic model and its gradient, for the step u * unit."""
        if not u.any():
            return 0.0, -slope
        pushed = X.T @ (directions * u[:, None].astype(np.float32))
        pulled = X @ cholesky_solve(point.factor, pushed).astype(np.float32)
        curved = np.einsum("ac,ac->a", pulled, directions, dtype=np.float64)
        return float(u @ (curved / 2 - slope)), curved - slope

    lowest = -point.eta[free] / unit
    found = optimize.minimize(
        model,
        np.zeros(len(free)),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(lowest, np.inf),
        options=MODEL_OPTIONS,
    )
    step[free] = np.where(found.x > lowest, found.x * unit, -point.eta[free])
    return step, -found.fun * (size * gamma / 2) ** 2
