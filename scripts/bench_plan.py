"""Table I at NUS-WIDE's shape, from a plan over one HDF5 file for each view and from its import.

The features are generated. They take 18 GB in the temporary folder, and their import as much again.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from benchlib import generated_labels, generated_view, hardware_line, verdict
from commands import CHECKOUT, Timed, measured, rmsl_run

VIEWS = ("LLC", "FK", "FC6", "FC7")


def write_files(folder: Path, n_train: int, n_test: int, width: int) -> None:
    """A file for each view and one for the labels, each with ids, as a researcher would have."""
    labels = generated_labels(n_train + n_test, 81)
    ids = np.array([f"{number}.jpg" for number in range(len(labels))], "S")
    with h5py.File(folder / "labels.h5", "w") as file:
        file.update(labels=labels, ids=ids, is_test=np.arange(len(labels)) >= n_train)
    for number, view in enumerate(VIEWS):
        with h5py.File(folder / f"{view}.h5", "w") as file:
            file["ids"] = ids
            features = file.create_dataset("features", (len(labels), width), np.float32)
            start = 0
            for block in generated_view(labels, width, number):
                features[start : start + len(block)] = block
                start += len(block)
    lines = ["arrays:", "  views:", *(f"    {view}: {view}.h5:features" for view in VIEWS)]
    lines += ["  labels: labels.h5:labels", "  split: labels.h5:is_test", "  ids:"]
    lines += [f"    {name}: {name}.h5:ids" for name in ("labels", *VIEWS)]
    (folder / "nuswide.yaml").write_text("\n".join(lines))


def gigabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e9


def table(data: Path, folder: Path) -> tuple[Timed, Timed]:
    """The first run, which hashes the features, and a second one, which finds all in the store."""
    # Neither side may still be paying for the writing of its files.
    os.sync()
    words = ("experiment=table1", "dataset=nuswide", "seeds=1", f"data_dir={data}")
    return rmsl_run(CHECKOUT, folder, words), rmsl_run(CHECKOUT, folder, words)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train-rows", type=int, default=161_789)
    parser.add_argument("--test-rows", type=int, default=107_859)
    parser.add_argument("--width", type=int, default=4096)
    args = parser.parse_args()
    print(hardware_line(), flush=True)
    with tempfile.TemporaryDirectory() as name:
        own, copy, cache = (Path(name, part) for part in ("own", "copy", "cache"))
        own.mkdir()
        os.environ["RMSL_CACHE"] = str(cache)
        write_files(own, args.train_rows, args.test_rows, args.width)
        before = gigabytes(own)
        planned, planned_again = table(own, Path(name, "from-plan"))
        written = gigabytes(own) - before + gigabytes(cache)
        words = ["data", "import", "arrays", f"{own}/nuswide.yaml", "--out", f"{copy}/nuswide.h5"]
        done, import_seconds, _ = measured(CHECKOUT, Path(name, "import"), words)
        if done.returncode:
            sys.exit(done.stderr)
        imported, imported_again = table(copy, Path(name, "from-copy"))

    print(f"{args.train_rows:,} + {args.test_rows:,} images x 4 x {args.width}")
    print(f"{len(planned.rows)} cells; the import itself took {import_seconds:.0f} s")
    print(f"a stored table: {planned_again.seconds:.1f} s, against {imported_again.seconds:.1f} s")
    time, memory = planned.seconds / imported.seconds, planned.peak_gb / imported.peak_gb
    met = [
        verdict(f"MAP differs by {planned.gap(imported):g} points", planned.gap(imported) == 0),
        verdict(f"{written:.3f} GB written beside the results, of {before:.1f}", written < 0.1),
        verdict(
            f"{planned.seconds:.0f} s against {imported.seconds:.0f} s: {time:.2f}x", time <= 1.1
        ),
        verdict(
            f"{planned.peak_gb:.2f} GB against {imported.peak_gb:.2f} GB: {memory:.2f}x",
            memory <= 1.1,
        ),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
