"""A folder of Parquet files, as Hugging Face keeps a dataset: train-00000-of-00002.parquet..."""

import re
from pathlib import Path

import numpy as np

from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tags import Tags, read_tags, split_by_folders
from rmsl_cli.errors import InputError
from rmsl_cli.limits import check_labels


def shards_in(folder: Path) -> dict[str, Path]:
    """The Parquet files at any depth, by their paths without the suffix."""
    paths = {path.relative_to(folder).with_suffix(""): path for path in folder.rglob("*.parquet")}
    shown = (name for name in sorted(paths) if not any(p.startswith(".") for p in name.parts))
    return {name.as_posix(): paths[name] for name in shown}


def read_shards(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags of them all. A photo is named after its file, whose name also gives the split."""
    parts = {
        name: read_tags(path, blank_unlabeled=blank_unlabeled, options=options)
        for name, path in shards_in(folder).items()
    }
    classes = list(dict.fromkeys(name for part in parts.values() for name in part.classes))
    column = {name: place for place, name in enumerate(classes)}
    check_labels(sum(len(part.images) for part in parts.values()), len(classes), folder)
    images, words, labels = [], [], []
    for name, part in parts.items():
        if part.known is not None or part.split is not None:
            raise InputError(f"{part.source} has verdicts or a split of its own. Name it alone.")
        images += [f"{name}/{image}" for image in part.images]
        words += [re.sub("[-_.]", "/", name) + "/"] * len(part.images)
        labels.append(np.zeros((len(part.images), len(classes)), bool))
        labels[-1][:, [column[each] for each in part.classes]] = part.labels
    labeled = np.concatenate([part.labeled for part in parts.values()])
    split = split_by_folders(words, str(folder))
    reading = next(iter(parts.values())).reading
    lines = [0] * len(images)
    return Tags(
        str(folder), images, lines, classes, np.vstack(labels), labeled, split, None, reading
    )
