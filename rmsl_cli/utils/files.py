"""Atomic writes, checks of output paths, and the stamps and hashes that detect changes."""

import errno
import hashlib
import json
import os
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rmsl_cli.errors import DiskFull, InputError
from rmsl_cli.utils import interrupts

# File times are too coarse to tell two writes apart unless the last one is this old.
SETTLED_SECONDS = 3

# Some files, each with its `file_stamp`.
Stamps = tuple[tuple[Path, tuple[int, ...]], ...]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk into a DiskFull that names `path`, which the system and HDF5 leave out."""
    try:
        yield
    except DiskFull:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        # HDF5 gives the system's message but not its code, so the messages are searched.
        messages = [str(each) for each in (error, error.__cause__, error.__context__)]
        for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause = os.strerror(code)
            if any(cause in message for message in messages):
                raise DiskFull(
                    f"cannot write {path}: {cause}. Make room, or write elsewhere."
                ) from error
        raise


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` if the block ends without an error."""
    # A random name, since process ids repeat across the hosts that share a folder.
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
        interrupts.check()
        _despite_read_only(path, lambda: temporary.replace(path))
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            temporary.unlink()


def remove(path: Path) -> None:
    """Delete a file if it is there, even a read-only one."""
    _despite_read_only(path, lambda: path.unlink(missing_ok=True))


def _despite_read_only(path: Path, act: Callable[[], object]) -> None:
    """Windows neither deletes nor replaces a file that is marked read-only."""
    try:
        act()
    except PermissionError:
        if not path.is_file() or path.stat().st_mode & stat.S_IWUSR:
            raise
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
        act()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically, with line ends as given."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(text.encode())


def check_writable(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or is one of the `inputs`."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file to write.")
    if any(given and given.resolve() == path.resolve() for given in inputs):
        raise InputError(f"{path} is an input and would be overwritten; name another output.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path} cannot be written, since {folder} is not a writable folder.")


def cache_folder() -> Path:
    """$RMSL_CACHE, or rmsl's folder in the user's cache."""
    if named := os.environ.get("RMSL_CACHE"):
        return Path(named)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rmsl"


def file_stamp(path: Path) -> tuple[int, ...]:
    """Numbers that change whenever a file is written or replaced; empty if it is absent."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def file_digest(path: Path) -> str:
    """A hash of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def digest(*parts: Any) -> str:
    """A hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
