"""The files in a user's folder that a method may depend on."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from rmsl_cli.utils.written import LISTING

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
    "pyvenv.cfg",
)

# Files that hold passwords and keys.
_PRIVATE = (".env", ".env.*", "*.env", ".envrc", ".netrc", ".ssh", ".aws", "*.pem", "id_rsa*")
# The parts of an environment, for one that was made in the method's own folder.
_INSTALLED = ("bin", "Scripts", "lib", "Lib", "lib64", "include", "Include", "share", "conda-meta")
CODE_SUFFIXES = {
    *(".py", ".r", ".m", ".jl", ".lua", ".pl", ".rb", ".js", ".mjs", ".ts"),
    *(".sh", ".bash", ".zsh", ".bat", ".ps1"),
    *(".c", ".cc", ".cpp", ".cu", ".h"),
}
# A folder with more is not watched file by file.
MOST_FILES = 200_000


def files_under(
    folder: Path, enter: Callable[[str], bool] = bool, with_private: bool = False
) -> Iterator[Path]:
    """A folder's files, less litter, in the subfolders whose names `enter` accepts."""

    def is_wanted(path: Path) -> bool:
        return not _is_litter(path) and (with_private or not is_private(path))

    # Links are followed, so a folder may be met again.
    seen = set()
    for root, subfolders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(root))
        subfolders[:] = sorted(
            name
            for name in subfolders
            if enter(name)
            and is_wanted(Path(root, name))
            and not _is_report(Path(root, name))
            and not (name in _INSTALLED and _is_environment(Path(root)))
            and os.path.realpath(Path(root, name)) not in seen
        )
        for name in sorted(names):
            file = Path(root, name)
            if file.is_file() and is_wanted(file):
                yield file


def is_code(file: Path) -> bool:
    """Whether a file is source code or a script, by its suffix or its first line."""
    if file.suffix or not os.access(file, os.R_OK):
        return file.suffix.lower() in CODE_SUFFIXES
    with file.open("rb") as stream:
        return file.name == "Makefile" or stream.read(2) == b"#!"


def is_private(path: Path) -> bool:
    """Whether a name is one that passwords and keys are kept under."""
    return any(fnmatchcase(path.name, pattern) for pattern in _PRIVATE)


def is_installed(path: Path) -> bool:
    """Whether a path is a part of an environment, such as its interpreter."""
    if path.suffix.lower() in CODE_SUFFIXES:
        return False
    if path.name in (*_INSTALLED, "python.exe"):
        return _is_environment(path.parent)
    return path.parent.name in _INSTALLED and _is_environment(path.parent.parent)


def _is_environment(folder: Path) -> bool:
    """Whether a folder is a virtual environment, or one of conda's."""
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")


def _is_report(folder: Path) -> bool:
    return os.path.exists(folder / LISTING) and os.path.exists(folder / "results.json")


def _is_litter(path: Path) -> bool:
    return _is_environment(path) or any(fnmatchcase(path.name, pattern) for pattern in _LITTER)
