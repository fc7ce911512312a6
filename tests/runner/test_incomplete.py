"""Incomplete data from the file to the table."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from sklearn import metrics

import rmsl_cli as rmsl
from rmsl_cli.data.benchmarks import BENCHMARKS
from rmsl_cli.evaluation.protocol import VALIDATION_PART, Protocol
from rmsl_cli.evaluation.splits import make_split, present_views
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.runner import scoring

N = 200
RNG = np.random.default_rng(0)
Y = RNG.random((N, 4)) < [0.5, 0.4, 0.3, 0.2]
VIEWS = {name: np.abs(np.tile(Y, 2) + 0.5 * RNG.normal(size=(N, 8))) for name in "ABC"}
PRESENT = RNG.random((N, 3)) < 0.7
KNOWN = RNG.random((N, 4)) < 0.6
PARTS = np.repeat([0, 2, 1], [120, 30, 50])
ALL = {"labeled_per_class": "all", "n_train": "all"}
ALL_KEYS = ("labeled_per_class=all", "seeds=1")


def write(path, views=VIEWS, labels=Y, **parts):
    with h5py.File(path, "w") as file:
        file.update({f"views/{name}": view for name, view in views.items()})
        file.update({"labels": labels, "split": PARTS == 1} | parts)
    return f"dataset={path}"


def scores(done):
    assert done.status == 0, done.err
    return [np.load(done.file("scores_file", row))["scores"] for row in range(len(done.rows()))]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["", "fold_masks/0/"])
def test_what_is_hidden_changes_no_score_of_any_method(run, where):
    hidden = ~KNOWN & (PARTS == 0)[:, None]
    masks = {f"{where}present/{name}": has for name, has in zip("AB", PRESENT.T, strict=False)}
    masks |= {f"{where}known": ~hidden, "folds": PARTS[None]}
    views = {name: VIEWS[name] for name in "AB"}
    other = {
        n: np.where(has[:, None], VIEWS[n], 50) for n, has in zip("AB", PRESENT.T[:2], strict=True)
    }
    keys = ("split=folds", "labeled_per_class=12", "top_classes=3", "seeds=1", "save=[scores]")
    every = f"methods=[{','.join(METHODS)}]"
    masks |= {f"class_vectors/{view}": np.tile(np.eye(4), 2) for view in views}
    first = run(write("a.h5", views, Y, **masks), every, *keys, "out=a", "store=sa")
    second = run(write("b.h5", other, Y ^ hidden, **masks), every, *keys, "out=b", "store=sb")
    assert set(first.column("status")) == {"ok"} and len(first.rows()) == len(METHODS)
    for name, ours, theirs in zip(METHODS, scores(first), scores(second), strict=True):
        assert np.array_equal(ours, theirs), name


@pytest.mark.slow
def test_views_that_the_protocol_drops_change_no_score(run, monkeypatch):
    monkeypatch.setattr(scoring, "WHOLE_TEST_ROWS", 10)
    keys = ("methods=[rmsl,kernel_ridge]", "missing_views=0.5", *ALL_KEYS)
    first = run(write("a.h5"), *keys, "save=[splits,scores,models]", "out=a")
    split = np.load(first.file("split_file"))
    has = dict(zip(split["views"], split["present"].T, strict=True))
    other = {name: np.where(has[name][:, None], view, -7) for name, view in VIEWS.items()}
    second = run(write("b.h5", other), *keys, "save=[scores]", "out=b")
    assert np.array_equal(scores(first), scores(second))
    test = split["test"]
    holed = [np.where(has[name][test, None], view[test], np.nan) for name, view in VIEWS.items()]
    again = rmsl.load_model(first.file("model_file")).decision_function(
        holed, split["present"][test]
    )
    np.testing.assert_allclose(again, scores(first)[0], atol=1e-9)


def test_the_filling_rule_is_the_training_mean_and_an_absent_label():
    train, test = PARTS == 0, PARTS == 1
    filled = [
        np.where(has[:, None], view, view[train & has].mean(axis=0))
        for view, has in zip(VIEWS.values(), PRESENT.T, strict=True)
    ]
    by_hand = rmsl.estimator("balanced_ridge").fit(
        [view[train] for view in filled], (Y & KNOWN)[train], labeled=KNOWN[train].any(axis=1)
    )
    masked = rmsl.estimator("balanced_ridge").fit(
        [view[train] for view in VIEWS.values()],
        Y[train],
        present=PRESENT[train],
        known=KNOWN[train],
    )
    np.testing.assert_allclose(
        masked.decision_function([view[test] for view in VIEWS.values()], PRESENT[test]),
        by_hand.decision_function([view[test] for view in filled]),
    )


class Watcher(Annotator):
    handles = ("absent views", "unknown labels")

    def _fit(self, views, Y):
        seen.update(Y=Y, present=np.column_stack([view.present for view in views]))

    def _scores(self, views):
        return np.tile(views[0].present[:, None], 4) * 1.0


seen = {}


def test_a_method_that_handles_the_masks_gets_them_and_the_notes_say_who_did_not():
    data = rmsl.from_arrays(VIEWS, Y, split=PARTS == 1, present=PRESENT, known=KNOWN)
    results = rmsl.compare(data, {"Own": Watcher(), "FME": "fme"}, seeds=1, **ALL)
    assert (seen["Y"] == ((2 * Y - 1) * KNOWN)[PARTS != 1]).all()
    assert (seen["present"] == PRESENT[PARTS != 1]).all()
    text = " ".join(repr(results).split())
    assert "training mean, for FME." in text and "counts as absent, for FME." in text


def test_the_benchmarks_protocol():
    data = rmsl.from_arrays(VIEWS, Y)
    shares = {"validation_fraction": 0.15, "missing_views": 0.5, "missing_labels": 0.5}
    protocol = Protocol(**ALL, split="random", test_fraction=0.15, **shares)
    split = make_split(data, protocol)
    validation = make_split(data, Protocol(**vars(protocol) | {"fold": VALIDATION_PART}))
    assert sorted([*split.train, *split.test, *validation.test]) == list(range(N))
    assert (len(split.train), len(split.test)) == (140, 30) and validation.test_known is None
    assert (validation.train_labels == split.train_labels).all()
    whole = 2 * Y[split.train] - 1
    assert (split.train_labels * whole >= 0).all()
    for sign in (1, -1):
        shown, there = (split.train_labels == sign).sum(axis=0), (whole == sign).sum(axis=0)
        assert np.abs(shown - there / 2).max() <= 0.5
    present, notes = present_views(data, protocol, ("C", "A", "B"))
    assert (present.sum(axis=0) == N / 2).all() and present.any(axis=1).all() and not notes
    assert (present_views(data, protocol, ("A", "B", "C"))[0] == present[:, [1, 2, 0]]).all()
    assert "A loses 0%" in present_views(data, protocol, ("A",))[1][0]


def test_kfold_tests_every_image_once_and_a_share_is_labelled(run):
    done = run(
        *(write("a.h5"), "method=ridge", "split=kfold", "seeds=4", "save=[splits]"),
        "labeled_fraction=[0.1,0.4]",
    )
    splits = [np.load(done.file("split_file", row)) for row in range(8)]
    assert sorted(np.concatenate([split["test"] for split in splits[:4]])) == list(range(N))
    assert done.column("count_labeled") == ["15"] * 4 + ["60"] * 4
    few, many = (splits[row]["train_labels"].any(axis=1) for row in (0, 4))
    assert not (few & ~many).any() and "0.1 labelled" in done.out
    loaded = rmsl.load_results(done.file("split_file").parents[1] / "results.csv").records[0]
    assert (loaded.setting["labeled_fraction"], loaded.labeled_per_class) == (0.1, "10%")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["split=kfold", "seeds=[3,4]"], "number of folds"),
        (["split=folds", "seeds=2"], "seeds=1 or fewer"),
        (["validation_fraction=0.9"], "Lower validation_fraction"),
        (["experiment=table1", "labeled_fraction=0.2"], "runs over labeled_per_class"),
        (["labeled_fraction=0.2", "labeled_per_class=3"], "labeled_per_class has no effect"),
        (["split=folds", "seeds=1", "validation_fraction=0.2"], "validation_fraction has no eff"),
        (["tune=validation", "tune.measure=macro_f1"], "tune.measure"),
    ],
)
def test_keys_that_cannot_hold_are_named(run, keys, message):
    assert message in run(write("a.h5", folds=PARTS[None]), "method=ridge", *keys).err


@pytest.mark.slow
def test_tuning_uses_the_validation_part_and_no_test_label(run):
    keys = ("method=ridge", "split=folds", "tune=validation", *ALL_KEYS)
    done = run(write("a.h5", folds=PARTS[None]), *keys, "out=a")
    tried = done.rows("search.csv")
    assert {(row["count_train"], row["count_test"]) for row in tried} == {("120", "30")}
    assert "on the validation images" in " ".join(done.out.split())
    flipped = run(write("b.h5", labels=Y ^ (PARTS == 1)[:, None], folds=PARTS[None]), *keys)
    assert [row["map"] for row in flipped.rows("search.csv")] == [row["map"] for row in tried]


THRESHOLDED = "measure=[hamming_loss,macro_f1,micro_f1,accuracy]"


@pytest.mark.slow
def test_thresholds_come_from_training_labels_alone(run):
    keys = ("method=ridge", "method.alpha=350", "missing_labels=0.5", THRESHOLDED, *ALL_KEYS)
    done = run(write("a.h5"), *keys, "save=[scores]", "out=a")
    flipped = run(write("b.h5", labels=Y ^ (PARTS == 1)[:, None]), *keys)
    loss, opposite = (float(each.rows()[0]["hamming_loss"]) for each in (done, flipped))
    # The same decisions are wrong exactly where they were right.
    assert loss + opposite == pytest.approx(1) and done.ran == 4
    assert run("dataset=a.h5", *keys, "out=again").ran == 0
    # A plain threshold would give no tag at all.
    assert scores(done)[0].max() < 0
    assert loss < Y[PARTS == 1].mean() / 2


def test_with_one_class_each_the_best_class_is_the_decision(run, toy):
    done = run(toy, "method=ridge", "seeds=1", THRESHOLDED, "save=[scores]")
    truth, guessed = np.arange(60) % 3, scores(done)[0].argmax(axis=1)
    assert float(done.rows()[0]["accuracy"]) == pytest.approx(np.mean(truth == guessed))
    expected = metrics.f1_score(truth, guessed, average="macro")
    assert float(done.rows()[0]["macro_f1"]) == pytest.approx(expected) and done.ran == 1


@pytest.mark.slow
def test_external_scores_are_thresholded_only_as_probabilities(run):
    chances = np.random.default_rng(1).random((50, 4))
    np.savez("theirs.npz", rows=np.flatnonzero(PARTS == 1), scores=chances)
    keys = (write("a.h5"), "method=external", "method.path=theirs.npz", THRESHOLDED, "seeds=1")
    unsaid = run(*keys)
    assert "probabilities=true" in unsaid.err and "hamming_loss" not in unsaid.rows()[0]
    said = run(*keys, "method.probabilities=true").rows()[0]
    assert float(said["hamming_loss"]) == pytest.approx(np.mean((chances > 0.5) != Y[PARTS == 1]))
    np.savez("theirs.npz", rows=np.flatnonzero(PARTS == 1), scores=chances + 1)
    assert "between 0 and 1" in run(*keys, "method.probabilities=true").err


@pytest.mark.slow
def test_the_benchmarks_table_has_published_rows_only_under_their_protocol(run):
    labels = np.random.default_rng(0).random((N, 260)) < 0.05
    classes = [*BENCHMARKS["corel5k"].typical_classes, *map(str, range(256))]
    write("a.h5", labels=labels, classes=classes)
    keys = ("experiment=incomplete", "dataset=corel5k", "dataset.path=a.h5", "methods=[ridge]")
    done = run(*keys, "seeds=2", "out=a", draw=True)
    table = {row["row"]: row for row in done.rows("incomplete.csv")}
    assert (table["TDLSR (published)"]["AP published"], table["TDLSR (published)"]["AP"]) == (
        "45.0",
        "",
    )
    losses = [float(row["ranking_loss"]) for row in done.rows()[:2]]
    assert float(table["Ridge"]["1-RL"]) == pytest.approx(100 * (1 - np.mean(losses)), abs=1e-3)
    assert "six views" in Path("a/incomplete.md").read_text()
    for curve in ("views", "labels"):
        points = done.rows(f"incomplete-{curve}.csv")
        assert [list(row.values())[3] for row in points] == ["0", "0.3", "0.5", "0.7"]
        assert len({row["mean"] for row in points}) == 4
    assert "(published)" not in run(*keys, "seeds=1", "missing_labels=0.3").out


@pytest.mark.slow
def test_only_the_cells_of_a_thresholded_table_are_calibrated(run):
    done = run(write("a.h5"), "experiment=incomplete", "methods=[ridge]", "seeds=1")
    calibrated = [row for row in done.rows() if row["hamming_loss"]]
    assert len(calibrated) == 1 and done.ran == len(done.rows()) + 3 == 10
