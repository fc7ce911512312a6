"""The store: each cell's record, its scores and, on request, its model, named by their keys.

A file appears whole, by a rename, and equal keys mean equal results. So any number of workers
can share the folder without locks, on a network file system too.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.store.reservation import held_files
from rmsl_cli.utils.archives import is_whole, read_arrays, write_arrays
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest, remove, write_text

# Version 1 had no checksum.
FORMAT_VERSION = 2
MAX_GB = 4.0
_RECORD_FIELDS = {part.name for part in fields(Record)}


class KeptScores(NamedTuple):
    """A cell's scores, and what its record must say of the fit behind them."""

    scores: Array
    facts: dict[str, Any]


class _Prunable(NamedTuple):
    """A file that may be deleted. Those that are quick to make again go first, then the oldest."""

    is_costly: bool
    written_ns: int
    size: int
    file: Path


def record_of(document: Mapping[str, Any]) -> Record:
    """The record in a stored document. Whatever else its `cell` holds is the setting."""
    setting = dict(document["cell"])
    names = ("dataset", "method", "views", "labeled_per_class", "seed", "params")
    cell = {name: setting.pop(name) for name in names}
    outcome = {key: value for key, value in document.items() if key in _RECORD_FIELDS}
    cell["views"] = tuple(cell["views"])
    return Record(**cell, setting=setting, **outcome)


class Store:
    """JSON documents by key, and archives and logs that may take `max_gb` together.

    `packs` are folders laid out like a store. What this store lacks is read from there, and
    nothing is written to them or copied from them.
    """

    def __init__(self, folder: Path, max_gb: float = MAX_GB, packs: Sequence[Path] = ()) -> None:
        self.folder = folder
        self.max_bytes = max_gb * 1e9
        self._packs = list(packs)

    def path(self, key: str) -> Path:
        """The file of a document."""
        return self.folder / key[:2] / f"{key}.json"

    def archive(self, kind: str, key: str) -> Path:
        """The file of some splits, scores or models, or of a command's data."""
        return self.folder / kind / key[:2] / f"{key}.npz"

    def log(self, key: str) -> Path:
        """The file with what a command printed, by its record's key."""
        return self.folder / "logs" / f"{key}.log"

    def find(self, path: Path) -> Path:
        """A file of this store, or else a pack's copy of it, if one has it."""
        return next((copy for copy in self._copies(path) if copy.is_file()), path)

    def _copies(self, path: Path) -> list[Path]:
        return [path, *(pack / path.relative_to(self.folder) for pack in self._packs)]

    def read(self, key: str) -> dict[str, Any] | None:
        """The document under `key`; None if it is absent or damaged."""
        return next(self._documents(key), None)

    def result(self, key: str) -> dict[str, Any] | None:
        """A finished cell. Failed and skipped cells are on record, but are tried again."""
        return next((each for each in self._documents(key) if each.get("status") == "ok"), None)

    def _documents(self, key: str) -> Iterator[dict[str, Any]]:
        for file in self._copies(self.path(key)):
            document = _read_document(file, key)
            if document is not None:
                yield document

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

    def holds(self, kind: str, key: str) -> bool:
        """Whether an archive is there and undamaged."""
        return is_whole(self.find(self.archive(kind, key)))

    def write_scores(self, key: str, arrays: dict[str, Any], facts: dict[str, Any]) -> None:
        """Keep a scores file, with what the record must say of the fit behind it."""
        about = json.dumps({"format_version": FORMAT_VERSION, "facts": facts}).encode()
        write_arrays(self.archive("scores", key), arrays | {"about": np.frombuffer(about, "u1")})

    def read_scores(self, key: str) -> KeptScores | None:
        """The scores and facts that were kept; None if they are gone or damaged."""
        try:
            arrays = read_arrays(self.find(self.archive("scores", key)))
            return KeptScores(arrays["scores"], json.loads(arrays["about"].tobytes())["facts"])
        except (FileNotFoundError, ValueError, KeyError):
            return None

    def prune(self, keep: Collection[Path] = ()) -> None:
        """Delete archives and logs until all fit the limit; none in `keep` or in a `Hold`."""
        found = sorted(self._prunable())
        excess = sum(each.size for each in found) - self.max_bytes
        # Read after the listing, since a run holds an archive before it writes it.
        keep = {*keep, *held_files(self.folder)}
        for each in found:
            if excess > 0 and each.file not in keep:
                # Windows deletes no file that is open, so that one waits for a later pruning.
                with suppress(PermissionError):
                    remove(each.file)
                    excess -= each.size

    def _prunable(self) -> Iterator[_Prunable]:
        # Only what is named by a key is ours, as `store=.` may have a logs/ of the user's.
        key = "[0-9a-f]" * len(digest())
        kinds = ("data", "splits", "scores", "models")
        patterns = {kind: f"{kind}/??/{key}.npz" for kind in kinds} | {"logs": f"logs/{key}.log"}
        for kind, pattern in patterns.items():
            for file in self.folder.glob(pattern):
                with suppress(FileNotFoundError):
                    status = file.stat()
                    yield _Prunable(kind != "data", status.st_mtime_ns, status.st_size, file)


def _read_document(file: Path, key: str) -> dict[str, Any] | None:
    try:
        stored = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if not isinstance(stored, dict) or stored.get("key") != key:
        return None
    version, checksum = stored.pop("format_version", None), stored.pop("checksum", None)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{file} was written by a newer rmsl; upgrade, or use another store=.")
    if version == 1 and checksum is None:
        return stored
    if version == FORMAT_VERSION and checksum == digest(stored):
        return stored
    return None
