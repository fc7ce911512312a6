"""Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, ICML 2007)."""

import warnings
from dataclasses import field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.arrays import Array
from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.principal_axes import sample_of
from rmsl_cli.methods.metric.scatter import differences
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Number

IMAGES_FOR_BOUNDS = 1000
# Keeps the logarithm finite for two equal images that cannot link.
SMALLEST_DISTANCE = 1e-9


class ITML(ConstrainedLearner):
    """The metric nearest the Euclidean one that brings must-links near and cannot-links far.

    For a given metric the best slack variables are known, which leaves a smooth problem.
    L-BFGS solves it, and reaches the optimum of the paper's one-pair-at-a-time projections.
    """

    gamma: float = 0.03
    n_pairs: int = 20_000
    max_iter: int = 200
    tol: float = 1e-5

    rules = ConstrainedLearner.rules | {
        "gamma": POSITIVE,
        "n_pairs": Number(2, whole=True),
        "max_iter": COUNT,
        "tol": POSITIVE,
    }

    objective_: Array = field(init=False)

    def _fit(self, views: list[View], Y: Array) -> None:
        super()._fit(views, Y)
        if len(self.objective_) > self.max_iter:
            message = f"ITML stopped at max_iter={self.max_iter} before it converged"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        pairs, must = self._links(sample, Y).sample(self.n_pairs, self.random_state)
        if not len(pairs):
            return {"components_": np.eye(Z.shape[1]), "objective_": np.zeros(1)}
        spread = pdist(Z[sample_of(len(Z), IMAGES_FOR_BOUNDS, self.random_state)], "sqeuclidean")
        apart = spread[spread > SMALLEST_DISTANCE]
        near, far = np.percentile(apart, (5, 95)) if len(apart) else (1.0, 1.0)
        problem = (Z, differences(pairs, len(Z)), must, np.where(must, near, far), self.gamma)
        # The pairs stiffen the problem along the axes of high variance; this evens it out.
        stiffness = 1 + 4 * self.gamma * len(pairs) * Z.var(axis=0) / (near + far)
        unit, shape = stiffness[:, None] ** -0.5, (Z.shape[1], Z.shape[1])

        def evaluate(flat: Array) -> tuple[float, Array]:
            value, gradient = itml_objective(unit * flat.reshape(shape), *problem)
            return value, (unit * gradient).ravel()

        start = (np.eye(len(unit)) / unit).ravel()
        objective = [evaluate(start)[0]]
        result = minimize(
            evaluate,
            start,
            jac=True,
            method="L-BFGS-B",
            callback=lambda intermediate_result: objective.append(intermediate_result.fun),
            options={"maxiter": self.max_iter, "ftol": self.tol, "gtol": 1e-9},
        )
        return {
            "components_": unit * result.x.reshape(shape),
            "bounds_": (near, far),
            "objective_": np.array(objective),
        }


def itml_objective(
    A: Array, Z: Array, pairs: sparse.csr_array, must: Array, bounds: Array, gamma: float
) -> tuple[float, Array]:
    """LogDet divergence of AA' from I, plus gamma times that of each broken bound; and d/dA."""
    sign, log_determinant = np.linalg.slogdet(A)
    if sign == 0:
        return np.inf, np.zeros_like(A)
    gaps = pairs @ (Z @ A)
    ratio = (np.einsum("ij,ij->i", gaps, gaps) + SMALLEST_DISTANCE) / bounds
    ratio = np.where(must, np.maximum(ratio, 1), np.minimum(ratio, 1))
    value = np.vdot(A, A) - 2 * log_determinant - len(A) + gamma * np.sum(ratio - np.log(ratio) - 1)
    gaps *= (gamma * (1 - 1 / ratio) / bounds)[:, None]
    return float(value), 2 * (A - np.linalg.inv(A).T + Z.T @ (pairs.T @ gaps))
