"""What method=command adds to a cell, beyond the program's own time and the measures.

A sweep of a trivial program is run as a whole command, on generated data. The first point writes
the split's data. The other points' time is taken less that of a rerun, which only starts up and
writes the report.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure
from benchlib.generated import write_generated
from benchlib.settings import NUSWIDE_CLASSES, NUSWIDE_TEST, PAPER_TRAIN, PAPER_WIDTH
from benchlib.timing import measure

from rmsl_cli import load
from rmsl_cli.evaluation.evaluate import evaluate, scored
from rmsl_cli.evaluation.jackknife import jackknife
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split

PROGRAM = """
import sys
import numpy as np
split = np.load(sys.argv[2])
shape = len(split["test"]), len(split["classes"])
np.savez(sys.argv[3], rows=split["test"], scores=np.random.default_rng(0).random(shape))
"""


def add_arguments(parser):
    parser.add_argument("--test-rows", type=int, default=NUSWIDE_TEST // 4)
    parser.add_argument("--width", type=int, default=PAPER_WIDTH, help="of each of the two views")
    parser.add_argument("--cells", type=int, default=30, help="the points after the first")


def measuring_seconds(path: Path) -> float:
    """What every method pays for its measures and their jackknife."""
    with load(path) as dataset:
        split = make_split(dataset, Protocol())
    scores = np.random.default_rng(0).random(split.test_labels.shape)

    def judge() -> None:
        evaluate(split, scores)
        jackknife(scored(split, scores), split.test, ["map"])

    return statistics.median(measure(judge).seconds for _ in range(5))


def run(args):
    folder, dataset = args.scratch, args.scratch / "generated.h5"
    widths = dict.fromkeys("AB", args.width)
    write_generated(dataset, PAPER_TRAIN, args.test_rows, widths, NUSWIDE_CLASSES)
    # The hash of a file that has just been written is not kept.
    time.sleep(4)
    (folder / "program.py").write_text(PROGRAM)
    line = f"method.run=[{sys.executable},program.py,{{data}},{{split}},{{scores}},{{n}}]"
    common = [dataset_key(dataset), "method=command", line, "seeds=1"]
    first = rmsl_run(folder, [*common, "method.n=p0"])
    size = sum(file.stat().st_size for file in folder.glob("store/data/*/*.npz"))
    yield Figure("the first cell", {"seconds": first.seconds, "GB written": size / 1e9})

    sweep = ["-m", *common, "method.n=" + ",".join(f"p{n}" for n in range(args.cells + 1))]
    others, rerun = (rmsl_run(folder, sweep) for _ in range(2))
    program, measures = others.results()["fit_seconds"][1:].mean(), measuring_seconds(dataset)
    whole = (others.seconds - rerun.seconds) / args.cells
    yield Figure("seconds of each other cell", {"program": program, "measures": measures})
    yield Figure("seconds beyond those", whole - program - measures, at_most=0.5)
