"""Importing MIRFLICKR's photos with and without --fast: the CPU time of whole commands, and MAP.

Each import runs on one thread with an empty cache, so fitting and loading count. --fast gains on
processors with VNNI or bfloat16. MAP is ridge's, over 1, 5 and 15 labels per class and ten seeds.
"""

from pathlib import Path

from benchlib.commands import rmsl_run, run_command
from benchlib.figures import Figure

NETWORKS = ("siglip", "dinov2")
SCORING = ("dataset=made.h5", "method=ridge", "labeled_per_class=[1,5,15]", "seeds=10")


def add_arguments(parser):
    parser.add_argument("sources", nargs="+", type=Path, help="the photos and the annotations")
    parser.add_argument("--photos", default="1000", help="take the first so many")
    parser.add_argument("--views", nargs="+", default=[*NETWORKS, "LLC+FK"])


def seconds_and_map(args, views, *options):
    folder = args.scratch / "".join([views, *options])
    words = ["import", "mirflickr", *(str(path.resolve()) for path in args.sources)]
    words += ["--first", args.photos, "--views", views, *options]
    words += ["--out", "made.h5", "--cache", "cache", "--jobs", "1"]
    imported = run_command(folder, "rmsl-data", words)
    for line in imported.stderr.splitlines():
        # It says whether this processor gains.
        if line.startswith("--fast"):
            print(line)
    return {"CPU seconds": imported.cpu_seconds, "MAP": rmsl_run(folder, SCORING).mean_map()}


def run(args):
    for views in args.views:
        full = seconds_and_map(args, views)
        yield Figure(views, full)
        if views in NETWORKS:
            fast = seconds_and_map(args, views, "--fast")
            yield Figure(f"{views} with --fast", fast)
            yield Figure(f"{views}, gain in speed", full["CPU seconds"] / fast["CPU seconds"])
            yield Figure(f"{views}, MAP lost to --fast", full["MAP"] - fast["MAP"], at_most=0.5)
