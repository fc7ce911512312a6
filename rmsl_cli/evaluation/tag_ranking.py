"""Measures of how each image ranks its tags, as the incomplete multi-label benchmark has them."""

from typing import NamedTuple

import numpy as np

from rmsl_cli.utils.arrays import Array, row_blocks


class _TrueTags(NamedTuple):
    """One element for each true tag of each image, ordered by image and then by falling score.

    `false_above` and `true_above` count the image's tags that score at least as high as this one,
    itself included. `number` numbers an image's true tags from 1, even where they tie.
    """

    image: Array
    false_above: Array
    true_above: Array
    number: Array

    @property
    def rank(self) -> Array:
        """The tag's rank in its image, from 1. Tied tags all take the worst of their ranks."""
        return self.false_above + self.true_above

    @property
    def precision(self) -> Array:
        """The share of true tags among those that score at least as high."""
        return self.true_above / self.rank


def _true_tags(truth: Array, scores: Array) -> _TrueTags:
    images, tags = np.nonzero(truth)
    order = np.lexsort((-scores[images, tags], images))
    images, tags = images[order], tags[order]
    false_above = np.empty(len(images), int)
    true_above = np.empty(len(images), int)
    for block in row_blocks(len(images), scores.shape[1], 2**22):
        rows = images[block]
        is_above = scores[rows] >= scores[rows, tags[block], None]
        true_above[block] = np.count_nonzero(is_above & truth[rows], axis=1)
        false_above[block] = np.count_nonzero(is_above, axis=1) - true_above[block]
    first_of_image = np.searchsorted(images, images)
    return _TrueTags(images, false_above, true_above, 1 + np.arange(len(images)) - first_of_image)


def ranking_measures(truth: Array, scores: Array, n_known: Array) -> dict[str, float]:
    """Label ranking AP, ranking loss, coverage and pooled AUC.

    A false tag wins its ties with a true one, and an image without tags counts as 0.
    `n_known` counts each image's known labels; its other tags must score below all of those.
    An image with no known label is left out.
    """
    if not n_known.all():
        is_kept = n_known > 0
        truth, scores, n_known = truth[is_kept], scores[is_kept], n_known[is_kept]
    n_images, n_classes = truth.shape
    tags = _true_tags(truth, scores)
    n_true = truth.sum(axis=1)
    # The pairs of a true and a false tag in each image; at least 1, to divide by.
    n_pairs = np.maximum(n_true * (n_known - n_true), 1)
    worst_rank = np.zeros(n_images)
    np.maximum.at(worst_rank, tags.image, tags.rank)
    return {
        "label_ranking_ap": float(np.sum(tags.precision / n_true[tags.image]) / n_images),
        "ranking_loss": float(np.sum(tags.false_above / n_pairs[tags.image]) / n_images),
        "coverage": float(np.mean((worst_rank - 1) / n_known)),
        "pooled_auc": _pooled_auc(tags.false_above + tags.number, n_known, n_classes),
    }


def image_precisions(truth: Array, scores: Array) -> Array:
    """Each image's average precision over its ranked tags; 0 for an image without tags."""
    tags = _true_tags(truth, scores)
    totals = np.bincount(tags.image, weights=tags.precision, minlength=len(truth))
    return totals / np.maximum(truth.sum(axis=1), 1)


def _pooled_auc(places: Array, n_known: Array, n_classes: int) -> float:
    """The area under the ROC curve of all images' first k tags, divided by the curve's width.

    The curve has a point for each k from 1 to `n_classes`. `places` has each true tag's place in
    its image's ranking, from 1.
    """
    true_positives = np.cumsum(np.bincount(places, minlength=n_classes + 1)[1:])
    with_exactly_k_tags = np.bincount(n_known, minlength=n_classes + 1)[1:]
    with_at_least_k_tags = np.cumsum(with_exactly_k_tags[::-1])[::-1]
    false_positives = np.cumsum(with_at_least_k_tags) - true_positives
    width = false_positives[-1] - false_positives[0]
    if width == 0:
        return np.nan
    return float(np.trapezoid(true_positives, false_positives) / true_positives[-1] / width)


def macro_auc(truth: Array, scores: Array, n_known: Array) -> float:
    """The mean area under the ROC curve, over the classes that have both kinds of image.

    `n_known` counts each class's known labels; its other images must score below all of those.
    """
    n_true = truth.sum(axis=0)
    areas = []
    for j in np.flatnonzero((n_true > 0) & (n_true < n_known)):
        column = np.ascontiguousarray(scores[:, j])
        known_scores = np.sort(column)[-n_known[j] :]
        positives = np.sort(column[truth[:, j]])
        below = np.searchsorted(known_scores, positives, side="left")
        below_or_tied = np.searchsorted(known_scores, positives, side="right")
        # The Mann-Whitney U counts the (positive, negative) pairs in the right order, and a tie as
        # half. The pairs of two positives add n_true^2 to the sum, which is taken off again.
        u = ((below + below_or_tied).sum() - n_true[j] ** 2) / 2
        areas.append(u / n_true[j] / (n_known[j] - n_true[j]))
    return float(np.mean(areas)) if areas else np.nan
