"""Probabilities and thresholds with few labels, of rmsl_auto and of calibrated methods."""

import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.methods.auto import estimator, link
from tests.methods.names.test_names import named

BOTH = ["rmsl_auto", "ridge"]


def separable(n=800, n_tags=40):
    """Images of one or two tags, each of which adds its own vector."""
    rng, truth = np.random.default_rng(0), np.zeros((n, n_tags))
    truth[np.arange(n)[:, None], rng.integers(n_tags, size=(n, 2))] = 1
    truth[::2] = np.eye(n_tags)[truth[::2].argmax(axis=1)]
    return truth @ rng.normal(size=(n_tags, 200)) + 0.1 * rng.normal(size=(n, 200)), truth


def measures(data, methods, names, **keys):
    results = rmsl.compare(data, methods, measure=names, seeds=1, **keys)
    return [record.measures for record in results.records]


@pytest.mark.parametrize("per_class", [1, 2])
def test_on_digits_the_top_probability_is_near_the_accuracy(per_class):
    X, classes = load_digits(return_X_y=True)
    labeled = np.arange(700) < 10 * per_class
    model = rmsl.estimator("rmsl_auto").fit(X[:700], np.eye(10)[classes[:700]], labeled)
    chances = model.predict_proba(X[700:])
    accuracy = np.mean(chances.argmax(axis=1) == classes[700:])
    assert chances.max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)
    assert chances.sum(axis=1).mean() == pytest.approx(1, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(("per_class", "floor"), [(1, 0.8), (2, 0.98)])
def test_separable_tags_are_given(per_class, floor):
    data = rmsl.from_arrays(*separable())
    ours, ridge = measures(data, BOTH, ["micro_f1"], labeled_per_class=per_class)
    assert ours["micro_f1"] > ridge["micro_f1"] - 0.02 and ridge["micro_f1"] > floor


def test_the_link_sees_scores_that_are_held_out_of_the_names_prior_too(monkeypatch):
    X, truth, names = named(120)
    seen, fit = [], link.TagLink.fit
    # The noise level is one number, chosen on all labels.
    monkeypatch.setattr(estimator, "weigh", lambda *_, **__: (np.ones(1), 0.3))
    monkeypatch.setattr(link.TagLink, "fit", lambda *args: seen.append(args) or fit(*args))

    def held_out(labels):
        seen.clear()
        estimator.AutoRMSL().fit([X[:20]], 2 * labels[:20] - 1, class_vectors=[names])
        rates, scores, *_ = seen[0]
        return scores + rates

    flipped = truth ^ (np.arange(120) == 7)[:, None]
    before, after = held_out(truth), held_out(flipped)
    np.testing.assert_allclose(after[7], before[7], atol=1e-6)
    assert np.abs(after - before).max() > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("per_class", [1, 2, 5])
def test_a_calibrated_method_has_probabilities_with_one_class_each(per_class):
    methods, names = {"ridge": "ridge", "LR": LogisticRegression()}, ["calibration_error", "brier"]
    for found in measures("digits", methods, names, labeled_per_class=per_class):
        # Saying 0.1 of every class has a Brier score of 0.09.
        assert found["calibration_error"] < 0.15 and found["brier"] < 0.06


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("per_class", [1, 2])
def test_calibration_needs_no_unlabelled_image(n_classes, per_class):
    X, classes = load_digits(n_class=n_classes, return_X_y=True)
    keys = {"labeled_per_class": per_class, "n_train": n_classes * per_class}
    methods = {"auto": "rmsl_auto", "ridge": "ridge", "LR": LogisticRegression()}
    for found in measures(rmsl.from_arrays(X, classes), methods, ["brier"], **keys):
        assert found["brier"] < 0.7 * (n_classes - 1) / n_classes**2


def test_a_fold_with_no_tagged_image_is_left_out_of_the_calibration():
    X, truth = separable(n=60, n_tags=3)
    truth[:30] = 0
    truth[[0, 1, 2]] = 1
    data = rmsl.from_arrays(X, truth, split=np.arange(60) >= 30)
    (found,) = measures(data, "ridge", ["brier"], labeled_per_class="all")
    assert 0 < found["brier"] < 1


def test_no_test_image_reaches_a_calibration():
    (X, truth), is_test = separable(n_tags=6), np.arange(800) >= 400
    X += 8 * np.random.default_rng(1).normal(size=X.shape)
    labeled = is_test | (np.arange(800) < 30)

    def brier(X, truth, known):
        data = rmsl.from_arrays(X, truth, split=is_test, labeled=labeled, known=known)
        return measures(data, "ridge", ["brier"], labeled_per_class="all")[0]["brier"]

    # The last 200 test images are at first not scored, and then outliers with one known label.
    known = np.ones(truth.shape, bool)
    known[600:] = False
    expected = brier(X, truth, known)
    known[600:, 0], truth[600:, 0] = True, 0
    X[600:] = -1e6 * np.linalg.lstsq(X[:400], truth[:400, 0] - 0.3)[0]
    # Those are ruled out with certainty, so they only dilute the others' errors.
    assert brier(X, truth, known) == pytest.approx(expected * 1200 / 1400)


@pytest.mark.slow
def test_thresholds_for_thousands_of_classes_hold_no_square_matrix():
    rng, n_tags = np.random.default_rng(0), 2600
    data = rmsl.from_arrays(rng.normal(size=(120, 5)), rng.random((120, n_tags)) < 0.05)
    tracemalloc.start()
    (found,) = measures(data, "ridge", ["hamming_loss"], labeled_per_class="all")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n_tags**2 and found["hamming_loss"] == pytest.approx(0.05, abs=0.005)


def test_a_saved_model_gives_the_probabilities_that_were_measured():
    (X, truth), is_test = separable(n=300, n_tags=8), np.arange(300) >= 200
    data = rmsl.from_arrays(X, truth, split=is_test)
    results = rmsl.compare(data, BOTH, measure="brier", seeds=1, save=["models"])
    ours, ridge = (rmsl.load_model(results.files[name]) for name in results.frame["model_file"])
    brier = np.mean((ours.predict_proba(X[is_test]) - truth[is_test]) ** 2)
    assert brier == pytest.approx(results.records[0].measures["brier"])
    with pytest.raises(InputError, match="gives scores and no probabilities"):
        ridge.predict_proba(X)


def test_scores_that_are_alike_for_all_images_get_each_tags_rate():
    """Counts of tags grow with the training set, which must not pass for evidence."""
    truth = np.random.default_rng(0).random((600, 6)) < 0.2
    data = rmsl.from_arrays(np.ones((600, 2)), truth)
    (pop,) = measures(data, ["pop"], ["brier"], labeled_per_class="all")
    assert pop["brier"] == pytest.approx(0.2 * 0.8, abs=0.01)
