"""Giving a file of someone's library new content, and changing nothing else about it."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.utils.files import atomic_path, writing

_READ_AND_WRITE = 0o666


def create_beside(path: Path, content: Path, photo: Path) -> None:
    """Make a new file that belongs to the photo's owner, and is as private as the photo."""
    status = photo.stat()
    with atomic_path(path) as temporary:
        temporary.touch(mode=status.st_mode & _READ_AND_WRITE | stat.S_IWUSR)
        shutil.copyfile(content, temporary)
        _give_owner(temporary, status)


def replace_content(path: Path, content: Path, keep_date: bool) -> None:
    """Replace a file's content. Its links, owner, permissions and attributes stay."""
    path = path.resolve()
    status = path.stat()
    dates = status.st_atime_ns, status.st_mtime_ns
    if keep_date:
        try:
            os.utime(path, ns=dates)
        except PermissionError as error:
            raise InputError("only its owner can write to it and keep its date") from error
    try:
        _swap(path, content, status)
    except _NeedsTheSameFile:
        _overwrite(path, content)
    if keep_date:
        os.utime(path, ns=dates)
    else:
        os.utime(path)


class _NeedsTheSameFile(Exception):
    """A new file could not take the old one's place unnoticed."""


def _swap(path: Path, content: Path, status: os.stat_result) -> None:
    if status.st_nlink > 1:
        raise _NeedsTheSameFile
    with atomic_path(path) as temporary:
        temporary.touch(mode=stat.S_IRUSR | stat.S_IWUSR)
        if not _give_owner(temporary, status):
            raise _NeedsTheSameFile
        shutil.copyfile(content, temporary)
        shutil.copystat(path, temporary)


def _give_owner(path: Path, status: os.stat_result) -> bool:
    """Whether a file has the owner and the group in `status`, after an attempt to give it them."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, status.st_uid, status.st_gid)
    now = path.stat()
    return (now.st_uid, now.st_gid) == (status.st_uid, status.st_gid)


def _overwrite(path: Path, content: Path) -> None:
    """Write into the file itself. That is not atomic, so a spare lies beside it meanwhile."""
    spare = path.with_name(f"{path.name}.rmsl-original")
    if spare.exists():
        raise InputError(f"a crash left {spare.name}; keep the one of the two that is whole")
    with atomic_path(spare) as temporary:
        temporary.touch(mode=stat.S_IRUSR | stat.S_IWUSR)
        shutil.copy2(path, temporary)
    try:
        _pour(content, path)
    except BaseException:
        _pour(spare, path)
        shutil.copystat(spare, path)
        spare.unlink()
        raise
    spare.unlink()


def _pour(source: Path, target: Path) -> None:
    # The file is not emptied first, so that it keeps its room on a full disk.
    with writing(target), source.open("rb") as reader, target.open("rb+") as writer:
        shutil.copyfileobj(reader, writer)
        writer.truncate()
        writer.flush()
        os.fsync(writer.fileno())
