"""Probabilistic RCA (Wu, Hoi, Jin, Zhu and Yu, ACM Multimedia 2009), reconstructed."""

from typing import Any

import numpy as np
from sklearn.metrics import euclidean_distances

from rmsl_cli.methods.base import seed_of
from rmsl_cli.methods.constraints import group_memberships
from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.scatter import whitening, with_ridge
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE
from rmsl_cli.utils.arrays import Array


class PRCA(ConstrainedLearner):
    """Probabilistic relevant component analysis (`method=prca`).

    A reconstruction of the method of Wu, Hoi, Jin, Zhu and Yu (ACM Multimedia 2009). It is `RCA` on
    soft groups. The memberships P start from those that the tags give, P0, and may move toward the
    nearest centres m. With d principal components, it minimises

        sum_ig P_ig d_M(x_i, m_g) - n ln det M + (gamma d / 2) |P - P0|^2

    where d_M is the squared distance under the metric M.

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
    gamma : float, default=10.0
        The price of moving the memberships, for each dimension. A large value holds them in place.
    n_rounds : int, default=10
        The number of rounds. Each minimises exactly over the centres, the metric and the
        memberships in turn.

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    objective_ : array of shape (n_rounds,)
        The objective after each round, with the term that `reg` adds.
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
    This is among the least certain of our reconstructions. P0 holds the topics' probabilities with
    `constraints="topics"`, and is 0 or 1 otherwise.
    """

    n_components: int = 100
    reg: float = 3.0
    gamma: float = 10.0
    n_rounds: int = 10

    rules = ConstrainedLearner.rules | {"reg": POSITIVE, "gamma": POSITIVE, "n_rounds": COUNT}

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        prior = group_memberships(sample, Y, self.constraints, self.n_groups, seed_of(self))
        n = len(Z)
        price = self.gamma * Z.shape[1]
        total = Z.T @ Z

        def centres_and_scatter(memberships: Array) -> tuple[Array, Array]:
            sizes = memberships.sum(axis=0)[:, None]
            centres = memberships.T @ Z / np.maximum(sizes, 1e-300)
            return centres, (total - centres.T @ (sizes * centres)) / n

        _, start = centres_and_scatter(prior)
        ridge = with_ridge(start, self.reg) - start
        memberships = prior
        objective = []
        for _ in range(self.n_rounds):
            centres, scatter = centres_and_scatter(memberships)
            A = whitening(scatter + ridge)
            distances = euclidean_distances(Z @ A, centres @ A, squared=True)
            memberships = project_on_simplex(prior - distances / price)
            fit = np.vdot(memberships, distances) + n * np.vdot(A, ridge @ A)
            moved = price / 2 * np.sum((memberships - prior) ** 2)
            objective.append(fit - 2 * n * np.linalg.slogdet(A).logabsdet + moved)
        return {"components_": A, "objective_": np.array(objective)}


def project_on_simplex(rows: Array) -> Array:
    """The nearest non-negative rows that sum to 1."""
    excess = np.sort(rows, axis=1)[:, ::-1].cumsum(axis=1) - 1
    level = (excess / np.arange(1, rows.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.maximum(rows - level, 0)
