"""Running jobs as an array on SLURM, or on this machine in the same way, through submitit."""

import logging
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError, UncompletedJobError
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rmsl_cli.errors import InputError
from rmsl_cli.runner.engines import Engine, OnDone, make_tasks, run_task
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.store import Store
from rmsl_cli.runner.worker import Document, Job
from rmsl_cli.utils import interrupts

# submitit takes these as they are, and the others with the cluster's name in front.
_COMMON = (
    "timeout_min",
    "cpus_per_task",
    "gpus_per_node",
    "tasks_per_node",
    "mem_gb",
    "nodes",
    "name",
    "stderr_to_stdout",
)
# How often SLURM is asked whether a job is still in its queue.
_QUEUE_SECONDS = 30


def _has_left_the_queue(job: Any) -> bool:
    asked = subprocess.run(["squeue", "-h", "-j", job.job_id], capture_output=True, text=True)
    if asked.returncode:
        return "Invalid job id" in asked.stderr
    return not asked.stdout.strip()


class _Share:
    """One job of the array."""

    def __call__(self, jobs: list[Job], store: Store, threads: int) -> dict[str, Document]:
        with threadpool_limits(threads):
            return run_task(jobs, store)

    def checkpoint(self, *arguments: Any) -> Any:
        """A job that runs out of time is queued again, and goes on from the store."""
        # submitit now exits from inside the fit, which must not pass for the method's failure.
        interrupts.received.append(signal.SIGTERM)
        return submitit.helpers.DelayedSubmission(self, *arguments)


class Cluster(Engine):
    """Submits one array of `size` jobs for each batch of cells, and waits for all of them.

    `kind` is slurm or local, and `options` are those of Hydra's submitit launchers.
    """

    # Each batch waits in the queue anew, so there should be few.
    splits_at_once = sys.maxsize

    def __init__(self, kind: str, size: int, options: Mapping[str, Any]) -> None:
        self._kind = kind
        self._size = size
        self._options = dict(options)
        self._submitted: list[Any] = []
        logging.getLogger("submitit").setLevel(logging.ERROR)

    def run(
        self, jobs: Sequence[Job], store: Store, shared: Shared, on_done: OnDone
    ) -> dict[str, Document]:
        # Each task goes to the job of the array that has the fewest cells so far.
        shares: list[list[Job]] = [[] for _ in range(min(self._size, len(jobs)))]
        for task in make_tasks(jobs, 2 * len(shares)):
            min(shares, key=len).extend(task)
        self._submitted = self._submit(shares, store)
        documents: dict[str, Document] = {}
        while self._submitted:
            job = self._submitted[0]
            try:
                self._wait(job)
                returned = job.results()[0]
            except (FailedJobError, UncompletedJobError) as error:
                # Whatever it finished is in the store; the rest is reported as failed.
                returned = {}
                cause = str(error).strip().splitlines()[0]
                tqdm.write(f"error: {cause} (log: {job.paths.stderr})", file=sys.stderr)
            self._submitted.pop(0)
            documents |= returned
            for key in returned:
                on_done(key)
        return documents

    def _wait(self, job: Any) -> None:
        """Where SLURM keeps no accounts, submitit would wait for a lost job forever."""
        had_left = False
        for seconds in count(1):
            if job.done():
                return
            if self._kind == "slurm" and seconds % _QUEUE_SECONDS == 0:
                # Twice, since its result may take a while to show on a shared disk.
                if had_left:
                    raise UncompletedJobError(f"job {job.job_id} left the queue with no result")
                had_left = _has_left_the_queue(job)
            time.sleep(1)

    def close(self) -> None:
        while self._submitted:
            self._submitted.pop().cancel(check=False)

    def _submit(self, shares: list[list[Job]], store: Store) -> list[Any]:
        options = {
            key if key in _COMMON else f"{self._kind}_{key}": value
            for key, value in self._options.items()
        }
        folder = options.pop(f"{self._kind}_submitit_folder", None)
        folder = folder or store.folder / "jobs" / uuid.uuid4().hex[:12]
        # submitit takes this one option when the executor is made.
        retries = {}
        if "slurm_max_num_timeout" in options:
            retries["slurm_max_num_timeout"] = options.pop("slurm_max_num_timeout")
        try:
            executor = submitit.AutoExecutor(folder, self._kind, **retries)
            executor.update_parameters(**options)
            threads = options.get("cpus_per_task") or 1
            size = len(shares)
            return executor.map_array(_Share(), shares, [store] * size, [threads] * size)
        except (FailedJobError, FailedSubmissionError, RuntimeError) as error:
            raise InputError(f"the jobs could not be submitted: {error}") from error
