"""The options of `rmsl-tag`, and the checks that they fit together."""

import argparse
from contextlib import suppress
from pathlib import Path

from rmsl_cli.cli.photo_options import add_photo_arguments, whole_number
from rmsl_cli.cli.table_options import add_table_arguments, warn_of_idle_table_options
from rmsl_cli.cli.tag_options import RepeatableTags, has_tags, tags_paths
from rmsl_cli.errors import InputError, warn
from rmsl_cli.tagging.defaults import DEFAULT_PORT, DEFAULT_VIEWS, NAMES_VIEWS
from rmsl_cli.tagging.verdicts import holds_verdicts

# The options that shape a new model, and so cannot go with --model.
_LEARNING_OPTIONS = (
    "tags",
    "tags_from",
    "names",
    "views",
    "save_model",
    "describe",
    "descriptions",
    "fast",
)


def _precision(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"'{text}' is not a share between 0 and 1, such as 0.9")


def build_parser() -> argparse.ArgumentParser:
    """The parser of `rmsl-tag`."""
    parser = argparse.ArgumentParser(
        prog="rmsl-tag",
        description="Name your tags, or tag a few of your photos, and get keywords for all the "
        "others. With --review, improve them by answering questions in your browser.",
    )
    _add_main_arguments(parser)
    parser.add_argument(
        "--write-keywords",
        choices=["sidecars", "photos"],
        help="write the keywords into XMP sidecar files, or into the photos themselves; this "
        "needs ExifTool (default: nothing in the photos' folder is changed)",
    )
    _add_review_arguments(parser)
    add_table_arguments(parser)
    add_photo_arguments(parser)
    return parser


def _add_main_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "photos",
        type=Path,
        metavar="PHOTOS",
        help="a folder of photos, a zip archive, a Parquet file or one photo",
    )
    add(
        "--names",
        metavar="A,B",
        help="the tags to find by their names alone, as a list or as a file with one name on each "
        "line (default: none)",
    )
    add(
        "--tags",
        type=Path,
        action=RepeatableTags,
        metavar="CSV",
        help="a table of the photos that you have tagged, such as one with the columns image,tags, "
        "or a folder of label files; may be repeated for files (default: none)",
    )
    add(
        "--model",
        type=Path,
        metavar="FILE",
        help="a model from --save-model, to use in place of --names and --tags (default: none)",
    )
    add(
        "--out",
        type=Path,
        default=Path("predicted.csv"),
        metavar="CSV",
        help="the file of suggested tags; the keywords, the contact sheet and your answers are "
        "kept beside it (default: %(default)s)",
    )
    add(
        "--top",
        type=whole_number(1),
        default=5,
        metavar="N",
        help="the number of tags to suggest for each photo (default: %(default)s)",
    )
    add(
        "--save-model",
        type=Path,
        metavar="FILE",
        help="a file to save the model in, to tag new photos later (default: it is not saved)",
    )
    add(
        "--overwrite",
        action="store_true",
        help="replace output files even if rmsl-tag did not write them, or they were changed "
        "since (default: stop)",
    )
    add(
        "--views",
        metavar="A,B",
        help="the features to learn from, as for rmsl-data extract "
        f"(default: {NAMES_VIEWS} with --names or descriptions, and {DEFAULT_VIEWS} otherwise)",
    )


def _add_review_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("answering questions").add_argument
    add(
        "--review",
        action="store_true",
        help="open a page of questions in your browser, and learn from your answers until you "
        "press Ctrl-C (default: write the files and end)",
    )
    add(
        "--port",
        type=whole_number(0, 65535),
        metavar="N",
        help="the port of the review page "
        f"(default: {DEFAULT_PORT}, or any free port if that is taken)",
    )
    add(
        "--no-browser",
        action="store_true",
        help="only print the review page's address (default: also open it)",
    )
    add(
        "--min-precision",
        type=_precision,
        metavar="SHARE",
        help="keep only your own keywords and those that the review page's audit has shown to "
        "reach this precision, such as 0.9 (default: keep all keywords)",
    )
    add(
        "--verdicts",
        type=Path,
        action="append",
        default=[],
        metavar="CSV",
        help="a contact sheet's download, or a table with the columns image,tag,present, to add to "
        "your earlier answers; may be repeated (default: none)",
    )


def check_options(args: argparse.Namespace) -> None:
    """Refuse options that conflict. A verdicts file that came as --tags moves to --verdicts."""
    if not (has_tags(args) or args.model or args.verdicts) and args.names is None:
        raise InputError("say what to find, with --names dog,cat, --tags FILE or --model FILE.")
    if of_verdicts := list(filter(holds_verdicts, tags_paths(args))):
        # Read as verdicts, their rows find their photos by content, even after a renaming.
        args.verdicts = [*args.verdicts, *of_verdicts]
        others = [path for path in tags_paths(args) if path not in of_verdicts]
        args.tags = others[0] if others else None
        args.further_tags = others[1:]
    for option in _LEARNING_OPTIONS:
        if args.model and getattr(args, option):
            raise InputError(
                f"--{option.replace('_', '-')} cannot go with --model, which has learnt already."
            )
    if not args.review and (args.port is not None or args.no_browser):
        warn("--port and --no-browser have no effect without --review.")
    warn_of_idle_table_options(args)
