"""A label file for each photo, as YOLO and Pascal VOC have. A photo has its objects' classes."""

import math
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

import yaml

from rmsl_cli.data.given_split import split_by_folders
from rmsl_cli.data.importers.source_files import Sources
from rmsl_cli.data.importers.stored_file import SourceFile
from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.data.readers.safe_xml import parse_xml
from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import listing, tidy
from rmsl_cli.errors import InputError, warn

# In the order in which they are looked for: LabelImg's, Darknet's and Ultralytics'.
_NAME_FILES = ("classes.txt", "*.names", "*.yaml", "*.yml")
_FOLDERS_ABOVE = 2
_OTHER_TEXT_FILE = re.compile(r"(classes|train|val|valid|test|readme.*|licen[cs]e.*)\.txt", re.I)
# A line has a class and four coordinates, and a detector adds its confidence. A polygon has more.
_BOX_NUMBERS = 5
_SCORED_BOX_NUMBERS = 6


def read_label_files(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags in a folder of VOC's .xml files, or else of YOLO's .txt files, at any depth.

    A file without objects says that its photo shows none, so `blank_unlabeled` changes nothing.
    """
    with Sources([folder], encoding=options.encoding) as sources:
        if files := [file for file in sources.files if file.suffix == ".xml"]:
            lists = [_voc_objects(file) for file in files]
            note = f"{len(files):,} VOC files"
        else:
            texts = (file for file in sources.files if file.suffix == ".txt")
            files = [file for file in texts if not _OTHER_TEXT_FILE.fullmatch(file.basename)]
            if not files:
                raise InputError(
                    f"{folder} holds no label file of YOLO (.txt) or VOC (.xml). Name their "
                    "folder or a tags file; for a folder for each class, see --tags-from."
                )
            names, origin = _class_names(folder, options)
            lists = [_yolo_objects(file, names, origin, options) for file in files]
            note = f"{len(files):,} YOLO files, with class names from {origin}"
        labelling = set(files)
        others = (file.name for file in sources.files if file not in labelling)
        unread = [name for name in others if not FILE_SUFFIX.search(name)]
    if unread:
        note += f"; not read as labels: {listing(unread, 5)}"
    by_photo = dict(zip(map(_photo_of, files), lists, strict=True))
    if len(by_photo) < len(files):
        raise InputError(f"{folder} holds two label files for one photo. Name one folder of them.")
    tags = Tags.from_lists(str(folder), by_photo)
    split = split_by_folders(tags.images, str(folder))
    return replace(tags, split=split, reading=f"{folder}: {note}")


def _photo_of(file: SourceFile) -> str:
    """The photo's path without a suffix. YOLO keeps labels/ beside images/."""
    path = PurePosixPath(file.name)
    folders = ["images" if folder == "labels" else folder for folder in path.parent.parts]
    return "/".join([*folders, path.stem])


def _voc_objects(file: SourceFile) -> list[str]:
    root = parse_xml(file.text(), str(file))
    if root.tag != "annotation":
        raise InputError(
            f"{file} starts with <{root.tag}>, and a VOC file with <annotation>. "
            "Move it away, or export the labels as Pascal VOC."
        )
    names = [tidy(each.findtext("name", "")) for each in root.findall("object")]
    if "" in names:
        raise InputError(f"{file}: object {names.index('') + 1} has no <name>. Give it one.")
    return names


def _yolo_objects(
    file: SourceFile, names: dict[int, str], origin: str, options: TableOptions
) -> list[str]:
    tags = []
    for line, text in file.lines():
        where = f"{file}, line {line}"
        numbers = _class_and_box(text)
        if numbers is None:
            raise InputError(
                f"{where}: '{text[:60]}' is not a class number and a box, as in "
                "0 0.5 0.5 0.2 0.3. Correct it, or move the file away if it labels no photo."
            )
        number = int(numbers[0])
        if names and number not in names:
            raise InputError(f"{where}: {origin} has no name for class {number}. Add it.")
        if len(numbers) != _SCORED_BOX_NUMBERS or options.is_sure_enough(numbers[-1], where):
            tags.append(names.get(number, str(number)))
    return tags


def _class_and_box(line: str) -> list[float] | None:
    try:
        numbers = [float(cell) for cell in line.split()]
    except ValueError:
        return None
    if len(numbers) < _BOX_NUMBERS or not math.isfinite(sum(numbers)):
        return None
    starts_with_class = numbers[0] >= 0 and numbers[0].is_integer()
    return numbers if starts_with_class else None


def _class_names(folder: Path, options: TableOptions) -> tuple[dict[int, str], str]:
    """The names by number, and their file: the nearest in the folder or just above it."""
    for place in [folder, *folder.resolve().parents[:_FOLDERS_ABOVE]]:
        paths = [path for pattern in _NAME_FILES for path in sorted(place.glob(pattern))]
        for path in paths:
            file = SourceFile.at(path, options.encoding)
            if file.suffix in (".yaml", ".yml"):
                names = _names_in_yaml(file)
            else:
                names = dict(enumerate(name for _, name in file.lines()))
            if names:
                return names, str(path)
    warn(
        f"{folder}: the classes are numbers, since it has none of {listing(_NAME_FILES)}. "
        "To name them, add classes.txt with one name on each line."
    )
    return {}, "their numbers"


def _names_in_yaml(file: SourceFile) -> dict[int, str]:
    text = file.text()
    if not re.search(r"^names\s*:", text, re.MULTILINE):
        return {}
    try:
        # This loader keeps every name as text, where the usual one makes False of "no".
        given = yaml.load(text, yaml.BaseLoader)["names"]
        pairs = enumerate(given) if isinstance(given, list) else given.items()
        return {int(number): tidy(name) for number, name in pairs}
    except (yaml.YAMLError, RecursionError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            f"{file}: its names cannot be read. Write them as names: [cat, dog], "
            "or put a classes.txt beside the label files."
        ) from None
