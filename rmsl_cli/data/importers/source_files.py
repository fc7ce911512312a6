"""The files that a user points at, whether they lie in folders or in archives."""

import gzip
import hashlib
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.matching import PHOTO_SUFFIX
from rmsl_cli.data.packed import how_to_unpack, is_packed
from rmsl_cli.data.text import describe_content, natural_key, numbered_lines, read_whole, text_of
from rmsl_cli.errors import InputError
from rmsl_cli.files import writing
from rmsl_cli.limits import ARCHIVE_NESTING, check_disk

_TAR = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)
_ARCHIVE_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, lzma.LZMAError, zlib.error),
    EOFError,
)


@contextmanager
def _unpacking(source: object) -> Iterator[None]:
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
        with _unpacking(self), ExitStack() as stack:
            stream: IO[bytes]
            if self.archive is None:
                stream = stack.enter_context(open(self.path, "rb"))
            else:
                try:
                    stream = stack.enter_context(self.archive.open(self.member or ""))
                except (RuntimeError, NotImplementedError) as error:
                    raise InputError(f"{self} cannot be read ({error}). Unpack it first.") from None
            # Browsers sometimes unpack a download and keep its .gz name.
            if (self.member or self.path).lower().endswith(".gz"):
                packed = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                stream = stack.enter_context(gzip.open(stream)) if packed else stream  # type: ignore[arg-type]
            yield stream

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return read_whole(stream, self)

    def text(self) -> str:
        return text_of(self.read_bytes(), self.origin, self.encoding)

    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        return numbered_lines(self.text())


def only_one(copies: Sequence[SourceFile]) -> SourceFile:
    """The first of the files that could serve one purpose, provided that they are all alike."""
    first, *others = copies
    for other in others:
        if _digest(other) != _digest(first):
            raise InputError(
                f"{first} and {other} differ, and either could be the one meant. "
                "Move the wrong one away, or name only the folders and archives to import."
            )
    return first


def _digest(file: SourceFile) -> bytes:
    with file.open() as stream:
        return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]


def by_number(found: Iterable[tuple[re.Match[str], SourceFile]]) -> dict[int, SourceFile]:
    """The one file for each number that the matches captured."""
    copies = defaultdict(list)
    for match, file in found:
        copies[int(match[1])].append(file)
    return {number: only_one(files) for number, files in copies.items()}


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _parts(member: str) -> list[str]:
    """A member's path with no way out of its folder; empty if the member is clutter."""
    parts = [part for part in re.split(r"[/\\:]", member) if part not in ("", ".", "..")]
    return [] if any(map(_is_clutter, parts)) else parts


class _Mapped:
    """Stands in for a mapped array, and hands out copies, which do not keep its file open."""

    def __init__(self, array: Array) -> None:
        self.array, self.dtype = array, array.dtype
        self.shape, self.ndim, self.size = array.shape, array.ndim, array.size

    def __getitem__(self, index: Any) -> Array:
        return np.array(self.array[index])


class Sources:
    """Every file in the given files, folders and archives, and in the archives that those hold.

    Zip archives are read in place. Tar archives have no index, so they are unpacked into a
    temporary folder inside `scratch`, which lasts until the `with` block ends.
    """

    def __init__(
        self, paths: Iterable[Path], scratch: Path | None = None, encoding: str | None = None
    ) -> None:
        self.paths, self.encoding = list(paths), encoding
        self.files: list[SourceFile] = []
        self.packed: list[str] = []
        """The RAR and 7z archives among them, which may or may not have been unpacked."""
        self._scratch = scratch
        self._stack = ExitStack()
        self._by_name: dict[str, list[SourceFile]] = defaultdict(list)

    def __str__(self) -> str:
        return ", ".join(map(str, self.paths))

    def __enter__(self) -> "Sources":
        try:
            self._gather()
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def exclude(self, path: Path) -> None:
        """Forget a file, such as an earlier output that lies among the inputs."""
        for file in self._by_name.get(path.name.lower(), ()):
            if Path(file.path).resolve() == path.resolve():
                self.files.remove(file)

    def exclude_label_files(self, folder: Path) -> None:
        """Forget the label files in a folder that is read by other means."""
        root = folder.resolve()
        texts = (file for file in self.files if file.suffix in (".txt", ".xml"))
        inside = {file for file in texts if Path(file.path).resolve().is_relative_to(root)}
        self.files = [file for file in self.files if file not in inside]

    def find(self, *basenames: str) -> SourceFile | None:
        """The one file with the first of these names that exists, in any letter case."""
        for basename in basenames:
            if copies := self._by_name.get(basename.lower()):
                return only_one(copies)
        return None

    def matching(self, pattern: str) -> list[tuple[re.Match[str], SourceFile]]:
        """The files whose path ends in whole parts that match a pattern, in any letter case."""
        ending = re.compile(rf"(?:^|/)(?:{pattern})$", re.IGNORECASE)
        return [(match, file) for file in self.files if (match := ending.search(file.name))]

    def numbered(self, pattern: str) -> dict[int, SourceFile]:
        """The one matching file for each number that the pattern captures."""
        return by_number(self.matching(pattern))

    def photos(self) -> list[SourceFile]:
        return [file for file in self.files if PHOTO_SUFFIX.search(file.name)]

    def on_disk(self, file: SourceFile) -> Path:
        """A path to a file's content, for readers that need to seek or map it."""
        if file.is_plain:
            return Path(file.path)
        copy = self._new_folder() / file.basename
        check_disk(_size(file), file, copy.parent)
        with file.open() as stream, writing(copy), copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        return copy

    def until_the_end(self, mapped: Array) -> Any:
        """A mapped array that lets go of its file when the import ends, before that is deleted."""
        holder = _Mapped(mapped)
        self._stack.callback(delattr, holder, "array")
        return holder

    def close_later(self, resource: object) -> None:
        """Keep an open file until the import ends."""
        self._stack.callback(resource.close)  # type: ignore[attr-defined]

    def _new_folder(self) -> Path:
        if self._scratch is not None:
            self._scratch.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix=".rmsl-unpacked-", dir=self._scratch)
        return Path(self._stack.enter_context(folder))

    def _gather(self) -> None:
        found: dict[str, SourceFile] = {}
        for path in self.paths:
            if not path.exists():
                raise InputError(f"{path} does not exist. Check the path.")
            if path.is_file() and is_packed(path.name):
                raise InputError(f"{path}: {how_to_unpack(str(path))}")
            for file in _walk(path) if path.is_dir() else [_file(path.name, str(path), str(path))]:
                found.setdefault(os.path.abspath(file.path), file)
        archives = [(file, 1) for file in found.values() if not self._add(file)]
        while archives:
            archive, depth = archives.pop(0)
            ARCHIVE_NESTING.check(depth, archive)
            members = self._unzip(archive) if archive.suffix == ".zip" else self._untar(archive)
            # An archive often lies beside its unpacked copy.
            fresh = [member for member in members if not self._has_copy_of(member)]
            archives += [(member, depth + 1) for member in fresh if not self._add(member)]
        self.files.sort(key=lambda file: natural_key(file.name))

    def _add(self, file: SourceFile) -> bool:
        """Take a file, or say that it is an archive to be opened."""
        if file.suffix == ".zip" or _TAR.search(file.name):
            return False
        if is_packed(file.name):
            self.packed.append(file.origin)
            return True
        file = replace(file, encoding=self.encoding) if self.encoding else file
        self.files.append(file)
        self._by_name[file.basename.lower()].append(file)
        return True

    def _has_copy_of(self, member: SourceFile) -> bool:
        return any(
            f"/{file.origin}".replace(os.sep, "/").endswith(f"/{member.name}")
            and _size(file) == _size(member)
            for file in self._by_name.get(member.basename.lower(), ())
        )

    def _open_archive(self, archive: SourceFile) -> str:
        path = self.on_disk(archive) if archive.archive else Path(archive.path)
        with path.open("rb") as stream:
            kind = describe_content(stream.read(512))
        if kind == "empty" or kind.startswith(("text", "a web page", "a Git")):
            raise InputError(f"{archive} has the wrong format: it is {kind}, not an archive.")
        return str(path)

    def _unzip(self, archive: SourceFile) -> Iterator[SourceFile]:
        path = self._open_archive(archive)
        with _unpacking(archive):
            opened = self._stack.enter_context(zipfile.ZipFile(path))
        for member in opened.infolist():
            if not member.is_dir() and (name := "/".join(_parts(member.filename))):
                yield _file(name, f"{archive}/{name}", path, member.filename, opened)

    def _untar(self, archive: SourceFile) -> Iterator[SourceFile]:
        path, folder = self._open_archive(archive), self._new_folder()
        with _unpacking(archive), tarfile.open(path) as opened:
            for member in opened:
                if member.isfile() and (name := "/".join(_parts(member.name))):
                    content, copy = opened.extractfile(member), folder / name
                    assert content is not None
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    check_disk(member.size, f"{archive}/{name}", folder)
                    with writing(copy), copy.open("wb") as target:
                        shutil.copyfileobj(content, target)
                    yield _file(name, f"{archive}/{name}", str(copy))


def _file(
    name: str,
    origin: str,
    path: str,
    member: str | None = None,
    archive: zipfile.ZipFile | None = None,
) -> SourceFile:
    plain_name = name[:-3] if name.lower().endswith(".gz") else name
    return SourceFile(plain_name, origin, path, member, archive)


def _size(file: SourceFile) -> int:
    if file.archive is None:
        return os.path.getsize(file.path)
    return file.archive.getinfo(file.member or "").file_size


def _walk(root: Path) -> Iterator[SourceFile]:
    def refuse(error: OSError) -> None:
        raise error

    seen = set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        for name in sorted(names):
            if not _is_clutter(name):
                path = os.path.join(folder, name)
                yield _file(prefix + name, path, path)
