"""View scaling: a step before every method, fitted on training images only."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np

from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import SMALL_CACHED_BYTES, Array, row_blocks

SCALINGS = ("auto", "none", "unit", "l1", "hellinger", "standard")

SAMPLE_ROWS = 1000
# From this width on, a view is taken for an embedding or a bag of words, not a table.
WIDE = 384
# Between these sizes, a value's square is well within double precision.
TINY = 1e-100
HUGE = 1e100
# Below this size, the usual penalties leave a linear model's scores tied.
FAINT = 1e-6
# The inverse of a smaller deviation could overflow.
_SMALLEST = 1e-300


@dataclass(frozen=True)
class Scaler:
    """A fitted scaling of one view: (row_map(x) - shift) * factor.

    Parameters
    ----------
    row_map : {"none", "unit", "l1", "hellinger"}, default="none"
        What is done to each row on its own. "unit" and "l1" give it a length of 1 in that norm, and
        "hellinger" takes signed square roots after "l1".
    shift : float or array of shape (n_columns,), default=0.0
        Subtracted from each column.
    factor : float or array of shape (n_columns,), default=1.0
        Multiplies each column.
    name : str, default=""
        The scaling that this stands for. For `scaling=auto`, it is the one that was chosen.
    """

    row_map: str = "none"
    shift: Array | float = 0.0
    factor: Array | float = 1.0
    name: str = ""

    def __call__(self, rows: Array) -> Array:
        """The scaled rows, as a new float64 array."""
        scaled = np.empty(np.shape(rows))
        given, written = np.atleast_2d(rows, scaled)
        shifts, stretches = np.any(self.shift), np.any(self.factor != 1)
        for block in row_blocks(len(given), given.shape[1], SMALL_CACHED_BYTES):
            part = written[block]
            part[:] = given[block]
            if self.row_map != "none":
                _map_rows(part, self.row_map)
            if shifts:
                part -= self.shift
            if stretches:
                part *= self.factor
        return scaled


@np.errstate(over="ignore")
def _lengths(rows: Array) -> Array:
    """Each row's Euclidean length, even where its squares would underflow or overflow."""
    lengths = np.sqrt(squared_lengths(rows))
    doubtful = np.flatnonzero((lengths < TINY) | (lengths > HUGE))
    if len(doubtful):
        extreme = doubtful[np.asarray(rows.any(axis=1))[doubtful]]
        lengths[extreme] = np.hypot.reduce(rows[extreme], axis=1, initial=0.0)
    return lengths


def check_magnitude(view: View, where: str) -> None:
    """Refuse unscaled features whose squares would be lost, and warn of very small ones."""
    rows = _sample(view)
    largest = max(rows.max(), -rows.min())
    fix = "Scale it first; in a run, scaling=auto does."
    if largest > HUGE or 0 < largest < TINY:
        raise InputError(
            f"{where} has values of about {largest:.0e}, whose products are beyond double "
            f"precision. {fix}"
        )
    if 0 < largest < FAINT:
        warn(f"{where} has values of only about {largest:.0e}, which a penalty can drown. {fix}")


def _sample(view: View) -> Array:
    """At most `SAMPLE_ROWS` evenly spaced rows."""
    step = math.ceil(len(view) / SAMPLE_ROWS)
    return view.rows(slice(None, None, step))


def _map_rows(rows: Array, kind: str) -> None:
    """Apply a `Scaler`'s row map, in place. A row of zeros stays as it is."""
    if kind == "unit":
        lengths = _lengths(rows)
        rows /= np.where(lengths > 0, lengths, 1.0)[:, None]
        return
    signed = rows.min(initial=0.0) < 0
    lengths = (np.abs(rows) if signed else rows).sum(axis=1)
    rows /= np.where(lengths > 0, lengths, 1.0)[:, None]
    if kind != "hellinger":
        return
    if signed:
        np.copysign(np.sqrt(np.abs(rows)), rows, out=rows)
    else:
        np.sqrt(rows, out=rows)


def fit_scaler(view: View, scaling: str, where: str = "the view") -> Scaler:
    """The scaler that `scaling` names, fitted to the training rows in `view`.

    `auto` picks a scaling to suit the view, then brings its total variance to 1. It never
    turns a non-negative view negative.
    """
    if scaling not in SCALINGS:
        raise unknown_name("scaling", scaling, SCALINGS)
    if scaling == "none":
        check_magnitude(view, where)
    if scaling not in ("auto", "standard"):
        return Scaler(scaling, name=scaling)
    kind = suitable_scaling(view) if scaling == "auto" else scaling
    row_map = "none" if kind == "standard" else kind
    mean, deviation, signed = _column_moments(view, Scaler(row_map))
    if 0 < deviation.max() <= _SMALLEST:
        raise InputError(
            f"{where} varies by only {deviation.max():.0e}, which double precision cannot scale "
            "up. Multiply it by a constant."
        )
    factor: Array | float = 1.0
    if kind == "standard":
        factor = np.divide(1.0, deviation, out=np.zeros(len(mean)), where=deviation > _SMALLEST)
    if scaling == "standard":
        return Scaler(row_map, mean, factor, kind)
    total = float(np.hypot.reduce(deviation * factor)) or 1.0
    return Scaler(row_map, mean if signed else 0.0, factor / total, kind)


def suitable_scaling(view: View) -> str:
    """What `auto` does to a view before the common factor, judged from evenly spaced rows."""
    X = _sample(view)
    if not X.any():
        return "none"
    if X.min() >= 0 and _looks_like_counts(X):
        return "hellinger"
    if _has_mixed_units(X):
        return "standard"
    return "unit" if X.shape[1] >= WIDE else "none"


def _looks_like_counts(X: Array) -> bool:
    """Histograms, word counts and rectified activations, whose few large entries mislead."""
    if X.shape[1] >= WIDE:
        return True
    # Normalising the rows of a narrow table would discard much of what it says.
    if X.shape[1] < 10:
        return False
    present = X[X > 0]
    totals = X.sum(axis=1)
    equal_totals = np.mean(np.abs(totals - np.median(totals)) <= 1e-3 * totals) > 0.75
    mostly_zero = present.size < 0.4 * X.size
    heavy_tailed_integers = not np.any(present % 1) and (present / present.mean()).std() > 1
    return bool(equal_totals or mostly_zero or heavy_tailed_integers)


def _has_mixed_units(X: Array) -> bool:
    """Whether the columns' typical values differ by more than one unit would explain."""
    varies = np.ptp(X, axis=0) > 0
    if np.count_nonzero(varies) < 2:
        return False
    blocks = row_blocks(len(X), X.shape[1], SMALL_CACHED_BYTES)
    sums = reduce(np.add, (np.abs(X[block]).sum(axis=0) for block in blocks))
    sizes = sums[varies] / np.count_nonzero(X, axis=0)[varies]
    # Principal components shrink from first to last, and their sizes carry meaning.
    falling = np.corrcoef(np.argsort(-sizes), np.arange(len(sizes)))[0, 1] > 0.9
    if falling and len(sizes) >= 20:
        return False
    small, large = np.quantile(sizes, [0.05, 0.95], method="nearest")
    return bool(large > 20 * small)


def _column_moments(view: View, scaler: Scaler) -> tuple[Array, Array, bool]:
    """The mean and deviation of the scaled columns, and whether any value is negative."""
    # Sums are taken about the first row: a constant column then has a deviation of exactly 0.
    origin = scaler(view.rows(slice(1)))[0]
    sums = np.zeros(len(origin))
    lengths = np.zeros(len(origin))
    signed = False
    for _, block in view.blocks(block_bytes=8 * SMALL_CACHED_BYTES):
        rows = scaler(block)
        signed = signed or bool(rows.min() < 0)
        rows -= origin
        sums += rows.sum(axis=0)
        lengths = np.hypot(lengths, _lengths(rows.T))
    offset = np.abs(sums) / len(view)
    root_mean_square = lengths / len(view) ** 0.5
    # deviation^2 = rms^2 - offset^2, in factors, since the squares themselves could overflow.
    below = np.maximum(root_mean_square - offset, 0)
    above = root_mean_square + offset
    return origin + sums / len(view), np.sqrt(below) * np.sqrt(above), signed
