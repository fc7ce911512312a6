from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from rmsl_cli import RMSL
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.runner import scoring


@pytest.mark.slow
def test_bare_run_prints_a_table_and_writes_everything(run):
    done = run(draw=True)
    assert done.status == 0
    assert "RMSL" in done.out and "digits" in done.out
    assert done.column("seed") == ["0", "1", "2"]
    assert all(float(value) > 0.8 for value in done.column("map"))
    required = {"dataset", "method", "views", "labeled_per_class", "status", "fit_seconds"}
    assert required | {"mu", "lambda", "ap_at_10", "tag_f1", "n_plus"} <= set(done.rows()[0])
    written = {file.name for file in Path("results/runs/digits-rmsl").iterdir()}
    assert {"report.html", "convergence.png", "summary.tex", "run.yaml"} <= written


def test_result_equals_the_python_api_scored_by_scikit_learn(run, toy):
    done = run(toy, "scaling=none", "seeds=1", "method.mu=3", "method.lambda=2", "views=b+a")
    with open_dataset(Path("toy.h5")) as dataset:
        split = make_split(dataset, Protocol())
        model = RMSL(mu=3, lam=2).fit(
            [dataset.read(v, split.train) for v in "BA"], split.train_labels
        )
        scores = model.decision_function([dataset.read(v, split.test) for v in "BA"])
    assert done.column("views") == ["B+A"]
    assert float(done.column("map")[0]) == pytest.approx(
        average_precision_score(split.test_labels, scores), abs=1e-9
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["method.gama=1"], ["method.gama", "Did you mean 'method.gamma'"]),
        (["seed=1"], ["Did you mean 'seeds'"]),
        (["+labeled_per_clas=1"], ["Did you mean 'labeled_per_class'"]),
        (["+method.gama=1"], ["Did you mean 'method.gamma'"]),
        (["+dataset.veiws=1"], ["Did you mean 'views'"]),
        (["params.sfs.mu=1"], ["Did you mean 'sfss'"]),
        (["params.sfss.mu=-1"], ["params.sfss.mu", "> 0"]),
        (["method=rmls"], ["Did you mean 'rmsl'"]),
        (["methods=[rmsl,fmee]"], ["Did you mean 'fme'"]),
        (["dataset=nuswid"], ["Did you mean 'nuswide'"]),
        (["experiment=tabel1"], ["Did you mean 'table1'"]),
        (["tune=valid"], ["Did you mean 'validation'"]),
        (["views=pixel"], ["Did you mean 'Pixels'"]),
        (["views=pixels+PIXELS"], ["each view once"]),
        (["scaling=unti"], ["Did you mean 'unit'"]),
        (["method.p=0"], ["method.p", "> 0"]),
        (["method.gamma=-1"], ["method.gamma", "> 0"]),
        (["method.mu=nan"], ["method.mu"]),
        (["method.grid.p=[1,3]"], ["method.grid.p", "<= 2"]),
        (["params=3"], ["params must hold keys"]),
        (["exhibits=3"], ["exhibits must hold keys"]),
        (["+exhibits.t.rows.methods=ridge"], ["methods must be a list"]),
        (["hydra/launcher=slurm"], ["no config hydra/launcher/slurm", "submitit_slurm"]),
        (["method=external"], ["params.external.path"]),
        (["seeds=[1,-1]"], ["seeds", ">= 0"]),
        (["save=[model]"], ["Did you mean 'models'"]),
        (["+exhibits.c.claims=[{says:a,rule:{test:b}}]"], ["claim 'a'", "beats"]),
        (
            [
                "tune=validation",
                "tune.per=dataset",
                "labeled_per_class=[2,4]",
                "scored_on=unlabeled",
            ],
            ["tune.labeled_per_class=2"],
        ),
        (["seeds=0"], ["seeds", ">= 1"]),
        (["jobs=0"], ["jobs", ">= 1"]),
        (["labeled_per_class=[]"], ["labeled_per_class"]),
        (["labeled_per_class=2.5"], ["whole number"]),
        (["labeled_per_class=[1,15]", "n_train=100"], ["150 images", "n_train=100"]),
        (["-m", "method.p=1,0"], ["method.p", "> 0"]),
        (["-m", "out=a,b"], ["cannot be swept"]),
        (["method.mu=1,100"], ["-m"]),
        (["digits"], ["key=value"]),
        (["method.mu=(1"], ["'method.mu=\"(1\"'"]),
        (["dataset=file"], ["dataset.path"]),
        (["dataset.path=a.h5"], ["dataset=file"]),
        (["dataset=nuswide"], ["data/nuswide.h5", "rmsl-data get nuswide"]),
        (["experiment=rkml-table1", "dataset=digits", "method.k=3"], ["params.NAME.k"]),
        (["--config-dir", "nowhere"], ["nowhere", "not a folder"]),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(run, arguments, words):
    done = run(*arguments)
    assert done.status == 2
    assert all(word in done.err for word in words), done.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("path", ["données/a=1.h5", "my files/it's (1), new.h5"])
def test_awkward_paths_need_no_quotes(run, write_dataset, path):
    write_dataset(path)
    done = run("dataset=file", f"dataset.path={path}", "method=ridge", "out=résultats (1)")
    assert done.status == 0
    assert Path("résultats (1)/results.csv").is_file()


def test_any_method_takes_parameters_by_name(run, toy):
    done = run(toy, "methods=[2pknn,fme]", "params.2pknn.k=2", "params.fme.k=7", "seeds=1")
    assert done.column("k") == ["2", "7"]


def test_sweep_ends_in_one_table(run, toy):
    done = run("-m", toy, "method.mu=1,100", "method.lambda=1,1e4", "seeds=2", "out=sweep")
    pairs = [(float(row["mu"]), float(row["lambda"])) for row in done.rows()]
    assert sorted(pairs) == sorted(2 * [(1, 1), (1, 1e4), (100, 1), (100, 1e4)])
    assert done.out.count("Sweep over") == 1
    assert done.out.count("RMSL, mu=") == 4


def test_failed_cells_leave_gaps_and_the_others_go_on(run, toy):
    done = run("-m", toy, "method.k=3,4,60,5,70,6", "seeds=1")
    assert done.status == 1
    assert done.column("status") == ["ok", "ok", "failed", "ok", "failed", "ok"]
    assert [value == "" for value in done.column("map")] == [
        s != "ok" for s in done.column("status")
    ]
    assert "k=60" in done.err and "k=70" in done.err
    assert run("-m", toy, "method.k=3,4,60,5,70,6", "seeds=1").ran == 2


def test_a_method_that_declines_is_skipped_with_its_reason(run):
    done = run("methods=[cca_ls,ridge]", "seeds=1")
    assert done.status == 0
    assert done.column("status") == ["skipped", "ok"]
    assert "two views" in done.err


@pytest.mark.slow
def test_a_datasets_values_apply_to_its_views_unless_overridden(run, write_dataset):
    write_dataset("mine.h5", views=("LLC", "FK", "FC6", "CH"))
    Path("own/dataset").mkdir(parents=True)
    Path("own/dataset/mine.yaml").write_text(
        "{name: mine, path: mine.h5, views: [LLC, FK, FC6], network_params: {rmsl: {gamma: 7}},\n"
        " params: {rmsl: {gamma: 1e4, p: 0.8, scaling: none}}}"
    )

    def used(*arguments):
        row = run("-cd", "own", "dataset=mine", "seeds=1", *arguments).rows()[0]
        return float(row["gamma"]), float(row["p"]), row["scaling"]

    assert used("views=LLC+FK") == (1e4, 0.8, "none")
    assert used("views=LLC+FK", "method.p=1", "scaling=auto") == (1e4, 1, "auto")
    assert used("views=CH") == (RMSL().gamma, RMSL().p, "auto")
    assert used("views=LLC+FC6") == (7, RMSL().p, "auto")
    assert used("views=FC6", "dataset.params.rmsl.gamma=3") == (3, RMSL().p, "auto")
    one_search = ("tune=validation", "tune.per=dataset", "method.stages=[[q]]", "method.grid.q=[1]")
    assert used("views=FC6", *one_search)[0] == RMSL().gamma


@pytest.mark.slow
def test_streamed_scores_equal_whole_ones_and_read_the_test_set_once(run, toy, monkeypatch):
    arguments = (toy, "methods=[rmsl,kernel_ridge,sfss]", "labeled_per_class=[2,4]", "seeds=2")
    whole = run(*arguments, "store=whole").column("map")
    passes, score = [], scoring.score_streamed
    monkeypatch.setattr(scoring, "WHOLE_TEST_ROWS", 10)
    monkeypatch.setattr(scoring, "BLOCK_ROWS", 7)
    monkeypatch.setattr(
        scoring, "score_streamed", lambda ts, *a: (passes.append(len(ts)), score(ts, *a))
    )
    streamed = run(*arguments, "store=streamed").column("map")
    np.testing.assert_allclose(np.array(streamed, float), np.array(whole, float), atol=1e-12)
    assert passes == [12]
