"""From encoded photos and the tags' names to a loop, and from a loop to a tagger."""

from dataclasses import dataclass, replace

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.name_vectors import (
    checked_descriptions,
    embed_classes,
    embed_references,
    reads_names,
)
from rmsl_cli.features.views import Options, ViewEncoders, encode_views
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.methods.loop.certified import certified_thresholds
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.methods.model import Model
from rmsl_cli.tagging.tagger import MIN_PRECISION, Tagger
from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class Encoded:
    """Photos whose features are in the cache.

    `start` is a saved tagger, if the loop is to start from its probabilities and not from names.
    """

    photos: Collection
    encoders: dict[str, Encoder]
    options: Options
    start: Tagger | None = None

    @classmethod
    def of(cls, photos: Collection, plan: ViewEncoders, options: Options) -> "Encoded":
        """Encode the photos."""
        # Encoders see no tags, so they are fitted on all photos, and new tags never refit them.
        training = np.ones(len(photos), bool)
        return cls(photos, encode_views(plan, photos, training, options), options)

    def loop(self, classes: list[str]) -> Loop:
        """A loop without answers. The classes of `start` must come first."""
        descriptions = checked_descriptions(self.options.descriptions, classes, self.encoders)
        names = references = None
        if self.start is None:
            workspace = self.options.workspace
            vectors = embed_classes(self.encoders, classes, descriptions, workspace)
            names = [vectors.get(name) for name in self.encoders]
            references = [embed_references(each, workspace) for each in self.encoders.values()]
        views = self._views()
        loop = Loop(views, classes, names, reference_vectors=references)
        if self.start is not None:
            probabilities = self.start.model.predict_proba(views)
            strict = self.start.min_precision is not None
            for tag, threshold in enumerate(self.start.thresholds):
                loop.start_from(tag, probabilities[:, tag], threshold, strict=strict)
        return loop

    def tagger(
        self,
        loop: Loop,
        signs: Array,
        audit: Audit | None = None,
        min_precision: float | None = None,
    ) -> Tagger:
        """The tagger that a loop has learnt. `signs` may hold answers that it was not taught.

        With `min_precision`, its keywords must be as sure as those that the audit certifies.
        """
        keyworder = loop.keyworder(signs)
        scalers = dict(zip(self.encoders, loop.scalers, strict=True))
        model = Model(LoopModel.of(keyworder), scalers, loop.classes)
        if min_precision is not None:
            least = certified_thresholds(model.predict_proba(self._views()), audit, min_precision)
            strict = replace(keyworder, thresholds=np.maximum(keyworder.thresholds, least))
            model = replace(
                model, estimator=LoopModel.of(strict), about={MIN_PRECISION: min_precision}
            )
        return Tagger(model, self.encoders)

    def _views(self) -> list[Array]:
        self.photos.encode(self.encoders)
        return [np.vstack(list(self.photos.blocks(each))) for each in self.encoders.values()]


def check_learnable(signs: Array, plan: ViewEncoders, source: str) -> None:
    """Unless a view reads the tags' names, there must be two tagged photos, a yes and a no."""
    if reads_names(plan):
        return
    n_tagged = np.count_nonzero(signs.any(axis=1))
    if n_tagged < 2 or not (signs > 0).any() or not (signs < 0).any():
        raise InputError(
            f"{source}: its {n_tagged:,} tagged photos leave nothing to tell apart. "
            "Tag at least two different photos differently, or let the tags' names speak with "
            "--views siglip."
        )
