"""The archives that a run still needs, listed in the store so that no other run deletes them."""

import json
import os
import socket
import time
import uuid
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from rmsl_cli.utils.files import write_text

FORMAT_VERSION = 1
# Whether a run on another host still lives cannot be seen, so its list is kept this long.
_OTHER_HOST_SECONDS = 7 * 24 * 3600


class Reservation:
    """One run's list. It ends with this object, or with its process."""

    def __init__(self, store: Path) -> None:
        self._store, self._list = store, store / "held" / f"{uuid.uuid4().hex}.json"
        self._files: set[Path] = set()
        weakref.finalize(self, _remove, self._list)

    def add(self, files: Iterable[Path]) -> None:
        """Hold more archives, whether or not they exist yet."""
        if new := set(files) - self._files:
            self.only(self._files | new)

    def only(self, files: Iterable[Path]) -> None:
        """Hold these archives, and no others."""
        # A pack's copy lies outside the store, where nothing is deleted.
        wanted = {file for file in files if file.is_relative_to(self._store)}
        if wanted != self._files:
            names = sorted(file.relative_to(self._store).as_posix() for file in wanted)
            owner = {"host": socket.gethostname(), "process": os.getpid()}
            content = {"format_version": FORMAT_VERSION, **owner, "files": names}
            write_text(self._list, json.dumps(content))
            self._files = wanted


def held_files(store: Path) -> Iterator[Path]:
    """What any living run holds. The lists of runs that were killed are removed."""
    for file in store.glob("held/*.json"):
        # A list may vanish as it is read.
        with suppress(OSError, ValueError, LookupError, TypeError):
            held = json.loads(file.read_bytes())
            if held["host"] == socket.gethostname():
                is_alive = psutil.pid_exists(held["process"])
            else:
                is_alive = time.time() - file.stat().st_mtime < _OTHER_HOST_SECONDS
            if is_alive:
                yield from (store / name for name in held["files"])
            else:
                file.unlink()


def _remove(file: Path) -> None:
    with suppress(OSError):
        file.unlink()
