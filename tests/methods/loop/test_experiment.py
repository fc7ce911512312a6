"""`experiment=loop`, and the methods that it compares."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

import rmsl_cli as rmsl
from tests.methods.loop.generated import answer, collection, new_loop


@pytest.mark.slow
def test_a_cell_has_the_f1_of_a_loop_that_a_person_answers(tmp_path):
    features, vectors, truth = collection(n=200)
    more, _, more_truth = collection(n=250)
    data = rmsl.from_arrays(
        {"A": np.vstack([features, more[:50]])},
        np.vstack([truth, more_truth[:50]]),
        split=np.arange(250) >= 200,
        class_vectors={"A": vectors},
    )
    results = rmsl.compare(data, experiment="loop", seeds=1, scaling="unit", store=tmp_path)
    assert {record.status for record in results.records} == {"ok"}
    entries = {(each.panel, each.row, each.column): each for each in results.exhibits[0].entries}
    assert len(entries) == 4 * 3 * 5
    loop, _ = new_loop(n=200)
    answer(loop, truth, 5)
    (record,) = entries["F1, collection", "Loop", 10].records
    expected = f1_score(truth, loop.keywords(), average="macro")
    assert record.measures["macro_f1"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "params"),
    [("loop", {}), ("loop", {"questions": "random"}), ("uncertainty_sampling", {})],
)
def test_a_method_sees_just_the_labels_that_it_paid_for(name, params):
    features, vectors, truth = collection(n=150)
    method = rmsl.estimator(name, answers=7, **params)
    scores = method.fit(features, 2 * truth - 1, class_vectors=vectors).decision_function(features)
    is_answered = np.abs(scores) > 30
    assert is_answered.sum() == 7 * 4
    others_flipped = np.where(is_answered, truth, ~truth)
    method.fit(features, 2 * others_flipped - 1, class_vectors=vectors)
    np.testing.assert_array_equal(method.decision_function(features), scores)
    method.set_params(wrong=1).fit(features, 1 - 2 * truth, class_vectors=vectors)
    np.testing.assert_array_equal(method.decision_function(features), scores)
