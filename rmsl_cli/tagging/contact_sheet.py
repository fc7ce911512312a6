"""The contact sheet: a page of every photo with its tags, which needs no server."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rmsl_cli.features.photos import THUMBNAILS_SUFFIX
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.history import SHEET
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.page import catalogue, render
from rmsl_cli.tagging.thumbnails import can_link, large_name, thumbnail_name
from rmsl_cli.utils.files import write_text

PAGE_PHOTOS = 120
_DOWNLOAD_SUFFIX = ".corrected.csv"


def download_name(sheet: Path, answers: Answers) -> str:
    """The name of the sheet's downloads. Each gets a mark of its own in front of the suffix."""
    return f"{sheet.stem}-{answers.notes.collection}{_DOWNLOAD_SUFFIX}"


def write_contact_sheet(
    path: Path, title: str, result: Result, answers: Answers, command: str
) -> None:
    """Write the page. `update_thumbnails` must have put its thumbnails beside it.

    The page shows `command` as the way to learn from the file that `download_name` names.
    """
    shown = catalogue(result, answers)
    thumbnails = _link(path.with_suffix(THUMBNAILS_SUFFIX), path.parent)
    entries = []
    for entry, photo in zip(shown["photos"], answers.pictures.distinct.photos, strict=True):
        small = f"{thumbnails}/{thumbnail_name(entry['digest'])}"
        if can_link(photo):
            large = _link(Path(str(photo.location)), path.parent)
        else:
            large = f"{thumbnails}/{large_name(entry['digest'])}"
        entries.append(entry | {"small": small, "large": large})
    page = render(
        "sheet.html",
        title=title,
        collection=answers.notes.collection,
        page_photos=PAGE_PHOTOS,
        catalogue=shown | {"photos": entries} | _for_edits(answers),
        download=download_name(path, answers),
        download_suffix=_DOWNLOAD_SUFFIX,
        command=command,
    )
    write_text(path, page)


def _for_edits(answers: Answers) -> dict[str, Any]:
    """What templates/edits.js needs to tell which of a browser's edits are new."""
    history, keys = answers.log.read(), answers.pictures.keys
    edits = (entry for entry in history.entries if entry.way == SHEET)
    return {
        "knownUntil": history.latest_time,
        "learntEdits": [f"{entry.author}/{entry.version}" for entry in edits],
        "storedIds": {key: keys[row] for key, row in answers.row_of.items() if key != keys[row]},
    }


def _link(target: Path, page_folder: Path) -> str:
    try:
        return quote(os.fsencode(Path(os.path.relpath(target, page_folder)).as_posix()))
    except ValueError:  # On Windows, no relative path leads to another drive.
        return target.absolute().as_uri()
