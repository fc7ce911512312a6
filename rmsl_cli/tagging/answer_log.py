"""The log of answers on disk, and the verdicts file that shows its answers to people."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from rmsl_cli.errors import InputError
from rmsl_cli.tagging.hand_edits import take_up_edits
from rmsl_cli.tagging.history import AmbiguousName, History, LogEntry
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.verdicts import Verdict, read_verdicts, verdicts_text
from rmsl_cli.utils.files import file_stamp, write_text

FORMAT_VERSION = 1
_ABSENT = ()


class AnswerLog:
    """A `History` in a file of JSON lines. Several processes may read and change it.

    The verdicts file is written with it. Whatever else changes that file enters the log, and
    `remarks` then gets a sentence for the person.
    """

    def __init__(self, path: Path, verdicts_path: Path, pictures: Pictures) -> None:
        self.path = path
        self.verdicts_path = verdicts_path
        self.remarks: list[str] = []
        self._lock = FileLock(verdicts_path.with_name(f".{verdicts_path.name}.lock"))
        self._history = History(pictures)
        # The files' stamps when they agreed with the history, or None if they may not.
        self._stamps: tuple[tuple[int, ...], ...] | None = (_ABSENT, _ABSENT)
        self._of_this_thread = threading.local()

    def read(self) -> History:
        """The history as it is now, or as it is `held`. Only `editing` may change it."""
        return getattr(self._of_this_thread, "held", None) or self._current()

    @contextmanager
    def held(self) -> Iterator[None]:
        """A block that reads the history as it was at the start, while other threads add to it."""
        with self._lock:
            self._of_this_thread.held = self._current().copy()
        try:
            yield
        finally:
            self._of_this_thread.held = None

    def _current(self) -> History:
        if self._stamps != self._stamps_now():
            with self._lock:
                self._load()
        return self._history

    @contextmanager
    def editing(self) -> Iterator[History]:
        """The history, whose new entries are on disk when the block has ended."""
        with self._lock:
            history = self._current()
            n_entries = len(history.entries)
            stamps, self._stamps = self._stamps, None
            yield history
            if len(history.entries) > n_entries:
                self._save()
            else:
                self._stamps = stamps

    def pop_remarks(self) -> list[str]:
        """The remarks that nobody has been told yet."""
        remarks, self.remarks = self.remarks, []
        return remarks

    def _stamps_now(self) -> tuple[tuple[int, ...], ...]:
        return file_stamp(self.path), file_stamp(self.verdicts_path)

    def _load(self) -> None:
        self._stamps = None
        if self.path.exists() and not self.verdicts_path.exists():
            aside = self.path.replace(self.path.with_suffix(".before.jsonl"))
            self.remarks.append(
                f"{self.verdicts_path} is gone, so the answers start anew. The old log is {aside}."
            )
        stamps = self._stamps_now()
        entries = self._read_entries() if self.path.exists() else []
        rows = read_verdicts(self.verdicts_path) if self.verdicts_path.exists() else []
        self._history = History(self._history.pictures, entries)
        try:
            remark = take_up_edits(self._history, rows)
        except AmbiguousName as error:
            raise InputError(f"{self.verdicts_path}: {error}") from error
        if remark:
            self.remarks.append(f"{self.verdicts_path}: {remark}")
        if remark or self._history.entries != entries:
            self._save()
        else:
            self._stamps = stamps

    def _read_entries(self) -> list[LogEntry]:
        try:
            header, *lines = map(json.loads, self.path.read_bytes().splitlines())
            if header["format_version"] != FORMAT_VERSION:
                raise ValueError(f"it has format version {header['format_version']}")
            return list(map(_entry_of, lines))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"{self.path} cannot be read ({error}). Delete it: your answers stay in "
                f"{self.verdicts_path}, but an old download could bring back those you took back."
            ) from error

    def _save(self) -> None:
        # In this order, what a crash keeps out of the log is found as an edit of the other file.
        write_text(self.verdicts_path, verdicts_text(self._history.answers()))
        verdicts_stamp = file_stamp(self.verdicts_path)
        header = json.dumps({"format_version": FORMAT_VERSION})
        write_text(self.path, "\n".join([header, *map(_line, self._history.entries), ""]))
        self._stamps = file_stamp(self.path), verdicts_stamp


@lru_cache(maxsize=2**17)
def _line(entry: LogEntry) -> str:
    # Cached, since each answer writes the whole file again.
    return json.dumps(entry._asdict() | {"verdict": entry.verdict._asdict()})


def _entry_of(line: dict[str, Any]) -> LogEntry:
    entry = LogEntry(**line)
    verdict = Verdict(**line["verdict"])
    return entry._replace(verdict=verdict, former_names=tuple(entry.former_names))
