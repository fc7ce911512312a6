"""The papers' protocols: which images train, which of them are labelled, and which test."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.hiding import drop_views, hide_labels
from rmsl_cli.evaluation.label_noise import add_label_noise, keep_single_positives
from rmsl_cli.evaluation.partition import (
    Partition,
    masks_of_fold,
    partition,
)
from rmsl_cli.evaluation.protocol import (
    VALIDATION_PART,
    Protocol,
    Stream,
    random_rows,
    random_stream,
)
from rmsl_cli.utils.arrays import Array, row_blocks
from rmsl_cli.utils.text import listing

# A view that loses this much less than `missing_views` gets a note.
_MISSING_VIEWS_TOLERANCE = 0.05
_MOST_NAMED_CLASSES = 10


@dataclass(frozen=True)
class Split:
    """The images and labels that a protocol gives for training and for scoring.

    Attributes
    ----------
    train, test : ndarray of int
        The dataset's row numbers of the training images, and of the images that are scored.
    train_labels : ndarray of int8, of shape (n_train, n_classes)
        1 for a positive, -1 for a negative, and 0 for a label that is not given.
    test_labels : ndarray of bool, of shape (n_test, n_classes)
        The labels of the scored images.
    classes : list of str
        The names of the classes that are kept.
    notes : list of str
        Warnings about the split, such as a class with too few images.
    test_known : ndarray of bool, of shape (n_test, n_classes), or None
        False where a scored image's label is unknown. None means that all are known.
    is_partial : bool
        Whether a labelled training image may have some labels unknown.
    """

    train: Array
    train_labels: Array
    test: Array
    test_labels: Array
    classes: list[str]
    notes: list[str] = field(default_factory=list)
    test_known: Array | None = None
    is_partial: bool = False

    def signed_test_labels(self) -> Array:
        """The scored images' labels, written as those of training are."""
        signed = np.where(self.test_labels, np.int8(1), np.int8(-1))
        return signed if self.test_known is None else signed * self.test_known


class _ShownLabels(NamedTuple):
    """A dataset's `labels`, `known` and `labeled`, as far as training may see them."""

    labels: Array
    known: Array | None
    labeled: Array


class _TrainingSample(NamedTuple):
    """The dataset's row numbers of the training images, and which of them keep their labels."""

    rows: Array
    is_labeled: Array


def make_split(dataset: Dataset, protocol: Protocol) -> Split:
    """The split of a dataset under a protocol. It never depends on the method or the views."""
    notes: list[str] = []
    parts = partition(dataset, protocol, notes)
    shown = _shown_to_training(dataset, protocol)
    with_labels = parts.pool[shown.labeled[parts.pool]]
    columns = _most_frequent_classes(shown.labels, with_labels, protocol.top_classes)
    classes = [dataset.classes[j] for j in columns]

    if protocol.labeled_per_class == "all":
        sample = _sample_with_all_labels(parts.pool, shown.labeled, protocol)
    else:
        drawn = _draw_per_class(_part(shown.labels, with_labels, columns), classes, protocol, notes)
        sample = _sample_around(with_labels[drawn], parts.pool, protocol)
    train_labels = _training_labels(dataset, protocol, shown, sample, columns)

    test = _scored_rows(dataset, protocol, parts, sample)
    test_labels = _part(dataset.labels, test, columns)
    test_known = None if dataset.masks.known is None else _part(dataset.masks.known, test, columns)
    if protocol.fold == VALIDATION_PART:
        test_labels = _validation_labels(test_labels, test_known, protocol)

    is_partial = shown.known is not None or protocol.missing_labels > 0
    split = Split(
        sample.rows, train_labels, test, test_labels, classes, notes, test_known, is_partial
    )
    if protocol.fold is not None and protocol.fold != VALIDATION_PART:
        fold, n_folds = protocol.fold
        split = _with_fold_held_out(split, protocol.seed, fold, n_folds)
    if protocol.fold is None:
        split = _without_classes_that_none_lacks(split, dataset.source)
    if protocol.n_reference:
        split = _with_reference(split, protocol)
    return split


def present_views(
    dataset: Dataset, protocol: Protocol, views: tuple[str, ...]
) -> tuple[Array, list[str]]:
    """Which of these views each image of the dataset has, images x views, and any notes."""
    in_fold = masks_of_fold(dataset, protocol).present
    # By name, so that giving the views in another order changes nothing.
    ordered = sorted(views)
    present = np.ones((len(dataset), len(ordered)), bool)
    for column, view in zip(present.T, ordered, strict=True):
        column &= dataset.masks.present.get(view, True) & in_fold.get(view, True)
    notes = []
    if protocol.missing_views and views:
        before = present.sum(axis=0)
        rng = random_stream(protocol.seed, Stream.VIEWS)
        present = drop_views(present, protocol.missing_views, rng)
        lost = (before - present.sum(axis=0)) / len(dataset)
        for view, share in zip(ordered, lost, strict=True):
            if share < protocol.missing_views - _MISSING_VIEWS_TOLERANCE:
                notes.append(
                    f"missing_views={protocol.missing_views:g}, but {view} loses {share:.0%} of "
                    "the images, since none may lose its last view"
                )
    return present[:, [ordered.index(view) for view in views]], notes


def _part(matrix: Array, rows: Array, columns: Array) -> Array:
    """A copy of some rows and columns. Taking whole rows is much quicker."""
    if len(columns) == matrix.shape[1]:
        return matrix[rows]
    return matrix[np.ix_(rows, columns)]


def _shown_to_training(dataset: Dataset, protocol: Protocol) -> _ShownLabels:
    """The dataset's labels, less those that the file's fold hides."""
    known = masks_of_fold(dataset, protocol).known
    if known is None:
        return _ShownLabels(dataset.labels, dataset.masks.known, dataset.labeled)
    if dataset.masks.known is not None:
        known = known & dataset.masks.known
    return _ShownLabels(dataset.labels & known, known, dataset.labeled & known.any(axis=1))


def _most_frequent_classes(labels: Array, rows: Array, count: int | None) -> Array:
    """The columns of the classes that some rows have most often, in the dataset's order."""
    frequency = np.zeros(labels.shape[1], dtype=np.intp)
    for block in row_blocks(len(rows), labels.shape[1]):
        frequency += np.count_nonzero(labels[rows[block]], axis=0)
    return np.sort(np.argsort(-frequency, kind="stable")[:count])


def _draw_per_class(
    labels: Array, classes: list[str], protocol: Protocol, notes: list[str]
) -> Array:
    """The rows of `labels` that are drawn to be labelled. It may add to `notes`.

    In each round every class, rarest first, draws one new image that has it. So l labels per class
    are l x c distinct images, and a smaller l gives a subset.
    """
    wanted = int(protocol.labeled_per_class)
    frequency = labels.sum(axis=0)
    rng = random_stream(protocol.seed, Stream.LABELED)
    queues = [
        iter(rng.permutation(np.flatnonzero(labels[:, j])))
        for j in np.argsort(frequency, kind="stable")
    ]
    is_drawn = np.zeros(len(labels), dtype=bool)
    for _ in range(min(wanted, len(labels))):
        for queue in queues:
            image = next((image for image in queue if not is_drawn[image]), None)
            if image is not None:
                is_drawn[image] = True

    scarce = [f"'{classes[j]}' has {frequency[j]}" for j in np.flatnonzero(frequency < wanted)]
    if scarce:
        named = ", ".join(scarce[:_MOST_NAMED_CLASSES])
        if len(scarce) > _MOST_NAMED_CLASSES:
            named += f" and {len(scarce) - _MOST_NAMED_CLASSES} more classes"
        notes.append(
            f"labeled_per_class={wanted}, but in the training set {named}; "
            "all their images are labelled and none is drawn twice"
        )
    return np.flatnonzero(is_drawn)


def _training_size(pool: Array, protocol: Protocol) -> int:
    return len(pool) if protocol.n_train == "all" else int(protocol.n_train)


def _sample_around(labeled: Array, pool: Array, protocol: Protocol) -> _TrainingSample:
    """The labelled images, and random others from the pool up to `n_train`."""
    size = _training_size(pool, protocol)
    if len(labeled) > size:
        raise InputError(
            f"labeled_per_class={protocol.labeled_per_class} labels {len(labeled)} images, more "
            f"than n_train={size}. Raise n_train, or lower labeled_per_class or top_classes."
        )
    shuffled = random_stream(protocol.seed, Stream.SAMPLE).permutation(pool)
    others = shuffled[~np.isin(shuffled, labeled)]
    rows = np.sort(np.concatenate([labeled, others[: size - len(labeled)]]))
    return _TrainingSample(rows, np.isin(rows, labeled))


def _sample_with_all_labels(pool: Array, has_labels: Array, protocol: Protocol) -> _TrainingSample:
    """Random images from the pool up to `n_train`, taking those that have labels first.

    With `labeled_fraction`, only that share of the sample keeps its labels.
    """
    shuffled = random_stream(protocol.seed, Stream.SAMPLE).permutation(pool)
    labeled_first = shuffled[np.argsort(~has_labels[shuffled], kind="stable")]
    rows = np.sort(labeled_first[: _training_size(pool, protocol)])
    if not protocol.labeled_fraction:
        return _TrainingSample(rows, has_labels[rows])
    candidates = np.flatnonzero(has_labels[rows])
    size = protocol.labeled_fraction * len(rows)
    is_labeled = np.zeros(len(rows), dtype=bool)
    is_labeled[random_rows(candidates, size, protocol.seed, Stream.LABELED)] = True
    return _TrainingSample(rows, is_labeled)


def _training_labels(
    dataset: Dataset,
    protocol: Protocol,
    shown: _ShownLabels,
    sample: _TrainingSample,
    columns: Array,
) -> Array:
    """The sample's labels as 1, -1 and 0, after the protocol has spoilt or hidden some."""
    labeled = sample.rows[sample.is_labeled]
    tags = _part(shown.labels, labeled, columns)
    tags = keep_single_positives(tags, protocol, Stream.SINGLE_POSITIVE)
    tags = add_label_noise(tags, protocol)
    # From 0/1 to -1/1 in place: a million images by a thousand tags is a gigabyte a copy.
    signs = tags.view(np.int8)
    signs *= 2
    signs -= 1
    if shown.known is not None:
        signs *= _part(shown.known, labeled, columns)
    if protocol.labeled_per_class != 0 and signs.max(initial=0) < 1:
        raise InputError(f"{dataset.source}: no labelled training image has any class.")
    if protocol.missing_labels:
        hide_labels(signs, protocol.missing_labels, random_stream(protocol.seed, Stream.HIDDEN))
    if sample.is_labeled.all():
        return signs
    labels = np.zeros((len(sample.rows), len(columns)), dtype=np.int8)
    labels[sample.is_labeled] = signs
    return labels


def _scored_rows(
    dataset: Dataset, protocol: Protocol, parts: Partition, sample: _TrainingSample
) -> Array:
    if protocol.fold == VALIDATION_PART:
        return parts.validation
    if protocol.scored_on == "train":
        rows = sample.rows[sample.is_labeled]
        if not len(rows):
            raise InputError("scored_on=train needs labelled images. Raise labeled_per_class.")
        return rows
    if protocol.scored_on == "unlabeled":
        rows = sample.rows[~sample.is_labeled & dataset.labeled[sample.rows]]
        if not len(rows):
            raise InputError(
                f"{dataset.source}: scored_on=unlabeled needs training images whose labels are "
                "known and hidden, and there are none. Lower labeled_per_class or raise n_train."
            )
        return rows
    return parts.test


def _validation_labels(labels: Array, known: Array | None, protocol: Protocol) -> Array:
    """Spoilt as those of training are, since tuning may see no cleaner labels than training."""
    labels = keep_single_positives(labels, protocol, Stream.VALIDATION_SINGLE_POSITIVE)
    labels = add_label_noise(labels, protocol, Stream.VALIDATION_NOISE)
    return labels if known is None else labels & known


def _without_classes_that_none_lacks(split: Split, source: str) -> Split:
    """Score no class whose labels are all yes or unknown, since any ranking of it is perfect."""
    known = split.test_known
    if known is None:
        return split
    has_positives = split.test_labels.any(axis=0)
    has_negatives = (known & ~split.test_labels).any(axis=0)
    is_left_out = has_positives & ~has_negatives & ~known.all(axis=0)
    if not is_left_out.any():
        return split
    names = listing([split.classes[j] for j in np.flatnonzero(is_left_out)])
    problem = f"no scored image is known to lack {names}"
    if not (has_positives & ~is_left_out).any():
        raise InputError(
            f"{source}: {problem}, so any method would be perfect. Make the dataset from labels "
            "that also say no, such as the verdicts file of rmsl-tag."
        )
    return replace(
        split,
        test_labels=split.test_labels & ~is_left_out,
        test_known=known & ~is_left_out,
        notes=[*split.notes, f"{problem}, so no measure counts that"],
    )


def _with_fold_held_out(split: Split, seed: int, fold: int, n_folds: int) -> Split:
    """Move one fold of the labelled images from training to scoring.

    Images are dealt to the folds in order of their rarest class, which spreads each class.
    """
    labeled = np.flatnonzero(split.train_labels.any(axis=1))
    labeled = random_stream(seed, Stream.FOLDS).permutation(labeled)
    positive = split.train_labels[labeled] > 0
    classes_by_rarity = np.argsort(positive.sum(axis=0), kind="stable")
    rarest_class = positive[:, classes_by_rarity].argmax(axis=1)
    dealing_order = labeled[np.argsort(rarest_class, kind="stable")]
    held_out = np.sort(dealing_order[fold::n_folds])
    return replace(
        split,
        train=np.delete(split.train, held_out),
        train_labels=np.delete(split.train_labels, held_out, axis=0),
        test=split.train[held_out],
        test_labels=split.train_labels[held_out] > 0,
        test_known=split.train_labels[held_out] != 0 if split.is_partial else None,
    )


def _with_reference(split: Split, protocol: Protocol) -> Split:
    """Move some unlabelled images from training to scoring, with every label unknown."""
    unlabeled = np.flatnonzero(~split.train_labels.any(axis=1))
    moved = np.sort(random_rows(unlabeled, protocol.n_reference, protocol.seed, Stream.REFERENCE))
    rows_below = ((0, len(moved)), (0, 0))
    return replace(
        split,
        train=np.delete(split.train, moved),
        train_labels=np.delete(split.train_labels, moved, axis=0),
        test=np.append(split.test, split.train[moved]),
        test_labels=np.pad(split.test_labels, rows_below),
        test_known=np.pad(split.signed_test_labels() != 0, rows_below),
    )
