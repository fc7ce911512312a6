"""The metric learners at their defaults: precision on held-out training images, and fit time.

Precision is measured on one fifth of the training images, at the k where it is best. Time is
that of a fit to all training images with nothing cached. The test images are never read.
"""

import argparse
from pathlib import Path

from benchlib import hardware_line, measure

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.evaluation.precision_recall import annotation_measures
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.methods.registry import METHODS, method_class
from rmsl_cli.numerics.scaling import fit_scaler
from rmsl_cli.numerics.view import View

LEARNERS = [name for name, place in METHODS.items() if ".metric." in place]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--view", default="DenseSift")
    parser.add_argument("--scaling", default="hellinger")
    parser.add_argument("--n-train", default="all")
    parser.add_argument("--fold", type=int, choices=range(5), default=1)
    parser.add_argument("--methods", nargs="+", choices=LEARNERS, default=LEARNERS)
    args = parser.parse_args()

    with open_dataset(args.dataset) as dataset:
        protocol = {"labeled_per_class": "all", "n_train": args.n_train}
        whole = make_split(dataset, Protocol(**protocol))
        part = make_split(dataset, Protocol(**protocol, fold=(args.fold, 5)))
        view = dataset.view_name(args.view)
        rows = [dataset.read(view, index) for index in (whole.train, part.train, part.test)]
    scale = fit_scaler(View.of(rows[1]), args.scaling)
    everything, train, held_out = scale(rows[0]), View.of(scale(rows[1])), View.of(scale(rows[2]))
    frequency = (part.train_labels > 0).sum(axis=0)

    print(hardware_line())
    print("| method | AP@1 | AP@4 | CPU seconds |\n|---|---|---|---|")
    for name in args.methods:
        learner, measures = method_class(name), []
        for k in (5, 10, 20, 50, 100):
            scores = learner(k=k).fit(train, part.train_labels).decision_function(held_out)
            measures.append(annotation_measures(part.test_labels, scores, frequency))
        first, four = (100 * max(m[key] for m in measures) for key in ("ap_at_1", "ap_at_4"))
        seconds = measure(learner().fit, everything, whole.train_labels).cpu_seconds
        print(f"| `{name}` | {first:.1f} | {four:.1f} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
