"""Commands that train nothing: a stored table, a stored sweep, and the start of each command.

Each figure is the least CPU time, in seconds, of a few whole commands on one thread. The table is
Table I on the given dataset, and is trained once first. The sweep is on the digits.
"""

import shutil
from functools import partial
from pathlib import Path

from benchlib.commands import dataset_key, rmsl_run, run_command
from benchlib.figures import Figure

PARTS = ("table", "sweep", "starts")
STARTS = (
    "rmsl-run --help",
    "rmsl-run --list",
    "rmsl-run --cfg job",
    "rmsl-data --help",
    "rmsl-data extract --help",
    "rmsl-data get --help",
    "rmsl-tag --help",
)


def add_arguments(parser):
    add = parser.add_argument
    add("dataset", nargs="?", default="digits", help="the table's dataset: a name or a file")
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to measure (default: all)")
    add("--keys", nargs="+", default=[], metavar="KEY=VALUE", help="further keys of the table")
    add("--mus", type=int, default=15, help="the sweep's values of mu")
    add("--gammas", type=int, default=10, help="the sweep's values of gamma")
    add("--repeats", type=int, default=3, help="how often each command is timed")


def least_seconds(command, repeats, before=lambda: None):
    seconds = []
    for _ in range(repeats):
        before()
        seconds.append(command().cpu_seconds)
    return min(seconds)


def reruns(name, keys, args):
    folder = args.scratch / name
    command = partial(rmsl_run, folder, keys, one_thread=True)
    yield Figure(f"{name}: mean MAP", command().mean_map())
    yield Figure(f"{name} into its own output folder", least_seconds(command, args.repeats))
    empty = partial(shutil.rmtree, folder / "out")
    yield Figure(f"{name} into an empty one", least_seconds(command, args.repeats, empty))


def starts(args):
    lines = {line: line.split() for line in STARTS}
    if Path(args.dataset).is_file():
        lines["rmsl-data info"] = ["rmsl-data", "info", str(Path(args.dataset).resolve())]
    for line, (name, *words) in lines.items():
        command = partial(run_command, args.scratch, name, words, one_thread=True)
        yield Figure(line, least_seconds(command, args.repeats))


def run(args):
    if "table" in args.parts:
        keys = ["experiment=table1", dataset_key(args.dataset), *args.keys]
        yield from reruns("table", keys, args)
    if "sweep" in args.parts:
        keys = ["-m", f"method.mu=range(1,{args.mus + 1})"]
        keys += [f"method.gamma=range(1,{args.gammas + 1})", "n_train=100", "seeds=1"]
        yield from reruns("sweep", keys, args)
    if "starts" in args.parts:
        yield from starts(args)
