"""How much a measure owes to the sample of test images: its value with each group left out.

An image's group depends on its row in the dataset alone, so all methods and seeds leave out the
same images together. `report/analysis/significance.py` turns these values into tests.
"""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from rmsl_cli.evaluation.measures import MEASURES, Scored
from rmsl_cli.evaluation.precision_recall import TOP_RANKS
from rmsl_cli.utils.arrays import Array

GROUPS = 20
# A measure may be undefined without this many groups, as AUC is without a class's only positive.
_MOST_UNDEFINED = GROUPS // 4
# Means over the images, or smooth functions of such means.
_MEANS_OVER_IMAGES = (
    *(f"{kind}_at_{t}" for kind in ("ap", "ar", "f1") for t in TOP_RANKS),
    "label_ranking_ap",
    "ranking_loss",
    "one_error",
    "coverage",
    "pooled_auc",
)
# From this many images, a group is large enough to be measured on its own.
_MANY_IMAGES = 4000

# By measure, its value with each group left out.
Jackknife = dict[str, list[float]]
MeasuresOf = Callable[[Array], Mapping[str, float]]


def groups_of(rows: Array) -> Array:
    """The group of each of some rows of a dataset."""
    draw_of_each_row = np.random.default_rng(0).random(rows.max() + 1)
    return (GROUPS * draw_of_each_row[rows]).astype(np.intp)


def jackknife(scored: Scored, rows: Array, names: Collection[str]) -> Jackknife:
    """The named measures of the scores of some rows of a dataset, without each group in turn."""
    groups = groups_of(rows)
    found: Jackknife = {}
    if "map" in names:
        found |= _usable({"map": _map_left_out(scored, groups)})
    means = [name for name in names if name in _MEANS_OVER_IMAGES]
    if means and len(rows) >= _MANY_IMAGES:
        found |= _means_left_out(groups, partial(measure_rows, scored, means))
    others = [name for name in names if name not in found]
    if others:
        found |= left_out(rows, partial(measure_rows, scored, others))
    return found


def left_out(rows: Array, measures_of: MeasuresOf) -> Jackknife:
    """The jackknife of any measures. `measures_of` takes a mask of the images that count."""
    groups = groups_of(rows)
    return _usable(_for_each(measures_of, (groups != group for group in range(GROUPS))))


def measure_rows(scored: Scored, names: list[str], kept: Array) -> dict[str, float]:
    """Those of the named measures that are defined on a mask of the images."""
    known = None if scored.known is None else scored.known[kept]
    part = replace(scored, truth=scored.truth[kept], scores=scored.scores[kept], known=known)
    measures = {}
    for name in names:
        # A user's function may fail in any way on a part of the images; that part is undefined.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            if function := MEASURES[name].function:
                measures[name] = function(part)
    return measures


def _for_each(measures_of: MeasuresOf, masks: Iterable[Array]) -> dict[str, Array]:
    """Each measure on each of the masks; NaN where it is undefined."""
    values: dict[str, Array] = {}
    for group, mask in enumerate(masks):
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            measured = measures_of(mask)
        for name, value in measured.items():
            values.setdefault(name, np.full(GROUPS, np.nan))[group] = value
    return values


def _usable(values: Mapping[str, Array]) -> Jackknife:
    """The measures that are seldom undefined, with the other groups' mean in those gaps."""
    usable = {}
    for name, by_group in values.items():
        defined = np.isfinite(by_group)
        if np.count_nonzero(~defined) <= _MOST_UNDEFINED:
            usable[name] = np.where(defined, by_group, by_group[defined].mean()).tolist()
    return usable


def _means_left_out(groups: Array, measures_of: MeasuresOf) -> Jackknife:
    """A mean without a group follows from the groups' own means, so one pass is enough."""
    sizes = np.bincount(groups, minlength=GROUPS)
    within_groups = _for_each(measures_of, (groups == group for group in range(GROUPS)))
    without_groups = {}
    for name, means in within_groups.items():
        total = means @ sizes
        without_groups[name] = (total - means * sizes) / (len(groups) - sizes)
    return _usable(without_groups)


def _map_left_out(scored: Scored, groups: Array) -> Array:
    """MAP without each group, from one pass over each class.

    AP takes the precision only at the positives' scores. With those as thresholds, it is enough to
    count how many of each group's images lie between one threshold and the next.
    """
    sum_of_ap = np.zeros(GROUPS)
    n_classes = np.zeros(GROUPS)
    for j in np.flatnonzero(scored.truth.any(axis=0)):
        column = np.ascontiguousarray(scored.scores[:, j])
        is_positive = scored.truth[:, j]
        thresholds = np.unique(column[is_positive])
        n_reached = np.searchsorted(thresholds, column, side="right")
        bins = GROUPS * n_reached + groups
        images = _counts_without_each_group(bins, len(thresholds))
        positives = _counts_without_each_group(bins[is_positive], len(thresholds))
        precision = positives.cumsum(axis=0) / np.maximum(images.cumsum(axis=0), 1)
        n_positives = positives.sum(axis=0)
        sum_of_ap += (positives * precision).sum(axis=0) / np.maximum(n_positives, 1)
        # Without the group that has all its positives, a class is left out of MAP.
        n_classes[n_positives > 0] += 1
    return np.divide(sum_of_ap, n_classes, out=np.full(GROUPS, np.nan), where=n_classes > 0)


def _counts_without_each_group(bins: Array, n_thresholds: int) -> Array:
    """Thresholds x groups: the images outside a group that reach a threshold, but no higher one.

    The highest threshold comes first. An image's bin is GROUPS times the number of thresholds that
    it reaches, plus its group.
    """
    counts = np.bincount(bins, minlength=GROUPS * (n_thresholds + 1)).reshape(-1, GROUPS)
    # The first row has the images that reach no threshold.
    highest_first = counts[1:][::-1]
    return highest_first.sum(axis=1, keepdims=True) - highest_first
