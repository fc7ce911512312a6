"""Precision and recall: of each class's ranking of images, and of each image's first tags."""

import warnings
from typing import Any

import numpy as np

from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.numerics.top_k import smallest_per_row
from rmsl_cli.utils.arrays import Array, row_blocks

TOP_RANKS = range(1, 11)
TAGS_PER_IMAGE = 5
# The names of this module's measures. They have fixed columns in results.csv.
MEASURES = (
    "map",
    *(f"{kind}_at_{t}" for kind in ("ap", "ar", "f1") for t in TOP_RANKS),
    "tag_precision",
    "tag_recall",
    "tag_f1",
    "n_plus",
)


def _checked(y_true: Any, scores: Any) -> tuple[Array, Array]:
    """A user's labels as booleans and scores as floats, both images x classes."""
    truth = np.asarray(y_true)
    scores = np.asarray(scores, dtype=np.float64)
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
    """The average precision (AP) of each class.

    A class's images are ranked by their scores. Its AP is the precision at each positive image,
    averaged over those images, without interpolation. Tied images share one rank, as in
    scikit-learn.

    Parameters
    ----------
    y_true : array of shape (n_images, n_classes), or (n_images,) for one class
        The labels, as 0/1 or -1/1. At least one must be positive.
    scores : array of the same shape
        Finite numbers, where higher means more likely.

    Returns
    -------
    ndarray of shape (n_classes,)
        Fractions between 0 and 1. A class without a positive image gets NaN.

    Examples
    --------
    >>> from rmsl_cli.metrics import average_precisions
    >>> labels = [[1, 0], [0, 1], [0, 0]]
    >>> scores = [[0.9, 0.8], [0.2, 0.7], [0.1, 0.3]]
    >>> average_precisions(labels, scores).tolist()
    [1.0, 0.5]
    """
    truth, scores = _checked(y_true, scores)
    precisions = np.full(truth.shape[1], np.nan)
    for j in np.flatnonzero(truth.any(axis=0)):
        column = np.ascontiguousarray(scores[:, j])
        positives = np.sort(column[truth[:, j]])
        # With each positive's score as the threshold: the positives and all images that reach it.
        hits = len(positives) - np.searchsorted(positives, positives)
        retrieved = len(column) - np.searchsorted(np.sort(column), positives)
        precisions[j] = np.mean(hits / retrieved)
    return precisions


def mean_average_precision(y_true: Any, scores: Any) -> float:
    """The mean of the classes' average precisions (MAP).

    Classes without a positive image are left out, with a `DataWarning` that counts them.

    Parameters
    ----------
    y_true : array of shape (n_images, n_classes), or (n_images,) for one class
        The labels, as 0/1 or -1/1. At least one must be positive.
    scores : array of the same shape
        Finite numbers, where higher means more likely.

    Returns
    -------
    float
        A fraction between 0 and 1. Tables show it in percent.

    Examples
    --------
    >>> from rmsl_cli.metrics import mean_average_precision
    >>> labels = [[1, 0], [0, 1], [0, 0]]
    >>> scores = [[0.9, 0.8], [0.2, 0.7], [0.1, 0.3]]
    >>> mean_average_precision(labels, scores)
    0.75
    """
    precisions = average_precisions(y_true, scores)
    left_out = int(np.isnan(precisions).sum())
    if left_out:
        noun = "class" if left_out == 1 else "classes"
        message = f"{left_out} {noun} left out of MAP: no positive image"
        warnings.warn(message, DataWarning, stacklevel=2)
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
    """The precision and recall of each image's first tags.

    Parameters
    ----------
    y_true : array of shape (n_images, n_classes)
        The labels, as 0/1 or -1/1. At least one must be positive.
    scores : array of shape (n_images, n_classes)
        Finite numbers, where higher means more likely.
    tag_frequency : array of shape (n_classes,), default=None
        How often each tag occurs in training. Of tied tags, the more frequent comes first. With
        None, the one in the earlier column does.
    known : boolean array of shape (n_images, n_classes), default=None
        False where a label is unknown. An image is then given only its known tags, so it may get
        fewer than t, and its precision is the share of those that are right.

    Returns
    -------
    dict of str to float
        For t from 1 to 10, `ap_at_t` and `ar_at_t` are the precision and recall of an image's top
        t tags, averaged over images, and `f1_at_t` is their harmonic mean. Images without a tag
        count in the precision and are left out of the recall. `tag_precision`, `tag_recall` and
        `tag_f1` are averaged over tags instead, with five tags for each image. All these are
        fractions. `n_plus` is the number of tags that are recalled at least once.

    Examples
    --------
    >>> from rmsl_cli.metrics import annotation_measures
    >>> labels = [[1, 0, 1], [0, 1, 0]]
    >>> scores = [[0.9, 0.8, 0.3], [0.7, 0.6, 0.1]]
    >>> measures = annotation_measures(labels, scores)
    >>> measures["ap_at_1"], measures["ar_at_2"]
    (0.5, 0.75)
    """
    truth, scores = _checked(y_true, scores)
    if known is None:
        known = np.ones(truth.shape, bool)
    else:
        truth, scores, known = _known_part(truth, scores, known)
    ranked = top_tags(scores, TOP_RANKS[-1], tag_frequency)
    return _per_image_measures(truth, ranked, known) | _per_tag_measures(truth, ranked, known)


def _per_image_measures(truth: Array, ranked: Array, known: Array) -> dict[str, float]:
    """AP@t, AR@t and F1@t. `ranked` has each image's first tags, best first."""
    is_correct = np.take_along_axis(truth, ranked, axis=1)
    n_tags = truth.sum(axis=1)
    is_tagged = n_tags > 0
    most_given = np.where(known.all(axis=1), TOP_RANKS[-1], known.sum(axis=1))
    measures = {}
    for t in TOP_RANKS:
        hits = is_correct[:, :t].sum(axis=1)
        precision = float(np.mean(hits / np.minimum(t, most_given)))
        recall = float(np.mean(hits[is_tagged] / n_tags[is_tagged]))
        measures[f"ap_at_{t}"] = precision
        measures[f"ar_at_{t}"] = recall
        measures[f"f1_at_{t}"] = _f1(precision, recall)
    return measures


def _per_tag_measures(truth: Array, ranked: Array, known: Array) -> dict[str, float]:
    """Means over the tags that occur, when each image is given its first TAGS_PER_IMAGE."""
    given = ranked[:, :TAGS_PER_IMAGE]
    is_known = np.take_along_axis(known, given, axis=1)
    is_correct = np.take_along_axis(truth, given, axis=1)
    occurs = truth.any(axis=0)
    predicted = np.bincount(given[is_known], minlength=truth.shape[1])[occurs]
    found = np.bincount(given[is_correct], minlength=truth.shape[1])[occurs]
    precision = float(np.mean(found / np.maximum(predicted, 1)))
    recall = float(np.mean(found / truth.sum(axis=0)[occurs]))
    return {
        "tag_precision": precision,
        "tag_recall": recall,
        "tag_f1": _f1(precision, recall),
        "n_plus": int(np.count_nonzero(found)),
    }
