"""The tagger: a saved model with its encoders at hand."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.evaluation.precision_recall import top_tags
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.model import RELEASED_THRESHOLD, Model


@dataclass(frozen=True)
class Suggestions:
    """For each photo its best tags' numbers, best first, and their probabilities.

    Where a photo has too few tags left to suggest, the probability is NaN.
    """

    tags: Array
    probabilities: Array

    @classmethod
    def best(cls, probabilities: Array, count: int, judged: Array | None = None) -> "Suggestions":
        """The `count` likeliest tags of each photo, but for those in the mask `judged`."""
        if judged is not None:
            probabilities = np.where(judged, -1, probabilities)
        tags = top_tags(probabilities, min(count, probabilities.shape[1]))
        best = np.take_along_axis(probabilities, tags, axis=1)
        return cls(tags, np.where(best >= 0, best, np.nan))


@dataclass(frozen=True)
class Tagger:
    """A model, and the encoders that make its views from photos."""

    model: Model
    encoders: dict[str, Encoder]

    @property
    def classes(self) -> list[str]:
        return self.model.classes

    @property
    def thresholds(self) -> Array:
        """For each tag, the least probability of a keyword."""
        if isinstance(self.model.estimator, LoopModel):
            return self.model.estimator.keyworder_.thresholds
        return np.full(len(self.classes), RELEASED_THRESHOLD)

    def suggest(self, photos: Collection, count: int, judged: Array | None = None) -> Suggestions:
        """The best `count` tags of each photo, but for those in the mask `judged`."""
        if not len(photos):
            shape = 0, min(count, len(self.classes))
            return Suggestions(np.empty(shape, int), np.empty(shape))
        photos.encode(self.encoders)
        blocks = zip(*map(photos.blocks, self.encoders.values()), strict=True)
        probabilities = np.vstack([self.model.predict_proba(views) for views in blocks])
        return Suggestions.best(probabilities, count, judged)
