"""The contact sheet's pictures: one small JPEG per photo, named by the photo's content."""

import re
from collections.abc import Sequence
from pathlib import Path

from rmsl_cli.features.collection import Collection

SIDE = 320


def thumbnail_name(digest: str) -> str:
    """The file name of a photo's thumbnail."""
    return f"{digest}.jpg"


def update_thumbnails(folder: Path, collections: Sequence[Collection]) -> None:
    """Make the thumbnails that the folder lacks, and delete those of photos that are gone."""
    wanted = {
        thumbnail_name(digest): photo
        for collection in collections
        for digest, photo in zip(collection.digests, collection.photos, strict=True)
    }
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.name for path in folder.iterdir()}

    def make(names: Sequence[str]) -> None:
        for name in names:
            image, partial = wanted[name].decode(), folder / f"{name}.tmp"
            image.thumbnail((SIDE, SIDE))
            # Renamed like every output, but not synced: thousands of syncs would take minutes.
            image.save(partial, "JPEG", quality=80, comment=b"")
            partial.replace(folder / name)

    lacking = [name for name in wanted if name not in present]
    list(collections[0].workspace.map(make, lacking, "thumbnails"))
    for name in present - wanted.keys():
        if re.fullmatch(r"[0-9a-f]{32}\.jpg(\.tmp)?", name):
            (folder / name).unlink(missing_ok=True)
