"""Writing keywords into photos and XMP sidecars, with ExifTool.

ExifTool works on copies. A copy replaces its file only after it has been read back.
"""

import html
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from rmsl_cli.data.readers.photo_keywords import (
    IPTC,
    OUR_NAMESPACE,
    Fields,
    fields_in_photo,
    fields_in_sidecar,
    sidecar_of,
)
from rmsl_cli.errors import InputError
from rmsl_cli.files import atomic_path, file_stamp, writing
from rmsl_cli.tagging.keyword_edits import PhotoTags, edited

# Photos of other formats get a sidecar.
_HOLD_XMP = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif"}
_FILES_AT_ONCE = 32
# Perl code that declares rmsl's own two XMP fields to ExifTool.
_EXIFTOOL_CONFIG = f"""
%Image::ExifTool::UserDefined = ('Image::ExifTool::XMP::Main' => {{
    rmsl => {{SubDirectory => {{TagTable => 'Image::ExifTool::UserDefined::rmsl'}}}},
}});
%Image::ExifTool::UserDefined::rmsl = (
    GROUPS => {{0 => 'XMP', 1 => 'XMP-rmsl', 2 => 'Image'}},
    NAMESPACE => {{rmsl => '{OUR_NAMESPACE}'}},
    WRITABLE => 'string',
    Added => {{List => 'Bag'}},
    Unconfirmed => {{List => 'Bag'}},
);
1;
"""


@dataclass
class WriteReport:
    """The files that changed, and for each that could not, the cause."""

    changed: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Change:
    """A planned edit of one file. `stamp` is its `file_stamp` from when `before` was read."""

    path: Path
    stamp: tuple[int, ...]
    before: Fields
    after: Fields


def find_exiftool() -> str:
    """The program's path."""
    if path := shutil.which("exiftool"):
        return path
    raise InputError(
        "--write-keywords needs ExifTool, which is not on the PATH. Install it, as with "
        "apt install libimage-exiftool-perl or brew install exiftool."
    )


def write_keywords(photos: Mapping[Path, PhotoTags], into_photos: bool) -> WriteReport:
    """Add each photo's tags to its sidecar, or to the photo and any sidecar that it has."""
    report = WriteReport()
    batch: dict[Path, _Change] = {}
    for photo, tags in tqdm(photos.items(), "keywords", delay=1, disable=None):
        for path in _files_of(photo, into_photos):
            # Two photos may share a sidecar, or be links to one file.
            if len(batch) == _FILES_AT_ONCE or path.resolve() in batch:
                _apply(list(batch.values()), report)
                batch.clear()
            try:
                stamp = file_stamp(path)
                before = _fields(path)
                hidden = {} if path == photo else fields_in_photo(photo)
            except (InputError, OSError) as error:
                report.failed[path] = str(error)
                continue
            after = edited(before, hidden, tags)
            if after != before:
                batch[path.resolve()] = _Change(path, stamp, before, after)
    _apply(list(batch.values()), report)
    return report


def _files_of(photo: Path, into_photos: bool) -> Iterator[Path]:
    """The files that get a photo's keywords."""
    sidecar = sidecar_of(photo)
    if isinstance(sidecar, Path):
        yield sidecar
    if into_photos and photo.suffix.lower() in _HOLD_XMP:
        yield photo
    elif sidecar is None:
        yield photo.with_name(f"{photo.name}.xmp")


def _fields(path: Path) -> Fields:
    if path.suffix.lower() != ".xmp":
        return fields_in_photo(path)
    return fields_in_sidecar(path) if path.exists() else {}


def _apply(changes: list[_Change], report: WriteReport) -> None:
    """Make some changes in one run of ExifTool."""
    if not changes:
        return
    with tempfile.TemporaryDirectory(prefix="rmsl-keywords-") as name, writing(Path(name)):
        folder = Path(name)
        copies, arguments = [], []
        for number, change in enumerate(changes):
            # Without a suffix, ExifTool goes by the content: many a .jpg is a PNG.
            suffix = ".xmp" if change.path.suffix.lower() == ".xmp" else ""
            copy = folder / f"file{number}{suffix}"
            if change.path.exists() and change.path.stat().st_size:
                shutil.copyfile(change.path, copy)
            copies.append(copy)
            arguments += [*_arguments(change), copy.name, "-execute"]
        messages = _run_exiftool(arguments, folder)
        for change, copy in zip(changes, copies, strict=True):
            if cause := _why_unfit(change, copy, messages):
                report.failed[change.path] = cause
            else:
                _replace(change.path.resolve(), copy)
                report.changed.append(change.path)


def _arguments(change: _Change) -> Iterator[str]:
    """Single values are added and removed, so the others stay as they were, in their order."""
    for each in {**change.before, **change.after}:
        before, after = change.before.get(each, []), change.after.get(each, [])
        yield from (f"-{each.name}-={_escaped(value)}" for value in before if value not in after)
        yield from (f"-{each.name}+={_escaped(value)}" for value in after if value not in before)
    if change.before.get(IPTC) != change.after.get(IPTC):
        # With a stale digest, Adobe's programs would prefer IPTC's fields to XMP's.
        yield "-Photoshop:IPTCDigest=new"


def _escaped(value: str) -> str:
    """A value in the HTML escapes of the option -E, so that it fits on one line."""
    return html.escape(value).replace("\n", "&#10;").replace("\r", "&#13;")


def _run_exiftool(arguments: list[str], folder: Path) -> list[str]:
    """Run commands that each end in -execute, and return ExifTool's messages."""
    (folder / "config").write_text(_EXIFTOOL_CONFIG, "utf-8")
    # The end of the file runs the last command, so its -execute would add an empty one.
    (folder / "arguments").write_text("\n".join(arguments[:-1]), "utf-8")
    command = [find_exiftool(), "-config", "config", "-@", "arguments"]
    command += ["-common_args", "-E", "-overwrite_original"]
    done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    return done.stderr.decode(errors="replace").splitlines()


def _why_unfit(change: _Change, copy: Path, messages: list[str]) -> str | None:
    """Why the edited copy must not replace its file, or None if it may."""

    def as_sets(fields: Fields) -> dict[object, set[str]]:
        return {each: set(values) for each, values in fields.items()}

    if as_sets(_fields(copy)) != as_sets(change.after):
        ending = f" - {copy.name}"
        said = [line.removesuffix(ending) for line in messages if line.endswith(ending)]
        return f"ExifTool says: {said[-1]}" if said else "ExifTool did not write them as asked"
    if file_stamp(change.path) != change.stamp:
        return "another program changed it meanwhile"
    path = change.path.resolve()
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        return "it is read-only"
    return None


def _replace(path: Path, copy: Path) -> None:
    with atomic_path(path) as temporary:
        shutil.copyfile(copy, temporary)
        if path.exists():
            shutil.copystat(path, temporary)
            # Photo programs notice a change by its time.
            os.utime(temporary)
