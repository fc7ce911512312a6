"""RMSL's default solver against the paper's, at the paper's size.

On generated data, with the paper's NUS-WIDE parameters, each solver is timed in a process of its
own. Only the default's time includes the Gram matrices and graphs. With --dataset, whole commands
are timed instead: at the defaults, on one thread, with an empty store.
"""

import warnings

import numpy as np
from benchlib.commands import dataset_key, rmsl_run
from benchlib.figures import Figure
from benchlib.generated import generated_labels, generated_view
from benchlib.settings import NUSWIDE_CLASSES, PAPER_TRAIN, PAPER_WIDTH
from benchlib.timing import in_child, measure
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli import RMSL, from_arrays
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.numerics.view import View

NUSWIDE = {"mu": 1e6, "gamma": 1e4, "lam": 1e4, "p": 0.8, "q": 1.9, "k": 15}
PAPER_ITERATIONS = 20
REPEATS = 3
# Objectives this close count as equal: both solvers can end at the same minimum.
ROUNDING = 1e-9


def add_arguments(parser):
    parser.add_argument("--train-rows", type=int, default=PAPER_TRAIN)
    parser.add_argument("--width", type=int, default=PAPER_WIDTH, help="of each generated view")
    parser.add_argument("--classes", type=int, default=NUSWIDE_CLASSES, help="how many to keep")
    parser.add_argument("--dataset", help="a name or a file")
    parser.add_argument("--views", help="the dataset's views, such as Lab+Rgb (default: all)")


def problem(args):
    """Two views with entries of about 1, as that gamma expects, and five labels per class."""
    labels = generated_labels(2 * args.train_rows, args.classes)
    dataset = from_arrays({"unused": np.zeros((len(labels), 1))}, labels)
    split = make_split(dataset, Protocol(n_train=args.train_rows))
    views = [np.vstack(list(generated_view(labels[split.train], args.width, t))) for t in range(2)]
    return [X.astype(float) * args.width**0.5 for X in views], split.train_labels.astype(float)


def timed_fit(views, Y, **settings):
    """The median seconds of a fit, and its lowest objective."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        runs = [measure(RMSL(**NUSWIDE, **settings).fit, views, Y) for _ in range(REPEATS)]
    return np.median([run.seconds for run in runs]), np.nanmin(runs[0].result.objective_)


def fit_as_the_paper(args):
    matrices, Y = problem(args)
    # A View keeps its graph and Gram matrix, so only the first repeat makes them.
    views = [View.of(X) for X in matrices]
    return timed_fit(views, Y, solver="paper", max_iter=PAPER_ITERATIONS, tol=0)


def fit_by_default(args):
    return timed_fit(*problem(args))


def fits(args):
    paper, default = in_child(fit_as_the_paper, args), in_child(fit_by_default, args)
    (paper_seconds, paper_objective), (seconds, objective) = paper.result, default.result
    yield Figure("seconds", {"solver=paper": paper_seconds, "default": seconds})
    yield Figure("the default's gain", paper_seconds / seconds)
    yield Figure("its peak GB", default.peak_gb, at_most=1.5)
    yield Figure(
        "its objective's relative excess", objective / paper_objective - 1, at_most=ROUNDING
    )


def commands(args):
    keys = [dataset_key(args.dataset), "method=rmsl", "seeds=1", f"n_train={args.train_rows}"]
    keys += [f"top_classes={args.classes}", *([f"views={args.views}"] if args.views else [])]
    paper = rmsl_run(args.scratch / "paper", [*keys, "method.solver=paper"], one_thread=True)
    default = rmsl_run(args.scratch / "default", keys, one_thread=True)
    yield Figure("CPU seconds", {"solver=paper": paper.cpu_seconds, "default": default.cpu_seconds})
    yield Figure("the default's gain", paper.cpu_seconds / default.cpu_seconds)
    yield Figure("difference in MAP", abs(default.mean_map() - paper.mean_map()), at_most=0.3)


def run(args):
    return commands(args) if args.dataset else fits(args)
