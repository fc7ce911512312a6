"""The views' weights and the noise, by the labels' marginal likelihood."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from rmsl_cli.arrays import Array
from rmsl_cli.methods.auto.view_kernels import WeightedKernel
from rmsl_cli.numerics.linalg import cholesky, definite_inverse
from rmsl_cli.numerics.view import View

# The prior is normal in the logarithms, about equal weights and this noise.
PRIOR_NOISE, PRIOR_SPREAD = 0.3, 0.4
# A rare tag has too few positives in a sample to look like anything but noise.
MAX_NOISE = 1.0
STEPS = 25


def misfit(log_weights: Array, kernels: Array, Z: Array) -> tuple[float, Array]:
    """Minus the log marginal likelihood of Z's centred columns, and its gradient.

    The covariance is s (sum of w_v K_v + w_last I), with s at its best, on the vectors that sum
    to 0. The kernels must be centred.
    """
    (n, c), weights = Z.shape, np.exp(log_weights)
    K = np.tensordot(weights[:-1], kernels, 1)
    inverse = definite_inverse(K, weights[-1])
    A = inverse @ Z
    fit = max(float(np.vdot(A, Z)), 1e-300)
    # The constant vector has the eigenvalue w_last, and is no part of the data.
    log_det = 2 * np.log(cholesky(K, weights[-1]).diagonal()).sum() - log_weights[-1]
    slope = inverse - (n - 1) / fit * (A @ A.T)
    gradient = np.append(np.tensordot(kernels, slope), slope.trace() - 1 / weights[-1])
    return c / 2 * (log_det + (n - 1) * np.log(fit)), c / 2 * weights * gradient


def _centred_kernels(views: Sequence[View], rows: Array, width: float) -> Array:
    kernel = WeightedKernel.fit(views, rows, np.ones(len(views)), width, np.float64)
    kernels = np.array([replace(kernel, weights=one)(views, rows) for one in np.eye(len(views))])
    kernels -= kernels.mean(axis=1, keepdims=True)
    kernels -= kernels.mean(axis=2, keepdims=True)
    return kernels


def _most_probable(kernels: Array, Z: Array) -> tuple[Array, float]:
    prior = np.log([*[1 / len(kernels)] * len(kernels), PRIOR_NOISE])

    def cost(log_weights: Array) -> tuple[float, Array]:
        value, gradient = misfit(log_weights, kernels, Z)
        away = (log_weights - prior) / PRIOR_SPREAD
        return value + away @ away / 2, gradient + away / PRIOR_SPREAD

    bounds = [(each - 8, each + 8) for each in prior]
    options = {"maxiter": STEPS, "ftol": 1e-7}
    found = minimize(cost, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    weights = np.exp(found.x) / np.exp(found.x[:-1]).sum()
    return weights[:-1], min(float(weights[-1]), MAX_NOISE)


def weigh(
    views: Sequence[View], rows: Array, Z: Array, width: float, equally: bool = False
) -> tuple[Array, float]:
    """Weights that sum to 1, and the noise, given the standardised labels Z of these rows."""
    kernels, Z = _centred_kernels(views, rows, width), Z - Z.mean(axis=0)
    if equally:
        return np.full(len(views), 1 / len(views)), _most_probable(kernels.mean(axis=0)[None], Z)[1]
    return _most_probable(kernels, Z)
