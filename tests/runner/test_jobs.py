import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from sklearn.linear_model import RidgeClassifier

import rmsl_cli as rmsl
from rmsl_cli.runner import engines, jobs

GB = 2**30


@pytest.fixture
def machine(monkeypatch):
    """Four cores, 64 GB, and a clock on which each fit takes 5 seconds."""
    for name in (*engines.THREAD_VARIABLES, "SLURM_CPUS_PER_TASK"):
        monkeypatch.delenv(name, raising=False)
    ticks = count(step=5)
    monkeypatch.setattr(jobs, "monotonic", lambda: next(ticks))
    monkeypatch.setattr(jobs, "cpu_count", lambda **options: 4)
    monkeypatch.setattr(jobs, "_free_bytes", lambda: 64 * GB)
    monkeypatch.setattr(jobs, "_peak_bytes", lambda: 1.5 * GB)


@pytest.fixture
def handed_over(monkeypatch):
    """For each batch that goes to a pool, its workers and its jobs. This process runs them."""
    batches = []

    def run(pool, batch, *others):
        batches.append((pool.workers, len(batch)))
        return engines.Engine.run(pool, batch, *others)

    monkeypatch.setattr(engines.ProcessPool, "run", run)
    return batches


@pytest.mark.usefixtures("machine")
class TestAuto:
    def test_only_a_long_run_starts_workers(self, run, toy, handed_over):
        run(toy, "method=pop", "seeds=3", "store=short")
        assert not handed_over
        assert run(toy, "method=pop", "seeds=8").ran == 8
        assert handed_over == [(4, 7)]
        assert run(toy, "method=pop", "seeds=8").ran == 0
        assert len(handed_over) == 1

    @pytest.mark.parametrize(
        ("variable", "value", "workers"),
        [
            ("OMP_NUM_THREADS", "2", [2]),
            ("OMP_NUM_THREADS", "1", []),
            ("SLURM_CPUS_PER_TASK", "3", [3]),
        ],
    )
    def test_limits_on_cores(self, run, toy, handed_over, monkeypatch, variable, value, workers):
        monkeypatch.setenv(variable, value)
        assert run(toy, "method=pop", "seeds=8").ran == 8
        assert [size for size, _ in handed_over] == workers

    @pytest.mark.parametrize(("free", "workers"), [(10, [3]), (5, [])])
    def test_limits_on_memory(self, run, toy, handed_over, monkeypatch, free, workers):
        monkeypatch.setattr(jobs, "_free_bytes", lambda: free * GB)
        assert run(toy, "method=pop", "seeds=8").ran == 8
        assert [size for size, _ in handed_over] == workers

    def test_timed_runs_and_other_peoples_code_stay_in_this_process(self, run, toy, handed_over):
        run(toy, "method=pop", "seeds=8", "measure=fit_seconds")
        rmsl.compare("toy.h5", {"theirs": RidgeClassifier()}, seeds=8)
        assert not handed_over


SCRIPT = """
import rmsl_cli as rmsl
from rmsl_cli.runner import jobs

print("started")
jobs.TRIAL_SECONDS = jobs.WORTHWHILE_SECONDS = 1e-9
jobs.cores_at_hand, jobs._free_bytes = lambda: 2, lambda: 1e12
pool_run = jobs.ProcessPool.run
jobs.ProcessPool.run = lambda *arguments: print("pool") or pool_run(*arguments)
keys = {"tune": {"mode": "validation", "budget": 6}, "seeds": 2, "store": None}
auto, one = (rmsl.compare("toy.h5", "fme", jobs=n, **keys) for n in ("auto", 1))
for results in (auto, one):
    print([(r.params, round(r.measures["map"], 9)) for r in results.records + results.candidates])
"""


@pytest.mark.slow
def test_a_script_with_no_main_guard_gets_the_numbers_of_one_worker(toy):
    Path("script.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(Path(rmsl.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    *before, auto, one = done.stdout.splitlines()
    assert before.count("started") == 1 and "pool" in before
    assert auto == one
