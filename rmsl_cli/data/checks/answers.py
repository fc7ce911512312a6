"""No answer is in the question: no view holds the labels, and the split is not the classes.

A column counts as the labels only if chance cannot explain that it matches them, which is judged
in bits. So a rare tag that happens to coincide with a rare word of a binary view is no leak.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.part_words import SPLIT_FOLDERS
from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows
from rmsl_cli.utils.text import listing

ALLOWANCE = "allow_labels_in_views"
# Matches that are this unlikely, about one in a thousand for the whole view, are no chance.
_CONVINCING_BITS = 10
# Columns are first judged on a sample. Only those that match there are read for all images.
_SAMPLE_ROWS = 256
_SAMPLE_VALUES = 2**21
_MOST_SUSPECTS = 256


class _KnownLabels(NamedTuple):
    """Where some images are known to have each class, and known to lack it, as 1 and 0."""

    has: Array
    lacks: Array

    @classmethod
    def of(cls, dataset: Dataset, rows: Array) -> "_KnownLabels":
        has = dataset.labels[rows]
        known = True if dataset.masks.known is None else dataset.masks.known[rows]
        return cls(has.astype(np.float32), (~has & known).astype(np.float32))


class _Match(NamedTuple):
    """A column that is a class, or else the class numbers, and how unlikely that is by chance."""

    column: int
    of_class: int | None
    bits: float


def check_no_answers(dataset: Dataset, views: Iterable[str], way_on: str) -> None:
    """Stop if one of these views, or the split, gives the labels away. `way_on` overrules it."""
    if ALLOWANCE in dataset.allowed:
        return
    check_split_is_not_the_classes(dataset, way_on)
    for view in views:
        # Our own encoders see nothing but pixels.
        if "encoder_version" not in dataset.recipe(view):
            _check_view(dataset, view, way_on)


def check_split_is_not_the_classes(dataset: Dataset, way_on: str) -> None:
    """Stop if the classes are called train and test, or if one of them is the split."""
    if ALLOWANCE in dataset.allowed:
        return
    names = {name.lower() for name in dataset.classes}
    is_split = len(names) > 1 and names <= SPLIT_FOLDERS | {"dev", "trainval"}
    if dataset.split is not None and not is_split:
        rows = np.flatnonzero(dataset.labeled)
        matches = _class_columns(dataset.split[rows, None], _KnownLabels.of(dataset, rows))
        names = {dataset.classes[match.of_class or 0] for match in matches}
        is_split = any(match.bits > _CONVINCING_BITS for match in matches)
    if is_split:
        raise InputError(
            f"{dataset.source}: the classes {listing(sorted(names))} are the split into training "
            "and test images, and no labels to learn. Give the labels themselves, as in a tags "
            f"file with the columns image, tags and split. If they are meant so, {way_on}."
        )


def _check_view(dataset: Dataset, view: str, way_on: str) -> None:
    rows = np.flatnonzero(dataset.labeled & dataset.masks.present.get(view, True))
    if not len(rows):
        return
    # Each class needs a positive among them.
    first_positives = dataset.labels[rows].argmax(axis=0)
    width = dataset.views[view].shape[1]
    n_sampled = min(max(_SAMPLE_VALUES // width, _SAMPLE_ROWS // 8), _SAMPLE_ROWS)
    sample = rows[np.union1d(spread_rows(len(rows), n_sampled), first_positives)]
    matches = _matches(dataset, sample, dataset.read(view, sample), width)
    if matches and len(sample) < len(rows):
        likeliest = sorted(matches, key=lambda match: -match.bits)[:_MOST_SUSPECTS]
        suspects = np.unique([match.column for match in likeliest])
        blocks = row_blocks(len(rows), width)
        values = np.vstack([dataset.read(view, rows[block])[:, suspects] for block in blocks])
        matches = [
            match._replace(column=suspects[match.column])
            for match in _matches(dataset, rows, values, width)
        ]
    # Several columns for one class, or one column for two like classes, count once.
    bits = {match.of_class: match for match in sorted(matches, key=lambda match: match.bits)}
    distinct = {match.column: match.bits for match in bits.values() if match.bits > 0}
    if sum(distinct.values()) > _CONVINCING_BITS:
        raise _leak(dataset, view, [match for match in matches if match.bits > 0], way_on)


def _matches(dataset: Dataset, rows: Array, values: Array, width: int) -> list[_Match]:
    """The columns that match the labels, each with the bits that trying so many leaves over."""
    usable = np.isfinite(values).all(axis=1)
    if not usable.any():
        return []
    values, labels = values[usable], _KnownLabels.of(dataset, rows[usable])
    n_tried = np.log2(width), np.log2(labels.has.shape[1])
    return [
        *(each._replace(bits=each.bits - sum(n_tried)) for each in _class_columns(values, labels)),
        *(each._replace(bits=each.bits - n_tried[0]) for each in _number_columns(values, labels)),
    ]


def _class_columns(values: Array, labels: _KnownLabels) -> list[_Match]:
    """The columns of two values, of which one stands just where the images have some class."""
    if not len(values):
        return []
    is_high, is_low = values == values.max(axis=0), values == values.min(axis=0)
    columns = np.flatnonzero((is_high != is_low).all(axis=0))
    high, low = (flags[:, columns].T.astype(np.float32) for flags in (is_high, is_low))
    is_same = (high @ labels.lacks + low @ labels.has) == 0
    is_opposite = (high @ labels.has + low @ labels.lacks) == 0
    bits = np.array(list(map(_bits_of_choice, labels.has.sum(axis=0), labels.lacks.sum(axis=0))))
    matching = np.argwhere((is_same | is_opposite) & (bits > 0))
    return [_Match(columns[place], int(own), bits[own]) for place, own in matching]


def _bits_of_choice(n_with: float, n_without: float) -> float:
    """The logarithm of the number of ways in which so many images could have a class."""
    ways = (
        math.lgamma(n_with + n_without + 1) - math.lgamma(n_with + 1) - math.lgamma(n_without + 1)
    )
    return ways / math.log(2)


def _number_columns(values: Array, labels: _KnownLabels) -> list[_Match]:
    """The columns in which each value stands for a class that all of its images have."""
    is_tagged = labels.has.any(axis=1)
    values, has, lacks = values[is_tagged], labels.has[is_tagged], labels.lacks[is_tagged]
    n_classes = has.shape[1]
    if not len(values):
        return []
    n_values = 1 + (np.diff(np.sort(values, axis=0), axis=0) != 0).sum(axis=0)
    columns = np.flatnonzero((n_values > 2) & (n_values <= n_classes))
    # Most columns fail at once: the images that share a value with some image share no class.
    for row in spread_rows(len(values), 4):
        alike = (values[:, columns] == values[row, columns]).T.astype(np.float32)
        columns = columns[(alike @ lacks[:, has[row] > 0] == 0).any(axis=1)]
    surprise = -np.log2(np.maximum(has.mean(axis=0), 1 / len(has)))
    matches = []
    for column in columns:
        bits, classes = 0.0, set()
        for value in np.unique(values[:, column]):
            group = values[:, column] == value
            shared = np.flatnonzero(has[group].any(axis=0) & ~lacks[group].any(axis=0))
            if not len(shared):
                break
            rarest = shared[surprise[shared].argmax()]
            classes.add(rarest)
            bits += has[group, rarest].sum() * surprise[rarest] - np.log2(n_classes)
        else:
            if len(classes) > 2:
                matches.append(_Match(int(column), None, bits))
    return matches


def _leak(dataset: Dataset, view: str, matches: list[_Match], way_on: str) -> InputError:
    columns = sorted({int(match.column) + 1 for match in matches})
    classes = [dataset.classes[each.of_class] for each in matches if each.of_class is not None]
    held = f"the labels of {listing(list(dict.fromkeys(classes)), 5)}" if classes else "the classes"
    origin = dataset.recipe(view).get("from")
    return InputError(
        f"{dataset.source}: view {view}{f' ({origin})' if origin else ''} holds {held} in its "
        f"column{'s' * (len(columns) > 1)} {listing(columns)} (counting from 1), so a method "
        f"would see the answers. Leave out those columns or the view. If it is meant so, {way_on}."
    )
