"""One cell of a command: write its inputs, run it, and read its scores."""

import os
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from filelock import FileLock

from rmsl_cli.errors import InputError
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.outside.command.arguments import filled
from rmsl_cli.runner.outside.command.data_file import DataFile
from rmsl_cli.runner.outside.command.process import run_program
from rmsl_cli.runner.outside.external import read_given_scores
from rmsl_cli.runner.outside.watched import note_outputs
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.split_file import split_arrays
from rmsl_cli.runner.store.keys import Keys
from rmsl_cli.runner.store.reservation import Reservation
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.archives import write_arrays
from rmsl_cli.utils.arrays import Array

# So much of the end of a log is quoted in the reason for a failure.
_QUOTED_LINES = 3
_QUOTED_BYTES = 400


class Launch:
    """`seconds` is how long the program ran, whether or not it succeeded."""

    def __init__(self, cell: Cell, keys: Keys, store: Store, shared: Shared) -> None:
        self._cell = cell
        self._keys = keys
        self._store = store
        self._shared = shared
        self._params = dict(cell.params)
        self._log = store.log(keys.record)
        self.seconds: float | None = None

    def scores(self) -> Array:
        """The program's checked scores. If it fails, an InputError says how and names its log."""
        cell = self._cell
        reservation = Reservation(self._store.folder)
        with tempfile.TemporaryDirectory(prefix="rmsl-") as scratch:
            split_file, scores_file = Path(scratch, "split.npz"), Path(scratch, "scores.npz")
            write_arrays(split_file, split_arrays(cell, self._shared))
            values = self._params | {
                "data": self._data_file(reservation),
                "split": split_file,
                "scores": scores_file,
                "seed": cell.protocol.seed,
            }
            self._run(filled(self._params["run"], values))
            if not scores_file.is_file():
                raise self._failure("the program ended without writing the file {scores}")
            try:
                given = read_given_scores(scores_file, cell, self._shared.split(cell), "its scores")
            except InputError as error:
                raise InputError(f"{error} Log: {self._log}") from error
        return given.scores

    def _data_file(self, reservation: Reservation) -> Path:
        """The split's data, which the first cell that needs it writes for all others."""
        data = DataFile(self._cell, self._shared)
        path = self._store.archive("data", data.key(self._keys.data, self._keys.code))
        reservation.add([path])
        if not path.is_file():
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.is_file():
                    data.write(path)
                    path.chmod(0o444)
            self._store.prune()
        return path

    def _run(self, arguments: list[str]) -> None:
        folder, timeout = self._cell.code.folder or Path.cwd(), self._params["timeout"]
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("wb", buffering=0) as log:
            log.write(os.fsencode(f"$ {shlex.join(arguments)}\n"))
            start = time.perf_counter()
            try:
                status = run_program(arguments, folder, log, timeout)
            except OSError as error:
                raise InputError(
                    f"cannot start {arguments[0]} in {folder}: {error.strerror}. The first word of "
                    "run must be a program on the PATH, or the path of one."
                ) from error
            except subprocess.TimeoutExpired:
                longer = f"to allow more, set params.{self._cell.method}.timeout"
                raise self._failure(
                    f"the program was stopped after {timeout:g} s; {longer}"
                ) from None
            finally:
                self.seconds = time.perf_counter() - start
                note_outputs(self._cell, self._keys.files, self._store)
        if status < 0:
            raise self._failure(f"the program was ended by a signal ({signal.strsignal(-status)})")
        if status > 0:
            raise self._failure(f"the program exited with status {status}")

    def _failure(self, cause: str) -> InputError:
        with self._log.open("rb") as log:
            log.readline()  # The first line is the command itself.
            log.seek(max(log.tell(), self._log.stat().st_size - _QUOTED_BYTES))
            lines = [line.strip() for line in log.read().decode(errors="replace").splitlines()]
        last_lines = [line for line in lines if line][-_QUOTED_LINES:]
        if last_lines:
            cause += f'. It last printed "{" | ".join(last_lines)}"'
        return InputError(f"{cause}. Log: {self._log}")
