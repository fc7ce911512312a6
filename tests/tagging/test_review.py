import numpy as np
import pytest
from scipy.special import expit

from rmsl_cli.tagging.model import Calibration
from rmsl_cli.tagging.review import Review, held_out_scores


def test_random_tags_score_at_chance_even_when_every_photo_has_a_copy():
    rng = np.random.default_rng(0)
    rows = np.tile(rng.normal(size=(100, 50)), (2, 1))
    labels = np.tile(np.eye(4, dtype=bool)[rng.integers(4, size=100)], (2, 1))

    def first_right(groups):
        return labels[range(200), held_out_scores([rows], labels, groups).argmax(axis=1)].mean()

    assert first_right(np.arange(200) % 100) == pytest.approx(0.25, abs=0.12)
    assert first_right(rng.permutation(200)) > 0.8


def test_calibration_recovers_known_odds():
    rng = np.random.default_rng(0)
    scores = rng.uniform(-0.2, 1, (5000, 4))
    labels = rng.random(scores.shape) < expit(1.5 * np.arcsinh(10 * scores) - 3)
    calibration = Calibration.fit(scores, labels)
    assert (calibration.slope, calibration.offset) == pytest.approx((1.5, -3), abs=0.15)


def test_calibration_never_reverses_the_ranking():
    labels = np.eye(30, dtype=bool)
    assert Calibration.fit(1.0 - labels, labels).slope > 0


def test_the_summary_and_doubts_of_a_worked_example():
    labels = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1]], dtype=bool)
    held_out = np.array([[0.9, 0, 0.1], [0.8, 0, 0.1], [0.1, 1, 0], [0.7, 0.2, 0]])
    review = Review(labels, held_out, Calibration(3, -5))
    text = " ".join(review.summary(2))
    assert "for 75% of them (95% interval 30% to 95%" in text
    assert "The first 2 hold 67% of your tags" in text
    assert "2 of 3 tags have fewer than 4" in text
    doubts = [(doubt.photo, doubt.tag, doubt.kind) for doubt in review.doubts()]
    assert doubts == [(2, 0, "wrong"), (2, 1, "missing")]
    np.testing.assert_equal(review.precision_by_tag(), [1, np.nan, np.nan])
