"""What names that mean nothing cost rmsl_auto, on tasks of four classes.

A task has the images with exactly one of four random classes. Its names are four random ones of
the reference words of rmsl-tag. Each dataset needs SigLIP's vectors as its first view.
"""

from pathlib import Path

import numpy as np
from benchlib.figures import Figure

import rmsl_cli as rmsl
from rmsl_cli.methods.loop.reference_words import vectors_like

N_CLASSES = 4
LEAST_IMAGES = 15
MOST_LOSS = {1: None, 2: 4.0, 5: 2.0}


def add_arguments(parser):
    parser.add_argument("datasets", nargs="+", help="dataset files with class vectors and a split")
    parser.add_argument("--tasks", type=int, default=6, help="of each dataset")


def task(dataset, rng):
    view, names = next(iter(dataset.class_vectors.items()))
    while True:
        labels = dataset.labels[:, rng.permutation(len(names))[:N_CLASSES]]
        rows = np.flatnonzero(labels.sum(axis=1) == 1)
        is_test = dataset.split[rows] == 1
        if (
            min(labels[rows[part]].sum(axis=0).min() for part in (is_test, ~is_test))
            >= LEAST_IMAGES
        ):
            break
    words = rng.permutation(vectors_like(names))[:N_CLASSES]
    features = {view: dataset.views[view][rows]}
    return rmsl.from_arrays(features, labels[rows], split=is_test, class_vectors={view: words})


def run(args):
    methods = {
        "wrong": rmsl.estimator("rmsl_auto"),
        "none": rmsl.estimator("rmsl_auto", names=False),
    }
    for path in args.datasets:
        dataset, rng = rmsl.load(path), np.random.default_rng(0)
        maps = 0
        for seed in range(args.tasks):
            keys = {"labeled_per_class": list(MOST_LOSS), "seeds": [seed], "allow_twins": True}
            results = rmsl.compare(task(dataset, rng), methods, store=str(args.scratch), **keys)
            by_count = results.frame.pivot(index="labeled_per_class", columns="label", values="map")
            maps = maps + 100 * by_count / args.tasks
        for count, row in maps.iterrows():
            name = f"{Path(path).stem}, {count} per class"
            yield Figure(name, {"without names": row["none"], "with wrong names": row["wrong"]})
            yield Figure(f"{name}, loss", row["none"] - row["wrong"], at_most=MOST_LOSS[count])
