"""The CSV file from which ExifTool writes keywords into photos."""

from rmsl_cli.data.tag_table import EXIFTOOL_SEPARATOR
from rmsl_cli.data.text import listing
from rmsl_cli.errors import warn
from rmsl_cli.report.escape import csv_cell, csv_text
from rmsl_cli.tagging.outcome import Result

IPTC_BYTES = 64


def _fits_a_cell(tag: str) -> bool:
    # ExifTool would keep the apostrophe that stops a spreadsheet from running a formula.
    return EXIFTOOL_SEPARATOR not in tag and csv_cell(f"{tag},") == f"{tag},"


def _fits_iptc(tag: str) -> bool:
    """IPTC's older field holds short Latin text, unless a photo declares otherwise."""
    return len(tag) <= IPTC_BYTES and tag.encode("cp1252", "ignore").decode("cp1252") == tag


def keywords_csv(result: Result) -> str:
    """Each photo's keywords, under its path from the folder of the photos."""
    if unfit := [tag for tag in result.classes if not _fits_a_cell(tag)]:
        warn(
            f"the keywords file leaves out {listing(unfit)}. Rename a tag that holds "
            f"'{EXIFTOOL_SEPARATOR}' or starts like a formula."
        )
    rows = [["SourceFile", "Subject", "Keywords"]]
    for photo, row in result.photo_rows():
        own = result.names(result.keywords[row])
        if kept := list(filter(_fits_a_cell, own)):
            lists = (kept, filter(_fits_iptc, kept))
            rows.append([f"./{photo.name}", *map(EXIFTOOL_SEPARATOR.join, lists)])
    return csv_text(rows)
