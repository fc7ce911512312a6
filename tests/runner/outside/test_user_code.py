"""A user's method: what it may do to others, and when it is trained again."""

import os
from pathlib import Path

import pytest

METHOD = """
import os, sys
from pathlib import Path
from rmsl_cli.methods.ridge import Ridge
{top}

class Mine(Ridge):
    def __init__(self, alpha=2.0, weights=""):
        self.alpha, self.weights = alpha, weights

    def _fit(self, views, Y):
        {body}
        super()._fit(views, Y)
"""


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def method(body="pass", top="", name="mine"):
    write(f"own/method/{name}.py", METHOD.format(top=top, body=body))
    write(f"own/method/{name}.yaml", f"label: {name}\n")
    return ("-cd", "own", "dataset=toy.h5", "seeds=1", f"method={name}")


@pytest.fixture
def ridge(run, toy):
    def at(alpha, *more):
        return run(toy, "method=ridge", f"method.alpha={alpha}", "seeds=1", *more).column("map")

    assert at(1) != at(1000)
    return at


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("X = views[0].matrix(); X -= X.mean(axis=0)", "read-only"),
        ("views[0].gram()[:] = 0", "read-only"),
        ("sys.exit()", "SystemExit"),
        ("self.objective_ = len", "objective_"),
    ],
)
def test_a_method_that_misbehaves_fails_alone(run, ridge, body, reason):
    done = run(*method(body)[:-1], "methods=[mine,ridge]", "views=A", "store=shared")
    assert done.status == 1 and done.column("status") == ["failed", "ok"]
    assert reason in done.column("reason")[0]
    assert done.column("map")[1:] == ridge(2, "views=A")


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_code_that_is_edited_during_a_run_is_not_run(run, ridge, jobs):
    edit = "Path('own/method/helper.py').write_text('ALPHA = 1000')"
    arguments = method(f"{edit}; import helper; self.alpha = helper.ALPHA")
    write("own/method/helper.py", "ALPHA = 1")
    done = run(*arguments, "seeds=2", f"jobs={jobs}")
    assert done.column("map") == ridge(1, "seeds=2")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "top", "body"),
    [
        ("own/method/helper.py", "from helper import ALPHA", "self.alpha = ALPHA"),
        ("own/helper.py", "", "import helper; self.alpha = helper.ALPHA"),
        ("lab/deep.py", "import linked", "self.alpha = linked.alpha()"),
        (
            "lib/far.py",
            "sys.path.insert(0, os.path.abspath('lib')); import far",
            "self.alpha = far.ALPHA",
        ),
        ("own/method/x.py", "import importlib", "self.alpha = importlib.import_module('x').ALPHA"),
        ("own/y.py", "import importlib", "self.alpha = importlib.import_module('y').ALPHA"),
        (
            "own/method/.cache/.alpha",
            "",
            "self.alpha = int((Path(__file__).parent / '.cache/.alpha').read_text()[8:])",
        ),
        (
            "own/method/data.txt",
            "",
            "self.alpha = int(Path(__file__).with_name('data.txt').read_text()[8:])",
        ),
        ("weights.txt", "", "self.alpha = int(Path(self.weights).read_text()[8:])"),
    ],
)
def test_editing_what_a_method_reads_retrains_it(run, ridge, monkeypatch, file, top, body):
    monkeypatch.syspath_prepend("nowhere")
    arguments = (*method(body, top), "method.weights=weights.txt")
    write("lab/__init__.py", "def alpha():\n    from . import deep\n    return deep.ALPHA")
    os.symlink(Path("lab").absolute(), "own/method/linked")
    for alpha in (1, 1000):
        write(file, f"ALPHA = {alpha}")
        assert run(*arguments).column("map") == ridge(alpha)
        assert run(*arguments).ran == 0


@pytest.mark.slow
@pytest.mark.parametrize("most_bytes", [0, 1000])
def test_editing_a_folder_that_a_parameter_names_retrains(run, ridge, monkeypatch, most_bytes):
    monkeypatch.setattr("rmsl_cli.runner.outside.watched._FOLDER_BYTES", most_bytes)
    body = "self.alpha = int(Path(self.weights, 'deep/alpha').read_text())"
    arguments = (*method(body), "method.weights=tables")
    for alpha in (1, 1000):
        write("tables/deep/alpha", str(alpha))
        assert run(*arguments).column("map") == ridge(alpha)
        write("own/method/.mine.py.swp", str(alpha))
        assert run(*arguments).ran == 0


@pytest.mark.slow
def test_a_module_that_a_library_loads_for_the_method_is_never_stale(run, ridge):
    arguments = method("self.alpha = pkgutil.resolve_name('hidden:ALPHA')", "import pkgutil")
    for alpha in (1, 1000):
        write("own/hidden.py", f"ALPHA = {alpha}")
        done = run(*arguments)
        assert done.column("map") == ridge(alpha) and "hidden.py could not be seen" in done.err


@pytest.mark.slow
def test_a_package_without_an_init_file_is_followed_too(run, ridge):
    arguments = method("from tools.inner import value; self.alpha = value.ALPHA")
    for alpha in (1, 1000):
        write("own/tools/inner/value.py", f"ALPHA = {alpha}")
        assert run(*arguments).column("map") == ridge(alpha)


def test_wrong_weights_fail_alone_when_models_are_scored_together(run, toy, monkeypatch):
    monkeypatch.setattr("rmsl_cli.runner.scoring.WHOLE_TEST_ROWS", 10)
    done = run(*method("Y = Y[:, :2]")[:-1], "methods=[mine,ridge]")
    assert done.column("status") == ["failed", "ok"] and "images x classes" in done.err


@pytest.mark.slow
def test_swapping_two_helpers_retrains(run, ridge):
    arguments = method("self.alpha = a.ALPHA", "import a, b")
    for first, second in ((1, 1000), (1000, 1)):
        write("own/method/a.py", f"ALPHA = {first}")
        write("own/method/b.py", f"ALPHA = {second}")
        assert run(*arguments).column("map") == ridge(first)


def test_editing_one_method_leaves_another_alone(run, toy):
    write("own/method/helper.py", "")
    first = method(name="first")
    method(top="import helper", name="second")
    run(*first)
    method("self.alpha = 3", "import helper", name="second")
    write("own/method/helper.py", "EDIT = 1")
    assert run(*first).ran == 0


def test_a_file_that_changes_during_a_run_is_not_stored(run, toy):
    write("weights.txt", "1")
    arguments = (*method("Path(self.weights).write_text('1')"), "method.weights=weights.txt")
    assert "weights.txt changed during the run" in run(*arguments).err
    assert run(*arguments).ran == 1


def test_a_dataset_that_is_rewritten_during_a_run_is_not_stored(run, toy):
    rewrite = "s = os.stat('toy.h5'); f = open('toy.h5', 'r+b'); f.write(b'\\x89'); f.close()"
    done = run(*method(f"{rewrite}; os.utime('toy.h5', ns=(s.st_atime_ns, s.st_mtime_ns))"))
    assert done.status == 1 and "changed during the run" in done.err
    assert not [file for file in Path("results/store").rglob("*") if file.is_file()]
