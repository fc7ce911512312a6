"""SFSS, and RMSL's mu x gamma grid, at the paper's size beside a release: time, MAP and memory.

Times are CPU seconds on one thread, with the Gram matrices and graphs. The fits of one line
share a cache, as in a run. The data is generated, unless --dataset names a file.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from benchlib import hardware_line, in_child, released_tree, verdict, write_generated

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.numerics.scaling import fit_scaler
from rmsl_cli.numerics.view import View

HERE = Path(__file__).resolve().parent
GRID = [1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6]
TEST_ROWS = 2000
MAP_POINTS = 0.3


def write_split(source: Path, labeled_per_class: int, file: Path) -> None:
    """The first two views of 2,000 training images and of some test images, scaled as in a run."""
    with open_dataset(source) as dataset:
        split = make_split(dataset, Protocol(labeled_per_class=labeled_per_class))
        arrays: dict[str, Any] = {"Y": split.train_labels, "truth": split.test_labels[:TEST_ROWS]}
        for t, name in enumerate(list(dataset.views)[:2]):
            rows = dataset.read(name, split.train)
            scaler = fit_scaler(View.of(rows), "auto")
            arrays[f"train{t}"] = scaler(rows)
            arrays[f"test{t}"] = scaler(dataset.read(name, split.test[:TEST_ROWS]))
    np.savez(file, **arrays)


def run(tree: Path, file: Path, fits: list[Any]) -> tuple[float, Array, float]:
    """The seconds of all fits, the MAP of each, and the peak memory, with the code in `tree`."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    command = [sys.executable, str(HERE / "search_fits.py"), str(file), json.dumps(fits)]
    printed = subprocess.check_output(command, env=os.environ | threads | {"PYTHONPATH": str(tree)})
    results, peak = json.loads(printed)
    seconds, maps = np.transpose(results)
    return seconds.sum(), maps, peak


def workloads(full: bool) -> list[tuple[str, int, int, list[Any]]]:
    """Each line's name, labels per class, target ratio and fits."""
    table1: list[Any] = [("sfss", views, {}) for views in ([0], [1], [0, 1])]
    lines = [
        (f"SFSS, two views and their early fusion, {labels} per class", labels, 3, table1)
        for labels in ((1, 3, 5, 10, 15) if full else (1, 15))
    ]
    values = GRID if full else GRID[::2]
    sfss = [("sfss", [0], {"mu": mu, "gamma": gamma}) for mu, gamma in product(values, values)]
    fixed = {"lam": 1, "p": 1, "q": 1}
    rmsl = [("rmsl", [0, 1], {"mu": mu, "gamma": g} | fixed) for mu, g in product(GRID, GRID)]
    size = len(values)
    return [*lines, (f"SFSS, {size} x {size} grid", 5, 3, sfss), ("RMSL, 7 x 7 grid", 5, 2, rmsl)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="235f000", help="the commit to compare with")
    parser.add_argument("--dataset", type=Path, help="a dataset file with two views or more")
    parser.add_argument("--full", action="store_true", help="all label counts and SFSS's 7 x 7")
    args = parser.parse_args()
    print(hardware_line())
    release, met = released_tree(args.release), True
    with tempfile.TemporaryDirectory() as name:
        source, file = args.dataset or Path(name, "generated.h5"), Path(name, "split.npz")
        # In a child, since the fits' processes would inherit this one's peak memory.
        if not args.dataset:
            in_child(write_generated, source, 6000, TEST_ROWS, {"A": 4096, "B": 4096}, 81)
        for title, labels, target, fits in workloads(args.full):
            in_child(write_split, source, labels, file)
            before, old_maps, old_peak = run(release, file, fits)
            now, maps, peak = run(HERE.parent, file, fits)
            ratio, apart = before / now, np.abs(maps - old_maps).max()
            met &= verdict(
                f"{title}: {before:.1f} s to {now:.1f} s, {ratio:.1f}x ({target}x); MAP within "
                f"{apart:.2f} ({MAP_POINTS}); {peak / old_peak:.0%} of the memory",
                ratio >= target and apart <= MAP_POINTS and peak <= 1.02 * old_peak,
            )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
