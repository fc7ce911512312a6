"""`rmsl-data import`: arrays or a download to a dataset file or a plan."""

import argparse
import shlex
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from rmsl_cli.cli.console import say
from rmsl_cli.cli.data.overwrite_option import add_overwrite_argument
from rmsl_cli.cli.table_options import add_encoding_argument, add_table_arguments
from rmsl_cli.cli.tag_options import RepeatableTags, tags_paths
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.describe import check_classes, check_views, describe, warn_of_twins
from rmsl_cli.data.file_format import is_plan
from rmsl_cli.features.tagged_photos import tags_among_sources
from rmsl_cli.importing.arrays.variables import ReadOptions
from rmsl_cli.importing.formats import IMPORTERS, Importer
from rmsl_cli.importing.import_job import ImportJob
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.request import ImportRequest


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.replace("+", ",").split(","))))


# The fields of ReadOptions that an importer may list among its `read_options`.
_READ_OPTIONS: dict[str, dict[str, Any]] = {
    "classes": {
        "metavar": "NAMES",
        "help": "the names of the classes: a file with one on each line, a variable, or A,B,C",
    },
    "views": {
        "type": _names,
        "default": (),
        "metavar": "A,B",
        "help": "the views to import; NEW=OLD renames one, and none takes the labels alone "
        "(default: all that are found)",
    },
    "part": {"choices": ["train", "test"], "help": "import only this part of the split"},
    "labels": {"metavar": "NAME", "help": "the variable, column or file that holds the labels"},
    "label_count": {
        "type": _count,
        "metavar": "N",
        "help": "take the last N columns of a table for the labels",
    },
    "labels_first": {
        "action": "store_true",
        "help": "with --label-count, take the first N columns instead",
    },
    "by_position": {
        "action": "store_true",
        "help": "match the columns of training and test files by position, not by heading",
    },
    "samples": {
        "choices": ["rows", "columns"],
        "help": "whether the images are the rows or the columns of a matrix, where both would fit",
    },
    "unknown_label": {
        "choices": ["-1", "0", "none"],
        "help": "the value that marks an unknown label, or none if every label is known",
    },
    "decimal": {
        "choices": [".", ","],
        "metavar": "MARK",
        "help": "the decimal mark of numbers in text: a point or a comma",
    },
    "class_vectors": {
        "metavar": "[VIEW=]NAME",
        "help": "the variable that holds a vector for each class, and the view that it belongs to",
    },
    "allow_labels_in_views": {
        "action": "store_true",
        "help": "go on if a view holds the labels as columns, or if the classes are the split",
    },
}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _add_import_arguments(parser: argparse.ArgumentParser, importer: Importer) -> None:
    add = parser.add_argument
    add(
        "sources",
        nargs="+",
        type=Path,
        metavar="SOURCE",
        help="the files, folders, or zip or tar archives to read",
    )
    out = {"metavar": "FILE.h5", "help": "the dataset file to write"}
    if importer.takes_tags:
        out = {
            "metavar": "FILE",
            "help": "the plan to write (.yaml), which copies nothing, or the dataset file (.h5)",
        }
    add("--out", type=Path, required=True, metavar=out["metavar"], help=out["help"])
    add_overwrite_argument(parser)
    for name in importer.read_options:
        add(_flag(name), **_READ_OPTIONS[name])
    for option in importer.own_options:
        parse = _count if option.type is int else option.type
        add(
            _flag(option.keyword),
            type=parse,
            choices=option.choices,
            metavar=option.metavar,
            help=option.help,
        )
    if importer.takes_tags:
        add(
            "--tags",
            action=RepeatableTags,
            type=Path,
            metavar="PATH",
            help="take the labels from this tags file, or folder of label files or Parquet files",
        )
        add_table_arguments(parser)
    elif importer.reads_text:
        add_encoding_argument(parser)


def _add_view_arguments(parser: argparse.ArgumentParser) -> None:
    from rmsl_cli.cli.photo_options import add_photo_arguments, add_regions_argument

    parser.add_argument(
        "--views",
        default="",
        metavar="A,B",
        help="the views to make from the photos, named as for extract (default: none)",
    )
    add_regions_argument(parser)
    add_photo_arguments(parser)


def add_kinds(parser: argparse.ArgumentParser, named: list[str]) -> None:
    """Declare a command for each importer.

    The options for photos need libraries that load slowly, so only a kind in `named` gets them.
    """
    kinds = parser.add_subparsers(dest="kind", required=True)
    for kind, importer in IMPORTERS.items():
        sub = kinds.add_parser(kind, help=importer.about, description=f"Import {importer.about}.")
        _add_import_arguments(sub, importer)
        if importer.with_photos and kind in named:
            _add_view_arguments(sub)


def run(args: argparse.Namespace) -> int:
    """Import, and describe what was made."""
    request = _request(args)
    job = ImportJob(request, say, tags_among_sources)
    if is_plan(args.out):
        _make_plan(job, args.out)
        return 0
    imported = _make_with_views(job, args) if request.importer.with_photos else job.make_file()
    with open_dataset(args.out, need_views=False) as dataset:
        print(describe(dataset), flush=True)
        check_classes(dataset)
        warn_of_twins(dataset, imported.repeats)
    return 0


def _request(args: argparse.Namespace) -> ImportRequest:
    importer = IMPORTERS[args.kind]
    given = {name: value for name, value in vars(args).items() if value is not None}
    # For such an importer, --views names what is to be made, and not what is to be read.
    photo_views = _names(given.pop("views")) if importer.with_photos else ()
    reading = {each.name for each in fields(ReadOptions)}
    own = {option.keyword for option in importer.own_options}
    return ImportRequest(
        importer,
        sources=tuple(args.sources),
        out=args.out,
        overwrite=args.overwrite,
        options=ReadOptions(**{name: given[name] for name in given if name in reading}),
        own_options={name: given[name] for name in given if name in own},
        tags=tuple(tags_paths(args)) if importer.takes_tags else (),
        photo_views=photo_views,
    )


def _make_with_views(job: ImportJob, args: argparse.Namespace) -> Imported:
    from rmsl_cli.cli.photo_options import photo_options
    from rmsl_cli.features.imported_photos import write_with_views
    from rmsl_cli.features.views import split_views

    views, options = split_views(args.views), photo_options(args)
    return job.make_file(partial(write_with_views, views=views, options=options, say=say))


def _make_plan(job: ImportJob, out: Path) -> None:
    with job.make_plan() as dataset:
        print(f"\n{out.read_text('utf-8')}")
        print(f"This is {out}. Check it, and run: rmsl-run {shlex.quote(f'dataset={out}')}\n")
        print(describe(dataset), flush=True)
        check_classes(dataset)
        warn_of_twins(dataset, check_views(dataset))
