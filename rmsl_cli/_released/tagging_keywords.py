"""`rmsl_cli.tagging.keywords` of release f73527c: ExifTool's file, from that release's Result."""

from rmsl_cli._released.tagging_result import LIKELY, Result
from rmsl_cli.tagging.keywords_csv import IPTC_BYTES, exiftool_csv

__all__ = ["IPTC_BYTES", "keywords_csv"]


def keywords_csv(result: Result) -> str:
    """Each photo's given and likely tags, under its path from the folder of the photos."""
    keywords = {photo.name: result.given(row) for row, photo in enumerate(result.tagged.photos)}
    for row, photo in enumerate(result.untagged.photos):
        likely = [tag for tag, probability in result.suggested(row) if probability >= LIKELY]
        keywords.setdefault(photo.name, []).extend(likely)
    return exiftool_csv(keywords.items(), result.classes)
