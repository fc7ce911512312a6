"""Files that name the classes: a name on each line, or a list or a mapping in JSON or YAML."""

from typing import Any

import yaml

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.readers.table_variables import read_names
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.text import tidy

_STRUCTURED = (".json", ".yaml", ".yml")


def is_structured(file: SourceFile) -> bool:
    """Whether a file is JSON, YAML or a Python list."""
    content = file.read_bytes().strip(b"\0\xef\xbb\xbf\xfe\xff \t\r\n")
    return file.suffix in _STRUCTURED or content[:1] + content[-1:] in (b"[]", b"{}")


def read_class_list(file: SourceFile) -> list[str]:
    """The names, in the order of the classes."""
    if not is_structured(file):
        return read_names(file)
    try:
        # JSON and Python's lists are YAML too, but for tabs. This loader makes nothing but text.
        content = yaml.load(file.text().replace("\t", " "), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise _not_a_list(file) from error
    if isinstance(content, dict) and isinstance(content.get("names"), list | dict):
        # As in YOLO's data.yaml.
        content = content["names"]
    names = _by_number(content) if isinstance(content, dict) else content
    if not (names and isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise _not_a_list(file)
    # JSON spells a rare character as two surrogates.
    return [
        tidy(name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")) for name in names
    ]


def _by_number(mapping: dict[str, Any]) -> list[Any]:
    """The names of a mapping from numbers to names or the other way round; else nothing."""
    for pairs in (list(mapping.items()), [(number, name) for name, number in mapping.items()]):
        if all(isinstance(number, str) and number.isdecimal() for number, _ in pairs):
            names = {int(number): name for number, name in pairs}
            if len(names) == len(pairs):
                return [names[number] for number in sorted(names)]
    return []


def _not_a_list(file: SourceFile) -> InputError:
    return InputError(
        f'{file} is no list of class names such as ["cat", "dog"] or {{"0": "cat", "1": "dog"}}. '
        "Save it so, or with one name on each line."
    )
