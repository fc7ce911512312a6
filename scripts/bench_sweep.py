"""One sweep by two workers and by one single-threaded worker, start-up and report included."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchlib import hardware_line, verdict, write_generated

SWEEP = ("-m", "method.gamma=0.1,1,10", "method.lambda=1,1e4", "method.p=0.8,1.5")


def sweep(folder: Path, jobs: int, seeds: int) -> tuple[float, list[float]]:
    """The seconds that the whole command takes, and its MAP values."""
    out = folder / f"jobs{jobs}"
    settings = [f"dataset={folder / 'sweep.h5'}", f"seeds={seeds}", f"jobs={jobs}"]
    command = [sys.executable, "-m", "rmsl_cli.cli.run", *SWEEP, *settings]
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    start = time.perf_counter()
    subprocess.run(
        [*command, f"out={out}", f"store={out / 'store'}"],
        env=os.environ | (one_thread if jobs == 1 else {}),
        check=True,
        capture_output=True,
    )
    seconds = time.perf_counter() - start
    with (out / "results.csv").open(encoding="utf-8-sig") as file:
        return seconds, [float(row["map"]) for row in csv.DictReader(file)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--width", type=int, default=4096)
    args = parser.parse_args()
    print(hardware_line())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_generated(folder / "sweep.h5", 6000, 4000, dict.fromkeys("AB", args.width), 81)
        (one, table), (two, parallel_table) = (sweep(folder, n, args.seeds) for n in (1, 2))
    gap = max(abs(a - b) for a, b in zip(table, parallel_table, strict=True))
    print(f"{len(table)} cells: {one:.1f} s with one worker, {two:.1f} s with two")
    faster = verdict(f"two workers are {one / two:.2f}x sooner, at least 1.6x", one / two >= 1.6)
    same = verdict(f"the tables differ by {gap:.1e} at most", gap < 1e-6)
    return 0 if faster and same else 1


if __name__ == "__main__":
    sys.exit(main())
