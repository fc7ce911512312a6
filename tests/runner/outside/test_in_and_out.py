"""Splits, scores and models leave a run; other people's scores and estimators enter one."""

import json
import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.multiclass import OneVsRestClassifier

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.runner import scoring

pytestmark = pytest.mark.slow


def stored():
    with h5py.File("toy.h5") as file:
        return [file["views/A"][:], file["views/B"][:]], file["labels"][:]


def outside_scores(split, **params):
    X, known = np.hstack(stored()[0]), split["train_labels"].any(axis=1)
    model = OneVsRestClassifier(LogisticRegression(**params))
    model.fit(X[split["train"][known]], split["train_labels"][known] > 0)
    return model.decision_function(X[split["test"]])


def test_a_model_trained_outside_stands_beside_rmsl(run, toy):
    exported, expected = run(toy, "seeds=2", "save=[splits]", "out=splits"), []
    Path("theirs").mkdir()
    for seed in range(2):
        split = np.load(exported.file("split_file", seed))
        scores, order = outside_scores(split), np.random.default_rng(0).permutation(60)
        np.savez(f"theirs/seed{seed}.npz", rows=split["test"][order], scores=scores[order])
        expected.append(average_precision_score(stored()[1][split["test"]], scores))
    beside = (
        toy,
        "seeds=2",
        "methods=[rmsl,external]",
        "params.external.path=theirs/seed{seed}.npz",
    )
    done = run(*beside, draw=True)
    assert [float(value) for value in done.column("map")[2:]] == pytest.approx(expected)
    assert "RMSL" in done.out and f"{100 * np.mean(expected):.2f}" in done.out
    np.savez("theirs/seed1.npz", rows=split["test"], scores=-scores)
    assert float(run(*beside).column("map")[3]) < 0.5


def test_saved_scores_come_back_in_with_the_same_measures(run, toy):
    first = run(toy, "seeds=2", "save=[scores]", "out=o")
    table = first.column("map")
    pattern = str(first.file("scores_file")).replace("seed0", "seed{seed}")
    Path("own/method").mkdir(parents=True)
    Path("own/method/theirs.yaml").write_text(f"label: Theirs\npath: '{pattern}'\n")
    assert run(toy, "seeds=2", "-cd", "own", "method=theirs").column("map") == table
    # Into the folder that holds them, whose other files are now stale.
    done = run(toy, "seeds=2", "method=external", f"method.path='{pattern}'", "out=o")
    assert done.column("map") == table and len(list(Path("o/scores").iterdir())) == 2


ROWS, SCORES = np.arange(60, 120), np.ones((60, 3))
ONE_NAN = np.where(ROWS[:, None] == 70, np.nan, SCORES)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"rows": ROWS[1:], "scores": SCORES[1:]}, "missing rows: 60"),
        ({"rows": np.r_[61, ROWS[1:]], "scores": SCORES}, "repeated rows: 61"),
        ({"rows": ROWS + 1, "scores": SCORES}, "unknown rows: 120"),
        ({"rows": ROWS, "scores": SCORES[:, :2]}, "(60, 2)"),
        ({"rows": ROWS, "scores": ONE_NAN}, "row 70, class '0' is NaN"),
        ({"rows": ROWS, "scores": SCORES, "classes": ["2", "1", "0"]}, "'classes'"),
        ({"rows": ROWS + 0.5, "scores": SCORES}, "whole numbers"),
        ({"scores": SCORES}, "no 'rows'"),
        ({"rows": ROWS, "scores": SCORES.astype(object)}, "archive of numbers"),
        (None, "not there"),
    ],
)
def test_bad_scores_are_refused_before_any_training(run, toy, arrays, cause):
    if arrays:
        np.savez("theirs.npz", **arrays)
    done = run(toy, "seeds=1", "methods=[rmsl,external]", "params.external.path=theirs.npz")
    assert done.status == 2 and "theirs.npz" in done.err and cause in done.err
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("key", "values", "arguments"),
    [
        ("seed", [0, 1], ["seeds=2"]),
        ("labeled_per_class", [1, 20], ["labeled_per_class=[1,20]"]),
        ("label_noise", [0.25, 0.5], ["label_noise=[0.25,0.5]"]),
        ("missing_views", [0.0, 0.5], ["-m", "missing_views=0,0.5"]),
        ("n_train", [30, 60], ["-m", "n_train=30,60"]),
    ],
)
def test_one_file_cannot_stand_for_two_training_sets(run, toy, key, values, arguments):
    command = (toy, "method=external", "seeds=1", *arguments)
    np.savez("theirs.npz", rows=ROWS, scores=SCORES)
    done = run(*command, "method.path=theirs.npz")
    assert done.status == 2 and f"put {{{key}}} in the path" in done.err

    right = np.eye(3)[ROWS % 3]
    for value, scores in zip(values, (right, -right), strict=True):
        np.savez(f"theirs{value}.npz", rows=ROWS, scores=scores)
    first, second = run(*command, f"method.path=theirs{{{key}}}.npz").column("map")
    assert float(first) == 1 and float(second) < 0.5


def test_a_file_that_repeats_its_split_is_held_to_it(run, toy):
    saved = run(toy, "method=pop", "seeds=1", "labeled_per_class=20", "save=[splits]")
    np.savez("theirs.npz", **np.load(saved.file("split_file")), rows=ROWS, scores=SCORES)
    command = (toy, "method=external", "method.path=theirs.npz", "seeds=1")
    assert run(*command, "labeled_per_class=20").status == 0
    assert "trained on other images or labels" in run(*command, "labeled_per_class=1").err


def test_scoring_the_unlabelled_training_images(run, toy):
    done = run(toy, "seeds=1", "scored_on=unlabeled", "save=[splits,models]")
    split, (views, labels) = np.load(done.file("split_file")), stored()
    hidden = split["train"][~split["train_labels"].any(axis=1)]
    scores = rmsl.load_model(done.file("model_file")).decision_function([v[hidden] for v in views])
    assert len(hidden) == 45 == int(done.column("count_test")[0])
    assert float(done.column("map")[0]) == pytest.approx(
        average_precision_score(labels[hidden], scores)
    )
    assert "test images" not in done.out
    # The fit has its own key, so the test set needs no second one.
    assert run(toy, "seeds=1").ran == 0
    assert run(toy, "scored_on=unlabeled", "labeled_per_class=all").status == 2


def test_every_built_in_model_is_saved_and_gives_equal_scores(run, toy):
    with h5py.File("toy.h5", "a") as file:
        file["views/B"][:, 0] *= 1e4
        file.update({f"class_vectors/{view}": np.eye(3, 6) for view in "AB"})
    names = ",".join(f"'{name}'" for name in METHODS)
    saving = ("labeled_per_class=15", "seeds=1", "save=[scores,models]", "params.sfss.fusion=late")
    done, (views, _) = run(toy, f"methods=[{names}]", *saving), stored()
    assert done.column("status") == ["ok"] * len(METHODS)
    for row, name in enumerate(METHODS):
        saved, model = (
            np.load(done.file("scores_file", row)),
            rmsl.load_model(done.file("model_file", row)),
        )
        test = [view[saved["rows"]] for view in views]
        np.testing.assert_allclose(
            model.decision_function(test), saved["scores"], 1e-6, 1e-9, err_msg=name
        )
        assert (model.predict(dict(zip("AB", test, strict=True))).sum(axis=1) == 1).all()
        assert (model.views, model.classes) == (["A", "B"], ["0", "1", "2"])
        assert all(a.dtype != object for a in np.load(done.file("model_file", row)).values())


@pytest.mark.parametrize(
    "named", ["os:system", "pathlib:Path", "rmsl_cli.methods.base:check_views"]
)
def test_a_model_file_can_name_no_other_code(run, toy, named):
    arrays = dict(np.load(run(toy, "seeds=1", "save=models").file("model_file")))
    header = arrays["header"].tobytes().decode()
    edited = header.replace('"RMSL"', json.dumps(named))
    assert edited != header
    np.savez("edited.npz", **arrays | {"header": np.frombuffer(edited.encode(), np.uint8)})
    Path("pickled.npz").write_bytes(pickle.dumps(rmsl.RMSL()))
    for file in ("edited.npz", "pickled.npz"):
        with pytest.raises(InputError, match=f"{file} is not a whole model"):
            rmsl.load_model(file)


def target(text):
    Path("own/method").mkdir(parents=True, exist_ok=True)
    Path("own/method/theirs.yaml").write_text(text)
    return "-cd", "own", "dataset=toy.h5", "method=theirs", "seeds=1", "scaling=none"


PIPELINE = """_target_: sklearn.pipeline.Pipeline
steps:
  - [same, {_target_: sklearn.preprocessing.FunctionTransformer}]
  - [last, {_target_: sklearn.linear_model.LogisticRegression}]
last__C: 0.01
"""


@pytest.mark.parametrize(
    "text", ["_target_: sklearn.linear_model.LogisticRegression\nC: 0.01", PIPELINE]
)
def test_a_scikit_learn_class_is_a_method(run, toy, text):
    done = run(*target(text), "save=[splits,scores,models]")
    expected = outside_scores(np.load(done.file("split_file")), C=0.01)
    np.testing.assert_allclose(np.load(done.file("scores_file"))["scores"], expected, atol=1e-9)
    assert done.column("model_file") == [""] and "no model of theirs" in done.err
    assert run(*target(text)).ran == 0
    assert run(*target(text.replace("0.01", "10"))).ran == 1


def test_a_scikit_learn_class_is_swept_and_tuned(run, toy):
    arguments = target("_target_: sklearn.svm.SVC\ngrid: {C: [1e-3, 10]}")
    assert len(set(run("-m", *arguments, "method.gamma=0.01,1").column("map"))) == 2
    assert {row["C"] for row in run(*arguments, "tune=validation").rows("search.csv")} == {
        "0.001",
        "10",
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("_target_: os.mkdir\npath: made", "not an estimator class"),
        ("_target_: sklearn.datasets.get_data_home\ndata_home: made", "not an estimator class"),
        (
            "_target_: sklearn.svm.SVC\nC: {_target_: os.mkdir, path: made}",
            "not an estimator class",
        ),
        ("_target_: sklearn.decomposition.PCA", "classifier or regressor"),
        ("_target_: sklearn.svm.SVC\ngama: 1", "Did you mean 'gamma'"),
    ],
)
def test_a_target_names_nothing_else(run, toy, text, words):
    done = run(*target(text))
    assert done.status == 2 and words in done.err and "theirs.yaml" in done.err
    assert not Path("made").exists()


@pytest.mark.parametrize("scaling", ["none", "unit", "standard"])
def test_scoring_together_keeps_the_order_of_close_scores(run, toy, monkeypatch, scaling):
    with h5py.File("toy.h5", "a") as file:
        file["views/A"][:] += 1e6 if scaling != "unit" else 3
    arguments = (
        "-m",
        toy,
        f"scaling={scaling}",
        "methods=[rmsl,ridge,fme]",
        "params.fme.fusion=late",
    )
    arguments += ("params.ridge.alpha=1,1e10", "seeds=1", "save=scores")
    whole = run(*arguments, "store=whole", "out=whole")
    monkeypatch.setattr(scoring, "WHOLE_TEST_ROWS", 10)
    monkeypatch.setattr(scoring, "BLOCK_ROWS", 7)
    monkeypatch.setattr(scoring.Scorer, "score", None)
    together = run(*arguments, "store=together", "out=together")
    assert together.column("status") == ["ok"] * 4
    for row in range(4):
        a, b = (np.load(done.file("scores_file", row))["scores"] for done in (whole, together))
        assert (np.abs(a - b).max(axis=0) < 1e-4 * a.std(axis=0)).all()
