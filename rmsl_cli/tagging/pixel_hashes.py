"""Identifying a photo by its pixels, whatever its name and its metadata."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rmsl_cli.features.collection import Collection
from rmsl_cli.features.decoding import WORKING_SIDE, upright_rgb
from rmsl_cli.features.photo_cache import Shelf, make_key
from rmsl_cli.features.photos import Photo
from rmsl_cli.importing.photo_files import pillow_formats

if TYPE_CHECKING:
    from PIL.Image import Image

_DIGEST_BYTES = 16
# For each value of the EXIF flag, Pillow's name of the move that undoes it.
_TURNS_BACK = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}


class PixelDigests(NamedTuple):
    """Hashes of a photo's decoded pixels, which writing keywords does not change.

    `stored` ignores the EXIF flag that turns the photo, so rotating does not change it either.
    `upright` obeys the flag. Some saved answers name their photos by that.
    """

    stored: str
    upright: str


def pixel_digests(photos: Collection) -> list[PixelDigests]:
    """The hashes of each photo."""
    shelf = Shelf(photos.workspace.folder, make_key("pixels", PixelDigests._fields))
    photo_of = dict(zip(photos.digests, photos.photos, strict=True))

    def digest_pixels(file_digests: Sequence[str]) -> list[tuple[str, bytes]]:
        return [(each, " ".join(_digests_of(photo_of[each])).encode()) for each in file_digests]

    known = dict(shelf.entries(photo_of))
    lacking = [file_digest for file_digest in photo_of if file_digest not in known]
    with shelf.filling() as store:
        for _, entries in photos.workspace.map(digest_pixels, lacking, "identifying"):
            store(entries)
            known.update(entries)
    return [PixelDigests(*known[each].decode().split()) for each in photos.digests]


def turned_digests(photo: Photo, file_digest: str, cache: Path) -> list[str]:
    """The `upright` hashes that a photo has under the other values of the EXIF flag."""
    from PIL import Image, ImageOps

    shelf = Shelf(cache, make_key("turned"))
    if shelf.missing([file_digest]):
        image = _opened(photo)
        ImageOps.exif_transpose(image, in_place=True)
        digests = [_digest(upright_rgb(image.transpose(move))) for move in Image.Transpose]
        shelf.put([(file_digest, " ".join(digests).encode())])
    return shelf.get([file_digest])[0].decode().split()


def _digests_of(photo: Photo) -> PixelDigests:
    from PIL import ExifTags, Image, ImageOps

    upright = _digest(photo.decode())
    image = _opened(photo)
    turn_back = _TURNS_BACK.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    if turn_back is None:
        return PixelDigests(upright, upright)
    # Some of Pillow's readers obey the flag unasked, so the photo is turned and turned back.
    ImageOps.exif_transpose(image, in_place=True)
    stored = upright_rgb(image.transpose(Image.Transpose[turn_back]))
    return PixelDigests(_digest(stored), upright)


def _opened(photo: Photo) -> "Image":
    from PIL import Image

    image = Image.open(io.BytesIO(photo.location.read_bytes()), formats=pillow_formats())
    # As in `Photo.decode`, a JPEG is shrunk as it is read.
    image.draft(None, (WORKING_SIDE, WORKING_SIDE))
    return image


def _digest(image: "Image") -> str:
    content = str(image.size).encode() + image.tobytes()
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES].hex()
