"""How far MAP on a random sample of the test photos lies from MAP on all of them.

RMSL and SFSS are trained once. Their scores are then judged on many samples of each size.
"""

import tempfile
from pathlib import Path

import numpy as np
from benchlib.figures import Figure

import rmsl_cli as rmsl
from rmsl_cli.metrics import mean_average_precision


def add_arguments(parser):
    parser.add_argument("--dataset", default="mirflickr")
    parser.add_argument("--views", nargs="+", default=["LLC+FK", "vgg16_fc6+vgg16_fc7"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1400, 2000, 5000])
    parser.add_argument("--samples", type=int, default=200)


def run(args):
    for views in args.views:
        truth, scores = scored(args.dataset, views)
        whole, rng = maps(truth, scores, np.arange(len(truth))), np.random.default_rng(0)
        for size in args.sizes:
            samples = (rng.choice(len(truth), size, replace=False) for _ in range(args.samples))
            ours, theirs = np.transpose([maps(truth, scores, rows) - whole for rows in samples])
            yield Figure(f"{views}, {size:,} photos, error of RMSL's MAP", spread(ours))
            yield Figure(f"{views}, {size:,} photos, error of its lead", spread(ours - theirs))


def scored(dataset: str, views: str) -> tuple[np.ndarray, list[np.ndarray]]:
    """The test labels, and the scores of RMSL and of SFSS."""
    results = rmsl.compare(dataset, ["rmsl", "sfss"], views=views, seeds=1, save=["scores"])
    with tempfile.TemporaryDirectory() as name:
        results.report(name)
        files = [dict(np.load(Path(name, each.files["scores_file"]))) for each in results.records]
    with rmsl.load(dataset) as data:
        return data.labels[files[0]["rows"]], [file["scores"] for file in files]


def maps(truth: np.ndarray, scores: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    return np.array([100 * mean_average_precision(truth[rows], each[rows]) for each in scores])


def spread(errors: np.ndarray) -> dict[str, float]:
    """The mean, and the range that holds 95% of the samples."""
    low, high = np.percentile(errors, [2.5, 97.5])
    return {"mean": errors.mean(), "from": low, "to": high}
