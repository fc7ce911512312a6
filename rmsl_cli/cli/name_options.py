"""Reading the options that name and describe classes: --names, --describe and --descriptions."""

import argparse
import os
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.utils.text import check_legible, numbered_lines, read_whole, text_of, tidy


def given_names(text: str, encoding: str | None) -> list[str]:
    """The names in A,B,C, or in a file of one a line."""
    if os.path.isfile(text):
        names = [line for _, line in _lines(Path(text), encoding)]
    elif "," not in text and text.lower().endswith((".txt", ".csv")):
        raise InputError(f"the file of names {text} is missing.")
    else:
        names = [tidy(part) for part in text.split(",") if tidy(part)]
    if not names:
        raise InputError(f"--names '{text}' holds no name. Write them like dog,cat,beach.")
    return names


def given_descriptions(args: argparse.Namespace) -> dict[str, str]:
    """Each description by its class's name. --describe wins over the file --descriptions."""
    lines = _lines(args.descriptions, args.encoding) if args.descriptions else []
    from_file = [(f"{args.descriptions}, line {number}", line) for number, line in lines]
    from_options = [("--describe", entry) for entry in args.describe]
    return _by_name(from_file) | _by_name(from_options)


def _by_name(entries: list[tuple[str, str]]) -> dict[str, str]:
    """Parse NAME=TEXT entries, each of which comes after its place for messages."""
    texts: dict[str, str] = {}
    for place, entry in entries:
        name, _, text = map(tidy, entry.partition("="))
        if not (name and text):
            raise InputError(f"{place}: '{entry}' is not NAME=TEXT, such as rex=a black dog.")
        if texts.setdefault(name.casefold(), text) != text:
            raise InputError(f"{place}: {name} is described twice. Keep one.")
    return texts


def _lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    with path.open("rb") as stream:
        lines = numbered_lines(text_of(read_whole(stream, path), str(path), encoding))
    check_legible([line for _, line in lines], path)
    return lines
