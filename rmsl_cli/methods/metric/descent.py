"""Stochastic descent on a linear map, for any loss of the distances between images."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rmsl_cli.methods.base import seed_of
from rmsl_cli.methods.metric.base import EmbeddingLearner
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE
from rmsl_cli.utils.arrays import Array

# From some images' row numbers and their squared distances to all images: the sum of those
# images' losses, and its derivative by each distance.
Loss = Callable[[Array, Array], tuple[float, Array]]

MOMENTUM = 0.9
# The multiples of the Euclidean metric among which the start is chosen.
START_SCALES = 2.0 ** np.arange(-1, 9)


def sq_distances(E: Array, rows: Array) -> Array:
    """Squared distances from some rows of E to all."""
    lengths = squared_lengths(E)
    distances = (-2 * E[rows]) @ E.T
    distances += lengths
    distances += lengths[rows, None]
    return distances


def loss_and_gradient(A: Array, Z: Array, rows: Array, loss: Loss) -> tuple[float, Array]:
    """The loss of some images when all are mapped to ZA, and its gradient in A."""
    E = Z @ A
    value, slopes = loss(rows, sq_distances(E, rows))
    pull = slopes.sum(axis=0)[:, None] * E - slopes.T @ E[rows]
    pull[rows] += slopes.sum(axis=1)[:, None] * E[rows] - slopes @ E
    return value, 2 * Z.T @ pull


class DescentLearner(EmbeddingLearner):
    """Starts from the best multiple of the Euclidean metric and takes `n_steps` steps.

    A step sees `batch_size` images against all others. Its length is `learning_rate` times
    the size of the starting map, shrinking to zero: short steps keep the metric near its start,
    which is what regularises it. `objective_` holds each batch's mean loss.
    """

    n_components: int = 100
    learning_rate: float = 0.03
    n_steps: int = 100
    batch_size: int = 128

    rules = EmbeddingLearner.rules | {
        "learning_rate": POSITIVE,
        "n_steps": COUNT,
        "batch_size": COUNT,
    }

    def _loss(self, Z: Array, sample: View, Y: Array) -> Loss | None:
        """None if the labels give nothing to learn from."""
        raise NotImplementedError

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        Z = Z.astype(np.float32)
        n, d = Z.shape
        loss = self._loss(Z, sample, Y)
        if loss is None:
            return {"components_": np.eye(d), "objective_": np.zeros(1)}
        rng = np.random.default_rng(seed_of(self))
        size = min(self.batch_size, n)
        rows = rng.choice(n, min(2 * size, n), replace=False)
        distances = sq_distances(Z, rows)

        def loss_at(scale: float) -> float:
            value, _ = loss(rows, scale * distances)
            return value

        scale = min(START_SCALES.tolist(), key=loss_at)
        A = scale**0.5 * np.eye(d, dtype=np.float32)
        step = self.learning_rate * (scale * d) ** 0.5
        velocity = np.zeros_like(A)
        objective = []
        for done in range(self.n_steps):
            value, gradient = loss_and_gradient(A, Z, rng.choice(n, size, replace=False), loss)
            objective.append(value / size)
            velocity *= MOMENTUM
            velocity += (1 - MOMENTUM) * gradient / max(float(np.linalg.norm(gradient)), 1e-20)
            A -= step * (1 - done / self.n_steps) * velocity
        return {"components_": A.astype(np.float64), "objective_": np.array(objective)}
