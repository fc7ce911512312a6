"""The hashes of a method's files, which go into its cells' keys.

The files that a method names are hashed one by one, and a pack takes them along. It may read others
in its folder too, so those are hashed as well, all into one. A pack keeps just that hash.
"""

import os
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from rmsl_cli.errors import warn
from rmsl_cli.report.files.pack_manifest import read_manifest
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.outside import method_files
from rmsl_cli.runner.outside.external import scores_path
from rmsl_cli.runner.outside.folder_files import MOST_FILES, files_under, is_code
from rmsl_cli.runner.outside.mentions import named_by_arguments
from rmsl_cli.runner.outside.user_code import UserCode
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.files import Stamps, digest, file_digest, file_stamp

# A folder is known by its files' stamps, if their content is more than this.
_FOLDER_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Input:
    """A file or a folder that a method may read: a hash of its content, and its files' stamps."""

    path: Path
    content: str
    stamps: Stamps

    @property
    def files(self) -> list[Path]:
        return [file for file, _ in self.stamps]


class Watcher:
    """Finds and hashes methods' files, each once. What a program wrote itself is left out."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._input = cache(self._read_input)
        self._beside = cache(self._read_beside)
        self._used_by_command = cache(method_files.used_by_command)
        self._used_by_class = cache(method_files.used_by_class)

    def used(self, cell: Cell) -> dict[str, Input]:
        """What a method names, each under a name that stays the same if they all move."""
        inputs = {name: self._input(path) for name, path in self._paths_used(cell).items()}
        return {name: each for name, each in inputs.items() if each is not None}

    def of_parameters(self, cell: Cell) -> dict[Path, Input]:
        """What the parameters of a class or an estimator name, as seen from the working folder."""
        inputs = {path: self._input(path.absolute()) for path in method_files.parameter_files(cell)}
        return {path: each for path, each in inputs.items() if each is not None}

    def beside(self, cell: Cell) -> Input | None:
        """All that a method may read in its folder; None if it has no folder."""
        folder = method_files.home_of(cell)
        if folder is None:
            return None
        is_own = method_files.has_own_folder(cell)
        return self._beside(cell.method, folder, is_own, cell.code.user_code)

    def contents(self, cell: Cell) -> list[object]:
        """The part of a cell's key that stands for its method's files."""
        beside = self.beside(cell)
        return [
            {name: each.content for name, each in self.used(cell).items()},
            [each.content for each in self.of_parameters(cell).values()],
            beside and beside.content,
        ]

    def stamps(self, cell: Cell) -> Stamps:
        """The stamp that each of those files had when it was hashed."""
        inputs = [*self.used(cell).values(), *self.of_parameters(cell).values(), self.beside(cell)]
        return tuple(dict(stamp for each in inputs if each for stamp in each.stamps).items())

    def _paths_used(self, cell: Cell) -> Mapping[str, Path]:
        if cell.code.is_external:
            return {"scores": scores_path(cell)}
        if cell.code.user_code:
            return self._used_by_class(cell.code.user_code, method_files.parameter_texts(cell))
        folder = method_files.home_of(cell)
        if folder is None:
            return {}
        arguments = method_files.command_arguments(cell)
        used = self._used_by_command(arguments, folder, method_files.has_own_folder(cell))
        return used | method_files.listed_files(cell, folder)

    def _read_input(self, path: Path) -> Input | None:
        if path.is_dir():
            found = self._read_folder(path, files_under(path))
            # A folder for a program's outputs may not have been there before its first run.
            return None if found.content == digest({}) else found
        stamp = file_stamp(path)
        if _is_output(self._store, path, stamp):
            return None
        return Input(path, self._hash(path), ((path, stamp),))

    def _read_beside(self, method: str, folder: Path, is_own: bool, code: UserCode | None) -> Input:
        if code is None:
            files = method_files.beside_command(folder, is_own)
        else:
            files = [file for file in code.data_files if file.suffix != ".py"]
        found = self._read_folder(folder, files)
        # In a pack to which nothing was added, the folder stands for the one that was packed.
        manifest = read_manifest(folder.parent)
        if manifest and method in manifest.folders:
            names = {file.relative_to(folder.parent).as_posix() for file in found.files}
            if names.issubset(manifest.files):
                return Input(folder, manifest.folders[method], found.stamps)
        return found

    def _read_folder(self, folder: Path, found: Iterable[Path]) -> Input:
        outside_store = (file for file in found if not file.is_relative_to(self._store.folder))
        files = list(islice(outside_store, MOST_FILES + 1))
        if len(files) > MOST_FILES:
            warn(
                f"{folder} has too many files to watch, so a method that uses it is always trained"
            )
            return Input(folder, uuid.uuid4().hex, ())
        every = ((file, file_stamp(file)) for file in files)
        stamps = tuple(each for each in every if not _is_output(self._store, *each))
        is_small = sum(stamp[0] for _, stamp in stamps if stamp) <= _FOLDER_BYTES
        contents = {
            file.relative_to(folder).as_posix(): self._hash(file) if is_small else stamp
            for file, stamp in stamps
        }
        return Input(folder, digest(contents), stamps)

    def _hash(self, file: Path) -> str:
        # A folder may hold another user's file, which the method cannot read either.
        return file_digest(file) if os.access(file, os.R_OK) else ""


class _Lister(Watcher):
    """Finds the same files, and spares the time to hash them."""

    def _hash(self, file: Path) -> str:
        return ""


def must_not_change(cell: Cell, stamps: Stamps) -> Stamps:
    """The files whose change during a run makes its result unfit to store.

    A program may write to a file that merely lies beside it, or whose name is in its code.
    """
    folder = method_files.home_of(cell)
    if folder is None or not cell.code.is_command:
        return stamps
    named = named_by_arguments(method_files.command_arguments(cell), folder)
    given = {folder / name for name in (*named, *method_files.listed_files(cell, folder))}
    return tuple(
        (file, stamp)
        for file, stamp in stamps
        if is_code(file) or file in given or not given.isdisjoint(file.parents)
    )


def note_outputs(cell: Cell, before: Stamps, store: Store) -> None:
    """Remember the files that a program has made, so that they do not count as its inputs.

    Each counts again once someone else changes it. A file that was there `before` always counts,
    since the user may have edited it while the program ran.
    """
    inputs = dict(before)
    for file, stamp in _Lister(store).stamps(cell):
        if is_code(file):
            continue
        if file not in inputs:
            store.write(_output_key(file, stamp), {})
        elif inputs[file] != stamp:
            warn(
                f"{file} changed while the program ran, so the next run trains it again. If the "
                "program writes that file, delete it once, and it no longer counts as an input"
            )


def _is_output(store: Store, file: Path, stamp: tuple[int, ...]) -> bool:
    return store.read(_output_key(file, stamp)) is not None


def _output_key(file: Path, stamp: tuple[int, ...]) -> str:
    return digest("a program's output", str(file.resolve()), stamp)
