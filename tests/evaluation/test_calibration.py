"""The calibrator against closed forms and scikit-learn, and the measures of probabilities."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from rmsl_cli.evaluation.decisions import Predictions
from rmsl_cli.numerics.calibration import (
    HeldOut,
    Lines,
    Spread,
    class_lines,
    leads,
    standardised_tag_lines,
    tag_lines,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def drawn(chances, rng, known=1.0):
    signs = np.where(rng.random(chances.shape) < chances, 1, -1)
    return signs * (rng.random(chances.shape) < known)


def test_the_lines_are_a_logistic_regression_with_shared_and_own_terms(rng):
    z = rng.normal(size=(60, 4))
    signs = drawn(expit(2 * z - 1), rng, known=0.7)
    ours = Lines(0.0, 0.0).given(z, signs, Spread(2, 3), Spread(0.5, 0.7))
    x, own = z[signs != 0][:, None], np.eye(4)[signs.nonzero()[1]]
    design = np.hstack([2 * x, 3 + 0 * x, 0.5 * x * own, 0.7 * own])
    outside = LogisticRegression(fit_intercept=False, tol=1e-10).fit(design, signs[signs != 0])
    expected = outside.decision_function(design)
    np.testing.assert_allclose(ours.log_odds(z)[signs != 0], expected, atol=1e-5)


def calibrated(scores, signs):
    return standardised_tag_lines(HeldOut(scores, signs, scores, np.ones(signs.shape[1], bool)))


def test_many_labels_give_each_tags_true_probabilities_whatever_its_unit(rng):
    z = rng.normal(size=(6000, 3))
    chances = expit(z * [1, 2, 3] + [0, -2, -4])
    scores = z * [1e-4, 1, 50] + [7, 0, -300]
    found = expit(calibrated(scores, drawn(chances, rng, known=0.5)).log_odds(scores))
    assert np.abs(found - chances).mean(axis=0).max() < 0.02


def test_many_labels_give_the_top_class_its_accuracy(rng):
    scores = rng.normal(size=(4000, 6))
    truth = rng.multinomial(1, softmax(2.5 * scores, axis=1))
    lines = class_lines(HeldOut(scores, 2 * truth - 1, scores[:500], np.ones(6, bool)))
    accuracy = np.mean(truth.argmax(axis=1) == scores.argmax(axis=1))
    assert lines.probabilities(leads(scores)).max(axis=1).mean() == pytest.approx(
        accuracy, abs=0.03
    )


def test_labels_that_no_fit_learnt_leave_the_prior_which_keeps_the_rates(rng):
    signs, reference = np.where(np.arange(400)[:, None] < [300, 40], 1, -1), rng.random((500, 2))
    lines = tag_lines(HeldOut(-1.0 * signs, signs, reference, np.zeros(2, bool)))
    assert lines.probabilities(reference).mean(axis=0) == pytest.approx([0.75, 0.1], abs=0.002)
    assert lines.slope * reference.std(axis=0) == pytest.approx(1.5, rel=0.05)


def test_constant_scores_get_the_rate_of_their_tag():
    signs, scores = np.where(np.arange(400)[:, None] < [300, 40], 1, -1), np.zeros((400, 2))
    assert calibrated(scores, signs).probabilities(scores[0]) == pytest.approx(
        [0.75, 0.1], abs=0.002
    )


def test_a_calibration_never_reverses_a_ranking(rng):
    z = rng.normal(size=(300, 2))
    assert (tag_lines(HeldOut(z, np.where(z < 0, 1, -1), z, np.ones(2, bool))).slope > 0).all()


def outside_calibration_error(truth, chances):
    found, given = calibration_curve(truth, chances, n_bins=15)
    sizes = np.histogram(chances, 15, (0, 1))[0]
    return np.average(np.abs(found - given), weights=sizes[sizes > 0])


def test_the_measures_of_probabilities_agree_with_scikit_learn(rng):
    chances = softmax(2 * rng.normal(size=(300, 4)), axis=1)
    known = rng.random(chances.shape) < 0.7
    truth = (rng.random(chances.shape) < chances**2) & known
    ours = Predictions(chances > 0.5, chances, False).measures(truth, known)
    assert ours["brier"] == pytest.approx(brier_score_loss(truth[known], chances[known]))
    expected = outside_calibration_error(truth[known], chances[known])
    assert ours["calibration_error"] == pytest.approx(expected)

    top = chances == chances.max(axis=1, keepdims=True)
    ours = Predictions(top, chances, True).measures(truth, None)
    expected = outside_calibration_error(truth[top], chances[top])
    assert ours["calibration_error"] == pytest.approx(expected)
