"""A command's arguments: the placeholders in them, and the files that they name."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from rmsl_cli.files import file_stamp
from rmsl_cli.runner.code_hash import imported_names
from rmsl_cli.runner.folder_files import is_environment

# The runner fills these. Every other placeholder is a parameter of the method.
FILLED_BY_RUNNER = ("data", "split", "scores", "seed")
# {name} is a placeholder, and {{name}} stands for the text {name}. Other braces are plain text.
_PLACEHOLDER = re.compile(r"\{(?P<text>\{[A-Za-z_]\w*\})\}|\{(?P<name>[A-Za-z_]\w*)\}")


def placeholders(run: Iterable[str]) -> list[str]:
    """The names in braces, each once."""
    names = (match["name"] for argument in run for match in _PLACEHOLDER.finditer(argument))
    return list(dict.fromkeys(name for name in names if name))


def filled(run: Iterable[str], values: Mapping[str, Any]) -> list[str]:
    """The arguments with these values in their placeholders. Other placeholders stay."""

    def replacement(match: re.Match[str]) -> str:
        if match["text"]:
            return match["text"]
        if match["name"] in values:
            return as_argument(values[match["name"]])
        return match[0]

    return [_PLACEHOLDER.sub(replacement, argument) for argument in run]


def as_argument(value: Any) -> str:
    """A value as a config spells it. A list is joined by commas."""
    if isinstance(value, list | tuple):
        return ",".join(as_argument(part) for part in value)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def named_files(arguments: list[str], folder: Path) -> dict[str, Path]:
    """The files that the arguments name, and the modules beside them that Python scripts import.

    Each is listed under its path as seen from `folder`, where the command runs.
    """
    # A file may be a whole argument, or follow an option as in --config=small.yaml.
    texts = [*arguments, *(argument.partition("=")[2] for argument in arguments)]
    files = [Path(text) for text in texts if os.path.isfile(folder / text)]
    # An interpreter is left out, as the versions of our own libraries are.
    files = [file for file in files if not any(map(is_environment, (folder / file).parents[:2]))]

    imported: list[Path] = []
    for script in files:
        if script.suffix == ".py":
            imported += _local_modules(script.stem, script.parent, folder)
    for option, module in pairwise(arguments):
        if option == "-m" and re.fullmatch(r"[\w.]+", module):
            imported += _local_modules(f"{module}.__main__", Path(), folder)
    return {file.as_posix(): folder / file for file in (*files, *imported)}


def _local_modules(first: str, root: Path, folder: Path) -> list[Path]:
    """The files below `root` that Python reads for one module and for all that it imports."""
    found: list[Path] = []
    waiting = [first]
    while waiting:
        for file, package in _files_of_module(waiting.pop()):
            path = folder / root / file
            if root / file not in found and os.path.isfile(path):
                found.append(root / file)
                waiting += _imports(path, package, file_stamp(path))
    return found


def _files_of_module(name: str) -> Iterator[tuple[Path, str]]:
    """Where each part of a dotted name may lie, and the package that it would then be in."""
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        *above, last = parts[:depth]
        yield Path(*above, f"{last}.py"), ".".join(above)
        yield Path(*above, last, "__init__.py"), ".".join(parts[:depth])


@lru_cache(maxsize=1024)
def _imports(file: Path, package: str, _stamp: tuple[int, ...]) -> list[str]:
    try:
        return list(imported_names(ast.parse(file.read_bytes()), package))
    except (SyntaxError, ValueError, ImportError):
        # The script may be for another version of Python. If it is broken, its run will say so.
        return []
