"""`rmsl-tag --write-keywords`: its checks, and what is printed."""

import argparse
import shlex

from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.tagging.answers import Answers
from rmsl_cli.tagging.exiftool import find_exiftool
from rmsl_cli.tagging.keyword_files import write_keywords
from rmsl_cli.tagging.other_answers import rejected_elsewhere
from rmsl_cli.tagging.outcome import Result
from rmsl_cli.tagging.result_keywords import tags_by_photo
from rmsl_cli.utils.text import listing


def check(args: argparse.Namespace) -> None:
    """Stop before the work if the keywords could not be written after it."""
    if not args.write_keywords:
        return
    find_exiftool()
    if args.photos.is_file() and not is_photo_name(args.photos.name):
        raise InputError(f"--write-keywords cannot write into {args.photos}. Unpack it first.")


def check_not_rejected(args: argparse.Namespace, result: Result, answers: Answers) -> None:
    """Keep guesses that were rejected under another --out from the photos. Otherwise, warn."""
    rejected = rejected_elsewhere(result, answers)
    if not rejected:
        return
    guesses = [f"{each.tag} on {each.image}" for noes in rejected.values() for each in noes]
    options = shlex.join(word for path in rejected for word in ("--verdicts", str(path)))
    problem = (
        f"this run guesses keywords that you rejected with another --out: {listing(guesses)}. "
        f"To use those answers, add {options}"
    )
    if args.write_keywords:
        raise InputError(f"nothing was written to the photos, since {problem}")
    warn(problem)


def write(args: argparse.Namespace, result: Result, answers: Answers) -> None:
    """Write the keywords, if that was asked for. Files that fail are named after the others."""
    check_not_rejected(args, result, answers)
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
