"""Writing keywords into photos and XMP sidecars.

ExifTool works on copies. A copy's content goes into its file only after it has been read back.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from tqdm import tqdm

from rmsl_cli.errors import DiskFull, InputError
from rmsl_cli.importing.tags.readers.keyword_fields import (
    Fields,
    fields_in_photo,
    fields_in_sidecar,
)
from rmsl_cli.importing.tags.readers.photo_keywords import PhotoFields, SidecarFinder, Sidecars
from rmsl_cli.tagging.exiftool import Edit, edit_files
from rmsl_cli.tagging.file_content import create_beside, replace_content
from rmsl_cli.tagging.keyword_edits import (
    PhotoTags,
    edited_photo,
    edited_shared_sidecar,
    edited_sidecar,
)
from rmsl_cli.utils.files import file_stamp, writing

# Photos of other formats get a sidecar.
_HOLD_XMP = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif"}
_FILES_AT_ONCE = 32


@dataclass
class WriteReport:
    """The files that changed, and for each that could not, the cause."""

    changed: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Change:
    """A planned edit of a photo or its sidecar. `stamp` is from before the file was read."""

    path: Path
    photo: Path
    stamp: tuple[int, ...]
    before: Fields
    after: Fields

    @property
    def is_of_sidecar(self) -> bool:
        return self.path != self.photo


def write_keywords(photos: Mapping[Path, PhotoTags], into_photos: bool) -> WriteReport:
    """Give each photo its owner's keywords plus these tags.

    They go into its sidecar, or with `into_photos` into the photo and any sidecar that it has.
    """
    report = WriteReport()
    finder = SidecarFinder()
    batch: dict[object, _Change] = {}
    for photo, tags in tqdm(photos.items(), "keywords", delay=1, disable=None):
        sidecars = finder.of(photo)
        # Two photos may share a sidecar, or be links to one file.
        files = [cast(Path, file) for file in (photo, *sidecars) if file]
        if len(batch) >= _FILES_AT_ONCE or any(_identity(file) in batch for file in files):
            _apply(list(batch.values()), report)
            batch.clear()
        try:
            changes = _changes(photo, sidecars, tags, into_photos)
        except (InputError, OSError) as error:
            report.failed[photo] = str(error)
            continue
        batch |= {_identity(change.path): change for change in changes}
    _apply(list(batch.values()), report)
    return report


def _identity(path: Path) -> object:
    """What all names of one file have in common."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    # Some network drives number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _changes(photo: Path, sidecars: Sidecars, tags: PhotoTags, into_photos: bool) -> list[_Change]:
    """The edits that one photo's files need."""
    own = cast(Path, sidecars.own or photo.with_name(f"{photo.name}.xmp"))
    shared = cast(Path | None, sidecars.shared)
    stamps = {path: file_stamp(path) for path in (photo, own, shared) if path}
    if not stamps[photo]:
        raise InputError("it is gone")
    files = PhotoFields.read(photo, sidecars)

    edits = {}
    is_written_into = into_photos and photo.suffix.lower() in _HOLD_XMP
    if sidecars.own or not is_written_into:
        edits[own] = files.sidecar, edited_sidecar(files, tags)
    if is_written_into:
        edits[photo] = files.photo, edited_photo(files, tags)
    if shared:
        edits[shared] = files.shared, edited_shared_sidecar(files)
    return [
        _Change(path, photo, stamps[path], before, after)
        for path, (before, after) in edits.items()
        if before != after
    ]


def _apply(changes: list[_Change], report: WriteReport) -> None:
    """Make some changes in one run of ExifTool."""
    if not changes:
        return
    with tempfile.TemporaryDirectory(prefix="rmsl-keywords-") as name, writing(Path(name)):
        folder = Path(name)
        copies, edits = {}, {}
        for number, change in enumerate(changes):
            # Without a suffix, ExifTool goes by the content: many a .jpg is a PNG.
            copy = folder / f"file{number}{'.xmp' if change.is_of_sidecar else ''}"
            is_new = not (change.path.exists() and change.path.stat().st_size)
            if not is_new:
                shutil.copyfile(change.path, copy)
            copies[copy] = change
            edits[copy.name] = Edit(change.before, change.after, change.photo if is_new else None)
        messages = edit_files(folder, edits)
        given_up = set()
        for copy, change in copies.items():
            # A guess in the photo that its sidecar lacks would look as if the owner deleted it.
            if change.photo in given_up:
                continue
            try:
                _check(change, copy, messages.get(copy.name))
                _put_in_place(change, copy)
                report.changed.append(change.path)
            except DiskFull:
                raise
            except (InputError, OSError) as error:
                report.failed[change.path] = str(error)
                given_up.add(change.photo)


def _check(change: _Change, copy: Path, message: str | None) -> None:
    """Stop if the edited copy must not replace its file."""

    def as_sets(fields: Fields) -> dict[object, set[str]]:
        return {each: set(values) for each, values in fields.items() if values}

    read = fields_in_sidecar if change.is_of_sidecar else fields_in_photo
    if not copy.exists() or as_sets(read(copy)) != as_sets(change.after):
        raise InputError(
            f"ExifTool says: {message}" if message else "ExifTool did not write them as asked"
        )
    if file_stamp(change.path) != change.stamp:
        raise InputError("another program changed it meanwhile")
    path = change.path.resolve()
    if path.exists() and _is_read_only(path):
        raise InputError("it is read-only")
    if _is_read_only(path.parent):
        raise InputError("its folder is read-only")


def _is_read_only(path: Path) -> bool:
    # The system lets root write to anything, but what the owner has protected stays so.
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def _put_in_place(change: _Change, copy: Path) -> None:
    if change.path.exists():
        # People sort photos by their dates, but programs notice a changed sidecar by its date.
        replace_content(change.path, copy, keep_date=not change.is_of_sidecar)
    else:
        create_beside(change.path.resolve(), copy, change.photo)
