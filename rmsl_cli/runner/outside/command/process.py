"""Running a program so that nothing of it outlives its cell."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

# How long a program has to tidy up after SIGTERM, before it is killed.
_GRACE_SECONDS = 2


def run_program(arguments: list[str], folder: Path, log: IO[bytes], timeout: float) -> int:
    """Run a program with no shell and no input, and return its exit status.

    Raises subprocess.TimeoutExpired if it takes longer than `timeout` seconds.
    """
    with _process_group() as group:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            process_group=group,
        )
        try:
            return process.wait(timeout)
        finally:
            if process.poll() is None:
                _end_with_descendants(process.pid)
                process.wait()


@contextmanager
def _process_group() -> Iterator[int | None]:
    """A process group that is killed when the block ends, or when this process dies.

    Its leader waits for the end of a pipe that only this process holds open. The system closes
    that pipe even if this process is killed and can do nothing itself.
    """
    if os.name != "posix":
        yield None
        return
    leader = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
    with subprocess.Popen(leader, stdin=subprocess.PIPE, process_group=0) as watchdog:
        yield watchdog.pid


def _end_with_descendants(pid: int) -> None:
    """This also reaches children that have left the process group, as torchrun's workers do."""
    with suppress(psutil.NoSuchProcess):
        program = psutil.Process(pid)
        family = [program, *program.children(recursive=True)]
        try:
            for process in family:
                with suppress(psutil.Error):
                    process.terminate()
            psutil.wait_procs(family, _GRACE_SECONDS)
        finally:
            for process in family:
                with suppress(psutil.Error):
                    process.kill()
