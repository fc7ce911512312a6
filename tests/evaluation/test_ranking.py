"""The benchmark's measures, against scikit-learn and against their definitions written out."""

import numpy as np
import pytest
from sklearn import metrics

from rmsl_cli.evaluation.decisions import decision_measures
from rmsl_cli.evaluation.evaluate import evaluate
from rmsl_cli.evaluation.splits import Split
from rmsl_cli.numerics.labels import has_one_class_each


def problem(seed, ties=False, n=40, c=7):
    rng = np.random.default_rng(seed)
    truth = rng.random((n, c)) < 0.3
    truth[np.arange(n), rng.integers(c, size=n)] = True
    scores = truth + 1.5 * rng.normal(size=(n, c))
    return truth, scores.round() if ties else scores


def measured(truth, scores, known=None):
    rows, classes = np.arange(len(truth)), list(map(str, range(truth.shape[1])))
    shown = truth if known is None else truth & known
    split = Split(rows, np.where(truth, 1, -1), rows, shown, classes, test_known=known)
    return evaluate(split, scores)["measures"]


def literal_pooled_auc(images):
    """`images` has each image's truth, from its best tag to its worst."""
    positives = sum(map(sum, images))
    negatives = sum(map(len, images)) - positives
    ks = range(1, max(map(len, images)) + 1)
    tpr = [sum(sum(image[:k]) for image in images) / positives for k in ks]
    fpr = [sum(sum(~image[:k]) for image in images) / negatives for k in ks]
    area = sum((fpr[k] - fpr[k - 1]) * (tpr[k] + tpr[k - 1]) / 2 for k in range(1, len(ks)))
    return area / (fpr[-1] - fpr[0])


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_rankings_agree_with_scikit_learn(seed, ties):
    truth, scores = problem(seed, ties)
    expected = {
        "label_ranking_ap": metrics.label_ranking_average_precision_score(truth, scores),
        "ranking_loss": metrics.label_ranking_loss(truth, scores),
        "coverage": (metrics.coverage_error(truth, scores) - 1) / 7,
        "macro_auc": metrics.roc_auc_score(truth, scores),
        "pooled_auc": literal_pooled_auc(
            [row[np.lexsort((row, -own))] for row, own in zip(truth, scores, strict=True)]
        ),
    }
    if not ties:
        expected["one_error"] = 1 - truth[np.arange(40), scores.argmax(axis=1)].mean()
    ours = measured(truth, scores)
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_an_untagged_image_counts_as_zero_as_in_the_benchmark():
    truth = np.array([[1, 0, 0], [0, 0, 0]], bool)
    ours = measured(truth, np.array([[2.0, 3, 1], [1, 2, 3]]))
    assert (ours["label_ranking_ap"], ours["ranking_loss"]) == (0.25, 0.25)
    assert (ours["one_error"], ours["coverage"]) == (1, 0)


def test_a_measure_without_a_value_is_absent():
    assert not {"pooled_auc", "macro_auc"} & set(measured(np.ones((3, 2), bool), np.eye(3, 2)))


def test_an_unknown_label_counts_as_if_its_tag_were_not_there():
    truth, scores = problem(0, n=80)
    known = np.random.default_rng(1).random(truth.shape) < 0.7
    known[np.arange(80), truth.argmax(axis=1)] = True
    ours = measured(truth, np.where(known, scores, 99), known)
    images = [(t[k], s[k]) for t, s, k in zip(truth, scores, known, strict=True)]
    classes = [(t[k], s[k]) for t, s, k in zip(truth.T, scores.T, known.T, strict=True)]
    losses = [0 if t.all() else 1 - metrics.roc_auc_score(t, s) for t, s in images]
    expected = {
        "map": np.mean([metrics.average_precision_score(*pair) for pair in classes]),
        "macro_auc": np.mean([metrics.roc_auc_score(*pair) for pair in classes]),
        "label_ranking_ap": np.mean([metrics.average_precision_score(*pair) for pair in images]),
        "ranking_loss": np.mean(losses),
        "one_error": 1 - np.mean([t[s.argmax()] for t, s in images]),
        "pooled_auc": literal_pooled_auc([t[np.argsort(-s)] for t, s in images]),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_decisions_agree_with_scikit_learn():
    truth, scores = problem(0, n=200, c=3)
    decided = scores > 0.5
    # A class that is never given has no precision of its own.
    decided[:, 0] = False
    overall, per_class = (
        metrics.precision_recall_fscore_support(truth, decided, average=kind, zero_division=0)[:3]
        for kind in ("micro", "macro")
    )
    assert decision_measures(truth, decided, None) == pytest.approx(
        {
            **dict(zip(("op", "or", "of1"), overall, strict=True)),
            "cp": per_class[0],
            "cr": per_class[1],
            "cf1": 2 / (1 / per_class[0] + 1 / per_class[1]),
            "hamming_loss": metrics.hamming_loss(truth, decided),
            "macro_f1": metrics.f1_score(truth, decided, average="macro"),
            "micro_f1": metrics.f1_score(truth, decided, average="micro"),
            "accuracy": metrics.accuracy_score(truth, decided),
        }
    )
    known = np.random.default_rng(1).random(truth.shape) < 0.5
    ours = decision_measures(truth & known, decided, known)
    assert ours["hamming_loss"] == pytest.approx(np.mean(truth[known] != decided[known]))
    assert ours["micro_f1"] == pytest.approx(metrics.f1_score(truth[known], decided[known]))


def test_one_class_each_is_told_from_training_labels():
    assert has_one_class_each(np.array([[1, -1], [0, 1], [-1, 0], [0, 0]]))
    assert not has_one_class_each(np.array([[1, -1], [1, 1]]))
    assert not has_one_class_each(np.array([[1, -1], [-1, -1]]))
