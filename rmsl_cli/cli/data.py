"""`rmsl-data`: make, extend and inspect dataset files."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.replacing import check_replaceable
from rmsl_cli.cli.tags_file import (
    add_encoding_argument,
    add_table_arguments,
    check_one_source,
    list_photos,
    tags_from_photos,
    tags_in_folder,
)
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.describe import check_classes, check_views, describe
from rmsl_cli.data.formats import IMPORTERS, Importer, load
from rmsl_cli.data.importers.iaprtc12 import N_PAPER_CLASSES
from rmsl_cli.data.importers.imported import Imported, warn
from rmsl_cli.data.importers.source_files import Sources
from rmsl_cli.data.importers.variables import ReadOptions
from rmsl_cli.data.packed import how_to_unpack
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError
from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.files import check_writable


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.replace("+", ",").split(","))))


# The options that the entries of IMPORTERS name.
_OPTIONS: dict[str, dict[str, Any]] = {
    "classes": {"metavar": "NAMES", "help": "class names: a file of one a line, or A,B,C"},
    "views": {"type": _names, "default": (), "metavar": "A,B", "help": "to keep; NEW=OLD renames"},
    "part": {"choices": ["train", "test"], "help": "import this split alone"},
    "labels": {"metavar": "NAME", "help": "the variable, column or file with the labels"},
    "label_count": {"type": _count, "metavar": "N", "help": "the last N columns are the labels"},
    "labels_first": {"action": "store_true", "help": "with --label-count: the first N instead"},
    "by_position": {"action": "store_true", "help": "stack parts whose headings differ"},
    "samples": {"choices": ["rows", "columns"], "help": "where images are, if both would fit"},
    "unknown_label": {"choices": ["-1", "0", "none"], "help": "what marks an unknown label"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "class_vectors": {"metavar": "[VIEW=]NAME", "help": "the variable with the classes' vectors"},
    "tags": {"type": Path, "metavar": "PATH", "help": "a tags file, or a folder of label files"},
    "first": {"type": _count, "metavar": "N", "help": "import im1 to imN alone"},
    "top_classes": {
        "type": _count,
        "default": N_PAPER_CLASSES,
        "metavar": "N",
        "help": "keep the N most frequent labels (%(default)s)",
    },
}


def _add_import_arguments(parser: argparse.ArgumentParser, importer: Importer) -> None:
    add = parser.add_argument
    add(
        "sources",
        nargs="+",
        type=Path,
        metavar="SOURCE",
        help="files, folders, zip or tar archives",
    )
    add("--out", type=Path, required=True, metavar="FILE.h5", help="what to write")
    add("--overwrite", action="store_true", help="replace views made from photos")
    for name in (*importer.read_options, *importer.keywords):
        add(f"--{name.replace('_', '-')}", **_OPTIONS[name])
    if "tags" in importer.keywords:
        add_table_arguments(parser)
    elif importer.reads_text:
        add_encoding_argument(parser)


def _parser(words: list[str]) -> argparse.ArgumentParser:
    """The commands' arguments. Those of photos load slowly, so only if `words` ask for them."""
    parser = argparse.ArgumentParser(
        prog="rmsl-data", description="Make and inspect dataset files."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    getting = commands.add_parser("get", help="download a dataset and make its file")
    if "get" in words:
        from rmsl_cli.cli import get

        get.add_arguments(getting)
        getting.set_defaults(run=get.run)

    importing = commands.add_parser("import", help="make a dataset file from arrays or a download")
    importing.set_defaults(run=_import)
    kinds = importing.add_subparsers(dest="kind", required=True)
    for kind, importer in IMPORTERS.items():
        sub = kinds.add_parser(kind, help=importer.about, description=f"Import {importer.about}.")
        _add_import_arguments(sub, importer)
        if importer.with_photos and kind in words:
            from rmsl_cli.cli import import_photos

            import_photos.add_arguments(sub)

    extracting = commands.add_parser("extract", help="make or add views from photos")
    if "extract" in words:
        from rmsl_cli.cli import extract

        extract.add_arguments(extracting)
        extracting.set_defaults(run=extract.run)

    info = commands.add_parser("info", help="check a dataset file and say what it holds")
    info.add_argument("file", type=Path, metavar="FILE.h5")
    info.add_argument("--classes", action="store_true", help="list every class")
    info.add_argument("--quick", action="store_true", help="do not read and check the views")
    info.set_defaults(run=_info)
    return parser


def _read(args: argparse.Namespace, sources: Sources) -> Imported:
    importer = IMPORTERS[args.kind]
    keywords = {name: getattr(args, name) for name in importer.keywords}
    if importer.read_options:
        names = [each.name for each in fields(ReadOptions) if each.name in args]
        keywords["options"] = ReadOptions(**{name: getattr(args, name) for name in names})
    if "tags" in keywords:
        keywords["tags"] = _tags_beside_arrays(args, sources, keywords["options"])
    return load(importer.function)(sources, **keywords)


def _take_labels_path(args: argparse.Namespace) -> None:
    """A file that --labels or --tags names joins the sources, and holds the labels."""
    check_one_source(args)
    if args.labels and (args.tags or args.tags_from):
        raise InputError("--labels and --tags or --tags-from both name the labels. Give one.")
    if args.labels and Path(args.labels[:255]).is_file():
        args.tags = Path(args.labels)
    if args.tags and not args.tags.is_dir():
        args.sources, args.labels, args.tags = [*args.sources, args.tags], args.tags.name, None


def _tags_beside_arrays(
    args: argparse.Namespace, sources: Sources, options: ReadOptions
) -> Tags | None:
    """The tags that are in no one file: in a folder of label files, or in the photos."""
    if args.tags:
        sources.exclude_label_files(args.tags)
        return tags_in_folder(args.tags, options.table)
    if not args.tags_from:
        return None
    photos = [file.origin for file in sources.files if is_photo_name(file.name)]
    holders = [path for path in sources.paths if any(Path(p).is_relative_to(path) for p in photos)]
    if len(holders) != 1:
        raise InputError(
            f"--tags-from needs one folder or zip archive of photos, and {sources} has "
            f"{len(holders)}. Name one among the sources."
        )
    return tags_from_photos(list_photos(holders[0]), holders[0], args.tags_from)


def _read_unpacked(args: argparse.Namespace, sources: Sources) -> Imported:
    """Import, or stop if what is lacking may lie in an archive that cannot be read."""
    # NUS-WIDE-urls.rar lies in many download folders, and holds nothing to import.
    packed = [path for path in sources.packed if not path.lower().endswith("urls.rar")]
    if not packed:
        return _read(args, sources)
    advice = how_to_unpack(*packed)
    try:
        imported = _read(args, sources)
    except InputError as error:
        raise InputError(f"{error}\n{advice}") from error
    has_features = any("low_level_features" in Path(path).name.lower() for path in packed)
    if not imported.views and (has_features or not imported.photos):
        raise InputError(f"{listing(packed)} must be unpacked first. {advice}")
    warn(f"{listing(packed)}: passed over, which is right if unpacked already. {advice}")
    return imported


def _import(args: argparse.Namespace) -> int:
    if "tags" in args:
        _take_labels_path(args)
    paths, with_photos = args.sources, IMPORTERS[args.kind].with_photos
    check_writable(args.out, paths)
    if not args.overwrite:
        check_replaceable(args.out, _names(args.views) if with_photos else ())
    with Sources(paths, args.out.parent, getattr(args, "encoding", None)) as sources:
        sources.exclude(args.out)
        imported = _read_unpacked(args, sources)
        print(*imported.notes, sep="\n", flush=True)
        if with_photos:
            from rmsl_cli.cli import import_photos

            import_photos.write(imported, args)
        else:
            imported.write(args.out)
    with open_dataset(args.out, need_views=False) as dataset:
        print(describe(dataset), flush=True)
        check_classes(dataset)
    return 0


def _info(args: argparse.Namespace) -> int:
    with open_dataset(args.file, need_views=False) as dataset:
        print(describe(dataset, args.classes), flush=True)
        check_classes(dataset)
        if not args.quick:
            check_views(dataset)
    return 0


def main(argv: list[str] | None = None) -> None:
    """The entry point of `rmsl-data`."""
    argv = sys.argv[1:] if argv is None else argv

    def command() -> int:
        args = _parser(argv[:2]).parse_args(argv)
        return args.run(args)

    run_command(command)
