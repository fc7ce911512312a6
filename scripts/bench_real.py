"""Whole commands on real features: two solvers, and this checkout beside the first release.

    python scripts/bench_real.py data/corel5k.h5 Lab+Rgb

Times are CPU seconds on one thread, from start-up to the report, with an empty store.
"""

import argparse
import os
import resource
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchlib import hardware_line, released_tree, verdict
from commands import CHECKOUT, RELEASE, Timed, rmsl_run

GRID = "1e-6,1e-4,1e-2,1,1e2,1e4,1e6"
MAP_POINTS = 0.3


class Work(NamedTuple):
    """A command. With `before`, those keys make the slower side; else the release does."""

    title: str
    keys: list[str]
    before: list[str] | None = None


WORKS = {
    "solver": Work("one RMSL fit, beside solver=paper", ["method=rmsl"], ["method.solver=paper"]),
    "sfss": Work(
        "SFSS at five counts of labels", ["method=sfss", "labeled_per_class=[1,3,5,10,15]"]
    ),
    "grid": Work(
        "RMSL's 7 x 7 grid", ["-m", "method=rmsl", f"method.mu={GRID}", f"method.gamma={GRID}"]
    ),
}


def cpu_timed(tree: Path, keys: list[str]) -> tuple[float, Timed]:
    """A command's CPU seconds, and its outcome."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        start = spent()
        done = rmsl_run(tree, Path(folder), keys)
    return spent() - start, done


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("views", help="two views, such as Lab+Rgb")
    parser.add_argument("--classes", type=int, default=40, help="keep the most frequent ones")
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    args = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    print(hardware_line())
    common = [f"dataset='{args.file.resolve()}'", f"views={args.views}", "seeds=1"]
    release, met = released_tree(RELEASE), []
    for work in (WORKS[name] for name in args.only):
        keys = [*work.keys, *common, f"top_classes={args.classes}"]
        if work.before:
            before, old = cpu_timed(CHECKOUT, keys + work.before)
        else:
            before, old = cpu_timed(release, keys)
        now, new = cpu_timed(CHECKOUT, keys)
        claim = (
            f"{work.title}: {before:.1f} s to {now:.1f} s, {before / now:.1f}x; "
            f"MAP within {new.gap(old):.2f} ({MAP_POINTS})"
        )
        met.append(verdict(claim, new.gap(old) <= MAP_POINTS))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
