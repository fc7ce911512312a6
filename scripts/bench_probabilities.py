"""Do the probabilities hold with few labels? rmsl_auto beside calibrated ridge, and a release.

    python scripts/bench_probabilities.py digits siglip/mirflickr.npz siglip/aerial.npz

A dataset is a name or a file, as for `rmsl-run`, or an archive with the arrays `images`, `labels`
and `is_test`. Both trees run whole commands on the same splits. Figures are percentages.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from benchlib import released_tree, verdict
from commands import CHECKOUT, rmsl_run
from scipy.special import expit

import rmsl_cli as rmsl
from rmsl_cli.data.writer import create_dataset

RELEASE = "f73527c"
MEASURES = ["map", "micro_f1", "accuracy"]
OF_PROBABILITIES = ["brier", "calibration_error"]
F1_GAP, PROBABILITY_GAP, ROUNDING = 2.0, 10.0, 0.005


def as_dataset(given: str, folder: Path) -> str:
    """What `dataset=` takes."""
    path = Path(given)
    if path.suffix != ".npz":
        return str(path.resolve()) if path.is_file() else given
    with np.load(path) as arrays:
        views = {"images": arrays["images"].astype(np.float32)}
        data = rmsl.from_arrays(views, arrays["labels"], split=arrays["is_test"])
    with create_dataset(folder / f"{path.stem}.h5", data):
        return str(folder / f"{path.stem}.h5")


def measured(tree: Path, folder: Path, keys: list[str], measures: list[str]) -> pd.DataFrame:
    """The mean over the seeds, by method and labels per class."""
    keys = [*keys, f"measure=[{','.join(measures)}]", "methods=[rmsl_auto,ridge]", "save=[scores]"]
    frame = pd.DataFrame(rmsl_run(tree, folder, keys).rows)
    ours = frame.loc[frame["method"] == "rmsl_auto", "scores_file"]
    frame["top_probability"] = ours.map(
        lambda file: expit(np.load(folder / "out" / file)["scores"].max(axis=1)).mean()
    )
    values = 100 * frame[[*measures, "top_probability"]].astype(float)
    return values.groupby([frame["method"], frame["labeled_per_class"].astype(int)]).mean()


def targets(name: str, now: pd.DataFrame, before: pd.DataFrame) -> list[bool]:
    """Each target, at the count of labels where it fares worst."""
    ours = now.loc["rmsl_auto"]
    lead = (ours["micro_f1"] - now.loc["ridge", "micro_f1"]).min()
    gain = (ours["map"] - before.loc["rmsl_auto", "map"]).min()
    met = [
        verdict(f"{name}: micro F1 less ridge's is {lead:+.2f} (-{F1_GAP:g})", lead >= -F1_GAP),
        verdict(f"{name}: MAP less the release's is {gain:+.3f} (0)", gain > -ROUNDING),
    ]
    if name == "digits":
        gap = (ours["top_probability"] - ours["accuracy"]).abs().max()
        claim = f"{name}: the top probability is {gap:.2f} off the accuracy ({PROBABILITY_GAP:g})"
        met.append(verdict(claim, gap <= PROBABILITY_GAP))
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=["digits"])
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    release, met = released_tree(RELEASE), []
    for given in args.datasets:
        name = Path(given).stem
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            dataset = as_dataset(given, folder)
            keys = [f"dataset='{dataset}'", "labeled_per_class=[1,2,5]", f"seeds={args.seeds}"]
            now = measured(CHECKOUT, folder / "now", keys, MEASURES + OF_PROBABILITIES)
            before = measured(release, folder / "before", keys, MEASURES)
        table = pd.concat({"now": now, RELEASE: before})
        print(f"\n{name}", table.to_string(float_format="{:.2f}".format, na_rep=""), sep="\n")
        met += targets(name, now, before)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
