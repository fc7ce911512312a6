"""The output folder of a run that names none: the same command's own, and never another's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from rmsl_cli.report.files.folder import Folder
from rmsl_cli.utils.written import LISTING, exclusively

# Says which command a folder belongs to. It is listed as a file of the report, so a run that is
# sent to the folder by `out=` removes it as stale.
OWNER = ".rmsl-run"


@contextmanager
def claimed_folder(first_choice: Path, command: str, overwrite: bool) -> Iterator[Path]:
    """The folder of `command`, or else the first free one of NAME, NAME-2, NAME-3 and so on.

    It is claimed before the training, so that two runs at once take two folders. With `overwrite`,
    a command that has no folder yet takes the first choice, whatever is in it.
    """
    with exclusively():
        folder = _own_folder(first_choice, command)
        if folder is None:
            folder = first_choice if overwrite else next(filter(_is_free, _choices(first_choice)))
            Folder(folder, overwrite=True).output.write_text(folder / OWNER, command)
    try:
        yield folder
    finally:
        _release_if_unused(folder)


def _choices(first_choice: Path) -> Iterator[Path]:
    yield first_choice
    for number in count(2):
        yield first_choice.with_name(f"{first_choice.name}-{number}")


def _own_folder(first_choice: Path, command: str) -> Path | None:
    # The numbers may have gaps, where the user has deleted a folder.
    for file in sorted(first_choice.parent.glob(f"*/{OWNER}")):
        is_choice = file.parent.name.rstrip("0123456789") == f"{first_choice.name}-"
        if (file.parent == first_choice or is_choice) and file.read_bytes() == command.encode():
            return file.parent
    return None


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def _release_if_unused(folder: Path) -> None:
    """A run that wrote nothing leaves its folder to the next one."""
    with suppress(OSError):
        if {file.name for file in folder.iterdir()} <= {OWNER, LISTING}:
            (folder / OWNER).unlink()
            (folder / LISTING).unlink()
