"""The papers' protocols: which images train, which of them are labelled, and which test."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import TEST, TRAIN, VALIDATION, Masks
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.hiding import drop_views, hide_labels, keep_one_tag

# Each random choice has its own stream, so that changing one leaves the others as they were.
_PARTITION, _LABELLED, _SAMPLE, _FOLDS, _NOISE, _VALIDATION, _VIEWS, _HIDDEN = range(8)
_VALIDATION_NOISE = 8
_REFERENCE = 8
_SINGLE_POSITIVE = 9
_VALIDATION_SINGLE_POSITIVE = 10
# As a protocol's `fold`: the validation part, in place of a fold of the training images.
VALIDATION_PART = (0, 1)
_NEWER = (
    "n_folds",
    "validation_fraction",
    "labeled_fraction",
    "missing_views",
    "missing_labels",
    "n_reference",
    "single_positive",
)


@dataclass(frozen=True)
class Protocol:
    """Everything that decides a split.

    `split` is dataset (its own, else a half), random, kfold (of `n_folds`) or folds (the file's).
    With the last two, the seed is the fold's number.
    """

    seed: int = 0
    labeled_per_class: int | str = 5
    n_train: int | str = 2000
    top_classes: int | None = None
    split: str = "dataset"
    test_fraction: float = 0.1
    label_noise: float = 0.0
    noise_kind: str = "flip"
    # (which fold, of how many): score on held-out labelled training images, not on the test set.
    fold: tuple[int, int] | None = None
    # `train` scores the labelled training images, to show overfitting; `unlabeled`, the others.
    scored_on: str = "test"
    n_folds: int = 0
    validation_fraction: float = 0.0
    # If above 0, `labeled_per_class` is "all", and this share of those images keeps its labels.
    labeled_fraction: float = 0.0
    missing_views: float = 0.0
    missing_labels: float = 0.0
    # For calibration: this many unlabelled images leave training, and are scored after the others.
    n_reference: int = 0
    # Each labelled training image keeps one of its tags.
    single_positive: bool = False

    def values(self) -> dict[str, Any]:
        """The fields, less the newer ones that are not used: saved searches carry their hash."""
        return {key: value for key, value in asdict(self).items() if value or key not in _NEWER}


@dataclass(frozen=True)
class Split:
    """Row numbers and labels. `train_labels` is 1, -1, and 0 for a label that is not given.

    `test_known` is false where a scored image's label is unknown; None if all are known.
    """

    train: Array
    train_labels: Array
    test: Array
    test_labels: Array
    classes: list[str]
    notes: list[str] = field(default_factory=list)
    test_known: Array | None = None
    # Whether a labelled training image may have some labels unknown.
    is_partial: bool = False

    def signed_test_labels(self) -> Array:
        """The scored images' labels, written as those of training are."""
        signed = np.where(self.test_labels, np.int8(1), np.int8(-1))
        return signed if self.test_known is None else signed * self.test_known


def make_split(dataset: Dataset, protocol: Protocol) -> Split:
    """The split of a dataset under a protocol. It never depends on the method or the views."""
    notes: list[str] = []
    pool, test, validation = _partition(dataset, protocol, notes)
    shown, known, labeled = _shown_to_training(dataset, protocol)
    usable = pool[labeled[pool]]
    blocks = row_blocks(len(usable), len(dataset.classes))
    frequency = np.sum([shown[usable[block]].sum(axis=0) for block in blocks], axis=0)
    columns = _kept_classes(np.broadcast_to(frequency, len(dataset.classes)), protocol.top_classes)
    classes = [dataset.classes[j] for j in columns]

    def kept(matrix: Array, rows: Array) -> Array:
        return matrix[rows] if len(columns) == matrix.shape[1] else matrix[np.ix_(rows, columns)]

    if protocol.labeled_per_class == "all":
        train = _fill(usable[:0], pool, protocol, prefer=labeled)
        is_labelled = _draw_share(labeled[train], protocol)
    else:
        labelled = usable[_draw_per_class(kept(shown, usable), classes, protocol, notes)]
        train = _fill(labelled, pool, protocol)
        is_labelled = np.isin(train, labelled)
    # In place: a million images by a thousand tags is a gigabyte a copy.
    tags = _single_positives(kept(shown, train[is_labelled]), protocol, _SINGLE_POSITIVE)
    train_labels = add_label_noise(tags, protocol).view(np.int8)
    train_labels *= 2
    train_labels -= 1
    if known is not None:
        train_labels *= kept(known, train[is_labelled])
    if protocol.labeled_per_class != 0 and train_labels.max(initial=0) < 1:
        raise InputError(f"{dataset.source}: no labelled training image has any class.")
    if protocol.missing_labels:
        hide_labels(train_labels, protocol.missing_labels, _rng(protocol.seed, _HIDDEN))
    if not is_labelled.all():
        signed, train_labels = train_labels, np.zeros((len(train), len(classes)), dtype=np.int8)
        train_labels[is_labelled] = signed

    if protocol.fold == VALIDATION_PART:
        test = validation
    elif protocol.scored_on == "train":
        test = train[is_labelled]
        if not len(test):
            raise InputError("scored_on=train needs labelled images. Raise labeled_per_class.")
    elif protocol.scored_on == "unlabeled":
        test = train[~is_labelled & dataset.labeled[train]]
        if not len(test):
            raise InputError(
                f"{dataset.source}: scored_on=unlabeled needs training images whose labels are "
                "known and hidden, and there are none. Lower labeled_per_class or raise n_train."
            )
    test_known = None if dataset.masks.known is None else kept(dataset.masks.known, test)
    is_partial = known is not None or protocol.missing_labels > 0
    truth = kept(dataset.labels, test)
    if protocol.fold == VALIDATION_PART:
        # Tuning may see no cleaner labels than training does.
        truth = _single_positives(truth, protocol, _VALIDATION_SINGLE_POSITIVE)
        truth = add_label_noise(truth, protocol, _VALIDATION_NOISE)
        truth = truth if test_known is None else truth & test_known
    split = Split(train, train_labels, test, truth, classes, notes, test_known, is_partial)
    if protocol.fold is not None and protocol.fold != VALIDATION_PART:
        split = _validation_split(split, protocol.seed, *protocol.fold)
    return _with_reference(split, protocol) if protocol.n_reference else split


def present_views(
    dataset: Dataset, protocol: Protocol, views: tuple[str, ...]
) -> tuple[Array, list[str]]:
    """Which of these views each image of the dataset has, images x views, and any notes."""
    of_fold = _fold_masks(dataset, protocol).present
    # By name, so that giving the views in another order changes nothing.
    ordered = sorted(views)
    present = np.ones((len(dataset), len(ordered)), bool)
    for column, view in zip(present.T, ordered, strict=True):
        column &= dataset.masks.present.get(view, True) & of_fold.get(view, True)
    notes = []
    if protocol.missing_views and views:
        before = present.sum(axis=0)
        present = drop_views(present, protocol.missing_views, _rng(protocol.seed, _VIEWS))
        lost = (before - present.sum(axis=0)) / len(dataset)
        notes += [
            f"missing_views={protocol.missing_views:g}, but {view} loses {share:.0%} of the "
            "images, since none may lose its last view"
            for view, share in zip(ordered, lost, strict=True)
            if share < protocol.missing_views - 0.05
        ]
    return present[:, [ordered.index(view) for view in views]], notes


def has_validation_part(dataset: Dataset, protocol: Protocol) -> bool:
    """Whether images are set aside for choosing settings."""
    is_given = "validation_fraction" in settled_by_fold(dataset, protocol)
    return is_given or protocol.validation_fraction > 0


def settled_by_fold(dataset: Dataset, protocol: Protocol) -> list[str]:
    """The protocol's shares that the file's fold stands in for."""
    if protocol.split != "folds":
        return []
    parts, masks = _given_parts(dataset, protocol), _fold_masks(dataset, protocol)
    given = {
        "validation_fraction": (parts == VALIDATION).any(),
        "missing_views": bool(masks.present),
        "missing_labels": masks.known is not None,
    }
    return [key for key in given if given[key]]


def _fold_masks(dataset: Dataset, protocol: Protocol) -> Masks:
    return dataset.folds[protocol.seed].masks if protocol.split == "folds" else Masks()


def _shown_to_training(dataset: Dataset, protocol: Protocol) -> tuple[Array, Array | None, Array]:
    """The labels, their mask and the labelled rows, less what the file's fold hides."""
    known, of_fold = dataset.masks.known, _fold_masks(dataset, protocol).known
    if of_fold is None:
        return dataset.labels, known, dataset.labeled
    known = of_fold if known is None else known & of_fold
    return dataset.labels & known, known, dataset.labeled & known.any(axis=1)


def _given_parts(dataset: Dataset, protocol: Protocol) -> Array:
    if not dataset.folds:
        raise InputError(
            f"{dataset.source} has no /folds for split=folds. Import it with its fold file, "
            "or use split=kfold."
        )
    if protocol.seed >= len(dataset.folds):
        raise InputError(
            f"{dataset.source} has {len(dataset.folds)} folds, and with split=folds a seed is a "
            f"fold's number from 0. Set seeds={len(dataset.folds)} or fewer."
        )
    return dataset.folds[protocol.seed].parts


def _partition(dataset: Dataset, protocol: Protocol, notes: list[str]) -> tuple[Array, ...]:
    """The rows for training, for test and for validation."""
    parts, scorable = np.full(len(dataset), TRAIN), np.flatnonzero(dataset.labeled)
    if protocol.split == "folds":
        parts[:] = _given_parts(dataset, protocol)
    elif protocol.split == "dataset" and dataset.split is not None:
        parts[:] = dataset.split
    elif protocol.split == "kfold":
        parts[_rng(0, _PARTITION).permutation(scorable)[protocol.seed :: protocol.n_folds]] = TEST
    else:
        fraction = 0.5 if protocol.split == "dataset" else protocol.test_fraction
        parts[_some(scorable, fraction * len(scorable), protocol.seed, _PARTITION)] = TEST
    if protocol.validation_fraction:
        rest, size = (
            scorable[parts[scorable] == TRAIN],
            protocol.validation_fraction * len(scorable),
        )
        parts[_some(rest, size, protocol.seed, _VALIDATION)] = VALIDATION
    if unknown := int(((parts == TEST) & ~dataset.labeled).sum()):
        notes.append(f"{unknown} test images have no known labels and are not scored")
    pool = np.flatnonzero(parts == TRAIN)
    test, validation = (scorable[parts[scorable] == part] for part in (TEST, VALIDATION))
    if not len(test) or not dataset.labeled[pool].any():
        fix = "Lower validation_fraction" if len(validation) and len(test) else "Use split=random"
        raise InputError(
            f"{dataset.source}: the split has {int(dataset.labeled[pool].sum())} training and "
            f"{len(test)} test images with known labels; it needs both. {fix}."
        )
    return pool, test, validation


def _some(rows: Array, size: float, seed: int, stream: int) -> Array:
    return _rng(seed, stream).permutation(rows)[: max(1, int(size + 0.5))]


def _draw_share(can_be_labelled: Array, protocol: Protocol) -> Array:
    """The training images that keep their labels. A smaller share gives a subset."""
    if not protocol.labeled_fraction:
        return can_be_labelled
    size = protocol.labeled_fraction * len(can_be_labelled)
    drawn = np.zeros_like(can_be_labelled)
    drawn[_some(np.flatnonzero(can_be_labelled), size, protocol.seed, _LABELLED)] = True
    return drawn


def _rng(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng([seed, stream])


def _kept_classes(frequency: Array, count: int | None) -> Array:
    return np.sort(np.argsort(-frequency, kind="stable")[:count])


def _draw_per_class(
    labels: Array, classes: list[str], protocol: Protocol, notes: list[str]
) -> Array:
    """In each round every class, rarest first, draws one new image that has it.

    So l labels per class are l x c distinct images, and a smaller l gives a subset.
    """
    wanted, frequency = int(protocol.labeled_per_class), labels.sum(axis=0)
    rng = _rng(protocol.seed, _LABELLED)
    queues = [
        iter(rng.permutation(np.flatnonzero(labels[:, j])))
        for j in np.argsort(frequency, kind="stable")
    ]
    drawn = np.zeros(len(labels), dtype=bool)
    for _ in range(min(wanted, len(labels))):
        for queue in queues:
            image = next((image for image in queue if not drawn[image]), None)
            if image is not None:
                drawn[image] = True
    short = [f"'{classes[j]}' has {frequency[j]}" for j in np.flatnonzero(frequency < wanted)]
    if short:
        more = f" and {len(short) - 10} more classes" if len(short) > 10 else ""
        notes.append(
            f"labeled_per_class={wanted}, but in the training set {', '.join(short[:10])}{more}; "
            "all their images are labelled and none is drawn twice"
        )
    return np.flatnonzero(drawn)


def _fill(labelled: Array, pool: Array, protocol: Protocol, prefer: Array | None = None) -> Array:
    """The labelled images, and others from the pool up to `n_train`."""
    size = len(pool) if protocol.n_train == "all" else int(protocol.n_train)
    if len(labelled) > size:
        raise InputError(
            f"labeled_per_class={protocol.labeled_per_class} labels {len(labelled)} images, more "
            f"than n_train={size}. Raise n_train, or lower labeled_per_class or top_classes."
        )
    others = _rng(protocol.seed, _SAMPLE).permutation(pool)
    others = others[~np.isin(others, labelled)]
    if prefer is not None:
        others = others[np.argsort(~prefer[others], kind="stable")]
    return np.sort(np.concatenate([labelled, others[: size - len(labelled)]]))


def _single_positives(labels: Array, protocol: Protocol, stream: int) -> Array:
    if not protocol.single_positive:
        return labels
    return keep_one_tag(labels, _rng(protocol.seed, stream))


def add_label_noise(labels: Array, protocol: Protocol, stream: int = _NOISE) -> Array:
    """Hit each given tag with probability `label_noise`.

    With `missing` a tag that is hit is dropped, with `flip` it moves to a class that the image
    lacks, and with `add` it stays and the image gains such a class beside it.
    With one seed, the tags hit at a lower rate are among those hit at a higher one.
    """
    if protocol.label_noise == 0:
        return labels
    rng = _rng(protocol.seed, stream)
    images, tags = np.nonzero(labels)
    chance, target = rng.random((2, len(images)))
    hit = chance < protocol.label_noise
    noisy = labels.copy()
    if protocol.noise_kind in ("missing", "flip"):
        noisy[images[hit], tags[hit]] = False
    if protocol.noise_kind in ("flip", "add"):
        for image, position in zip(images[hit], target[hit], strict=True):
            wrong = np.flatnonzero(~labels[image] & ~noisy[image])
            if len(wrong):
                noisy[image, wrong[int(position * len(wrong))]] = True
    return noisy


def _validation_split(split: Split, seed: int, fold: int, folds: int) -> Split:
    """Move one fold of the labelled images from training to scoring.

    Images are dealt to the folds in order of their rarest class, which spreads each class.
    """
    labelled = _rng(seed, _FOLDS).permutation(np.flatnonzero(split.train_labels.any(axis=1)))
    positive = split.train_labels[labelled] > 0
    by_rarity = np.argsort(positive.sum(axis=0), kind="stable")
    rarest = positive[:, by_rarity].argmax(axis=1)
    held_out = np.sort(labelled[np.argsort(rarest, kind="stable")][fold::folds])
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
    unlabelled = np.flatnonzero(~split.train_labels.any(axis=1))
    moved = np.sort(_some(unlabelled, protocol.n_reference, protocol.seed, _REFERENCE))
    more = ((0, len(moved)), (0, 0))
    return replace(
        split,
        train=np.delete(split.train, moved),
        train_labels=np.delete(split.train_labels, moved, axis=0),
        test=np.append(split.test, split.train[moved]),
        test_labels=np.pad(split.test_labels, more),
        test_known=np.pad(split.signed_test_labels() != 0, more),
    )
