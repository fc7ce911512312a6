"""The contact sheet: a page of every photo with its tags, which needs no server."""

import os
from pathlib import Path
from urllib.parse import quote

from rmsl_cli.features.photos import THUMBNAILS_SUFFIX
from rmsl_cli.files import write_text
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.page import catalogue, collection_id, render
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.thumbnails import can_link, large_name, thumbnail_name

PAGE_PHOTOS = 120


def download_name(sheet: Path, pictures: Pictures) -> str:
    """The name of the sheet's download, which no other sheet or collection shares."""
    return f"{sheet.stem}-{collection_id(pictures)}.corrected.csv"


def write_sheet(path: Path, title: str, result: Result, answers: Answers, command: str) -> None:
    """Write the page, whose thumbnails must lie beside it. `command` takes up its download."""
    thumbnails = _link(path.with_suffix(THUMBNAILS_SUFFIX), path.parent)
    data = catalogue(result, answers)
    for entry, photo in zip(data["photos"], result.pictures.distinct.photos, strict=True):
        entry["small"] = f"{thumbnails}/{thumbnail_name(entry['digest'])}"
        if can_link(photo):
            entry["large"] = _link(Path(str(photo.location)), path.parent)
        else:
            entry["large"] = f"{thumbnails}/{large_name(entry['digest'])}"
    page = render(
        "sheet.html",
        title=title,
        collection=collection_id(result.pictures),
        page_photos=PAGE_PHOTOS,
        catalogue=data,
        download=download_name(path, result.pictures),
        command=command,
    )
    write_text(path, page)


def _link(target: Path, page_folder: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(target, page_folder)).as_posix()))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return target.absolute().as_uri()
