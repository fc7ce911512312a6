"""What every worker process does as it starts."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil
from joblib.externals.loky import process_executor


def start_worker(parent: int) -> None:
    """Leave Ctrl-C to the process with this number, and end when that one ends."""
    # Loky takes a worker's growing cache for a leak, and would restart it after every task.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    # Ctrl-C reaches every process of the terminal; the parent ends the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end its workers."""
    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
