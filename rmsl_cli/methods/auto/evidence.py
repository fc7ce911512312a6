"""The views' weights and the noise, by the labels' marginal likelihood."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from rmsl_cli.methods.auto.view_kernels import WeightedKernel
from rmsl_cli.numerics.linalg import cholesky, definite_inverse
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

# The prior is normal in the logarithms, about equal weights and this noise.
PRIOR_NOISE = 0.3
PRIOR_SPREAD = 0.4
# A rare tag has too few positives in a sample to look like anything but noise.
MAX_NOISE = 1.0
STEPS = 25


def misfit(log_weights: Array, kernels: Array, Z: Array) -> tuple[float, Array]:
    """Minus the log marginal likelihood of Z's centred columns, and its gradient.

    The covariance is s (sum of w_v K_v + w_last I), with s at its best, on the vectors that sum
    to 0. The kernels must be centred.
    """
    n, c = Z.shape
    weights = np.exp(log_weights)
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
    """Views x rows x rows: each view's kernel, centred over these rows."""
    kernel = WeightedKernel.fit(views, rows, np.ones(len(views)), width, np.float64)
    each_alone = [replace(kernel, weights=weights) for weights in np.eye(len(views))]
    kernels = np.array([alone(views, rows) for alone in each_alone])
    kernels -= kernels.mean(axis=1, keepdims=True)
    kernels -= kernels.mean(axis=2, keepdims=True)
    return kernels


def _most_probable(kernels: Array, Z: Array) -> tuple[Array, float]:
    """The kernels' weights and the noise at the posterior's mode, with weights that sum to 1."""
    equal_weights = np.full(len(kernels), 1 / len(kernels))
    prior = np.log(np.append(equal_weights, PRIOR_NOISE))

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
    kernels = _centred_kernels(views, rows, width)
    Z = Z - Z.mean(axis=0)
    if equally:
        _, noise = _most_probable(kernels.mean(axis=0, keepdims=True), Z)
        return np.full(len(views), 1 / len(views)), noise
    return _most_probable(kernels, Z)
