"""Finding the photos in a folder, a zip archive or a Parquet file."""

import io
import os
import threading
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from rmsl_cli.errors import InputError
from rmsl_cli.features.bands import as_stored
from rmsl_cli.features.decoding import upright_rgb, why_unidentified
from rmsl_cli.importing.packed import how_to_unpack, is_packed
from rmsl_cli.importing.painted import is_painted
from rmsl_cli.importing.photo_files import Location, pillow_formats, size_of
from rmsl_cli.importing.tables.parquet import photo_archive
from rmsl_cli.importing.tags.readers.shards import shards_in
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.limits import PIXELS, check_memory
from rmsl_cli.utils.text import natural_key

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"}
    | {".ppm", ".pgm", ".pbm", ".pnm", ".jp2", ".avif", ".heic", ".heif"}
)

# Photos of more pixels are decoded one at a time, whatever the number of threads or processes.
_HUGE_PIXELS = 50_000_000
huge_photo_lock: AbstractContextManager = threading.Lock()
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")
# Folders of rmsl-tag's thumbnails, which must not be taken for photos on the next run.
THUMBNAILS_SUFFIX = ".thumbnails"


class BrokenPhoto(InputError):
    """A photo that cannot be read whole."""

    def __init__(self, photo: "Photo", cause: str) -> None:
        super().__init__(f"{photo.location}: {cause}")
        self.cause = cause
        self._photo = Photo(photo.name, Path(str(photo.location)))

    def __reduce__(self) -> tuple[type, tuple["Photo", str]]:
        return type(self), (self._photo, self.cause)


@dataclass(frozen=True)
class Photo:
    """A photo that has not been read yet.

    Attributes
    ----------
    name : str
        Its path from the collection's folder, with / between the parts. It is the photo's id in a
        dataset.
    location : Path or zipfile.Path
        The file, or the member of a zip archive, that holds it.
    """

    name: str
    location: Location

    def stamp(self) -> str:
        """A text that changes when the file does, found without reading it."""
        path = os.path.abspath(str(self.location))
        if isinstance(self.location, zipfile.Path):
            member = self.location.root.getinfo(self.location.at)
            return ascii((path, member.file_size, member.CRC))
        status = self.location.stat()
        return ascii((path, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))

    def decode(self) -> "Image":
        """Read the photo as a viewer shows it.

        Returns
        -------
        PIL.Image.Image
            The photo in 8-bit RGB, upright, with transparency on white and without an infrared
            band. A large photo is shrunk until its shorter side has 512 to 1,023 pixels.

        Raises
        ------
        BrokenPhoto
            If the file is missing, damaged, too large or not an image.
        """
        pillow = require("PIL.Image", "photos")
        formats = pillow_formats()
        content = self.read()
        try:
            image = pillow.open(io.BytesIO(content), formats=formats)
            n_pixels = image.width * image.height
            PIXELS.check(n_pixels, f"{image.width} x {image.height}")
            with huge_photo_lock if n_pixels > _HUGE_PIXELS else nullcontext():
                return upright_rgb(as_stored(image, content))
        except pillow.DecompressionBombError as error:
            raise self._broken(PIXELS.error("its size")) from error
        except pillow.UnidentifiedImageError as error:
            raise self._broken(why_unidentified(content)) from error
        # Damaged files make Pillow's readers raise errors of every kind.
        except Exception as error:
            raise self._broken(error) from error

    def read(self) -> bytes:
        """The file's bytes. It is a `BrokenPhoto` error if they cannot be had."""
        try:
            check_memory(size_of(self.location), "the file", "Shrink it")
            return self.location.read_bytes()
        # A damaged archive makes zipfile raise errors of every kind.
        except Exception as error:
            raise self._broken(error) from error

    def portable(self) -> "Photo":
        """The same photo in a form that can be sent to another process."""
        if isinstance(self.location, zipfile.Path):
            return _HeldPhoto(self.name, Path(str(self.location)), self.read())
        return self

    def _broken(self, cause: object) -> BrokenPhoto:
        return BrokenPhoto(self, getattr(cause, "strerror", None) or str(cause))


@dataclass(frozen=True)
class _HeldPhoto(Photo):
    """A member of an archive, which only the process that opened it can read."""

    content: bytes

    def read(self) -> bytes:
        return self.content


@dataclass(frozen=True)
class Found:
    """What `find_photos` found.

    Attributes
    ----------
    photos : list of Photo
        The photos, in the natural order of their names: im2 comes before im10.
    ignored : list of str
        The names of the other files.
    """

    photos: list[Photo]
    ignored: list[str]


def find_photos(source: Path, column: str | None = None) -> Found:
    """List the photos in a folder, a zip archive or a Parquet file, without reading them.

    Parameters
    ----------
    source : Path
        A folder, which is searched at every depth, a zip archive, a Parquet file, a folder of
        Parquet files, or one photo.
    column : str, default=None
        The column of a Parquet file that holds the photos. By default it is detected.

    Returns
    -------
    Found
        The photos, and the names of the files that are not photos.

    Raises
    ------
    InputError
        If the source cannot be opened, or holds no photo.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from rmsl_cli.features.photos import find_photos
    >>> with TemporaryDirectory() as folder:
    ...     for name in ["im10.jpg", "im2.jpg", "notes.txt"]:
    ...         Path(folder, name).touch()
    ...     found = find_photos(Path(folder))
    >>> [photo.name for photo in found.photos]
    ['im2.jpg', 'im10.jpg']
    >>> found.ignored
    ['notes.txt']
    """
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
    photos.sort(key=lambda photo: (natural_key(photo.name), photo.name))
    return Found(photos, sorted(ignored))


def is_photo_name(name: str) -> bool:
    """Whether a relative path names a photo, and not a hidden or system file."""
    path = PurePosixPath(name)
    return path.suffix.lower() in SUFFIXES and not any(map(_is_hidden, path.parts))


def _is_hidden(part: str) -> bool:
    return part.startswith(".") or part in _SYSTEM_FOLDERS or part.endswith(THUMBNAILS_SUFFIX)


def _files(source: Path, column: str | None) -> Iterator[tuple[str, Location]]:
    """The name and location of every file in a source, whether or not it is a photo."""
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
