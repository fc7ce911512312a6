"""What method=command adds to a cell, beyond the program's own time and the measures.

A sweep of a trivial program is run as a whole command. The first point writes the split's data.
The other points' time is taken less that of a rerun, which only starts up and writes the report.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from benchlib import hardware_line, measure, verdict, write_generated
from commands import CHECKOUT, rmsl_run

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.evaluation.evaluate import evaluate, scored
from rmsl_cli.evaluation.jackknife import jackknife
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split

TARGET_SECONDS = 0.5
N_CELLS = 30
PROGRAM = """
import sys
import numpy as np
split = np.load(sys.argv[2])
shape = len(split["test"]), len(split["classes"])
np.savez(sys.argv[3], rows=split["test"], scores=np.random.default_rng(0).random(shape))
"""


def measuring_seconds(path: Path) -> float:
    """What every method pays for its measures and their jackknife."""
    with open_dataset(path) as dataset:
        split = make_split(dataset, Protocol())
    scores = np.random.default_rng(0).random(split.test_labels.shape)

    def judge() -> None:
        evaluate(split, scores)
        jackknife(scored(split, scores), split.test, ["map"])

    return statistics.median(measure(judge).seconds for _ in range(5))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", nargs="?", type=Path, help="default: generated, NUS-WIDE's size")
    args = parser.parse_args()
    print(hardware_line())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dataset = args.dataset.resolve() if args.dataset else folder / "generated.h5"
        if not args.dataset:
            write_generated(dataset, 2000, 26_964, {"A": 4096, "B": 4096}, 81)
            # The hash of a file that has just been written is not kept.
            time.sleep(4)
        (folder / "program.py").write_text(PROGRAM)
        run = f"method.run=[{sys.executable},program.py,{{data}},{{split}},{{scores}},{{n}}]"
        common = [f"dataset={dataset}", "method=command", run, "seeds=1"]
        first = rmsl_run(CHECKOUT, folder, [*common, "method.n=p0"])
        sweep = ["-m", *common, "method.n=" + ",".join(f"p{n}" for n in range(N_CELLS + 1))]
        others, rerun = (rmsl_run(CHECKOUT, folder, sweep) for _ in range(2))
        size = sum(file.stat().st_size for file in folder.glob("store/data/*/*.npz"))
        measuring = measuring_seconds(dataset)

    program = statistics.mean(float(row["fit_seconds"]) for row in others.rows[1:])
    outside = (others.seconds - rerun.seconds) / N_CELLS - program
    print(f"the first cell, which writes {size / 1e9:.2f} GB: {first.seconds:.1f} s")
    print(f"each other cell: {program:.2f} s in the program and {outside:.2f} s outside it")
    overhead = outside - measuring
    claim = f"{overhead:.2f} s beyond {measuring:.2f} s of measuring, under {TARGET_SECONDS}"
    return 0 if verdict(claim, overhead < TARGET_SECONDS) else 1


if __name__ == "__main__":
    sys.exit(main())
