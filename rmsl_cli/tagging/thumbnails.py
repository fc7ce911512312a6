"""The pages' pictures: JPEG copies of the photos, named by the photos' content."""

import io
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rmsl_cli.features.collection import Collection
from rmsl_cli.features.photos import Photo

SIDE = 320
LARGE_SIDE = 1280
_BROWSERS_SHOW = {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".webp", ".avif"}
# Other files in the folder are not ours to delete.
_OWN_FILE = re.compile(r"[0-9a-f]{32}(\.large)?\.jpg(\.tmp)?")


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
    image = photo.decode()
    image.thumbnail((side, side))
    image.info.clear()
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=80)
    return stream.getvalue()


def update_thumbnails(folder: Path, collections: Sequence[Collection]) -> None:
    """Make the pictures that the folder lacks, and delete those of photos that are gone."""
    wanted: dict[str, tuple[Photo, int]] = {}
    for collection in collections:
        for digest, photo in zip(collection.digests, collection.photos, strict=True):
            wanted[thumbnail_name(digest)] = (photo, SIDE)
            if not can_link(photo):
                wanted[large_name(digest)] = (photo, LARGE_SIDE)
    folder.mkdir(parents=True, exist_ok=True)
    _keep_private(folder, [photo for photo, _ in wanted.values()])
    present = {path.name for path in folder.iterdir()}

    def make(names: Sequence[str]) -> None:
        for name in names:
            photo, side = wanted[name]
            # Not `atomic_path`, which syncs: thousands of syncs would take minutes.
            partial = folder / f"{name}.tmp"
            partial.write_bytes(as_jpeg(photo, side))
            partial.replace(folder / name)

    lacking = [name for name in wanted if name not in present]
    list(collections[0].workspace.map(make, lacking, "thumbnails"))
    for name in present - wanted.keys():
        if _OWN_FILE.fullmatch(name):
            (folder / name).unlink(missing_ok=True)


def _keep_private(folder: Path, photos: Sequence[Photo]) -> None:
    """Close the folder to the group, and to other users, if they cannot read every photo."""
    locations = [photo.location for photo in photos]
    files = {
        (each if isinstance(each, Path) else Path(str(each.root.filename))).resolve()
        for each in locations
    }
    folders = {parent for file in files for parent in file.parents}
    # Shifted, a file's bit for reading stands where a folder has its bit for entering.
    modes = [path.stat().st_mode >> 2 for path in files if path.exists()]
    modes += [path.stat().st_mode for path in folders if path.exists()]
    closed = 0
    for entering, everything in ((stat.S_IXGRP, stat.S_IRWXG), (stat.S_IXOTH, stat.S_IRWXO)):
        if not all(mode & entering for mode in modes):
            closed |= everything
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & closed:
        # Some file systems have no permissions to set, and the folder may be another user's.
        with suppress(PermissionError):
            folder.chmod(mode & ~closed)
