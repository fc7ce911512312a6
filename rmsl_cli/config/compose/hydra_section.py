"""What Hydra's own keys mean here: the output folder and the launcher. The rest are warned of."""

from pathlib import Path
from typing import Any

from joblib import effective_n_jobs
from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.compose.references import has_reference, resolved
from rmsl_cli.config.config import Config
from rmsl_cli.errors import InputError, warn
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.jobs import local_engine

# How often a SLURM job that runs out of time is queued again. Hydra's own default is never.
_REQUEUES = 10
_CLUSTERS = {"SlurmLauncher": "slurm", "LocalLauncher": "local"}
# The keys that take effect in any run, with all the keys below them.
_HONOURED = (
    "hydra.mode",
    "hydra.searchpath",
    "hydra.job.name",
    "hydra.job.config.override_dirname",
    "hydra/launcher",
    "hydra.launcher",
)
_ONLY_IN_A_SWEEP = ("hydra.sweep.dir", "hydra.sweeper.params")
_ONLY_IN_A_SINGLE_RUN = ("hydra.run.dir",)


def output_folder(node: DictConfig, config: Config, is_sweep: bool) -> Path | None:
    """`out`, or Hydra's folder if the user set that in a higher layer. Warns of unused keys."""
    _warn_of_unused(config, is_sweep)
    out = config.values["out"]
    key = "hydra.sweep.dir" if is_sweep else "hydra.run.dir"
    if key in config.pinned:
        if not out or config.pinned[key] > config.pinned.get("out", 0):
            out = resolved(node, key)
        else:
            warn(f"{key} has no effect beside out=")
    return Path(str(out)).expanduser() if out else None


def engine(node: DictConfig, config: Config) -> Engine:
    """Where the cells run. A launcher only lends its options, as Hydra's jobs are whole points."""
    options = resolved(node, "hydra.launcher")
    launcher = options.pop("_target_").rpartition(".")[2]
    jobs = config.run_settings.jobs
    set_by_user = config.pinned_under("hydra.launcher.")
    if launcher == "BasicLauncher":
        return local_engine(jobs)
    if launcher == "JoblibLauncher":
        for key in set_by_user:
            if key != "n_jobs":
                warn(f"hydra.launcher.{key} has no effect: of joblib's options only n_jobs is used")
        if "jobs" not in config.pinned:
            jobs = effective_n_jobs(options["n_jobs"])
        return local_engine(jobs)
    if launcher not in _CLUSTERS:
        raise InputError(
            f"hydra/launcher: {launcher} is not supported. Use jobs=N on one machine, or "
            "hydra/launcher=submitit_slurm."
        )
    from rmsl_cli.runner.cluster import Cluster

    if "submitit_folder" not in set_by_user:
        # The jobs' logs then go to the store.
        del options["submitit_folder"]
    if launcher == "SlurmLauncher" and "max_num_timeout" not in set_by_user:
        options["max_num_timeout"] = _REQUEUES
    # How much of a cluster to take is for the user to say.
    return Cluster(_CLUSTERS[launcher], 1 if jobs == "auto" else jobs, options)


def values(node: DictConfig, resolve: bool) -> dict[str, Any]:
    """Hydra's section as plain values. What only a running Hydra job knows is never resolved."""
    written: Any = OmegaConf.to_container(node.hydra, enum_to_str=True)
    return _resolved_where_possible(node, "hydra", written) if resolve else written


def _resolved_where_possible(node: DictConfig, key: str, written: Any) -> Any:
    if isinstance(written, dict):
        return {
            name: _resolved_where_possible(node, f"{key}.{name}", part)
            for name, part in written.items()
        }
    if not has_reference(written):
        return written
    try:
        return resolved(node, key)
    except InputError:
        return written


def _warn_of_unused(config: Config, is_sweep: bool) -> None:
    honoured = _HONOURED + (_ONLY_IN_A_SWEEP if is_sweep else _ONLY_IN_A_SINGLE_RUN)
    for key in config.pinned:
        if not key.startswith("hydra") or key.startswith(honoured):
            continue
        if key in _ONLY_IN_A_SINGLE_RUN:
            warn(f"{key} has no effect in a sweep; set hydra.sweep.dir")
        elif key.startswith(_ONLY_IN_A_SWEEP):
            warn(f"{key} has no effect without -m or hydra.mode=MULTIRUN")
        else:
            warn(
                f"{key} has no effect: rmsl-run makes no Hydra job for a point, but one "
                "experiment of all of them"
            )
