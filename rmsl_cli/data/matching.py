"""Finding the photo that a line of a list means."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rmsl_cli.data.text import listing, tidy
from rmsl_cli.errors import InputError

PHOTO_SUFFIX = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|tiff?|webp|p[bgp]m|hei[cf]|avif)$", re.I)
# Also cameras' RAW files, and the other pictures that a list may name and that are not read.
FILE_SUFFIX = re.compile(
    rf"{PHOTO_SUFFIX.pattern}|\.(cr[23w]|nef|nrw|arw|dng|raf|orf|rw2|pef|srw|raw|psd|jxl|jp2)$",
    re.I,
)
# What Label Studio puts before the name of a photo that was uploaded, or that it serves from disk.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-|^\?d=")


def _parts(name: str) -> list[str]:
    """A path's parts from the file name outwards, however the system that wrote it spells them."""
    parts = tidy(name).replace("\\", "/").split("/")
    return [part for part in reversed(parts) if part not in ("", ".")] or [""]


def _fold(part: str) -> str:
    return part.casefold().replace(".jpeg", ".jpg")


def _folder(parts: list[str]) -> str | None:
    return _fold(parts[1]) if len(parts) > 1 else None


def _likeness(listed: list[str], found: list[str]) -> tuple[int, bool, bool]:
    """How many folders two paths share, whether that is all of them, and exact spelling."""
    shared = 0
    for ours, theirs in zip(listed[1:], found[1:], strict=False):
        if _fold(ours) != _fold(theirs):
            break
        shared += 1
    return shared, len(listed) == len(found) == shared + 1, listed[0] == found[0]


def match_photos(listed: Sequence[str], found: Sequence[str], source: str) -> list[int | None]:
    """For each listed name, its place in `found`, or None if that photo is absent.

    Paths are compared from the file name outwards, so enclosing folders and drive letters do not
    matter, and a listed name may lack its suffix. A name that could mean two photos is an error.
    """
    wanted, paths = [_parts(name) for name in listed], [_parts(name) for name in found]
    by_name = defaultdict(list)
    for place, parts in enumerate(paths):
        for key in {_fold(parts[0]), PHOTO_SUFFIX.sub("", _fold(parts[0]))}:
            by_name[key].append(place)
    for parts in wanted:
        if _fold(parts[0]) not in by_name:
            parts[0] = _UPLOAD_PREFIX.sub("", parts[0])
    # A folder that both sides know is meant literally: its photo is never taken for another's.
    literal = ({_folder(parts) for parts in wanted} & {_folder(parts) for parts in paths}) - {None}

    claims = defaultdict(list)
    for row, parts in enumerate(wanted):
        likeness = {
            place: _likeness(parts, paths[place])
            for place in by_name.get(_fold(parts[0]), ())
            if _folder(parts) in (None, _folder(paths[place]))
            or not {_folder(parts), _folder(paths[place])} & literal
        }
        if likeness:
            best = max(likeness.values())
            places = [place for place in likeness if likeness[place] == best]
            if len(places) > 1:
                raise InputError(
                    f"{source}: '{listed[row]}' could be any of "
                    f"{listing([found[place] for place in places])}. "
                    "List it with its folder, or remove the other copies."
                )
            claims[places[0]].append((best[0], row))

    matches: list[int | None] = [None] * len(listed)
    for place, rivals in claims.items():
        rows = [row for shared, row in rivals if shared == max(rivals)[0]]
        if len({_folder(wanted[row]) for row in rows} - {None}) > 1:
            raise InputError(
                f"{source}: {listing([listed[row] for row in rows])} clash: the one photo "
                f"{found[place]} has their name. Put the photos back into their folders."
            )
        for row in rows:
            matches[row] = place
    return matches
