"""`rmsl-data`: make, extend and inspect dataset files."""

import argparse
import sys
from importlib import import_module

from rmsl_cli.cli.console import run_command
from rmsl_cli.cli.loading import loading_libraries

# Each command's module in this package, and its line in the help.
_COMMANDS = {
    "get": ("get", "download a dataset and make its file"),
    "import": ("imports", "make a dataset file from arrays or a download"),
    "extract": ("extract", "make a dataset file from photos, or add views"),
    "info": ("info", "check a dataset file or plan, and say what it holds"),
}


def _parser(words: list[str]) -> argparse.ArgumentParser:
    """The commands, with the arguments of the one that `words`, the command line, begins with.

    The others' libraries are not loaded.
    """
    parser = argparse.ArgumentParser(
        prog="rmsl-data", description="Make and inspect dataset files."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module_name, about) in _COMMANDS.items():
        command = commands.add_parser(name, help=about)
        if name in words[:1]:
            with loading_libraries():
                module = import_module(f"{__name__}.{module_name}")
            if name == "import":
                module.add_kinds(command, words[1:2])
            else:
                module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> None:
    """The entry point of `rmsl-data`."""
    argv = sys.argv[1:] if argv is None else argv

    def command() -> int:
        args = _parser(argv).parse_args(argv)
        return args.run(args)

    run_command(command)
