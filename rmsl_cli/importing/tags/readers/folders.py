"""A folder for each class: a photo's folders are its tags, and may name its part of the split."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.photo_files import Location, size_of
from rmsl_cli.importing.tags.given_split import split_of_parts
from rmsl_cli.importing.tags.part_names import Evidence, Folders, FolderTree, Part, part_mentioned
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import count_shared_start, listing


def read_folders(photos: Mapping[str, Location], source: str) -> Tags:
    """Tags for the photos by name, and the split if some of their folders are its parts."""
    tree = FolderTree(list(photos))
    depths = _part_depths(tree)
    classes_in = {own: _without_part(own, depth, tree) for own, depth in depths.items()}
    _check_parts_are_clear(depths, classes_in, source)
    # A folder that holds every photo of every part, as in train/images/cat, is no class.
    n_enclosing = count_shared_start(classes_in.values())
    classes = [classes_in[own][n_enclosing:] for own in tree.folders]

    part_of: dict[Folders, Part | None] = {
        own: part_mentioned(own[depth]) for own, depth in depths.items() if depth is not None
    }
    labeled = np.array([bool(own) for own in classes])
    if len(set(part_of.values())) > 1 and not labeled.any():
        raise InputError(
            f"{source} has the parts of a split, but no folders that tell its photos apart within "
            "them. Give --tags in place of --tags-from. If the parts are classes, give "
            "--tags-from folders-without-split --allow-labels-in-views."
        )
    _check_any_class(classes, source)
    split = split_of_parts([part_of.get(own) for own in tree.folders], labeled, source)
    return _tags(photos, classes, split, source)


def read_folders_without_split(photos: Mapping[str, Location], source: str) -> Tags:
    """Tags for the photos by name. Every folder is a class, even train/ beside test/."""
    classes = FolderTree(list(photos)).folders
    _check_any_class(classes, source)
    return _tags(photos, classes, None, source)


def _part_depths(tree: FolderTree) -> dict[Folders, int | None]:
    """For each distinct path of folders, which of them is a part of the split."""
    depths = {own: tree.part_depth(own, Evidence.PLACE) for own in dict.fromkeys(tree.folders)}
    in_parts = {own: depth for own, depth in depths.items() if depth is not None}
    n_parts = len({part_mentioned(own[depth]) for own, depth in in_parts.items()})
    holds_folders = any(own[depth + 1 :] for own, depth in in_parts.items())
    has_others = any(own and own not in in_parts for own in depths)
    if n_parts == 1 and has_others and not holds_folders:
        # As in vehicle/train/1.jpg beside animal/cat/2.jpg.
        return dict.fromkeys(depths)
    return depths


def _without_part(folders: Folders, depth: int | None, tree: FolderTree) -> Folders:
    if depth is None:
        return folders
    end = depth + 1
    # Unpacking train.zip often gives train/train/, with nothing else in the outer folder.
    inner = list(tree.inside(folders[:end]))
    if len(inner) == 1 and part_mentioned(inner[0]) == part_mentioned(folders[depth]):
        end += 1
    return folders[:depth] + folders[end:]


def _check_parts_are_clear(
    depths: dict[Folders, int | None], classes_in: dict[Folders, Folders], source: str
) -> None:
    """Stop at a folder that lies in no part and is no class of one, as extra/ beside train/."""
    in_parts = {own: depth for own, depth in depths.items() if depth is not None}
    classes = {name for own in in_parts for name in classes_in[own]}
    strays = {"/".join(own) for own in depths if own not in in_parts and set(own) - classes}
    if in_parts and strays:
        parts = sorted({"/".join(own[: depth + 1]) for own, depth in in_parts.items()})
        raise InputError(
            f"{source}: {listing(parts, 4)} may be parts of a split or classes, since other "
            f"photos lie in {listing(sorted(strays), 4)}. If they are parts, move those photos "
            "into the training part, each in its class's folder if it has one. If every folder "
            "is a class, give --tags-from folders-without-split."
        )


def _check_any_class(classes: list[Folders], source: str) -> None:
    if not any(classes):
        raise InputError(
            f"{source} has no folders that tell its photos apart. Put the photos of each class "
            "into a folder of its name, and give the folder above those."
        )


def _tags(
    photos: Mapping[str, Location], classes: list[Folders], split: Array | None, source: str
) -> Tags:
    """Copies of a photo are one row, under the first one's name."""
    names = list(photos)
    tags: dict[int, list[str]] = {}
    # A copy in the other part of the split keeps a row of its own.
    first_rows: dict[tuple[object, bool], int] = {}
    for row, content in enumerate(_contents(photos)):
        is_test = split is not None and bool(split[row])
        first = first_rows.setdefault((content, is_test), row)
        tags.setdefault(first, []).extend(classes[row])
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
