"""Table I at NUS-WIDE's full shape, on generated features: time and memory of the whole command.

The dataset file takes 18 GB in the temporary folder. With less room, lower --test-rows; give
several counts to see that the cost is linear in them.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

from benchlib import hardware_line, in_child, verdict, write_generated

from rmsl_cli.cli.run import main as rmsl_run


def table1(folder: Path) -> int:
    try:
        rmsl_run(
            [
                *("experiment=table1", "dataset=nuswide", "seeds=1", f"data_dir={folder}"),
                *(f"store={folder / 'store'}", f"out={folder / 'out'}"),
            ]
        )
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train-rows", type=int, default=161_789)
    parser.add_argument("--test-rows", type=int, nargs="+", default=[107_859])
    parser.add_argument("--width", type=int, default=4096)
    args = parser.parse_args()
    print(hardware_line())
    widths = dict.fromkeys(("LLC", "FK", "FC6", "FC7"), args.width)
    met = True
    for test_rows in args.test_rows:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_generated(folder / "nuswide.h5", args.train_rows, test_rows, widths, 81)
            run = in_child(table1, folder)
            with (folder / "out/results.csv").open(encoding="utf-8-sig") as file:
                rows = list(csv.DictReader(file))
        for method in ("rmsl", "sfss"):
            own = [row for row in rows if row["method"] == method and row["status"] == "ok"]
            seconds = sum(float(row["fit_seconds"]) for row in own) / max(1, len(own))
            print(f"{method}: {len(own)} cells, {seconds:.1f} s a fit with its shared work")
        shape = f"{args.train_rows + test_rows:,} x 4 x {args.width} ({test_rows:,} test rows)"
        met &= verdict(f"{shape}: every cell ran", run.result == 0)
        met &= verdict(f"{run.seconds:.0f} s, under 10 minutes", run.seconds < 600)
        met &= verdict(f"{run.peak_gb:.2f} GB, under 4 GB", run.peak_gb < 4)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
