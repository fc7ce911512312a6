"""The CSV file from which ExifTool writes keywords into photos."""

from collections.abc import Iterable, Sequence

from rmsl_cli.data.readers.photo_keywords import IPTC_BYTES
from rmsl_cli.data.tag_table import EXIFTOOL_SEPARATOR
from rmsl_cli.data.text import listing
from rmsl_cli.errors import warn
from rmsl_cli.report.escape import csv_cell, csv_text
from rmsl_cli.tagging.outcome import Result


def _fits_a_cell(tag: str) -> bool:
    # A cell that starts like a formula gets an apostrophe, which ExifTool would keep. The comma
    # stands for further tags in the cell: -1 alone is a number, but "-1, sky" is not.
    gets_apostrophe = csv_cell(f"{tag},") != f"{tag},"
    return EXIFTOOL_SEPARATOR not in tag and not gets_apostrophe


def _fits_iptc(tag: str) -> bool:
    """IPTC's older field holds short Latin text, unless a photo declares otherwise."""
    return len(tag) <= IPTC_BYTES and tag.encode("cp1252", "ignore").decode("cp1252") == tag


def keywords_csv(result: Result) -> str:
    """Each photo's keywords, under its path from the folder of the photos."""
    keywords = (
        (photo.name, result.names(result.keywords[row])) for photo, row in result.photo_rows()
    )
    return exiftool_csv(keywords, result.classes)


def exiftool_csv(keywords: Iterable[tuple[str, list[str]]], classes: Sequence[str]) -> str:
    """The file for pairs of a photo's name and its keywords, which are among `classes`."""
    if unfit := [tag for tag in classes if not _fits_a_cell(tag)]:
        warn(
            f"the keywords file leaves out {listing(unfit)}. Rename a tag that holds "
            f"'{EXIFTOOL_SEPARATOR}' or starts like a formula."
        )
    rows = [["SourceFile", "Subject", "Keywords"]]
    for name, tags in keywords:
        xmp = [tag for tag in tags if _fits_a_cell(tag)]
        iptc = [tag for tag in xmp if _fits_iptc(tag)]
        if xmp:
            rows.append([f"./{name}", EXIFTOOL_SEPARATOR.join(xmp), EXIFTOOL_SEPARATOR.join(iptc)])
    return csv_text(rows)
