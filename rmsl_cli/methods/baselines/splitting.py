"""SFSS's regression on many images, by Douglas-Rachford splitting.

    minimise  loss(W) + gamma sum_a |W_a|,    with the loss of `weighted_regression`

The splitting takes turns between the proximal maps of the two terms. Each feature has a step size
eta_a, and its rows are in units of sqrt(eta_a). From a `state` with a row for each feature:

1. Z is the state with each row shortened by sqrt(eta_a) gamma / 2, which is the penalty's map.
2. W is the ridge regression that is drawn toward 2 Z - state, which is the loss's map.
3. The state moves by twice the `miss` W - Z, which is zero at the minimum.

Anderson acceleration mixes the last few states. The ridge system is the same at every step of a
round, so a step costs two products with X, where one of Newton's builds and factors a matrix.

The first round gives all features one eta. Each later round keeps only the features that are in use
or nearly so, and gives each an eta that suits the length of its row. A round ends with the loss's
pull V on every feature, so one that was left out wrongly comes back.
"""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize

from rmsl_cli.methods.baselines.weighted_regression import FactoredRidge, WeightedRegression
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.utils.arrays import Array

MAX_ROUNDS = 8
# The most steps of a round. A new one costs about as much as this many.
DUAL_STEPS = 16
PRIMAL_STEPS = 8
# The first round ends after this many steps if that lets half of the features go, and if its
# error is still `FAR` times `tol`.
SCREENING_STEPS = 4
FAR = 20.0
# A feature that is off stays in the next round if its pull is this share of what switches it on.
NEARLY_ON = 0.8
# The objective is above its minimum by up to about this many times a step's squared miss.
EXCESS = 5.0
# eta, as a multiple of 2 |W_a| / gamma. Smaller is slow when many features are off.
STEP = 1.7
# A short row needs more than that to grow or to vanish, so this share of the mean is added.
SHORT_ROW_STEP = 0.7
# The first eta is at least such that the ridge regression has about this many degrees of freedom.
LEAST_FREEDOM = 10.0
# The labelled images alone give the start if they have this share of those degrees of freedom.
LABELED_SHARE = 0.9
# Anderson's acceleration mixes this many of the last steps.
MEMORY = 6
# With fewer features in use the steps are short, so their miss understates the error of W. They
# are cheap too, so more are taken, unless `tol` asks for a rough fit only.
MANY_FEATURES = 1500
ROUGH_TOL = 1e-3
# Single precision cannot vouch for less.
SMALLEST_TOL = 1e-7


@dataclass(frozen=True)
class Estimate:
    """W, b and the objective there, and whether they are within `tol`."""

    coef: Array
    intercept: Array
    objective: float
    converged: bool


class _Point(NamedTuple):
    """W and the loss's pull V on all features, the intercept for centred ones, and the objective.

    `gap` estimates the relative error of the objective, or that of W if it is larger.
    """

    W: Array
    V: Array
    intercept: Array
    objective: float
    gap: float


class _Round(NamedTuple):
    """The features of a round, their eta, and the state that it starts from."""

    features: Array
    eta: Array
    state: Array


class _Step(NamedTuple):
    """The state that a plain step leads to, and that step's miss."""

    state: Array
    miss: Array


# What overflows single precision fails the trial solve, and is done again in double.
@np.errstate(over="ignore", invalid="ignore")
def split(loss: WeightedRegression, gamma: float, tol: float) -> Estimate | None:
    """Minimise to about `tol`; None if the problem does not suit splitting."""
    point = _minimise(loss, gamma, max(tol, SMALLEST_TOL))
    if point is None or not point.gap <= 1:
        return None
    W = _on_all_columns(loss, point.W)
    converged = point.gap == 0 or (point.gap <= tol and tol >= SMALLEST_TOL)
    return Estimate(W, point.intercept - loss.view.mean() @ W, point.objective, converged)


def _on_all_columns(loss: WeightedRegression, rows: Array) -> Array:
    """With rows of zeros for the constant columns."""
    padded = np.zeros((loss.view.shape[1], rows.shape[1]))
    padded[loss.varying] = rows
    return padded


def _minimise(loss: WeightedRegression, gamma: float, tol: float) -> _Point | None:
    if not len(loss.varying) or not loss.spreads.any():
        return None
    eta = STEP * _typical_eta(loss, gamma)
    if eta == 0 and (flat := _constant_minimum(loss, gamma)):
        return flat
    eta = max(eta, LEAST_FREEDOM / np.sum(loss.spreads / loss.variances))
    point = _labeled_start(loss, eta, gamma, tol)
    n_steps = PRIMAL_STEPS if loss.is_narrow else DUAL_STEPS
    for _ in range(MAX_ROUNDS):
        aim = _aim(point, tol)
        plan = _first_round(loss, eta) if point is None else _next_round(point, gamma, eta)
        ridge = loss.ridge(plan.features, plan.eta, tol)
        if ridge is None:
            return None
        point = _run_round(ridge, plan, gamma, aim, n_steps, screen=point is None)
        del ridge
        if not np.isfinite(point.objective):
            return None
        if not point.W.any() and (flat := _constant_minimum(loss, gamma)):
            return flat
        if point.gap <= _aim(point, tol):
            break
    if point is not None and point.gap <= tol and loss.is_narrow:
        # Collinear features magnify what Z still misses. One more regression takes that out.
        return _reweighted(loss, point.W, gamma, point.gap)
    return point


def _aim(point: _Point | None, tol: float) -> float:
    """The gap to reach. It is below `tol` if few features are in use, unless the fit is rough."""
    if point is None or tol >= ROUGH_TOL:
        return tol
    share = min(1.0, np.count_nonzero(point.W.any(axis=1)) / MANY_FEATURES)
    return max(tol * share, tol / 100, SMALLEST_TOL)


def _constant_minimum(loss: WeightedRegression, gamma: float) -> _Point | None:
    """The point with W = 0 if that is the minimum, as it is when no pull reaches gamma / 2."""
    W = np.zeros((len(loss.varying), loss.targets.shape[1]))
    flat = loss.view.memo(("no features", loss.key), lambda: _reweighted(loss, W, gamma, 0.0))
    return flat if flat and _row_lengths(flat.V).max() <= gamma / 2 else None


def _labeled_start(loss: WeightedRegression, eta: float, gamma: float, tol: float) -> _Point | None:
    """The solution for the labelled images alone, if they are few and the others hardly count."""
    freedom = eta * loss.spreads / (eta * loss.spreads + loss.variances)
    if loss.is_narrow or loss.labeled.mean() > 0.5:
        return None
    if freedom[loss.labeled].sum() < LABELED_SHARE * freedom.sum():
        return None
    part = loss.labeled_part()
    point = _minimise(part, gamma, tol)
    if point is None or point.gap > 1:
        return None
    W, V = (_on_all_columns(part, rows)[loss.varying] for rows in (point.W, point.V))
    return point._replace(W=W, V=V, gap=np.inf)


def _reweighted(loss: WeightedRegression, W: Array, gamma: float, gap: float) -> _Point | None:
    """One step of reweighting from W, which cannot raise the objective."""
    lengths = _row_lengths(W)
    features = np.flatnonzero(lengths)
    eta = 2 * lengths[features] / gamma
    ridge = loss.ridge(features, eta, SMALLEST_TOL)
    if ridge is None:
        return None
    W = np.zeros(W.shape)
    push, intercept, fit = ridge.solve(W[features].astype(ridge.dtype))
    W[features] = push * np.sqrt(eta)[:, None]
    objective = fit - _dot(push, push) + gamma * _row_lengths(W).sum()
    return _Point(W, ridge.pulls(), intercept, objective, gap)


def _first_round(loss: WeightedRegression, eta: float) -> _Round:
    state = np.zeros((len(loss.varying), loss.targets.shape[1]))
    return _Round(np.arange(len(state)), np.full(len(state), eta), state)


def _next_round(point: _Point, gamma: float, first_eta: float) -> _Round:
    """The round that goes on from this point."""
    own_eta = 2 * _row_lengths(point.W) / gamma
    pull = 2 * _row_lengths(point.V) / gamma
    features = np.flatnonzero((own_eta > 0) | (pull > NEARLY_ON))
    usual_eta = own_eta[own_eta > 0].mean() if own_eta.any() else first_eta
    eta = STEP * own_eta[features] + SHORT_ROW_STEP * usual_eta
    V = point.V[features] / np.maximum(pull[features], 1)[:, None]
    return _Round(features, eta, (point.W[features] + eta[:, None] * V) / np.sqrt(eta)[:, None])


def _run_round(
    ridge: FactoredRidge, plan: _Round, gamma: float, tol: float, n_steps: int, screen: bool
) -> _Point:
    """Step until `tol` is met, or `n_steps` are taken, or `screen` can drop half the features."""
    root: Array = np.sqrt(plan.eta).astype(ridge.dtype)
    threshold = root * ridge.dtype(gamma / 2)
    state: Array = plan.state.astype(ridge.dtype)
    history: deque[_Step] = deque(maxlen=MEMORY)
    for step in range(1, n_steps + 1):
        lengths = _row_lengths(state)
        Z = state * (1 - threshold / np.maximum(lengths, threshold))[:, None]
        mirrored = 2 * Z - state
        push, intercept, fit = ridge.solve(mirrored)
        miss = mirrored + push - Z
        penalty = 2 * float(np.sum(threshold * np.maximum(lengths - threshold, 0), dtype=float))
        # The loss at W = Z + miss, carried to Z by its gradient.
        objective = fit + _dot(push, miss - Z) + penalty
        missed = _dot(miss, miss)
        scale = min(objective / EXCESS, _dot(Z, Z))
        can_halve = 2 * np.count_nonzero(lengths > NEARLY_ON * threshold) <= len(state)
        if missed <= tol * scale or step == n_steps:
            break
        is_far = missed > FAR * tol * scale
        if screen and step >= SCREENING_STEPS and can_halve and is_far:
            break
        if len(history) > 1 and missed > 2 * _dot(history[-1].miss, history[-1].miss):
            # A plain step never misses by more than the one before it; this mix did.
            state = history[-1].state
            history.clear()
        else:
            history.append(_Step(state + 2 * miss, miss))
            state = _mix(history)

    V = ridge.pulls()
    W = np.zeros(V.shape, V.dtype)
    W[plan.features] = Z * root[:, None]
    V[plan.features] = (state - Z) / root[:, None]
    # What the features outside this round would have missed by, with the least eta.
    excess = np.maximum(_row_lengths(V) - gamma / 2, 0.0).astype(np.float64)
    missed += min(plan.eta, default=0.0) * float(excess @ excess)
    return _Point(W, V, intercept, objective, missed / scale if scale > 0 else np.inf)


def _row_lengths(rows: Array) -> Array:
    return np.sqrt(squared_lengths(rows))


def _dot(a: Array, b: Array) -> float:
    return float(np.einsum("ij,ij->i", a, b).sum(dtype=np.float64))


def _typical_eta(loss: WeightedRegression, gamma: float) -> float:
    """A guess at `group_lasso`'s eta = 2 |W_a| / gamma; 0 if W would vanish.

    It is the exact value if all features are alike and all images orthogonal.
    """
    spread, variances = loss.spreads, loss.variances
    sizes = squared_lengths(loss.targets - loss.centre)
    pull = spread * sizes / (len(loss.varying) * gamma**2 / 4)
    if np.sum(pull / variances**2) <= 1:
        return 0.0
    upper = 2 * np.sqrt(np.sum(pull[spread > 0] / spread[spread > 0] ** 2))
    return optimize.brentq(
        lambda eta: np.sum(pull / (variances + eta * spread) ** 2) ** -0.5 - 1,
        0.0,
        upper,
        xtol=1e-12 * upper,
    )


def _mix(history: deque[_Step]) -> Array:
    """Anderson acceleration: the weighted mean of the last states whose mean miss is least."""
    states, misses = zip(*history, strict=True)
    products = np.array([[np.vdot(a, b) for a in misses] for b in misses], dtype=np.float64)
    weights = np.linalg.solve(products + 1e-4 * np.diag(products.diagonal()), np.ones(len(states)))
    weights /= weights.sum()
    return np.asarray(sum(float(w) * state for w, state in zip(weights, states, strict=True)))
