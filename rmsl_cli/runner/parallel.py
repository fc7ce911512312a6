"""Sharing cells among worker processes on one machine."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from itertools import groupby

from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor, process_executor

from rmsl_cli.runner.store import Store
from rmsl_cli.runner.worker import Job, Outcome, run_jobs

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_TASKS_PER_WORKER = 4


def _keep_caches() -> None:
    """Loky takes a worker's growing cache for a leak, and would restart it after every task."""
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize


def _halves(task: list[Job]) -> list[list[Job]]:
    """Cut near the middle, between two methods or view sets if there are several."""
    kinds = [(cell.views, cell.method) for _, cell in task]
    borders = [i for i in range(1, len(task)) if kinds[i] != kinds[i - 1]]
    cut = min(borders or [len(task) // 2], key=lambda i: abs(2 * i - len(task)))
    return [task[:cut], task[cut:]]


def make_tasks(jobs: Sequence[Job], at_least: int) -> list[list[Job]]:
    """Runs of cells on one split, largest first; cut further until there are enough."""
    tasks = [list(run) for _, run in groupby(jobs, lambda job: (job[1].source, job[1].protocol))]
    tasks.sort(key=len, reverse=True)
    while len(tasks) < at_least and len(tasks[0]) > 1:
        tasks = sorted(tasks[1:] + _halves(tasks[0]), key=len, reverse=True)
    return tasks


class ProcessPool:
    """An engine with `workers` processes that divide the cores between them."""

    def __init__(self, workers: int) -> None:
        self.workers = workers

    def __call__(
        self, jobs: Sequence[Job], store: Store, on_done: Callable[[str], None]
    ) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        # A dead worker takes the pool with it. The second try outlives a passing cause; after
        # that, cells go one at a time, so that one that kills its worker fails alone.
        for _ in range(2):
            if left := [job for job in jobs if job[0] not in outcomes]:
                tasks = make_tasks(left, _TASKS_PER_WORKER * self.workers)
                outcomes |= self._attempt(tasks, store, on_done)
        for job in jobs:
            if job[0] not in outcomes:
                outcomes |= self._attempt([[job]], store, on_done)
        return outcomes

    def _attempt(
        self, tasks: list[list[Job]], store: Store, on_done: Callable[[str], None]
    ) -> dict[str, Outcome]:
        threads = str(max(1, cpu_count() // self.workers))
        pool = get_reusable_executor(
            self.workers,
            timeout=60,
            initializer=_keep_caches,
            env=dict.fromkeys(_THREAD_VARIABLES, threads),
        )
        outcomes: dict[str, Outcome] = {}
        try:
            running: dict[Future, list[str]] = {
                pool.submit(run_jobs, task, store): [key for key, _ in task] for task in tasks
            }
            while running:
                for future in wait(running, timeout=1).done:
                    outcomes |= future.result()
                    for key in running.pop(future):
                        on_done(key)
                for keys in (keys for future, keys in running.items() if future.running()):
                    while keys and store.path(keys[0]).exists():
                        on_done(keys.pop(0))
        except BrokenExecutor:
            pass
        except BaseException:
            pool.shutdown(wait=False, kill_workers=True)
            raise
        return outcomes
