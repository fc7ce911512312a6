"""Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, ICML 2007)."""

import warnings
from dataclasses import field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.base import seed_of
from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.principal_axes import sample_of
from rmsl_cli.methods.metric.scatter import differences
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Number
from rmsl_cli.utils.arrays import Array

# The bounds are percentiles of the squared distances among this many images.
IMAGES_FOR_BOUNDS = 1000
# Keeps the logarithm finite for two equal images that cannot link.
SMALLEST_DISTANCE = 1e-9


class ITML(ConstrainedLearner):
    """Information-theoretic metric learning (`method=itml`).

    The method of Davis, Kulis, Jain, Sra and Dhillon (ICML 2007). It finds the metric M nearest to
    the Euclidean one that keeps must-links within one bound, and cannot-links beyond another. It
    minimises

        tr M - ln det M + gamma sum (r - ln r - 1)

    The sum is over the pairs that break their bound, and r is a pair's squared distance over that
    bound. The bounds are the 5th and 95th percentiles of the squared Euclidean distances.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=200
        The learner works on this many leading principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    constraints : {"topics", "classes", "hierarchy", "joint", "shared_tags"}, default="topics"
        How the tags become must-links and cannot-links. "topics", "classes" and "hierarchy" group
        the images by a topic model, by their rarest tag, and by Ward linkage. "joint" clusters tags
        and features together. "shared_tags" links the images that have several tags in common.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    gamma : float, default=0.03
        The weight of the broken bounds. A small value keeps the metric near the Euclidean one.
    n_pairs : int, default=20000
        The most pairs that are sampled, with half of them must-links.
    max_iter : int, default=200
        The most iterations of L-BFGS. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-5
        The fit stops when an iteration lowers the objective by less than this share of itself.

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    bounds_ : (float, float)
        The largest squared distance that a must-link should have, and the least for a cannot-link.
        It is not set if there was no pair.
    objective_ : array of float
        The objective at the start and after each iteration.
    axes_ : Axes
        The principal axes, which give an image its coordinates.
    reference_ : array of shape (n_labeled, n_dimensions)
        The labelled images in the learned space.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The paper projects on one pair at a time. For a given metric its best slack variables are known,
    which leaves the smooth problem above, and we solve that by L-BFGS. The optimum is the same.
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
        pairs, must = self._links(sample, Y).sample(self.n_pairs, seed_of(self))
        if not len(pairs):
            return {"components_": np.eye(Z.shape[1]), "objective_": np.zeros(1)}
        spread = pdist(Z[sample_of(len(Z), IMAGES_FOR_BOUNDS, seed_of(self))], "sqeuclidean")
        apart = spread[spread > SMALLEST_DISTANCE]
        near, far = np.percentile(apart, (5, 95)) if len(apart) else (1.0, 1.0)
        to_pairs = differences(pairs, len(Z))
        bounds = np.where(must, near, far)
        # The objective is more curved along axes of high variance. These units even that out.
        stiffness = 1 + 4 * self.gamma * len(pairs) * Z.var(axis=0) / (near + far)
        unit = stiffness[:, None] ** -0.5
        shape = (Z.shape[1], Z.shape[1])

        def evaluate(flat: Array) -> tuple[float, Array]:
            A = unit * flat.reshape(shape)
            value, gradient = itml_objective(A, Z, to_pairs, must, bounds, self.gamma)
            return value, (unit * gradient).ravel()

        start = (np.eye(len(unit)) / unit).ravel()
        first_value, _ = evaluate(start)
        objective = [first_value]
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
    ratio = (squared_lengths(gaps) + SMALLEST_DISTANCE) / bounds
    # A pair that meets its bound gets the ratio 1, which costs nothing.
    ratio = np.where(must, np.maximum(ratio, 1), np.minimum(ratio, 1))
    value = np.vdot(A, A) - 2 * log_determinant - len(A) + gamma * np.sum(ratio - np.log(ratio) - 1)
    gaps *= (gamma * (1 - 1 / ratio) / bounds)[:, None]
    return float(value), 2 * (A - np.linalg.inv(A).T + Z.T @ (pairs.T @ gaps))
