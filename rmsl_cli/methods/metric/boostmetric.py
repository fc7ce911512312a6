"""BoostMetric (Shen, Kim, Wang and van den Hengel, NIPS 2009), reconstructed."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from rmsl_cli.methods.base import seed_of
from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.scatter import differences
from rmsl_cli.methods.metric.triplets import nearest_links
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Number
from rmsl_cli.utils.arrays import Array


class BoostMetric(ConstrainedLearner):
    """Boosting of rank-one metrics on triplets (`method=boostm`).

    A reconstruction of BoostMetric, of Shen, Kim, Wang and van den Hengel (NIPS 2009). A triplet is
    an image i, a near must-link j and a near cannot-link l. With the squared distance d under the
    metric M, each round adds the rank-one metric that most lowers

        ln sum exp(d(i, j) - d(i, l)) + nu tr M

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
    n_targets : int, default=3
        The number of nearest must-links of each image, and of nearest cannot-links.
    pool : int or "all", default=30
        An image's cannot-links are the nearest in a random pool of about this many images.
    nu : float, default=1e-7
        The penalty on the metric's trace.
    n_rounds : int, default=200
        The most rounds. The fit ends sooner if no direction lowers the objective.

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    objective_ : array of float
        The objective after each round.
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
    The paper takes the nearest cannot-links of all, which is `pool="all"`. On tagged photos most of
    those triplets cannot be satisfied, and boosting stalls at a metric of low rank.
    """

    n_components: int = 100
    n_targets: int = 3
    pool: int | str = 30
    nu: float = 1e-7
    n_rounds: int = 200

    rules = ConstrainedLearner.rules | {
        "n_targets": COUNT,
        "pool": Number(1, whole=True, also=("all",)),
        "nu": POSITIVE,
        "n_rounds": COUNT,
    }

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        d = Z.shape[1]
        pairs, triplets = self._pairs_and_triplets(Z, sample, Y)
        n_triplets = triplets.shape[0]
        if n_triplets == 0:
            return {"components_": np.eye(d), "objective_": np.zeros(1)}

        single = Z.astype(np.float32)
        gaps = (pairs @ Z).astype(np.float32)
        # A triplet's margin is its far pair's squared distance, less its near pair's.
        margins = np.zeros(n_triplets)
        trace = 0.0
        columns, objective = [], []
        for _ in range(self.n_rounds):
            # The direction that most raises the margins, weighted by their loss, is an eigenvector.
            weighted_pairs = (pairs.T * (triplets.T @ softmax(-margins))).astype(np.float32)
            scatter = single.T @ (weighted_pairs @ gaps)
            _, leading = linalg.eigh(scatter, subset_by_index=(d - 1, d - 1))
            direction = leading[:, 0]
            gains = triplets @ (pairs @ (Z @ direction)) ** 2
            weight = _line_search(margins, gains, self.nu)
            if weight == 0:
                break
            margins += weight * gains
            trace += weight
            columns.append(np.sqrt(weight) * direction)
            objective.append(logsumexp(-margins) + self.nu * trace)
        if not columns:
            return {"components_": np.eye(d), "objective_": np.zeros(1)}
        # R^T gives the same metric as all the rounds' columns, with at most d columns.
        _, R = linalg.qr(np.array(columns), mode="economic")
        return {"components_": R.T, "objective_": np.array(objective)}

    def _pairs_and_triplets(
        self, Z: Array, sample: View, Y: Array
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Two matrices of `differences`: from images to pairs, and from pairs to triplets."""
        n = len(Z)
        count = self.n_targets
        near, far = nearest_links(Z, self._links(sample, Y), count, self.pool, seed_of(self))
        # Each image has `count` near pairs and then `count` far ones.
        partners = np.hstack([near.rows, far.rows]).ravel()
        pairs = differences(np.column_stack([np.arange(n).repeat(2 * count), partners]), n)
        # A triplet is one of an image's far pairs, less one of its near pairs.
        image, target, impostor = np.nonzero(near.filled[:, :, None] & far.filled[:, None, :])
        places = 2 * count * image[:, None] + np.column_stack([count + impostor, target])
        return pairs, differences(places, len(partners))


def _line_search(margins: Array, gains: Array, nu: float) -> float:
    """The weight that most lowers the objective; bounded, since separable triplets have none."""

    def descent(weight: float) -> float:
        return float(softmax(-margins - weight * gains) @ gains - nu)

    if descent(0) <= 0:
        return 0.0
    limit = 20 / np.abs(gains).max()
    return limit if descent(limit) >= 0 else brentq(descent, 0, limit, rtol=1e-3)
