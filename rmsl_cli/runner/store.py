"""The result store: one JSON file per cell, named by its key.

A file appears whole, by a rename, and equal keys mean equal results. So any number of workers
can share the folder without locks, on a network file system too.
"""

import json
from pathlib import Path
from typing import Any

from rmsl_cli.errors import InputError
from rmsl_cli.files import write_text

FORMAT_VERSION = 1


class Store:
    """JSON documents by key, under one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, key: str) -> Path:
        """The file of a key."""
        return self.folder / key[:2] / f"{key}.json"

    def read(self, key: str) -> dict[str, Any] | None:
        """The document under `key`; None if it is absent or damaged."""
        try:
            stored = json.loads(self.path(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        if not isinstance(stored, dict) or stored.get("key") != key:
            return None
        if stored.pop("format_version", None) != FORMAT_VERSION:
            raise InputError(
                f"{self.path(key)} was written by a newer rmsl; upgrade, or use another store=."
            )
        return stored

    def result(self, key: str) -> dict[str, Any] | None:
        """A finished cell. Failed and skipped cells are on record, but are tried again."""
        stored = self.read(key)
        return stored if stored is not None and stored.get("status") == "ok" else None

    def write(self, key: str, document: dict[str, Any]) -> None:
        """Store a document."""
        stored = {"format_version": FORMAT_VERSION, **document, "key": key}
        write_text(self.path(key), json.dumps(stored))
