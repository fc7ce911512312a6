"""One file that a user brought, whether it lies on disk or in a zip archive, gzipped or not."""

import gzip
import hashlib
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from rmsl_cli.errors import InputError
from rmsl_cli.utils.text import numbered_lines, read_whole, text_of

_GZIP_SIGNATURE = b"\x1f\x8b"
_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
)


@contextmanager
def unpacking(source: object) -> Iterator[None]:
    """Turn the errors of a damaged archive into one that names it."""
    try:
        yield
    except _ARCHIVE_ERRORS as error:
        raise InputError(
            f"{source} is incomplete or damaged ({error}). Download it again."
        ) from error


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file on disk, or with `member`, one inside the zip archive at `path`."""

    name: str
    """Its path below the folder or archive that the user named, without a last .gz."""
    origin: str
    """How messages name it."""
    path: str
    member: str | None = None
    archive: zipfile.ZipFile | None = None
    encoding: str | None = None

    @classmethod
    def at(cls, path: Path | str, encoding: str | None = None) -> "SourceFile":
        """The file at a path on disk."""
        return cls(os.path.basename(path), str(path), str(path), encoding=encoding)

    def __str__(self) -> str:
        return self.origin

    @property
    def basename(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1].lower()

    @property
    def is_plain(self) -> bool:
        """Whether `path` holds the content as it is."""
        return self.archive is None and not self.path.lower().endswith(".gz")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked if it is gzipped."""
        with unpacking(self), ExitStack() as stack:
            stream = stack.enter_context(self._open_stored())
            # Browsers sometimes unpack a download and keep its .gz name.
            if (self.member or self.path).lower().endswith(".gz"):
                is_gzipped = stream.read(2) == _GZIP_SIGNATURE
                stream.seek(0)
                if is_gzipped:
                    stream = stack.enter_context(gzip.open(stream))  # type: ignore[arg-type]
            yield stream

    def _open_stored(self) -> IO[bytes]:
        if self.archive is None:
            return open(self.path, "rb")
        try:
            return self.archive.open(self.member or "")
        # zipfile raises these for a password and for an unknown compression.
        except (RuntimeError, NotImplementedError) as error:
            raise InputError(f"{self} cannot be read ({error}). Unpack it first.") from None

    def size(self) -> int:
        """Its bytes, before any gzip is undone."""
        if self.archive is None:
            return os.path.getsize(self.path)
        return self.archive.getinfo(self.member or "").file_size

    def digest(self) -> bytes:
        """A hash of the content."""
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return read_whole(stream, self)

    def text(self) -> str:
        return text_of(self.read_bytes(), self.origin, self.encoding)

    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        return numbered_lines(self.text())
