"""Logistic discriminant metric learning (Guillaumin, Verbeek and Schmid, ICCV 2009).

A reconstruction.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.descent import DescentLearner, Loss
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array


class LDML(DescentLearner, ConstrainedLearner):
    """Logistic discriminant metric learning (`method=ldml`).

    A reconstruction of the method of Guillaumin, Verbeek and Schmid (ICCV 2009). With the learned
    squared distance d, two images must link with the probability

        sigmoid(b - d(i, j))

    The fit raises the likelihood of the links, in which both kinds have the same total weight.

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
    constraints : {"topics", "classes", "hierarchy", "joint", "shared_tags"}, default="topics"
        How the tags become must-links and cannot-links. "topics", "classes" and "hierarchy" group
        the images by a topic model, by their rarest tag, and by Ward linkage. "joint" clusters tags
        and features together. "shared_tags" links the images that have several tags in common.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    learning_rate : float, default=0.03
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

    rules = DescentLearner.rules | ConstrainedLearner.rules

    def _loss(self, Z: Array, sample: View, Y: Array) -> Loss | None:
        links = self._links(sample, Y)

        def loss(rows: Array, distances: Array) -> tuple[float, Array]:
            slopes = np.zeros_like(distances)
            must, cannot = links.masks(rows)
            near, far = distances[must], distances[cannot]
            if not len(near) or not len(far):
                return 0.0, slopes
            bias = _best_bias(near, far)
            near_loss, near_slope = _softplus(near - bias)
            far_loss, far_slope = _softplus(bias - far)
            slopes[must] = near_slope * (len(rows) / len(near))
            slopes[cannot] = far_slope * (-len(rows) / len(far))
            return len(rows) * (near_loss + far_loss), slopes

        return loss


def _softplus(x: Array) -> tuple[float, Array]:
    """The mean of log(1 + e^x), and each term's derivative."""
    small = np.exp(-np.minimum(np.abs(x), 50))
    mean = (np.maximum(x, 0) + np.log1p(small)).mean()
    return float(mean), np.where(x > 0, 1, small) / (1 + small)


def _best_bias(near: Array, far: Array) -> float:
    """The b of greatest likelihood, from an even sample of a few thousand pairs of each kind."""
    near, far = (kind[:: 1 + len(kind) // 4000].astype(np.float64) for kind in (near, far))
    limit = max(near.max(), far.max()) + 50
    return brentq(lambda b: expit(b - far).mean() - expit(near - b).mean(), -50, limit)
