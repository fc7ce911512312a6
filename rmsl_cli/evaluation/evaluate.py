"""The one evaluator: a method's scores on a split, as the fields of a record."""

from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.evaluation.measures import BUILT_IN, Scored
from rmsl_cli.evaluation.precision_recall import TOP_RANKS, top_tags
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.files import digest
from rmsl_cli.numerics.view import fingerprint


def _tag_frequency(split: Split) -> Array:
    return (split.train_labels > 0).sum(axis=0)


def scored(split: Split, scores: Array) -> Scored:
    """Scores beside their split's truth, ready for any measure."""
    if split.test_known is not None and np.isfinite(scores).all():
        # Last in every ranking, an unknown label is in no true one's way.
        lowest = float(scores.min())
        scores = np.where(split.test_known, scores, np.float64(lowest - max(1.0, abs(lowest))))
    return Scored(split.test_labels, scores, _tag_frequency(split), split.test_known)


def first_tags(split: Split, scores: Array) -> Array:
    """A mask of each image's best tag."""
    return top_tags(scores, 1, _tag_frequency(split)) == np.arange(scores.shape[1])


def evaluate(split: Split, scores: Array) -> dict[str, Any]:
    """The measures of scores, the chance level, per-class AP and the counts behind them."""
    truth, judged = split.test_labels, scored(split, scores)
    precisions = judged.class_ap
    present = ~np.isnan(precisions)
    measures = {each.name: each.function(judged) for each in BUILT_IN if each.function}
    known = [] if split.test_known is None else [fingerprint(split.test_known)]
    return {
        "measures": {name: value for name, value in measures.items() if not np.isnan(value)},
        "problem": digest(split.classes, fingerprint(split.test), fingerprint(truth), *known),
        "chance": {} if known else chance_levels(truth),
        "class_ap": {
            name: None if np.isnan(value) else float(value)
            for name, value in zip(split.classes, precisions, strict=True)
        },
        "counts": {
            "train": len(split.train),
            "labeled": int(split.train_labels.any(axis=1).sum()),
            "test": len(truth),
            "classes": len(split.classes),
            "classes_left_out": int((~present).sum()),
        },
    }


def chance_levels(truth: Array) -> dict[str, float]:
    """What scores without information get: equal scores for MAP, random tags for the rest."""
    frequency, n_classes = truth.mean(axis=0), truth.shape[1]
    chance = {"map": float(frequency[frequency > 0].mean())}
    for t in TOP_RANKS:
        given = min(t, n_classes)
        chance[f"ap_at_{t}"] = float(frequency.mean() * given / t)
        chance[f"ar_at_{t}"] = given / n_classes
    return chance
