"""What the metric learners share: the vote, the principal axes and the constraints.

Parameters are dataclass fields, so a class states only those that it adds or changes.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.methods.base import Annotator, labeled_rows
from rmsl_cli.methods.constraints import CONSTRAINTS, Links, image_groups, image_links
from rmsl_cli.methods.metric.principal_axes import SHARED_AXES, Axes, principal_axes, sample_of
from rmsl_cli.numerics.memory import require_memory
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.numerics.vote import Neighbours, nearest, shared_search, tag_matrix, vote
from rmsl_cli.rules import COUNT, SEED, Choice, Number, Rule

# Up to this many images, their coordinates are cached for the other learners.
EMBEDDED_AT_ONCE = 20_000


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
class NeighbourVote(Annotator):
    """Scores a tag by how many of the k nearest labelled images carry it.

    `k="auto"` is the largest odd number whose square is at most the commonest tag's count.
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
        raise NotImplementedError

    def _fit(self, views: list[View], Y: Array) -> None:
        settings = self.get_params()
        k, known, labels = settings.pop("k"), labeled_rows(Y), fingerprint(Y > 0)
        train = views[0].subset(known)
        self.key_: Hashable = (type(self), train.key, labels, *sorted(settings.items()))
        self.tags_ = train.memo(("tags", labels), lambda: tag_matrix(Y))
        root = math.isqrt(max(1, int(self.tags_.sum(axis=0).max())))
        self.k_ = root - 1 + root % 2 if k == "auto" else int(k)
        self.__dict__.update(train.memo(self.key_, lambda: self._learn(train, Y[known])))

    def _scores(self, views: list[View]) -> Array:
        test = views[0]
        found = shared_search(test, self.key_, self.k_, lambda k: self._neighbours(test, k))
        return vote(found, self.tags_)


class EmbeddingLearner(NeighbourVote):
    """Learns a map of the leading principal components, from at most `max_images` images."""

    k: int | str = "auto"
    n_components: int = 200
    max_images: int = 20_000
    random_state: int = 0

    rules = NeighbourVote.rules | {"n_components": COUNT, "max_images": COUNT, "random_state": SEED}

    axes_: Axes = field(init=False)
    components_: Array = field(init=False)
    reference_: Array = field(init=False)

    def _axes(self, sample: View) -> Axes:
        return principal_axes(sample, self.n_components)

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        """Fitted attributes from the coordinates Z of the images in `sample`."""
        raise NotImplementedError

    def _map(self, Z: Array) -> Array:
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
        rows = sample_of(len(train), self.max_images, self.random_state)
        sample = train.subset(rows)
        axes = self._axes(sample)
        fitted = {"axes_": axes, **self._learn_map(axes.coordinates(sample), sample, Y[rows])}
        self.__dict__.update(fitted)
        return fitted | {"reference_": self._embed(train)}

    def _embed(self, view: View) -> Array:
        if len(view) <= EMBEDDED_AT_ONCE:
            return self._map(self.axes_.coordinates(view))
        return np.vstack([self._map(self.axes_.coordinates(View.of(X))) for _, X in view.blocks()])

    def _neighbours(self, test: View, depth: int) -> Neighbours:
        return nearest(self._embed(test), self.reference_, depth)

    def transform(self, views: Any) -> Array:
        """Images in the learned space, where neighbours are sought."""
        return self._embed(self._check_new_views(views)[0])


class ConstrainedLearner(EmbeddingLearner):
    """A learner that sees the tags only as must-links and cannot-links."""

    constraints: str = "topics"
    n_groups: int = 100

    rules = EmbeddingLearner.rules | {"constraints": Choice(*CONSTRAINTS), "n_groups": COUNT}

    def _groups(self, sample: View, Y: Array) -> Array:
        return image_groups(sample, Y, self.constraints, self.n_groups, self.random_state)

    def _links(self, sample: View, Y: Array) -> Links:
        return image_links(sample, Y, self.constraints, self.n_groups, self.random_state)
