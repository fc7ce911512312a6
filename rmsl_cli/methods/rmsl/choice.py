"""Which solver suits a problem's size, and whether it fits in memory."""

import numpy as np

from rmsl_cli.errors import InputError, NotApplicable
from rmsl_cli.numerics import memory
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import BLOCK_BYTES

# The primal solver holds more feature values than this in single precision.
MAX_DOUBLE_VALUES = 2**27
# Past this ratio of a squared row length to gamma, the rounding in a singular Gram matrix
# competes with the ridge.
MAX_GRAM_RATIO = 1e10


def feature_type(n: int, widths: list[int]) -> type:
    """The precision in which the primal solver holds the features."""
    return np.float64 if n * sum(widths) <= MAX_DOUBLE_VALUES else np.float32


def memory_needed(solver: str, shape: tuple[int, ...], m: int, widths: list[int]) -> float:
    """An estimate of a solver's peak bytes, for n x c labels and m views."""
    n, c = shape
    width = sum(widths)
    # One gap for each view, and one for each pair of views.
    n_gaps = m * (m + 1) // 2
    if solver == "primal":
        feature_bytes = np.dtype(feature_type(n, widths)).itemsize * n * width
        block_bytes = 2 * min(8 * n * width, 4 * BLOCK_BYTES)
        n_score_matrices = 14 * m + 3 * n_gaps
        return feature_bytes + block_bytes + 8.0 * (2.5 * width**2 + n_score_matrices * n * c)
    n_square_matrices = m + 2 if solver == "paper" else 3 * m + 4
    n_score_matrices = 22 * m + 3 * n_gaps
    return 8.0 * (n * width + n_square_matrices * n**2 + n_score_matrices * n * c)


def _drowns_ridge(view: View, gamma: float) -> bool:
    """Whether the view's Gram matrix is huge beside gamma, and plainly singular."""
    if view.sq_norms().max() <= MAX_GRAM_RATIO * gamma:
        return False
    n, d = view.shape
    if d < n:
        return True
    distinct_rows = {row.tobytes() for row in view.matrix()}
    return len(distinct_rows) < n


def choose_solver(
    asked: str, shape: tuple[int, ...], m: int, linear: list[View], gamma: float
) -> str:
    """The solver for these `linear` views, or for kernels if there are none.

    Declines a problem that does not fit in memory or in double precision.
    """
    n = shape[0]
    widths = [view.shape[1] for view in linear]
    if not linear and asked == "primal":
        raise InputError("solver=primal needs linear features; with a kernel use auto or dual.")
    # In order of preference.
    if asked != "auto":
        options = [asked]
    elif not linear:
        options = ["dual"]
    elif sum(widths) < n:
        options = ["primal", "dual"]
    else:
        options = ["dual", "primal"]
    needs = {solver: memory_needed(solver, shape, m, widths) for solver in options}
    advice = "lower n_train or use fewer views"
    if asked != "auto":
        advice += ", or set solver=auto"
    memory.require_memory(min(needs.values()), f"RMSL with solver={asked} on {n:,} images", advice)
    for solver in options:
        if needs[solver] > memory.usable_memory():
            continue
        if solver == "dual" and any(_drowns_ridge(view, gamma) for view in linear):
            continue
        return solver
    raise NotApplicable(
        f"gamma={gamma:g} is too small beside these features for the dual solver; scale the "
        "views, raise gamma, or set solver=primal"
    )
