"""RMSL at the paper's size and NUS-WIDE parameters, against Algorithm 1 as printed.

The data is generated, with class structure. Every solver runs in a process of its own.
"""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from benchlib import generated_labels, generated_view, hardware_line, in_child, measure, verdict
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli import RMSL
from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.methods.rmsl.paper import random_start
from rmsl_cli.numerics.view import View

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.rmsl.literal import LiteralRMSL

NUSWIDE = {"mu": 1e6, "gamma": 1e4, "lam": 1e4, "p": 0.8, "q": 1.9, "k": 15}
REPEATS = 3
# Objectives this close count as equal: both solvers can end at the same minimum.
ROUNDING = 1e-9


def problem(args: argparse.Namespace) -> tuple[list[Array], Array]:
    """Two views with entries of about 1, as that gamma expects, and five labels per class."""
    labels = generated_labels(2 * args.n, args.classes)
    names = [str(j) for j in range(args.classes)]
    dataset = Dataset("generated", {}, labels, names, np.ones(len(labels), dtype=bool))
    split = make_split(dataset, Protocol(n_train=args.n))
    views = [np.vstack(list(generated_view(labels[split.train], args.d, t))) for t in range(2)]
    return [X.astype(np.float64) * args.d**0.5 for X in views], split.train_labels.astype(float)


def run_literal(args: argparse.Namespace) -> tuple[float, list[float]]:
    """The seconds in its iterations alone, and the objective after each."""
    views, Y = problem(args)
    start = random_start(views, args.classes, seed=0)
    literal = LiteralRMSL(views, Y, start, **RMSL(**NUSWIDE).get_params())
    seconds, objective = 0.0, []
    for _ in range(args.iterations):
        seconds += measure(literal.iterate).seconds
        objective.append(literal.objective())
    return seconds, objective


def timed_fit(views: list[Any], Y: Array, **settings: Any) -> tuple[float, list[float]]:
    """The median seconds of a fit, and its objectives."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        runs = [measure(RMSL(**NUSWIDE, **settings).fit, views, Y) for _ in range(REPEATS)]
    return float(np.median([run.seconds for run in runs])), runs[0].result.objective_


def run_paper(args: argparse.Namespace) -> tuple[float, list[float]]:
    """As `run_literal`. The graphs and Gram matrices are made in the first repeat only."""
    matrices, Y = problem(args)
    views = [View.of(X) for X in matrices]
    return timed_fit(views, Y, solver="paper", max_iter=args.iterations, tol=0)


def run_default(args: argparse.Namespace, target: float) -> dict[str, tuple[float, list[float]]]:
    """Fits from the bare features: to convergence, and to the first objective at `target`."""
    views, Y = problem(args)
    whole = timed_fit(views, Y)
    needed = next((i for i, value in enumerate(whole[1], 1) if value <= target), len(whole[1]))
    return {"whole": whole, "early": timed_fit(views, Y, max_iter=needed)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=2000, help="training images")
    parser.add_argument("--d", type=int, default=4096, help="width of each view")
    parser.add_argument("--classes", type=int, default=81)
    parser.add_argument("--iterations", type=int, default=20, help="of Algorithm 1")
    args = parser.parse_args()
    print(hardware_line())
    print(f"generated data: n={args.n}, two views of d={args.d}, c={args.classes}; {NUSWIDE}")

    literal = in_child(run_literal, args)
    # Rounding can make the printed form rise again, so its best value is the one to reach.
    literal_seconds, target = literal.result[0], np.nanmin(literal.result[1]) * (1 + ROUNDING)
    paper, default = in_child(run_paper, args), in_child(run_default, args, target)
    early, whole = default.result["early"], default.result["whole"]
    print(f"{'':38}{'iterations':>10}{'seconds':>9}{'objective':>18}{'peak GB':>9}")
    for name, (seconds, objective), process in [
        ("Algorithm 1 as printed", literal.result, literal),
        ("solver=paper", paper.result, paper),
        ("default, to the printed one's value", early, default),
        ("default, to convergence", whole, default),
    ]:
        print(
            f"{name:38}{len(objective):10}{seconds:9.2f}{np.nanmin(objective):18.10e}"
            f"{process.peak_gb:9.2f}"
        )
    print("The default solver's times include its Gram matrices and graphs; the others' do not.")

    faster, sooner, in_all = (literal_seconds / run[0] for run in (paper.result, early, whole))
    reached = verdict(f"the default reaches that objective to {ROUNDING:g}", whole[1][-1] <= target)
    met = [
        verdict(f"solver=paper iterates {faster:.1f}x faster (20x)", faster >= 20),
        verdict(f"the default gets there {sooner:.0f}x sooner (20x)", reached and sooner >= 20),
        verdict(f"its whole fit ends {in_all:.0f}x sooner (100x)", reached and in_all >= 100),
        verdict(f"the default takes {default.peak_gb:.2f} GB (1.5 GB)", default.peak_gb < 1.5),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
