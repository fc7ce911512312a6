"""The one evaluator: a method's scores on a split, as the fields of a record."""

from typing import Any

import numpy as np

from rmsl_cli.evaluation.measures import BUILT_IN, Scored
from rmsl_cli.evaluation.precision_recall import TOP_RANKS, top_tags
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest


def _tag_frequency(split: Split) -> Array:
    return (split.train_labels > 0).sum(axis=0)


def scored(split: Split, scores: Array) -> Scored:
    """Scores beside their split's truth, ready for any measure."""
    if split.test_known is not None and np.isfinite(scores).all():
        # An unknown label comes last in every ranking, so that it displaces no true one.
        lowest = float(scores.min())
        below_all = np.float64(lowest - max(1.0, abs(lowest)))
        scores = np.where(split.test_known, scores, below_all)
    return Scored(split.test_labels, scores, _tag_frequency(split), split.test_known)


def first_tags(split: Split, scores: Array) -> Array:
    """A mask of each image's best tag."""
    return top_tags(scores, 1, _tag_frequency(split)) == np.arange(scores.shape[1])


def evaluate(split: Split, scores: Array) -> dict[str, Any]:
    """The measures of scores, the chance level, per-class AP and the counts behind them."""
    truth = split.test_labels
    judged = scored(split, scores)
    precisions = judged.class_ap
    measures = {each.name: each.function(judged) for each in BUILT_IN if each.function}
    return {
        "measures": {name: value for name, value in measures.items() if not np.isnan(value)},
        "problem": _problem(split),
        "chance": chance_levels(truth) if split.test_known is None else {},
        "class_ap": {
            name: None if np.isnan(value) else float(value)
            for name, value in zip(split.classes, precisions, strict=True)
        },
        "counts": {
            "train": len(split.train),
            "labeled": int(split.train_labels.any(axis=1).sum()),
            "test": len(truth),
            "classes": len(split.classes),
            "classes_left_out": int(np.isnan(precisions).sum()),
        },
    }


def _problem(split: Split) -> str:
    """A hash of the scored images, their classes and their labels."""
    arrays = [split.test, split.test_labels]
    if split.test_known is not None:
        arrays.append(split.test_known)
    return digest(split.classes, *map(fingerprint, arrays))


def chance_levels(truth: Array) -> dict[str, float]:
    """What scores without information get: equal scores for MAP, random tags for the rest."""
    frequency = truth.mean(axis=0)
    n_classes = truth.shape[1]
    chance = {"map": float(frequency[frequency > 0].mean())}
    for t in TOP_RANKS:
        given = min(t, n_classes)
        chance[f"ap_at_{t}"] = float(frequency.mean() * given / t)
        chance[f"ar_at_{t}"] = given / n_classes
    return chance
