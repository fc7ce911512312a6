"""Waiting, with a word on why: for a server that is busy, or for another command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import sleep

from filelock import FileLock, Timeout
from tqdm import tqdm

from rmsl_cli.errors import warn


def pause(seconds: float, cause: str) -> None:
    """Wait before an address is asked again."""
    tqdm.write(f"{cause}; asking again in {seconds:.0f} s", file=sys.stderr)
    sleep(seconds)


@contextmanager
def sole_writer_of(path: Path) -> Iterator[None]:
    """Wait until no other command is making a file, and keep others waiting meanwhile.

    The system ends the lock with its process, so a command that was killed blocks no later one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tqdm.write(f"another command is making {path}; waiting for it", file=sys.stderr)
        lock.acquire()
    except NotImplementedError:
        warn(f"the disk of {path} has no locks. Do not start a second command that makes it.")
    try:
        yield
    finally:
        lock.release()
