"""The files in a user's folder that a method may depend on."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

# What editors, version control and other tools leave in a folder; no method reads it.
_LITTER = (
    "__pycache__",
    ".git",
    ".hg",
    ".svn",
    ".idea",
    ".vscode",
    ".ipynb_checkpoints",
    ".DS_Store",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    "*~",
    ".#*",
    ".*.sw?",
    ".nfs*",
)


def files_under(folder: Path, enter: Callable[[str], bool] = bool) -> Iterator[Path]:
    """A folder's files, less litter, in the subfolders whose names `enter` accepts."""
    # Links are followed, so a folder may be met again.
    seen = set()
    for root, subfolders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(root))
        subfolders[:] = sorted(
            name
            for name in subfolders
            if enter(name)
            and not _is_litter(Path(root, name))
            and os.path.realpath(Path(root, name)) not in seen
        )
        for name in sorted(names):
            file = Path(root, name)
            if file.is_file() and not _is_litter(file):
                yield file


def is_environment(folder: Path) -> bool:
    """Whether a folder is a virtual environment, or one of conda's."""
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")


def _is_litter(path: Path) -> bool:
    return is_environment(path) or any(fnmatchcase(path.name, pattern) for pattern in _LITTER)
