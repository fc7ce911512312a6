"""method=command: any program as a method."""

import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import h5py
import numpy as np
import psutil
import pytest

import rmsl_cli as rmsl
from tests.runner.outside.programs import RIDGE, write_program

ROOT = Path(__file__).parents[3]


@pytest.fixture
def seen(monkeypatch):
    """Each pair of data and split that a program was given, as bytes of its arrays."""
    Path("seen").mkdir()
    monkeypatch.setenv("SEEN", str(Path("seen").absolute()))

    def take():
        given = []
        for file in sorted(Path("seen").glob("*.data")):
            parts = (file, file.with_suffix(".split"))
            given.append({name: array for part in parts for name, array in np.load(part).items()})
            for part in parts:
                part.unlink()
        return given

    return take


def as_bytes(given):
    return sorted(sorted((name, each[name].tobytes()) for name in each) for each in given)


def maps(done, method):
    return [float(row["map"]) for row in done.rows() if row["method"] == method]


@pytest.mark.slow
def test_a_program_gets_the_scaled_views_that_a_built_in_method_gets(run, toy):
    arguments = (toy, "methods=[theirs,ridge]", "params.ridge.alpha=2", "seeds=2")
    done = run(*write_program(), *arguments)
    assert maps(done, "theirs") == pytest.approx(maps(done, "ridge"), abs=1e-9)
    assert all(float(seconds) > 0 for seconds in done.column("fit_seconds"))
    assert run("--config-dir", "mine", *arguments).ran == 0


@pytest.mark.slow
def test_a_program_is_tuned_beside_rmsl_and_no_test_label_reaches_it(run, toy, seen):
    mine = write_program(grid={"alpha": [0.01, 0.1, 1, 10, 100]})
    arguments = [toy, "methods=[theirs,rmsl]", "seeds=1", "tune=validation", "tune.budget=5"]
    arguments += ["tune.max_folds=1", *(f"params.rmsl.{key}=1" for key in ("lambda", "p", "q"))]
    first = run(*mine, *arguments, "out=first")
    tried = [row["method"] for row in first.rows("search.csv")]
    assert first.status == 0 and 4 <= tried.count("theirs") <= 5 >= tried.count("rmsl") >= 4
    given = seen()
    assert len(given) == tried.count("theirs") + 1

    # With other test labels, the program must be given the very same bytes.
    with h5py.File("toy.h5", "r+") as file:
        file["labels"][60:] = np.roll(file["labels"][60:], 1, axis=1)
    second = run(*mine, *arguments, "out=second")
    assert as_bytes(seen()) == as_bytes(given)
    assert maps(second, "theirs") != maps(first, "theirs")
    assert second.column("alpha") == first.column("alpha")


@pytest.mark.slow
def test_validation_labels_are_given_unless_that_part_is_being_scored(run, toy, seen):
    mine = write_program(grid={"alpha": [1, 10]})
    lacking = ("missing_views=0.3", "missing_labels=0.3", "validation_fraction=0.1")
    run(*mine, toy, "method=theirs", "seeds=1", "tune=validation", *lacking)
    given = seen()
    (final,) = [each for each in given if "labels_validation" in each]
    assert len(given) == 3
    with h5py.File("toy.h5") as file:
        assert np.array_equal(final["labels_validation"] > 0, file["labels"][final["validation"]])
    assert not set(final["validation"]) & {*final["train"], *final["test"]}
    for each in given:
        assert each is final or np.array_equal(each["test"], final["validation"])
    for part in ("train", "validation", "test"):
        assert np.array_equal(final[f"present_{part}"], final["present"][final[part]])
        assert np.array_equal(final[f"{part}_B"].any(axis=1), final[f"present_{part}"][:, 1])


@pytest.mark.slow
def test_candidates_share_one_data_file_for_each_split(run, toy):
    run(*write_program(), "-m", toy, "method=theirs", "method.alpha=1,2,3", "seeds=1", "jobs=2")
    assert len(list(Path("results/store/data").glob("*/*.npz"))) == 1


@pytest.mark.slow
def test_a_command_needs_no_config_and_no_quotes(run, toy):
    Path("train.py").write_text(RIDGE)
    command = f"method.run=[{sys.executable},train.py,{{data}},{{split}},{{scores}},{{alpha}}]"
    done = run(toy, "method=command", command, "method.alpha=2", "seeds=1", "measure=brier")
    ridge = run(toy, "method=ridge", "method.alpha=2", "seeds=1", "measure=brier")
    assert float(*done.column("brier")) == pytest.approx(float(*ridge.column("brier")))


@pytest.mark.slow
def test_a_program_trains_again_only_if_a_file_in_its_folder_changes(run, toy):
    mine = write_program("import helper\n" + RIDGE, files=["weights.txt"])
    for name in ("helper.py", "weights.txt", "unnamed.py", "other.py", "other.yaml"):
        Path("mine/method", name).write_text("")
    arguments = (*mine, toy, "method=theirs", "seeds=1")
    assert run(*arguments).ran == 1
    for name, ran in {"other.py": 0, "unnamed.py": 1, "helper.py": 1, "weights.txt": 1}.items():
        Path("mine/method", name).write_text("# edited\n")
        assert run(*arguments).ran == ran, name
    assert run(*arguments, "method.timeout=77").ran == 0
    Path("mine/method/theirs_train.py").write_text(RIDGE)
    assert run(*arguments).ran == 1


WRITES = "import sys, numpy as np; rows = np.load(sys.argv[2])['test']\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("print('loss is nan'); raise SystemExit(3)", 'status 3. It last printed "loss is nan"'),
        ("import os; os.kill(os.getpid(), 9)", "ended by a signal"),
        ("input('Go on? ')", "EOFError"),
        ("print('done')", "without writing the file {scores}"),
        (WRITES + "np.savez(sys.argv[3], rows=rows, scores=np.ones((60, 2)))", "shape (60, 2)"),
        (WRITES + "np.savez(sys.argv[3], rows=rows, scores=np.full((60, 3), np.nan))", "is NaN"),
        (WRITES + "np.savez(sys.argv[3], rows=rows, scores=[print])", "not a whole NumPy archive"),
    ],
)
def test_a_failure_is_that_cells_alone_and_names_its_log(run, toy, source, cause):
    done = run(*write_program(source), toy, "methods=[theirs,ridge]", "seeds=1")
    theirs, ridge = done.rows()
    assert (done.status, theirs["status"], theirs["map"], ridge["status"]) == (
        1,
        "failed",
        "",
        "ok",
    )
    assert cause in theirs["reason"] and cause in done.err
    assert Path(theirs["reason"].rpartition("Log: ")[2]).read_text().startswith("$ ")


def test_a_program_that_is_not_there_fails_its_cell(run, toy):
    done = run(toy, "method=command", "method.run=[no-such-program,{scores}]", "seeds=1")
    assert done.status == 1 and "cannot start no-such-program" in done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"lr": 0.1}, "sets lr, which would not reach the program"),
        ({"run": ["python", "{alpha}"]}, "has no {scores}"),
        ({"run": "python train.py {scores}"}, "must list a program and its arguments"),
        ({"run": ["python", "{scores}", "{alpha}", "{lr}"]}, "needs a value for lr"),
        ({"files": ["absent.txt"]}, "absent.txt, which is not in"),
        ({"timeout": 0}, "timeout=0 is out of range"),
        ({"seed": 4}, "fills {seed} itself"),
    ],
)
def test_a_faulty_config_is_refused_before_training(run, toy, config, message):
    done = run(*write_program(**config), toy, "method=theirs")
    assert done.status == 2 and message in done.err


def test_yaml_placeholders_need_no_quotes_and_doubled_braces_are_text(run, toy):
    mine = write_program("import sys; sys.exit(' '.join(sys.argv[2:]))")
    Path("mine/method/theirs.yaml").write_text(
        f"method: command\nflag: true\nrun: [{sys.executable}, theirs_train.py, {{scores}}, "
        "{seed}, '--x={flag}', '{{flag}}', '{1: 2}', 10]\n"
    )
    assert '"4 --x=true {flag} {1: 2} 10"' in run(*mine, toy, "method=theirs", "seeds=[4]").err


# It starts one child in its own process group and one in a new session, then waits for ever.
HANGS = """
import os, subprocess, time
children = [subprocess.Popen(["sleep", "600"], start_new_session=new) for new in {sessions}]
with open("../../pids.tmp", "w") as file:
    print(os.getpid(), *(child.pid for child in children), file=file)
os.rename("../../pids.tmp", "../../pids")
time.sleep(600)
"""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def all_have_ended():
    def lives(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(lives(int(pid)) for pid in Path("pids").read_text().split())


@pytest.mark.slow
def test_a_hang_is_stopped_with_all_its_children(run, toy):
    mine = write_program(HANGS.format(sessions=[False, True]), timeout=3)
    done = run(*mine, toy, "methods=[theirs,ridge]", "seeds=1")
    assert done.column("status") == ["failed", "ok"] and "stopped after 3 s" in done.err
    wait_for(all_have_ended, 10)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "jobs", "sessions"),
    [
        (signal.SIGINT, 1, [False, True]),
        (signal.SIGINT, 2, [False, True]),
        (signal.SIGKILL, 1, [False]),
    ],
)
def test_ending_the_run_ends_the_program_and_its_children(toy, number, jobs, sessions):
    mine = write_program(HANGS.format(sessions=sessions))
    command = [sys.executable, "-m", "rmsl_cli.cli.run", *mine, toy, "method=theirs", "seeds=1"]
    with subprocess.Popen(
        [*command, f"jobs={jobs}"],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        wait_for(Path("pids").exists)
        os.killpg(process.pid, number)
        assert process.wait(60) in (130, -signal.SIGKILL)
    wait_for(all_have_ended, 10)


@pytest.mark.slow
def test_a_program_runs_as_a_clusters_job(run, toy):
    done = run(*write_program(), toy, "method=theirs", "seeds=1", "hydra/launcher=submitit_local")
    assert done.column("status") == ["ok"]


def test_given_scores_carry_their_seconds(run, toy):
    scores = {"rows": np.arange(60, 120), "scores": np.eye(3)[np.arange(60) % 3]}
    np.savez("timed.npz", **scores, seconds=12.5, tuning_seconds=100)
    np.savez("bad.npz", **scores, seconds=[1, 2])
    arguments = (toy, "method=external", "seeds=1", "measure=total_seconds", "out=o")
    done = run(*arguments, "method.path=timed.npz")
    assert rmsl.load_results("o").records[0].total_seconds == 112.5
    assert "Timed elsewhere" in done.out
    assert "'seconds' is not one number" in run(*arguments, "method.path=bad.npz").err


@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is no dependency of the package")
def test_the_deep_example_learns_from_incomplete_data(run, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    incomplete = ("missing_views=0.3", "missing_labels=0.3", "labeled_per_class=all", "n_train=400")
    done = run("--config-dir", str(ROOT / "examples/deep"), "method=deep", "seeds=1", *incomplete)
    assert maps(done, "deep")[0] > 0.8
