import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.evaluation.evaluate import chance_levels
from rmsl_cli.metrics import annotation_measures, average_precisions, mean_average_precision

Y = np.array([[1, 0, 1], [0, 1, 0], [1, 1, 0], [0, 0, 1]])
S = np.array([[9, 8, 3], [7, 6, 1], [4, 5, 0], [2, 4, 3]])


@given(
    arrays(bool, (25, 3)), arrays(float, (25, 3), elements=st.integers(-3, 3) | st.floats(-1, 1))
)
def test_map_equals_scikit_learn_ties_included(truth, scores):
    assume(truth.any(axis=0).all())
    expected = average_precision_score(truth, scores, average="macro")
    assert mean_average_precision(truth, scores) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("truth", "scores", "expected"),
    [
        (Y, S, 0.805556),
        (Y, S - 20, 0.805556),
        (2 * Y - 1, S, 0.805556),
        (np.vstack([Y, [0, 0, 0]]), np.vstack([S, [10, 0, 0]]), 0.694444),
        ([1, 0, 1, 0], [9, 5, 5, 1], 0.833333),
        ([1, 1, 0, 0], [9, 5, 5, 1], 0.833333),
        ([0, 1, 0, 0], [2, 2, 2, 2], 0.25),
        ([0, 1, 1], [3, 2, 1], 0.583333),
    ],
)
def test_known_values(truth, scores, expected):
    assert mean_average_precision(truth, scores) == pytest.approx(expected, abs=1e-6)


def test_class_without_a_positive_is_left_out_and_counted():
    truth, scores = np.column_stack([Y, [0] * 4]), np.column_stack([S, [1, 2, 3, 4]])
    np.testing.assert_allclose(average_precisions(truth, scores), [5 / 6, 7 / 12, 1, np.nan])
    with pytest.warns(DataWarning, match="1 class left out"):
        assert mean_average_precision(truth, scores) == pytest.approx(0.805556, abs=1e-6)


@pytest.mark.parametrize(
    ("truth", "scores", "cause"),
    [
        (Y, np.where(S == 6, np.nan, S), "image 1, class 1 is nan"),
        (0 * Y, S, "no class has a positive"),
        (Y, S.T, "shape"),
        (2 * Y, S, "0/1"),
    ],
)
def test_nonsense_is_never_a_number(truth, scores, cause):
    with pytest.raises(InputError, match=cause):
        mean_average_precision(truth, scores)


def test_per_image_measures_by_hand():
    measures = annotation_measures(np.vstack([Y, [0, 0, 0]]), np.vstack([S, [1, 2, 3]]))
    assert measures["ap_at_1"] == pytest.approx(2 / 5)
    assert measures["ar_at_1"] == pytest.approx((1 / 2 + 0 + 1 / 2 + 0) / 4)
    assert measures["ap_at_2"] == pytest.approx((1 + 1 + 2 + 1) / 10)
    assert measures["f1_at_1"] == pytest.approx(2 * 0.4 * 0.25 / 0.65)
    assert measures["ar_at_10"] == 1


def test_tied_tags_go_to_the_more_frequent():
    assert annotation_measures([[0, 1]], [[1, 1]])["ap_at_1"] == 0
    assert annotation_measures([[0, 1]], [[1, 1]], np.array([2, 3]))["ap_at_1"] == 1


def test_per_tag_measures_equal_scikit_learn():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((30, 40)) < 0.05, rng.random((30, 40))
    given_tags = scores >= np.sort(scores, axis=1)[:, [-5]]
    present = truth.any(axis=0)
    assert not present.all()
    precision, recall, *_ = precision_recall_fscore_support(
        truth[:, present], given_tags[:, present], zero_division=0
    )
    measures = annotation_measures(truth, scores)
    assert measures["tag_precision"] == pytest.approx(precision.mean())
    assert measures["tag_recall"] == pytest.approx(recall.mean())
    assert measures["tag_f1"] == pytest.approx(2 / (1 / precision.mean() + 1 / recall.mean()))
    assert measures["n_plus"] == (recall > 0).sum()


def test_chance_is_what_random_scores_get():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((8000, 12)) < np.linspace(0.05, 0.4, 12), rng.random((8000, 12))
    measured = annotation_measures(truth, scores) | {"map": mean_average_precision(truth, scores)}
    for name, level in chance_levels(truth).items():
        assert measured[name] == pytest.approx(level, abs=0.015)
