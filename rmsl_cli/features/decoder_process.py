"""A process that does work on photos for its parent, over a pair of pipes of its own.

The pools of multiprocessing and loky share one pipe among their workers, and wait for ever if a
worker dies while it writes. Here a death ends the pipe, on either side.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from rmsl_cli.features import photos

_MAIN = f"from {__name__} import serve; serve()"


class DecoderProcess:
    """The parent's end. All processes with the same `lock` take turns with huge photos."""

    def __init__(self, lock: Path) -> None:
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN, lock],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            # The terminal's Ctrl-C then reaches the parent alone.
            start_new_session=True,
        )

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of a module's function. It is a ChildProcessError if the process has died."""
        try:
            pickle.dump((function, arguments), self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ChildProcessError from error

    def close(self) -> None:
        """End the process at once."""
        self._process.kill()
        with suppress(BrokenPipeError), self._process:
            pass


def serve() -> None:
    """Answer calls until the parent has gone."""
    photos.huge_photo_lock = FileLock(sys.argv[1])
    # Whatever a library prints must not get among the answers.
    answers = os.dup(1)
    os.dup2(2, 1)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), open(answers, "wb") as parent:
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(function(*arguments), parent, pickle.HIGHEST_PROTOCOL)
            parent.flush()
