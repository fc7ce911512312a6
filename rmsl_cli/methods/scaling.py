"""View scaling: a step before every method, fitted on training images only."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.errors import unknown_name
from rmsl_cli.methods.view import View

SCALINGS = ("auto", "none", "unit", "l1", "hellinger", "standard")


@dataclass(frozen=True)
class Scaler:
    """A map of each row alone, then a shift and a factor per column."""

    row_map: str = "none"
    shift: Array | float = 0.0
    factor: Array | float = 1.0

    def __call__(self, rows: Array) -> Array:
        """The scaled rows, as float64."""
        return (
            _map_rows(np.asarray(rows, dtype=np.float64), self.row_map) - self.shift
        ) * self.factor


def _map_rows(rows: Array, kind: str) -> Array:
    if kind == "none":
        return rows
    lengths = np.linalg.norm(rows, ord=2 if kind == "unit" else 1, axis=1, keepdims=True)
    rows = rows / np.where(lengths > 0, lengths, 1.0)
    return np.sign(rows) * np.sqrt(np.abs(rows)) if kind == "hellinger" else rows


def fit_scaler(view: View, scaling: str) -> Scaler:
    """The scaler that `scaling` names, fitted to the training rows in `view`."""
    if scaling not in SCALINGS:
        raise unknown_name("scaling", scaling, SCALINGS)
    if scaling not in ("auto", "standard"):
        return Scaler(scaling)
    X = view.matrix()
    if scaling == "auto" and X.min() >= 0:
        return Scaler("hellinger")
    deviation = X.std(axis=0)
    return Scaler("none", X.mean(axis=0), 1 / np.where(deviation > 0, deviation, 1.0))
