"""Features from MIRFLICKR's photos beside a release: the CPU time of whole commands, and MAP.

Each import runs on one thread with an empty cache, so fitting and loading count. The networks run
with --fast, whose target of 2x holds for processors with VNNI or bfloat16. A shared machine's
speed drifts, so the release and this checkout take turns, and each one's times are averaged.
"""

import argparse
import resource
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchlib import hardware_line, released_tree, verdict
from commands import CHECKOUT, measured, rmsl_run

# The least gain in speed, and the largest loss of MAP in points.
TARGETS = {"LLC+FK": (1.5, 0.2), "dinov2": (2.0, 0.5), "siglip": (2.0, 0.5)}
SCORING = ("dataset=made.h5", "method=ridge", "labeled_per_class=[1,5,15]", "seeds=10")
LOW_PRECISION_FLAGS = {"avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8", "asimddp"}


class Outcome(NamedTuple):
    seconds: float
    map: float


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_and_map(tree: Path, words: list[str]) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        before = children_seconds()
        own = ["--out", "made.h5", "--cache", "cache", "--jobs", "1"]
        done, _, _ = measured(tree, Path(name), ["data", "import", "mirflickr", *words, *own])
        seconds = children_seconds() - before
        if done.returncode:
            sys.exit(done.stderr)
        for line in done.stderr.splitlines():
            if line.startswith("--fast"):
                print(line)
        rows = rmsl_run(CHECKOUT, Path(name), SCORING).rows
    return Outcome(seconds, 100 * statistics.mean(float(row["map"]) for row in rows))


def mean_of(outcomes: list[Outcome]) -> Outcome:
    return Outcome(*map(statistics.mean, zip(*outcomes, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="the photos and the annotations")
    parser.add_argument("--first", default="1000", metavar="N", help="photos (%(default)s)")
    parser.add_argument("--views", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--rounds", type=int, default=3, help="turns of each (%(default)s)")
    parser.add_argument("--release", default="f73527c", metavar="COMMIT")
    args = parser.parse_args()
    processor = Path("/proc/cpuinfo").read_text().split()
    flags = ", ".join(sorted(LOW_PRECISION_FLAGS.intersection(processor)))
    print(hardware_line(), f"Instructions for low precision: {flags or 'none'}", sep="\n")

    release, met = released_tree(args.release), True
    for views in args.views:
        words = [*(str(path.resolve()) for path in args.sources), "--first", args.first]
        words += ["--views", views]
        old, new = [], []
        for _ in range(args.rounds):
            old.append(seconds_and_map(release, words))
            new.append(seconds_and_map(CHECKOUT, [*words, "--fast"]))
            print(f"{views}: {old[-1].seconds:.0f} s, then {new[-1].seconds:.0f} s", flush=True)
        old_seconds, old_map = mean_of(old)
        new_seconds, new_map = mean_of(new)
        least_gain, largest_loss = TARGETS[views]
        gain = old_seconds / new_seconds
        times = f"{old_seconds:.0f} s then, {new_seconds:.0f} s now"
        met &= verdict(f"{views}: {times}: {gain:.2f}x, at least {least_gain}x", gain >= least_gain)
        met &= verdict(
            f"{views}: MAP {old_map:.2f} then, {new_map:.2f} now; at most {largest_loss} lower",
            new_map >= old_map - largest_loss,
        )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
