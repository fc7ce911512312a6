"""`rmsl-data`: make, extend and inspect dataset files."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.replacing import check_replaceable
from rmsl_cli.cli.tags_file import add_encoding_argument, add_table_arguments
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.describe import check_classes, check_views, describe
from rmsl_cli.data.importers.arff import import_arff
from rmsl_cli.data.importers.arrays import import_arrays
from rmsl_cli.data.importers.fashion import import_fashion
from rmsl_cli.data.importers.iaprtc12 import N_PAPER_CLASSES, import_iaprtc12
from rmsl_cli.data.importers.inria import import_inria
from rmsl_cli.data.importers.mirflickr import import_mirflickr
from rmsl_cli.data.importers.nuswide import import_nuswide
from rmsl_cli.data.importers.result import Imported, warn
from rmsl_cli.data.importers.sources import Sources
from rmsl_cli.data.importers.variables import ReadOptions
from rmsl_cli.data.packed import how_to_unpack
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError
from rmsl_cli.files import check_writable

_KINDS = {
    "arrays": "features and labels: MATLAB, NumPy, HDF5, CSV, Excel, Parquet, LIBSVM and others",
    "arff": "multi-label ARFF files of Mulan or MEKA",
    "inria": "INRIA's features for Corel5k, IAPR TC-12 or ESP Game",
    "nuswide": "NUS-WIDE's lists, labels, published features and photos",
    "mirflickr": "MIRFLICKR-25000's photos and annotations",
    "iaprtc12": "IAPR TC-12's photos with the region labels of SAIAPR TC-12",
    "fashion": "Fashion-MNIST's four idx files",
}
_WITH_PHOTOS = ("nuswide", "mirflickr", "iaprtc12")


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.replace("+", ",").split(","))))


def _add_array_options(parser: argparse.ArgumentParser, kind: str) -> None:
    add = parser.add_argument
    add("--classes", metavar="NAMES", help="class names: a file of one a line, or A,B,C")
    if kind != "arff":
        add("--views", type=_names, default=(), metavar="A,B", help="what to keep; NEW=OLD renames")
        add("--part", choices=["train", "test"], help="import this split alone")
    if kind != "inria":
        add("--labels", metavar="NAME", help="the variable, column or file with the labels")
        add("--label-count", type=_count, metavar="N", help="the last N columns are the labels")
        add("--labels-first", action="store_true", help="with --label-count: the first N instead")
        add("--by-position", action="store_true", help="stack parts whose headings differ")
    if kind == "arrays":
        add("--samples", choices=["rows", "columns"], help="where images are, if both would fit")
        add("--unknown-label", choices=["-1", "0", "none"], help="what marks an unknown label")
        add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
        add_table_arguments(parser)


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
    for kind, content in _KINDS.items():
        sub = kinds.add_parser(kind, help=content, description=f"Import {content}.")
        sub.add_argument(
            "sources",
            nargs="+",
            type=Path,
            metavar="SOURCE",
            help="files, folders, zip or tar archives",
        )
        sub.add_argument("--out", type=Path, required=True, metavar="FILE.h5", help="what to write")
        sub.add_argument("--overwrite", action="store_true", help="replace views made from photos")
        if kind in ("arrays", "arff", "inria"):
            _add_array_options(sub, kind)
        if kind not in ("arrays", "fashion"):
            add_encoding_argument(sub)
        if kind == "mirflickr":
            sub.add_argument("--first", type=_count, metavar="N", help="import im1 to imN alone")
        if kind == "iaprtc12":
            sub.add_argument(
                "--top-classes",
                type=_count,
                default=N_PAPER_CLASSES,
                metavar="N",
                help="keep the N most frequent labels (%(default)s)",
            )
        if kind in _WITH_PHOTOS and kind in words:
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
    if args.kind == "iaprtc12":
        return import_iaprtc12(sources, args.top_classes)
    if args.kind == "mirflickr":
        return import_mirflickr(sources, args.first)
    fixed = {"nuswide": import_nuswide, "fashion": import_fashion}
    if args.kind in fixed:
        return fixed[args.kind](sources)
    given = {
        field.name: getattr(args, field.name) for field in fields(ReadOptions) if field.name in args
    }
    flexible = {"arrays": import_arrays, "arff": import_arff, "inria": import_inria}
    return flexible[args.kind](sources, ReadOptions(**given))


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
    paths, labels = args.sources, getattr(args, "labels", None)
    if args.kind == "arrays" and labels and Path(labels).is_file():
        paths, args.labels = [*paths, Path(labels)], Path(labels).name
    check_writable(args.out, paths)
    if not args.overwrite:
        check_replaceable(args.out, _names(args.views) if args.kind in _WITH_PHOTOS else ())
    with Sources(paths, args.out.parent, getattr(args, "encoding", None)) as sources:
        sources.exclude(args.out)
        imported = _read_unpacked(args, sources)
        print(*imported.notes, sep="\n", flush=True)
        if args.kind in _WITH_PHOTOS:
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
