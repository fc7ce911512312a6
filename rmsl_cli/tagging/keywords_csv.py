"""The CSV file of each photo's keywords, in the columns that ExifTool prints."""

import json

from rmsl_cli.importing.tags.readers.keyword_fields import as_iptc
from rmsl_cli.importing.tags.tag_table import EXIFTOOL_SEPARATOR
from rmsl_cli.report.text.escape import csv_cell, csv_text
from rmsl_cli.tagging.outcome import Result


def keywords_csv(result: Result) -> str:
    """Each photo's keywords, under its path from the folder of the photos."""
    rows = [["SourceFile", "Subject", "Keywords"]]
    for photo, row in result.photo_rows():
        if tags := result.names(result.keywords[row]):
            # IPTC's older field holds only short Latin text.
            in_iptc = [tag for tag in tags if as_iptc(tag) == tag]
            rows.append([f"./{photo.name}", _cell(tags), _cell(in_iptc)])
    return csv_text(rows)


def _cell(tags: list[str]) -> str:
    """The tags with commas between them, or as a JSON list if they could not be read back so."""
    text = EXIFTOOL_SEPARATOR.join(tags)
    looks_like_a_formula = csv_cell(text) != text
    if looks_like_a_formula or text.startswith(("[", "{")) or any("," in tag for tag in tags):
        return json.dumps(tags, ensure_ascii=False)
    return text
