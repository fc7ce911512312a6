"""The time and peak memory of a call, and a description of the machine."""

import multiprocessing
import platform
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import scipy
from threadpoolctl import threadpool_info


def _proc_field(file: str, name: str) -> str | None:
    path = Path("/proc", file)
    lines = path.read_text().splitlines() if path.exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith(name)), None)


def hardware_line() -> str:
    """The processor, memory and numerical libraries, for the head of a report."""
    processor = _proc_field("cpuinfo", "model name") or platform.processor()
    threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
    return (
        f"{processor}, {psutil.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB; "
        f"{threads} BLAS threads; Python {platform.python_version()}, NumPy {np.__version__}, "
        f"SciPy {scipy.__version__}"
    )


def peak_gb() -> float:
    """The most memory that this process has held."""
    # Linux carries ru_maxrss over from the parent; VmHWM starts afresh.
    if high_water := _proc_field("self/status", "VmHWM"):
        return int(high_water.split()[0]) * 1024 / 1e9
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


@dataclass(frozen=True)
class Measured:
    """A call's result and time, and the peak memory of the process that ran it."""

    result: Any
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(function: Callable[..., Any], *args: Any) -> Measured:
    """Time a call in this process."""
    start, cpu_start = time.perf_counter(), time.process_time()
    result = function(*args)
    return Measured(result, time.perf_counter() - start, time.process_time() - cpu_start, peak_gb())


def in_child(function: Callable[..., Any], *args: Any) -> Measured:
    """Time a module-level function in a fresh process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, function, *args).result()
