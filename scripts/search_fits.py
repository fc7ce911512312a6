"""One side of bench_search.py: its fits, with whichever rmsl_cli is on the path.

Only names that the release has are used. Arguments: an .npz, and the fits as JSON.
"""

import json
import resource
import sys
import time
import warnings
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from rmsl_cli import RMSL
from rmsl_cli.evaluation.precision_recall import mean_average_precision
from rmsl_cli.methods.fusion import EarlyFusion
from rmsl_cli.methods.sfss import SFSS

RUNNER_CACHE_BYTES = 1536 * 2**20


def main(file: str, fits: str) -> None:
    warnings.simplefilter("ignore")
    data, results = np.load(file), []
    package = "numerics" if find_spec("rmsl_cli.numerics") else "methods"
    cache = import_module(f"rmsl_cli.{package}.cache").Cache(RUNNER_CACHE_BYTES)
    view_of = import_module(f"rmsl_cli.{package}.view").View.of
    views = [view_of(data[f"train{t}"], cache) for t in range(2)]
    for method, chosen, params in json.loads(fits):
        model = RMSL(**params) if method == "rmsl" else EarlyFusion(SFSS(**params))
        start = time.process_time()
        model.fit([views[t] for t in chosen], data["Y"])
        seconds = time.process_time() - start
        scores = model.decision_function([data[f"test{t}"] for t in chosen])
        results.append([seconds, 100 * mean_average_precision(data["truth"], scores)])
    json.dump([results, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
