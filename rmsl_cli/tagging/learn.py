"""From photos and the tags' names to a loop, and from a loop to a tagger."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.features.name_vectors import checked_descriptions, embed_classes, reads_names
from rmsl_cli.features.views import Options, Plan, encode_views
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.model import Model
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.review import Review
from rmsl_cli.tagging.tagger import Tagger


@dataclass(frozen=True)
class Encoded:
    """Photos whose features are in the cache. With `start`, its tags go on from that model."""

    photos: Collection
    encoders: dict[str, Encoder]
    options: Options
    start: Tagger | None = None

    @classmethod
    def of(cls, photos: Collection, plan: Plan, options: Options) -> "Encoded":
        """Encode the photos."""
        # No tag reaches an encoder, so all photos may shape it and new tags never refit it.
        return cls(photos, encode_views(plan, photos, np.ones(len(photos), bool), options), options)

    def loop(self, classes: list[str]) -> Loop:
        """A loop without answers. The classes of `start` must come first."""
        descriptions = checked_descriptions(self.options.descriptions, classes, self.encoders)
        vectors = {}
        if self.start is None:
            vectors = embed_classes(self.encoders, classes, descriptions, self.options.workspace)
        self.photos.encode(self.encoders)
        views = [np.vstack(list(self.photos.blocks(each))) for each in self.encoders.values()]
        loop = Loop(views, classes, [vectors.get(name) for name in self.encoders])
        if self.start is not None:
            probabilities = self.start.model.predict_proba(views)
            for tag, threshold in enumerate(self.start.thresholds):
                loop.start_from(tag, probabilities[:, tag], threshold)
        return loop

    def tagger(self, loop: Loop, signs: Array) -> Tagger:
        """What a loop of these photos has learnt, with all their answers, taught or not."""
        estimator = LoopModel.of(loop.keyworder(signs))
        scalers = dict(zip(self.encoders, loop.scalers, strict=True))
        return Tagger(Model(estimator, scalers, loop.classes), self.encoders)


def check_learnable(signs: Array, plan: Plan, source: str) -> None:
    """Without names, the tags must tell some photos from others."""
    n_tagged = np.count_nonzero(signs.any(axis=1))
    if not reads_names(plan) and (n_tagged < 2 or signs.min() >= 0 or signs.max() <= 0):
        raise InputError(
            f"{source}: its {n_tagged:,} tagged photos leave nothing to tell apart. "
            "Tag at least two different photos differently, or let the tags' names speak with "
            "--views siglip."
        )


def learn(photos: Collection, tags: Dataset, plan: Plan, options: Options) -> tuple[Tagger, Review]:
    """Learn from the labelled rows of `tags`, which has one row per photo.

    The review has one row for each of those labelled photos.
    """
    pictures = Pictures.of(photos, photos.digests)
    signs = pictures.signs(tags)
    check_learnable(signs, plan, tags.source)
    encoded = Encoded.of(pictures.distinct, plan, options)
    loop = encoded.loop(tags.classes)
    loop.answer_all(signs > 0, signs != 0)
    tagged = pictures.rows[tags.labeled]
    return encoded.tagger(loop, signs), Review(signs[tagged] > 0, loop.held_out()[tagged])
