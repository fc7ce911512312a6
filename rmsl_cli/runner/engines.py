"""Where jobs run on one machine: in this process, or shared among worker processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cache
from itertools import groupby

import psutil
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.store import Store
from rmsl_cli.runner.worker import Document, Job, Worker

OnDone = Callable[[str], None]

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# With several tasks each, the workers finish at about the same time.
_TASKS_PER_WORKER = 4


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

    def for_timing(self) -> "Engine":
        """The engine for a run whose times will be compared."""
        return self

    def close(self) -> None:
        """End whatever is still running."""


def threads_set_by_user() -> int | None:
    """The lowest limit on threads in the environment, if there is one."""
    # OpenMP takes a list, with a number for each level of nesting.
    values = [os.environ.get(name, "").partition(",")[0].strip() for name in THREAD_VARIABLES]
    return min((int(value) for value in values if value.isdecimal() and int(value)), default=None)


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


def _data_of(task: list[Job]) -> tuple:
    """The split and views that a task begins with. All its jobs have that split."""
    cell = task[0].cell
    return cell.source, cell.protocol, cell.views


class _Process:
    """One worker process, and the splits and views that it has had in its cache."""

    def __init__(self, threads: int) -> None:
        self.seen: set[tuple] = set()
        limits = dict.fromkeys(THREAD_VARIABLES, str(threads))
        self.executor = ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(os.getpid(),), env=limits
        )

    def take(self, tasks: list[list[Job]], others: Sequence["_Process"]) -> list[Job]:
        """Remove a task from the list: on data that it knows, or else on data that none knows."""

        def reluctance(task: list[Job]) -> tuple[bool, bool]:
            data = _data_of(task)
            return data not in self.seen, any(data in other.seen for other in others)

        task = tasks.pop(min(range(len(tasks)), key=lambda place: reluctance(tasks[place])))
        self.seen.add(_data_of(task))
        return task


class ProcessPool(Engine):
    """Up to `workers` processes, which divide `cores` between them."""

    def __init__(self, workers: int, cores: int) -> None:
        self.workers = self.splits_at_once = workers
        self._cores = cores
        self._processes: list[_Process] = []

    def run(
        self, jobs: Sequence[Job], store: Store, shared: Shared, on_done: OnDone
    ) -> dict[str, Document]:
        documents: dict[str, Document] = {}
        # A dead worker ends the attempt. The second try outlives a passing cause; after that,
        # cells go one at a time, so that one that kills its worker fails alone.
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
        while self._processes:
            self._processes.pop().executor.shutdown(kill_workers=True)

    def _processes_for(self, n_tasks: int) -> list[_Process]:
        size = min(self.workers, n_tasks)
        if size > len(self._processes):
            self.close()
            threads = max(1, min(self._cores // size, threads_set_by_user() or self._cores))
            for _ in range(size):
                self._processes.append(_Process(threads))
        return self._processes

    def _attempt(
        self, tasks: list[list[Job]], store: Store, on_done: OnDone
    ) -> dict[str, Document]:
        processes = self._processes_for(len(tasks))
        documents: dict[str, Document] = {}
        running: dict[Future, tuple[_Process, list[str]]] = {}
        try:
            while tasks or running:
                busy = [process for process, _ in running.values()]
                idle = [process for process in processes if process not in busy]
                while tasks and idle:
                    # Those that know a waiting task's data choose first.
                    waiting_data = set(map(_data_of, tasks))
                    process = min(idle, key=lambda each: not each.seen & waiting_data)
                    idle.remove(process)
                    task = process.take(tasks, [each for each in processes if each is not process])
                    future = process.executor.submit(run_task, task, store)
                    running[future] = process, [job.keys.record for job in task]
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    documents |= future.result()
                    _, keys = running.pop(future)
                    for key in keys:
                        on_done(key)
                # A task returns only at its end, so its progress is read from the store.
                for _, keys in running.values():
                    while keys and store.path(keys[0]).exists():
                        on_done(keys.pop(0))
        except BrokenExecutor:
            self.close()
        return documents
