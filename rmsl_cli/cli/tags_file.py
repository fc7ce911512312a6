"""What the commands that read tables, tags, their names or their descriptions share."""

import argparse
import os
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from rmsl_cli.data.readers.folders import read_folders
from rmsl_cli.data.readers.keywords import read_keywords
from rmsl_cli.data.readers.label_files import read_label_files
from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tags import Tags, read_tags
from rmsl_cli.data.text import listing, numbered_lines, read_whole, text_of, tidy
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
    """The fields of `TableOptions`."""
    group = parser.add_argument_group("reading tables, where what is found does not do")
    add = group.add_argument
    add_encoding_argument(group)
    parser.add_argument(
        "--tags-from",
        choices=["folders", "keywords"],
        help="in place of --tags: the photos' folders, or the keywords in them and their sidecars",
    )
    add("--min-score", type=float, metavar="S", help="the least score at which a detection counts")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--separator", type=_separator, metavar="MARK", help="between cells: a mark, tab or space")
    add("--header", choices=["yes", "no"], help="whether the first row holds headings")
    add("--tag-separator", type=_mark, metavar="MARK", help="between the tags in one cell")
    for kind, about in (("tag", "those that hold the tags"), ("ignore", "those to leave out")):
        add(f"--{kind}-columns", type=_headings, default=(), metavar="A,B", help=about)


def _table_options(args: argparse.Namespace) -> dict[str, Any]:
    return {f.name: getattr(args, f.name) for f in fields(TableOptions) if f.name in args}


def warn_of_idle_table_options(args: argparse.Namespace) -> None:
    """With no tags file, nothing would read them."""
    has_text = args.descriptions or getattr(args, "names", None)
    for name, value in _table_options(args).items():
        if value and not args.tags and not (name == "encoding" and has_text):
            warn(f"--{name.replace('_', '-')} has no effect without --tags.")


def has_tags(args: argparse.Namespace) -> bool:
    """Whether the user named a source of tags."""
    return bool(args.tags or args.tags_from)


def list_photos(source: Path) -> Found:
    """The photos of a folder or archive, with a line on what was found."""
    found = find_photos(source)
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
    if args.tags and args.tags_from:
        raise InputError("--tags and --tags-from both name the tags. Give one of them.")
    found = list_photos(args.photos)
    if not args.tags_from:
        return found, given_tags(args, for_tagging) if args.tags else None
    locations = {photo.name: photo.location for photo in found.photos}
    if args.tags_from == "folders":
        tags = read_folders(locations, str(args.photos))
    else:
        tags = read_keywords(locations, str(args.photos), keep_unconfirmed=not for_tagging)
    print(plain(tags), flush=True)
    distinct = set(tags.images)
    return replace(found, photos=[p for p in found.photos if p.name in distinct]), tags


def given_tags(args: argparse.Namespace, blank_unlabeled: bool = False) -> Tags:
    """The file that --tags names, with a line on what was understood."""
    options = TableOptions(**_table_options(args))
    if args.tags.is_dir():
        tags = read_label_files(args.tags, options)
    else:
        tags = read_tags(args.tags, blank_unlabeled=blank_unlabeled, options=options)
    print(plain(tags), flush=True)
    return tags


def _lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    with path.open("rb") as stream:
        return numbered_lines(text_of(read_whole(stream, path), str(path), encoding))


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
