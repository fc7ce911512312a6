"""RKML, and a tuned kernel ridge, with every training image labelled: whole commands.

Each runs with one thread, and is timed in CPU seconds. The default dataset is Corel5k with
INRIA's features, as `rmsl-data import inria` makes it.
"""

from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure

ALL_LABELS = ["labeled_per_class=all", "n_train=all", "top_classes=all", "seeds=1"]
WORK = {
    "rkml": ["method=rkml"],
    "kernel_ridge": ["method=kernel_ridge", "tune=validation"],
}


def add_arguments(parser):
    parser.add_argument("dataset", nargs="?", default="data/corel5k.h5", help="a dataset file")
    parser.add_argument("--only", choices=WORK, help="time one of the two")


def run(args):
    for name in [args.only] if args.only else WORK:
        keys = [dataset_key(args.dataset), *ALL_LABELS, *WORK[name]]
        done = rmsl_run(args.scratch / name, keys, one_thread=True)
        yield Figure(f"{name}, CPU seconds", done.cpu_seconds)
        yield Figure(f"{name}, peak GB", done.peak_gb)
        yield Figure(f"{name}, MAP", done.mean_map())
