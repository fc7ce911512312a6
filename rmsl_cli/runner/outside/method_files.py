"""The files and folders that a cell's method reads, beside the dataset."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.outside.command.arguments import filled
from rmsl_cli.runner.outside.folder_files import MOST_FILES, files_under, is_code
from rmsl_cli.runner.outside.mentions import Mentions
from rmsl_cli.runner.outside.user_code import UserCode

# What a shell or a cluster writes beside a program.
_LOG_SUFFIXES = (".log", ".out", ".err")


def home_of(cell: Cell) -> Path | None:
    """The folder of a program or of a user's class; None for any other method."""
    if cell.code.user_code:
        return cell.code.user_code.file.parent
    return (cell.code.folder or Path.cwd()) if cell.code.is_command else None


def has_own_folder(cell: Cell) -> bool:
    """False for a program without a config, which runs among whatever the working folder holds."""
    return cell.code.user_code is not None or cell.code.file is not None


def command_arguments(cell: Cell) -> tuple[str, ...]:
    """A command's `run`, with all but the paths of its three files filled in."""
    params = dict(cell.params)
    return tuple(filled(params["run"], params | {"seed": cell.protocol.seed}))


def listed_files(cell: Cell, folder: Path) -> dict[str, Path]:
    """What a command's `files` lists."""
    names = dict(cell.params)["files"]
    for name in names:
        if not (folder / name).exists():
            raise InputError(
                f"the files of {cell.method} name {name}, which is not in {folder}. "
                "Correct the name, or take it out."
            )
    return {name: folder / name for name in names}


def used_by_command(arguments: tuple[str, ...], folder: Path, is_own: bool) -> dict[str, Path]:
    """What a command's arguments name, and all that those files name in turn."""
    mentions = Mentions(folder, whole_subfolders=is_own)
    mentions.follow_arguments(arguments)
    return mentions.found


def beside_command(folder: Path, is_own: bool) -> list[Path]:
    """What a program may read without naming it: its folder, less the other methods there.

    Of the working folder, only the code at the top counts.
    """
    if not is_own:
        return [file for file in files_under(folder, enter=lambda _: False) if is_code(file)]
    # Every config in this folder is a method's, and a module of the same name is its class.
    configs = list(folder.glob("*.yaml"))
    of_methods = {*configs, *(each.with_suffix(".py") for each in configs if not _is_program(each))}
    return [
        file
        for file in islice(files_under(folder, with_private=True), MOST_FILES + 1)
        if file not in of_methods and file.suffix not in _LOG_SUFFIXES
    ]


def _is_program(config: Path) -> bool:
    return re.search(rb"method\W+command", config.read_bytes()) is not None


def used_by_class(code: UserCode, texts: tuple[str, ...]) -> dict[str, Path]:
    """The data files that a class's modules or the `texts` of its parameters name."""
    folder = code.file.parent
    mentions = Mentions(folder, whole_subfolders=True)
    for file, _ in code.sources.values():
        mentions.follow_module(file, texts)
    # Modules are in the key already, and a library's data lies outside the config folder.
    used = {
        name: path
        for name, path in mentions.found.items()
        if path.suffix != ".py" and not name.startswith("../..")
    }
    # These are listed only if the class loads modules by name, and it may load any of them.
    modules = (file for file in code.data_files if file.suffix == ".py")
    return used | {Path(os.path.relpath(file, folder)).as_posix(): file for file in modules}


def parameter_texts(cell: Cell) -> tuple[str, ...]:
    """Every text among the values of a cell's parameters."""
    return tuple(_texts_in(tuple(value for _, value in cell.params)))


def parameter_files(cell: Cell) -> list[Path]:
    """What the parameters of a user's class or of a scikit-learn estimator name."""
    if not cell.code.digest:
        return []
    # A lone slash is a separator, not the whole file system.
    named = [os.path.expanduser(text) for text in parameter_texts(cell) if text.strip("/\\")]
    # A folder that scikit-learn is given is a cache, which it writes to.
    takes_folders = cell.code.user_code is not None
    return [Path(p) for p in named if os.path.isfile(p) or (takes_folders and os.path.isdir(p))]


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, tuple):
        for part in value:
            yield from _texts_in(part)
    elif isinstance(value, str):
        yield value
