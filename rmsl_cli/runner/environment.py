"""The software and the machine behind a result."""

import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from joblib import cpu_count
from threadpoolctl import threadpool_info


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


@cache
def environment() -> dict[str, Any]:
    """Versions, platform and threads of this process."""
    packages = ("rmsl", "numpy", "scipy", "scikit-learn", "h5py")
    threads = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {
        **{package: _version(package) for package in packages},
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "cores": cpu_count(),
        "blas_threads": max(threads, default=1),
    }
