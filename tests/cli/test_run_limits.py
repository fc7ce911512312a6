"""Runs past the limits, signals, full disks and odd terminals."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from rmsl_cli.cli import data
from rmsl_cli.importing import imported
from rmsl_cli.runner import engines, jobs
from rmsl_cli.utils import interrupts

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
VALUES = str(list(range(1, 102))).replace(" ", "")
SLOW = """
import os, pathlib, time
from rmsl_cli import Annotator

class Slow(Annotator):
    def _fit(self, views, Y):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(600)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["seeds=1000000000"], "limit of 10,000 seeds"),
        (["-m", "method.mu=range(1,1000000000)"], "limit of 10,000 points"),
        (["-m", "method.mu=shuffle(range(1,1000000000))"], "limit of 10,000 points"),
        (["-m", "method.mu=range(1,3001)", "method.gamma=range(1,3001)"], "10,000 points"),
        (["-m", "method.mu=range(1,10,0)"], "its step is 0"),
        (["-m", "method.mu=range(1.0,2,0.0)"], "its step is 0"),
        (["-m", "method.mu=range(1,1000)", "seeds=1000"], "limit of 200,000 cells"),
        ([f"labeled_per_class={list(range(1, 31))}", "seeds=10000"], "limit of 200,000 cells"),
        (["tune=test", f"method.grid.mu={VALUES}", f"method.grid.gamma={VALUES}"], "candidates"),
        (["views=" + "[" * 5000], "limit of 32 levels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_run_past_a_limit_is_refused(run, words, message):
    finished = run(*words)
    assert finished.status == 2 and message in finished.err


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)),
        "a: " + "[" * 5000 + "]" * 5000,
        "a: &a [*a]",
    ],
    ids=["aliases", "brackets", "a circle"],
)
def test_a_config_that_would_never_finish_loading_is_refused(run, text):
    Path("mine.yaml").write_text(text)
    finished = run("--config-dir", ".", "--config-name", "mine")
    assert finished.status == 2 and "mine.yaml: more than the limit" in finished.err


@pytest.mark.slow
@pytest.mark.parametrize(("seeds", "most"), [(1, 1), (500, 8)])
def test_no_more_workers_start_than_there_is_work_or_room(run, toy, monkeypatch, seeds, most):
    def refuse(*arguments):
        raise OSError("no work is done")

    def executor(size, **options):
        sizes.append(size)
        return SimpleNamespace(submit=refuse, shutdown=lambda **options: None)

    sizes = []
    monkeypatch.setattr(jobs, "cpu_count", lambda: 2)
    monkeypatch.setattr(engines, "ProcessPoolExecutor", executor)
    assert "no work is done" in run(toy, "method=pop", "jobs=1000", f"seeds={seeds}").err
    assert sum(sizes) == most


def command(name, *words, before="", **options):
    code = f"{before}\nfrom rmsl_cli.cli import start\nstart.{name}()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    default = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    return subprocess.Popen([sys.executable, "-c", default + code, *words], **pipes, **options)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_parent(toy, number):
    Path("mine/method").mkdir(parents=True)
    Path("mine/method/slow.py").write_text(SLOW)
    Path("mine/method/slow.yaml").write_text("label: Slow")
    with command("run", "-cd", "mine", toy, "method=slow", "seeds=2", "jobs=2") as parent:
        while len(pids := list(Path().glob("*.pid"))) < 2 and parent.poll() is None:
            time.sleep(0.1)
        workers = [psutil.Process(int(file.stem)) for file in pids]
        parent.send_signal(number)
        try:
            # The pipe closes only when every worker has gone.
            assert "Traceback" not in parent.communicate(timeout=30)[0]
        except subprocess.TimeoutExpired:
            for worker in workers:
                worker.kill()
            raise
    assert len(workers) == 2 and parent.returncode in (128 + number, -signal.SIGKILL)


@pytest.mark.slow
@pytest.mark.parametrize("words", [["data", "info", "toy.h5"], ["tag", "--help"]])
def test_ctrl_c_while_the_libraries_load(words):
    hook = "lambda event, args: event == 'import' and args[0] == 'h5py' and signal.raise_signal(2)"
    with command(*words, before=f"import sys; sys.addaudithook({hook})") as process:
        assert (process.communicate()[0], process.returncode) == ("interrupted\n", 130)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_that_python_drops_still_keeps_the_old_file(monkeypatch, toy, number):
    class Finalised:
        def __del__(self):
            interrupts._handle(number, None)

    def absent_rows(block):
        Finalised()
        return np.zeros(len(block), bool)

    np.savez("new.npz", X=np.ones((4, 3)), labels=[0, 1, 0, 1])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(imported, "absent_rows", absent_rows)
    with pytest.raises(SystemExit) as ended:
        data.main(["import", "arrays", "new.npz", "--out", "toy.h5", "--overwrite"])
    assert ended.value.code == 128 + number
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "room", "named"),
    [
        (["data", "import", "arrays", "new.npz", "--out", "full.h5"], 20_000, "full.h5"),
        (["data", "import", "arrays", "new.npz", "--out", "full.h5"], 1000, "full.h5"),
        (["run", "dataset=toy.h5", "method=pop", "store=kept"], 100, "kept"),
        (["run", "dataset=toy.h5", "method=pop", "out=tables"], 7000, "tables"),
    ],
)
def test_a_full_disk_is_reported_with_the_path(toy, words, room, named):
    np.savez("new.npz", X=np.ones((4, 9000)), labels=[0, 1, 0, 1])
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    with command(*words, before=f"import sys; sys.dont_write_bytecode = True\n{limit}") as process:
        said = process.communicate()[0]
    assert process.returncode == 2 and "Traceback" not in said
    assert named in said.partition("error: cannot write ")[2]
    assert not list(Path().rglob("*.tmp")) and not Path("full.h5").exists()


@pytest.mark.slow
def test_an_old_terminal_and_a_view_that_looks_like_a_reference(write_dataset, run):
    words = [write_dataset(views=["a${b", "海"]), "method=ridge", "tune=validation", "out=first"]
    with command("run", *words, env=os.environ | {"PYTHONIOENCODING": "cp437"}) as process:
        said = process.communicate()[0]
    assert process.returncode == 0 and "a${b" in said
    again = run("--config-dir", "first", "--config-name", "tuned")
    assert (again.status, again.ran) == (0, 0)
