"""Carrying out an extraction: from photos and their tags to a new or an extended dataset file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from rmsl_cli.data.checks.answers import ALLOWANCE, check_split_is_not_the_classes
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.features.extending import add_views, add_views_and_replace_labels
from rmsl_cli.features.extraction import readable_photos, write_views
from rmsl_cli.features.photos import Found
from rmsl_cli.features.tagged_photos import photos_and_tags
from rmsl_cli.features.views import Options, plan_views, split_views
from rmsl_cli.importing.replacing import DATASETS
from rmsl_cli.importing.tags.given_split import split_by_photo_folders
from rmsl_cli.importing.tags.tag_source import TagSource
from rmsl_cli.importing.tags.tags import Tags


@dataclass(frozen=True)
class ExtractRequest:
    """The values of one `rmsl-data extract`."""

    photos: Path
    out: Path
    tags: TagSource
    views: str
    options: Options
    overwrite: bool = False
    allow_labels_in_views: bool = False

    @property
    def is_extending(self) -> bool:
        """Whether the views are added to a file that exists."""
        return self.out.exists() and not self.overwrite

    def with_labels(self) -> "ExtractRequest":
        """The same request, once it is sure to have labels. Photos in Parquet bring their own."""
        if self.tags.is_given or self.is_extending:
            return self
        if self.photos.suffix.lower() == ".parquet":
            return replace(self, tags=replace(self.tags, paths=(self.photos,)))
        raise InputError(
            f"a new {self.out} needs labels. Give --tags with a table of image,tags or a folder of "
            "label files, or --tags-from folders, or --tags-from keywords."
        )


def extract(request: ExtractRequest, say: Callable[[str], None]) -> Dataset:
    """Write or extend the dataset file, and return the labels and lists that were written."""
    out, options = request.out, request.options
    is_extending = request.is_extending
    # A file of the user's stays theirs when views are added to it.
    is_ours = not is_extending or out in DATASETS.ours([out])

    found, tags = photos_and_tags(request.photos, request.tags, say)
    tagged = None if tags is None else _labeled(found, tags, request)
    plan = plan_views(split_views(request.views), options)

    if tagged is None:
        written = add_views(out, found.photos, plan, options)
    elif is_extending:
        written = add_views_and_replace_labels(out, found.photos, tagged, plan, options)
    else:
        collection, rows = readable_photos(found.photos, options)
        written = write_views(out, tagged, rows, collection, plan, options)
    if is_ours:
        DATASETS.note(out)
    return written


def _labeled(found: Found, tags: Tags, request: ExtractRequest) -> Dataset:
    """The photos' labels and split, with no view yet."""
    names = [photo.name for photo in found.photos]
    tagged = tags.align(names, request.options.skip_broken, found.ignored)
    # Class folders have said all that they can of the split.
    if tagged.split is None and request.tags.layout in (None, "keywords"):
        split = split_by_photo_folders(names, tagged.labeled, str(request.photos))
        tagged = replace(tagged, split=split)
    if request.allow_labels_in_views:
        tagged.allowed |= {ALLOWANCE}
    check_split_is_not_the_classes(tagged, "give --allow-labels-in-views")
    return tagged
