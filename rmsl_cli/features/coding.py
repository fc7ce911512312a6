"""From a photo's local descriptors to one vector: bag of words, LLC and Fisher vector."""

import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.features.sift import unit_rows

LLC_NEIGHBOURS = 5
LLC_RIDGE = 1e-4
# A block of distances stays in the processor's cache while it is searched several times.
_BLOCK_BYTES = 8 * 2**20


def nearest_words(descriptors: Array, words: Array, count: int) -> Array:
    """The numbers of each descriptor's nearest words, nearest first."""
    # One more column folds the words' lengths into the product.
    weights = np.vstack([words.T, -0.5 * np.einsum("ij,ij->i", words, words)])
    extended = np.hstack([descriptors, np.ones_like(descriptors[:, :1])])
    nearest = np.empty((len(descriptors), count), dtype=np.intp)
    for block in row_blocks(len(descriptors), len(words), _BLOCK_BYTES):
        closeness = extended[block] @ weights
        # For so few neighbours, repeated argmax is several times faster than a partition.
        for rank in range(count):
            nearest[block, rank] = best = closeness.argmax(axis=1)
            closeness[np.arange(len(best)), best] = -np.inf
    return nearest


def bag_of_words(descriptors: Array, words: Array) -> Array:
    """The square root of each word's share of the descriptors."""
    counts = np.bincount(nearest_words(descriptors, words, 1)[:, 0], minlength=len(words))
    return np.sqrt(counts / len(descriptors))


def llc_codes(descriptors: Array, words: Array, neighbours: int) -> tuple[Array, Array]:
    """Each descriptor's nearest words, and their weights, of sum 1, that rebuild it best.

    This is the approximated LLC of Wang et al. (2010).
    """
    nearest = nearest_words(descriptors, words, min(neighbours, len(words)))
    return nearest, _rebuilding_weights(descriptors, words, nearest)


def _rebuilding_weights(descriptors: Array, words: Array, nearest: Array) -> Array:
    offsets = words[nearest]
    offsets -= descriptors[:, None]
    gram = np.einsum("tid,tjd->tij", offsets, offsets).astype(np.float64)
    trace = np.einsum("tii->t", gram)
    gram += np.where(trace > 0, LLC_RIDGE * trace, 1)[:, None, None] * np.eye(nearest.shape[1])
    codes = np.linalg.solve(gram, np.ones((*nearest.shape, 1)))[..., 0]
    return codes / codes.sum(axis=1, keepdims=True)


def llc_vector(descriptors: Array, words: Array, neighbours: int = LLC_NEIGHBOURS) -> Array:
    """Each word's largest code over the photo, at unit length."""
    nearest = nearest_words(descriptors, words, min(neighbours, len(words)))
    return pooled_llc(descriptors, words, nearest)


def pooled_llc(descriptors: Array, words: Array, nearest: Array) -> Array:
    """`llc_vector`, where each descriptor's nearest words are already known."""
    codes = _rebuilding_weights(descriptors, words, nearest)
    pooled = np.zeros(len(words))
    np.maximum.at(pooled, nearest.ravel(), codes.ravel())
    return unit_rows(pooled)


def fisher_gradients(points: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The normalised gradients by each Gaussian's mean and deviation, 2 x Gaussians x d."""
    d = points.shape[1]
    powers = np.hstack([points, points * points, np.ones_like(points[:, :1])])
    constant = np.log(weights) - 0.5 * (np.log(variances) + means**2 / variances).sum(axis=1)
    coefficients = np.column_stack([means / variances, -0.5 / variances, constant])
    posteriors = powers @ coefficients.T.astype(points.dtype)
    posteriors -= posteriors.max(axis=1, keepdims=True)
    # The floor keeps out subnormal numbers, which are slow to multiply.
    np.exp(np.maximum(posteriors, -50, out=posteriors), out=posteriors)
    powers /= posteriors.sum(axis=1, keepdims=True)
    moments = (posteriors.T @ powers).astype(np.float64) / len(points)
    first, second, mass = moments[:, :d], moments[:, d:-1], moments[:, -1:]
    by_mean = (first - means * mass) / np.sqrt(variances)
    by_deviation = (second - 2 * means * first + means**2 * mass) / variances - mass
    return np.stack([by_mean, by_deviation / np.sqrt(2)]) / np.sqrt(weights)[:, None]


def fisher_vector(points: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The improved Fisher vector (Perronnin et al. 2010): signed square roots, unit length."""
    gradients = fisher_gradients(points, weights, means, variances).ravel()
    return unit_rows(np.sign(gradients) * np.sqrt(np.abs(gradients)))
