"""Finding photos in folders and zip archives, and decoding them to upright 8-bit RGB."""

import io
import os
import struct
import threading
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import numpy as np

from rmsl_cli.data.packed import how_to_unpack, is_packed
from rmsl_cli.data.painted import is_painted
from rmsl_cli.data.photo_files import Location, pillow_formats, size_of
from rmsl_cli.data.readers.parquet import photo_archive
from rmsl_cli.data.readers.shards import shards_in
from rmsl_cli.data.text import natural_key
from rmsl_cli.errors import InputError
from rmsl_cli.extras import require
from rmsl_cli.limits import PIXELS, check_memory

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"}
    | {".ppm", ".pgm", ".pbm", ".pnm", ".jp2", ".avif", ".heic", ".heif"}
)
# Large photos are shrunk as they are read, to a shorter side of this many pixels or up to twice it.
WORKING_SIDE = 512

# Photos of more pixels are decoded one at a time, whatever the number of threads.
_HUGE_PIXELS, _ONE_HUGE_PHOTO = 50_000_000, threading.Lock()
# Of 255. The whole range of 12 bits comes to 16 levels, if a file declares 16.
_ONE_COLOUR_LEVELS = 16
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")
# Folders of rmsl-tag's thumbnails, which must not be taken for photos on the next run.
THUMBNAILS_SUFFIX = ".thumbnails"


class BrokenPhoto(InputError):
    """A photo that cannot be read whole."""

    def __init__(self, photo: "Photo", cause: str) -> None:
        super().__init__(f"{photo.location}: {cause}")
        self.cause = cause


@dataclass(frozen=True)
class Photo:
    """A photo's name in a dataset, and the file or zip member that holds it."""

    name: str
    location: Location

    def stamp(self) -> str:
        """A text that changes when the file does, found without reading it."""
        if isinstance(self.location, zipfile.Path):
            member = self.location.root.getinfo(self.location.at)
            return ascii((os.path.abspath(str(self.location)), member.file_size, member.CRC))
        found = self.location.stat()
        times = (found.st_mtime_ns, found.st_ctime_ns)
        return ascii((os.path.abspath(self.location), found.st_size, found.st_ino, *times))

    def decode(self) -> "Image":
        """The photo as a person sees it: upright, 8-bit RGB, transparency on white."""
        pillow, formats = require("PIL.Image", "photos"), pillow_formats()
        try:
            check_memory(size_of(self.location), "the file", "Shrink it")
            content = self.location.read_bytes()
            image = pillow.open(io.BytesIO(content), formats=formats)
            PIXELS.check(n_pixels := image.width * image.height, f"{image.width} x {image.height}")
            with _ONE_HUGE_PHOTO if n_pixels > _HUGE_PIXELS else nullcontext():
                return _upright_rgb(image)
        except pillow.DecompressionBombError as error:
            raise BrokenPhoto(self, str(PIXELS.error("its size"))) from error
        except pillow.UnidentifiedImageError as error:
            raise BrokenPhoto(self, _why_unidentified(content)) from error
        # Damaged files make Pillow's and zipfile's readers raise errors of every kind.
        except Exception as error:
            raise BrokenPhoto(self, getattr(error, "strerror", None) or str(error)) from error


@dataclass(frozen=True)
class Found:
    """The photos of a source in natural order (im2 before im10), and the other files' names."""

    photos: list[Photo]
    ignored: list[str]


def find_photos(source: Path, column: str | None = None) -> Found:
    """All photos in a folder at any depth, a zip archive or a Parquet file's `column`; or one."""
    photos, ignored = [], []
    for name, location in _files(source, column):
        if is_photo_name(name) and not is_painted(name):
            photos.append(Photo(_clean_name(name), location))
        else:
            ignored.append(_clean_name(name))
    if not photos:
        raise InputError(
            f"{source} holds no photo ({len(ignored)} other files). Give a folder or a zip "
            f"archive with files that end in {', '.join(sorted(SUFFIXES))}."
        )
    return Found(
        sorted(photos, key=lambda photo: (natural_key(photo.name), photo.name)), sorted(ignored)
    )


def is_photo_name(name: str) -> bool:
    """Whether a relative path names a photo, and not a hidden or system file."""
    path = PurePosixPath(name)
    return path.suffix.lower() in SUFFIXES and not any(
        part.startswith(".") or part in _SYSTEM_FOLDERS or part.endswith(THUMBNAILS_SUFFIX)
        for part in path.parts
    )


def _files(source: Path, column: str | None) -> Iterator[tuple[str, Location]]:
    if source.is_dir():
        files = {path.relative_to(source).as_posix(): path for path in _walk(source)}
        yield from files.items()
        if not any(map(is_photo_name, files)):
            for name, shard in shards_in(source).items():
                yield from _members(photo_archive(shard, column), f"{name}/")
    elif not source.exists():
        raise InputError(f"{source} does not exist; give a folder or a zip archive of photos.")
    elif source.suffix.lower() in SUFFIXES:
        yield source.name, source
    elif is_packed(source.name):
        raise InputError(f"{source}: {how_to_unpack(str(source))}")
    elif source.suffix.lower() == ".parquet":
        yield from _members(photo_archive(source, column))
    else:
        yield from _members(_zip_archive(source))


def _members(archive: zipfile.ZipFile, prefix: str = "") -> Iterator[tuple[str, Location]]:
    for member in archive.infolist():
        if not member.is_dir():
            name = member.filename.replace("\\", "/")
            yield prefix + name, zipfile.Path(archive, member.filename)


def _zip_archive(source: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except zipfile.BadZipFile as error:
        raise InputError(
            f"{source} is not a folder, a photo or a whole zip archive. "
            "Unpack it, or download it again if it was cut short."
        ) from error


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Files at any depth, following links except those that lead back up."""
    real = folder.resolve()
    if real in above:
        return
    for path in folder.iterdir():
        if not path.is_dir():
            yield path
        elif not path.name.startswith(".") and not path.name.endswith(THUMBNAILS_SUFFIX):
            yield from _walk(path, above | {real})


def _clean_name(name: str) -> str:
    # macOS decomposes accents in file names, and old disks hold names that are not UTF-8.
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def _why_unidentified(content: bytes) -> str:
    if not content:
        return "the file is empty"
    if content[4:11] in (b"ftyphei", b"ftypmif"):
        return "HEIC photos need a reader: pip install pillow-heif"
    if bands := _tiff_bands(content):
        return f"a TIFF of {bands} is not read; save its red, green and blue bands as 8-bit RGB"
    return "the file is not an image, or its start is damaged"


def _tiff_bands(content: bytes) -> str | None:
    """Such as "4 bands of 16 bits", if the file has a whole TIFF header."""
    from PIL import TiffImagePlugin as tiff

    is_big = content[2:4] == b"+\0"
    try:
        tags = tiff.ImageFileDirectory_v2(content[: 16 if is_big else 8])
        stream = io.BytesIO(content)
        stream.seek(tags.next)
        tags.load(stream)
        return f"{tags[tiff.SAMPLESPERPIXEL]} bands of {tags[tiff.BITSPERSAMPLE][0]} bits"
    except (SyntaxError, LookupError, ValueError, OverflowError, struct.error):
        return None


def is_nearly_one_colour(image: "Image") -> bool:
    """Whether a decoded photo shows next to nothing, as 12 bits in a 16-bit file do."""
    lowest, highest = np.transpose(image.getextrema())
    return bool((highest - lowest <= _ONE_COLOUR_LEVELS).all())


def _upright_rgb(image: "Image") -> "Image":
    from PIL import Image, ImageOps

    image.draft(None, (WORKING_SIDE, WORKING_SIDE))
    # JPEG is shrunk as it is decoded; the other formats are held whole, and converted.
    copies = 6 if image.mode.startswith(("I", "F")) else 4 if image.has_transparency_data else 2
    check_memory(4 * copies * image.width * image.height, "decoding it", "Shrink it")
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion clips at 255, which would turn deep grey photos white.
        values = np.asarray(image, dtype=np.float64)
        white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
        levels = np.rint(values * (255 / max(white, values.max())))
        image = Image.fromarray(levels.clip(0).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("RGB").reduce(max(1, min(image.size) // WORKING_SIDE))
