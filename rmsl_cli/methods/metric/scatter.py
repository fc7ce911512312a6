"""Scatter matrices, and the learners that invert one."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from rmsl_cli.methods.constraints import one_hot
from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import POSITIVE
from rmsl_cli.utils.arrays import Array


def group_means(Z: Array, groups: Array) -> Array:
    """One row per group."""
    return one_hot(groups).T @ Z / np.bincount(groups)[:, None]


def within_scatter(Z: Array, groups: Array) -> Array:
    """The covariance of the images about their groups' means."""
    residuals = Z - group_means(Z, groups)[groups]
    return residuals.T @ residuals / len(Z)


def with_ridge(scatter: Array, reg: float) -> Array:
    """Add `reg` times the mean eigenvalue to the diagonal; a zero scatter becomes spherical."""
    size = len(scatter)
    return scatter + reg * max(scatter.trace(), 1e-6) / size * np.eye(size)


def whitening(scatter: Array) -> Array:
    """A with A' scatter A = I."""
    values, vectors = linalg.eigh(scatter)
    return vectors / np.sqrt(np.maximum(values, 1e-15 * values[-1]))


def discriminants(between: Array, within: Array, count: int) -> tuple[Array, Array]:
    """The leading solutions of between v = value within v, with v' within v = 1."""
    white = whitening(within)
    values, vectors = linalg.eigh(white.T @ between @ white)
    return np.maximum(values[::-1][:count], 0), white @ vectors[:, ::-1][:, :count]


def differences(pairs: Array, n: int) -> sparse.csr_array:
    """The matrix that takes n rows to row i minus row j, for each pair (i, j)."""
    signs = np.tile([1.0, -1.0], len(pairs))
    starts = 2 * np.arange(len(pairs) + 1)
    return sparse.csr_array((signs, pairs.ravel(), starts), shape=(len(pairs), n))


class ScatterLearner(ConstrainedLearner):
    """A closed-form learner on groups. A large `reg` keeps it from whitening noise."""

    reg: float = 1.0

    rules = ConstrainedLearner.rules | {"reg": POSITIVE}

    def _components(self, Z: Array, groups: Array) -> Array:
        """The linear map, from the principal coordinates and each image's group."""
        raise NotImplementedError

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        groups = self._groups(sample, Y)
        if groups.max() == 0:
            # One group gives nothing to tell apart.
            return {"components_": np.eye(Z.shape[1])}
        return {"components_": self._components(Z, groups)}
