"""What is known of each photo, kept between runs: a stopped extraction resumes from here."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rmsl_cli.errors import InputError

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
            raise InputError(
                f"the cache file {self.path} cannot be used: {error}. Delete it, or set "
                "RMSL_CACHE to a writable folder with free space."
            ) from error
