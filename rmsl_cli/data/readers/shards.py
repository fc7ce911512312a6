"""A folder of Parquet files, as Hugging Face keeps a dataset: train-00000-of-00002.parquet..."""

import re
from pathlib import Path

import numpy as np

from rmsl_cli.data.given_split import split_by_folders
from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tags import Tags, read_tags
from rmsl_cli.errors import InputError
from rmsl_cli.limits import check_labels


def shards_in(folder: Path) -> dict[str, Path]:
    """The Parquet files at any depth, by their paths without the suffix."""
    paths = {path.relative_to(folder).with_suffix(""): path for path in folder.rglob("*.parquet")}
    return {name.as_posix(): paths[name] for name in sorted(paths) if not _is_hidden(name)}


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def read_shards(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags of them all. A photo is named after its file, whose name also gives the split."""
    parts = {
        name: read_tags(path, blank_unlabeled=blank_unlabeled, options=options)
        for name, path in shards_in(folder).items()
    }
    classes = list(dict.fromkeys(name for part in parts.values() for name in part.classes))
    column = {name: place for place, name in enumerate(classes)}
    check_labels(sum(len(part.images) for part in parts.values()), len(classes), folder)
    images, as_folders, blocks = [], [], []
    for name, part in parts.items():
        if part.known is not None or part.split is not None:
            raise InputError(f"{part.source} has verdicts or a split of its own. Name it alone.")
        images += [f"{name}/{image}" for image in part.images]
        # The words of train-00000-of-00002 give the split as the folders train/00000/ would.
        as_folders += [re.sub("[-_.]", "/", name) + "/"] * len(part.images)
        block = np.zeros((len(part.images), len(classes)), bool)
        block[:, [column[each] for each in part.classes]] = part.labels
        blocks.append(block)
    return Tags(
        str(folder),
        images,
        lines=[0] * len(images),
        classes=classes,
        labels=np.vstack(blocks),
        labeled=np.concatenate([part.labeled for part in parts.values()]),
        split=split_by_folders(as_folders, str(folder)),
        reading=next(iter(parts.values())).reading,
    )
