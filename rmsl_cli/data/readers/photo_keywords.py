"""The keywords that photo programs keep in a photo and in its XMP sidecar."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import cast

from rmsl_cli.data.photo_files import Location, pillow_formats
from rmsl_cli.data.readers.safe_xml import parse_xml
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import decode, read_whole, text_of, tidy
from rmsl_cli.errors import InputError, warn
from rmsl_cli.extras import require

OUR_NAMESPACE = "urn:rmsl:keywords/1/"
IPTC_BYTES = 64
_ITEM = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"
_IPTC_KEYWORDS = (2, 25)
_PNG_XMP = b"XML:com.adobe.xmp"


@dataclass(frozen=True)
class Field:
    """A list of keywords in a file: ExifTool's name for it, and XMP's."""

    name: str
    element: str = ""
    separator: str | None = None
    """Between the levels of a keyword, if the field holds whole paths."""


SUBJECT = Field("XMP-dc:Subject", "{http://purl.org/dc/elements/1.1/}subject")
LIGHTROOM = Field(
    "XMP-lr:HierarchicalSubject", "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject", "|"
)
DIGIKAM = Field("XMP-digiKam:TagsList", "{http://www.digikam.org/ns/1.0/}TagsList", "/")
WINDOWS = Field(
    "XMP-microsoft:LastKeywordXMP", "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP", "/"
)
IPTC = Field("IPTC:Keywords")
# What rmsl-tag wrote, and which of that nobody has confirmed. No other program shows them.
ADDED = Field("XMP-rmsl:Added", f"{{{OUR_NAMESPACE}}}Added")
UNCONFIRMED = Field("XMP-rmsl:Unconfirmed", f"{{{OUR_NAMESPACE}}}Unconfirmed")
_XMP_FIELDS = (SUBJECT, LIGHTROOM, DIGIKAM, WINDOWS, ADDED, UNCONFIRMED)

Fields = dict[Field, list[str]]


def read_keywords(
    photos: Mapping[str, Location], source: str, keep_unconfirmed: bool = True
) -> Tags:
    """Tags for the photos by name. A photo with no keyword is unlabelled."""
    lists = {}
    n_unconfirmed = 0
    for name, photo in photos.items():
        files = [fields_in_photo(photo)]
        if sidecar := sidecar_of(photo):
            files.append(fields_in_sidecar(sidecar))
        unconfirmed = {keyword for fields in files for keyword in fields.get(UNCONFIRMED, ())}
        # darktable files each photo under tags of its own, such as darktable|format|jpg.
        lists[name] = [each for each in keywords_in(*files) if not each.startswith("darktable|")]
        n_unconfirmed += len(unconfirmed.intersection(lists[name]))
        if not keep_unconfirmed:
            lists[name] = [keyword for keyword in lists[name] if keyword not in unconfirmed]
    if n_unconfirmed:
        fate = "are read as tags" if keep_unconfirmed else "teach nothing, and are left out"
        warn(f"{source}: {n_unconfirmed:,} keywords are rmsl-tag's own suggestions; they {fate}.")
    if not any(lists.values()):
        raise InputError(
            f"{source} has no keywords of yours, in its photos or in their sidecars. "
            "Have your photo program save its metadata to the files."
        )
    tags = Tags.from_lists(source, _with_paths(lists), blank_unlabeled=True)
    return replace(tags, reading=f"{source}: the keywords of {len(photos):,} photos and sidecars")


def _with_paths(lists: dict[str, list[str]]) -> dict[str, list[str]]:
    """A plain keyword is the same as the one path that ends in it on other photos."""
    paths = defaultdict(set)
    for keyword in {keyword for own in lists.values() for keyword in own if "|" in keyword}:
        paths[last_level(keyword)].add(keyword)
    path_of = {word: found.pop() for word, found in paths.items() if len(found) == 1}
    return {name: [path_of.get(each, each) for each in own] for name, own in lists.items()}


def last_level(keyword: str) -> str:
    """The word at the end of a path such as Nature|Water|Sea."""
    return keyword.rpartition("|")[2]


def keywords_in(*files: Fields) -> list[str]:
    """Each keyword once, with its path if it has one, and | between the levels."""

    def values(field: Field) -> list[str]:
        return [value for fields in files for value in fields.get(field, ())]

    plain, paths = values(SUBJECT), values(LIGHTROOM)
    # These fields cannot tell the slash in AC/DC from one between levels, but the others can.
    spelt_out = {keyword.replace("|", "/"): keyword for keyword in plain + paths}
    for value in values(DIGIKAM) + values(WINDOWS):
        paths.append(spelt_out.get(value, value.replace("/", "|")))
    levels = {level for path in paths for level in path.split("|")}
    lossy_copies = {as_iptc(keyword) for keyword in [*plain, *levels]}
    plain += [keyword for keyword in values(IPTC) if keyword not in lossy_copies]
    # The plain fields repeat the levels of each path.
    return list(dict.fromkeys(paths + [keyword for keyword in plain if keyword not in levels]))


def as_iptc(keyword: str) -> str:
    """What is left of a keyword in IPTC's older field, which holds short Latin text."""
    return keyword.encode("cp1252", "replace")[:IPTC_BYTES].decode("cp1252")


def sidecar_of(photo: Location) -> Location | None:
    """The sidecar that exists: a.jpg.xmp as digiKam and darktable name it, or Adobe's a.xmp."""
    folder, stem = cast(Location, photo.parent), PurePosixPath(photo.name).stem
    for name in (f"{photo.name}.xmp", f"{photo.name}.XMP", f"{stem}.xmp", f"{stem}.XMP"):
        if (sidecar := folder / name).is_file():
            return sidecar
    return None


def fields_in_sidecar(sidecar: Location) -> Fields:
    """The fields that hold something."""
    with sidecar.open("rb") as stream:
        return _xmp_fields(read_whole(stream, sidecar), str(sidecar))


def fields_in_photo(photo: Location) -> Fields:
    """The fields that hold something; none if the photo is broken, which is reported later."""
    pillow, iptc = require("PIL.Image", "photos"), require("PIL.IptcImagePlugin", "photos")
    formats = pillow_formats()
    try:
        with photo.open("rb") as stream, pillow.open(stream, formats=formats) as image:
            if image.format == "PNG" and "xmp" not in image.info and _PNG_XMP in photo.read_bytes():
                # The XMP lies after the pixels, so Pillow sees it only when it loads them.
                image.load()
            packet = image.info.get("xmp") or b""
            older = (iptc.getiptcinfo(image) or {}).get(_IPTC_KEYWORDS, [])
    # Damaged files make Pillow raise errors of every kind.
    except Exception:
        return {}
    fields = _xmp_fields(packet, f"the XMP in {photo}")
    # Pillow gives a single keyword without a list around it.
    stored = older if isinstance(older, list) else [older or b""]
    if keywords := _tidied(map(decode, stored)):
        fields[IPTC] = keywords
    return fields


def _xmp_fields(packet: bytes, source: str) -> Fields:
    text = text_of(packet.rstrip(b"\0"), source, "utf-8")
    if not text.strip():
        return {}
    root = parse_xml(text, source)
    fields = {}
    for field in _XMP_FIELDS:
        items = (item for element in root.iter(field.element) for item in element.iter(_ITEM))
        if keywords := _tidied(item.text or "" for item in items):
            fields[field] = keywords
    return fields


def _tidied(keywords: Iterable[str]) -> list[str]:
    return list(filter(None, map(tidy, keywords)))
