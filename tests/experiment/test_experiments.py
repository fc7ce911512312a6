from functools import cache
from pathlib import Path

import pytest

from rmsl_cli.config.catalog import BUILT_IN, Catalog
from rmsl_cli.config.compose.composed_run import compose_run
from rmsl_cli.experiment.planning import plan
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.runner.cell import Source

ROOT = Path(__file__).parents[2]
EXPERIMENTS = sorted(file.stem for file in (BUILT_IN / "experiment").glob("*.yaml"))
PAPER_VIEWS = ("FC7", "LLC", "FC6", "FK")
pytestmark = pytest.mark.filterwarnings("ignore:.* is left out")


def planned(*overrides, folders=()):
    configs = compose_run(Catalog(folders), arguments=overrides).configs
    layouts = plan(configs, Datasets(cache(Source.open)))
    return {layout.exhibit.name: layout.entries for layout in layouts}


def labels(entries, axis, panel=None):
    return list(
        dict.fromkeys(getattr(s.entry, axis) for s in entries if panel in (None, s.entry.panel))
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_plans_distinct_places(name, write_dataset):
    toy = write_dataset(views=("A", "siglip" if name == "names" else "B"))
    for entries in planned(f"experiment={name}", toy).values():
        assert (
            len({(e.entry.panel, e.entry.row, e.entry.column) for e in entries}) == len(entries) > 0
        )


def test_tables_have_the_papers_layout(write_dataset):
    write_dataset("data/nuswide.h5", views=PAPER_VIEWS)
    entries = planned("experiment=table1")["table1"]
    assert labels(entries, "panel") == ["RMSL", "SFSS"]
    assert labels(entries, "row") == [f"{count} × c" for count in (1, 3, 5, 10, 15)]  # noqa: RUF001
    assert labels(entries, "column", "RMSL") == ["LLC", "FK", "LLC+FK", "FC6", "FC7", "FC6+FC7"]
    assert labels(entries, "column", "SFSS")[2:4] == ["LLC+FK (ef)", "LLC+FK (lf)"]
    assert {each.cells[0].source.name for each in entries} == {"nuswide"}
    assert {each.entry.published_as for each in entries} == {
        "rmsl",
        "sfss",
        "sfss/early",
        "sfss/late",
    }
    entries = planned("experiment=table4", "dataset=nuswide")["table4"]
    assert [len(labels(entries, "column", p)) for p in labels(entries, "panel")] == [4, 6, 4, 1]


@pytest.mark.slow
def test_the_paper_keeps_the_table_that_it_has_for_the_dataset(write_dataset):
    write_dataset("data/mirflickr.h5", views=PAPER_VIEWS)
    assert planned("experiment=paper", "dataset=mirflickr").keys() & {"table1", "table2"} == {
        "table2"
    }


@pytest.mark.slow
def test_without_the_papers_data_it_says_so_and_uses_digits(run):
    done = run("experiment=table1", "seeds=1", "n_train=60", "labeled_per_class=2", draw=True)
    assert "no nuswide file" in done.err and "using digits" in done.err
    for suffix in ("csv", "md", "tex"):
        assert "digits" in Path(f"results/digits/table1/table1.{suffix}").read_text()


@pytest.mark.slow
def test_several_datasets_become_files_or_panels(write_dataset):
    write_dataset("data/one.h5"), write_dataset("data/two.h5", seed=1)
    exhibits = planned("experiment=paper", "datasets=[one,two]")
    assert {"table1-one", "table1-two"} <= set(exhibits)
    assert labels(exhibits["figure5"], "panel") == ["one", "two"]


@pytest.mark.slow
def test_your_settings_win_over_an_experiments(toy):
    (each, *_) = planned("experiment=rkml-table1", toy)["rkml-table1"]
    protocol = each.cells[0].protocol
    assert (each.cells[0].tuning.mode, protocol.split, protocol.labeled_per_class) == (
        "validation",
        "random",
        "all",
    )
    (each, *_) = planned("experiment=rkml-table1", toy, "split=dataset", "tune=none")["rkml-table1"]
    assert (each.cells[0].tuning.mode, each.cells[0].protocol.split) == ("none", "dataset")
    assert dict(each.cells[0].params)["vote"] == "plain"
    (each, *_) = planned("experiment=rkml-table1", toy, "++params.rkml.vote=weighted")[
        "rkml-table1"
    ]
    assert dict(each.cells[0].params)["vote"] == "weighted"


@pytest.mark.slow
def test_the_rmsl_paper_runs_shrunk(run, toy):
    grids = [f"method.grid.{key}=[1,2]" for key in ("mu", "gamma", "lambda", "p", "q")]
    done = run(
        "experiment=paper", toy, "seeds=1", "labeled_per_class=3", *grids, "out=o", draw=True
    )
    assert set(done.column("status")) == {"ok"}
    figures = {f"figure{number}.pdf" for number in (2, 3, 4, 5, 7)} | {"noise.png"}
    assert figures | {"table1.tex", "table4.md"} <= {file.name for file in Path("o").iterdir()}


@pytest.mark.slow
def test_the_rkml_paper_runs_shrunk(run, toy):
    done = run("experiment=rkml-paper", toy, "seeds=1", "tune=none", "out=o", draw=True)
    assert done.status == 0, done.err
    assert len({row["method"] for row in done.rows() if row["status"] == "ok"}) >= 28
    assert len(list(Path("o").glob("rkml-figure?.png"))) == 9


@pytest.mark.slow
def test_the_documented_method_works_and_joins_every_table(run, toy):
    for file in (ROOT / "examples/method").glob("centroid.*"):
        assert file.read_text() in (ROOT / "docs/extending.md").read_text()
    done = run("--config-dir", str(ROOT / "examples"), "method=centroid", "tune=validation")
    assert all(float(value) > 0.7 for value in done.column("map"))
    for experiment in ("paper", "rkml-paper"):
        exhibits = planned(f"experiment={experiment}", toy, folders=[ROOT / "examples"])
        for name in (name for name in exhibits if "table" in name or name in ("figure5", "noise")):
            assert "centroid" in {each.cells[0].method for each in exhibits[name]}, name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"rmsl.yaml": "mu: 1"}, "rename it"),
        ({"mine.yaml": "label: Mine"}, "mine.py"),
        ({"mine.yaml": "label: Mine", "mine.py": "x = 1"}, "one subclass"),
        ({"mine.yaml": "label: Mine", "mine.py": "\n1 / 0"}, "mine.py, line 2: ZeroDivisionError"),
        ({"mine.yaml": "label: [", "mine.py": ""}, "mine.yaml"),
    ],
)
def test_faults_in_a_users_folder_are_named(run, files, words):
    Path("own/method").mkdir(parents=True)
    for name, text in files.items():
        Path("own/method", name).write_text(text)
    done = run("--config-dir", "own", "method=mine")
    assert done.status == 2
    assert words in done.err
