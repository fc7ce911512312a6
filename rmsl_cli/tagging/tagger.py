"""The tagger: a saved model with its encoders at hand."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.evaluation.precision_recall import top_tags
from rmsl_cli.features.encoder import Encoder
from rmsl_cli.methods.loop.estimator import LoopModel
from rmsl_cli.methods.model import RELEASED_THRESHOLD, Model
from rmsl_cli.utils.arrays import Array

# The key under which a model's `about` holds the --min-precision that it was saved with.
MIN_PRECISION = "min_precision"


@dataclass(frozen=True)
class Suggestions:
    """The best tags of some photos.

    Attributes
    ----------
    tags : ndarray of int of shape (n_photos, count)
        The indices of each photo's tags among the tagger's classes, best first.
    probabilities : ndarray of shape (n_photos, count)
        Their probabilities. These are NaN where a photo has too few tags left to suggest.
    """

    tags: Array
    probabilities: Array

    @classmethod
    def best(cls, probabilities: Array, count: int, judged: Array | None = None) -> "Suggestions":
        """The `count` likeliest tags of each photo, except those in the mask `judged`."""
        if judged is not None:
            # Below every probability, so that judged tags rank last.
            probabilities = np.where(judged, -1, probabilities)
        tags = top_tags(probabilities, min(count, probabilities.shape[1]))
        best = np.take_along_axis(probabilities, tags, axis=1)
        return cls(tags, np.where(best >= 0, best, np.nan))


@dataclass(frozen=True)
class Tagger:
    """A model that tags photos. `load_tagger` reads one that `rmsl-tag --save-model` saved.

    Attributes
    ----------
    model : Model
        The model, which takes features.
    encoders : dict of str to Encoder
        For each of the model's views, the encoder that makes it from photos.
    """

    model: Model
    encoders: dict[str, Encoder]

    @property
    def classes(self) -> list[str]:
        """The names of the tags."""
        return self.model.classes

    @property
    def thresholds(self) -> Array:
        """For each tag, the least probability of a keyword."""
        if isinstance(self.model.estimator, LoopModel):
            return self.model.estimator.keyworder_.thresholds
        return np.full(len(self.classes), RELEASED_THRESHOLD)

    @property
    def min_precision(self) -> float | None:
        """The `--min-precision` that the thresholds keep to, or None."""
        return self.model.about.get(MIN_PRECISION)
