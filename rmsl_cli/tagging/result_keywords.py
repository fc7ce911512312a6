"""The keywords that a result gives each photo's own file."""

from pathlib import Path

from rmsl_cli.importing.tags.readers.photo_keywords import keys_of, keyword_key
from rmsl_cli.tagging.keyword_edits import PhotoTags
from rmsl_cli.tagging.outcome import Result


def tags_by_photo(result: Result, are_from_keywords: bool) -> dict[Path, PhotoTags]:
    """What to write for each photo. `are_from_keywords` says that the photos gave the tags."""
    return {
        Path(str(photo.location)): _tags_of(result, row, are_from_keywords)
        for photo, row in result.photo_rows()
    }


def _tags_of(result: Result, row: int, are_from_keywords: bool) -> PhotoTags:
    signs = result.signs[row]
    confirmed, withdrawn = result.names(signs > 0), result.withdrawn.get(row, ())
    if are_from_keywords:
        # A yes that was taken back has come in again, from the file that it was written to.
        confirmed = [tag for tag in confirmed if keyword_key(tag) not in keys_of(withdrawn)]
    return PhotoTags(
        confirmed=confirmed,
        suggested=result.names(result.keywords[row] & (signs == 0)),
        rejected=result.names(signs < 0),
        withdrawn=withdrawn,
    )
