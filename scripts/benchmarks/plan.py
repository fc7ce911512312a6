"""Table I at NUS-WIDE's shape, from a plan over one HDF5 file for each view and from its import.

The features are generated. They take 18 GB, and their import as much again.
"""

import os

import h5py
import numpy as np
from benchlib.commands import run_command
from benchlib.figures import Figure
from benchlib.generated import generated_labels, write_view
from benchlib.settings import NUSWIDE_CLASSES, NUSWIDE_TEST, NUSWIDE_VIEWS

from benchmarks.table1 import add_shape_arguments, make_table


def add_arguments(parser):
    add_shape_arguments(parser, NUSWIDE_TEST)
    parser.add_argument("--jobs", default="1", help="with workers, their memory is not counted")


def write_files(folder, n_train, n_test, width):
    """A file for each view and one for the labels, each with ids, as a researcher would have."""
    folder.mkdir()
    labels = generated_labels(n_train + n_test, NUSWIDE_CLASSES)
    ids = np.array([f"{number}.jpg" for number in range(len(labels))], "S")
    with h5py.File(folder / "labels.h5", "w") as file:
        file.update(labels=labels, ids=ids, is_test=np.arange(len(labels)) >= n_train)
    for number, view in enumerate(NUSWIDE_VIEWS):
        with h5py.File(folder / f"{view}.h5", "w") as file:
            file["ids"] = ids
            write_view(file, "features", labels, width, number)
    lines = ["arrays:", "  views:", *(f"    {view}: {view}.h5:features" for view in NUSWIDE_VIEWS)]
    lines += ["  labels: labels.h5:labels", "  split: labels.h5:is_test", "  ids:"]
    lines += [f"    {name}: {name}.h5:ids" for name in ("labels", *NUSWIDE_VIEWS)]
    (folder / "nuswide.yaml").write_text("\n".join(lines))


def gigabytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e9


def table_twice(data, folder, jobs):
    """The first run, which hashes the features, and a second one, which finds all in the store."""
    # Neither side may still be paying for the writing of its files.
    os.sync()
    return [make_table(data, folder, f"jobs={jobs}") for _ in range(2)]


def run(args):
    own, copy, cache = (args.scratch / part for part in ("own", "copy", "cache"))
    os.environ["RMSL_CACHE"] = str(cache)
    write_files(own, args.train_rows, args.test_rows, args.width)
    before = gigabytes(own)
    yield Figure("GB of features", before)
    planned, planned_again = table_twice(own, args.scratch / "from-plan", args.jobs)
    written = gigabytes(own) - before + gigabytes(cache)
    yield Figure("GB written beside the results", written, at_most=0.1)
    words = ["import", "arrays", f"{own}/nuswide.yaml", "--out", f"{copy}/nuswide.h5"]
    importing = run_command(args.scratch / "import", "rmsl-data", words)
    yield Figure("seconds to import", importing.seconds)
    imported, imported_again = table_twice(copy, args.scratch / "from-copy", args.jobs)

    yield Figure("seconds", {"plan": planned.seconds, "import": imported.seconds})
    yield Figure("peak GB", {"plan": planned.peak_gb, "import": imported.peak_gb})
    again = {"plan": planned_again.seconds, "import": imported_again.seconds}
    yield Figure("seconds for a stored table", again)
    ratios = {
        "time": planned.seconds / imported.seconds,
        "memory": planned.peak_gb / imported.peak_gb,
    }
    yield Figure("the plan's cost over the import's", ratios, at_most=1.1)
    gaps = (planned.results()["map"] - imported.results()["map"]).abs()
    # Which models share a product in single precision depends on timing, and so does its rounding.
    yield Figure("largest difference in MAP", 100 * gaps.max(skipna=False), at_most=1e-4)
