"""Small problems, and the papers' matrices written out with dense algebra."""

import numpy as np
from sklearn.neighbors import kneighbors_graph


def problem(n=60, widths=(8,), c=3, labeled=24, seed=0):
    """Views with class structure, and Y with one class per image and zeros when unlabelled."""
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % c
    views = [rng.normal(size=(c, d))[classes] + rng.normal(size=(n, d)) + 2 for d in widths]
    Y = np.where(classes[:, None] == np.arange(c), 1.0, -1.0)
    Y[labeled:] = 0
    return views, Y


def dense_graph(X, k):
    directed = kneighbors_graph(X, k).toarray()
    return np.maximum(directed, directed.T)


def manifold_matrices(X, Y, k):
    """L, U and the centring matrix H."""
    S = dense_graph(X, k)
    U = np.diag(np.where(Y.any(axis=1), 1e10, 1.0))
    return np.diag(S.sum(axis=1)) - S, U, np.eye(len(X)) - 1 / len(X)


def never_rises(objective):
    return np.all(np.diff(objective) <= 1e-9 * np.abs(objective[:-1]))
