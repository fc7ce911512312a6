"""Ending on Ctrl-C or SIGTERM, even if the exception is lost on the way.

Python drops an exception that is raised in a finaliser, and h5py runs many.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# The signals that have come since `watching` began.
received: list[int] = []


def check() -> None:
    """Raise KeyboardInterrupt if a signal has come, in case its exception was dropped."""
    if received:
        raise KeyboardInterrupt


def _handle(number: int, _frame: object) -> None:
    received.append(number)
    raise KeyboardInterrupt


@contextmanager
def watching() -> Iterator[None]:
    """A block in which both signals raise KeyboardInterrupt, and are remembered."""
    previous_hook = sys.unraisablehook

    def report_all_but_interrupts(dropped: Any) -> None:
        if not issubclass(dropped.exc_type, KeyboardInterrupt):
            previous_hook(dropped)

    previous_handlers = {}
    # Only the main thread may set a handler. A signal that the parent process ignores stays so.
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                previous_handlers[number] = signal.signal(number, _handle)
    sys.unraisablehook = report_all_but_interrupts
    try:
        yield
    finally:
        sys.unraisablehook = previous_hook
        received.clear()
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
