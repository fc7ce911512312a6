"""Large-margin nearest neighbours (Weinberger, Blitzer and Saul, NIPS 2005), reconstructed."""

import numpy as np

from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.descent import DescentLearner, Loss
from rmsl_cli.methods.metric.triplets import nearest_links
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, FRACTION
from rmsl_cli.utils.arrays import Array


class LMNN(DescentLearner, ConstrainedLearner):
    """Large-margin nearest neighbours (`method=lmnn`).

    A reconstruction of the method of Weinberger, Blitzer and Saul (NIPS 2005). It pulls in each
    image's nearest must-links j, and pushes all of its cannot-links l a margin beyond them. With
    the learned squared distance d, it lowers

        (1 - mu) sum d(i, j) + mu sum max(0, 1 + d(i, j) - d(i, l))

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
    n_targets : int, default=3
        The number of must-links that each image pulls in. They are its nearest before learning.
    mu : float, default=0.5
        The weight of the push, from 0 to 1. The pull has the rest.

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

    n_targets: int = 3
    mu: float = 0.5

    rules = DescentLearner.rules | ConstrainedLearner.rules | {"n_targets": COUNT, "mu": FRACTION}

    def _loss(self, Z: Array, sample: View, Y: Array) -> Loss | None:
        links = self._links(sample, Y)
        targets, others = nearest_links(Z, links, self.n_targets)
        if not (targets.filled & others.filled).any():
            return None

        def loss(rows: Array, distances: Array) -> tuple[float, Array]:
            _, cannot = links.masks(rows)
            own = np.arange(len(rows))
            slopes = np.zeros_like(distances)
            n_broken = 0
            for target, present in zip(targets.rows[rows].T, targets.filled[rows].T, strict=True):
                margin = np.where(present, 1 + distances[own, target], -np.inf)
                impostors = (distances < margin[:, None]) & cannot
                counts = np.count_nonzero(impostors, axis=1)
                slopes -= distances.dtype.type(self.mu) * impostors
                slopes[own, target] += (1 - self.mu) * present + self.mu * counts
                n_broken += counts.sum()
            # The loss is linear in the distances while the same margins are broken.
            return float(np.vdot(slopes, distances) + self.mu * n_broken), slopes

        return loss
