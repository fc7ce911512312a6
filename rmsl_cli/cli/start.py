"""The entry points of the installed commands.

Importing NumPy and the other libraries takes a while. Each entry point first makes sure that
Ctrl-C during that time ends the command cleanly, and only then imports it.
"""

import os
import signal
from importlib import import_module


def _leave(number: int, _frame: object) -> None:
    # Nothing is open yet, and an exception inside an import can turn into any other.
    os.write(2, b"interrupted\n")
    os._exit(128 + number)


def _start(name: str) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _leave)
    import_module(f"rmsl_cli.cli.{name}").main()


def run() -> None:
    """`rmsl-run`."""
    _start("run")


def data() -> None:
    """`rmsl-data`."""
    _start("data")


def tag() -> None:
    """`rmsl-tag`."""
    _start("tag")
