"""Where jobs run on one machine: in this process, or shared among worker processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cache
from itertools import groupby

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from rmsl_cli.errors import warn
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.store import Store
from rmsl_cli.runner.worker import Document, Job, Worker

OnDone = Callable[[str], None]

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# With several tasks each, the workers finish at about the same time.
_TASKS_PER_WORKER = 4
_WORKERS_PER_CORE = 4


class Engine:
    """Runs jobs in this process. The other engines run them elsewhere.

    `splits_at_once` is how many splits' searches it takes to keep the engine busy.
    """

    splits_at_once = 1

    def run(
        self, jobs: Sequence[Job], store: Store, shared: Shared, on_done: OnDone
    ) -> dict[str, Document]:
        """The records that came back, by key. Each key is also reported once it is done."""
        return Worker(store, shared, on_done).run(jobs)

    def close(self) -> None:
        """End whatever is still running."""


@cache
def _shared() -> Shared:
    return Shared()


def run_task(jobs: Sequence[Job], store: Store) -> dict[str, Document]:
    """What another process does with its share. It keeps its caches for the next one."""
    return Worker(store, _shared(), lambda key: None).run(jobs)


def _start_worker(parent: int) -> None:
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


def _halves(task: list[Job]) -> list[list[Job]]:
    """Cut near the middle, between two methods or view sets if there are several."""
    kinds = [(job.cell.views, job.cell.method) for job in task]
    borders = [i for i in range(1, len(task)) if kinds[i] != kinds[i - 1]]
    cut = min(borders or [len(task) // 2], key=lambda i: abs(2 * i - len(task)))
    return [task[:cut], task[cut:]]


def make_tasks(jobs: Sequence[Job], at_least: int) -> list[list[Job]]:
    """Group the jobs by their split, the largest group first, so that each shares its views.

    The largest groups are then halved until there are `at_least` tasks.
    """
    splits = groupby(jobs, lambda job: (job.cell.source, job.cell.protocol))
    tasks = [list(run) for _, run in splits]
    tasks.sort(key=len, reverse=True)
    while len(tasks) < at_least and len(tasks[0]) > 1:
        largest, *others = tasks
        tasks = sorted(others + _halves(largest), key=len, reverse=True)
    return tasks


class ProcessPool(Engine):
    """Up to `workers` processes, which divide the cores between them."""

    def __init__(self, workers: int) -> None:
        self.workers = self.splits_at_once = workers
        self._pool: ProcessPoolExecutor | None = None
        self._size = 0

    def run(
        self, jobs: Sequence[Job], store: Store, shared: Shared, on_done: OnDone
    ) -> dict[str, Document]:
        documents: dict[str, Document] = {}
        # A dead worker takes the pool with it. The second try outlives a passing cause; after
        # that, cells go one at a time, so that one that kills its worker fails alone.
        for _ in range(2):
            left = [job for job in jobs if job.keys.record not in documents]
            if left:
                tasks = make_tasks(left, _TASKS_PER_WORKER * self.workers)
                documents |= self._attempt(tasks, store, on_done)
        for job in jobs:
            if job.keys.record not in documents:
                documents |= self._attempt([[job]], store, on_done)
        return documents

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        self._pool = None
        self._size = 0

    def _pool_for(self, n_tasks: int) -> ProcessPoolExecutor:
        size = min(self.workers, n_tasks)
        if self._pool is None or size > self._size:
            self.close()
            threads = dict.fromkeys(_THREAD_VARIABLES, str(max(1, cpu_count() // size)))
            self._pool = ProcessPoolExecutor(
                size, initializer=_start_worker, initargs=(os.getpid(),), env=threads
            )
            self._size = size
        return self._pool

    def _attempt(
        self, tasks: list[list[Job]], store: Store, on_done: OnDone
    ) -> dict[str, Document]:
        pool = self._pool_for(len(tasks))
        documents: dict[str, Document] = {}
        try:
            running: dict[Future, list[str]] = {
                pool.submit(run_task, task, store): [job.keys.record for job in task]
                for task in tasks
            }
            while running:
                for future in wait(running, timeout=1).done:
                    documents |= future.result()
                    for key in running.pop(future):
                        on_done(key)
                # A task returns only at its end, so its progress is read from the store.
                for future, keys in running.items():
                    while future.running() and keys and store.path(keys[0]).exists():
                        on_done(keys.pop(0))
        except BrokenExecutor:
            self.close()
        return documents


def local_engine(jobs: int) -> Engine:
    """The engine for `jobs` processes on this machine."""
    most = _WORKERS_PER_CORE * cpu_count()
    if jobs > most:
        warn(f"jobs={jobs} is more than {cpu_count()} cores can use; at most {most} run")
        jobs = most
    return ProcessPool(jobs) if jobs > 1 else Engine()
