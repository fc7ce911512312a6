"""What the key `jobs` means on one machine, and how many workers `jobs=auto` starts, and when."""

import multiprocessing
import os
import sys
from collections.abc import Iterator, Sequence
from time import monotonic

import psutil
from joblib import cpu_count

from rmsl_cli.errors import warn
from rmsl_cli.runner.engines import Engine, OnDone, ProcessPool, threads_set_by_user
from rmsl_cli.runner.shared import CACHE_BYTES, Shared
from rmsl_cli.runner.store.store import Store
from rmsl_cli.runner.worker import Document, Job, Worker
from rmsl_cli.utils.limits import USABLE_SHARE, usable_memory

_WORKERS_PER_CORE = 4
# The first fits also import their code and make the graphs, so they say little about the rest.
TRIAL_SECONDS = 4.0
# A worker takes a few seconds to start and to fill its cache. This much work repays that.
WORTHWHILE_SECONDS = 20.0
# Arrays that a Python caller passed are copied to a worker with each task.
_MOST_COPIED_BYTES = 128 * 2**20


def local_engine(jobs: int | str) -> Engine:
    """The engine for `jobs` processes on this machine, or for "auto"."""
    if isinstance(jobs, str):
        return AutoEngine()
    most = _WORKERS_PER_CORE * cpu_count()
    if jobs > most:
        warn(f"jobs={jobs} is more than {cpu_count()} cores can use; at most {most} run")
    workers = min(jobs, most)
    return ProcessPool(workers, cpu_count()) if workers > 1 else Engine()


def cores_at_hand() -> int:
    """The cores that a run may take unasked.

    Like `nproc`, it takes a limit on threads for a limit on all of its work.
    """
    if multiprocessing.parent_process() is not None:
        # Whoever started this process has divided the cores already.
        return 1
    of_slurm = os.environ.get("SLURM_CPUS_PER_TASK", "")
    limits = [threads_set_by_user(), int(of_slurm) if of_slurm.isdecimal() else None]
    # This heeds the affinity and a container's quota.
    return min([cpu_count(only_physical_cores=True), *filter(None, limits)])


def _peak_bytes() -> int:
    """The most memory that this process has held."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def _free_bytes() -> float:
    own = psutil.Process().memory_info().rss
    return min(USABLE_SHARE * psutil.virtual_memory().available, usable_memory() - own)


def _can_move(job: Job) -> bool:
    """A user's class or program may hold a GPU, use every core, or not bear to run twice."""
    data = job.cell.source.data
    views = [] if data is None else data.views.values()
    n_bytes = sum(getattr(view, "nbytes", sys.maxsize) for view in views)
    return job.cell.code.is_built_in and n_bytes <= _MOST_COPIED_BYTES


def _training_rows(job: Job, shared: Shared) -> int:
    n_images, n_train = len(shared.dataset(job.cell.source)), job.cell.protocol.n_train
    return n_images if n_train == "all" else min(n_images, int(n_train))


class AutoEngine(Engine):
    """Starts in this process, and moves to workers once the work has proved long enough.

    The fits in this process also show how much memory a worker needs.
    """

    def __init__(self) -> None:
        self._pool: ProcessPool | None = None
        self._seconds = 0.0
        self._n_done = 0
        self._most_rows_done = 1
        # What was free before any worker started.
        self._free_bytes = 0.0

    def for_timing(self) -> Engine:
        """A fit in a worker has fewer threads, so its time could not be compared with the rest."""
        return Engine()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
        self._pool = None

    def run(
        self, jobs: Sequence[Job], store: Store, shared: Shared, on_done: OnDone
    ) -> dict[str, Document]:
        staying = [job for job in jobs if not _can_move(job)]
        left = [job for job in jobs if _can_move(job)]
        worker = Worker(store, shared, on_done)
        documents = worker.run(staying) | worker.run(self._until_workers_repay(left, shared))
        if left:
            assert self._pool is not None
            documents |= self._pool.run(left, store, shared, on_done)
        return documents

    def _until_workers_repay(self, left: list[Job], shared: Shared) -> Iterator[Job]:
        """Take jobs off the list for this process. If any remain, there is a pool for them."""
        may_start = True
        while left:
            if may_start and (self._pool is not None or self._is_long(len(left))):
                if self._make_pool(left, shared):
                    return
                may_start = False
            job, start = left.pop(0), monotonic()
            yield job
            self._seconds += monotonic() - start
            self._n_done += 1
            self._most_rows_done = max(self._most_rows_done, _training_rows(job, shared))

    def _is_long(self, n_left: int) -> bool:
        if n_left < 2 or self._seconds < TRIAL_SECONDS:
            return False
        expected = n_left * self._seconds / self._n_done
        # A search comes in many short batches, and one that has been long will go on.
        has_been_long = self._seconds >= WORTHWHILE_SECONDS and expected >= TRIAL_SECONDS
        return expected >= WORTHWHILE_SECONDS or has_been_long

    def _make_pool(self, jobs: list[Job], shared: Shared) -> bool:
        """Whether there is room for two workers or more; `_pool` then has no more than fit."""
        if self._pool is None:
            self._free_bytes = _free_bytes()
        # Memory grows at most as the square of the training images.
        growth = max(_training_rows(job, shared) for job in jobs) / self._most_rows_done
        each = _peak_bytes() * max(1, growth) ** 2 + CACHE_BYTES
        cores = cores_at_hand()
        workers = min(cores, int(self._free_bytes // each))
        if self._pool is None or workers < self._pool.workers:
            self.close()
            self._pool = ProcessPool(workers, cores) if workers > 1 else None
        self.splits_at_once = self._pool.workers if self._pool else 1
        return self._pool is not None
