"""What a user gives is what runs, is stored under its own key, and is described truly."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import ClassifierChain
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import rmsl_cli as rmsl
from rmsl_cli.errors import DataWarning
from rmsl_cli.evaluation.protocol import VALIDATION_PART, Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.files import digest
from tests.experiment.test_evidence import twins
from tests.runner.outside.test_user_code import method, write


@pytest.mark.slow
def test_pipelines_that_differ_in_a_frozen_estimator_are_different_methods():
    def pipeline(column):
        sample = np.outer([-1, 1], np.eye(8)[column])
        return make_pipeline(FrozenEstimator(PCA(1).fit(sample)), LogisticRegression())

    both = rmsl.compare(twins(), {"signal": pipeline(0), "noise": pipeline(3)}, seeds=1)
    alone = rmsl.compare(twins(), {"noise": pipeline(3)}, seeds=1, store=None)
    assert both.frame["map"][1] == alone.frame["map"][0] < both.frame["map"][0]
    assert rmsl.compare(twins(), {"signal": pipeline(0)}, seeds=1).ran == 0


@pytest.mark.slow
def test_a_search_around_a_classifier_chain_is_fitted_on_all_classes_at_once():
    chain = ClassifierChain(LogisticRegression())
    search = GridSearchCV(chain, {"order": [None, [2, 1, 0]]}, cv=2)
    results = rmsl.compare(twins(), {"chain": make_pipeline(search)}, labeled_per_class=15, seeds=1)
    assert results.frame["map"][0] > 0.7


def test_a_grid_tries_a_count_and_a_share_that_python_takes_for_equal():
    params = {"tree": {"grid": {"max_features": [1, 1.0]}}}
    tree = {"tree": DecisionTreeRegressor()}
    results = rmsl.compare(twins(), tree, params=params, tune="test", seeds=1)
    tried = {repr(r.params["max_features"]): r.measures["map"] for r in results.candidates}
    assert list(tried) == ["1", "1.0"] and tried["1"] != tried["1.0"]
    (record,) = results.records
    assert (record.tuning["candidates"], record.measures["map"]) == (2, max(tried.values()))


@pytest.mark.slow
def test_a_sweep_runs_both_and_hydras_keys_may_stand_beside_a_target(run, toy):
    tree = {"_target_": "sklearn.tree.DecisionTreeRegressor", "_convert_": "all"}
    config = {"_target_": "sklearn.ensemble.BaggingRegressor", "_args_": [tree], "n_estimators": 2}
    write("own/method/bag.yaml", yaml.dump(config | {"_convert_": "all", "_recursive_": True}))
    command = ("-cd", "own", toy, "method=bag", "seeds=1")
    done = run(*command, "-m", "method.max_features=1,1.0")
    assert done.column("max_features") == ["1", "1.0"] and "max_features=1.0" in done.out
    assert "_partial_: True cannot be followed" in run(*command, "+method._partial_=true").err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        (["-m", "mu=1,100"], "'method.mu'"),
        (["methods=[ridge,sfss]", "mu=1"], "'params.sfss.mu'"),
        (["folds=5"], "'tune.folds'"),
        (["mesure=map"], "'measure'"),
    ],
)
def test_a_key_without_its_section_is_given_its_section(run, arguments, meant):
    assert f"Did you mean {meant}?" in run(*arguments).err


@pytest.mark.filterwarnings("error::rmsl_cli.errors.DataWarning")
def test_folds_that_are_not_used_get_a_warning():
    data = twins()
    folded = rmsl.from_arrays(data.views, data.labels, folds=[np.arange(200) % 2])
    with pytest.warns(DataWarning, match="no effect without split=folds"):
        rmsl.compare(folded, ["pop"], seeds=1)
    rmsl.compare(folded, ["pop"], seeds=1, split="folds")


def test_the_validation_part_sees_the_label_noise_and_the_test_set_does_not():
    data, noisy = twins(), {"label_noise": 0.5, "validation_fraction": 0.3}
    validation = make_split(data, Protocol(fold=VALIDATION_PART, **noisy))
    wrong = (validation.test_labels != data.labels[validation.test]).any(axis=1)
    assert wrong.mean() == pytest.approx(0.5, abs=0.15)
    test = make_split(data, Protocol(**noisy))
    assert np.array_equal(test.test_labels, data.labels[test.test])


@pytest.mark.slow
def test_saved_choices_are_not_called_tuned_once_the_dataset_was_replaced(run, write_dataset):
    def again(folder, out, *more):
        done = run("-cd", folder, "-cn", "tuned", f"out={out}", *more)
        return "has changed since" in done.err, "Parameters: tuned" in " ".join(done.out.split())

    run(write_dataset(), "method=ridge", "tune=validation", "seeds=1", "out=first")
    assert again("first", "same") == (False, True)
    write_dataset(seed=1)
    assert again("first", "stale") == again("stale", "still") == (True, False)
    assert again("first", "fresh", "chosen=[]") == (False, True)


@pytest.mark.slow
def test_saved_choices_say_so_if_the_code_changed_or_nothing_is_known_of_their_search(run, toy):
    run(*method(), "+method.grid.alpha=[1,10]", "tune=test", "out=first")
    method("self.alpha *= 2")
    command = ("-cd", "own", "-cd", "first", "-cn", "tuned", "out=again")
    done = run(*command)
    assert "its code has changed" in done.err and "not tuned for this code" in done.out
    saved = yaml.safe_load(Path("first/tuned.yaml").read_text())
    del saved["chosen"][0]["searched_with"]
    Path("first/tuned.yaml").write_text(yaml.dump(saved))
    assert "did not record its data" in " ".join(run(*command).out.split())


def test_another_run_with_a_small_store_leaves_what_this_one_saves(monkeypatch):
    run_jobs = Engine.run

    def beside_another_run(engine, jobs, store, shared, on_done):
        return run_jobs(engine, jobs, store, shared, lambda _: Store(store.folder, 0).prune())

    monkeypatch.setattr(Engine, "run", beside_another_run)
    results = rmsl.compare(twins(), ["ridge"], save=["models", "scores", "splits"])
    store = Store(Path("results/store").absolute(), 0)
    store.prune()
    results.report("out")
    assert len(list(Path("out").glob("*/*.npz"))) == 9
    del results
    store.prune()
    assert not list(store.folder.rglob("*.npz"))


def test_a_run_that_was_killed_holds_nothing():
    store = Store(Path("store").absolute(), 0)
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    for key, process in ((digest("dead"), ended.pid), (digest("alive"), os.getpid())):
        store.write_scores(key, {}, {})
        name = store.archive("scores", key).relative_to(store.folder).as_posix()
        held = {"host": os.uname().nodename, "process": process, "files": [name]}
        write(f"store/held/{key}.json", json.dumps(held))
    store.prune()
    assert {file.stem for file in store.folder.rglob("*.*")} == {digest("alive")}


def test_results_csv_says_which_methods_are_reconstructions():
    rmsl.compare(twins(), ["ridge", "taylorboost"], seeds=1, out="out")
    read = rmsl.load_results("out/results.csv")
    assert list(read.frame["reconstructed"]) == [False, True]
    assert "Reconstructed without the original source: TaylorBoost" in repr(read)


def test_a_random_state_that_is_given_is_kept_and_any_other_is_the_seed(toy):
    values = {"solver": "paper", "max_iter": 2}
    methods = {
        "zero": rmsl.RMSL(**values, random_state=0),
        "one": rmsl.RMSL(**values, random_state=1),
        "open": rmsl.RMSL(**values),
        "named zero": rmsl.estimator("rmsl", **values, random_state=0),
        "named open": rmsl.estimator("rmsl", **values),
    }
    results = rmsl.compare("toy.h5", methods, seeds=[1], save=["scores"])
    scores = {
        record.method: np.load(results.files[record.files["scores_file"]])["scores"]
        for record in results.records
    }
    assert not np.allclose(scores["zero"], scores["one"])
    for name, same in {"open": "one", "named open": "one", "named zero": "zero"}.items():
        np.testing.assert_allclose(scores[name], scores[same], atol=1e-9)


def run_exhibit(run, toy, keys):
    node = {"rows": {"methods": ["ridge"]}} | keys
    write(
        "own/experiment/mine.yaml", "# @package _global_\n" + yaml.dump({"exhibits": {"t": node}})
    )
    return run("-cd", "own", "experiment=mine", toy, "seeds=1")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cited": [{"label": "X", "values": [1]}]}, "cited must be true or false"),
        ({"cited": "no"}, "value of exhibits.t.cited"),
        ({"published": ["rmsl"]}, "value of exhibits.t.published"),
        ({"convergence": "no"}, "value of exhibits.t.convergence"),
        ({"kind": "lines", "log_x": 2}, "value of exhibits.t.log_x"),
        ({"compare": "rows"}, "Did you mean 'row'?"),
        ({"caption": ["a", "b"]}, "caption must be a text"),
        ({"latex": "$x$"}, "latex must map labels"),
        ({"columns": {"setting": "n_train", "param": "alpha"}}, "not over setting and param"),
        ({"columns": {"views": "sizes", "values": [1]}}, "takes no `values`"),
        ({"rows": {"methods": ["ridge"], "label": "My {}"}}, "takes no `label`"),
        ({"columns": {"measure": "map", "values": [1, 2]}}, "needs a pattern"),
        ({"base": {"params": ["alpha"]}}, "params must map"),
    ],
)
def test_an_exhibit_key_that_cannot_be_followed_stops_the_run(run, toy, keys, message):
    done = run_exhibit(run, toy, keys)
    assert done.status == 2 and message in done.err


def test_an_exhibit_key_with_nothing_to_act_on_is_named(run, toy):
    done = run_exhibit(run, toy, {"log_x": True, "focus": "rigde", "datasets": "digits"})
    assert done.status == 0
    assert "log_x has no effect" in done.err and "focus: rigde has no effect" in done.err
