"""RKML on a million generated images: one fit, and the whole command from the file to the table.

The fit streams its rows from the file, which takes 4 GB. The command has RKML's defaults.
"""

import h5py
import numpy as np
from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure
from benchlib.generated import write_generated
from benchlib.timing import in_child, measure

from rmsl_cli import RKML
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.numerics.view import View

VOTED_IMAGES = 2000


def add_arguments(parser):
    parser.add_argument("--train-rows", type=int, default=1_000_000)
    parser.add_argument("--test-rows", type=int, default=10_000)
    parser.add_argument("--width", type=int, default=1000)
    parser.add_argument("--classes", type=int, default=1000)
    parser.add_argument("--landmarks", type=int, default=5000, help="the fit's Nystrom samples")
    parser.add_argument("--semantic-rank", type=int, default=100, help="its embedding's width")
    parser.add_argument("--k", type=int, default=500, help="the neighbours that vote after it")


def fit_and_vote(path, args):
    """The seconds of a fit to the file's training rows, and of the vote for some test rows."""
    with h5py.File(path) as file:
        X, n = file["views/X"], args.train_rows
        dataset = Dataset(str(path), {"X": X}, np.empty((len(X), 0)), [], np.ones(len(X), bool))
        whole = View(lambda rows: dataset.read("X", rows), X.shape)
        train, test = whole.subset(np.arange(n)), whole.subset(np.arange(n, len(X))[:VOTED_IMAGES])
        Y = file["labels"].astype(np.int8)[:n]
        # 0/1 becomes -1/1 in place: at full size the labels are a gigabyte.
        Y *= 2
        Y -= 1
        model = RKML(n_landmarks=args.landmarks, semantic_rank=args.semantic_rank, k=args.k)
        fit = measure(model.fit, [train], Y)
        return {"fit": fit.seconds, "vote": measure(model.decision_function, [test]).seconds}


def run(args):
    path = args.scratch / "million.h5"
    write_generated(path, args.train_rows, args.test_rows, {"X": args.width}, args.classes)
    alone = in_child(fit_and_vote, path, args)
    yield Figure("seconds", alone.result)
    yield Figure("their peak GB", alone.peak_gb, at_most=4)
    keys = [dataset_key(path), "method=rkml", "labeled_per_class=all", "n_train=all", "seeds=1"]
    command = rmsl_run(args.scratch, keys)
    yield Figure("the command's minutes", command.seconds / 60)
    yield Figure("its peak GB", command.peak_gb, at_most=6)
    yield Figure("its AP@1", 100 * command.results()["ap_at_1"].mean())
