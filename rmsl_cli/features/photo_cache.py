"""The cache of per-photo results and fitted encoders, from which a stopped run resumes."""

import hashlib
import json
import os
import sqlite3
import time
import warnings
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.utils.archives import read_arrays, write_arrays
from rmsl_cli.utils.arrays import Array

# Part of every key. Raise it when decoding or an encoder changes its output.
VERSION = 1

_TABLE = "CREATE TABLE IF NOT EXISTS shelf (name PRIMARY KEY, value)"
_SELECT = "SELECT CAST(value AS BLOB) FROM shelf WHERE name = ?"
_CHECKSUM_BYTES = 4
_SECONDS_BETWEEN_WRITES = 1
ROW_TYPE = "<f4"
# The errors that do not mean that the file is damaged.
_OUTSIDE_FAULTS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
}


def make_key(kind: str, *parts: object) -> str:
    """A file name that stands for a kind of result and all that it depends on."""
    text = json.dumps([VERSION, *parts], sort_keys=True)
    return f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:24]}"


class Shelf:
    """A store of bytes by name, in one SQLite file that several processes may share.

    Each entry begins with a checksum. A damaged entry counts as missing, and so do all the
    entries of a file that SQLite finds damaged, which is deleted.
    """

    def __init__(self, folder: Path, key: str) -> None:
        self.path = folder / f"{key}.checked.sqlite"

    def entries(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The name and value of each of these entries that is present and undamaged."""
        n_damaged = 0
        with self._connect() as database:
            database.execute(_TABLE)
            for name in names:
                row = database.execute(_SELECT, (name,)).fetchone()
                if row is None:
                    continue
                stored = row[0] or b""
                checksum, value = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == _checksum(name, value):
                    yield name, value
                else:
                    n_damaged += 1
        if n_damaged:
            _warn_of_damage(self.path, f"a wrong checksum in {n_damaged:,} of its entries")

    def missing(self, names: Iterable[str]) -> set[str]:
        """The names whose entry is absent or damaged."""
        wanted = dict.fromkeys(names)
        return set(wanted) - {name for name, _ in self.entries(wanted)}

    def get(self, names: Sequence[str]) -> list[bytes]:
        """The entries of the names, in order."""
        found = dict(self.entries(names))
        if found.keys() != set(names):
            raise InputError(f"{self.path} was emptied while in use; run the command again.")
        return [found[name] for name in names]

    def put(self, entries: Iterable[tuple[str, bytes]]) -> None:
        """Store entries, all or none."""
        checked = [(name, _checksum(name, value) + value) for name, value in entries]
        # The second attempt has a new file, if the first found this one damaged.
        for _ in range(2):
            with self._connect() as database:
                database.execute(_TABLE)
                database.executemany("INSERT OR REPLACE INTO shelf VALUES (?, ?)", checked)
                return

    @contextmanager
    def filling(self) -> Iterator[Callable[[Iterable[tuple[str, bytes]]], None]]:
        """A function like `put`, which stores once a second and when the block ends in any way.

        Each `put` waits for the disk, for longer than a GPU takes for a batch.
        """
        waiting: list[tuple[str, bytes]] = []
        last_stored = time.monotonic()

        def add(entries: Iterable[tuple[str, bytes]]) -> None:
            nonlocal last_stored
            waiting.extend(entries)
            if time.monotonic() - last_stored >= _SECONDS_BETWEEN_WRITES:
                self.put(waiting)
                waiting.clear()
                last_stored = time.monotonic()

        try:
            yield add
        finally:
            if waiting:
                self.put(waiting)

    def verify(self) -> None:
        """Check the whole file: a damaged index can lose entries without any error."""
        with self._connect() as database:
            if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it fails SQLite's integrity check")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """The open file. If it proves damaged, it is deleted and the block ends there."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as database, database:
                yield database
        # SQLite's message about a damaged file may quote bytes that are not text.
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # The low byte of an extended error code is the primary code.
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _OUTSIDE_FAULTS or not _writable(self.path):
                raise InputError(
                    f"the cache file {self.path} cannot be used: {error}. "
                    "Set RMSL_CACHE to a writable folder with free space."
                ) from error
            self.path.unlink(missing_ok=True)
            _warn_of_damage(self.path, error)


def _writable(path: Path) -> bool:
    return all(os.access(part, os.W_OK) for part in (path, path.parent) if part.exists())


def _checksum(name: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(name.encode())).to_bytes(_CHECKSUM_BYTES)


def row_to_bytes(row: Array, row_type: str = ROW_TYPE) -> bytes:
    """A row of features as a shelf stores it, by default in little-endian float32."""
    return row.astype(row_type).tobytes()


def rows_from_bytes(entries: Iterable[bytes], row_type: str = ROW_TYPE) -> Array:
    """The matrix of some rows that `row_to_bytes` gave."""
    return np.stack([np.frombuffer(entry, dtype=row_type) for entry in entries])


def cached_arrays(
    path: Path, compute: Callable[[], dict[str, Array]], names: Collection[str] = ()
) -> dict[str, Array]:
    """The arrays in a cache file, made first if it is absent, damaged or lacks one of `names`."""
    if path.is_file():
        try:
            arrays = read_arrays(path)
            if arrays and arrays.keys() >= set(names):
                return arrays
            _warn_of_damage(path, "arrays are missing")
        except ValueError as error:
            _warn_of_damage(path, error)
    write_arrays(path, compute())
    return read_arrays(path)


def _warn_of_damage(path: Path, cause: object) -> None:
    message = f"the cache file {path} is damaged ({cause}); what is lost is made again."
    warnings.warn(message, DataWarning, stacklevel=3)
