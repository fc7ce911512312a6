"""The fields in which photo programs keep keywords, and reading them from one file.

A keyword may be a path of levels, which is spelt Places|Paris here.
"""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from rmsl_cli.importing.photo_files import Location, pillow_formats
from rmsl_cli.importing.tags.readers.safe_xml import parse_xml
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.text import decode, read_whole, text_of, tidy

OUR_NAMESPACE = "urn:rmsl:keywords/1/"
MICROSOFT_NAMESPACE = "http://ns.microsoft.com/photo/1.0/"
_ACDSEE_NAMESPACE = "http://ns.acdsee.com/iptc/1.0/"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_IPTC_BYTES = 64
_IPTC_KEYWORDS = (2, 25)
_EXIF_XP_KEYWORDS = 0x9C9E
_PNG_XMP = b"XML:com.adobe.xmp"
# digiKam does not escape the names in this XML, so no XML parser can read it.
_CATEGORY = re.compile(r'<Category Assigned="(\d)">([^<]*)|</Category>')


@dataclass(frozen=True)
class Field:
    """A list of keywords in a file: ExifTool's name for it, and XMP's if it is XMP."""

    name: str
    namespace: str = ""
    element: str = ""
    separator: str | None = None
    """Between the levels of a keyword, if the field holds whole paths."""


SUBJECT = Field("XMP-dc:Subject", "http://purl.org/dc/elements/1.1/", "subject")
LIGHTROOM = Field(
    "XMP-lr:HierarchicalSubject", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject", "|"
)
DIGIKAM = Field("XMP-digiKam:TagsList", "http://www.digikam.org/ns/1.0/", "TagsList", "/")
WINDOWS = Field("XMP-microsoft:LastKeywordXMP", MICROSOFT_NAMESPACE, "LastKeywordXMP", "/")
MEDIA_PRO = Field(
    "XMP-mediapro:CatalogSets", "http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets", "|"
)
ACDSEE = Field("XMP-acdsee:Keywords", _ACDSEE_NAMESPACE, "keywords", "|")
CATEGORIES = Field("XMP-acdsee:Categories", _ACDSEE_NAMESPACE, "categories", "|")
IPTC = Field("IPTC:Keywords")
XP_KEYWORDS = Field("IFD0:XPKeywords")

# Our record: what rmsl-tag wrote, and which of that nobody has confirmed. WRITER shows that a
# sidecar has such a record even when both lists are empty. KNOWN has the owner's keywords as
# they were when a sidecar was last written. No other program shows these.
ADDED = Field("XMP-rmsl:Added", OUR_NAMESPACE, "Added")
UNCONFIRMED = Field("XMP-rmsl:Unconfirmed", OUR_NAMESPACE, "Unconfirmed")
WRITER = Field("XMP-rmsl:Writer", OUR_NAMESPACE, "Writer")
KNOWN = Field("XMP-rmsl:Known", OUR_NAMESPACE, "Known")
RECORD = (ADDED, UNCONFIRMED, WRITER, KNOWN)

_XMP_FIELDS = (SUBJECT, LIGHTROOM, DIGIKAM, WINDOWS, MEDIA_PRO, ACDSEE, CATEGORIES, *RECORD)

Fields = dict[Field, list[str]]


def last_level(keyword: str) -> str:
    """The word at the end of a path such as Nature|Water|Sea."""
    return keyword.rpartition("|")[2]


def levels_of(keywords: Iterable[str]) -> set[str]:
    """All the words in some keywords' paths."""
    return {level for keyword in keywords for level in keyword.split("|")}


def as_iptc(keyword: str) -> str:
    """What is left of a keyword in IPTC's older field, which holds short Latin text."""
    return keyword.encode("cp1252", "replace")[:_IPTC_BYTES].decode("cp1252")


def traces_of(keywords: list[str], field: Field) -> set[str]:
    """All the values by which one program or another repeats these keywords in a field."""
    if field.separator is not None:
        paths = {keyword.replace("|", field.separator) for keyword in keywords}
        if field == CATEGORIES:
            paths |= {html.escape(path, quote) for path in paths for quote in (False, True)}
        return paths
    words = levels_of(keywords)
    if field == IPTC:
        # Some versions of digiKam write Places.Paris there.
        words |= {keyword.replace("|", ".") for keyword in keywords}
        words |= set(map(as_iptc, words))
    if field == XP_KEYWORDS:
        words |= {part.strip() for word in words for part in word.split(";")}
    return words


def keywords_in(fields: Fields) -> list[str]:
    """Each keyword of a file once, with its path if it has one."""
    keywords = [
        value for field in (LIGHTROOM, MEDIA_PRO, ACDSEE) for value in fields.get(field, ())
    ]
    # These fields cannot tell the slash in AC/DC from one between levels, but the others can.
    spelt_out = {each.replace("|", "/"): each for each in fields.get(SUBJECT, []) + keywords}
    for value in fields.get(DIGIKAM, []) + fields.get(WINDOWS, []):
        keywords.append(spelt_out.get(value, value.replace("/", "|")))
    for field in (CATEGORIES, SUBJECT, IPTC, XP_KEYWORDS):
        repeated = traces_of(keywords, field) if field in fields else set()
        further = [value for value in fields.get(field, ()) if value not in repeated]
        keywords += map(html.unescape, further) if field == CATEGORIES else further
    return list(dict.fromkeys(keywords))


def fields_in_sidecar(sidecar: Location) -> Fields:
    """The fields that an XMP file has, be they empty."""
    with sidecar.open("rb") as stream:
        return _xmp_fields(read_whole(stream, sidecar), str(sidecar))


def fields_in_photo(photo: Location) -> Fields:
    """The fields that a photo has; none if it is broken, which is reported later."""
    pillow = require("PIL.Image", "photos")
    formats = pillow_formats()
    try:
        with photo.open("rb") as stream, pillow.open(stream, formats=formats) as image:
            if image.format == "PNG" and "xmp" not in image.info and _PNG_XMP in photo.read_bytes():
                # The XMP lies after the pixels, so Pillow sees it only when it loads them.
                image.load()
            packet = image.info.get("xmp") or b""
            older = _older_fields(image)
    # Damaged files make Pillow raise errors of every kind.
    except Exception:
        return {}
    return _xmp_fields(packet, f"the XMP in {photo}") | older


def _older_fields(image: Any) -> Fields:
    """The fields outside XMP that hold something. Damage to one does not hide the others."""
    fields = {}
    with suppress(Exception):
        fields[IPTC] = _tidied(map(decode, _iptc_keywords(image)))
    # Pillow would decode all of a PNG to look for EXIF after its pixels.
    if image.format != "PNG" or {"exif", "Raw profile type exif"} & image.info.keys():
        with suppress(Exception):
            text = bytes(image.getexif().get(_EXIF_XP_KEYWORDS, b"")).decode("utf-16-le", "ignore")
            fields[XP_KEYWORDS] = _tidied(text.partition("\0")[0].split(";"))
    return {field: values for field, values in fields.items() if values}


def _iptc_keywords(image: Any) -> list[bytes]:
    if profile := image.info.get("Raw profile type iptc"):
        # digiKam puts IPTC into a PNG as hexadecimal text under a name and a length, which Pillow
        # leaves unread. Each keyword follows its code and two bytes for its length.
        data = bytes.fromhex("".join(profile.split()[2:]))
        heads = re.finditer(b"\x1c%c%c(..)" % _IPTC_KEYWORDS, data, re.DOTALL)
        return [data[head.end() : head.end() + int.from_bytes(head[1])] for head in heads]
    records = require("PIL.IptcImagePlugin", "photos").getiptcinfo(image) or {}
    stored = records.get(_IPTC_KEYWORDS) or []
    # Pillow gives a single keyword without a list around it.
    return stored if isinstance(stored, list) else [stored]


def _xmp_fields(packet: bytes, source: str) -> Fields:
    text = text_of(packet.rstrip(b"\0"), source, "utf-8")
    if not text.strip():
        return {}
    field_of = {(field.namespace.rstrip("/"), field.element): field for field in _XMP_FIELDS}
    fields: Fields = {}
    for name, values in _properties(parse_xml(text, source)):
        namespace, _, element = name.removeprefix("{").rpartition("}")
        # Programs disagree about the slash that ends a namespace.
        if field := field_of.get((namespace.rstrip("/"), element)):
            if field == CATEGORIES:
                values = list(_assigned_categories("".join(values)))
            fields.setdefault(field, []).extend(_tidied(values))
    return fields


def _properties(root: Element) -> Iterator[tuple[str, list[str]]]:
    """The names and values of the photo's own properties. Deeper ones describe other pictures."""
    for document in root.iter(f"{_RDF}RDF"):
        for description in document:
            yield from ((name, [value]) for name, value in description.items())
            for element in description:
                items = list(element.iter(f"{_RDF}li")) or [element]
                yield element.tag, [item.text or "" for item in items]


def _assigned_categories(tree: str) -> Iterator[str]:
    """The paths in ACDSee's tree of categories, with their escapes as they are stored."""
    levels: list[str] = []
    for is_assigned, name in _CATEGORY.findall(tree):
        levels = [*levels, name.strip()] if is_assigned else levels[:-1]
        if is_assigned == "1":
            yield "|".join(levels)


def _tidied(keywords: Iterable[str]) -> list[str]:
    return list(filter(None, map(tidy, keywords)))
