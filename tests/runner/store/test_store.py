import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest

from rmsl_cli.runner import cell
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.files import digest

pytestmark = pytest.mark.slow

SWEEP = ("-m", "method.mu=1,10,100", "method.p=1,2", "seeds=1")

# Ridge regression that logs each fit, and kills its process at the fit numbered in KILL_AT.
FRAGILE = """
import os, signal
from rmsl_cli.methods.ridge import Ridge

class Fragile(Ridge):
    def _fit(self, views, Y):
        with open("fits.log", "a") as log:
            log.write("x")
            log.flush()
            if str(log.tell()) == os.environ.get("KILL_AT"):
                os.kill(os.getpid(), signal.SIGKILL)
        super()._fit(views, Y)
"""


def start(*arguments, **environment):
    command = [sys.executable, "-m", "rmsl_cli.cli.run", *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=os.environ | environment, stdout=pipe, stderr=pipe)


def finish(process):
    process.communicate(timeout=300)
    return process.returncode


@pytest.fixture
def fragile(toy):
    Path("mine/method").mkdir(parents=True)
    Path("mine/method/fragile.py").write_text(FRAGILE)
    Path("mine/method/fragile.yaml").write_text("label: Fragile\n")
    return ("--config-dir", "mine", toy, "method=fragile", "seeds=6")


def test_rerun_trains_nothing_however_the_numbers_are_written(run, toy):
    first = run(toy, *SWEEP)
    table = first.rows()
    assert first.ran == 6
    assert run(toy, *SWEEP).rows() == table
    assert run(toy, "-m", "method.p=2.0,1", "method.mu=1e2,1.0,10", "seeds=1").ran == 0


def test_key_follows_content_and_not_the_file_name(run, toy, write_dataset):
    before = run(toy, "seeds=1").column("map")
    shutil.copy("toy.h5", "copy.h5")
    with h5py.File("copy.h5", "a") as file:
        file["views/C"] = file["views/A"][:]
    copied = run("dataset=copy.h5", "views=A+B", "seeds=1")
    assert (copied.ran, copied.column("dataset")) == (0, ["copy"])
    write_dataset("new.h5", seed=1)
    os.replace("new.h5", "toy.h5")
    replaced = run(toy, "seeds=1")
    assert replaced.ran == 1
    assert replaced.column("map") != before


def test_remembered_hash_of_a_view_does_not_outlive_the_file(run, toy, write_dataset, monkeypatch):
    monkeypatch.setattr(cell, "SETTLED_SECONDS", -1)
    run(toy, "seeds=1")
    times = os.stat("toy.h5")
    write_dataset("new.h5", seed=1)
    os.utime("new.h5", ns=(times.st_atime_ns, times.st_mtime_ns))
    os.replace("new.h5", "toy.h5")
    assert run(toy, "seeds=1").ran == 1


def test_editing_a_users_method_retrains_it(run, fragile):
    run(*fragile)
    assert run(*fragile).ran == 0
    Path("mine/method/fragile.py").write_text(FRAGILE.replace("views, Y)\n", "views, -Y)\n"))
    assert run(*fragile).ran == 6


def without(part):
    return lambda text: json.dumps({k: v for k, v in json.loads(text).items() if k != part})


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:50],
        lambda text: text.replace('"map": 0.', '"map": 0.1'),
        *map(without, ("measures", "counts", "checksum", "format_version")),
    ],
)
def test_a_damaged_record_is_made_again(run, toy, damage):
    first = run(toy, "method=ridge", "seeds=1").column("map")
    (record,) = Path("results/store").glob("*/*.json")
    record.write_text(damaged := damage(record.read_text()))
    again = run(toy, "method=ridge", "seeds=1")
    assert (again.column("map"), again.ran) == (first, 0)
    assert record.read_text() != damaged


def test_damaged_scores_and_models_are_made_again(run, toy):
    saving = (toy, "method=ridge", "seeds=1", "save=[scores,models]")
    first = run(*saving).column("map")
    for kind in ("scores", "models"):
        (file,) = Path("results/store", kind).rglob("*.npz")
        content = bytearray(file.read_bytes())
        content[300] ^= 1
        file.write_bytes(content)
        again = run(*saving)
        # Scores can be had from a stored model, with no training.
        assert (again.column("map"), again.ran) == (first, kind == "models")
        assert file.read_bytes() != content


def test_a_newer_record_is_left_alone(run, toy):
    run(toy, "seeds=1")
    (file,) = Path("results/store").glob("*/*.json")
    record = json.loads(file.read_text())
    assert {"numpy", "python"} <= set(record["provenance"]) and "seed" in record["cell"]
    file.write_text(json.dumps(record | {"format_version": 3}))
    assert "newer rmsl" in run(toy, "seeds=1").err


def test_rerun_trains_whatever_the_store_holds(run, fragile):
    run(*fragile)
    assert run(*fragile, "rerun=true").ran == 6
    assert len(Path("fits.log").read_text()) == 12


def test_scores_stay_under_the_cap_and_the_newest_stay(run, toy):
    sweep = ("-m", toy, "method=ridge", "method.alpha=range(1,11)", "seeds=1")
    run(*sweep, "store_gb=1e-5")
    kept = [file.stat().st_size for file in Path("results/store/scores").rglob("*.npz")]
    assert 0 < sum(kept) <= 10_000 < 10 * kept[0]
    assert run(*sweep, "store_gb=1e-5").ran == 0
    assert run(toy, "method=ridge", "method.alpha=10", "seeds=1", "save=scores").ran == 0
    saved = run(*sweep, "store_gb=0", "save=scores")
    assert all(saved.file("scores_file", row).is_file() for row in range(10))
    mixed = ("methods=[ridge,taylorboost,external]", "seeds=1", "save=models", "store_gb=0")
    theirs = f"params.external.path={saved.file('scores_file')}"
    assert [bool(name) for name in run(toy, *mixed, theirs).column("model_file")] == [1, 1, 0]


def test_two_runs_in_one_folder_both_survive(run, toy):
    for mu in (1, 100):
        run(toy, f"method.mu={mu}", "seeds=1", "out=both")
    assert len(list(Path("both/history").glob("*.csv"))) == 2
    assert run(toy, "-m", "method.mu=1,100", "seeds=1").ran == 0


def test_killed_run_resumes_to_the_same_table(run, fragile):
    assert finish(start(*fragile, KILL_AT="4")) == -9
    resumed = run(*fragile)
    table = resumed.column("map")
    assert resumed.ran == 3
    assert table == run(*fragile, "store=unbroken").column("map")


def test_killed_worker_loses_nothing(run, fragile):
    assert finish(start(*fragile, "jobs=2", KILL_AT="3")) == 0
    assert len(Path("fits.log").read_text()) > 6
    stored = run(*fragile)
    table = stored.column("map")
    assert stored.ran == 0
    assert table == run(*fragile, "store=unbroken").column("map")


def test_same_sweep_twice_at_once_on_a_read_only_file(run, toy):
    Path("toy.h5").chmod(0o444)
    both = [start(toy, *SWEEP, "out=same") for _ in range(2)]
    assert [finish(process) for process in both] == [0, 0]
    assert len(Path("same/results.csv").read_text().splitlines()) == 7
    assert not list(Path().rglob("*.tmp"))
    assert run(toy, *SWEEP).ran == 0


def test_submitit_runs_the_cells_of_a_sweep(run, toy):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    assert finish(start(toy, *SWEEP, "jobs=2", "hydra/launcher=submitit_local")) == 0
    assert len(list(Path("results/store/jobs").rglob("*_result.pkl"))) == 2
    stored = run(toy, *SWEEP)
    table = [float(value) for value in stored.column("map")]
    assert stored.ran == 0
    assert table == pytest.approx([float(v) for v in run(toy, *SWEEP, "store=here").column("map")])


def test_pruning_copes_with_what_windows_refuses_to_delete(tmp_path, monkeypatch):
    store = Store(tmp_path, max_gb=0)
    read_only, is_open, plain = (store.archive("data", digest(number)) for number in range(3))
    for file in (read_only, is_open, plain):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("data")
    read_only.chmod(0o444)
    unlink = Path.unlink

    def unlink_as_windows_does(file, missing_ok=False):
        if file == is_open or not file.stat().st_mode & 0o200:
            raise PermissionError(13, "Access is denied")
        unlink(file, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink_as_windows_does)
    store.prune()
    assert [file.exists() for file in (read_only, is_open, plain)] == [False, True, False]


def test_pruning_leaves_the_users_files_in_the_stores_folder(tmp_path):
    store = Store(tmp_path, max_gb=0)
    files = [store.log(digest()), tmp_path / "logs/train.log", tmp_path / "data/v1/mine.npz"]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("text")
    store.prune()
    assert [file.exists() for file in files] == [False, True, True]
