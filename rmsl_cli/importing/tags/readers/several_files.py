"""Tags in several files, whose names give the split: instances_train2017.json and the like."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.importing.formats import read_table_file
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.roles.decide import decide_roles, first_roles
from rmsl_cli.importing.tables.table import TableOptions, TypedTable
from rmsl_cli.importing.tags.given_split import split_of_parts
from rmsl_cli.importing.tags.part_names import Part, part_named, parts_of_files
from rmsl_cli.importing.tags.tag_table import read_tag_rows
from rmsl_cli.importing.tags.tag_vocabulary import tag_key
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.limits import check_labels

# What a test file has in the place of a label that is withheld.
_WITHHELD = {"-1", "-1.0", "()", "('-1',)"}


def read_named_files(paths: list[Path], options: TableOptions, blank_unlabeled: bool) -> Tags:
    """The tags of the files that a repeated --tags names."""
    for path in paths:
        if not path.is_file():
            raise InputError(
                f"the tags file {path} is {'a folder' if path.is_dir() else 'missing'}. Give "
                "--tags once for each file, or once for one folder that holds all the label files."
            )
    by_place = {os.path.abspath(path): path for path in paths}
    above = os.path.commonpath([os.path.dirname(place) for place in by_place])
    files = [
        SourceFile(Path(place).relative_to(above).as_posix(), str(path), str(path))
        for place, path in by_place.items()
    ]
    source = " and ".join(map(str, files))
    tags = read_several(source, files, options, blank_unlabeled)
    options.check_applied(source)
    return tags


def read_several(
    source: str,
    files: Sequence[SourceFile],
    options: TableOptions,
    blank_unlabeled: bool = False,
    hold_photos: bool = False,
) -> Tags:
    """The tags of all the files, in their order.

    With `hold_photos`, each photo is named after its file, as `find_photos` names it.
    """
    stems = [str(PurePosixPath(file.name).with_suffix("")) for file in files]
    parts = parts_of_files(stems)
    reader = _FileReader(options, blank_unlabeled)
    # Only the training files can show which columns a test file leaves empty.
    training_first = sorted(range(len(files)), key=lambda place: parts[place] == "test")
    read = {place: reader.read(files[place], parts[place]) for place in training_first}
    each = [read[place] for place in range(len(files))]
    if hold_photos:
        each = [_in_folder(tags, stem) for tags, stem in zip(each, stems, strict=True)]
    else:
        each = _with_namesakes_apart(each, stems)
    if not any(tags.classes for tags in each):
        raise InputError(f"{source} holds no tags. Give files in which some photos have them.")
    if len(each) == 1:
        return replace(each[0], source=source)

    joined = _joined(source, each)
    row_parts = [part for tags, own in zip(each, parts, strict=True) for part in _parts(tags, own)]
    is_test = np.array([part == "test" for part in row_parts])
    if not joined.labels[is_test].any():
        joined = joined.only_labeled(~is_test)
    return replace(joined, split=split_of_parts(row_parts, joined.labeled, source))


class _FileReader:
    """Reads one file after another, and remembers the columns that they had."""

    def __init__(self, options: TableOptions, blank_unlabeled: bool) -> None:
        self._options = options
        self._blank_unlabeled = blank_unlabeled
        self._headings: set[str] = set()
        self._tag_headings: set[str] = set()
        self._has_class_like_withheld = False

    def read(self, file: SourceFile, part: Part | None) -> Tags:
        content = read_table_file(file.read_bytes(), str(file), self._options)
        if isinstance(content, Tags):
            return content.without_blanks() if self._blank_unlabeled else content
        withholds_tags = part == "test" and self._withholds_tags(content)
        if withholds_tags and (unlabeled := self._photos_only(content)):
            return unlabeled
        roles = decide_roles(content, self._options)
        self._headings.update(column.name for column in content.columns)
        self._tag_headings.update(column.name for column in roles.tag_columns())
        rows = read_tag_rows(roles, self._options)
        tags = Tags.from_rows(rows, self._blank_unlabeled, reading=str(roles))
        self._has_class_like_withheld |= not _WITHHELD.isdisjoint(tags.classes)
        return tags

    def _withholds_tags(self, table: TypedTable) -> bool:
        """Whether it is like the earlier tables, but that its tags are absent, blank or -1."""
        if not all(column.name in self._headings for column in table.columns):
            return False
        places = [column.place for column in table.columns if column.name in self._tag_headings]
        no_tag = {""} if self._has_class_like_withheld else {"", *_WITHHELD}
        cells = (row[place] for _, row in table.rows() for place in places if place < len(row))
        return all(str(cell) in no_tag for cell in cells)

    def _photos_only(self, table: TypedTable) -> Tags | None:
        columns = first_roles(table, self._options, among_arrays=False).columns("photo")
        if not columns:
            return None
        place = columns[0].place
        photos = (str(row[place]).replace("\\", "/") for _, row in table.rows() if row[place:])
        return Tags.unlabeled(table.source, list(dict.fromkeys(photos)))


def _in_folder(tags: Tags, folder: str) -> Tags:
    return replace(tags, images=[f"{folder}/{image}" for image in tags.images])


def _with_namesakes_apart(each: list[Tags], stems: list[str]) -> list[Tags]:
    """Where several files name 1.jpg, each means the one in its own folder, or in its part's."""
    counts = Counter(image for tags in each for image in set(tags.images))
    named_by: dict[str, str] = {}
    apart = []
    for tags, stem in zip(each, stems, strict=True):
        *folders, name = stem.split("/")
        folder = "/".join([*folders, *filter(part_named, name.replace("-", "_").split("_"))])
        images = [f"{folder}/{own}" if folder and counts[own] > 1 else own for own in tags.images]
        for image in images:
            if named_by.setdefault(image, tags.source) != tags.source:
                raise InputError(
                    f"{named_by[image]} and {tags.source} both label {image}. Keep each photo "
                    "in one file, or move away the file that is not meant."
                )
        apart.append(replace(tags, images=images))
    return apart


def _parts(tags: Tags, part_of_file: Part | None) -> list[Part | None]:
    """Each row's part. A split within a file overrules the file's name."""
    if tags.split is None:
        return [part_of_file] * len(tags.images)
    return ["test" if is_test else "train" for is_test in tags.split]


def _joined(source: str, each: list[Tags]) -> Tags:
    """One file's rows below another's, with the classes of them all."""
    spellings: dict[str, str] = {}
    for tags in each:
        for name in tags.classes:
            spellings.setdefault(tag_key(name), name)
    column_of = {key: place for place, key in enumerate(spellings)}
    images = [image for tags in each for image in tags.images]
    check_labels(len(images), len(spellings), source, itemsize=2)
    labels = np.zeros((len(images), len(spellings)), bool)
    known = np.ones(labels.shape, bool)
    start = 0
    for tags in each:
        rows = slice(start, start + len(tags.images))
        for place, name in enumerate(tags.classes):
            labels[rows, column_of[tag_key(name)]] |= tags.labels[:, place]
        if tags.known is not None:
            known[rows] = not tags.lists_verdicts
            known[rows, [column_of[tag_key(name)] for name in tags.classes]] = tags.known
        start = rows.stop
    return Tags(
        source,
        images,
        lines=[0] * len(images),
        classes=list(spellings.values()),
        labels=labels,
        labeled=np.concatenate([tags.labeled for tags in each]),
        split=None,
        known=None if known.all() else known,
        reading="\n".join(_readings(each)),
    )


def _readings(each: list[Tags]) -> list[str]:
    """How the files were understood. Of those that were understood alike, the first is shown."""
    first_of: dict[str, str] = {}
    for tags in each:
        first_of.setdefault(tags.reading.replace(tags.source, ""), tags.reading)
    return list(filter(None, first_of.values()))
