"""Identifying a photo by its pixels, whatever its name and its metadata."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.photo_files import pillow_formats
from rmsl_cli.data.text import listing
from rmsl_cli.errors import warn
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.decoding import WORKING_SIDE, upright_rgb
from rmsl_cli.features.photo_cache import Shelf, make_key
from rmsl_cli.features.photos import Photo
from rmsl_cli.tagging.verdicts import Verdict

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
    `upright` obeys the flag. Answers that release de28711 saved name their photos by that.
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
    for _, entries in photos.workspace.map(digest_pixels, lacking, "identifying"):
        shelf.put(entries)
        known.update(entries)
    return [PixelDigests(*known[each].decode().split()) for each in photos.digests]


def _digests_of(photo: Photo) -> PixelDigests:
    from PIL import ExifTags, Image, ImageOps

    upright = _digest(photo.decode())
    image = Image.open(io.BytesIO(photo.location.read_bytes()), formats=pillow_formats())
    # As in `decode`, a JPEG is shrunk as it is read.
    image.draft(None, (WORKING_SIDE, WORKING_SIDE))
    turn_back = _TURNS_BACK.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    if turn_back is None:
        return PixelDigests(upright, upright)
    # Some of Pillow's readers obey the flag unasked, so the photo is turned and turned back.
    ImageOps.exif_transpose(image, in_place=True)
    stored = upright_rgb(image.transpose(Image.Transpose[turn_back]))
    return PixelDigests(_digest(stored), upright)


def _digest(image: "Image") -> str:
    content = str(image.size).encode() + image.tobytes()
    return hashlib.sha256(content).digest()[:_DIGEST_BYTES].hex()


@dataclass(frozen=True)
class Pictures:
    """A collection in which copies of a photo count once, and share their answers.

    `photos` has all photos. `keys` names each distinct picture, and `distinct` has its first
    photo. `rows` has, for each of `photos`, its picture's index in `keys` and `distinct`.
    `row_of` has that index by any of the picture's `PixelDigests`.
    """

    photos: Collection
    keys: list[str]
    distinct: Collection
    rows: Array
    row_of: dict[str, int]

    @classmethod
    def of(cls, photos: Collection, digests: Sequence[PixelDigests]) -> "Pictures":
        """The pictures of these photos. Those with the same stored pixels are copies."""
        keys = list(dict.fromkeys(each.stored for each in digests))
        row_of = {key: row for row, key in enumerate(keys)}
        for each in digests:
            row_of.setdefault(each.upright, row_of[each.stored])
        rows = np.array([row_of[each.stored] for each in digests])
        _, firsts = np.unique(rows, return_index=True)
        return cls(photos, keys, photos.subset(firsts), rows, row_of)

    @cached_property
    def _row_of_file(self) -> dict[str, int]:
        return dict(zip(self.photos.digests, self.rows.tolist(), strict=True))

    @cached_property
    def _row_of_name(self) -> dict[str, int]:
        names = (photo.name for photo in self.photos.photos)
        return dict(zip(names, self.rows.tolist(), strict=True))

    def about(self, row: int, verdict: Verdict) -> Verdict:
        """The verdict, with the name and the hashes of a picture."""
        photo, digest = self.distinct.photos[row], self.distinct.digests[row]
        return verdict._replace(image=photo.name, digest=digest, pixels=self.keys[row])

    def located(self, verdict: Verdict) -> Verdict:
        """The verdict, with the name and the hashes that its photo has today, if it is here."""
        # A name counts only in a verdict without hashes: another photo may bear it by now.
        if verdict.digest or verdict.pixels:
            row = self._row_of_file.get(verdict.digest, self.row_of.get(verdict.pixels))
        else:
            typed = verdict.image.replace("\\", "/").removeprefix("./")
            row = self._row_of_name.get(verdict.image, self._row_of_name.get(typed))
        return verdict if row is None else self.about(row, verdict)

    def signs(self, tags: Dataset) -> Array:
        """Pictures x tags: 1 for yes, -1 for no and 0 for unknown. `tags` has a row a photo."""
        known = np.broadcast_to(tags.labeled[:, None], tags.labels.shape)
        if tags.masks.known is not None:
            known = known & tags.masks.known
        said_yes = np.zeros((len(self.keys), len(tags.classes)), bool)
        said_no = np.zeros_like(said_yes)
        np.logical_or.at(said_yes, self.rows, known & tags.labels)
        np.logical_or.at(said_no, self.rows, known & ~tags.labels)
        disputed = np.flatnonzero((said_yes & said_no).any(axis=1))
        if len(disputed):
            names = listing([self.distinct.photos[row].name for row in disputed])
            warn(f"{tags.source}: copies of {names} differ in their tags; each gets them all.")
        return np.select([said_yes, said_no], [1, -1]).astype(np.int8)
