"""How often two equal methods get a dagger, and how often a better one does.

Each trial draws a new dataset. Its views A and B come from one distribution, so ridge regression
is as good on one as on the other; the view "better" has its classes further apart. The splits,
the jackknife and the test are those of rmsl-run.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from benchlib.figures import Figure

from rmsl_cli import from_arrays
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.evaluation.evaluate import scored
from rmsl_cli.evaluation.jackknife import jackknife
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import Split, make_split
from rmsl_cli.report.analysis.significance import estimate, sample
from rmsl_cli.utils.arrays import Array

POOL, CLASSES, COLUMNS = 300, 3, 8
SEPARATIONS = {"A": 1.5, "B": 1.5, "better": 2.0}
PENALTY = 10
SEED_COUNTS = (3, 5, 10)


class Setting(NamedTuple):
    """`has_test_set` gives the dataset a split of its own, with `POOL` training images."""

    label: str
    protocol: Protocol
    has_test_set: bool = False
    images: int = 600


def _protocol(split: str, labeled_per_class: int | str) -> Protocol:
    return Protocol(labeled_per_class=labeled_per_class, n_train="all", split=split)


SETTINGS = (
    Setting("its own test set, 3 labels a class", _protocol("dataset", 3), True),
    Setting("its own test set, 20 labels a class", _protocol("dataset", 20), True),
    Setting("its own test set, all labelled", _protocol("dataset", "all"), True),
    Setting("seeded halves, 20 labels a class", _protocol("dataset", 20)),
    Setting("split=random, all labelled", _protocol("random", "all")),
    Setting("split=kfold, 20 labels a class", _protocol("kfold", 20)),
    Setting("split=folds (70/30), all labelled", _protocol("folds", "all")),
    Setting("a test set ten times the pool, 20 labels", _protocol("dataset", 20), True, 11 * POOL),
    Setting("a test set ten times the pool, all", _protocol("dataset", "all"), True, 11 * POOL),
)


def draw_dataset(setting: Setting, rng: np.random.Generator) -> Dataset:
    """Gaussian classes in each view, with the split or the folds that the setting needs."""
    labels = np.eye(CLASSES, dtype=bool)[rng.integers(CLASSES, size=setting.images)]
    centres = labels @ np.eye(CLASSES, COLUMNS)
    views = {
        name: separation * centres + rng.normal(size=centres.shape)
        for name, separation in SEPARATIONS.items()
    }
    is_test = np.arange(setting.images) >= POOL if setting.has_test_set else None
    folds = None
    if setting.protocol.split == "folds":
        folds = (rng.random((max(SEED_COUNTS), setting.images)) < 0.3).astype(int)
    return from_arrays(views, labels, split=is_test, folds=folds)


def ridge_sample(features: Array, split: Split) -> Array:
    """Ridge regression's MAP in percent, with its jackknife."""
    is_labeled = split.train_labels.any(axis=1)
    X = features[split.train[is_labeled]]
    centred = X - X.mean(axis=0)
    gram = centred.T @ centred + PENALTY * np.eye(COLUMNS)
    W = np.linalg.solve(gram, centred.T @ split.train_labels[is_labeled])
    judged = scored(split, features[split.test] @ W)
    left_out = jackknife(judged, split.test, ["map"])["map"]
    return 100 * sample(float(np.nanmean(judged.class_ap)), left_out)


def run_trial(
    setting: Setting, seed_counts: Sequence[int], rng: np.random.Generator
) -> Iterator[tuple[int, dict[str, float]]]:
    """For each number of seeds: 100 where a test gave a dagger, and the better view's lead."""
    dataset = draw_dataset(setting, rng)
    by_split: dict[tuple[bytes, bytes], dict[str, Array]] = {}
    by_protocol: dict[Protocol, dict[str, Array]] = {}

    def samples_of(protocol: Protocol) -> dict[str, Array]:
        if protocol not in by_protocol:
            split = make_split(dataset, protocol)
            key = split.test.tobytes(), split.train_labels.tobytes()
            if key not in by_split:
                by_split[key] = {name: ridge_sample(X, split) for name, X in dataset.views.items()}
            by_protocol[protocol] = by_split[key]
        return by_protocol[protocol]

    for count in seed_counts:
        n_folds = count if setting.protocol.split == "kfold" else 0
        protocols = [replace(setting.protocol, seed=s, n_folds=n_folds) for s in range(count)]
        seeds = [samples_of(protocol) for protocol in protocols]
        equal = [seed["B"] - seed["A"] for seed in seeds]
        better = [seed["better"] - seed["A"] for seed in seeds]
        lead, weaker = estimate(better), estimate(better, of_images=False)
        outcomes = {
            "false": estimate(equal).excludes_zero,
            "false, t-test": estimate(equal, of_images=False).excludes_zero,
            "power": lead.excludes_zero and lead.mean > 0,
            "power, t-test": weaker.excludes_zero and weaker.mean > 0,
        }
        yield count, {name: 100.0 for name in outcomes if outcomes[name]} | {"lead": lead.mean}


def rates(setting: Setting, trials: int, seed_counts: Sequence[int]) -> dict[int, Counter[str]]:
    """For each number of seeds, the mean outcomes: daggers in percent, and the lead in points."""
    means: dict[int, Counter[str]] = {count: Counter() for count in seed_counts}
    for trial in range(trials):
        rng = np.random.default_rng([SETTINGS.index(setting), trial])
        for count, outcomes in run_trial(setting, seed_counts, rng):
            means[count].update({name: value / trials for name, value in outcomes.items()})
    return means


def add_arguments(parser):
    parser.add_argument("--trials", type=int, default=500, help="datasets for each setting")


def run(args):
    for setting in SETTINGS:
        found = rates(setting, args.trials, SEED_COUNTS)
        for name in ("false", "power", "false, t-test", "power, t-test", "lead"):
            by_seeds = {f"{count} seeds": found[count][name] for count in SEED_COUNTS}
            yield Figure(f"{setting.label}, {name}", by_seeds)
