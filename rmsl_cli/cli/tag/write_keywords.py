"""`rmsl-tag --write-keywords`: the option, its checks, and what is printed."""

import argparse

from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.tagging.exiftool import find_exiftool
from rmsl_cli.tagging.keyword_files import write_keywords
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.result_keywords import tags_by_photo
from rmsl_cli.utils.text import listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the option."""
    parser.add_argument(
        "--write-keywords",
        choices=["sidecars", "photos"],
        help="write the keywords into XMP sidecar files, or into the photos themselves; this "
        "needs ExifTool (default: nothing in the photos' folder is changed)",
    )


def check(args: argparse.Namespace) -> None:
    """Stop before the work if the keywords could not be written after it."""
    if not args.write_keywords:
        return
    find_exiftool()
    if args.photos.is_file() and not is_photo_name(args.photos.name):
        raise InputError(f"--write-keywords cannot write into {args.photos}. Unpack it first.")


def write(args: argparse.Namespace, result: Result) -> None:
    """Write the keywords, if that was asked for. Files that fail are named after the others."""
    if not args.write_keywords:
        return
    by_path = tags_by_photo(result, are_from_keywords=args.tags_from == "keywords")
    report = write_keywords(by_path, into_photos=args.write_keywords == "photos")
    n_sidecars = sum(path.suffix.lower() == ".xmp" for path in report.changed)
    n_photos = len(report.changed) - n_sidecars
    print(f"Keywords: changed {n_photos:,} photos and {n_sidecars:,} sidecars in {args.photos}")
    if report.failed:
        causes = listing([f"{path} ({cause})" for path, cause in report.failed.items()])
        raise InputError(
            f"{len(report.failed):,} files are left as they were, without the keywords: {causes}. "
            "See to that and run again. With --write-keywords sidecars, no photo is written to."
        )
