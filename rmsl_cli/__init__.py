"""Image annotation with few labels: RMSL, RKML and their baselines.

To run an experiment, get a dataset from `load` or `from_arrays` and pass it to `compare`, with the
methods to compare. It takes the keys of the command `rmsl-run` as keywords, and gives the same
numbers. Its `Results` print as tables, and `Results.report` writes them to a folder, which
`load_results` reads again.

To use one method alone, make it with `RMSL`, `RKML` or `estimator`, and call `fit` and
`decision_function` as in scikit-learn. `load_model` reads a model that a run has saved, and
`metrics` has the measures. To write a method of your own, subclass `Annotator`. `Loop` is the
labelling loop of `rmsl-tag`.

Examples
--------
>>> import rmsl_cli as rmsl
>>> digits = rmsl.load("digits")
>>> results = rmsl.compare(digits, ["rmsl", "ridge"], n_train=100, seeds=1, store=None)
>>> results.frame[["method", "status"]].to_dict("records")
[{'method': 'rmsl', 'status': 'ok'}, {'method': 'ridge', 'status': 'ok'}]
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rmsl_cli import metrics
    from rmsl_cli.api import compare, estimator, load, load_results
    from rmsl_cli.data.in_memory import from_arrays
    from rmsl_cli.methods.base import Annotator
    from rmsl_cli.methods.fusion import EarlyFusion, LateFusion
    from rmsl_cli.methods.loop.loop import Loop
    from rmsl_cli.methods.model import Model, load_model
    from rmsl_cli.methods.rkml.estimator import RKML
    from rmsl_cli.methods.rmsl.estimator import RMSL
    from rmsl_cli.report.results import Results

__all__ = [
    "RKML",
    "RMSL",
    "Annotator",
    "EarlyFusion",
    "LateFusion",
    "Loop",
    "Model",
    "Results",
    "compare",
    "estimator",
    "from_arrays",
    "load",
    "load_model",
    "load_results",
    "metrics",
]

# NumPy and SciPy each bring an OpenBLAS, and by default the idle one's threads spin on the cores
# that the other needs. This shortens the spin, in those that are not loaded yet.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

# The module that defines each public name.
_HOMES = {
    "Annotator": "rmsl_cli.methods.base",
    "EarlyFusion": "rmsl_cli.methods.fusion",
    "LateFusion": "rmsl_cli.methods.fusion",
    "Loop": "rmsl_cli.methods.loop.loop",
    "Model": "rmsl_cli.methods.model",
    "RKML": "rmsl_cli.methods.rkml.estimator",
    "RMSL": "rmsl_cli.methods.rmsl.estimator",
    "Results": "rmsl_cli.report.results",
    "compare": "rmsl_cli.api",
    "estimator": "rmsl_cli.api",
    "from_arrays": "rmsl_cli.data.in_memory",
    "load": "rmsl_cli.api",
    "load_model": "rmsl_cli.methods.model",
    "load_results": "rmsl_cli.api",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that a command that trains nothing does not wait for scikit-learn.
    if name == "metrics":
        return import_module("rmsl_cli.metrics")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'rmsl_cli' has no attribute {name!r}")
