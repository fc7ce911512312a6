"""The options that say how tables of tags are read."""

import argparse
from dataclasses import fields
from typing import Any

from rmsl_cli.errors import warn
from rmsl_cli.importing.formats import PHOTO_LAYOUTS
from rmsl_cli.importing.tables.table import SPELT_MARKS, TableOptions
from rmsl_cli.importing.tags.readers.shards import shards_in
from rmsl_cli.utils.text import tidy


def _mark(text: str) -> str:
    return SPELT_MARKS.get(text, text)


def _separator(text: str) -> str:
    mark = _mark(text)
    if len(mark) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError("give one character, or tab, or space")
    return mark


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"'{name}' is no encoding; try windows-1251") from None
    return name


def _headings(text: str) -> tuple[str, ...]:
    return tuple(tidy(part) for part in text.split(",") if tidy(part))


def add_encoding_argument(parser: argparse._ActionsContainer) -> None:
    """The option of every command that reads text."""
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="the encoding of the text files, such as windows-1251 "
        "(default: UTF-8, UTF-16, UTF-32 or Windows-1252, whichever is detected)",
    )


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    """--tags-from, and the options for reading tables."""
    places = ", or from ".join(layout.about for layout in PHOTO_LAYOUTS.values())
    parser.add_argument(
        "--tags-from",
        choices=list(PHOTO_LAYOUTS),
        help=f"in place of --tags, take the tags from {places} (default: neither)",
    )
    group = parser.add_argument_group(
        "reading tables", "A table's layout is detected. These options override what is detected."
    )
    add_encoding_argument(group)
    add = group.add_argument
    add(
        "--sheet",
        metavar="NAME",
        help="the sheet to read from a workbook (default: the only one that is not empty)",
    )
    add(
        "--separator",
        type=_separator,
        metavar="MARK",
        help="the character between cells, or the word tab or space (default: detected)",
    )
    add(
        "--header",
        choices=["yes", "no"],
        help="whether the first row holds the headings (default: detected)",
    )
    add(
        "--image-column",
        type=tidy,
        metavar="NAME",
        help="the column that names or holds the photos (default: detected)",
    )
    add(
        "--split",
        type=tidy,
        metavar="NAME",
        help="the column or variable that marks photos as train or test (default: detected)",
    )
    add(
        "--tag-columns",
        type=_headings,
        default=(),
        metavar="A,B",
        help="the columns that hold the tags (default: detected)",
    )
    add(
        "--ignore-columns",
        type=_headings,
        default=(),
        metavar="A,B",
        help="the columns to leave out (default: none)",
    )
    add(
        "--tag-separator",
        type=_mark,
        metavar="MARK",
        help="the text between the tags in one cell, or the word tab or space (default: detected)",
    )
    scores = group.add_mutually_exclusive_group()
    scores.add_argument(
        "--min-score",
        type=float,
        metavar="S",
        help="the lowest score at which a detector's guess counts as a tag "
        "(default: none, and a file of such guesses is refused)",
    )
    scores.add_argument(
        "--no-scores",
        action="store_true",
        help="take no number in YOLO's files for a score (default: detected)",
    )
    add(
        "--difficult",
        choices=["unknown", "positive", "negative"],
        help="what a label counts as if it rests only on objects that are marked as difficult "
        "(default: unknown, which no measure counts, as in Pascal VOC's own evaluation)",
    )


def table_options(args: argparse.Namespace) -> TableOptions:
    """The options that `add_table_arguments` declares."""
    return TableOptions(**_given_values(args))


def _given_values(args: argparse.Namespace) -> dict[str, Any]:
    names = [field.name for field in fields(TableOptions)]
    return {name: getattr(args, name) for name in names if name in args}


def warn_of_idle_table_options(args: argparse.Namespace) -> None:
    """Warn of each of these options that was given although no table will be read."""
    reads_a_table = args.tags and (not args.tags.is_dir() or shards_in(args.tags))
    if reads_a_table:
        return
    in_use = set()
    if args.tags:  # A folder of label files.
        in_use = {"encoding", "min_score", "no_scores", "difficult"}
    if args.descriptions or getattr(args, "names", None):
        in_use.add("encoding")
    if "photos" in args and args.photos.suffix.lower() == ".parquet":
        in_use.add("image_column")
    for name, value in _given_values(args).items():
        is_given = value is not False and value not in (None, ())
        if is_given and name not in in_use:
            warn(f"--{name.replace('_', '-')} has no effect without --tags and a table.")
