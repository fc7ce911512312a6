"""A folder for each class: a photo's folders are its tags, and may name its part of the split."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from rmsl_cli.data.given_split import split_by_folders
from rmsl_cli.data.photo_files import Location, size_of
from rmsl_cli.data.roles.role_words import SPLIT_FOLDERS
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import count_shared_start, listing
from rmsl_cli.errors import InputError, warn


def read_folders(photos: Mapping[str, Location], source: str) -> Tags:
    """Tags for the photos by name. Copies of a photo are one row, under the first one's name."""
    names = list(photos)
    split = split_by_folders(names, source)
    folders = list(map(_class_folders, names))
    # A folder that holds every photo, as in most zip archives, is no class.
    n_enclosing = count_shared_start(folders)
    if all(len(own) == n_enclosing for own in folders):
        raise InputError(
            f"{source} has no folders that tell its photos apart. Put the photos of each class "
            "into a folder of its name, and give the folder above those."
        )

    tags: dict[int, list[str]] = {}
    # A copy in the other part of the split keeps a row of its own.
    first_rows: dict[tuple[object, bool], int] = {}
    for row, content in enumerate(_contents(photos)):
        is_test = split is not None and bool(split[row])
        first = first_rows.setdefault((content, is_test), row)
        tags.setdefault(first, []).extend(folders[row][n_enclosing:])
    in_both = [
        names[row]
        for (content, is_test), row in first_rows.items()
        if is_test and (content, False) in first_rows
    ]
    if in_both:
        warn(f"{source}: {len(in_both):,} test photos are training photos too: {listing(in_both)}.")
    copies = [name for row, name in enumerate(names) if row not in tags]
    if copies:
        warn(f"{source}: {len(copies):,} copies give their tags to the first: {listing(copies)}.")
    by_name = {names[row]: own for row, own in tags.items()}
    found = Tags.from_lists(source, by_name, blank_unlabeled=True)
    return replace(found, split=None if split is None else split[list(tags)])


def _class_folders(path: str) -> list[str]:
    *folders, _ = path.split("/")
    return [folder for folder in folders if folder.lower() not in SPLIT_FOLDERS]


def _contents(photos: Mapping[str, Location]) -> list[object]:
    """Values that are equal for equal files. Only files that share a size are read."""
    sizes = [size_of(location) for location in photos.values()]
    counts = Counter(sizes)
    contents: list[object] = []
    for (name, location), size in zip(photos.items(), sizes, strict=True):
        if size and counts[size] > 1:
            with location.open("rb") as stream:
                contents.append(hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
        else:
            contents.append(name)
    return contents
