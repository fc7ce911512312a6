"""The pages' pictures: JPEG copies of the photos, named by the photos' content."""

import io
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from rmsl_cli.features.collection import Collection
from rmsl_cli.features.photos import Photo

SIDE, LARGE_SIDE = 320, 1280
_BROWSERS_SHOW = {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".webp", ".avif"}


def thumbnail_name(digest: str) -> str:
    """The file name of a photo's thumbnail."""
    return f"{digest}.jpg"


def large_name(digest: str) -> str:
    """The file name of the large copy of a photo to which the sheet cannot link."""
    return f"{digest}.large.jpg"


def can_link(photo: Photo) -> bool:
    """Whether a browser can show the photo's own file."""
    is_shown = PurePosixPath(photo.name).suffix.lower() in _BROWSERS_SHOW
    return is_shown and isinstance(photo.location, Path)


def as_jpeg(photo: Photo, side: int) -> bytes:
    """The upright picture within a square of this side, without any metadata."""
    image, stream = photo.decode(), io.BytesIO()
    image.thumbnail((side, side))
    image.info.clear()
    image.save(stream, "JPEG", quality=80)
    return stream.getvalue()


def update_thumbnails(folder: Path, photos: Collection) -> None:
    """Make the pictures that the folder lacks, and delete those of photos that are gone."""
    wanted = {}
    for digest, photo in zip(photos.digests, photos.photos, strict=True):
        wanted[thumbnail_name(digest)] = photo, SIDE
        if not can_link(photo):
            wanted[large_name(digest)] = photo, LARGE_SIDE
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.name for path in folder.iterdir()}

    def make(names: Sequence[str]) -> None:
        for name in names:
            # Renamed like every output, but not synced: thousands of syncs would take minutes.
            partial = folder / f"{name}.tmp"
            partial.write_bytes(as_jpeg(*wanted[name]))
            partial.replace(folder / name)

    lacking = [name for name in wanted if name not in present]
    list(photos.workspace.map(make, lacking, "thumbnails"))
    for name in present - wanted.keys():
        if re.fullmatch(r"[0-9a-f]{32}(\.large)?\.jpg(\.tmp)?", name):
            (folder / name).unlink(missing_ok=True)
