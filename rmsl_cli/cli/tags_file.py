"""Reading the photos and the tags that a command line names."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from rmsl_cli.cli.table_options import table_options
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.photos import Found, find_photos
from rmsl_cli.importing.formats import read_photo_layout, read_tags_folder
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.several_files import read_named_files
from rmsl_cli.importing.tags.reading import read_tags
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.report.text.escape import plain
from rmsl_cli.utils.text import listing
from rmsl_cli.utils.written import Output

RESULTS_OF_TAGGING = "result of tagging"


class RepeatableTags(argparse.Action):
    """Keeps the first --tags as `tags` and the others as `further_tags`, so that none is lost."""

    def __call__(
        self, parser: object, args: argparse.Namespace, path: Any, option: str | None = None
    ) -> None:
        if args.tags is None:
            args.tags = path
        else:
            args.further_tags = [*getattr(args, "further_tags", ()), path]


def tags_paths(args: argparse.Namespace) -> list[Path]:
    """All that --tags names."""
    return [args.tags, *getattr(args, "further_tags", ())] if args.tags else []


def has_tags(args: argparse.Namespace) -> bool:
    """Whether the user named a source of tags."""
    return bool(args.tags or args.tags_from)


def list_photos(source: Path, column: str | None = None) -> Found:
    """Find the photos of a folder, archive or Parquet file, and print how many there are."""
    found = find_photos(source, column)
    line = f"{source}: {len(found.photos):,} photos"
    if found.ignored:
        line += f"; ignored {len(found.ignored):,} other files: {listing(found.ignored, 3)}"
    print(line, file=sys.stderr)
    return found


def photos_and_tags(
    args: argparse.Namespace, for_tagging: bool = False
) -> tuple[Found, Tags | None]:
    """The photos that PHOTOS names, and any tags that --tags or --tags-from gives them.

    For tagging, a blank row is still to be tagged, and earlier suggestions are not tags.
    """
    check_one_source(args)
    found = list_photos(args.photos, args.image_column)
    if args.tags:
        return found, given_tags(args, for_tagging)
    if not args.tags_from:
        return found, None
    tags = tags_from_photos(found, args.photos, args.tags_from, for_tagging)
    # A photo that lies in several class folders is listed once, and its other copies are dropped.
    listed = set(tags.images)
    return replace(found, photos=[photo for photo in found.photos if photo.name in listed]), tags


def check_one_source(args: argparse.Namespace) -> None:
    """Refuse --tags beside --tags-from."""
    if args.tags and args.tags_from:
        raise InputError("--tags and --tags-from both name the tags. Give one of them.")


def tags_from_photos(found: Found, source: Path, kind: str, for_tagging: bool = False) -> Tags:
    """Read the tags that --tags-from names, and print how they were understood."""
    locations = {photo.name: photo.location for photo in found.photos}
    return _shown(read_photo_layout(kind, locations, str(source), for_tagging))


def tags_in_folder(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """Read a folder of Parquet files or of label files, and print how it was understood."""
    return _shown(read_tags_folder(folder, options, blank_unlabeled))


def given_tags(args: argparse.Namespace, blank_unlabeled: bool = False) -> Tags:
    """Read the file or folder that --tags names, and print how it was understood."""
    options = table_options(args)
    for path in Output(RESULTS_OF_TAGGING).ours(tags_paths(args)):
        if path.name.endswith(".keywords.csv"):
            raise InputError(
                f"{path} is as rmsl-tag wrote it, so its guesses would become labels. Give "
                "your own tags or the verdicts file, or correct this file first."
            )
    if len(paths := tags_paths(args)) > 1:
        return _shown(read_named_files(paths, options, blank_unlabeled))
    if args.tags.is_dir():
        tags = tags_in_folder(args.tags, options, blank_unlabeled)
        for option in options.idle_object_options():
            warn(f"{option} has no effect, since {args.tags} holds nothing that it applies to.")
        return tags
    return _shown(read_tags(args.tags, blank_unlabeled=blank_unlabeled, options=options))


def _shown(tags: Tags) -> Tags:
    for line in tags.reading.splitlines():
        print(plain(line))
    print(plain(tags), flush=True)
    return tags
