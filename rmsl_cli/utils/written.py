"""The rule for outputs: rmsl replaces or deletes only what it wrote, and only as it left it.

Each folder that rmsl writes to has a hidden list of those files, with the kind of output that each
is and a fingerprint. A command guards a file in two steps::

    plans = Output("plan", overwrite=args.overwrite)
    plans.check(args.out)  # before any long work
    ...
    plans.write_text(args.out, text)  # or: with plans.writing(args.out): save(args.out)

A file counts as rmsl's only for an output of the same kind, so a plan never replaces a dataset.
Stores, caches and files that are only ever added to need no guard.
"""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock

from rmsl_cli.errors import InputError
from rmsl_cli.utils import files

LISTING = ".rmsl-files.json"
FORMAT_VERSION = 2
# The only kind in a list of version 1.
REPORT = "report"
# A larger file is known by its size and date, since hashing it would take too long.
_LARGEST_HASHED = 2**28
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class Output:
    """Guards the files of one kind of output.

    Attributes
    ----------
    kind : str
        A noun for the files, such as "dataset", "plan" or "model". It is stored, so it must not
        change between releases.
    overwrite : bool
        Whether the user has allowed any file to be replaced.
    option : str
        How the user allows that, for the message.
    root : Path or None
        The folder whose list has the files, which all lie under it. With None, each file is listed
        in its own folder.
    """

    kind: str
    overwrite: bool = False
    option: str = "--overwrite"
    root: Path | None = None

    def check(self, *paths: Path) -> None:
        """Raise an InputError if writing one of these files would destroy something of the user's.

        A file may be written if it is absent or empty, if it is `ours`, or with `overwrite`.
        """
        for path in paths:
            if path.is_dir():
                raise InputError(f"{path} is a folder; move it, or write elsewhere.")
        if self.overwrite:
            return
        taken = [path for path in paths if _holds_something(path)]
        ours = self.ours(taken)
        refused = [path for path in taken if path not in ours]
        if refused:
            raise InputError(self._refusal(refused))

    def ours(self, paths: Iterable[Path]) -> set[Path]:
        """Those of these files that rmsl wrote as this kind, and that nobody has changed since."""
        found = set()
        for folder, names in self._by_folder(paths).items():
            listed = self.listed(folder)
            for name, path in names.items():
                if name in listed and listed[name] == _fingerprint(path):
                    found.add(path)
        return found

    def listed(self, folder: Path) -> dict[str, str]:
        """The fingerprint that each file of this kind was written with, by its name in `folder`."""
        return _read_listing(folder).get(self.kind, {})

    def note(self, *paths: Path) -> None:
        """List these files as ours, as they are now. One that is gone leaves the list."""
        for folder, names in self._by_folder(paths).items():
            fingerprints = {name: _fingerprint(path) for name, path in names.items()}
            _update_listing(folder, self.kind, fingerprints)

    @contextmanager
    def writing(self, path: Path) -> Iterator[None]:
        """Check a file, let the block write it atomically, and note it if the block ends well."""
        self.check(path)
        yield
        self.note(path)

    def write_text(self, path: Path, text: str) -> None:
        """Check a file, write UTF-8 text to it atomically, and note it."""
        with self.writing(path):
            files.write_text(path, text)

    def remove(self, *paths: Path) -> None:
        """Delete those of these files that are `ours`. The others stay, even with `overwrite`."""
        removed = self.ours(paths)
        for path in removed:
            files.remove(path)
        self.note(*removed)

    def _by_folder(self, paths: Iterable[Path]) -> dict[Path, dict[str, Path]]:
        """The files under the folder that lists them, and then under their names there."""
        grouped: dict[Path, dict[str, Path]] = {}
        for path in paths:
            folder = self.root or path.parent
            grouped.setdefault(folder, {})[path.relative_to(folder).as_posix()] = path
        return grouped

    def _refusal(self, refused: list[Path]) -> str:
        first, *others = refused
        folder = self.root or first.parent
        if first.relative_to(folder).as_posix() in self.listed(folder):
            cause = "was changed after rmsl wrote it"
        else:
            cause = f"exists, and rmsl has no record of writing it as its {self.kind}"
        also = f" So would {', '.join(str(path) for path in others[:5])}." if others else ""
        return (
            f"{first} {cause}, and would be replaced.{also} "
            f"Write elsewhere, move what is there, or give {self.option} to replace it."
        )


def _holds_something(path: Path) -> bool:
    """False for an empty file, too, such as a new temporary one."""
    if path.is_file():
        return path.stat().st_size > 0
    return os.path.lexists(path)


def _fingerprint(path: Path) -> str | None:
    """A text that changes when the file does; None if no file can be read there."""
    try:
        if not path.is_file():
            return None
        status = path.stat()
        if status.st_size > _LARGEST_HASHED:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        return files.file_digest(path)
    except OSError:
        return None


def _read_listing(folder: Path) -> dict[str, dict[str, str]]:
    """Fingerprints by kind and name. With a damaged or newer list, no file counts as ours."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        content = json.loads((folder / LISTING).read_bytes())
        if content["format_version"] == 1:
            return {REPORT: dict(content["files"])}
        if content["format_version"] == FORMAT_VERSION:
            return {kind: dict(names) for kind, names in content["kinds"].items()}
    return {}


def _update_listing(folder: Path, kind: str, fingerprints: Mapping[str, str | None]) -> None:
    with exclusively():
        before = _read_listing(folder)
        # A file is of one kind, that of whatever wrote it last.
        kinds = {
            each: {name: mark for name, mark in names.items() if name not in fingerprints}
            for each, names in before.items()
        }
        kinds.setdefault(kind, {}).update(
            {name: mark for name, mark in fingerprints.items() if mark is not None}
        )
        kinds = {each: names for each, names in kinds.items() if names}
        if kinds != before:
            content = {"format_version": FORMAT_VERSION, "kinds": kinds}
            files.write_text(folder / LISTING, json.dumps(content, indent=0, sort_keys=True) + "\n")


@contextmanager
def exclusively() -> Iterator[None]:
    """Keep a user's other commands from listing files meanwhile. Such blocks may be nested.

    If the lock cannot be had, an entry may be lost, and that file is then not replaced.
    """
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            stack.enter_context(_lock(os.getpid()))
        yield


@cache
def _lock(_process: int) -> BaseFileLock:
    # It is not beside the list, where it would litter the user's folder.
    user = files.digest(os.path.expanduser("~"))[:12]
    return FileLock(Path(tempfile.gettempdir(), f"rmsl-{user}.lock"), timeout=_LOCK_SECONDS)
