"""RMSL and rmsl_auto on Fashion-MNIST as the training set grows, beside three graph learners.

All get the same splits and scaled features, and their own defaults but for k. The others see
the views side by side, build their own graphs, and score a test image by the mean over its k
nearest training images. GraphLearning comes with the `bench` extra. RMSL is also timed on
Gaussian noise, where neighbours are hardest to find.
"""

import argparse
import sys
import tempfile
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from benchlib import (
    graph_recall,
    hardware_line,
    in_child,
    measure,
    streamed_scores,
    streamed_views,
    verdict,
)
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

from rmsl_cli import RMSL
from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.importers.fashion import import_fashion
from rmsl_cli.data.importers.source_files import Sources
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.methods.auto.estimator import AutoRMSL
from rmsl_cli.methods.rmsl import choice
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics import graph, neighbours

K = RMSL().k
AGREEMENT_SIZE = 2000
MAX_GB = 3


class Row(NamedTuple):
    method: str
    seconds: float
    unlabelled_map: float
    test_map: float
    note: str = ""


class Task:
    """One split of the dataset file, and the MAP of scores on it, in percent."""

    def __init__(self, args: argparse.Namespace, n: int) -> None:
        dataset = open_dataset(args.source)
        self.split = make_split(dataset, Protocol(n_train=n, labeled_per_class=args.labels))
        self.train, self.test = streamed_views(dataset, self.split.train, self.split.test)
        self.Y, self._truth = self.split.train_labels, dataset.labels[self.split.train]

    def maps(self, train_scores: Array, test_scores: Array) -> tuple[float, float]:
        hidden = ~self.Y.any(axis=1)
        return (
            100 * mean_average_precision(self._truth[hidden], train_scores[hidden]),
            100 * mean_average_precision(self.split.test_labels, test_scores),
        )


def run_rmsl(args: argparse.Namespace, n: int, **settings: Any) -> tuple[Row, float]:
    """A fit from the file, graphs included, and the peak memory up to its end."""
    task = Task(args, n)
    fit = measure(RMSL(**settings).fit, task.train, task.Y)
    scores = (streamed_scores(fit.result, views) for views in (task.train, task.test))
    recalls = ", ".join(f"{graph_recall(view, K):.3f}" for view in task.train)
    note = f"{fit.result.solver_}, {fit.peak_gb:.2f} GB, graph recall {recalls}"
    return Row("RMSL", fit.seconds, *task.maps(*scores), note), fit.peak_gb


def run_auto(args: argparse.Namespace, n: int) -> tuple[Row, float]:
    task = Task(args, n)
    fit = measure(AutoRMSL().fit, task.train, task.Y)
    scores = (streamed_scores(fit.result, views) for views in (task.train, task.test))
    return Row("rmsl_auto", fit.seconds, *task.maps(*scores), f"{fit.peak_gb:.2f} GB"), fit.peak_gb


def seconds_on_noise(n: int) -> float:
    """RMSL's time on two Gaussian views of 256 columns, with 5 labels for each of 10 classes."""
    Y = np.zeros((n, 10))
    Y[:50] = 2 * np.tile(np.eye(10), (5, 1)) - 1
    views = np.random.default_rng(0).standard_normal((2, n, 256), dtype=np.float32) / 16
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        return measure(RMSL().fit, list(views), Y).seconds


def run_others(args: argparse.Namespace, n: int) -> list[Row]:
    import graphlearning as gl

    task = Task(args, n)
    X, T = (np.hstack([v.rows(slice(None), "f4") for v in vs]) for vs in (task.train, task.test))
    labelled = np.flatnonzero(task.Y.any(axis=1))
    classes = np.where(task.Y.any(axis=1), task.Y.argmax(axis=1), -1)
    spreading = measure(LabelSpreading("knn", n_neighbors=K).fit, X, classes)
    fits = [("LabelSpreading", spreading.seconds, spreading.result.label_distributions_)]
    weights = measure(gl.weightmatrix.knn, X, K)
    for name, learner in ("Laplace learning", gl.ssl.laplace), ("Poisson learning", gl.ssl.poisson):
        fit = measure(learner(weights.result).fit, labelled, classes[labelled])
        fits.append((name, weights.seconds + fit.seconds, fit.result))
    near = NearestNeighbors(n_neighbors=K).fit(X).kneighbors(T, return_distance=False)
    return [Row(name, seconds, *task.maps(F, F[near].mean(axis=1))) for name, seconds, F in fits]


def agreement(args: argparse.Namespace) -> list[Row]:
    """The exact solver, the large one, and the large one with the shortcuts of the largest n."""
    exact = run_rmsl(args, AGREEMENT_SIZE, solver="dual", tol=1e-9)[0]
    large = run_rmsl(args, AGREEMENT_SIZE, solver="primal")[0]
    with (
        patch.object(choice, "MAX_DOUBLE_VALUES", 0),
        patch.object(graph, "MAX_GRAM_ROWS", 0),
        patch.object(neighbours, "MAX_CANDIDATES", AGREEMENT_SIZE // 2),
    ):
        rough = run_rmsl(args, AGREEMENT_SIZE, solver="primal")[0]
    return [exact, large, rough._replace(note=f"{rough.note}, single precision")]


def show(n: int, *rows: Row) -> None:
    for row in rows:
        figures = f"{row.seconds:8.1f}{row.unlabelled_map:16.2f}{row.test_map:10.2f}"
        print(f"{n:6}  {row.method:17}{figures}  {row.note}", flush=True)


def compare(args: argparse.Namespace) -> bool:
    print(hardware_line())
    print(f"{args.labels} labels per class, one seed; {RMSL().get_params()}")
    print(f"{'n':>6}  {'method':17}{'seconds':>8}{'MAP unlabelled':>16}{'MAP test':>10}")
    exact, large, rough = in_child(agreement, args).result
    show(AGREEMENT_SIZE, exact, large, rough)
    rmsl, auto, others, peaks = {}, {}, [], {}
    small, *_, big = sorted([*args.sizes, *args.sizes])
    for n in sorted(args.sizes):
        rmsl[n], peaks["RMSL"] = in_child(run_rmsl, args, n).result
        auto[n], peaks["rmsl_auto"] = in_child(run_auto, args, n).result
        others = [] if args.only_rmsl else in_child(run_others, args, n).result
        show(n, rmsl[n], auto[n], *others)
    on_noise = {n: in_child(seconds_on_noise, n).result for n in (small, big)}
    growths = {
        "RMSL's time": rmsl[big].seconds / rmsl[small].seconds,
        "RMSL's time on noise": on_noise[big] / on_noise[small],
        "rmsl_auto's time": auto[big].seconds / auto[small].seconds,
    }
    gap, allowed, ours = abs(exact.test_map - large.test_map), 1.2 * big / small, auto[big]
    gain = ours.test_map - auto[small].test_map
    met = [
        verdict(f"the large and exact solvers differ by {gap:.3f} MAP points (0.1)", gap <= 0.1),
        verdict(f"RMSL fits n={big} in {rmsl[big].seconds:.0f} s (180 s)", rmsl[big].seconds < 180),
        verdict(f"from n={small} rmsl_auto's MAP changes by {gain:+.2f} (0 or more)", gain >= 0),
    ]
    for name, peak in peaks.items():
        met += [verdict(f"{name} fits n={big} in {peak:.2f} GB ({MAX_GB})", peak < MAX_GB)]
    for name, growth in growths.items():
        met += [verdict(f"{name} grows {growth:.1f}x ({allowed:.0f}x)", growth <= allowed)]
    for row in others:
        ahead = ours.test_map > row.test_map and ours.seconds < row.seconds
        met += [verdict(f"rmsl_auto is ahead of {row.method} in MAP and time", ahead)]
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="a folder of idx files (default: Debian's dataset-fashion-mnist), or a dataset file",
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[6000, 20_000, 60_000])
    parser.add_argument("--labels", type=int, default=5, help="labelled images per class")
    parser.add_argument("--only-rmsl", action="store_true", help="leave the other methods out")
    args = parser.parse_args()
    if not args.only_rmsl and not find_spec("graphlearning"):
        parser.error("GraphLearning is missing: pip install -e '.[bench]', or pass --only-rmsl")
    if not args.source.exists():
        parser.error(f"{args.source} is missing: apt install dataset-fashion-mnist, or name a copy")
    with tempfile.TemporaryDirectory() as folder:
        try:
            if args.source.is_dir():
                with Sources([args.source]) as sources:
                    args.source = Path(folder, "fashion.h5")
                    import_fashion(sources).write(args.source)
            return 0 if compare(args) else 1
        except InputError as error:
            parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
