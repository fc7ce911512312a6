"""Run a benchmark, alone or beside a commit. Without a name, list the benchmarks.

The exit status is 1 if this checkout misses a target. Temporary files go where TMPDIR says.
"""

import argparse
import ast
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchlib import beside, figures
from benchlib.settings import CHECKOUT

BENCHMARKS = {file.stem: file for file in sorted(CHECKOUT.glob("scripts/benchmarks/[a-z]*.py"))}


def shared_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, add_help=False, allow_abbrev=False)
    group = parser.add_argument_group("options of every benchmark")
    code = group.add_mutually_exclusive_group()
    code.add_argument("--beside", metavar="COMMIT", help="also measure this commit, and compare")
    code.add_argument(
        "--tree", type=Path, default=CHECKOUT, metavar="DIR", help="measure another checkout"
    )
    group.add_argument(
        "--turns",
        type=int,
        metavar="N",
        help="with --beside, the two take this many turns, since a machine's speed drifts (1)",
    )
    group.add_argument("--save", type=Path, metavar="JSON", help="write the figures to this file")
    return parser


def listing() -> str:
    """Each benchmark with the first line of its docstring, which is read without importing it."""
    lines = ["benchmarks (NAME --help has each one's method and options):"]
    for name, file in BENCHMARKS.items():
        summary = ast.get_docstring(ast.parse(file.read_text(encoding="utf-8"))).splitlines()[0]
        lines.append(f"  {name:15}{summary}")
    return "\n".join(lines)


def use_package_of(tree: Path) -> None:
    """Make this process and those that it starts import `rmsl_cli` from the tree."""
    sys.path.insert(1, str(tree.resolve()))
    os.environ["PYTHONPATH"] = str(tree.resolve())


def run(benchmark, args: argparse.Namespace) -> list[figures.Figure]:
    # This imports NumPy, which the listing need not wait for.
    from benchlib.timing import hardware_line

    print(hardware_line(), flush=True)
    found = []
    with tempfile.TemporaryDirectory(prefix="rmsl-bench-") as scratch:
        args.scratch = Path(scratch)
        for figure in benchmark.run(args):
            print(figure, flush=True)
            found.append(figure)
    return found


def main(words: list[str]) -> int:
    parser = shared_options()
    parser.add_argument("name", nargs="?", choices=BENCHMARKS, metavar="NAME")
    shared, own_words = parser.parse_known_args(words)
    if shared.name is None:
        print(parser.format_help(), listing(), sep="\n")
        return 0
    if shared.turns is not None and (shared.turns < 1 or not shared.beside):
        parser.error("--turns takes a count of 1 or more, and needs --beside")
    if not (shared.tree / "rmsl_cli").is_dir():
        parser.error(f"{shared.tree} is no checkout of rmsl: it has no folder rmsl_cli")

    use_package_of(shared.tree)
    benchmark = import_module(f"benchmarks.{shared.name}")
    parser = argparse.ArgumentParser(
        prog=f"{parser.prog} {shared.name}",
        description=benchmark.__doc__,
        parents=[shared_options()],
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    benchmark.add_arguments(parser)
    args = parser.parse_args(own_words)
    if shared.beside:
        found = beside.compare(shared.beside, shared.name, own_words, shared.turns or 1)
    else:
        found = run(benchmark, args)
    if shared.save:
        figures.save(found, shared.save)
    return 0 if all(figure.meets_target for figure in found) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
