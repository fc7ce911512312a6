"""Which solver suits a problem's size, and whether it fits in memory."""

import numpy as np

from rmsl_cli.arrays import BLOCK_BYTES
from rmsl_cli.errors import InputError
from rmsl_cli.methods import memory

# The primal solver holds more feature values than this in single precision.
MAX_DOUBLE_VALUES = 2**27


def feature_type(n: int, widths: list[int]) -> type:
    """The precision in which the primal solver holds the features."""
    return np.float64 if n * sum(widths) <= MAX_DOUBLE_VALUES else np.float32


def memory_needed(solver: str, shape: tuple[int, ...], m: int, widths: list[int]) -> float:
    """An estimate of a solver's peak bytes, for n x c labels and m views."""
    (n, c), width = shape, sum(widths)
    gaps = m * (m + 1) // 2
    if solver == "primal":
        features = np.dtype(feature_type(n, widths)).itemsize * n * width
        blocks = 2 * min(8 * n * width, 4 * BLOCK_BYTES)
        return features + blocks + 8.0 * (2.5 * width**2 + (14 * m + 3 * gaps) * n * c)
    squares = m + 2 if solver == "paper" else 3 * m + 4
    return 8.0 * (n * width + squares * n**2 + (22 * m + 3 * gaps) * n * c)


def choose_solver(asked: str, shape: tuple[int, ...], m: int, widths: list[int]) -> str:
    """The solver to run; kernels have no `widths`. Declines a problem that cannot fit."""
    if not widths and asked == "primal":
        raise InputError("solver=primal needs linear features; with a kernel use auto or dual.")
    options = [asked]
    if asked == "auto" and not widths:
        options = ["dual"]
    elif asked == "auto":
        options = ["primal", "dual"] if sum(widths) < shape[0] else ["dual", "primal"]
    needs = {solver: memory_needed(solver, shape, m, widths) for solver in options}
    memory.require_memory(
        min(needs.values()),
        f"RMSL with solver={asked} on {shape[0]:,} images",
        "lower n_train or use fewer views" + ("" if asked == "auto" else ", or set solver=auto"),
    )
    return next(solver for solver in options if needs[solver] <= memory.usable_memory())
