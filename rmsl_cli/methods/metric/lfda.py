"""Fisher's discriminant analysis and its local form (Sugiyama, JMLR 2007), reconstructed."""

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from rmsl_cli.methods.metric.scatter import (
    ScatterLearner,
    discriminants,
    with_ridge,
    within_scatter,
)
from rmsl_cli.rules import COUNT
from rmsl_cli.utils.arrays import Array, row_blocks

# An image's distance to this neighbour in its group is the unit of its affinities.
SCALING_NEIGHBOUR = 7


class LDA(ScatterLearner):
    """Fisher's linear discriminant analysis of the groups. `GDA` is its kernel form.

    It keeps one direction fewer than there are groups, each of unit length.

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
    reg : float, default=1.0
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
    """

    def _components(self, Z: Array, groups: Array) -> Array:
        within = within_scatter(Z, groups)
        centred = Z - Z.mean(axis=0)
        between = centred.T @ centred / len(Z) - within
        _, directions = discriminants(between, with_ridge(within, self.reg), groups.max())
        return directions / np.linalg.norm(directions, axis=0)


class LFDA(ScatterLearner):
    """Local Fisher discriminant analysis (`method=lfda`).

    A reconstruction of the method of Sugiyama (JMLR 2007). It is Fisher's analysis in which only
    the near images of a group are pulled together. A pair in a group has the affinity

        exp(-|x_i - x_j|^2 / (s_i s_j))

    where s_i is the distance to an image's seventh neighbour in its group. The directions solve
    S_between v = value S_within v, and each is weighted by the root of its value.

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
    reg : float, default=0.3
        Added to the diagonal of the scatter within groups, in units of its mean eigenvalue. A large
        value keeps the learner from magnifying noise.
    n_directions : int, default=100
        The most directions that are kept.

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
    """

    reg: float = 0.3
    n_directions: int = 100

    rules = ScatterLearner.rules | {"n_directions": COUNT}

    def _components(self, Z: Array, groups: Array) -> Array:
        n = len(Z)
        between = n * _covariance(Z)
        within = np.zeros((Z.shape[1], Z.shape[1]))
        for group in range(groups.max() + 1):
            members = Z[groups == group]
            size = len(members)
            local = _local_scatter(members)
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
    to_neighbours, _ = search.fit(Z).kneighbors()
    reach = np.maximum(to_neighbours[:, -1], 1e-6)
    for rows in row_blocks(len(Z), len(Z)):
        distances = euclidean_distances(Z[rows], Z, squared=True)
        affinity = np.exp(-distances / np.outer(reach[rows], reach))
        scatter += Z[rows].T @ (affinity.sum(axis=1)[:, None] * Z[rows] - affinity @ Z)
    return scatter
