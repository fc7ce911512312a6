"""A dataset in a few lines, for `rmsl-data info` and the end of an import."""

import numpy as np

from rmsl_cli.data.checks.twins import check_own_split
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.provenance import Provenance
from rmsl_cli.errors import InputError, warn
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

_CLASSES_SHOWN = 24


def describe(dataset: Dataset, all_classes: bool = False) -> str:
    """Counts of images, labels and classes, and each view's shape and origin."""
    classes = counted_classes(dataset.classes, dataset.labels, all_classes)
    rows = {
        "images": _images(dataset),
        "share": _share(dataset),
        "caveat": _caveat(dataset),
        "labels": _labels(dataset),
        "unknown": _unknown(dataset),
        "folds": _folds(dataset),
        "classes": f"{len(dataset.classes):,}: {classes}",
        "ids": "none" if dataset.ids is None else listing(dataset.ids, 3),
        "views": str(len(dataset.views) or "none yet; add some with rmsl-data extract"),
    }
    lines = [dataset.source]
    lines += [f"  {key:<8} {value}" for key, value in rows.items() if value]
    width = max(map(len, dataset.views), default=0)
    lines += [f"    {name:<{width}} {_view(dataset, name)}" for name in dataset.views]
    return "\n".join(lines)


def counted_classes(classes: list[str], labels: Array, every: bool = False) -> str:
    """The first classes, or every one, each with its number of images."""
    counted = [f"{name} ({n:,})" for name, n in zip(classes, labels.sum(axis=0), strict=True)]
    return listing(counted, len(counted) if every else _CLASSES_SHOWN)


def _images(dataset: Dataset) -> str:
    split = dataset.split
    if split is None:
        return f"{len(dataset):,}: no stored split (a run holds out a seeded half)"
    return f"{len(dataset):,}: {(split == 0).sum():,} train, {(split == 1).sum():,} test"


def _labels(dataset: Dataset) -> str:
    per_image = dataset.labels.sum(axis=1)[dataset.labeled]
    n_labeled = len(per_image)
    return (
        f"{per_image.sum() / max(n_labeled, 1):.2f} per labelled image; "
        f"{(per_image == 0).sum():,} with no class, {len(dataset) - n_labeled:,} unlabelled"
    )


def _view(dataset: Dataset, name: str) -> str:
    view = dataset.views[name]
    parts = [f"{view.shape[1]:>6,} x {view.dtype.name:<7}"]
    if name in dataset.masks.present:
        parts.append(f"absent for {(~dataset.masks.present[name]).sum():,} images;")
    if name in dataset.class_vectors:
        parts.append("with class vectors;")
    if name in dataset.regions:
        parts.append(f"with {dataset.regions[name].shape[1]} regions;")
    parts.append(", ".join(f"{key}={value}" for key, value in dataset.recipe(name).items()))
    return " ".join(parts).rstrip("; ")


def _unknown(dataset: Dataset) -> str:
    if dataset.masks.known is None:
        return ""
    unknown = ~dataset.masks.known[dataset.labeled]
    return f"{unknown.sum():,} labels, in {unknown.any(axis=1).sum():,} of the labelled images"


def _folds(dataset: Dataset) -> str:
    if not dataset.folds:
        return ""
    train, test, validation = np.bincount(dataset.folds[0].parts, minlength=3)
    hides = ", with masks of their own" if any(fold.masks for fold in dataset.folds) else ""
    return (
        f"{len(dataset.folds)} for split=folds{hides}; the first has {train:,} train, "
        f"{validation:,} validation, {test:,} test"
    )


def _share(dataset: Dataset) -> str:
    if dataset.official is None:
        return ""
    name, count = dataset.official
    if len(dataset) == count:
        return f"all of {name}"
    # Rounded down, so that a part never reads as 100%.
    return f"{10_000 * len(dataset) // count / 100:g}% of the {count:,} images of {name}"


def _caveat(dataset: Dataset) -> str:
    if dataset.provenance == Provenance():
        return ""
    return dataset.provenance.note(len(dataset), dataset.official)


def check_views(dataset: Dataset) -> dict[str, list[list[int]]]:
    """Read every view: refuse values that are not finite, and count the rows of zeros.

    Returns the groups of rows that seem equal in each view.
    """
    repeats = {}
    for name in dataset.views:
        summary = dataset.summarize(name)
        repeats[name] = summary.repeats
        if summary.zero_rows:
            warn(f"{dataset.source}: view {name} has {summary.zero_rows:,} all-zero rows.")
    return repeats


def warn_of_twins(dataset: Dataset, repeats: dict[str, list[list[int]]]) -> None:
    """Say at once what a run will say of twins. The dataset is kept, since it may take hours."""
    try:
        if note := check_own_split(dataset, repeats, "give allow_twins=true to a run"):
            warn(f"{dataset.source}: {note}.")
    except InputError as error:
        warn(f"a run will stop. {error}")


def check_classes(dataset: Dataset) -> None:
    """Warn of classes that no image has."""
    empty = [dataset.classes[column] for column in np.flatnonzero(~dataset.labels.any(axis=0))]
    if empty:
        warn(f"{dataset.source}: no image has these {len(empty):,} classes: {listing(empty)}.")
