"""Relevant component analysis (Bar-Hillel, Hertz, Shental and Weinshall, JMLR 2005)."""

from rmsl_cli.methods.metric.scatter import ScatterLearner, whitening, with_ridge, within_scatter
from rmsl_cli.utils.arrays import Array


class RCA(ScatterLearner):
    """Relevant component analysis (`method=rca`).

    The method of Bar-Hillel, Hertz, Shental and Weinshall (JMLR 2005). The metric is the inverse of
    the covariance within groups, so the directions in which a group's images differ count for less.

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
    The paper has no `reg`. As it goes to zero, the metric is that of metric-learn's `RCA`. As it
    grows, the metric becomes Euclidean.
    """

    n_components: int = 100
    reg: float = 3.0

    def _components(self, Z: Array, groups: Array) -> Array:
        return whitening(with_ridge(within_scatter(Z, groups), self.reg))
