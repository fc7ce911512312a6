"""Looking at the keywords of photos on disk."""

import subprocess
import warnings

from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.importing.tags.readers.keyword_fields import keywords_in
from rmsl_cli.importing.tags.readers.photo_keywords import PhotoFields, SidecarFinder, read_keywords


def exiftool(*words):
    return subprocess.run(["exiftool", "-q", *words], capture_output=True, check=True).stdout


def keywords_of(photo):
    """All of a photo's keywords, with the guesses."""
    return set(keywords_in(PhotoFields.read(photo, SidecarFinder().of(photo)).in_force()))


def tags_in(folder, **options):
    photos = {path.name: path for path in sorted(folder.iterdir()) if is_photo_name(path.name)}
    with warnings.catch_warnings(action="ignore"):
        return read_keywords(photos, "photos", **options)


def labels(folder):
    """The keywords that count as labels, for each photo that has some."""
    tags = tags_in(folder)
    rows = zip(tags.images, tags.labels, strict=True)
    return {name: {tags.classes[j] for j in row.nonzero()[0]} for name, row in rows if row.any()}
