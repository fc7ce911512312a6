"""Measures of how each image ranks its tags, as the incomplete multi-label benchmark has them."""

import numpy as np

from rmsl_cli.arrays import Array, row_blocks


def _true_tag_ranks(truth: Array, scores: Array) -> tuple[Array, Array, Array, Array]:
    """For each true tag: its image, and how many tags score at least as high.

    The counts are of the false tags, of the true ones, and of the true ones up to its own turn.
    """
    images, tags = np.nonzero(truth)
    order = np.lexsort((-scores[images, tags], images))
    images, tags = images[order], tags[order]
    false, true = np.empty((2, len(images)), int)
    for block in row_blocks(len(images), scores.shape[1], 2**22):
        rows = images[block]
        above = scores[rows] >= scores[rows, tags[block], None]
        true[block] = np.count_nonzero(above & truth[rows], axis=1)
        false[block] = np.count_nonzero(above, axis=1) - true[block]
    return images, false, true, 1 + np.arange(len(images)) - np.searchsorted(images, images)


def ranking_measures(truth: Array, scores: Array, n_known: Array) -> dict[str, float]:
    """A false tag wins its ties with a true one, and an image without tags counts as 0.

    `n_known` counts each image's known labels; its other tags must score below all of those.
    An image with no known label is left out.
    """
    if not n_known.all():
        truth, scores, n_known = (each[n_known > 0] for each in (truth, scores, n_known))
    images, false, true, turn = _true_tag_ranks(truth, scores)
    n, c = truth.shape
    n_true = truth.sum(axis=1)
    pairs = n_true * (n_known - n_true)
    worst = np.zeros(n)
    np.maximum.at(worst, images, false + true)
    return {
        "label_ranking_ap": float(np.sum(true / (false + true) / n_true[images]) / n),
        "ranking_loss": float(np.sum(false / np.maximum(pairs, 1)[images]) / n),
        "coverage": float(np.mean((worst - 1) / n_known)),
        "pooled_auc": _pooled_auc(false + turn, n_known, c),
    }


def image_precisions(truth: Array, scores: Array) -> Array:
    """Each image's average precision over its ranked tags; 0 for an image without tags."""
    images, false, true, _ = _true_tag_ranks(truth, scores)
    totals = np.bincount(images, true / (false + true), minlength=len(truth))
    return totals / np.maximum(truth.sum(axis=1), 1)


def _pooled_auc(places: Array, n_known: Array, c: int) -> float:
    """The area under the rates of all images' first k tags, for k = 1 to c, over its width."""
    hits = np.cumsum(np.bincount(places, minlength=c + 1)[1:])
    with_a_kth = np.cumsum(np.bincount(n_known, minlength=c + 1)[::-1])[::-1][1:]
    misses = np.cumsum(with_a_kth) - hits
    width = misses[-1] - misses[0]
    return float(np.trapezoid(hits, misses) / hits[-1] / width) if width else np.nan


def macro_auc(truth: Array, scores: Array, n_known: Array) -> float:
    """The mean area under the ROC curve, over the classes that have both kinds of image.

    `n_known` counts each class's known labels; its other images must score below all of those.
    """
    n_true, areas = truth.sum(axis=0), []
    for j in np.flatnonzero((n_true > 0) & (n_true < n_known)):
        column = np.ascontiguousarray(scores[:, j])
        ranked, positives = np.sort(column)[-n_known[j] :], np.sort(column[truth[:, j]])
        # Mann and Whitney's U: a tie counts half.
        below = np.searchsorted(ranked, positives) + np.searchsorted(ranked, positives, "right")
        areas.append((below.sum() - n_true[j] ** 2) / 2 / n_true[j] / (n_known[j] - n_true[j]))
    return float(np.mean(areas)) if areas else np.nan
