"""Fisher's discriminant analysis and its local form (Sugiyama, JMLR 2007), reconstructed."""

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.methods.metric.scatter import (
    ScatterLearner,
    discriminants,
    with_ridge,
    within_scatter,
)
from rmsl_cli.rules import COUNT

SCALING_NEIGHBOUR = 7


class LDA(ScatterLearner):
    """One direction fewer than there are groups, each of unit length. GDA is its kernel form."""

    def _components(self, Z: Array, groups: Array) -> Array:
        within, centred = within_scatter(Z, groups), Z - Z.mean(axis=0)
        between = centred.T @ centred / len(Z) - within
        _, directions = discriminants(between, with_ridge(within, self.reg), groups.max())
        return directions / np.linalg.norm(directions, axis=0)


class LFDA(ScatterLearner):
    """Only near images of a group are pulled together. Keeps `n_directions`, each weighted."""

    reg: float = 0.3
    n_directions: int = 100

    rules = ScatterLearner.rules | {"n_directions": COUNT}

    def _components(self, Z: Array, groups: Array) -> Array:
        n = len(Z)
        between, within = n * _covariance(Z), np.zeros((Z.shape[1], Z.shape[1]))
        for group in range(groups.max() + 1):
            members = Z[groups == group]
            size, local = len(members), _local_scatter(members)
            within += local / size
            between += local * (1 / n - 1 / size) - _covariance(members) * size**2 / n
        values, directions = discriminants(between, with_ridge(within, self.reg), self.n_directions)
        return directions * np.sqrt(values)


def _covariance(Z: Array) -> Array:
    centred = Z - Z.mean(axis=0)
    return centred.T @ centred / len(Z)


def _local_scatter(Z: Array) -> Array:
    """Half the sum over pairs of affinity times the outer product of their difference."""
    scatter = np.zeros((Z.shape[1], Z.shape[1]))
    if len(Z) < 2:
        return scatter
    search = NearestNeighbors(n_neighbors=min(SCALING_NEIGHBOUR, len(Z) - 1), algorithm="brute")
    reach = np.maximum(search.fit(Z).kneighbors()[0][:, -1], 1e-6)
    for rows in row_blocks(len(Z), len(Z)):
        distances = euclidean_distances(Z[rows], Z, squared=True)
        affinity = np.exp(-distances / np.outer(reach[rows], reach))
        scatter += Z[rows].T @ (affinity.sum(axis=1)[:, None] * Z[rows] - affinity @ Z)
    return scatter
