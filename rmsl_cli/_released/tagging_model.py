"""`rmsl_cli.tagging.model` of release f73527c: a ridge regression with calibrated scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError, NotApplicable
from rmsl_cli.features.collection import Collection
from rmsl_cli.methods.anchored_ridge import AnchoredRidge
from rmsl_cli.model import Model
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.tagging import tagger
from rmsl_cli.tagging.tagger import Suggestions

SETTINGS: dict[str, Any] = {"alpha": 0.1, "kernel": "rbf", "width": 1.0}
# The normal prior on a calibration's slope and offset.
_PRIOR_MEANS = np.array([2.0, -4.5])
_PRIOR_VARIANCES = np.array([0.25, 1.0])
_LEAST_SLOPE = 0.1


@dataclass(frozen=True)
class Context:
    """For each view: the rows of some untagged photos, and its class vectors or None."""

    untagged: Sequence[Array]
    names: Sequence[Array | None]


def fit_scorer(
    views: Sequence[Array],
    labels: Array,
    known: Array | None = None,
    context: Context | None = None,
) -> Model:
    """The model of encoded photos and their 0/1 tags. Its views and tags have no names yet."""
    if context is None:
        context = Context([view[:0] for view in views], [None] * len(views))
    if known is None:
        known = np.ones(labels.shape, bool)
    unit = Scaler("unit")
    rows = [unit(np.vstack(parts)) for parts in zip(views, context.untagged, strict=True)]
    untagged_rows = ((0, len(context.untagged[0])), (0, 0))
    try:
        estimator = AnchoredRidge(**SETTINGS).fit(
            rows,
            np.pad(labels, untagged_rows),
            known=np.pad(known, untagged_rows),
            class_vectors=list(context.names),
        )
    except NotApplicable as error:
        raise InputError(
            f"{len(labels):,} tagged photos are too many for this machine's memory; list fewer."
        ) from error
    return Model(estimator, {str(number): unit for number in range(len(views))}, [])


def score(scorer: Model, views: Sequence[Array]) -> Array:
    """Scores near 1 for a tag that a photo has, and near 0 for one that it has not."""
    return (scorer.decision_function(views) + 1) / 2


def _evidence(scores: Array) -> Array:
    # A ridge score is itself a rough probability, so the odds follow its logarithm.
    return np.arcsinh(scores / 0.1)


@dataclass(frozen=True)
class Calibration:
    """A rising map from scores to probabilities, one for all tags (Platt scaling)."""

    slope: float
    offset: float

    @classmethod
    def fit(cls, held_out: Array, labels: Array) -> "Calibration":
        """The logistic fit to scores of photos that their model had not seen."""
        evidence = _evidence(held_out).ravel()
        n_yes = int(labels.sum())
        n_no = labels.size - n_yes
        # Platt's softened targets keep a few clean examples from promising certainty.
        targets = np.where(labels.ravel(), 1 - 1 / (n_yes + 2), 1 / (n_no + 2))

        def loss_and_gradient(line: Array) -> tuple[float, Array]:
            slope, offset = line
            logits = slope * evidence + offset
            errors = expit(logits) - targets
            drift = line - _PRIOR_MEANS
            pull = drift / _PRIOR_VARIANCES
            loss = np.logaddexp(0, logits).sum() - targets @ logits + drift @ pull / 2
            return loss, np.array([errors @ evidence, errors.sum()]) + pull

        bounds = [(_LEAST_SLOPE, None), (None, None)]
        slope, offset = minimize(loss_and_gradient, _PRIOR_MEANS, jac=True, bounds=bounds).x
        return cls(float(slope), float(offset))

    def __call__(self, scores: Array) -> Array:
        """The estimated probability that each tag is right."""
        return expit(self.slope * _evidence(scores) + self.offset)


@dataclass(frozen=True)
class Tagger(tagger.Tagger):
    """A tagger whose calibration is kept beside its model."""

    calibration: Calibration

    def as_current(self) -> tagger.Tagger:
        """The same tagger, with the calibration inside its model."""
        model = replace(self.model, about={"calibration": asdict(self.calibration)})
        return tagger.Tagger(model, self.encoders)

    def suggest(self, photos: Collection, count: int, judged: Array | None = None) -> Suggestions:
        """The best `count` tags of each photo, except those in the mask `judged`."""
        return self.as_current().suggest(photos, count, judged)
