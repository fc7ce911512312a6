import numpy as np


def tagged_images(n=60, d=8, m=7, seed=0):
    """Non-negative features that depend on the tags, 1/-1 labels, and 15 new images."""
    rng = np.random.default_rng(seed)
    tags = rng.random((n + 15, m)) < np.linspace(0.15, 0.45, m)
    X = np.abs(tags @ rng.normal(size=(m, d)) + 0.7 * rng.normal(size=(n + 15, d)))
    return X[:n], np.where(tags[:n], 1.0, -1.0), X[n:]
