"""A plan as YAML, for its file and for the messages that show it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.plan import OPTION_KEYS, Plan, Reference, SplitLists, Unclear
from rmsl_cli.importing.arrays.variables import ReadOptions

# These keys have a line for each view.
_SECTIONS = ("views", "ids", "class_vectors")
_KEY_OF_OPTION = {key.replace("_", "-"): key for key in OPTION_KEYS} | {
    "split": "split_column",
    "labels": "labels",
    "classes": "classes",
    "views": "views",
}
_OPTION = re.compile(rf"--({'|'.join(_KEY_OF_OPTION)})(?![\w-])")


def as_yaml(plan: Plan, folder: Path, remarks: Mapping[str, str] | None = None) -> str:
    """The section `arrays` of a plan that will lie in `folder`."""

    def line(indent: str, key: str, value: Any, dotted_key: str) -> str:
        entry = {key: _plain(value, folder)}
        text = yaml.safe_dump(
            entry, default_flow_style=True, sort_keys=False, allow_unicode=True, width=10**6
        )
        text = text.strip()[1:-1]
        # PyYAML quotes any colon within braces, although it reads FILE:NAME without quotes.
        text = re.sub(r"(?<=[ \[])'([\w./][\w./-]*:[\w./-]+)'(?=[,\]}]|$)", _unquoted, text)
        remark = (remarks or {}).get(dotted_key)
        return f"{indent}{text}  # <-- {remark}" if remark else f"{indent}{text}"

    lines = ["arrays:"]
    keys = ["views", "labels", "classes", "split", "ids", "labeled", "class_vectors", "folds"]
    for key in keys:
        value = getattr(plan, key)
        if value and key in _SECTIONS:
            lines.append(f"  {key}:")
            lines += [line("    ", name, each, f"{key}.{name}") for name, each in value.items()]
        elif value:
            lines.append(line("  ", key, value, key))
    for key, name in OPTION_KEYS.items():
        if getattr(plan.options, name) != getattr(ReadOptions(), name):
            lines.append(line("  ", key, getattr(plan.options, name), key))
    return "\n".join(lines) + "\n"


def _unquoted(match: re.Match[str]) -> str:
    return match[1] if isinstance(yaml.safe_load(match[1]), str) else match[0]


def _plain(value: Any, folder: Path) -> Any:
    if isinstance(value, Reference):
        return str(value._replace(file=_path_from(folder, value.file)))
    if isinstance(value, SplitLists):
        lists = {part: each[0] if len(each) == 1 else each for part, each in value.parts.items()}
        rest = {"first_row": value.first_row, "rest": value.rest}
        return _plain(lists | {key: each for key, each in rest.items() if each is not None}, folder)
    if isinstance(value, dict):
        if None in value:
            return _plain(value[None], folder)
        return {key: _plain(each, folder) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, folder) for each in value]
    return value


def _path_from(folder: Path, file: str) -> str:
    """A file's path from a folder. An absolute path to somewhere else stays as it is."""
    absolute, start = Path(os.path.abspath(file)), os.path.abspath(folder)
    if absolute.is_relative_to(start) and ".." not in Path(file).parts:
        return absolute.relative_to(start).as_posix()
    if os.path.isabs(file):
        return Path(file).as_posix()
    # From a linked folder, .. leads up from where the link points.
    real = os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
    return Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()


@contextmanager
def showing_guess() -> Iterator[None]:
    """For an import: where the files are unclear, show the plan with the line to edit."""
    try:
        yield
    except Unclear as unclear:
        raise InputError(
            f"{unclear}\nSave this as mine.yaml in the working folder, check the marked line, and "
            "use mine.yaml as the dataset or as the source of an import:\n\n"
            + as_yaml(unclear.plan, Path(), unclear.remarks)
        ) from unclear


@contextmanager
def showing_plan(path: Path) -> Iterator[None]:
    """For a plan's file: name it in an error, and speak of its keys and not of options."""
    try:
        yield
    except InputError as error:
        message = _in_keys(str(error))
        if not message.startswith(str(path)):
            message = f"{path}: {message}"
        if isinstance(error, Unclear):
            message += "\nMake the plan read as follows, and check the marked line:\n\n"
            message += as_yaml(error.plan, path.parent, error.remarks)
        raise InputError(message) from error


def _in_keys(message: str) -> str:
    """The readers of files name options, such as --header no, which is `header: no` in a plan."""

    def key(match: re.Match[str]) -> str:
        name = _KEY_OF_OPTION[match[1]]
        is_flag = getattr(ReadOptions(), OPTION_KEYS.get(name, name)) is False
        return f"{name}: true" if is_flag else f"{name}:"

    return re.sub(r":(?=[.,;)]( |$)|\))", "", _OPTION.sub(key, message))
