import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from rmsl_cli.evaluation.jackknife import GROUPS, groups_of, jackknife
from rmsl_cli.evaluation.measures import MEASURES, Measure, Scored


def problem(n):
    rng = np.random.default_rng(n)
    truth = rng.random((n, 6)) < [0.5, 0.3, 0.2, 0.1, 0, 0]
    truth[3, 4] = True
    scores = np.round(truth + rng.normal(size=truth.shape), 1)
    return Scored(truth, scores, truth.sum(axis=0)), 3 * np.arange(n)


def literal(function, scored, rows):
    kept = [groups_of(rows) != group for group in range(GROUPS)]
    return [function(Scored(scored.truth[k], scored.scores[k], scored.tag_frequency)) for k in kept]


def test_an_images_group_does_not_depend_on_the_other_images():
    assert groups_of(np.array([7, 500]))[0] == groups_of(np.arange(10))[7]


def test_map_with_ties_and_a_class_of_one_image_equals_scikit_learns():
    def reference(part):
        occurs = part.truth.any(axis=0)
        return average_precision_score(part.truth[:, occurs], part.scores[:, occurs])

    scored, rows = problem(150)
    assert jackknife(scored, rows, ["map"])["map"] == pytest.approx(
        literal(reference, scored, rows)
    )


@pytest.mark.slow
def test_the_one_pass_over_many_images_gives_the_same_error():
    names = ["ap_at_2", "ar_at_2", "f1_at_2", "label_ranking_ap", "coverage", "pooled_auc"]
    scored, rows = problem(4000)
    for name, values in jackknife(scored, rows, names).items():
        expected = literal(MEASURES[name].function, scored, rows)
        assert np.std(values) == pytest.approx(np.std(expected), rel=0.05), name
        assert np.corrcoef(values, expected)[0, 1] > 0.99, name


def test_a_measure_may_be_undefined_without_a_few_groups_but_not_without_all(monkeypatch):
    scored, rows = problem(150)
    functions = {
        "rare": lambda part: part.scores[part.truth[:, 4]][0, 0] + part.scores.mean(),
        "whole": lambda part: (part.scores * scored.truth).mean(),
    }
    for name, function in functions.items():
        monkeypatch.setitem(MEASURES, name, Measure(name, name, function=function))
    found = jackknife(scored, rows, functions)
    assert list(found) == ["rare"] and np.isfinite(found["rare"]).all()
