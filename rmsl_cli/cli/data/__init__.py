"""`rmsl-data`: make, extend and inspect dataset files."""

import argparse
import os
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from rmsl_cli.cli.console import run_command, say
from rmsl_cli.cli.data.replacing import DATASETS, OVERWRITE_HELP, check_replaceable
from rmsl_cli.cli.table_options import add_encoding_argument, add_table_arguments
from rmsl_cli.cli.tag_options import RepeatableTags, tag_source, tags_paths
from rmsl_cli.data.checks.answers import check_no_answers
from rmsl_cli.data.checks.twins import check_own_split
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.describe import check_classes, check_views, describe, warn_of_twins
from rmsl_cli.data.file_format import ALLOWANCES, is_plan
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.photos import is_photo_name
from rmsl_cli.features.tagged_photos import list_photos, tags_from_photos
from rmsl_cli.importing.arrays.variables import ReadOptions
from rmsl_cli.importing.formats import IMPORTERS, Importer, load, read_tags_folder
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.packed import how_to_unpack
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.tags.tag_source import explained
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.files import check_writable
from rmsl_cli.utils.text import listing
from rmsl_cli.utils.written import Output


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
    add("--overwrite", action="store_true", help=OVERWRITE_HELP)
    for name in importer.read_options:
        add(_flag(name), **_READ_OPTIONS[name])
    for option in importer.own_options:
        parse = _count if option.type is int else option.type
        add(_flag(option.keyword), type=parse, metavar=option.metavar, help=option.help)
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


def _add_info_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the dataset file or plan to describe")
    add("--classes", action="store_true", help="list every class, not only the first ones")
    add("--quick", action="store_true", help="do not read the views to check their values")
    add("--allow-labels-in-views", action="store_true", help="do not look for labels in the views")
    add("--allow-twins", action="store_true", help="only count the test images that have a twin")


def _parser(words: list[str]) -> argparse.ArgumentParser:
    """The commands' arguments.

    The options for photos need libraries that load slowly. So they are added only to a command
    that is named in `words`, the first two words of the command line.
    """
    parser = argparse.ArgumentParser(
        prog="rmsl-data", description="Make and inspect dataset files."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    getting = commands.add_parser("get", help="download a dataset and make its file")
    if "get" in words:
        from rmsl_cli.cli.data import get

        get.add_arguments(getting)
        getting.set_defaults(run=get.run)

    importing = commands.add_parser("import", help="make a dataset file from arrays or a download")
    importing.set_defaults(run=_import)
    kinds = importing.add_subparsers(dest="kind", required=True)
    for kind, importer in IMPORTERS.items():
        sub = kinds.add_parser(kind, help=importer.about, description=f"Import {importer.about}.")
        _add_import_arguments(sub, importer)
        if importer.with_photos and kind in words:
            from rmsl_cli.cli.data import import_photos

            import_photos.add_arguments(sub)

    extracting = commands.add_parser(
        "extract", help="make a dataset file from photos, or add views"
    )
    if "extract" in words:
        from rmsl_cli.cli.data import extract

        extract.add_arguments(extracting)
        extracting.set_defaults(run=extract.run)

    info = commands.add_parser("info", help="check a dataset file or plan, and say what it holds")
    _add_info_arguments(info)
    info.set_defaults(run=_info)
    return parser


def _read(args: argparse.Namespace, sources: Sources) -> Imported:
    """Call the importer with the options that its entry lists."""
    importer = IMPORTERS[args.kind]
    keywords = {}
    for option in importer.own_options:
        if getattr(args, option.keyword) is not None:
            keywords[option.keyword] = getattr(args, option.keyword)
    names = [each.name for each in fields(ReadOptions) if each.name in args]
    options = ReadOptions(**{name: getattr(args, name) for name in names})
    if importer.read_options:
        keywords["options"] = options
    if importer.takes_tags:
        keywords["tags"] = _tags_beside_arrays(args, sources, options)
    return load(importer.function)(sources, **keywords)


def _take_labels_path(args: argparse.Namespace) -> None:
    """A file that --labels or --tags names joins the sources, and holds the labels."""
    tag_source(args).check()
    if args.labels and (args.tags or args.tags_from):
        raise InputError("--labels and --tags or --tags-from both name the labels. Give one.")
    if args.labels and os.path.isfile(args.labels):
        args.tags = Path(args.labels)
    if len(paths := tags_paths(args)) > 1:
        # They hold the labels of one part each, which their names tell.
        args.sources += paths
        args.tags = None
    if args.tags and not args.tags.is_dir():
        # First, so that it is known by this spelling even if it lies in a folder that is named.
        args.sources.insert(0, args.tags)
        args.labels = str(args.tags)
        args.tags = None


def _tags_beside_arrays(
    args: argparse.Namespace, sources: Sources, options: ReadOptions
) -> Tags | None:
    """The tags that are in no one file: in a folder of label files, or in the photos."""
    if args.tags:
        sources.exclude_label_files(args.tags)
        return explained(read_tags_folder(args.tags, options.table, False), say)
    if not args.tags_from:
        return None
    photos = [file.origin for file in sources.files if is_photo_name(file.name)]
    holders = [path for path in sources.paths if any(Path(p).is_relative_to(path) for p in photos)]
    if len(holders) != 1:
        raise InputError(
            f"--tags-from needs one folder or zip archive of photos, and {sources} has "
            f"{len(holders)}. Name one among the sources."
        )
    return explained(tags_from_photos(list_photos(holders[0]), holders[0], args.tags_from), say)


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
    importer = IMPORTERS[args.kind]
    if importer.takes_tags:
        _take_labels_path(args)
    check_writable(args.out, args.sources)
    if is_plan(args.out):
        return _propose_plan(args)
    if not args.overwrite:
        check_replaceable(args.out, remade=_names(args.views) if importer.with_photos else ())
    with Sources(args.sources, args.out.parent, getattr(args, "encoding", None)) as sources:
        sources.exclude(args.out)
        imported = _read_unpacked(args, sources)
        print(*imported.notes, sep="\n", flush=True)
        if importer.with_photos:
            from rmsl_cli.cli.data import import_photos

            import_photos.write(imported, args)
        else:
            imported.write(args.out)
            DATASETS.note(args.out)
    with open_dataset(args.out, need_views=False) as dataset:
        print(describe(dataset), flush=True)
        check_classes(dataset)
        warn_of_twins(dataset, imported.repeats)
    return 0


def _propose_plan(args: argparse.Namespace) -> int:
    from rmsl_cli.cli.data.plan_output import write_plan

    if not IMPORTERS[args.kind].takes_tags:
        raise InputError(f"only import arrays writes a plan. Give --out {args.out.stem}.h5")
    plans = Output("plan", overwrite=args.overwrite)
    plans.check(args.out)
    with Sources(args.sources, encoding=args.encoding) as sources:
        sources.exclude(args.out)
        imported = _read_unpacked(args, sources)
        print(*imported.notes, sep="\n", flush=True)
    assert imported.plan is not None
    with write_plan(imported.plan, args.out, plans) as dataset:
        print(describe(dataset), flush=True)
        check_classes(dataset)
        warn_of_twins(dataset, check_views(dataset))
    return 0


def _overruling(key: str) -> str:
    return f"give {_flag(key)} here and {key}=true to a run"


def _opened(path: Path) -> Dataset:
    if not is_plan(path):
        return open_dataset(path, need_views=False)
    from rmsl_cli.config.dataset_config import DatasetConfig
    from rmsl_cli.importing.arrays.plans.opening import open_plan

    # This checks the keys beside `arrays`.
    DatasetConfig(path=str(path)).with_plan()
    return open_plan(path, need_views=False)


def _info(args: argparse.Namespace) -> int:
    with _opened(args.file) as dataset:
        print(describe(dataset, args.classes), flush=True)
        check_classes(dataset)
        if not args.quick:
            dataset.allowed |= {key for key in ALLOWANCES if getattr(args, key)}
            repeats = check_views(dataset)
            check_no_answers(dataset, dataset.views, _overruling("allow_labels_in_views"))
            if note := check_own_split(dataset, repeats, _overruling("allow_twins")):
                warn(f"{dataset.source}: {note}.")
    return 0


def main(argv: list[str] | None = None) -> None:
    """The entry point of `rmsl-data`."""
    argv = sys.argv[1:] if argv is None else argv

    def command() -> int:
        args = _parser(argv[:2]).parse_args(argv)
        return args.run(args)

    run_command(command)
