"""`rmsl-data`: make, extend and inspect dataset files."""

import argparse
from pathlib import Path

from rmsl_cli.cli.console import run_command
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.describe import check_values, describe
from rmsl_cli.data.importers.fashion import import_fashion
from rmsl_cli.data.importers.sources import Sources


def _import(args: argparse.Namespace) -> int:
    with Sources(args.sources, args.out.parent) as sources:
        imported = import_fashion(sources)
        print(*imported.notes, sep="\n")
        imported.write(args.out)
    with open_dataset(args.out, need_views=False) as dataset:
        print(describe(dataset))
    return 0


def _info(args: argparse.Namespace) -> int:
    with open_dataset(args.file, need_views=False) as dataset:
        check_values(dataset)
        print(describe(dataset))
    return 0


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="rmsl-data")
    commands = parser.add_subparsers(required=True)
    importing = commands.add_parser("import")
    importing.add_argument("kind", choices=["fashion"])
    importing.add_argument("sources", nargs="+", type=Path)
    importing.add_argument("--out", type=Path, required=True)
    importing.set_defaults(run=_import)
    info = commands.add_parser("info")
    info.add_argument("file", type=Path)
    info.set_defaults(run=_info)
    args = parser.parse_args(argv)
    run_command(lambda: args.run(args))
