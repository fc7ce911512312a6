"""Finding the photo that a line of a list means."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.utils.text import listing, tidy

PHOTO_SUFFIX = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|tiff?|webp|p[bgp]m|hei[cf]|avif)$", re.I)
# Also cameras' RAW files, and the other pictures that a list may name and that are not read.
FILE_SUFFIX = re.compile(
    rf"{PHOTO_SUFFIX.pattern}|\.(cr[23w]|nef|nrw|arw|dng|raf|orf|rw2|pef|srw|raw|psd|jxl|jp2)$",
    re.I,
)
# What Label Studio puts before the name of a photo that was uploaded, or that it serves from disk.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-|^\?d=")


class _Path(NamedTuple):
    """A path's file name as it is spelt, and its folded folders from the innermost outwards."""

    name: str
    folders: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "_Path":
        parts = tidy(text).replace("\\", "/").split("/")
        name, *folders = [part for part in reversed(parts) if part not in ("", ".")] or [""]
        return cls(name, tuple(map(_fold, folders)))

    @property
    def folder(self) -> str | None:
        return self.folders[0] if self.folders else None


class _Likeness(NamedTuple):
    """How well a photo fits a listed path of its name. The earlier fields weigh more."""

    n_shared_folders: int
    has_same_folders: bool
    has_same_spelling: bool


def _fold(part: str) -> str:
    return part.casefold().replace(".jpeg", ".jpg")


def _likeness(listed: _Path, found: _Path) -> _Likeness:
    n_shared = 0
    for ours, theirs in zip(listed.folders, found.folders, strict=False):
        if ours != theirs:
            break
        n_shared += 1
    return _Likeness(n_shared, listed.folders == found.folders, listed.name == found.name)


def _may_mean(listed: _Path, found: _Path, common_folders: set[str | None]) -> bool:
    """A folder that both sides know is meant literally: its photo is never taken for another's."""
    if listed.folder in (None, found.folder):
        return True
    return listed.folder not in common_folders and found.folder not in common_folders


def match_photos(listed: Sequence[str], found: Sequence[str], source: str) -> list[int | None]:
    """For each listed name, its place in `found`, or None if that photo is absent.

    Paths are compared from the file name outwards, so enclosing folders and drive letters do not
    matter, and a listed name may lack its suffix. A name that could mean two photos is an error.
    """
    photos = list(map(_Path.of, found))
    places_by_name = defaultdict(list)
    for place, photo in enumerate(photos):
        name = _fold(photo.name)
        for key in {name, PHOTO_SUFFIX.sub("", name)}:
            places_by_name[key].append(place)
    wanted = list(map(_Path.of, listed))
    for row, path in enumerate(wanted):
        if _fold(path.name) not in places_by_name:
            wanted[row] = path._replace(name=_UPLOAD_PREFIX.sub("", path.name))
    common_folders = {path.folder for path in wanted} & {photo.folder for photo in photos}
    common_folders.discard(None)

    # Each row claims the photo that is most like it, with the number of folders that they share.
    claims: dict[int, dict[int, int]] = defaultdict(dict)
    for row, path in enumerate(wanted):
        likeness = {
            place: _likeness(path, photos[place])
            for place in places_by_name.get(_fold(path.name), ())
            if _may_mean(path, photos[place], common_folders)
        }
        if not likeness:
            continue
        best = max(likeness.values())
        places = [place for place in likeness if likeness[place] == best]
        if len(places) > 1:
            raise InputError(
                f"{source}: '{listed[row]}' could be any of "
                f"{listing([found[place] for place in places])}. "
                "List it with its folder, or remove the other copies."
            )
        claims[places[0]][row] = best.n_shared_folders

    # A photo goes to the rows that share the most folders with it.
    matches: list[int | None] = [None] * len(listed)
    for place, shared_by_row in claims.items():
        most = max(shared_by_row.values())
        rows = [row for row, n_shared in shared_by_row.items() if n_shared == most]
        if len({wanted[row].folder for row in rows} - {None}) > 1:
            raise InputError(
                f"{source}: {listing([listed[row] for row in rows])} clash: the one photo "
                f"{found[place]} has their name. Put the photos back into their folders."
            )
        for row in rows:
            matches[row] = place
    return matches
