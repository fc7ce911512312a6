"""One RMSL fit to as many training images as NUS-WIDE has, streamed from a dataset file.

The data is generated, with class structure. At the default size the file takes 5.5 GB.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchlib import (
    graph_recall,
    hardware_line,
    in_child,
    measure,
    streamed_scores,
    streamed_views,
    verdict,
    write_generated,
)

from rmsl_cli import RMSL
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.methods.rmsl.choice import memory_needed
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics.graph import laplacian


def fit(path: Path) -> tuple[float, float]:
    """The seconds and peak memory of scaling, graphs and solver, at RMSL's defaults."""
    model = RMSL()
    with open_dataset(path) as dataset:
        split = make_split(dataset, Protocol(n_train="all"))
        scaling = measure(streamed_views, dataset, split.train, split.test)
        train, test = scaling.result
        graphs = measure(lambda: [laplacian(view, model.k) for view in train])
        print(f"scaling {scaling.seconds:.0f} s, graphs {graphs.seconds:.0f} s", flush=True)
        solver = measure(model.fit, train, split.train_labels)
        widths = [view.shape[1] for view in train]
        planned = memory_needed(model.solver_, split.train_labels.shape, len(train), widths)
        print(f"solver={model.solver_} {solver.seconds:.0f} s, {model.n_iter_} iterations")
        print(f"memory: {solver.peak_gb:.1f} GB at the peak, {planned / 1e9:.1f} GB estimated")
        print("graph recall:", *(f"{graph_recall(view, model.k):.3f}" for view in train))
        test_map = mean_average_precision(split.test_labels, streamed_scores(model, test))
        print(f"test MAP {test_map:.1%}; chance {split.test_labels.mean():.1%}", flush=True)
    return scaling.seconds + graphs.seconds + solver.seconds, solver.peak_gb


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=161_789, help="training images")
    parser.add_argument("--d", type=int, default=4096, help="width of each of the two views")
    parser.add_argument("--classes", type=int, default=81)
    parser.add_argument("--scratch", type=Path, help="an existing folder for the temporary file")
    args = parser.parse_args()
    print(hardware_line())
    print(f"generated data: n={args.n}, two views of d={args.d}, c={args.classes}")
    print(f"5 labels per class; {RMSL().get_params()}", flush=True)
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        path = Path(folder, "generated.h5")
        write_generated(path, args.n, 5000, {"A": args.d, "B": args.d}, args.classes)
        seconds, peak = in_child(fit, path).result
    met = [
        verdict(f"the fit takes {seconds / 60:.1f} minutes (60)", seconds < 3600),
        verdict(f"the fit takes {peak:.1f} GB (12 GB)", peak < 12),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
