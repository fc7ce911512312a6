"""No run destroys a file of the user's, another command's report, or what was saved."""

from pathlib import Path

import pytest

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.report import results
from rmsl_cli.report.files import folder
from rmsl_cli.report.files.default_folder import claimed_folder
from rmsl_cli.utils.written import LISTING

RIDGE = ("method=ridge", "seeds=1")
DEFAULT = Path("results/runs/toy-ridge")


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def output_of(done):
    assert done.status == 0, done.err
    return Path(done.out.rpartition("Output: ")[2].strip())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("summary.tex", []),
        ("results.csv", []),
        ("report.html", []),
        ("run.yaml", []),
        ("tuned.yaml", ["tune=validation"]),
        ("summary.md", ["-m", "method.alpha=1,2"]),
    ],
)
def test_a_users_file_stops_the_run_before_the_training(run, toy, name, arguments):
    Path("paper").mkdir()
    Path("paper", name).write_text("mine")
    done = run(toy, *RIDGE, "out=paper", *arguments)
    assert done.status == 2 and f"paper/{name} exists" in done.err and "overwrite=true" in done.err
    assert contents("paper") == {Path("paper", name): b"mine"}
    assert not list(Path("results/store").glob("scores/*"))


@pytest.mark.parametrize("name", ["run-1.yaml", "scores/toy-ridge-A+B-l5-seed0.npz", "pack.json"])
def test_a_file_whose_name_is_known_only_afterwards_stops_the_whole_report(run, toy, name):
    Path("paper", name).parent.mkdir(parents=True)
    Path("paper", name).write_text("mine")
    arguments = (toy, *RIDGE, "-m", "method.alpha=1,2", "save=[scores,pack]", "out=paper")
    assert f"paper/{name} exists" in run(*arguments).err
    assert contents("paper") == {Path("paper", name): b"mine"}
    assert run(*arguments, "overwrite=true").ran == 0
    assert Path("paper", name).read_bytes() != b"mine"


def test_an_edited_table_is_replaced_only_by_the_command_that_says_so(run, toy):
    run(toy, *RIDGE, "out=paper", draw=True)
    table = Path("paper/summary.tex")
    written = table.read_text()
    table.write_text("edited")
    assert "summary.tex was changed" in run(toy, *RIDGE, "out=paper", draw=True).err
    assert run(toy, *RIDGE, "out=paper", "overwrite=true", draw=True).status == 0
    assert table.read_text() == written

    table.write_text("edited")
    assert run("--config-dir", "paper", "--config-name", "run", draw=True).status == 2
    assert table.read_text() == "edited"


def test_python_follows_the_same_rule(toy):
    Path("paper").mkdir()
    Path("paper/summary.tex").write_text("mine")
    with pytest.raises(InputError, match=r"summary\.tex exists"):
        rmsl.compare("toy.h5", "ridge", seeds=1, out="paper")
    found = rmsl.compare("toy.h5", "ridge", seeds=1)
    with pytest.raises(InputError, match=r"summary\.tex exists"):
        found.report("paper")
    assert contents("paper") == {Path("paper/summary.tex"): b"mine"}
    found.report("paper", overwrite=True)
    Path("paper/summary.tex").write_text("mine")
    rmsl.compare("toy.h5", "ridge", seeds=1, out="paper", overwrite=True)
    assert "tabular" in Path("paper/summary.tex").read_text()


def test_each_command_has_its_own_default_folder(run, toy, write_dataset):
    assert output_of(run(toy, *RIDGE)) == DEFAULT
    first = contents(DEFAULT)
    other_toy = write_dataset("other/toy.h5", seed=1)
    others = [(toy, "method.alpha=7"), (toy, "measure=macro_auc"), (other_toy,)]
    for _ in range(2):
        names = [output_of(run(*RIDGE, *other)).name for other in others]
        assert names == ["toy-ridge-2", "toy-ridge-3", "toy-ridge-4"]
    assert contents(DEFAULT) == first
    assert output_of(run(*RIDGE, toy, "store=null", "save=[scores]")) == DEFAULT
    assert output_of(run(*RIDGE, *others[0], "overwrite=true")).name == "toy-ridge-2"
    assert output_of(run(toy, *RIDGE, "method.alpha=8", "overwrite=true")) == DEFAULT


def test_sweeps_over_other_values_are_other_commands(run, toy):
    folders = {output_of(run(toy, *RIDGE, "-m", f"method.alpha=1,{last}")) for last in (2, 3, 2)}
    assert len(folders) == 2


def test_a_report_that_was_sent_to_a_default_folder_is_kept_too(run, toy):
    run(toy, *RIDGE)
    run(toy, "method=pop", "seeds=1", f"out={DEFAULT}")
    assert output_of(run(toy, *RIDGE)).name == "toy-ridge-2"


def test_a_folder_is_held_while_its_run_lasts_and_freed_if_nothing_was_written():
    with claimed_folder(DEFAULT, "one", False), claimed_folder(DEFAULT, "two", False) as second:
        assert second.name == "toy-ridge-2"
    with claimed_folder(DEFAULT, "three", False) as third:
        assert third == DEFAULT


def test_what_was_saved_is_removed_only_by_overwrite(run, toy):
    run(toy, *RIDGE, "out=o", "save=[splits,scores,models]")
    saved = contents("o/splits") | contents("o/scores") | contents("o/models")
    assert len(saved) == 3
    run(toy, *RIDGE, "out=o", "measure=macro_auc")
    assert saved.items() <= contents("o").items()

    # Other parameters give other files of the same names.
    run(toy, *RIDGE, "out=o", "save=[scores,models]", "method.alpha=7")
    assert not saved.items() <= contents("o").items()
    assert set(saved.values()) <= set(contents("o").values())

    run(toy, *RIDGE, "out=o", "overwrite=true")
    assert not any(file.exists() for file in saved)


def test_without_its_list_a_report_is_replaced_only_with_overwrite(run, toy):
    run(toy, *RIDGE, "out=o")
    Path("o", LISTING).unlink()
    before = contents("o")
    other = (toy, "method=pop", "seeds=1", "out=o")
    assert "overwrite=true" in run(*other).err and contents("o") == before
    assert run(*other, "overwrite=true").status == 0
    assert run(toy, *RIDGE, "out=o").status == 0


def test_a_report_that_was_interrupted_is_finished_by_the_next_run(run, toy, monkeypatch):
    atomic_path = folder.atomic_path

    def interrupted(path):
        if path.name == "run.yaml":
            raise KeyboardInterrupt
        return atomic_path(path)

    with monkeypatch.context() as patch:
        patch.setattr(folder, "atomic_path", interrupted)
        assert run(toy, *RIDGE, "out=o").status == 130
    assert run(toy, "method=pop", "seeds=1", "out=o").column("method") == ["pop"]


def test_the_records_are_written_though_a_figure_fails(toy, monkeypatch):
    monkeypatch.setattr(results, "report_files", lambda *a, **k: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rmsl.compare("toy.h5", "ridge", seeds=1, store=None, out="o")
    assert rmsl.load_results("o").records[0].status == "ok"
