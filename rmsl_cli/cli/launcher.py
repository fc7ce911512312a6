"""Running cells through a Hydra launcher, such as submitit's for SLURM."""

import copy
import logging
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf, open_dict
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rmsl_cli.runner.parallel import make_tasks
from rmsl_cli.runner.store import Store
from rmsl_cli.runner.worker import Job, Outcome, run_jobs


@dataclass
class _Shards:
    """The task function of a job array: job i runs the cells of shard i."""

    shards: list[list[Job]]
    store: Store
    threads: int | None

    def __call__(self, config: DictConfig) -> dict[str, Outcome]:
        with threadpool_limits(self.threads):
            return run_jobs(self.shards[config.shard], self.store)


class _ShardLoader:
    """Stands in for Hydra's config loader: a job's whole config is its shard number."""

    def load_sweep_config(self, master: DictConfig, overrides: list[str]) -> DictConfig:
        config = copy.deepcopy(master)
        with open_dict(config):
            config.shard = int(overrides[0].partition("=")[2])
        return config


class LauncherEngine:
    """An engine that submits one array of `n_jobs` jobs per batch of cells, and waits for it."""

    def __init__(self, composed: DictConfig, n_jobs: int) -> None:
        self._hydra, self._n_jobs = composed.hydra, n_jobs

    def __call__(
        self, jobs: Sequence[Job], store: Store, on_done: Callable[[str], None]
    ) -> dict[str, Outcome]:
        shards: list[list[Job]] = [[] for _ in range(min(self._n_jobs, len(jobs)))]
        for task in make_tasks(jobs, 2 * len(shards)):
            min(shards, key=len).extend(task)
        folder = store.folder / "jobs" / uuid.uuid4().hex[:12]
        outcomes: dict[str, Outcome] = {}
        try:
            for returned in self._launch(shards, store, folder):
                outcomes |= returned.return_value
        except Exception as error:
            # Whatever the jobs finished is in the store; the rest is reported as failed.
            tqdm.write(f"error: {str(error).strip().splitlines()[0]} (logs in {folder})")
        for key in outcomes:
            on_done(key)
        return outcomes

    def _launch(self, shards: list[list[Job]], store: Store, folder: Path) -> Sequence[Any]:
        config = OmegaConf.create({"hydra": self._hydra})
        OmegaConf.set_readonly(config.hydra, False)
        config.hydra.sweep.dir = str(folder)
        config.hydra.job.name = "rmsl"
        config.hydra.output_subdir = None
        HydraConfig.instance().set_config(config)
        OmegaConf.set_readonly(config.hydra, False)
        logging.getLogger("submitit").setLevel(logging.ERROR)
        loader: Any = _ShardLoader()
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(config_loader=loader, callbacks=Callbacks(config)),
            task_function=_Shards(shards, store, config.hydra.launcher.get("cpus_per_task") or 1),
            config=config,
        )
        return launcher.launch([[f"shard={i}"] for i in range(len(shards))], initial_job_idx=0)
