"""The entry points of the installed commands.

Importing NumPy and the other libraries takes a while. Each entry point first makes sure that
Ctrl-C during that time ends the command cleanly, and only then imports it.
"""

import atexit
import gc
import os
import signal
from importlib import import_module

from rmsl_cli.cli.loading import loading_libraries


def _leave(number: int, _frame: object) -> None:
    # Nothing is open yet, and an exception inside an import can turn into any other.
    os.write(2, b"interrupted\n")
    os._exit(128 + number)


def _start(name: str) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _leave)
    # The system takes the memory back at once, where Python would search it for garbage.
    atexit.register(gc.freeze)
    with loading_libraries():
        command = import_module(f"rmsl_cli.cli.{name}")
    command.main()


def run() -> None:
    """`rmsl-run`."""
    _start("run")


def data() -> None:
    """`rmsl-data`."""
    _start("data")


def tag() -> None:
    """`rmsl-tag`."""
    _start("tag")
