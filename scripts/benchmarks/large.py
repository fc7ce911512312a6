"""RMSL and rmsl_auto on Fashion-MNIST as the training set grows, against three graph learners.

All get the same splits and scaled features, and their own defaults but for k. The others see
the views side by side, build their own graphs, and score a test image by the mean over its k
nearest training images. GraphLearning comes with the `bench` extra. RMSL is also timed on
Gaussian noise, where neighbours are hardest to find.
"""

import sys
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from benchlib.commands import run_command
from benchlib.figures import Figure
from benchlib.streaming import streamed_scores, streamed_views
from benchlib.timing import in_child, measure
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

import rmsl_cli as rmsl
from rmsl_cli.errors import DataWarning
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split

K = rmsl.RMSL().k
OURS = ("rmsl", "rmsl_auto")
MAX_GB = 3
# Time may grow this much faster than the number of images.
GROWTH_ALLOWANCE = 1.2


def add_arguments(parser):
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="a folder of idx files (default: Debian's dataset-fashion-mnist), or a dataset file",
    )
    parser.add_argument("--sizes", type=int, nargs=2, default=[6000, 60_000])
    parser.add_argument("--only-ours", action="store_true", help="leave the graph learners out")


def task(path, n):
    """A split with n training images and 5 labels per class, and its training and test views."""
    dataset = rmsl.load(path)
    split = make_split(dataset, Protocol(n_train=n, labeled_per_class=5))
    return split, *streamed_views(dataset, split.train, split.test)


def outcome(seconds, split, scores):
    test_map = rmsl.metrics.mean_average_precision(split.test_labels, scores)
    return {"seconds": seconds, "MAP": 100 * test_map}


def fit_ours(path, n, method):
    """A fit from the file, graphs included, and the peak memory up to its end."""
    split, train, test = task(path, n)
    fit = measure(rmsl.estimator(method).fit, train, split.train_labels)
    return outcome(fit.seconds, split, streamed_scores(fit.result, test)), fit.peak_gb


def fit_others(path, n):
    import graphlearning as gl

    split, train, test = task(path, n)
    X, T = (np.hstack([v.rows(slice(None), "f4") for v in views]) for views in (train, test))
    Y = split.train_labels
    labeled = np.flatnonzero(Y.any(axis=1))
    classes = np.where(Y.any(axis=1), Y.argmax(axis=1), -1)
    spreading = measure(LabelSpreading("knn", n_neighbors=K).fit, X, classes)
    fits = [("LabelSpreading", spreading.seconds, spreading.result.label_distributions_)]
    weights = measure(gl.weightmatrix.knn, X, K)
    for name, learner in ("Laplace learning", gl.ssl.laplace), ("Poisson learning", gl.ssl.poisson):
        fit = measure(learner(weights.result).fit, labeled, classes[labeled])
        fits.append((name, weights.seconds + fit.seconds, fit.result))
    near = NearestNeighbors(n_neighbors=K).fit(X).kneighbors(T, return_distance=False)
    return {name: outcome(seconds, split, F[near].mean(axis=1)) for name, seconds, F in fits}


def seconds_on_noise(n):
    """RMSL's time on two Gaussian views of 256 columns, with 5 labels for each of 10 classes."""
    Y = np.zeros((n, 10))
    Y[:50] = 2 * np.tile(np.eye(10), (5, 1)) - 1
    views = np.random.default_rng(0).standard_normal((2, n, 256), dtype=np.float32) / 16
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return measure(rmsl.RMSL().fit, list(views), Y).seconds


def dataset_file(args):
    if not args.source.exists():
        sys.exit(f"{args.source} is missing: apt install dataset-fashion-mnist, or name a copy")
    if args.source.is_file():
        return args.source
    words = ["import", "fashion", str(args.source.resolve()), "--out", "fashion.h5"]
    return run_command(args.scratch, "rmsl-data", words).folder / "fashion.h5"


def run(args):
    if not args.only_ours and not find_spec("graphlearning"):
        sys.exit("GraphLearning is missing: pip install -e '.[bench]', or pass --only-ours")
    path, (small, big), ours = dataset_file(args), sorted(args.sizes), {}
    for n in (small, big):
        for method in OURS:
            ours[method, n], peak_gb = in_child(fit_ours, path, n, method).result
            yield Figure(f"{method} at {n:,}", ours[method, n])
            yield Figure(f"{method} at {n:,}, peak GB", peak_gb, at_most=MAX_GB)
        if not args.only_ours:
            for name, found in in_child(fit_others, path, n).result.items():
                yield Figure(f"{name} at {n:,}", found)

    gain = ours["rmsl_auto", big]["MAP"] - ours["rmsl_auto", small]["MAP"]
    yield Figure("rmsl_auto's gain in MAP from more images", gain, at_least=0)
    growths = {name: ours[name, big]["seconds"] / ours[name, small]["seconds"] for name in OURS}
    on_noise = {n: in_child(seconds_on_noise, n).result for n in (small, big)}
    growths["rmsl on noise"] = on_noise[big] / on_noise[small]
    for name, growth in growths.items():
        yield Figure(
            f"growth in the time of {name}", growth, at_most=GROWTH_ALLOWANCE * big / small
        )
