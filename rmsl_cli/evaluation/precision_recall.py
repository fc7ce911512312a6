"""Ranking and annotation measures. All are fractions, except the count `n_plus`."""

import warnings
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.numerics.top_k import smallest_per_row

TOP_RANKS = range(1, 11)
TAGS_PER_IMAGE = 5
MEASURES = (
    "map",
    *(f"{kind}_at_{t}" for kind in ("ap", "ar", "f1") for t in TOP_RANKS),
    *("tag_precision", "tag_recall", "tag_f1", "n_plus"),
)


def _checked(y_true: Any, scores: Any) -> tuple[Array, Array]:
    truth, scores = np.asarray(y_true), np.asarray(scores, dtype=np.float64)
    if truth.ndim == scores.ndim == 1:
        truth, scores = truth[:, None], scores[:, None]
    if truth.shape != scores.shape or truth.ndim != 2:
        raise InputError(
            f"labels have shape {truth.shape} and scores {scores.shape}; "
            "both must be images x classes."
        )
    if truth.dtype != bool and not np.isin(truth, (-1, 0, 1)).all():
        raise InputError("labels must be 0/1 or -1/1.")
    if not np.isfinite(scores).all():
        row, column = np.argwhere(~np.isfinite(scores))[0]
        raise InputError(f"the score of image {row}, class {column} is {scores[row, column]}.")
    if not (truth > 0).any():
        raise InputError("no class has a positive image, so nothing can be measured.")
    return truth > 0, scores


def average_precisions(y_true: Any, scores: Any) -> Array:
    """Each class's average precision, NaN without a positive. Tied images share one rank."""
    truth, scores = _checked(y_true, scores)
    precisions = np.full(truth.shape[1], np.nan)
    for j in np.flatnonzero(truth.any(axis=0)):
        column = np.ascontiguousarray(scores[:, j])
        positives = np.sort(column[truth[:, j]])
        hits = len(positives) - np.searchsorted(positives, positives)
        retrieved = len(column) - np.searchsorted(np.sort(column), positives)
        precisions[j] = np.mean(hits / retrieved)
    return precisions


def mean_average_precision(y_true: Any, scores: Any) -> float:
    """The mean over classes of average precision; classes without a positive are left out."""
    precisions = average_precisions(y_true, scores)
    if left_out := int(np.isnan(precisions).sum()):
        noun = "class" if left_out == 1 else "classes"
        warnings.warn(f"{left_out} {noun} left out of MAP: no positive image", DataWarning, 2)
    return float(np.nanmean(precisions))


def top_tags(scores: Array, count: int, tag_frequency: Array | None = None) -> Array:
    """Each image's best tags in order; ties go to the more frequent tag, then the first."""
    columns = np.arange(scores.shape[1])
    if tag_frequency is not None:
        columns = np.argsort(-np.asarray(tag_frequency, dtype=float), kind="stable")
    blocks = row_blocks(len(scores), len(columns), 2**20)
    ranked = [smallest_per_row(-scores[block].take(columns, axis=1), count) for block in blocks]
    return columns[np.concatenate(ranked)]


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _known_part(truth: Array, scores: Array, known: Any) -> tuple[Array, Array, Array]:
    """The images that have a known label, with their unknown labels false and ranked last."""
    known = np.asarray(known, bool)
    if known.shape != truth.shape:
        raise InputError(f"known has shape {known.shape} and the labels {truth.shape}.")
    if not (truth & known).any():
        raise InputError("no known label is positive, so nothing can be measured.")
    rows = known.any(axis=1)
    return (truth & known)[rows], np.where(known, scores, -np.inf)[rows], known[rows]


def annotation_measures(
    y_true: Any, scores: Any, tag_frequency: Array | None = None, *, known: Any = None
) -> dict[str, float]:
    """The measures of each image's first tags.

    Parameters
    ----------
    y_true : array of shape (n_images, n_classes)
        The labels, as 0/1 or -1/1.
    scores : array of shape (n_images, n_classes)
        Higher means more likely.
    tag_frequency : array of shape (n_classes,), optional
        How often each tag occurs in training. Of tied tags, the more frequent comes first.
    known : boolean array of shape (n_images, n_classes), optional
        False where a label is unknown. An image is then given only its known tags, so it may get
        fewer than t, and its precision is the share of those that are right.

    Returns
    -------
    dict
        AP@t, AR@t and F1@t per image, and per-tag precision, recall, F1 and N+ at five tags.
        Images without a tag count in AP@t and are left out of AR@t.
    """
    truth, scores = _checked(y_true, scores)
    if known is None:
        known = np.ones(truth.shape, bool)
    else:
        truth, scores, known = _known_part(truth, scores, known)
    ranked = top_tags(scores, TOP_RANKS[-1], tag_frequency)
    correct = np.take_along_axis(truth, ranked, axis=1)
    n_tags = truth.sum(axis=1)
    most_given = np.where(known.all(axis=1), TOP_RANKS[-1], known.sum(axis=1))
    measures = {}
    for t in TOP_RANKS:
        hits = correct[:, :t].sum(axis=1)
        precision = float(np.mean(hits / np.minimum(t, most_given)))
        recall = float(np.mean(hits[n_tags > 0] / n_tags[n_tags > 0]))
        measures[f"ap_at_{t}"], measures[f"ar_at_{t}"] = precision, recall
        measures[f"f1_at_{t}"] = _f1(precision, recall)

    given, present = ranked[:, :TAGS_PER_IMAGE], truth.any(axis=0)
    is_judged = np.take_along_axis(known, given, axis=1)
    predicted = np.bincount(given[is_judged], minlength=truth.shape[1])[present]
    found = np.bincount(given[correct[:, :TAGS_PER_IMAGE]], minlength=truth.shape[1])[present]
    precision = float(np.mean(found / np.maximum(predicted, 1)))
    recall = float(np.mean(found / truth.sum(axis=0)[present]))
    return measures | {
        "tag_precision": precision,
        "tag_recall": recall,
        "tag_f1": _f1(precision, recall),
        "n_plus": int(np.count_nonzero(found)),
    }
