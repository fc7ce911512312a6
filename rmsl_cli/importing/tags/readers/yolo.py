"""YOLO's text files: a line for each object, with its class's number and its place."""

import math
import re
from pathlib import Path

import yaml

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.objects import MarkedObject
from rmsl_cli.importing.tags.readers.yolo_scores import BOX_NUMBERS, YoloLine, sure_lines
from rmsl_cli.utils.text import listing, tidy

# In the order in which they are looked for: LabelImg's, Darknet's and Ultralytics'.
_NAME_FILES = ("classes.txt", "*.names", "*.yaml", "*.yml")
_FOLDERS_ABOVE = 2


def yolo_objects(
    files: list[SourceFile], names: dict[int, str], origin: str, options: TableOptions
) -> list[list[MarkedObject]]:
    """The objects of each file. `origin` is the file that gave the classes' `names`."""
    lines = [line for file in files for line in _lines(file)]
    for line in lines:
        if names and line.class_number not in names:
            raise InputError(
                f"{line.where}: {origin} has no name for class {line.class_number}. Add it."
            )
    objects: dict[SourceFile, list[MarkedObject]] = {file: [] for file in files}
    for line in sure_lines(lines, options):
        name = names.get(line.class_number, str(line.class_number))
        objects[line.file].append(MarkedObject(name))
    return list(objects.values())


def _lines(file: SourceFile) -> list[YoloLine]:
    lines = []
    for line, text in file.lines():
        numbers = _class_and_place(text)
        if numbers is None:
            raise InputError(
                f"{file}, line {line}: '{text[:60]}' is not a class number and a box, as in "
                "0 0.5 0.5 0.2 0.3. Correct it, or move the file away if it labels no photo."
            )
        lines.append(YoloLine.of(file, line, numbers))
    return lines


def _class_and_place(line: str) -> list[float] | None:
    try:
        numbers = [float(cell) for cell in line.split()]
    except ValueError:
        return None
    if len(numbers) <= BOX_NUMBERS or not math.isfinite(sum(numbers)):
        return None
    starts_with_class = numbers[0] >= 0 and numbers[0].is_integer()
    return numbers if starts_with_class else None


def class_names(folder: Path, options: TableOptions) -> tuple[dict[int, str], str]:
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
