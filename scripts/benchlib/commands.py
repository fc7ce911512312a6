"""Timing whole commands of the checkout that is measured."""

import os
import resource
import subprocess
import sys
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# The command reports its own peak: Linux carries a parent's ru_maxrss over to the child.
_MAIN = """
import atexit, pathlib, pkgutil, sys
atexit.register(lambda: pathlib.Path("status").write_text(open("/proc/self/status").read()))
pkgutil.resolve_name(sys.argv.pop(1))()
"""


@dataclass(frozen=True)
class Timed:
    """What a command cost, and the folder that it ran in."""

    seconds: float
    cpu_seconds: float
    peak_gb: float
    stderr: str
    folder: Path

    def results(self) -> pd.DataFrame:
        """The results.csv of the folder's last `rmsl_run`."""
        return pd.read_csv(self.folder / "out/results.csv")

    def mean_map(self) -> float:
        return 100 * self.results()["map"].mean()


def measured_tree() -> Path:
    """The checkout from which `rmsl_cli` is imported."""
    return Path(find_spec("rmsl_cli").origin).parents[1]


def dataset_key(name_or_file: str | Path) -> str:
    """The key that names a dataset to a command that runs in another folder."""
    path = Path(name_or_file)
    return f"dataset='{path.resolve() if path.is_file() else name_or_file}'"


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_command(folder: Path, command: str, words: Sequence[str], one_thread=False) -> Timed:
    """Run rmsl-run, rmsl-data or rmsl-tag in a folder. If it fails, so does the benchmark."""
    project = tomllib.loads((measured_tree() / "pyproject.toml").read_text(encoding="utf-8"))
    folder.mkdir(exist_ok=True)
    start, cpu_start = time.perf_counter(), _cpu_seconds_of_children()
    done = subprocess.run(
        [sys.executable, "-c", _MAIN, project["project"]["scripts"][command], *words],
        cwd=folder,
        env=os.environ | (ONE_THREAD if one_thread else {}),
        capture_output=True,
        text=True,
    )
    seconds, cpu_seconds = time.perf_counter() - start, _cpu_seconds_of_children() - cpu_start
    if done.returncode:
        sys.exit(f"{done.stderr}{command} {' '.join(words)} ended with status {done.returncode}")
    peak_kb = (folder / "status").read_text().partition("VmHWM:")[2].split()[0]
    return Timed(seconds, cpu_seconds, int(peak_kb) * 1024 / 1e9, done.stderr, folder)


def rmsl_run(folder: Path, keys: Sequence[str], one_thread=False) -> Timed:
    """Run rmsl-run in a folder, which keeps its store and its output."""
    return run_command(folder, "rmsl-run", [*keys, "store=store", "out=out"], one_thread)
