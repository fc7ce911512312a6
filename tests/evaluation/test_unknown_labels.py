"""An unknown label of a scored image counts nowhere, in our measures or in a user's."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.decisions import decision_measures
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.methods.base import Annotator
from tests.evaluation.test_ranking import measured, problem


def test_perfect_scores_are_perfect_with_only_the_true_tags_known():
    truth, _ = problem(0, c=12)
    ours = measured(truth, truth.astype(float), known=truth)
    assert [ours[name] for name in ("tag_precision", "ap_at_3", "ap_at_10")] == [1, 1, 1]


def test_a_class_or_an_image_with_no_known_label_changes_no_measure():
    truth, scores = problem(0, c=12)
    known = np.random.default_rng(1).random(truth.shape) < 0.6
    known[:, 0] = True
    padded = [np.pad(each, ((0, 9), (0, 3))) for each in (truth, scores, known)]
    assert measured(*padded) == pytest.approx(measured(truth, scores, known))
    decided = [
        decision_measures(labels & mask, values > 0.5, mask)
        for labels, values, mask in (padded, (truth, scores, known))
    ]
    assert decided[0] == pytest.approx(decided[1])


def test_precision_is_the_share_of_the_known_first_tags_that_are_right():
    truth, scores = problem(0, c=12)
    known = np.random.default_rng(1).random(truth.shape) < 0.3
    known[:, 0] = True
    ranked = [t[k][np.argsort(-s[k])] for t, s, k in zip(truth, scores, known, strict=True)]
    ours = rmsl.metrics.annotation_measures(truth, scores, known=known)
    assert ours["ap_at_4"] == pytest.approx(np.mean([image[:4].mean() for image in ranked]))


@pytest.fixture
def data(monkeypatch, tmp_path):
    """Builds a dataset with this share of its labels known."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(MEASURES, "auc", None)
    truth, X = problem(0, n=200, c=4)
    chance = np.random.default_rng(1).random(truth.shape)
    return lambda share: rmsl.from_arrays(X, truth, known=chance < share)


def masked_auc(truth, scores, known):
    columns = zip(truth.T, scores.T, known.T, strict=True)
    return np.mean([roc_auc_score(t[k], s[k]) for t, s, k in columns])


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.5, 1])
@pytest.mark.parametrize("function", [masked_auc, lambda y, s, mask=None: masked_auc(y, s, mask)])
def test_an_added_measure_gets_the_mask_if_it_takes_one(data, function, share):
    rmsl.metrics.add_measure("auc", function)
    for record in rmsl.compare(data(share), ["pop", "ridge"], measure="auc", seeds=1).records:
        assert record.measures["auc"] == pytest.approx(record.measures["macro_auc"])


@pytest.mark.parametrize(
    ("share", "keys"),
    [
        (0.5, {"measure": "auc"}),
        (1, {"missing_labels": 0.5, "tune": {"mode": "validation", "measure": "auc"}}),
    ],
)
def test_one_that_takes_none_stops_the_run_before_any_fit(data, monkeypatch, share, keys):
    rmsl.metrics.add_measure("auc", roc_auc_score)
    monkeypatch.setattr(Annotator, "fit", lambda *_, **__: pytest.fail("a method was fitted"))
    with pytest.raises(InputError, match=r"arrays: \d+ labels .* unknown.*'auc'.*`known`"):
        rmsl.compare(data(share), "ridge", seeds=1, **keys)
