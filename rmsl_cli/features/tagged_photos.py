"""Finding photos together with their tags."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import Found, find_photos, is_photo_name
from rmsl_cli.importing.formats import read_photo_layout
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.tags.tag_source import TagSource, explained, read_tag_files
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import listing


def list_photos(source: Path, column: str | None = None) -> Found:
    """Find the photos of a folder, archive or Parquet file, and print how many there are."""
    found = find_photos(source, column)
    line = f"{source}: {len(found.photos):,} photos"
    if found.ignored:
        line += f"; ignored {len(found.ignored):,} other files: {listing(found.ignored, 3)}"
    print(line, file=sys.stderr)
    return found


def photos_and_tags(
    photos: Path, source: TagSource, say: Callable[[str], None], for_tagging: bool = False
) -> tuple[Found, Tags | None]:
    """The photos at a path, and any tags that the source gives them.

    For tagging, a blank row is still to be tagged, and earlier suggestions are not tags.
    """
    source.check()
    found = list_photos(photos, source.table.image_column)
    if source.paths:
        return found, read_tag_files(source, say, for_tagging)
    if not source.layout:
        return found, None
    tags = explained(tags_from_photos(found, photos, source.layout, for_tagging), say)
    # A photo that lies in several class folders is listed once, and its other copies are dropped.
    listed = set(tags.images)
    return replace(found, photos=[photo for photo in found.photos if photo.name in listed]), tags


def tags_from_photos(found: Found, source: Path, layout: str, for_tagging: bool = False) -> Tags:
    """The tags that the photos' folders or keywords give them."""
    locations = {photo.name: photo.location for photo in found.photos}
    return read_photo_layout(layout, locations, str(source), for_tagging)


def tags_among_sources(sources: Sources, layout: str) -> Tags:
    """The tags of the photos that an import was given beside its arrays."""
    photos = [file.origin for file in sources.files if is_photo_name(file.name)]
    holders = [path for path in sources.paths if any(Path(p).is_relative_to(path) for p in photos)]
    if len(holders) != 1:
        raise InputError(
            f"--tags-from needs one folder or zip archive of photos, and {sources} has "
            f"{len(holders)}. Name one among the sources."
        )
    return tags_from_photos(list_photos(holders[0]), holders[0], layout)
