"""Metric learning for kernel regression (Weinberger and Tesauro, AISTATS 2007), reconstructed."""

import numpy as np
from scipy import sparse

from rmsl_cli.methods.metric.descent import DescentLearner, Loss
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array


class MLKR(DescentLearner):
    """Metric learning for kernel regression (`method=mlkr`).

    A reconstruction of the method of Weinberger and Tesauro (AISTATS 2007). Each image's tags are
    predicted as a mean of the other images' tags, weighted by the softmax of minus their learned
    squared distance. The fit lowers the squared error of those predictions. Despite the name the
    map is linear, and it needs no links.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=100
        The learner works on this many leading principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    learning_rate : float, default=0.01
        The length of the first steps, as a share of the starting map's norm. It falls to zero over
        the fit. Short steps keep the metric near its start, which regularises it.
    n_steps : int, default=100
        The number of stochastic gradient steps.
    batch_size : int, default=128
        The number of images in a step. Each is compared with all the others.

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    objective_ : array of shape (n_steps,)
        The mean loss of each step's batch.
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
    The fit starts from the best multiple of the Euclidean metric, and takes `n_steps` stochastic
    steps with momentum. It stops short of the optimum on purpose.
    """

    learning_rate: float = 0.01

    def _loss(self, Z: Array, sample: View, Y: Array) -> Loss | None:
        if len(Z) < 2:
            return None
        tags = sparse.csr_array(Y > 0, dtype=Z.dtype)

        def loss(rows: Array, distances: Array) -> tuple[float, Array]:
            # Each image's weights are the softmax of minus its distances to the others.
            itself = np.arange(len(rows)), rows
            weights = -distances
            weights[itself] = -np.inf
            weights -= weights.max(axis=1, keepdims=True)
            # The floor avoids subnormal numbers, which are very slow.
            np.exp(np.maximum(weights, -50, out=weights), out=weights)
            weights /= weights.sum(axis=1, keepdims=True)
            predicted = weights @ tags
            error = predicted - tags[rows].toarray()
            agreement = np.sum(error * predicted, axis=1, keepdims=True) - error @ tags.T
            return float(np.vdot(error, error)), 2 * weights * agreement

        return loss
