"""What is known of each photo, kept between runs: a stopped extraction resumes from here."""

import hashlib
import json
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.files import atomic_path

# Part of every key. Raise it when decoding or an encoder changes its output.
VERSION = 1


def default_folder() -> Path:
    """$RMSL_CACHE, or rmsl's folder in the user's cache."""
    if named := os.environ.get("RMSL_CACHE"):
        return Path(named)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rmsl"


def make_key(kind: str, *parts: object) -> str:
    """A file name that stands for a kind of result and all that it depends on."""
    text = json.dumps([VERSION, *parts], sort_keys=True)
    return f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:24]}"


class Shelf:
    """Bytes by name, in one SQLite file that several processes may share."""

    def __init__(self, folder: Path, key: str) -> None:
        self.path = folder / f"{key}.sqlite"

    def missing(self, names: Iterable[str]) -> set[str]:
        """Those of the names that have no entry."""
        with self._connect() as database:
            return set(names) - {name for (name,) in database.execute("SELECT name FROM shelf")}

    def get(self, names: Sequence[str]) -> list[bytes]:
        """The entries of the names, in order."""
        with self._connect() as database:
            query = "SELECT value FROM shelf WHERE name = ?"
            rows = [database.execute(query, (name,)).fetchone() for name in names]
        if None in rows:
            raise InputError(f"{self.path} was emptied while in use; run the command again.")
        return [value for (value,) in rows]

    def put(self, entries: Iterable[tuple[str, bytes]]) -> None:
        """Store entries, all or none."""
        with self._connect() as database:
            database.executemany("INSERT OR REPLACE INTO shelf VALUES (?, ?)", entries)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            database = sqlite3.connect(self.path, timeout=120)
            try:
                with database:
                    database.execute("CREATE TABLE IF NOT EXISTS shelf (name PRIMARY KEY, value)")
                    yield database
            finally:
                database.close()
        except sqlite3.Error as error:
            raise _unusable(self.path, error) from error


def cached_arrays(path: Path, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """The arrays in a cache file, which is written first if it is not there."""
    if not path.is_file():
        write_arrays(path, compute())
    try:
        return read_arrays(path)
    except ValueError as error:
        raise _unusable(path, error) from error


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write named arrays as a NumPy archive, atomically."""
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays)


def read_arrays(path: Path) -> dict[str, Array]:
    """The arrays of a NumPy archive. One that is damaged, or holds a pickle, is a ValueError."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
            return dict(stored)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(error) from error


def _unusable(path: Path, error: Exception) -> InputError:
    return InputError(
        f"the cache file {path} cannot be used: {error}. Delete it, or set RMSL_CACHE to a "
        "writable folder with free space."
    )
