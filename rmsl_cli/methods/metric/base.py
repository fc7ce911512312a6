"""What the metric learners share: the vote, the principal axes and the constraints.

Parameters are dataclass fields, so a class states only those that it adds or changes.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from rmsl_cli.methods.base import RANDOM_STATE, Annotator, seed_of
from rmsl_cli.methods.constraints import CONSTRAINTS, Links, image_groups, image_links
from rmsl_cli.methods.metric.principal_axes import SHARED_AXES, Axes, principal_axes, sample_of
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.memory import require_memory
from rmsl_cli.numerics.neighbours import Neighbours, nearest, shared_search
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.numerics.vote import tag_matrix, vote
from rmsl_cli.rules import COUNT, Choice, Number, Rule
from rmsl_cli.utils.arrays import Array

# Up to this many images, their coordinates are cached for the other learners.
EMBEDDED_AT_ONCE = 20_000


def _auto_k(count: int) -> int:
    """The largest odd number whose square is at most `count`, and at least 1."""
    root = math.isqrt(max(1, count))
    return root if root % 2 == 1 else root - 1


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
class NeighbourVote(Annotator):
    """The base class of the metric learners: the vote of the nearest labelled images.

    These are the distances that the RKML paper compares with. A subclass writes `_learn` and
    `_neighbours`, and declares its parameters as dataclass fields, with `k` among them.

    Notes
    -----
    A search over `k` costs one fit, and at most two neighbour searches.

    The RKML paper ran its baselines at their authors' defaults. Ours are regularised, and tuned
    like RKML, so they can stand closer to it than the published figures do. Their defaults were
    chosen on a fifth of Corel5k's training images, with DenseSift. With a few labels for each class
    there is little to learn a metric from, and most do no better than `Euclid`.
    """

    single_view = True
    rules: ClassVar[dict[str, Rule]] = {"k": Number(1, whole=True, also=("auto",))}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        dataclass(cls, eq=False, repr=False, kw_only=True)

    def _learn(self, train: View, Y: Array) -> dict[str, Any]:
        """The fitted attributes, by name. They may depend on any parameter but k."""
        raise NotImplementedError

    def _neighbours(self, test: View, depth: int) -> Neighbours:
        """Each test image's `depth` nearest labelled images under the learned distance."""
        raise NotImplementedError

    def _fit(self, views: list[View], Y: Array) -> None:
        settings = self.get_params()
        k = settings.pop("k")
        known = labeled_rows(Y)
        labels = fingerprint(Y > 0)
        train = views[0].subset(known)
        self.key_: Hashable = (type(self), train.key, labels, *sorted(settings.items()))
        self.tags_ = train.memo(("tags", labels), lambda: tag_matrix(Y))
        self.k_ = _auto_k(int(self.tags_.sum(axis=0).max())) if k == "auto" else int(k)
        # Fits that differ in k alone share their fitted attributes, through the view's cache.
        fitted = train.memo(self.key_, lambda: self._learn(train, Y[known]))
        self.__dict__.update(fitted)

    def _scores(self, views: list[View]) -> Array:
        test = views[0]
        found = shared_search(test, self.key_, self.k_, lambda k: self._neighbours(test, k))
        return vote(found, self.tags_)


class EmbeddingLearner(NeighbourVote):
    """The base class of the metric learners that map the leading principal components.

    A subclass writes `_learn_map`.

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

    Notes
    -----
    The principal axes of a matrix with over 1,500 rows come from a randomised subspace iteration. A
    fit that would not fit in memory is declined.
    """

    k: int | str = "auto"
    n_components: int = 200
    max_images: int = 20_000
    random_state: int | None = None

    rules = NeighbourVote.rules | {
        "n_components": COUNT,
        "max_images": COUNT,
        "random_state": RANDOM_STATE,
    }

    axes_: Axes = field(init=False)
    components_: Array = field(init=False)
    reference_: Array = field(init=False)

    def _axes(self, sample: View) -> Axes:
        return principal_axes(sample, self.n_components)

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        """Fitted attributes from the coordinates Z of the images in `sample`."""
        raise NotImplementedError

    def _map(self, Z: Array) -> Array:
        """From principal coordinates to the learned space."""
        return Z @ self.components_

    def _numbers_needed(self, n: int, d: int) -> int:
        """How many floats a fit to n images of d features holds at its peak, roughly."""
        learned_from = min(n, self.max_images)
        square = min(learned_from, d) ** 2
        return 2 * (learned_from * d + square + n * self.n_components) + d * SHARED_AXES

    def _learn(self, train: View, Y: Array) -> dict[str, Any]:
        require_memory(
            8 * self._numbers_needed(*train.shape),
            f"a fit to {len(train):,} images of {train.shape[1]:,} features",
            "lower n_train, method.max_images or method.n_components",
        )
        rows = sample_of(len(train), self.max_images, seed_of(self))
        sample = train.subset(rows)
        axes = self._axes(sample)
        fitted = {"axes_": axes, **self._learn_map(axes.coordinates(sample), sample, Y[rows])}
        # `_embed` reads them.
        self.__dict__.update(fitted)
        return fitted | {"reference_": self._embed(train)}

    def _embed(self, view: View) -> Array:
        if len(view) <= EMBEDDED_AT_ONCE:
            return self._map(self.axes_.coordinates(view))
        return np.vstack([self._map(self.axes_.coordinates(View.of(X))) for _, X in view.blocks()])

    def _neighbours(self, test: View, depth: int) -> Neighbours:
        return nearest(self._embed(test), self.reference_, depth)

    def transform(self, views: Any) -> Array:
        """Map new images to the learned space, in which neighbours are sought.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of one
            The new images' features.

        Returns
        -------
        array of shape (n_images, n_dimensions)
            One row for each image. `reference_` has those of the labelled images.
        """
        return self._embed(self._check_new_views(views)[0])


class ConstrainedLearner(EmbeddingLearner):
    """The base class of the metric learners that see the tags only as links between images.

    A must-link joins two images that should be near, and a cannot-link two that should be far
    apart.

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
        How the tags become links.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.

    Notes
    -----
    Table 7 of the RKML paper's supplement names five ways to turn tags into links. It gives no
    algorithms, so all five are reconstructions. In the first four, the images of one group must
    link, and all others cannot.

    1. "topics": an image's group is its likeliest topic, in a mixture of multinomials over the tags
       that is fitted by EM.
    2. "classes": its class, or with several tags its rarest.
    3. "hierarchy": Ward linkage on unit tag vectors in which rare tags weigh more.
    4. "joint": k-means on those vectors beside 50 principal components of the features, both at the
       same total variance.
    5. "shared_tags": images with at least t tags in common must link, and those with none cannot.
       The paper's t is 5. Here t is lowered from 5 until half of the images have a must-link. This
       way gives no groups, so RCA, DCA, pRCA, LFDA and their kernel forms decline it.

    There is at most one cluster for every five images, and for every distinct set of tags. Untagged
    images form one more group. When no image has two tags, the first three ways use the classes.
    """

    constraints: str = "topics"
    n_groups: int = 100

    rules = EmbeddingLearner.rules | {"constraints": Choice(*CONSTRAINTS), "n_groups": COUNT}

    def _groups(self, sample: View, Y: Array) -> Array:
        return image_groups(sample, Y, self.constraints, self.n_groups, seed_of(self))

    def _links(self, sample: View, Y: Array) -> Links:
        return image_links(sample, Y, self.constraints, self.n_groups, seed_of(self))
