"""SLURM's mishaps, with stand-ins for its jobs and commands."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import submitit

from rmsl_cli.methods.annotators.pop import Pop
from rmsl_cli.runner import cluster
from rmsl_cli.utils import interrupts

SLURM = ("method=pop", "seeds=2", "jobs=2", "hydra/launcher=submitit_slurm")


def install(**scripts):
    Path("bin").mkdir(exist_ok=True)
    for name, body in scripts.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{body}\n")
        Path("bin", name).chmod(0o755)


@pytest.fixture(autouse=True)
def commands(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(cluster, "time", SimpleNamespace(sleep=lambda seconds: None))
    install(srun="", squeue='[ "$3" = 1 ] && echo pending; true')


@pytest.fixture
def array(monkeypatch):
    """Job 0 behaves as a test says. Job 1 is queued for a long time, and then runs."""
    state = SimpleNamespace(first={}, cancelled=[], options={})

    def job(number, call):
        asked = iter(range(200))
        usual = {"done": lambda: next(asked, None) is None, "results": lambda: [call()]}
        return SimpleNamespace(
            job_id=str(number),
            paths=SimpleNamespace(stderr=f"{number}.err"),
            cancel=lambda check: state.cancelled.append(number),
            **usual | (state.first if number == 0 else {}),
        )

    def map_array(share, *lists):
        parts = enumerate(zip(*lists, strict=True))
        return [job(number, lambda own=own: share(*own)) for number, own in parts]

    def executor(folder, kind, **options):
        state.options = options
        return SimpleNamespace(update_parameters=lambda **_: None, map_array=map_array)

    monkeypatch.setattr(submitit, "AutoExecutor", executor)
    return state


def raising(error):
    def call():
        raise error

    return call


@pytest.mark.parametrize(
    "lost",
    [
        {"done": lambda: True, "results": raising(cluster.UncompletedJobError("NODE_FAIL"))},
        {"done": lambda: False},
    ],
    ids=["by the accounts", "with no accounts"],
)
def test_a_lost_job_fails_alone_and_the_queued_one_is_awaited(run, toy, array, lost):
    array.first = lost
    done = run(toy, *SLURM)
    assert sorted(done.column("status")) == ["failed", "ok"] and "(log: 0.err)" in done.err
    assert array.cancelled == []


def test_ctrl_c_cancels_every_job(run, toy, array):
    array.first = {"done": raising(KeyboardInterrupt())}
    assert run(toy, *SLURM).status == 130 and sorted(array.cancelled) == [0, 1]


def test_a_job_out_of_time_is_queued_again_and_blames_no_method(run, toy, array, monkeypatch):
    def time_out(self, views, Y):
        cluster._Share().checkpoint()
        sys.exit(-1)

    monkeypatch.setattr(Pop, "_fit", time_out)
    array.first = {"done": lambda: True}
    assert run(toy, *SLURM).status == 143 and not interrupts.received
    assert array.options == {"slurm_max_num_timeout": 10}


def test_sbatchs_own_error_is_shown(run, toy):
    install(sbatch="echo 'sbatch: error: invalid partition specified: nope' >&2; exit 1")
    done = run(toy, *SLURM)
    assert done.status == 2 and "could not be submitted: sbatch: error: invalid part" in done.err
