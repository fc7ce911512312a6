"""The parts of a report, made by hand as release f73527c allowed."""

import math

import pytest
from scipy.stats import t, ttest_rel

from rmsl_cli.report.claims import Effect
from rmsl_cli.report.values import Value, mark_best


def test_an_effect_with_one_error_has_students_interval():
    assert Effect("a over b", 2.0, 0.5, 4, 1).interval() == pytest.approx(
        t.interval(0.95, 3, 2, 0.5)
    )
    assert Effect("a over b", 2.0, None, 1, 1).interval() == (-math.inf, math.inf)


def value_of(method, maps):
    by_seed = {("digits", seed): each for seed, each in enumerate(maps)}
    problems = dict.fromkeys(by_seed, "the same")
    place = "", method, 5, "digits", method, "map"
    return Value(*place, "ok", "", by_seed, problems, None, [], sum(maps) / len(maps))


def test_values_without_a_jackknife_get_a_paired_t_test():
    ours, theirs = (31, 52, 73, 42), (30, 50, 70, 40)
    better, worse = value_of("a", ours), value_of("b", theirs)
    mark_best([worse, better])
    assert better.best and better.significant and not worse.best
    assert better.p_value == pytest.approx(ttest_rel(ours, theirs).pvalue)
