"""SFSS's regression on a large, wide view, by Douglas-Rachford splitting.

    minimise  tr E^T C^-1 E + gamma sum_a |W_a|,    E = T - XW - 1b^T

The splitting takes turns between the proximal maps of the two terms. From a d x c `state`:

1. Z is the state with each row shortened by eta gamma / 2, which is the penalty's map.
2. W is the ridge regression that is drawn toward 2 Z - state, which is the loss's map.
3. The state moves by twice the `miss` W - Z, which is zero at the minimum.

The ridge system, C + eta X X^T, is the same at every step and comes from the Gram matrix that all
methods share. So a step costs two products with X, where one of Newton's builds and factors an n x
n matrix. Anderson acceleration mixes the last few states.
"""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize

from rmsl_cli.numerics.linalg import cholesky, solve_with_bias, squared_lengths
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, row_blocks

MAX_STEPS = 30
# With few features in use the steps are slow, and Newton's are cheap: it takes over.
TRIAL_STEPS = 12
TRIAL_TOL = 5e-4
# The objective is above its minimum by up to about this many times a step's squared miss,
# and by more where the steps have proved slow.
EXCESS = 5.0
# eta, as a multiple of its typical value. Smaller is slow when many features are off.
STEP = 1.7
# Anderson's acceleration mixes this many of the last steps.
MEMORY = 6
# The share of its right-hand side by which the ridge system's solution may miss it.
SOLVE_ERROR = 3e-4
# Single precision cannot vouch for less.
SMALLEST_TOL = 1e-7


@dataclass(frozen=True)
class Estimate:
    """W, b and the objective there, and whether they are within `tol`."""

    coef: Array
    intercept: Array
    objective: float
    converged: bool


class _Step(NamedTuple):
    """The state that a plain step leads to, and that step's miss."""

    state: Array
    miss: Array


def split(
    view: View, C: Array, shift: float, T: Array, gamma: float, tol: float
) -> Estimate | None:
    """Solve with the row covariance C + shift I; None if the problem does not suit splitting."""
    variances = C.diagonal() + shift
    centre = np.average(T, axis=0, weights=1 / variances)
    T = T - centre
    mean = view.matrix().mean(axis=0)
    eta = STEP * _typical_eta(view, variances, T, gamma)
    if eta == 0:
        return None
    system = _ridge_system(view, mean, C, shift, eta)
    if system is None:
        return None
    X, factor = system
    T = T.astype(X.dtype)
    threshold = eta * gamma / 2
    state = np.zeros((X.shape[1], T.shape[1]), X.dtype)
    history: deque[_Step] = deque(maxlen=MEMORY)
    least = np.inf
    for step in range(MAX_STEPS):
        lengths = np.linalg.norm(state, axis=1)
        Z = state * (1 - threshold / np.maximum(lengths, threshold))[:, None]
        mirrored = 2 * Z - state
        # The first state is zero, which spares a product.
        unexplained = T if step == 0 else T - X @ mirrored
        R, b = solve_with_bias(factor, unexplained)
        push = (R.T @ X).T
        miss = mirrored + push - Z
        # The loss at W = Z + miss, carried to Z by its gradient. Both terms are times eta.
        loss = _dot(R, T) + _dot(push, miss - Z)
        value = loss + 2 * threshold * float(np.maximum(lengths - threshold, 0).sum(dtype=float))
        missed = _dot(miss, miss)
        if step == 0:
            # f of `group_lasso` at this eta for every feature; no minimum lies above it.
            ceiling = _dot(R, T) + len(Z) * threshold**2
        # `gap` estimates the relative error of the objective, or that of W if it is larger.
        scale = min(value / (EXCESS * max(1, step / TRIAL_STEPS) ** 3), _dot(Z, Z))
        gap = missed / scale if scale > 0 and value <= 1.01 * ceiling else np.inf
        least = min(least, gap)
        is_too_slow = step >= TRIAL_STEPS and least > TRIAL_TOL
        if gap <= max(tol, SMALLEST_TOL) or is_too_slow:
            break
        if len(history) > 1 and missed > 2 * _dot(history[-1].miss, history[-1].miss):
            # A plain step never misses by more than the one before it; this mix did.
            state = history[-1].state
            history.clear()
        else:
            history.append(_Step(state + 2 * miss, miss))
            state = _mix(history)
    if gap > 1:
        return None
    W = Z.astype(np.float64)
    return Estimate(W, centre + b - mean @ W, value / eta, gap <= tol and tol >= SMALLEST_TOL)


def _dot(a: Array, b: Array) -> float:
    return float(np.einsum("ij,ij->i", a, b).sum(dtype=np.float64))


def _typical_eta(view: View, variances: Array, T: Array, gamma: float) -> float:
    """A guess at `group_lasso`'s eta = 2 |W_a| / gamma; 0 if W would vanish.

    It is the exact value if all features are alike and all images orthogonal.
    """
    K = view.gram()
    means = K.mean(axis=0)
    spread = np.maximum(K.diagonal() - 2 * means + means.mean(), 0.0)
    pull = spread * squared_lengths(T) / (view.shape[1] * gamma**2 / 4)
    if np.sum(pull / variances**2) <= 1:
        return 0.0
    upper = 2 * np.sqrt(np.sum(pull[spread > 0] / spread[spread > 0] ** 2))
    return optimize.brentq(
        lambda eta: np.sum(pull / (variances + eta * spread) ** 2) ** -0.5 - 1,
        0.0,
        upper,
        xtol=1e-12 * upper,
    )


def _ridge_system(
    view: View, mean: Array, C: Array, shift: float, eta: float
) -> tuple[Array, Array] | None:
    """The centred X, and the Cholesky factor of X X^T + (C + shift I) / eta.

    They are in single precision if a trial solve is accurate enough, and None if double is not.
    """
    K = view.gram()
    n = len(view)
    means = K.mean(axis=0)
    # The bias absorbs any constant. This one keeps the centred matrix from being singular.
    offsets = means - (means.mean() + (K.diagonal().mean() - means.mean()) / n) / 2
    probe = np.random.default_rng(0).standard_normal((n, 1))
    for dtype in (np.float32, np.float64):
        G: Array = np.empty((n, n), dtype)
        for block in row_blocks(n, n, 2**19):
            G[block] = K[block] - offsets - offsets[block, None] + C.T[block] / eta
        factor = cholesky(G.T, shift / eta, max_lift=np.inf)
        del G
        X = np.subtract(view.matrix(), mean, out=np.empty(view.shape, dtype))
        R, b = solve_with_bias(factor, probe)
        missed = probe - X @ (X.T @ R) - (C @ R + shift * R) / eta - b
        if np.linalg.norm(missed) <= SOLVE_ERROR * np.linalg.norm(probe):
            return X, factor
        del X, factor
    return None


def _mix(history: deque[_Step]) -> Array:
    """Anderson acceleration: the weighted mean of the last states whose mean miss is least."""
    states, misses = zip(*history, strict=True)
    products = np.array([[np.vdot(a, b) for a in misses] for b in misses], dtype=np.float64)
    weights = np.linalg.solve(products + 1e-4 * np.diag(products.diagonal()), np.ones(len(states)))
    weights /= weights.sum()
    return np.asarray(sum(float(w) * state for w, state in zip(weights, states, strict=True)))
