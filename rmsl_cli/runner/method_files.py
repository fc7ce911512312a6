"""The files and folders that a cell's method reads, beside the dataset."""

import os
from collections.abc import Iterator
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.command.arguments import filled, named_files
from rmsl_cli.runner.external import scores_path


def files_read_by(cell: Cell) -> dict[str, Path]:
    """What a method may read, each under a name that stays the same if they all move."""
    if cell.code.is_external:
        return {"scores": scores_path(cell)}
    if cell.code.is_command:
        return command_files(cell)
    paths = {f"/{number}": path.absolute() for number, path in enumerate(parameter_files(cell))}
    if user_code := cell.code.user_code:
        for path in user_code.data_files:
            paths[os.path.relpath(path, user_code.file.parent)] = path
    return paths


def command_files(cell: Cell) -> dict[str, Path]:
    """What a command's `run` and `files` name, by their paths as seen from its folder."""
    params, folder = dict(cell.params), cell.code.folder or Path.cwd()
    arguments = filled(params["run"], params | {"seed": cell.protocol.seed})
    paths = named_files(arguments, folder)
    for name in params["files"]:
        if not (folder / name).exists():
            raise InputError(
                f"the files of {cell.method} name {name}, which is not in {folder}. "
                "Correct the name, or take it out."
            )
        paths[name] = folder / name
    return paths


def parameter_files(cell: Cell) -> list[Path]:
    """What the parameters of a user's class or of a scikit-learn estimator name."""
    if not cell.code.digest:
        return []
    named = list(_paths_in(tuple(value for _, value in cell.params)))
    if cell.code.user_code:
        return [path for path in named if path.is_file() or path.is_dir()]
    # A folder that scikit-learn is given is a cache, which it writes to.
    return [path for path in named if path.is_file()]


def _paths_in(value: object) -> Iterator[Path]:
    if isinstance(value, tuple):
        for part in value:
            yield from _paths_in(part)
    # A lone slash is a separator, not the whole file system.
    elif isinstance(value, str) and value.strip("/\\"):
        path = os.path.expanduser(value)
        if os.path.exists(path):
            yield Path(path)
