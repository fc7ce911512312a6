"""The store: each cell's record, its scores and, on request, its model, named by their keys.

A file appears whole, by a rename, and equal keys mean equal results. So any number of workers
can share the folder without locks, on a network file system too.
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.archives import is_whole, read_arrays, write_arrays
from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.record import Record
from rmsl_cli.files import digest, write_text
from rmsl_cli.runner.hold import held_files

# Version 1 had no checksum.
FORMAT_VERSION = 2
MAX_GB = 4.0
_RECORD_FIELDS = {part.name for part in fields(Record)}


def record_of(document: Mapping[str, Any]) -> Record:
    """The record in a stored document. Whatever else its `cell` holds is the setting."""
    setting = dict(document["cell"])
    names = ("dataset", "method", "views", "labeled_per_class", "seed", "params")
    cell = {name: setting.pop(name) for name in names}
    outcome = {key: value for key, value in document.items() if key in _RECORD_FIELDS}
    cell["views"] = tuple(cell["views"])
    return Record(**cell, setting=setting, **outcome)


class Store:
    """JSON documents by key, and NumPy archives that may take `max_gb` together."""

    def __init__(self, folder: Path, max_gb: float = MAX_GB) -> None:
        self.folder, self.max_bytes = folder, max_gb * 1e9

    def path(self, key: str) -> Path:
        """The file of a document."""
        return self.folder / key[:2] / f"{key}.json"

    def read(self, key: str) -> dict[str, Any] | None:
        """The document under `key`; None if it is absent or damaged."""
        try:
            stored = json.loads(self.path(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        if not isinstance(stored, dict) or stored.get("key") != key:
            return None
        version, checksum = stored.pop("format_version", None), stored.pop("checksum", None)
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{self.path(key)} was written by a newer rmsl; upgrade, or use another store=."
            )
        is_sound = (version, checksum) in ((1, None), (FORMAT_VERSION, digest(stored)))
        return stored if is_sound else None

    def result(self, key: str) -> dict[str, Any] | None:
        """A finished cell. Failed and skipped cells are on record, but are tried again."""
        stored = self.read(key)
        return stored if stored is not None and stored.get("status") == "ok" else None

    def write(self, key: str, document: dict[str, Any]) -> None:
        """Store a document."""
        stored = document | {"key": key}
        header = {"format_version": FORMAT_VERSION, "checksum": digest(stored)}
        write_text(self.path(key), json.dumps(header | stored))

    def records(self) -> Iterator[Record]:
        """Every record, of any release."""
        for file in sorted(self.folder.glob("??/*.json")):
            if (document := self.read(file.stem)) and "cell" in document:
                yield record_of(document)

    def archive(self, kind: str, key: str) -> Path:
        """The file of some splits, scores or models."""
        return self.folder / kind / key[:2] / f"{key}.npz"

    def holds(self, kind: str, key: str) -> bool:
        """Whether an archive is there and undamaged."""
        return is_whole(self.archive(kind, key))

    def write_scores(self, key: str, arrays: dict[str, Any], facts: dict[str, Any]) -> None:
        """Keep a scores file, with what the record must say of the fit behind it."""
        about = json.dumps({"format_version": FORMAT_VERSION, "facts": facts}).encode()
        write_arrays(self.archive("scores", key), arrays | {"about": np.frombuffer(about, "u1")})

    def read_scores(self, key: str) -> tuple[Array, dict[str, Any]] | None:
        """The scores and facts that were kept; None if they are gone or damaged."""
        try:
            arrays = read_arrays(self.archive("scores", key))
            return arrays["scores"], json.loads(arrays["about"].tobytes())["facts"]
        except (FileNotFoundError, ValueError, KeyError):
            return None

    def prune(self, keep: Collection[Path] = ()) -> None:
        """Delete the oldest archives, until all fit the limit; none in `keep` or in a `Hold`."""
        found: list[tuple[os.stat_result, Path]] = []
        for kind in ("splits", "scores", "models"):
            for file in self.folder.glob(f"{kind}/??/*.npz"):
                with suppress(FileNotFoundError):
                    found.append((file.stat(), file))
        excess = sum(status.st_size for status, _ in found) - self.max_bytes
        # Read after the listing, since a run holds an archive before it writes it.
        keep = {*keep, *held_files(self.folder)}
        for status, file in sorted(found, key=lambda pair: pair[0].st_mtime_ns):
            if excess > 0 and file not in keep:
                file.unlink(missing_ok=True)
                excess -= status.st_size
