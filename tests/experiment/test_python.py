"""Experiments from Python."""

import os
import re
from dataclasses import replace
from pathlib import Path

import hydra
import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn import linear_model, semi_supervised
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import rmsl_cli as rmsl
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.ridge import Ridge
from tests.runner.outside.test_in_and_out import stored

ROOT = Path(__file__).parents[2]


def maps(results):
    return list(results.frame["map"])


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_readmes_example_gives_the_command_lines_number(run):
    names = {}
    exec(blocks("README.md")[0], names)
    frame = names["results"].frame
    command = [float(value) for value in run("store=other").column("map")]
    assert list(frame["map"][frame["method"] == "RMSL"]) == command


@pytest.mark.slow
def test_the_tutorial_runs_as_written():
    names = {}
    try:
        for block in blocks("docs/python.md"):
            exec(block, names)
    finally:
        MEASURES.pop("auc", None)
    assert names["again"].ran == 0 and Path("first/report.html").is_file()
    assert set(names["both"].frame["status"]) == {"ok"}


@pytest.mark.slow
def test_compare_and_the_command_are_one_way(run, toy):
    views, labels = stored()
    keys = ("methods=[rmsl,rmsl_kernel,fme]", "params.rmsl.mu=10", "params.fme.fusion=late")
    done = run(toy, *keys, "labeled_per_class=[1,5]", "seeds=2", "out=command", draw=True)
    arrays = rmsl.from_arrays(
        dict(zip("AB", views, strict=True)), labels, split=np.arange(120) >= 60
    )
    methods = {"A": rmsl.RMSL(mu=10), "B": "rmsl_kernel", "C": rmsl.estimator("fme", fusion="late")}
    for data in (arrays, rmsl.load("toy.h5"), "toy.h5", Path("toy.h5")):
        results = rmsl.compare(data, methods, labeled_per_class=[1, 5], seeds=2, store=None)
        assert maps(results) == [float(value) for value in done.column("map")]
    assert list(results.frame["method"].unique()) == ["A", "B", "C"]
    assert rmsl.compare("toy.h5", methods, labeled_per_class=np.array([1, 5]), seeds=2).ran == 0
    results.report("python")
    assert set(os.listdir("python")) == set(os.listdir("command"))
    written = pd.read_csv("python/results.csv", float_precision="round_trip")
    assert list(written) == list(results.frame) and list(written["map"]) == maps(results)


@pytest.mark.slow
def test_an_estimator_is_tuned_as_its_config_is(run, toy):
    tuned = rmsl.compare("toy.h5", rmsl.estimator("fme", mu=3), tune="validation", seeds=1)
    done = run(toy, "method=fme", "method.mu=3", "tune=validation", "seeds=1")
    assert (done.ran, [float(done.column("map")[0])]) == (0, maps(tuned))
    grid = {"LR": {"grid": {"C": [1e-3, 1.0]}}}
    keys = {"params": grid, "tune": {"mode": "validation", "folds": 2}, "seeds": 1}
    assert (
        len(rmsl.compare("toy.h5", {"LR": linear_model.LogisticRegression()}, **keys).candidates)
        == 4
    )


def test_an_experiment_and_its_saved_config(run, toy):
    results = rmsl.compare("toy.h5", ["ridge"], experiment="table4", seeds=1, out="first")
    assert list(results.frame["views"]) == ["A", "B", "A+B"]
    assert run("-cd", "first", "-cn", "run", "out=second").column("key") == list(
        results.frame["key"]
    )


@pytest.mark.slow
def test_a_new_measure_fits_nothing_again(toy, monkeypatch):
    keys = {"seeds": 2, "tune": "validation", "save": ["scores"]}
    first = rmsl.compare("toy.h5", ["ridge", "label_spreading"], **keys)
    monkeypatch.setattr(Annotator, "fit", None)
    monkeypatch.setitem(MEASURES, "auc", None)
    rmsl.metrics.add_measure("auc", roc_auc_score, label="AUC")
    second = rmsl.compare("toy.h5", ["ridge", "label_spreading"], measure=["map", "auc"], **keys)
    scores = np.load(first.files[first.frame["scores_file"][0]])
    assert (second.ran, maps(second)) == (0, maps(first)) and "AUC" in repr(second)
    assert second.frame["auc"][0] == roc_auc_score(stored()[1][scores["rows"]], scores["scores"])


@pytest.mark.slow
def test_tuning_follows_a_measures_direction(toy, monkeypatch):
    monkeypatch.setitem(MEASURES, "loss", None)
    loss = lambda truth, scores: 1 - rmsl.metrics.mean_average_precision(truth, scores)  # noqa: E731
    rmsl.metrics.add_measure("loss", loss, higher_is_better=False)
    by_map, by_loss = (
        rmsl.compare("toy.h5", "ridge", tune={"mode": "test", "measure": name})
        for name in ("map", "loss")
    )
    assert list(by_loss.frame["alpha"]) == list(by_map.frame["alpha"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(copy=False), linear_model.LogisticRegression()),
        GaussianNB(),
        RandomForestClassifier(10),
        linear_model.Lasso(0.01),
        linear_model.MultiTaskLasso(0.01),
        MultiOutputClassifier(GaussianNB()),
        ClassifierChain(GaussianNB()),
        semi_supervised.LabelSpreading(gamma=2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learn_estimators_work_as_they_are(toy, estimator):
    first, second = (rmsl.compare("toy.h5", estimator, seeds=1, store=None) for _ in range(2))
    assert maps(first) == maps(second) and maps(first)[0] > 0.8


def test_scikit_learns_ridge_equals_ours(toy):
    theirs, ours = maps(rmsl.compare("toy.h5", {"a": linear_model.Ridge(2), "b": "ridge"}, seeds=1))
    assert theirs == pytest.approx(ours)


def test_a_class_with_no_labelled_example_ranks_last(toy):
    views, labels = stored()
    labels[:60, 2] = 0
    data = rmsl.from_arrays(views, labels, split=np.arange(120) >= 60)
    with pytest.warns(DataWarning, match="has 0"):
        results = rmsl.compare(data, linear_model.LogisticRegression(), seeds=1, save="scores")
    assert (np.load(*results.files.values())["scores"].argmin(axis=1) == 2).all()


def test_the_callers_own_code_is_never_taken_from_the_store(toy):
    class Mine(Ridge):
        pass

    piped = make_pipeline(FunctionTransformer(lambda X: X), linear_model.Ridge())
    methods = {"mine": Mine(), "piped": piped, "theirs": linear_model.Ridge()}
    assert [rmsl.compare("toy.h5", methods, seeds=1).ran for _ in range(2)] == [3, 2]


@pytest.mark.slow
def test_changes_to_a_loaded_dataset_count(toy):
    data = rmsl.load("toy.h5")
    assert data.views["A"][3, 2] == data.views["A"][:5][3, 2] == stored()[0][0][3, 2]
    one_view = rmsl.compare(replace(data, views={"A": data.views["A"]}), "ridge")
    assert maps(one_view) == maps(rmsl.compare(data, "ridge", views="A", store=None))
    data.labels[60:] = np.roll(data.labels[60:], 1, axis=1)
    assert max(maps(rmsl.compare(data, "ridge"))) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_no_file_or_worker_outlives_a_run(toy, write_dataset, jobs):
    data = rmsl.load("toy.h5")
    rmsl.compare(data, ["ridge", "euclid"], jobs=jobs)
    with pytest.raises(InputError):
        rmsl.compare(data, "ridge", n_train=3)
    processes = [psutil.Process(), *psutil.Process().children()]
    assert not [f for p in processes for f in p.open_files() if f.path.startswith(os.getcwd())]
    write_dataset(seed=1)
    with pytest.raises(InputError, match="load it again"):
        rmsl.compare(data, "ridge")


@pytest.mark.slow
def test_results_display_and_load(toy):
    monday = rmsl.compare("toy.h5", {"<b>A</b>": "ridge"}, out="monday")
    assert "<table" in monday._repr_html_() and "&lt;b&gt;A" in monday._repr_html_()
    assert rmsl.load_results("monday").records == monday.records
    assert repr(rmsl.load_results("monday")) == repr(monday)
    before = {file: file.read_bytes() for file in Path("monday").rglob("*.*")}
    rmsl.load_results("monday").report("monday")
    assert before == {file: file.read_bytes() for file in Path("monday").rglob("*.*")}
    tuesday = rmsl.compare("toy.h5", ["ridge"], params={"ridge": {"alpha": 9}}, out="tuesday")
    both = rmsl.load_results("monday", "tuesday/results.csv", "monday")
    assert maps(both) == maps(monday) + maps(tuesday)
    assert f"{100 * np.mean(maps(tuesday)):.2f}" in repr(both)
    with pytest.raises(InputError, match="nowhere holds no results"):
        rmsl.load_results("nowhere")


def test_inside_another_hydra_application(toy):
    Path("theirs").mkdir()
    Path("theirs/app.yaml").write_text("a: 1")
    with hydra.initialize_config_dir(str(Path("theirs").absolute()), version_base="1.3"):
        assert len(maps(rmsl.compare("toy.h5", "ridge"))) == 3
        assert hydra.compose("app").a == 1


def test_labels_in_any_form(toy):
    views, labels = stored()
    names = np.array(["cat", "dog", "eel"])
    for given in (labels, 2 * labels.astype(int) - 1, labels.argmax(1), names[labels.argmax(1)]):
        np.testing.assert_array_equal(rmsl.from_arrays(views, given).labels, labels)
    assert rmsl.from_arrays(views, names[labels.argmax(1)]).classes == list(names)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda X, Y: rmsl.from_arrays({"A": X[1:]}, Y), "119 rows"),
        (lambda X, Y: rmsl.from_arrays({"A": X * np.nan}, Y), "view A"),
        (lambda X, Y: rmsl.from_arrays(X, Y, split=[1, 2]), "split must be 120"),
        (lambda X, Y: rmsl.from_arrays(X, Y, classes="ab"), "must have 3"),
        (lambda X, Y: rmsl.from_arrays(X, Y.argmax(1) - 1), "labeled="),
        (lambda X, Y: rmsl.compare("toy.h5", "rigde"), "Did you mean 'ridge'"),
        (lambda X, Y: rmsl.compare("toy.h5", "ridge", seed=1), "Did you mean 'seeds'"),
        (lambda X, Y: rmsl.compare("toy.h5", StandardScaler()), "classifier or regressor"),
        (lambda X, Y: rmsl.compare("toy.h5", {"a": GaussianNB}), "an instance"),
        (lambda X, Y: rmsl.compare("toy.h5", rmsl.RMSL(p=0)), "> 0"),
        (lambda X, Y: rmsl.estimator("ridge", alhpa=1), "method.alpha"),
    ],
)
def test_bad_input_is_named(toy, call, words):
    views, labels = stored()
    with pytest.raises(InputError, match=words):
        call(views[0], labels)
