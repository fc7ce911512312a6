"""Whether a downloaded file is the expected one, and a sound archive."""

import gzip
import hashlib
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from rmsl_cli.data.text import describe_content, is_web_page

_BLOCK_BYTES = 2**20


def checksum_fault(path: Path, checksum: str) -> str | None:
    """How a file differs from a checksum such as md5:a23d..., or None if it does not."""
    algorithm, _, expected = checksum.partition(":")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, algorithm).hexdigest()
    if found == expected.lower():
        return None
    return f"its {algorithm.upper()} is {found}, and should be {expected}"


def archive_fault(path: Path, name: str) -> str | None:
    """Why a file cannot be used as the archive called `name`, or None if it can."""
    with path.open("rb") as file:
        start = file.read(512)
    if not start or is_web_page(start):
        return f"it is {describe_content(start)}, not an archive"
    try:
        if name.lower().endswith(".zip"):
            return _zip_fault(path)
        if name.lower().endswith((".gz", ".tgz")):
            # Gzip compares its own checksum at the end.
            with gzip.open(path) as stream:
                while stream.read(_BLOCK_BYTES):
                    pass
    # zipfile raises RuntimeError for an unknown compression and for a password.
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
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


def holds_file(path: Path, name: str) -> bool:
    """Whether a zip archive holds a file of this name, in any folder and letter case."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(
            PureWindowsPath(each).name.lower() == name.lower() for each in archive.namelist()
        )
