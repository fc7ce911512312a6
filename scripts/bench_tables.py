"""Import tables of 100,000 rows with this checkout and with release f73527c, and compare the cost.

The release needs beautifulsoup4.
"""

import argparse
import compileall
import resource
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from benchlib import hardware_line, released_tree, verdict
from commands import CHECKOUT, measured

N_TAGS, N_FEATURES = 80, 32


def tables(n_rows: int) -> dict[str, pd.DataFrame]:
    """Generated tables, by the names of their files."""
    rng = np.random.default_rng(0)
    images = pd.DataFrame({"image": [f"im{row}.jpg" for row in range(n_rows)]})
    chosen = rng.integers(N_TAGS, size=(n_rows, 3))
    flags = np.zeros((n_rows, N_TAGS), np.int8)
    np.put_along_axis(flags, chosen, 1, axis=1)
    lists = [[f"tag{number}" for number in row] for row in chosen]
    features = pd.DataFrame(rng.normal(size=(n_rows, N_FEATURES)).round(5)).add_prefix("f")
    tagged = images.assign(tags=list(map(" ".join, lists)))
    return {
        "lists.csv": tagged,
        "accents.csv": tagged.replace("tag", "thé", regex=True),
        "labels.csv": images.join(pd.DataFrame(flags).add_prefix("tag")),
        "features.csv": images.join(features).assign(label=[row[0] for row in lists]),
        "numbers.csv": features.join(pd.DataFrame(flags[:, :2]).add_prefix("tag")),
        "lists.xlsx": tagged,
        "vectors.parquet": images.assign(labels=lists, vector=list(features.to_numpy())),
    }


def cost(tree: Path, path: Path) -> tuple[float, float, list[bytes]]:
    """An import's CPU seconds and peak megabytes, and the arrays that it wrote."""
    words = ["data", "import", "arrays", path.name, "--out", "out.h5"]
    if path.name == "numbers.csv":
        words += ["--label-count", "2"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done, _, peak_gb = measured(tree, path.parent, words)
    if done.returncode:
        sys.exit(done.stderr)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    with h5py.File(path.with_name("out.h5")) as file:
        arrays = [array[()].tobytes() for array in (file["labels"], *file["views"].values())]
    # One version of rmsl does not replace a file that an earlier one wrote.
    path.with_name("out.h5").unlink()
    return seconds, 1000 * peak_gb, arrays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", metavar="FILE", help="such as lists.csv")
    args = parser.parse_args()
    print(hardware_line())
    release, met = released_tree("f73527c"), []
    for tree in (release, CHECKOUT):
        compileall.compile_dir(tree / "rmsl_cli", quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables(args.rows).items():
            if args.only and name not in args.only:
                continue
            path = Path(folder, name)
            save = {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}
            save[path.suffix](path, index=False)
            old_seconds, old_mb, old_arrays = cost(release, path)
            seconds, mb, arrays = cost(CHECKOUT, path)
            claim = (
                f"{name}: {seconds:.1f} s against {old_seconds:.1f} ({seconds / old_seconds:.2f}), "
                f"{mb:.0f} MB against {old_mb:.0f} ({mb / old_mb:.2f}), with the same arrays"
            )
            holds = seconds <= old_seconds and mb <= old_mb and arrays == old_arrays
            met.append(verdict(claim, holds))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
