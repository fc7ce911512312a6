"""What the commands that read tables, tags, their names or their descriptions share."""

import argparse
import os
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from rmsl_cli.data.readers.folders import read_folders
from rmsl_cli.data.readers.label_files import read_label_files
from rmsl_cli.data.readers.photo_keywords import read_keywords
from rmsl_cli.data.readers.shards import read_shards, shards_in
from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tags import Tags, read_tags
from rmsl_cli.data.text import check_legible, listing, numbered_lines, read_whole, text_of, tidy
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.photos import Found, find_photos
from rmsl_cli.report.escape import plain


def _mark(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


def _separator(text: str) -> str:
    if len(mark := _mark(text)) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError("give one character, or tab, or space")
    return mark


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"'{name}' is no encoding; try windows-1251") from None
    return name


def _headings(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(tidy, text.split(","))))


def add_encoding_argument(parser: argparse._ActionsContainer) -> None:
    """The option of every command that reads text."""
    about = "of text files that are not Unicode or Western, such as windows-1251"
    parser.add_argument("--encoding", type=_encoding, metavar="NAME", help=about)


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    """--tags-from, and the options for reading tables."""
    parser.add_argument(
        "--tags-from",
        choices=["folders", "keywords"],
        help="in place of --tags: the photos' folders, or the keywords in them and their sidecars",
    )
    group = parser.add_argument_group("reading tables, where what is found does not do")
    add = group.add_argument
    add_encoding_argument(group)
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", type=_separator, metavar="MARK", help="between cells: a mark, tab or space")
    add("--header", choices=["yes", "no"], help="whether the first row holds headings")
    add("--image-column", type=tidy, metavar="NAME", help="the column with the photos")
    add("--split", type=tidy, metavar="NAME", help="the column or variable with the split")
    for kind, about in (("tag", "those that hold the tags"), ("ignore", "those to leave out")):
        add(f"--{kind}-columns", type=_headings, default=(), metavar="A,B", help=about)
    add("--tag-separator", type=_mark, metavar="MARK", help="between the tags in one cell")
    add("--min-score", type=float, metavar="S", help="the least score at which a detection counts")


def _table_options(args: argparse.Namespace) -> dict[str, Any]:
    return {f.name: getattr(args, f.name) for f in fields(TableOptions) if f.name in args}


def warn_of_idle_table_options(args: argparse.Namespace) -> None:
    """With no table of tags, nothing would read them."""
    if args.tags and (not args.tags.is_dir() or shards_in(args.tags)):
        return
    in_use = set()
    if args.tags:
        in_use = {"encoding", "min_score"}
    if args.descriptions or getattr(args, "names", None):
        in_use.add("encoding")
    if args.photos.suffix.lower() == ".parquet":
        in_use.add("image_column")
    for name, value in _table_options(args).items():
        if value not in (None, ()) and name not in in_use:
            warn(f"--{name.replace('_', '-')} has no effect without --tags and a table.")


def has_tags(args: argparse.Namespace) -> bool:
    """Whether the user named a source of tags."""
    return bool(args.tags or args.tags_from)


def list_photos(source: Path, column: str | None = None) -> Found:
    """The photos of a folder, archive or Parquet file, with a line on what was found."""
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
    if not args.tags_from:
        return found, given_tags(args, for_tagging) if args.tags else None
    tags = tags_from_photos(found, args.photos, args.tags_from, for_tagging)
    distinct = set(tags.images)
    return replace(found, photos=[p for p in found.photos if p.name in distinct]), tags


def check_one_source(args: argparse.Namespace) -> None:
    """Refuse --tags beside --tags-from."""
    if args.tags and args.tags_from:
        raise InputError("--tags and --tags-from both name the tags. Give one of them.")


def tags_from_photos(found: Found, source: Path, kind: str, for_tagging: bool = False) -> Tags:
    """The tags that --tags-from means, with what was understood."""
    locations = {photo.name: photo.location for photo in found.photos}
    if kind == "folders":
        return _shown(read_folders(locations, str(source)))
    return _shown(read_keywords(locations, str(source), keep_unconfirmed=not for_tagging))


def tags_in_folder(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags in a folder of Parquet files or of label files, with what was understood."""
    if shards_in(folder):
        return _shown(read_shards(folder, options, blank_unlabeled))
    return _shown(read_label_files(folder, options))


def given_tags(args: argparse.Namespace, blank_unlabeled: bool = False) -> Tags:
    """The file or folder that --tags names, with what was understood."""
    options = TableOptions(**_table_options(args))
    if args.tags.is_dir():
        tags = tags_in_folder(args.tags, options, blank_unlabeled)
        if options.min_score is not None and "--min-score" not in options.applied:
            warn(f"--min-score has no effect, since {args.tags} holds no scores.")
        return tags
    return _shown(read_tags(args.tags, blank_unlabeled=blank_unlabeled, options=options))


def _shown(tags: Tags) -> Tags:
    print(*map(plain, [*tags.reading.splitlines(), tags]), sep="\n", flush=True)
    return tags


def _lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    with path.open("rb") as stream:
        lines = numbered_lines(text_of(read_whole(stream, path), str(path), encoding))
    check_legible([line for _, line in lines], path)
    return lines


def given_names(text: str, encoding: str | None) -> list[str]:
    """The names in A,B,C, or in a file of one a line."""
    if os.path.isfile(text):
        names = [line for _, line in _lines(Path(text), encoding)]
    elif "," not in text and text.lower().endswith((".txt", ".csv")):
        raise InputError(f"the file of names {text} is missing.")
    else:
        names = list(filter(None, map(tidy, text.split(","))))
    if not names:
        raise InputError(f"--names '{text}' holds no name. Write them like dog,cat,beach.")
    return names


def given_descriptions(args: argparse.Namespace) -> dict[str, str]:
    """Those of the file --descriptions, and over them those of --describe."""
    lines = _lines(args.descriptions, args.encoding) if args.descriptions else []
    of_file = [(f"{args.descriptions}, line {number}", line) for number, line in lines]
    return _by_name(of_file) | _by_name([("--describe", each) for each in args.describe])


def _by_name(entries: list[tuple[str, str]]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for place, entry in entries:
        name, _, text = map(tidy, entry.partition("="))
        if not (name and text):
            raise InputError(f"{place}: '{entry}' is not NAME=TEXT, such as rex=a black dog.")
        if texts.setdefault(name.casefold(), text) != text:
            raise InputError(f"{place}: {name} is described twice. Keep one.")
    return texts
