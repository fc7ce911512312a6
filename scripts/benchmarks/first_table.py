"""The first tutorial, timed: a fresh clone, two commands, and Table II on a sample of MIRFLICKR.

The environment and the features' cache start empty. pip's and the hub's caches are the machine's.
"""

import os
import subprocess
from functools import partial
from pathlib import Path

from benchlib.commands import measured_tree
from benchlib.figures import Figure
from benchlib.timing import measure


def add_arguments(parser):
    parser.add_argument("mirror", type=Path, help="a folder with MIRFLICKR's two zip archives")
    parser.add_argument("--photos", type=int, default=3500)
    parser.add_argument("--unverified", action="store_true", help="they are not the official ones")


def run(args):
    clone = args.scratch / "rmsl"
    subprocess.run(["git", "clone", "--quiet", measured_tree(), clone], check=True)
    places = {"RMSL_MIRROR": str(args.mirror.resolve()), "RMSL_CACHE": str(args.scratch / "cache")}
    inherited = os.environ.keys() - {"PYTHONPATH", "RMSL_DATA", "RMSL_STORE"}
    environment = {key: os.environ[key] for key in inherited} | places
    in_clone = partial(subprocess.run, cwd=clone, env=environment, check=True)
    options = f"ARGS=--photos {args.photos} --yes{' --unverified' if args.unverified else ''}"
    minutes = {}
    for target, *words in (["get", options], ["table2"]):
        command = ["make", target, "DATASET=mirflickr", *words]
        minutes[f"make {target}"] = measure(in_clone, command).seconds / 60
    yield Figure("minutes", minutes)
    yield Figure("minutes in all", sum(minutes.values()), at_most=30)
