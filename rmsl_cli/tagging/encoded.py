"""From encoded photos and the tags' names to a loop, and from a loop to a tagger."""

from dataclasses import dataclass, replace
from functools import partial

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
from rmsl_cli.features.views import (
    Options,
    ViewEncoders,
    encode_views,
    one_pass,
    regions_of,
    with_regions,
)
from rmsl_cli.methods.loop.audit import Audit
from rmsl_cli.methods.loop.certified import certified_thresholds
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.methods.loop.loop import Loop
from rmsl_cli.methods.model import Model
from rmsl_cli.numerics.view import View
from rmsl_cli.tagging.tagger import MIN_PRECISION, Tagger
from rmsl_cli.utils.arrays import Array

# Regions are read again at each start and for each new tag, which takes too long for more photos.
MOST_PHOTOS_WITH_REGIONS = 10_000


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
        if len(photos) <= MOST_PHOTOS_WITH_REGIONS:
            plan = with_regions(plan)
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
        views, regions = self._features()
        loop = Loop(views, classes, names, reference_vectors=references, regions=regions)
        if self.start is not None:
            probabilities = self.start.model.predict_proba(views, regions=regions)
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
            views, regions = self._features()
            probabilities = model.predict_proba(views, regions=regions)
            least = certified_thresholds(probabilities, audit, min_precision)
            strict = replace(keyworder, thresholds=np.maximum(keyworder.thresholds, least))
            model = replace(
                model, estimator=LoopModel.of(strict), about={MIN_PRECISION: min_precision}
            )
        return Tagger(model, self.encoders)

    def _features(self) -> tuple[list[Array], list[View | None] | None]:
        """Each view's rows, and the regions if there are any. Those stay in the cache."""
        self.photos.encode(one_pass(self.encoders))
        views = {name: _rows(self.photos, each) for name, each in self.encoders.items()}
        regions = {
            name: View(
                partial(self._some_rows, each),
                (len(self.photos), each.count * views[name].shape[1]),
            )
            for name, each in regions_of(self.encoders).items()
        }
        return list(views.values()), list(map(regions.get, views)) if regions else None

    def _some_rows(self, encoder: Encoder, rows: Array) -> Array:
        return _rows(self.photos.subset(rows), encoder)


def _rows(photos: Collection, encoder: Encoder) -> Array:
    return np.vstack(list(photos.blocks(encoder)))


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
