"""Pascal VOC: an XML file of objects for each photo, and the lists in ImageSets/Main."""

import os
import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from rmsl_cli.errors import InputError
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.part_names import part_named
from rmsl_cli.importing.tags.readers.objects import MarkedObject, is_set, tags_of_objects
from rmsl_cli.importing.tags.readers.split_lists import ListedRows
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import tidy

_LISTS_FOLDER = "ImageSets/Main"
_CLASS_LIST = re.compile(r"(?P<name>.+)_(train|val|trainval|test)\.txt")
# A line of a class's list has a photo, and 1 (present), -1 (absent) or 0 (only difficult objects).
_CLASS_LINE = re.compile(r"(?P<photo>.+?)\s+(?P<mark>1|-1|0)")


def voc_objects(root: Element, file: SourceFile) -> list[MarkedObject]:
    """The objects of one photo's XML file."""
    if root.tag != "annotation":
        raise InputError(
            f"{file} starts with <{root.tag}>, and a VOC file with <annotation>. "
            "Move it away, or export the labels as Pascal VOC."
        )
    objects = []
    for number, each in enumerate(root.findall("object"), 1):
        name = tidy(each.findtext("name", ""))
        if not name:
            raise InputError(f"{file}: object {number} has no <name>. Give it one.")
        objects.append(MarkedObject(name, is_set(each.findtext("difficult"))))
    return objects


def with_voc_split(tags: Tags, files: list[SourceFile], others: list[SourceFile]) -> Tags:
    """The tags of some XML files, with the split in ImageSets/Main beside their folder.

    `others` are the files that were found with them, which covers the lists in an archive.
    """
    rows_by_root = defaultdict(list)
    for row, file in enumerate(files):
        rows_by_root[_root_of(file)].append(row)
    found = defaultdict(list)
    for file in others:
        if file.suffix == ".txt":
            found[_folder_of(file)].append(file)
    lists = ListedRows(tags)
    for root, rows in rows_by_root.items():
        main = root / _LISTS_FOLDER
        encoding = files[0].encoding
        texts = found[main] or [SourceFile.at(path, encoding) for path in _texts_in(main)]
        lists.add(filter(_is_part_list, texts), rows)
    return lists.applied()


def _root_of(file: SourceFile) -> Path:
    """The folder that would hold ImageSets. Annotations may have folders within it."""
    own = _folder_of(file)
    named = (folder for folder in [own, *own.parents] if folder.name.lower() == "annotations")
    return next(named, own).parent


def _folder_of(file: SourceFile) -> Path:
    """Its folder, spelt so that the one above can be named even for `--tags .`."""
    folder = Path(file.origin).parent
    return Path(os.path.abspath(folder)) if folder.name in ("", "..") else folder


def _texts_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.txt") if not path.name.startswith("."))


def _is_part_list(file: SourceFile) -> bool:
    # VOC has a class named train, so train_val.txt is that class's list and no part's.
    return part_named(Path(file.basename).stem) is not None


def class_lists_in(folder: Path) -> list[Path]:
    """The lists such as cat_train.txt, if the folder is ImageSets or ImageSets/Main."""
    main = folder if folder.resolve().name == "Main" else folder / "Main"
    return [path for path in _texts_in(main) if _CLASS_LIST.fullmatch(path.name)]


def read_class_lists(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags and the split in ImageSets/Main, which need no XML files."""
    paths = class_lists_in(folder)
    objects: dict[str, list[MarkedObject]] = defaultdict(list)
    for path in paths:
        name = tidy(path.stem.rpartition("_")[0])
        marks = marks_in(SourceFile.at(path, options.encoding))
        # The lists of a test part whose labels are withheld have 0 on every line.
        if set(marks.values()) == {"0"}:
            continue
        for photo, mark in marks.items():
            own = objects[photo]
            if mark != "-1":
                own.append(MarkedObject(name, is_difficult=mark == "0"))
    tags = tags_of_objects(str(folder), dict(sorted(objects.items())), options)
    lists = ListedRows(tags.with_note(f"{len(paths):,} of VOC's lists of a class"))
    texts = (SourceFile.at(path, options.encoding) for path in _texts_in(paths[0].parent))
    lists.add(filter(_is_part_list, texts), range(len(tags.images)))
    return lists.applied()


def marks_in(file: SourceFile) -> dict[str, str]:
    """Each photo's mark in the list of a class."""
    marks = {}
    for line, text in file.lines():
        match = _CLASS_LINE.fullmatch(text)
        if not match:
            raise InputError(
                f"{file}, line {line}: '{text[:60]}' is not a photo and 1, -1 or 0, as in "
                "000005 -1. Correct it."
            )
        marks[match["photo"]] = match["mark"]
    return marks
