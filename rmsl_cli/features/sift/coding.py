"""From a photo's local descriptors to one vector: bag of words, LLC and Fisher vector.

Throughout, `descriptors` has one row x_t for each of a photo's T patches, and `words` has one row
b_j for each word of a vocabulary.
"""

import numpy as np

from rmsl_cli.features.sift.descriptors import unit_rows
from rmsl_cli.numerics.neighbours import nearest_few
from rmsl_cli.utils.arrays import Array

LLC_NEIGHBOURS = 5
LLC_RIDGE = 1e-4
# A floor under the log-posteriors keeps out subnormal numbers, which are slow to multiply.
_LOWEST_LOG_POSTERIOR = -50


def bag_of_words(descriptors: Array, words: Array) -> Array:
    """The square root of each word's share of the descriptors."""
    counts = np.bincount(nearest_few(descriptors, words, 1)[:, 0], minlength=len(words))
    return np.sqrt(counts / len(descriptors))


def _solve_llc(descriptors: Array, words: Array, nearest: Array) -> Array:
    """For each descriptor x, the code c that reconstructs it best from its nearest words b_i.

    The code minimises |x - sum_i c_i b_i|^2 + ridge |c|^2 subject to sum_i c_i = 1. With the local
    covariance C_ij = (b_i - x).(b_j - x), it solves (C + ridge I) c = 1, rescaled to sum to 1.
    """
    offsets = words[nearest]
    offsets -= descriptors[:, None]
    covariance = np.einsum("tid,tjd->tij", offsets, offsets).astype(np.float64)

    # The ridge is relative to C's trace. Where C is zero, any ridge gives equal weights.
    trace = np.einsum("tii->t", covariance)
    ridge = np.where(trace > 0, LLC_RIDGE * trace, 1)
    covariance += ridge[:, None, None] * np.eye(nearest.shape[1])

    codes = np.linalg.solve(covariance, np.ones((*nearest.shape, 1)))[..., 0]
    return codes / codes.sum(axis=1, keepdims=True)


def llc_vector(descriptors: Array, words: Array, neighbours: int = LLC_NEIGHBOURS) -> Array:
    """Locality-constrained linear codes (Wang et al. 2010), max-pooled and at unit length."""
    nearest = nearest_few(descriptors, words, min(neighbours, len(words)))
    return pooled_llc(descriptors, words, nearest)


def pooled_llc(descriptors: Array, words: Array, nearest: Array) -> Array:
    """`llc_vector`, where each descriptor's nearest words are already known."""
    codes = _solve_llc(descriptors, words, nearest)
    pooled = np.zeros(len(words))
    np.maximum.at(pooled, nearest.ravel(), codes.ravel())
    return unit_rows(pooled)


def fisher_gradients(points: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The gradients of the points' log-likelihood under a mixture of diagonal Gaussians.

    Gaussian k has the weight w_k, the mean mu_k and the standard deviation sigma_k. With gamma_tk
    as its posterior probability for the point x_t, and z_tk = (x_t - mu_k) / sigma_k, the
    normalised gradients (Perronnin et al. 2010) are

        by mu_k:      mean_t gamma_tk z_tk / sqrt(w_k)
        by sigma_k:   mean_t gamma_tk (z_tk^2 - 1) / sqrt(2 w_k)

    The result holds both, as 2 x Gaussians x dimensions.
    """
    zeroth, first, second = posterior_moments(points, weights, means, variances)
    # z and z^2 are expanded in powers of x, so that no points x Gaussians x dimensions is needed.
    by_mean = (first - means * zeroth) / np.sqrt(variances)
    by_deviation = (second - 2 * means * first + means**2 * zeroth) / variances - zeroth
    return np.stack([by_mean, by_deviation / np.sqrt(2)]) / np.sqrt(weights)[:, None]


def posterior_moments(
    points: Array, weights: Array, means: Array, variances: Array
) -> tuple[Array, Array, Array]:
    """The means over t of gamma_tk, gamma_tk x_t and gamma_tk x_t^2, with a row for each k."""
    n_points, n_dimensions = points.shape

    # Up to a constant, log(w_k N(x; mu_k, sigma_k^2)) is linear in the powers [x, x^2, 1].
    powers = np.hstack([points, points * points, np.ones_like(points[:, :1])])
    constant = np.log(weights) - 0.5 * (np.log(variances) + means**2 / variances).sum(axis=1)
    coefficients = np.column_stack([means / variances, -0.5 / variances, constant])
    log_joint = powers @ coefficients.T.astype(points.dtype)

    # gamma is the softmax over k. Its denominator is applied to `powers`, the smaller matrix.
    log_joint -= log_joint.max(axis=1, keepdims=True)
    np.maximum(log_joint, _LOWEST_LOG_POSTERIOR, out=log_joint)
    joint = np.exp(log_joint, out=log_joint)
    powers /= joint.sum(axis=1, keepdims=True)

    moments = (joint.T @ powers).astype(np.float64) / n_points
    first, second, zeroth = np.split(moments, [n_dimensions, 2 * n_dimensions], axis=1)
    return zeroth, first, second


def fisher_vector(points: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The improved Fisher vector (Perronnin et al. 2010): signed square roots, unit length."""
    gradients = fisher_gradients(points, weights, means, variances).ravel()
    return unit_rows(np.sign(gradients) * np.sqrt(np.abs(gradients)))
