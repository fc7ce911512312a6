"""NUS-WIDE: lists, concept labels, published features and photos, aligned by line number."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.readers.table_variables import read_names
from rmsl_cli.importing.imported import Imported, ViewSource, labeled_dataset
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.numbers import parse_numbers
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

FEATURES = ("CH", "CORR", "EDH", "WT", "CM55", "BoW")
# The one stray value of the official release, on line 78,373 of Labels_lake_Train.txt.
KNOWN_STRAY = "-1130179"
_LINES_AT_ONCE = 2000
_ADD_LABELS = "Add NUS-WIDE.zip or Groundtruth.zip."


@dataclass(frozen=True)
class _Subset:
    """Train, Test, or with an empty name all images.

    `file` is its image list. Without one it is a label file, and the images have no names.
    """

    name: str
    file: SourceFile
    size: int
    images: list[str]

    def check_length(self, file: SourceFile, n_lines: int) -> None:
        if n_lines != self.size:
            raise InputError(
                f"{file} has {n_lines:,} lines, but {self.file} has {self.size:,}. "
                "They are matched by line number, so download both again."
            )


def _read_list(sources: Sources, name: str) -> _Subset | None:
    file = sources.find(f"{name}Imagelist.txt")
    if file is None:
        return None
    paths = [line.replace("\\", "/").split("/") for line in read_names(file)]
    return _Subset(name, file, len(paths), ["/".join(parts[-2:]) for parts in paths])


def _unlisted(sources: Sources, name: str, concept: str) -> _Subset | None:
    """A part without an image list, whose size one of its label files tells."""
    file = _label_file(sources, concept, name)
    return None if file is None else _Subset(name, file, len(file.text().split()), [])


def _find_parts(sources: Sources, concept: str) -> tuple[list[_Subset], _Subset | None]:
    """The parts to import, and the part of all images if there is one."""
    names = ("Train", "Test", "")
    train, test, whole = (_read_list(sources, name) for name in names)
    if not (train or test or whole):
        train, test, whole = (_unlisted(sources, name, concept) for name in names)
        if _has_features(sources, whole) and not _has_features(sources, train):
            warn("the features are of all images; add ImageList.zip to get the official split.")
            train = test = None
    if train and test:
        return [train, test], whole or _unlisted(sources, "", concept)
    only = whole or train or test
    if only is None:
        raise InputError(f"{sources} holds no Labels_{concept}.txt. {_ADD_LABELS}")
    return [only], whole


def _has_features(sources: Sources, part: _Subset | None) -> bool:
    return part is not None and any(_feature_file(sources, name, part) for name in FEATURES)


def _label_file(sources: Sources, concept: str, part_name: str) -> SourceFile | None:
    ending = f"_{part_name}" if part_name else ""
    return sources.find(f"Labels_{concept}{ending}.txt")


def _flags(file: SourceFile, part: _Subset) -> tuple[Array, list[tuple[int, int]]]:
    """A label file's values, and the row and line of each known stray value."""
    text = file.text()
    values = text.split()
    if set(values) <= {"0", "1"}:
        part.check_length(file, len(values))
        return np.frombuffer("".join(values).encode(), "S1") == b"1", []
    lines = file.lines()
    for line, value in lines:
        if value not in ("0", "1", KNOWN_STRAY):
            raise InputError(f"{file}, line {line}: '{value[:40]}' is not 0 or 1. Correct it.")
    part.check_length(file, len(lines))
    strays = [(row, line) for row, (line, value) in enumerate(lines) if value == KNOWN_STRAY]
    return np.array([value == "1" for _, value in lines]), strays


def _concept_labels(
    sources: Sources, concept: str, parts: list[_Subset], whole: _Subset | None
) -> Array:
    """One concept's labels for all parts. AllLabels makes up for missing files and stray values."""
    whole_file = None if whole is None else _label_file(sources, concept, "")

    def from_all_labels(part: _Subset, rows: Iterable[int]) -> Array:
        assert whole is not None and whole_file is not None
        flags = dict(zip(whole.images, _flags(whole_file, whole)[0].tolist(), strict=True))
        images = [part.images[row] for row in rows]
        if absent := [image for image in images if image not in flags]:
            raise InputError(f"{whole.file} lacks {listing(absent)} of {part.file}.")
        return np.array([flags[image] for image in images])

    columns, damaged = [], []
    for part in parts:
        if file := _label_file(sources, concept, part.name):
            flags, strays = _flags(file, part)
            if strays:
                damaged.append((part, file, flags, strays))
        elif whole and whole.images and whole_file:
            flags = from_all_labels(part, range(part.size))
        else:
            raise InputError(
                f"{sources} holds no labels of '{concept}' for the images of {part.file.basename}. "
                f"{_ADD_LABELS} (A list of photos with 0/1 columns is read by import arrays.)"
            )
        columns.append(flags)
    for part, file, flags, strays in damaged:
        rows = [row for row, _ in strays]
        lines = [line for _, line in strays]
        outcome = f"replaced from {whole_file}"
        if whole is None or whole_file is None or whole_file == file:
            outcome = "taken as not positive"
        elif whole.images:
            flags[rows] = from_all_labels(part, rows)
        else:
            # No list says which line of AllLabels this is, but its total says what is missing.
            n_missing = _flags(whole_file, whole)[0].sum() - np.concatenate(columns).sum()
            flags[rows] = n_missing == len(rows)
        warn(
            f"{file}, line {listing(lines)}: {len(rows)} stray value ({KNOWN_STRAY}) is {outcome}."
        )
    return np.concatenate(columns)


def _concepts(sources: Sources) -> list[str]:
    if (file := sources.find("Concepts81.txt")) and (concepts := read_names(file)):
        return concepts
    labeled = sources.matching(r"Labels_([^/]+?)(?:_Train|_Test)?\.txt")
    if not labeled:
        raise InputError(f"{sources} holds no Labels_<concept>.txt. {_ADD_LABELS}")
    return sorted({match[1] for match, _ in labeled})


def _warn_of_repeats(images: list[str], labels: Array) -> None:
    """A name is <number>_<Flickr id>.jpg, and some Flickr photos were collected twice."""
    rows_of = defaultdict(list)
    for row, image in enumerate(images):
        flickr_id = re.split("[/_]", image)[-1]
        rows_of[flickr_id].append(row)
    if repeats := [rows for rows in rows_of.values() if len(rows) > 1]:
        n_differing = sum((labels[rows] != labels[rows[0]]).any() for rows in repeats)
        pairs = [" = ".join(images[row] for row in rows) for rows in repeats]
        warn(
            f"{len(repeats):,} pair(s) of rows show the same Flickr photo, {n_differing:,} with "
            f"different labels; each keeps its own row: {listing(pairs, 3)}."
        )


def _feature_file(sources: Sources, feature: str, part: _Subset) -> SourceFile | None:
    tag = f"{part.name}_" if part.name else ""
    return sources.find(
        f"BoW_{tag}int.dat" if feature == "BoW" else f"{tag}Normalized_{feature}.dat"
    )


def _feature_blocks(file: SourceFile, part: _Subset, where: str) -> Iterator[Array]:
    """A text matrix, streamed: the largest is 269,648 x 500."""
    n_rows = width = 0
    with file.open() as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace")
        numbered = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        while chunk := dict(islice(numbered, _LINES_AT_ONCE)):
            lines = list(chunk.values())
            width = width or len(lines[0].split())
            block = _plain_numbers(lines, width)
            if block is None:
                # This slower way names the fault.
                rows = _rows_of_width(chunk, width, file)
                block = parse_numbers(rows, list(chunk), f"{file}: {where}", first_row=n_rows)
            n_rows += len(block)
            if n_rows <= part.size:
                yield block.astype(np.float32, copy=False)
    part.check_length(file, n_rows)


def _plain_numbers(lines: list[str], width: int) -> Array | None:
    try:
        block = np.loadtxt(lines, np.float32, comments=None, ndmin=2)
    except ValueError:
        return None
    return block if block.shape[1] == width and np.isfinite(block).all() else None


def _rows_of_width(lines: dict[int, str], width: int, file: SourceFile) -> list[list[str]]:
    rows = []
    for number, line in lines.items():
        row = line.split()
        if len(row) != width:
            raise InputError(f"{file}, line {number} has {len(row)} values, not {width}.")
        rows.append(row)
    return rows


def _feature_view(
    sources: Sources, name: str, parts: list[_Subset], whole: _Subset | None
) -> ViewSource | None:
    """A published feature, from the files of both splits or from the file of all images."""
    files = [(file, part) for part in parts if (file := _feature_file(sources, name, part))]
    rows = None
    if len(files) < len(parts):
        file = None if whole is None else _feature_file(sources, name, whole)
        if whole is None or file is None:
            for lone_file, _ in files:
                warn(f"{lone_file} has no counterpart for the other split, and is left out.")
            return None
        if not whole.images:
            warn(f"{file} is left out: only ImageList.zip can divide it into the two splits.")
            return None
        row_of = {image: row for row, image in enumerate(whole.images)}
        images = [image for part in parts for image in part.images]
        if absent := [image for image in images if image not in row_of]:
            raise InputError(f"{whole.file} lacks {listing(absent)}. Download it again.")
        files = [(file, whole)]
        rows = [row_of[image] for image in images]

    def blocks() -> Iterator[Array]:
        read = (b for file, part in files for b in _feature_blocks(file, part, f"view {name}"))
        if rows is None:
            yield from read
        else:
            yield np.vstack(list(read))[rows]

    return ViewSource(name, blocks, {"from": " + ".join(file.basename for file, _ in files)})


def import_nuswide(sources: Sources) -> Imported:
    """The training images and then the test images, in the order of the official files."""
    concepts = _concepts(sources)
    parts, whole = _find_parts(sources, concepts[0])
    images = [image for part in parts for image in part.images]
    labels = np.column_stack([_concept_labels(sources, name, parts, whole) for name in concepts])
    _warn_of_repeats(images, labels)
    split = np.repeat([0, 1], [part.size for part in parts]) if len(parts) == 2 else None
    views = [view for name in FEATURES if (view := _feature_view(sources, name, parts, whole))]
    imported = Imported(labeled_dataset(sources, labels, concepts, split, images or None), views)
    origin = listing([part.file for part in parts]) if images else "the label files, without names"
    imported.notes.append(f"images from {origin}")
    imported.notes.append(f"published features: {listing([view.name for view in views]) or 'none'}")
    imported.dataset.official = ("NUS-WIDE", 269_648)
    imported.compare_with("NUS-WIDE", train=161_789, test=107_859, classes=81)
    photos = sources.photos()
    if images:
        places = match_photos(images, [photo.origin for photo in photos], str(sources))
        imported.attach([None if place is None else photos[place] for place in places])
    elif not views:
        raise InputError(
            f"{sources} holds labels, but neither features nor a list to find photos by. "
            "Add the folder Low_Level_Features, or ImageList.zip and the photos."
        )
    elif photos:
        warn(f"{len(photos):,} photos are not used: add ImageList.zip, which says whose they are.")
    return imported
