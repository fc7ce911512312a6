"""`rmsl_auto` with names that mislead, with single positives, and with one label a class."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

import rmsl_cli as rmsl
from rmsl_cli.methods.auto.estimator import AutoRMSL
from rmsl_cli.methods.auto.link import ClassLink, TagLink
from rmsl_cli.numerics.calibration import confident_line, leads


def clusters(seed, n_classes, apart):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(n_classes, 32))
    classes = np.arange(800) % n_classes
    X = apart * centres[classes] + rng.normal(size=(800, 32))
    return X / X.var(axis=0).sum() ** 0.5, np.eye(n_classes, dtype=bool)[classes], centres


def fit(X, truth, per_class, **keywords):
    labeled = np.arange(400) < per_class * truth.shape[1]
    return AutoRMSL().fit(X[:400], truth[:400], labeled, **keywords)


def test_unrelated_names_soon_cost_nothing_and_true_ones_keep_their_gain():
    maps, trusts = [], []
    for seed in range(6):
        X, truth, centres = clusters(seed, 4, 0.3)
        unrelated = np.random.default_rng(100 + seed).normal(size=centres.shape)
        models = [fit(X, truth, 5, class_vectors=each) for each in (None, unrelated, centres)]
        scores = [model.decision_function(X[400:]) for model in models]
        maps.append([average_precision_score(truth[400:], each) for each in scores])
        trusts.append([model.names_.trust for model in models[1:]])
    without, wrong, right = np.mean(maps, axis=0)
    assert wrong > without - 0.015 and right > without + 0.05
    of_wrong, of_right = np.mean(trusts, axis=0)
    assert of_wrong < 0.1 and of_right > 0.8


@pytest.mark.parametrize("apart", [0.3, 1.5])
def test_one_label_a_class_gives_about_the_confidence_that_it_deserves(apart):
    gaps = []
    for seed in range(3):
        X, truth, _ = clusters(seed, 8, apart)
        log_odds = fit(X, truth, 1).decision_function(X[400:])
        accuracy = truth[400:][np.arange(400), log_odds.argmax(axis=1)].mean()
        gaps.append(expit(log_odds.max(axis=1)).mean() - accuracy)
    assert abs(np.mean(gaps)) < 0.1


@pytest.mark.parametrize("wanted", [0.3, 0.6, 0.95])
def test_a_confident_line_has_its_confidence_and_sums_to_one(wanted):
    class_leads = leads(np.random.default_rng(0).normal(size=(300, 6)))
    probabilities = confident_line(class_leads, wanted).probabilities(class_leads)
    assert probabilities.max(axis=1).mean() == pytest.approx(wanted, abs=0.01)
    if wanted < 0.9:
        assert probabilities.sum(axis=1).mean() == pytest.approx(1, abs=0.02)


def test_single_positives_are_not_taken_for_classes_that_exclude_each_other():
    rng = np.random.default_rng(0)
    tags = rng.random((900, 6)) < 0.35
    X = tags @ rng.normal(size=(6, 30)) + 1.5 * rng.normal(size=(900, 30))
    data = rmsl.from_arrays(X, tags, split=np.arange(900) >= 500)
    keys = {"labeled_per_class": "all", "single_positive": True, "seeds": 1}
    results = rmsl.compare(data, ["rmsl_auto", "ridge"], **keys)
    ours, ridge = results.frame["map"]
    assert ours > ridge - 0.01
    assert isinstance(results.fit(results.frame.iloc[0]).estimator.link_, TagLink)

    X, truth, _ = clusters(0, 4, 1.0)
    assert isinstance(fit(X, truth, 100).link_, ClassLink)
    positives_alone = fit(X, truth, 100, known=truth[:400])
    assert isinstance(positives_alone.link_, TagLink)
    assert average_precision_score(truth[400:], positives_alone.decision_function(X[400:])) > 0.95
