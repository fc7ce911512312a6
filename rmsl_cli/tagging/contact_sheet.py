"""The contact sheet: a page of every photo with its tags, which needs no server."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rmsl_cli.features.photos import THUMBNAILS_SUFFIX
from rmsl_cli.files import write_text
from rmsl_cli.tagging.page import collection_id, render
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.thumbnails import can_link, large_name, thumbnail_name

PAGE_PHOTOS = 120


def download_name(sheet: Path, pictures: Pictures) -> str:
    """The name of the sheet's download, which no other sheet or collection shares."""
    return f"{sheet.stem}-{collection_id(pictures)}.corrected.csv"


def write_contact_sheet(
    path: Path,
    title: str,
    pictures: Pictures,
    catalogue: dict[str, Any],
    download: str,
    command: str,
) -> None:
    """Write the page. `update_thumbnails` must have put its thumbnails beside it.

    The page saves a person's answers as the file `download`, and shows `command` as the way to
    learn from that file.
    """
    thumbnails = _link(path.with_suffix(THUMBNAILS_SUFFIX), path.parent)
    entries = []
    for entry, photo in zip(catalogue["photos"], pictures.distinct.photos, strict=True):
        small = f"{thumbnails}/{thumbnail_name(entry['digest'])}"
        if can_link(photo):
            large = _link(Path(str(photo.location)), path.parent)
        else:
            large = f"{thumbnails}/{large_name(entry['digest'])}"
        entries.append(entry | {"small": small, "large": large})
    page = render(
        "sheet.html",
        title=title,
        collection=collection_id(pictures),
        page_photos=PAGE_PHOTOS,
        catalogue=catalogue | {"photos": entries},
        download=download,
        command=command,
    )
    write_text(path, page)


def _link(target: Path, page_folder: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(target, page_folder)).as_posix()))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return target.absolute().as_uri()
