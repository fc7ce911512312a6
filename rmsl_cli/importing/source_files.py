"""The files that a user points at, whether they lie in folders or in archives."""

import os
import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from rmsl_cli.data.matching import PHOTO_SUFFIX
from rmsl_cli.errors import InputError
from rmsl_cli.importing.file_listing import files_at, files_in_tar, files_in_zip
from rmsl_cli.importing.packed import how_to_unpack, is_packed
from rmsl_cli.importing.stored_file import SourceFile, unpacking
from rmsl_cli.importing.tables.roles.role_words import part_in
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import writing
from rmsl_cli.utils.limits import ARCHIVE_NESTING, check_disk
from rmsl_cli.utils.text import ContentKind, describe_content, natural_key

_TAR = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)
# Of other content, the archive's own reader says what is wrong.
_NEVER_AN_ARCHIVE = (
    ContentKind.EMPTY,
    ContentKind.TEXT,
    ContentKind.WEB_PAGE,
    ContentKind.LFS_POINTER,
)


def only_one(copies: Sequence[SourceFile]) -> SourceFile:
    """The first of the files that could serve one purpose, provided that they are all alike."""
    first, *others = copies
    for other in others:
        if other.digest() != first.digest():
            raise InputError(
                f"{first} and {other} differ, and either could be the one meant. "
                "Move the wrong one away, or name only the folders and archives to import."
            )
    return first


def by_number(found: Iterable[tuple[re.Match[str], SourceFile]]) -> dict[int, SourceFile]:
    """The one file for each number that the matches captured."""
    copies = defaultdict(list)
    for match, file in found:
        copies[int(match[1])].append(file)
    return {number: only_one(files) for number, files in copies.items()}


class _Mapped:
    """Stands in for a mapped array, and hands out copies, which do not keep its file open."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.dtype = array.dtype
        self.shape = array.shape
        self.ndim = array.ndim
        self.size = array.size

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
        self.paths = list(paths)
        self.encoding = encoding
        self.files: list[SourceFile] = []
        self.packed: list[str] = []
        """The RAR and 7z archives among them, which may or may not have been unpacked."""
        self._scratch = scratch
        self.stack = ExitStack()
        """What stays open until the `with` block ends."""
        self._by_name: dict[str, list[SourceFile]] = defaultdict(list)

    def __str__(self) -> str:
        return ", ".join(map(str, self.paths))

    def __enter__(self) -> "Sources":
        try:
            self._gather()
        except BaseException:
            self.stack.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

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
        """The files that are named like photos."""
        return [file for file in self.files if PHOTO_SUFFIX.search(file.name)]

    def on_disk(self, file: SourceFile) -> Path:
        """A path to a file's content, for readers that need to seek or map it."""
        if file.is_plain:
            return Path(file.path)
        copy = self._new_folder() / file.basename
        check_disk(file.size(), file, copy.parent)
        with file.open() as stream, writing(copy), copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        return copy

    def until_the_end(self, mapped: Array) -> Any:
        """A mapped array that lets go of its file when the import ends, before that is deleted."""
        holder = _Mapped(mapped)
        self.stack.callback(delattr, holder, "array")
        return holder

    def close_later(self, resource: object) -> None:
        """Keep an open file until the import ends."""
        self.stack.callback(resource.close)  # type: ignore[attr-defined]

    def _new_folder(self) -> Path:
        if self._scratch is not None:
            self._scratch.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix=".rmsl-unpacked-", dir=self._scratch)
        return Path(self.stack.enter_context(folder))

    def _gather(self) -> None:
        found: dict[str, SourceFile] = {}
        for path in self.paths:
            if not path.exists():
                raise InputError(f"{path} does not exist. Check the path.")
            if path.is_file() and is_packed(path.name):
                raise InputError(f"{path}: {how_to_unpack(str(path))}")
            for file in files_at(path):
                found.setdefault(os.path.abspath(file.path), file)
        files: Iterable[SourceFile] = found.values()
        depth = 1
        while archives := self._take(files):
            ARCHIVE_NESTING.check(depth, archives[0])
            files = self._members_of(archives)
            depth += 1
        self.files.sort(key=lambda file: natural_key(file.name))

    def _take(self, files: Iterable[SourceFile]) -> list[SourceFile]:
        """Take the plain files, and give back the archives that are still to be opened."""
        archives = []
        for file in files:
            if file.suffix == ".zip" or _TAR.search(file.name):
                archives.append(file)
            elif is_packed(file.name):
                self.packed.append(file.origin)
            else:
                file = replace(file, encoding=self.encoding) if self.encoding else file
                self.files.append(file)
                self._by_name[file.basename.lower()].append(file)
        return archives

    def _members_of(self, archives: list[SourceFile]) -> Iterator[SourceFile]:
        for archive in archives:
            path = self._checked_path(archive)
            if archive.suffix == ".zip":
                with unpacking(archive):
                    opened = self.stack.enter_context(zipfile.ZipFile(path))
                members = files_in_zip(archive, path, opened)
            else:
                members = files_in_tar(archive, path, self._new_folder())
            # An archive often lies beside its unpacked copy.
            fresh = [member for member in members if not self._has_copy_of(member)]
            yield from fresh

    def _has_copy_of(self, member: SourceFile) -> bool:
        """Whether a file is this member again. That of train.zip never is that of test.zip."""

        def part_of(file: SourceFile) -> str | None:
            holder = file.origin.replace(os.sep, "/").rpartition(member.name)[0]
            return part_in(PurePosixPath(holder).name)

        return any(
            f"/{file.origin}".replace(os.sep, "/").removesuffix(".gz").endswith(f"/{member.name}")
            and (part_of(file) == part_of(member) or None in (part_of(file), part_of(member)))
            and file.size() == member.size()
            and file.digest() == member.digest()
            for file in self._by_name.get(member.basename.lower(), ())
        )

    def _checked_path(self, archive: SourceFile) -> str:
        path = self.on_disk(archive) if archive.archive else Path(archive.path)
        with path.open("rb") as stream:
            kind = describe_content(stream.read(512))
        if kind in _NEVER_AN_ARCHIVE:
            raise InputError(f"{archive} has the wrong format: it is {kind}, not an archive.")
        return str(path)
