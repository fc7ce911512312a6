"""DistBoost and KernelBoost (Hertz, Bar-Hillel and Weinshall, ICML 2004 and 2006).

Both are reconstructions: boosting on pairs, with Gaussian mixtures as the weak learners.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.metrics import pairwise_distances_argmin

from rmsl_cli.methods.base import seed_of
from rmsl_cli.methods.constraints import one_hot
from rmsl_cli.methods.metric.base import ConstrainedLearner
from rmsl_cli.methods.metric.triplets import Partners, nearest_links
from rmsl_cli.numerics.neighbours import Neighbours, largest_inner_products
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Number
from rmsl_cli.utils.arrays import Array

# An image's cannot-links are the nearest in a random pool of about this many images.
CANNOT_LINK_POOL = 10
EM_STEPS = 5
# A round's edge is its weighted mean margin. At 1, its weight would be infinite.
LARGEST_EDGE = 0.99


@dataclass(frozen=True)
class Mixture:
    """Gaussians with diagonal covariances, as a linear function of [z, z^2, 1]."""

    coefficients: Array

    @classmethod
    def estimate(cls, totals: Array, prior: float) -> "Mixture":
        """From each component's weighted sums of [z, z^2, 1] and a prior scatter per axis."""
        mass = totals[:, -1:] + 1e-12
        mean, square = np.hsplit(totals[:, :-1] / mass, 2)
        # All get the same ridge: with one each, the largest Gaussian would swallow the others.
        variance = np.maximum(square - mean**2, 0) + prior / mass.mean()
        constant = np.log(mass[:, 0]) - np.sum(mean**2 / variance + np.log(variance), axis=1) / 2
        return cls(np.column_stack([mean / variance, -0.5 / variance, constant]).T)

    def posterior(self, moments: Array) -> Array:
        """Of single images; or, from the sum of their moments, of images that must link."""
        return softmax(moments @ self.coefficients, axis=1)


def moments_of(Z: Array) -> Array:
    """[z, z^2, 1] for each image."""
    return np.column_stack([Z, Z**2, np.ones(len(Z))])


def _chunklets(near: Partners) -> Array:
    """The small groups that arise when each image is joined to its nearest must-link."""
    images = np.flatnonzero(near.filled[:, 0])
    n = len(near.rows)
    graph = sparse.csr_array((np.ones(len(images)), (images, near.rows[images, 0])), shape=(n, n))
    _, chunklets = connected_components(graph, directed=False)
    return chunklets


class _MixtureBoost(ConstrainedLearner):
    """Each round fits `n_gaussians` by constrained EM to the images of the hardest pairs.

    The pairs join each image to its `n_targets` nearest must-links and to a few cannot-links.
    `objective_` is their exponential loss, which bounds the share that is misjudged.
    """

    n_components: int = 100
    n_gaussians: int = 50
    n_rounds: int = 50
    n_targets: int = 3
    shrinkage: float = 0.1
    reg: float = 2.0

    rules = ConstrainedLearner.rules | {
        "n_gaussians": Number(2, whole=True),
        "n_rounds": COUNT,
        "n_targets": COUNT,
        "shrinkage": Number(0, 1, above_low=True),
        "reg": POSITIVE,
    }

    mixtures_: list[Mixture] = field(init=False)
    alphas_: Array = field(init=False)

    def _code(self, posterior: Array) -> Array:
        """What a round keeps of each image."""
        raise NotImplementedError

    def _hypothesis(self, a: Array, b: Array) -> Array:
        """From -1 (cannot link) to 1 (must link), for the codes of each pair."""
        raise NotImplementedError

    def _numbers_needed(self, n: int, d: int) -> int:
        return super()._numbers_needed(n, d) + n * self.n_rounds * (self.n_gaussians + 1)

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        rng = np.random.default_rng(seed_of(self))
        near, far = nearest_links(
            Z, self._links(sample, Y), self.n_targets, CANNOT_LINK_POOL, seed_of(self)
        )
        pairs = np.vstack([near.pairs(), far.pairs()])
        must = np.arange(len(pairs)) < near.filled.sum()
        chunklets = _chunklets(near)
        signs = np.where(must, 1.0, -1.0)
        moments = moments_of(Z)
        # Must-links and cannot-links start with the same total weight.
        weights = 1 / np.where(must, must.sum(), (~must).sum())
        weights /= weights.sum() or 1.0
        mixtures = []
        alphas = []
        bounds = [1.0]
        for _ in range(self.n_rounds):
            image_weights = np.bincount(pairs.ravel(), weights.repeat(2), len(Z)) + 0.1 / len(Z)
            mixture = self._weak_learner(moments, chunklets, image_weights, rng)
            codes = self._code(mixture.posterior(moments))
            margins = signs * self._hypothesis(codes[pairs[:, 0]], codes[pairs[:, 1]])
            edge = min(float(weights @ margins), LARGEST_EDGE)
            if edge > 0:
                mixtures.append(mixture)
                alphas.append(self.shrinkage * np.arctanh(edge))
                weights = weights * np.exp(-alphas[-1] * margins)
                bounds.append(bounds[-1] * weights.sum())
                weights /= weights.sum()
        if not mixtures:
            # No round beat chance, so the last one stands alone.
            mixtures = [mixture]
            alphas = [1.0]
        return {"mixtures_": mixtures, "alphas_": np.array(alphas), "objective_": np.array(bounds)}

    def _weak_learner(
        self, moments: Array, chunklets: Array, weights: Array, rng: np.random.Generator
    ) -> Mixture:
        """EM in which a chunklet's images share one posterior, on a resample by `weights`."""
        d = moments.shape[1] // 2
        drawn = rng.multinomial(len(chunklets), weights / weights.sum()) + 0.1
        totals = one_hot(chunklets).T @ (drawn[:, None] * moments)
        means = totals[:, :d] / totals[:, -1:]
        count = min(self.n_gaussians, len(means))
        centres = means[rng.choice(len(means), count, replace=False)]
        posterior = np.eye(count)[pairwise_distances_argmin(means, centres)]
        for _ in range(EM_STEPS):
            mixture = Mixture.estimate(posterior.T @ totals, self.reg / (2 * d))
            posterior = mixture.posterior(totals)
        return mixture

    def _map(self, Z: Array) -> Array:
        moments = moments_of(Z)
        rounds = zip(self.alphas_, self.mixtures_, strict=True)
        parts = [alpha**0.5 * self._code(mixture.posterior(moments)) for alpha, mixture in rounds]
        embedding = np.hstack(parts, dtype=np.float32)
        # Their products would be subnormal numbers, which are very slow.
        embedding[embedding < 1e-12] = 0
        return embedding


class KernelBoost(_MixtureBoost):
    """A kernel from boosted Gaussian mixtures (`method=kboost`).

    A reconstruction of KernelBoost, of Hertz, Bar-Hillel and Weinshall (ICML 2006). It is AdaBoost
    on pairs of images. Each round fits a mixture to the images of the hardest pairs. Its kernel is
    the probability that two images come from the same Gaussian. The similarity is the weighted sum
    of those kernels.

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
    n_gaussians : int, default=50
        The number of Gaussians in each round's mixture.
    n_rounds : int, default=50
        The number of rounds. One that does no better than chance is dropped.
    n_targets : int, default=3
        The number of must-links of each image, and of cannot-links, that make the pairs.
    shrinkage : float, default=0.1
        Each round's AdaBoost weight is multiplied by this, which is above 0 and at most 1.
    reg : float, default=2.0
        A prior on the Gaussians' variances, in units of images.

    Attributes
    ----------
    mixtures_ : list of Mixture
        The mixture of each round that was kept.
    alphas_ : array of float
        Those rounds' weights.
    objective_ : array of float
        The pairs' exponential loss, at the start and after each of those rounds. It bounds the
        share of pairs that are misjudged.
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
    This is among the least certain of our reconstructions. The pairs join each image to its nearest
    must-links and to a few cannot-links. The Gaussians have diagonal covariances. In their EM, an
    image and its nearest must-link share one posterior, and cannot-links are ignored.
    """

    def _code(self, posterior: Array) -> Array:
        return posterior

    def _hypothesis(self, a: Array, b: Array) -> Array:
        return 2 * np.einsum("ij,ij->i", a, b) - 1

    def _neighbours(self, test: View, depth: int) -> Neighbours:
        return largest_inner_products(self._embed(test), self.reference_, depth)


class DistBoost(_MixtureBoost):
    """A similarity from boosted Gaussian mixtures (`method=dboost`).

    A reconstruction of DistBoost, of Hertz, Bar-Hillel and Weinshall (ICML 2004). It is AdaBoost on
    pairs of images. Each round fits a mixture to the images of the hardest pairs. Its verdict on a
    pair is the product of the two images' largest posteriors, with a minus sign if they belong to
    different Gaussians. The similarity is the weighted sum of the verdicts.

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
    n_gaussians : int, default=50
        The number of Gaussians in each round's mixture.
    n_rounds : int, default=50
        The number of rounds. One that does no better than chance is dropped.
    n_targets : int, default=3
        The number of must-links of each image, and of cannot-links, that make the pairs.
    shrinkage : float, default=0.1
        Each round's AdaBoost weight is multiplied by this, which is above 0 and at most 1.
    reg : float, default=2.0
        A prior on the Gaussians' variances, in units of images.

    Attributes
    ----------
    mixtures_ : list of Mixture
        The mixture of each round that was kept.
    alphas_ : array of float
        Those rounds' weights.
    objective_ : array of float
        The pairs' exponential loss, at the start and after each of those rounds. It bounds the
        share of pairs that are misjudged.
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
    This is among the least certain of our reconstructions. The pairs join each image to its nearest
    must-links and to a few cannot-links. The Gaussians have diagonal covariances. In their EM, an
    image and its nearest must-link share one posterior, and cannot-links are ignored.
    """

    def _code(self, posterior: Array) -> Array:
        # The largest probability in its place, and zeros elsewhere.
        return np.eye(posterior.shape[1])[posterior.argmax(axis=1)] * posterior

    def _hypothesis(self, a: Array, b: Array) -> Array:
        # The product of the two probabilities, with a minus sign if their places differ.
        return np.einsum("ij,ij->i", 2 * a - a.sum(axis=1, keepdims=True), b)

    def _neighbours(self, test: View, depth: int) -> Neighbours:
        codes = self._embed(test).reshape(len(test), len(self.alphas_), -1)
        queries = 2 * codes - codes.sum(axis=2, keepdims=True)
        return largest_inner_products(queries.reshape(len(test), -1), self.reference_, depth)
