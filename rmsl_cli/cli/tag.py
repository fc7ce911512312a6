"""`rmsl-tag`: name your tags, or tag a few photos, and get ranked tags for the rest."""

import argparse
import os
import shlex
from pathlib import Path

import numpy as np

from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.extract import list_photos
from rmsl_cli.cli.photo_options import add_photo_arguments, photo_options, whole_number
from rmsl_cli.cli.tags_file import (
    add_table_arguments,
    given_names,
    given_tags,
    warn_of_idle_table_options,
)
from rmsl_cli.data.tags import Tags
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.extract import readable_photos
from rmsl_cli.features.names import reads_names
from rmsl_cli.features.views import Options, plan_views, split_views
from rmsl_cli.files import check_writable, write_text
from rmsl_cli.report.escape import plain
from rmsl_cli.tagging.keywords import keywords_csv
from rmsl_cli.tagging.learn import known_labels, learn, learnable
from rmsl_cli.tagging.result import Result
from rmsl_cli.tagging.saved import load_tagger, save_tagger
from rmsl_cli.tagging.sheet import CORRECTIONS, write_sheet

DEFAULT_VIEWS, NAMES_VIEWS = "dinov2", "siglip"
_DOUBTS_SHOWN = 5


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rmsl-tag",
        description="Name your tags, or tag a few of your photos, and get ranked tags for all the "
        "others, with a contact sheet in which to correct them.",
    )
    add = parser.add_argument
    add("photos", type=Path, metavar="PHOTOS", help="a folder, a zip archive or one photo")
    add("--names", metavar="A,B", help="tags to find by name alone; or a file of one a line")
    add("--tags", type=Path, metavar="CSV", help="your tags, in the columns image,tags")
    add("--model", type=Path, metavar="FILE", help="in place of those two: a model saved earlier")
    add(
        "--out",
        type=Path,
        default=Path("predicted.csv"),
        metavar="CSV",
        help="the suggestions; the contact sheet is written beside it (%(default)s)",
    )
    add("--top", type=whole_number(1), default=5, metavar="N", help="tags a photo (%(default)s)")
    add("--save-model", type=Path, metavar="FILE", help="save the model, to tag new photos later")
    add(
        "--views",
        metavar="A,B",
        help=f"features, as for rmsl-data extract ({DEFAULT_VIEWS}; with --names, {NAMES_VIEWS})",
    )
    add_table_arguments(parser)
    add_photo_arguments(parser)
    return parser


def _from_tags(args: argparse.Namespace, options: Options) -> Result:
    tags = given_tags(args, blank_unlabeled=True) if args.tags else Tags.empty("--names")
    if args.names is not None:
        tags = tags.with_classes(given_names(args.names, args.encoding))
    if tags.split is not None:
        warn(f"{args.tags}: its split is not used; every tagged photo teaches.")
    found = list_photos(args.photos)
    aligned = tags.align([photo.name for photo in found.photos], args.skip_broken, found.ignored)
    by_name = args.names is not None or options.descriptions
    plan = plan_views(
        split_views(args.views or (NAMES_VIEWS if by_name else DEFAULT_VIEWS)), options
    )
    if args.names is not None and not reads_names(plan):
        raise InputError(f"--names needs a view that reads names. Add {NAMES_VIEWS} to --views.")
    photos, rows = readable_photos(found.photos, options)
    aligned = aligned.select(rows)
    tagger, review = learn(photos, aligned, plan, options)
    if args.save_model:
        save_tagger(args.save_model, tagger)
    judged = known_labels(aligned)[:, learnable(aligned, plan)]
    open_rows = np.flatnonzero(~judged.all(axis=1))
    tagged, untagged = photos.subset(np.flatnonzero(aligned.labeled)), photos.subset(open_rows)
    if not untagged.photos:
        warn(f"{args.tags} tags every photo, so none is left to suggest tags for.")
    suggestions = tagger.suggest(untagged, args.top, judged[open_rows])
    return Result(tagger.classes, untagged, suggestions, tagged, review)


def _next_command(args: argparse.Namespace) -> str:
    """The command that learns from the file that the sheet downloads."""
    words = ["rmsl-tag", str(args.photos), "--tags", CORRECTIONS, "--out", str(args.out)]
    for option in ("names", "views", "descriptions", "cache"):
        words += [f"--{option}={value}"] if (value := getattr(args, option)) else []
    words += [f"--describe={description}" for description in args.describe]
    return shlex.join(words + ["--skip-broken"] * args.skip_broken)


def _from_model(args: argparse.Namespace, options: Options) -> Result:
    for option in ("tags", "names", "views", "save_model", "describe", "descriptions"):
        if getattr(args, option):
            raise InputError(
                f"--{option.replace('_', '-')} cannot go with --model, which has learnt already."
            )
    tagger = load_tagger(args.model)
    photos, _ = readable_photos(list_photos(args.photos).photos, options)
    return Result(tagger.classes, photos, tagger.suggest(photos, args.top), photos.subset([]), None)


def _run(args: argparse.Namespace) -> int:
    if not (args.tags or args.model) and args.names is None:
        raise InputError("say what to find, with --names dog,cat, --tags FILE or --model FILE.")
    warn_of_idle_table_options(args)
    check_writable(args.out)
    sheet, doubts, keywords = map(args.out.with_suffix, (".html", ".doubts.csv", ".keywords.csv"))
    outputs = [path for path in (args.out, sheet, doubts, keywords, args.save_model) if path]
    names = Path(args.names) if args.names and os.path.isfile(args.names) else None
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(f"two outputs would share a name: {', '.join(map(str, outputs))}.")
    for path in outputs:
        check_writable(path, [args.photos, args.tags, args.model, args.descriptions, names])

    result = (_from_model if args.model else _from_tags)(args, photo_options(args))
    write_text(args.out, result.suggestions_csv())
    write_text(keywords, keywords_csv(result))
    write_sheet(sheet, args.photos.resolve().name, result, _next_command(args))
    lines = result.summary()
    if result.review:
        write_text(doubts, result.doubts_csv())
    if len(result.tagged):
        wrong = [doubt for doubt in result.doubts if doubt.kind == "wrong"]
        lines.append(
            f"Worth a second look: {len(wrong):,} of your tags, and "
            f"{len(result.doubts) - len(wrong):,} that may be missing: {doubts}"
        )
        lines += [
            f"  {result.tagged.photos[doubt.photo].name}: {result.classes[doubt.tag]}?"
            for doubt in wrong[:_DOUBTS_SHOWN]
        ]
    lines += [f"Tags for {len(result.untagged):,} photos: {args.out}", f"Contact sheet: {sheet}"]
    lines += [f"Keywords for ExifTool: {keywords}"]
    lines += [f"Model: {args.save_model}"] if args.save_model else []
    print(*map(plain, lines), sep="\n")
    return 0


def main(argv: list[str] | None = None) -> None:
    """The `rmsl-tag` command."""
    run_command(lambda: _run(_parser().parse_args(argv)))
