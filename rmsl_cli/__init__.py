"""Image annotation with few labels: RMSL, RKML and their baselines."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rmsl_cli import metrics
    from rmsl_cli.methods.base import Annotator
    from rmsl_cli.methods.rkml.estimator import RKML
    from rmsl_cli.methods.rmsl.estimator import RMSL

__all__ = ["RKML", "RMSL", "Annotator", "metrics"]

# NumPy and SciPy each bring an OpenBLAS, and by default the idle one's threads spin on the cores
# that the other needs. This shortens the spin, in those that are not loaded yet.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

_HOMES = {
    "Annotator": "rmsl_cli.methods.base",
    "RKML": "rmsl_cli.methods.rkml.estimator",
    "RMSL": "rmsl_cli.methods.rmsl.estimator",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that a command that trains nothing does not wait for scikit-learn.
    if name == "metrics":
        return import_module("rmsl_cli.metrics")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'rmsl_cli' has no attribute {name!r}")
