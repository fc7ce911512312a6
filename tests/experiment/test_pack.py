"""save=[pack]: an output folder that another machine can run without training."""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import rmsl_cli as rmsl
from tests.runner.outside.programs import RIDGE, write_program

pytestmark = pytest.mark.slow

METHOD = """
import os
from pathlib import Path

from helpers.shift import SHIFT
from rmsl_cli import Annotator

if "TRIPWIRE" in os.environ:
    Path(os.environ["TRIPWIRE"]).touch()


class Means(Annotator):
    single_view = True

    def __init__(self, power=1):
        self.power = power

    def _fit(self, views, Y):
        self.means_ = (Y > 0).T @ views[0].matrix() + SHIFT

    def _scores(self, views):
        scale = float((Path(__file__).parent / "scale.txt").read_text())
        return scale * (views[0].matrix() @ self.means_.T) ** self.power
"""


@pytest.fixture
def mine():
    files = {
        "method/means.py": METHOD,
        "method/means.yaml": "label: Class means\nlatex: '$\\mu$'\ngrid: {power: [1, 3]}\n",
        "method/scale.txt": "2",
        "helpers/shift.py": "SHIFT = 0.1\n",
    }
    for name, text in files.items():
        Path("mine", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", name).write_text(text)
    return "--config-dir", "mine"


def move_to_another_machine():
    """Only the pack and the dataset arrive, in another folder."""
    Path("there").mkdir()
    shutil.move("pack", "there/received")
    shutil.move("toy.h5", "there/toy.h5")
    for path in Path().iterdir():
        if path.name != "there":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    os.chdir("there")
    return "--config-dir", "received", "--config-name", "run"


def numbers(done):
    return {(row["method"], row["seed"]): row["map"] for row in done.rows()}


def test_a_moved_pack_trains_only_an_added_seed(run, toy, mine):
    write_program(grid={"alpha": [1, 10]})
    search = ("tune=validation", "tune.max_folds=1", "params.ridge.alpha=1")
    store = f"store={Path('store').absolute()}"
    first = run(
        *mine,
        toy,
        "methods=[means,theirs,ridge]",
        "seeds=1",
        *search,
        store,
        "save=[pack]",
        "out=pack",
    )
    before = numbers(first)
    pack = move_to_another_machine()

    again = run(*pack)
    assert (again.status, again.ran) == (0, 0) and numbers(again) == before
    assert not Path("../store").exists() and "warning" not in again.err
    more = run(*pack, "seeds=2", "out=more")
    assert (more.status, more.ran) == (0, first.ran)
    assert numbers(more).items() > before.items()
    # The new folder is a whole pack too, although the store never had the first seed.
    shutil.rmtree("received")
    assert run("--config-dir", "more", "--config-name", "run", "store=empty", "out=o").ran == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["measure=[map,micro_f1,brier]", "methods=[ridge,means]"],
        ["save=[pack,scores,splits,models]", "method=ridge", "rerun=true"],
        ["experiment=[examples,classes,costs]", "methods=[means,ridge]"],
        ["-m", "method=means", "method.power=1,3", "scaling=none,unit", "labeled_per_class=2,3"],
    ],
)
def test_a_pack_holds_all_that_its_run_needed(run, toy, mine, arguments):
    first = run(*mine, toy, "seeds=1", "save=[pack]", "out=pack", *arguments)
    table = first.out.rpartition("\n\n")[0]
    again = run(*move_to_another_machine())
    assert (again.status, again.ran) == (0, 0) and again.out.startswith(table)


def test_a_pack_brings_the_files_that_lay_in_the_working_folder(run, toy):
    Path("train.py").write_text(RIDGE)
    Path("config.yaml").write_text("lr: 1\n")
    np.savez("given.npz", rows=np.arange(60, 120), scores=np.eye(3)[np.arange(60) % 3])
    words = [sys.executable, "train.py", "{data}", "{split}", "{scores}", "2", "config.yaml"]
    command = f"params.command.run=[{','.join(words)}]"
    methods = ("methods=[command,external]", command, "params.external.path=given.npz")
    run(toy, *methods, "seeds=1", "save=[pack]", "out=pack")
    more = run(*move_to_another_machine(), "seeds=2", "methods=[command]")
    assert (more.status, more.ran) == (0, 1)
    assert run("--config-dir", "received", "--config-name", "run").ran == 0


def test_a_pack_finds_a_named_dataset_in_the_other_machines_data_dir(
    run, write_dataset, monkeypatch
):
    write_dataset("here/corel5k.h5")
    monkeypatch.setenv("RMSL_DATA", str(Path("here").absolute()))
    run("dataset=corel5k", "method=ridge", "seeds=1", "save=[pack]", "out=pack", "store=first")
    shutil.move("here", "elsewhere")
    monkeypatch.setenv("RMSL_DATA", "elsewhere")
    assert run("--config-dir", "pack", "--config-name", "run", "store=second").ran == 0


def test_reading_a_pack_runs_none_of_its_code(run, toy, mine, monkeypatch):
    run(*mine, toy, "methods=[means,ridge]", "seeds=1", "save=[pack]", "out=pack")
    monkeypatch.setenv("TRIPWIRE", "tripped")
    rmsl.load_results("pack").report("copy")
    assert "Class means" in repr(rmsl.load_results("pack", "pack/records"))
    assert not Path("tripped").exists()
    assert run("--config-dir", "copy", "--config-name", "run", "store=empty").ran == 0
    assert Path("tripped").exists()


def test_a_manifest_cannot_make_a_report_copy_other_files(run, toy):
    run(toy, "method=ridge", "seeds=1", "save=[pack]", "out=pack")
    Path("secret").write_text("")
    Path("pack/link").symlink_to("../secret")
    manifest = json.loads(Path("pack/pack.json").read_text())
    listed = set(manifest["files"])
    manifest["files"] += ["../secret", str(Path("secret").absolute()), "link"]
    Path("pack/pack.json").write_text(json.dumps(manifest | {"code": "other"}))
    assert rmsl.load_results("pack").packed.keys() == {*listed, "pack.json"}
    assert "another version of rmsl" in run("--config-dir", "pack", "--config-name", "run").err


def test_no_run_loses_a_pack_that_it_reads_or_a_users_file(run, toy, mine):
    arguments = (toy, "method=means", "seeds=2")
    run(*mine, *arguments, "save=[pack]", "out=pack", "store=first")
    in_place = ("--config-dir", "pack", "--config-name", "run", "out=pack", "store=second")
    run(*in_place, "seeds=1", "save=[]")
    assert run(*in_place, "seeds=2", "save=[pack]").ran == 0

    Path("pack/method/means.py").write_text("# a co-author's edit")
    refused = run(*mine, *arguments, "save=[pack]", "out=pack")
    assert refused.status == 2 and "means.py was changed" in refused.err

    run(*mine, *arguments, "save=[pack]", "out=mine")
    run(toy, "method=ridge", "seeds=1", "out=mine")
    assert Path("mine/method/means.py").read_text() == METHOD


def test_several_runs_keep_their_display_names_and_are_ranked(run, write_dataset, mine):
    for seed in (0, 1):
        dataset = write_dataset(f"set{seed}.h5", seed)
        run(*mine, dataset, "methods=[means,ridge,pop]", "seeds=2", f"out=run{seed}")
    for paths in (["run0", "run1"], ["run0/results.csv", "run1/results.csv"]):
        table, ranks = rmsl.load_results(*paths).exhibits
        assert [entry.row for entry in table.entries[:2]] == ["Class means", "Ridge"]
        assert (ranks.kind, {entry.column for entry in ranks.entries}) == (
            "ranks",
            {"set0", "set1"},
        )
    assert rmsl.load_results("run0", "run1").exhibits[0].latex["Class means"] == r"$\mu$"
