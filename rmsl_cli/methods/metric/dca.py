"""Discriminative component analysis (Hoi, Liu, Lyu and Ma, CVPR 2006), reconstructed."""

import numpy as np
from scipy import linalg

from rmsl_cli.methods.metric.scatter import ScatterLearner, group_means, whitening, with_ridge
from rmsl_cli.utils.arrays import Array


class DCA(ScatterLearner):
    """Discriminative component analysis (`method=dca`).

    A reconstruction of the method of Hoi, Liu, Lyu and Ma (CVPR 2006). It keeps the span of the
    differences between the groups' means, and there whitens the mean of the groups' covariances.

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
    constraints : {"topics", "classes", "hierarchy", "joint"}, default="topics"
        How the tags become groups. "topics", "classes" and "hierarchy" group the images by a topic
        model, by their rarest tag, and by Ward linkage. "joint" clusters tags and features
        together. With "shared_tags", which gives no groups, a run skips the method.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    reg : float, default=3.0
        Added to the diagonal of the scatter within groups, in units of its mean eigenvalue. A large
        value keeps the learner from magnifying noise.

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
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
    The learned space has fewer dimensions than there are groups. The paper's further rotation,
    which makes the scatter between groups diagonal, is left out, since it changes no distance.
    """

    reg: float = 3.0

    def _components(self, Z: Array, groups: Array) -> Array:
        means = group_means(Z, groups)
        sizes = np.bincount(groups)
        residuals = (Z - means[groups]) / np.sqrt(len(sizes) * sizes[groups])[:, None]
        within = with_ridge(residuals.T @ residuals, self.reg)
        # The paper's further rotation, which makes the between-group scatter diagonal,
        # changes no distance.
        span = linalg.orth((means - means.mean(axis=0)).T, rcond=1e-8)
        if not span.size:
            return np.eye(Z.shape[1])
        return span @ whitening(span.T @ within @ span)
