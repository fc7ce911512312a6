"""Do the probabilities hold with few labels? rmsl_auto against calibrated ridge, in percent."""

from pathlib import Path

import h5py
import numpy as np
from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure
from benchlib.settings import SEEDS
from scipy.special import expit

MEASURES = ["map", "micro_f1", "accuracy", "brier", "calibration_error"]
F1_GAP, PROBABILITY_GAP = 2.0, 10.0


def add_arguments(parser):
    parser.add_argument(
        "datasets",
        nargs="*",
        default=["digits"],
        help="a name, a dataset file, or an .npz with the arrays `images`, `labels` and `is_test`",
    )
    parser.add_argument("--seeds", type=int, default=SEEDS)


def as_dataset(given, scratch):
    if Path(given).suffix != ".npz":
        return given
    path = scratch / f"{Path(given).stem}.h5"
    with np.load(given) as arrays, h5py.File(path, "w") as file:
        file["views/images"] = arrays["images"].astype(np.float32)
        file["labels"] = arrays["labels"].astype(np.uint8)
        file["split"] = arrays["is_test"].astype(np.int8)
    return path


def mean_measures(folder, dataset, seeds):
    """The mean over the seeds, by method and labels per class."""
    keys = [dataset_key(dataset), "methods=[rmsl_auto,ridge]", "labeled_per_class=[1,2,5]"]
    keys += [f"seeds={seeds}", f"measure=[{','.join(MEASURES)}]", "save=[scores]"]
    frame = rmsl_run(folder, keys).results()
    ours = frame.loc[frame["method"] == "rmsl_auto", "scores_file"]
    frame["top_probability"] = ours.map(
        lambda file: expit(np.load(folder / "out" / file)["scores"].max(axis=1)).mean()
    )
    groups = frame.groupby(["method", "labeled_per_class"])
    return 100 * groups[[*MEASURES, "top_probability"]].mean()


def run(args):
    for given in args.datasets:
        name = Path(given).stem
        means = mean_measures(args.scratch / name, as_dataset(given, args.scratch), args.seeds)
        for (method, count), row in means.iterrows():
            yield Figure(f"{name}, {method}, {count} per class", row.dropna().to_dict())
        ours = means.loc["rmsl_auto"]
        lead = (ours["micro_f1"] - means.loc["ridge", "micro_f1"]).min()
        yield Figure(f"{name}, least lead in micro F1", lead, at_least=-F1_GAP)
        if name == "digits":
            gap = (ours["top_probability"] - ours["accuracy"]).abs().max()
            yield Figure(f"{name}, top probability off the accuracy", gap, at_most=PROBABILITY_GAP)
