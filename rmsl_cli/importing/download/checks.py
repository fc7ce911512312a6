"""Whether a downloaded file is the expected one, and a sound archive."""

import bz2
import errno
import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from rmsl_cli.utils.text import describe_content, is_web_page

_BLOCK_BYTES = 2**20
# These compare a checksum of their own as they are read to the end.
_COMPRESSED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
}


def checksum_fault(path: Path, checksum: str) -> str | None:
    """How a file differs from a checksum such as md5:a23d..., or None if it does not."""
    algorithm, _, expected = checksum.partition(":")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, algorithm).hexdigest()
    if found == expected.lower():
        return None
    return f"its {algorithm.upper()} is {found}, and should be {expected}"


def has_own_checksum(name: str) -> bool:
    """Whether `content_fault` finds any damage to a file of this name."""
    return Path(name).suffix.lower() in (".zip", *_COMPRESSED)


def content_fault(path: Path, name: str) -> str | None:
    """Why a file cannot be used as the download called `name`, or None if it can."""
    with path.open("rb") as file:
        start = file.read(512)
    if not start or is_web_page(start):
        return f"it is {describe_content(start)}"
    suffix = Path(name).suffix.lower()
    try:
        if suffix == ".zip":
            return _zip_fault(path)
        if suffix in _COMPRESSED:
            with _COMPRESSED[suffix](path) as stream:
                while stream.read(_BLOCK_BYTES):
                    pass
    # zipfile raises RuntimeError for an unknown compression and for a password.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            # The disk failed, and the download may be sound.
            raise
        return f"it is cut short or damaged ({error})"
    return None


def _zip_fault(path: Path) -> str | None:
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            # A Windows path knows drives and both kinds of slash.
            where = PureWindowsPath(member)
            if where.anchor or ".." in where.parts:
                return f"it holds {member!r}, which would lie outside the archive's own folder"
        if damaged := archive.testzip():
            return f"it is damaged ({damaged!r} has a wrong checksum)"
    return None
