"""The limits on what a command takes in. docs/reference/limits.md lists them."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from rmsl_cli.errors import InputError

# The rest is left to the system and to cached results.
USABLE_SHARE = 0.8
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# Reading the system's limits takes a moment, and nothing this small can reach them.
_ALWAYS_FITS = 64 * 2**20


@dataclass(frozen=True)
class Limit:
    """The most there may be of something, and what to do about more."""

    most: int
    what: str
    fix: str

    def check(self, count: float, where: object) -> None:
        """Refuse a count above the limit."""
        if count > self.most:
            raise self.error(where)

    def error(self, where: object) -> InputError:
        """The refusal."""
        return InputError(f"{where}: more than the limit of {self.most:,} {self.what}. {self.fix}")


_SEVERAL_RUNS = "Split the work into several runs."
SEEDS = Limit(10_000, "seeds", "Use fewer.")
SWEEP_POINTS = Limit(10_000, "points in a sweep", _SEVERAL_RUNS)
CANDIDATES = Limit(10_000, "candidates in a search", "Shorten its grid, or set tune.budget.")
CELLS = Limit(200_000, "cells in a run", _SEVERAL_RUNS)
CONFIG_VALUES = Limit(200_000, "values in a config", "Shorten it; each use of an alias counts.")
NESTING = Limit(32, "levels of nesting", "Flatten it.")
ARCHIVE_NESTING = Limit(4, "levels of archives in archives", "Unpack it first.")
CLASSES = Limit(100_000, "classes", "Check that these are labels, and keep the frequent ones.")
COLUMNS = Limit(20_000_000, "columns in a view", "Check its orientation, or reduce it first.")
PIXELS = Limit(400_000_000, "pixels in a photo", "Shrink it.")
# Deflate cannot do better than 1,032 to 1.
EXPANSION = Limit(
    2000, "bytes declared for each byte stored", "Most of it was never written; make it again."
)


def usable_memory() -> float:
    """The bytes that one step may plan for: of the machine's, or a container's or job's limit."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits(), *_process_limits()]
    return USABLE_SHARE * min(limits)


def _cgroup_limits() -> list[int]:
    """On Linux, the memory limits of this process's control groups and of those above them."""
    if not _MEMBERSHIP.exists():
        return []
    limits = []
    for line in _MEMBERSHIP.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        # Version 2 names no controller; version 1 has a tree for each.
        if not controllers:
            file_name = "memory.max"
        elif "memory" in controllers.split(","):
            file_name = "memory.limit_in_bytes"
        else:
            continue
        group = Path(path.removeprefix("/"))
        for folder in (group, *group.parents):
            file = _CGROUPS / controllers / folder / file_name
            limit = file.read_text().strip() if file.exists() else ""
            if limit.isdigit():
                limits.append(int(limit))
    return limits


def _process_limits() -> list[int]:
    """The limits that ulimit -v and ulimit -d set."""
    if sys.platform == "win32":
        return []
    import resource

    limits = map(resource.getrlimit, (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return [soft for soft, _hard in limits if soft > 0]


def check_memory(n_bytes: float, what: object, fix: str = "Use a part of it") -> None:
    """Refuse what would not fit in memory."""
    if n_bytes <= _ALWAYS_FITS:
        return
    usable = usable_memory()
    if n_bytes > usable:
        raise InputError(
            f"{what} needs about {n_bytes / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB "
            f"can be used here. {fix}, or use a larger machine."
        )


def check_disk(n_bytes: float, what: object, folder: Path) -> None:
    """Refuse what would not fit on the disk of a folder, which need not exist yet."""
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    free = shutil.disk_usage(existing).free
    if n_bytes > free:
        raise InputError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB and the disk of {folder} has "
            f"{free / 1e9:,.1f} GB free. Make room, or write to another disk."
        )


def check_labels(n_images: int, n_classes: int, where: object, itemsize: int = 1) -> None:
    """Refuse labels that could not be held, and copied once."""
    CLASSES.check(n_classes, where)
    what = f"{where}, with {n_images:,} images x {n_classes:,} classes,"
    check_memory(2 * n_images * (n_classes * itemsize + 16), what)
