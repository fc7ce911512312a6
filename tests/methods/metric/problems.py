"""Small problems, and what the tests read from a fitted learner."""

import numpy as np
from scipy.spatial.distance import pdist

from rmsl_cli.methods.registry import METHODS

NAMES = [name for name, place in METHODS.items() if ".metric." in place]


def blobs(n=90, d=5, classes=3, seed=0):
    """Overlapping, elongated classes of unequal size: features, 1/-1 labels and class numbers."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % (classes + 1) % classes
    X = rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.normal(size=(classes, d))[y]
    return X, 2 * np.eye(classes)[y] - 1, y


def tagged(n=120, d=8, tags=10, seed=0):
    """Several tags an image, each a noisy threshold on the features."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, np.where(X @ rng.normal(size=(d, tags)) + rng.normal(size=(n, tags)) > 1.5, 1, -1)


def coordinates(model, X):
    """The principal components that the learner saw."""
    return X @ model.axes_.weights - model.axes_.offset


def assert_same_metric(A, B, tolerance=1e-6):
    """Two embeddings give the same distances, up to one factor."""
    a, b = pdist(A), pdist(B)
    np.testing.assert_allclose(a / a.mean(), b / b.mean(), atol=tolerance)


def assert_gradient(function, A):
    """`function` gives a value and a gradient that agrees with central differences."""
    steps = 1e-6 * np.eye(A.size).reshape(-1, *A.shape)
    numeric = [(function(A + step)[0] - function(A - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(function(A)[1].ravel(), numeric, rtol=1e-4, atol=1e-5)
