"""The files in a folder, a zip archive or a tar archive, without hidden files and other clutter."""

import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from rmsl_cli.importing.stored_file import SourceFile, unpacking
from rmsl_cli.utils.files import writing
from rmsl_cli.utils.limits import check_disk


def files_at(path: Path) -> Iterator[SourceFile]:
    """The file at a path, or every file below a folder. Links are followed, each folder once."""
    if not path.is_dir():
        yield SourceFile(_without_gz(path.name), str(path), str(path))
        return
    seen = set()
    for folder, subfolders, names in os.walk(path, onerror=_raise, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(path).parts)
        for name in sorted(names):
            if not _is_clutter(name):
                file_path = os.path.join(folder, name)
                yield SourceFile(_without_gz(prefix + name), file_path, file_path)


def files_in_zip(archive: SourceFile, path: str, opened: zipfile.ZipFile) -> Iterator[SourceFile]:
    """The members of the archive that lies at `path`. They can be read while it stays open."""
    for member in opened.infolist():
        name = _safe_name(member.filename)
        if name and not member.is_dir():
            yield SourceFile(_without_gz(name), f"{archive}/{name}", path, member.filename, opened)


def files_in_tar(archive: SourceFile, path: str, folder: Path) -> Iterator[SourceFile]:
    """The members of the archive that lies at `path`, each unpacked into a folder."""
    with unpacking(archive), tarfile.open(path) as opened:
        for member in opened:
            name = _safe_name(member.name)
            if not (name and member.isfile()):
                continue
            content = opened.extractfile(member)
            assert content is not None
            copy = folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            check_disk(member.size, f"{archive}/{name}", folder)
            with writing(copy), copy.open("wb") as target:
                shutil.copyfileobj(content, target)
            yield SourceFile(_without_gz(name), f"{archive}/{name}", str(copy))


def _raise(error: OSError) -> None:
    raise error


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _safe_name(member: str) -> str:
    """A member's path with no way out of its folder; empty if the member is clutter."""
    parts = [part for part in re.split(r"[/\\:]", member) if part not in ("", ".", "..")]
    return "" if any(map(_is_clutter, parts)) else "/".join(parts)


def _without_gz(name: str) -> str:
    return name[: -len(".gz")] if name.lower().endswith(".gz") else name
