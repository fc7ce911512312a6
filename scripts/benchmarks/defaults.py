"""Every method at its defaults: MAP at 5 labels per class, on all views."""

from pathlib import Path

import pandas as pd
from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure
from benchlib.settings import PAPER_TRAIN, SEEDS

METHODS = [
    *("rmsl_auto", "rmsl_kernel", "rmsl", "rmsl_s", "sfss", "fme", "mvssdr_ls", "taylorboost"),
    *("ridge", "kernel_ridge", "label_spreading"),
]


def add_arguments(parser):
    parser.add_argument(
        "datasets",
        nargs="+",
        metavar="DATASET[:CLASSES]",
        help="a name or a file; `:40` keeps its 40 most frequent classes",
    )
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--train-rows", type=int, default=PAPER_TRAIN)
    parser.add_argument("--jobs", type=int, default=1)


def run(args):
    common = [f"methods=[{','.join(METHODS)}]", "labeled_per_class=5", f"seeds={args.seeds}"]
    common += [f"n_train={args.train_rows}", f"jobs={args.jobs}"]
    columns = []
    for number, given in enumerate(args.datasets):
        dataset, _, classes = given.rpartition(":")
        if not classes.isdigit() or not dataset:
            dataset, classes = given, ""
        keys = [dataset_key(dataset), *common, *([f"top_classes={classes}"] if classes else [])]
        results = rmsl_run(args.scratch / str(number), keys).results()
        columns.append(100 * results.groupby("method", sort=False)["map"].mean())
        yield Figure(Path(dataset).stem, columns[-1].to_dict())
    yield Figure("mean", pd.DataFrame(columns).mean(skipna=False).to_dict())
