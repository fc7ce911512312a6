import importlib
import math
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import t, ttest_1samp

from rmsl_cli.evaluation.jackknife import GROUPS
from rmsl_cli.report.analysis.significance import TestBasis, estimate, holm, sample
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.results import Results
from rmsl_cli.report.tables.terminal import render
from tests.report.examples import exhibit, seeds


def of_images(leads):
    """Samples of a mean lead over images, seeds x images, with one image in each group."""
    return [sample(row.mean(), list((row.sum() - row) / (GROUPS - 1))) for row in leads]


def test_seeds_that_repeat_one_split_give_the_t_test_over_images():
    leads = np.random.default_rng(0).normal(0.4, size=GROUPS)
    found, expected = estimate(of_images([leads] * 3)), ttest_1samp(leads, 0)
    assert found.basis is TestBasis.IMAGES and found.p_value == pytest.approx(expected.pvalue)
    assert found.interval() == pytest.approx(tuple(expected.confidence_interval()))


def test_each_source_of_chance_gets_its_own_quantile():
    rng = np.random.default_rng(1)
    leads = 1 + rng.normal(size=GROUPS) + rng.normal(scale=0.2, size=(3, 1))
    found = estimate(of_images(leads))
    seeds, images = leads.mean(axis=1).var(ddof=1) / 3, leads.mean(axis=0).var(ddof=1) / GROUPS

    def reach(level):
        return math.sqrt(t.isf(level / 2, 2) ** 2 * seeds + t.isf(level / 2, 19) ** 2 * images)

    assert found.basis is TestBasis.BOTH
    assert found.interval(4)[1] - leads.mean() == pytest.approx(reach(0.05 / 4))
    assert reach(found.p_value) == pytest.approx(leads.mean())


def test_one_seed_without_a_jackknife_leaves_no_test():
    samples = [*of_images(np.arange(40.0).reshape(2, GROUPS)), sample(3.0, None)]
    found = estimate(samples)
    assert found.basis is TestBasis.NO_JACKKNIFE and found.mean == pytest.approx(14)
    assert found.p_value is None and found.interval() == (-math.inf, math.inf)


@pytest.mark.parametrize("kind", ["table", "ranks", "claims"])
def test_no_mark_win_or_verdict_without_the_jackknife(kind):
    def shown(**fields):
        entries = [
            Entry("leads", "a", "x", seeds(0.80, 0.81, 0.83, method="a", **fields)),
            Entry("leads", "b", "x", seeds(0.2, 0.2, 0.2, method="b", **fields)),
        ]
        rules = {"leads": {"test": "beats"}}
        text = render(exhibit(*entries, kind=kind, against="b", rules=rules), 500)
        return re.findall(r"†|↑|1/0/0|  holds", text), text

    marks, text = shown(jackknife={})
    assert shown()[0] and not marks and "Leads are not tested" in text


def test_one_seed_is_never_tested():
    found = estimate(of_images([np.arange(float(GROUPS))]))
    assert found.p_value is None and not found.excludes_zero


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.6, 0.03]) == pytest.approx([0.09, 0.04, 0.6, 0.09])
    assert holm([0.6, 0.7]) == [1, 1] and holm([]) == []


@pytest.mark.slow
@pytest.mark.parametrize("setting", [1, 3])
def test_the_benchmark_finds_few_false_daggers_and_most_true_ones(setting, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    bench = importlib.import_module("benchmarks.significance")
    found = bench.rates(bench.SETTINGS[setting], trials=100, seed_counts=(3, 5))
    assert max(rates["false"] for rates in found.values()) <= 8 < found[5]["false, t-test"]
    assert found[5]["power"] > 80


def test_a_method_in_another_panel_is_matched_by_its_labels_and_views():
    def entry(method, count, view, level):
        fields = {"method": method, "labeled_per_class": count, "views": (view,)}
        records = seeds(level, level + 0.02, setting={"scaling": method}, **fields)
        return Entry(method, count, f"{method} on {view}", records)

    places = [(count, view) for count in (1, 5) for view in "AB"]
    ours = [entry("ours", *place, 0.5) for place in places]
    theirs = [entry("theirs", *place, at / 10) for at, place in enumerate(places)]
    tests = Results([], [exhibit(*ours, *reversed(theirs))]).tests("theirs")
    assert list(tests.effect) == pytest.approx([0.5, 0.4, 0.3, 0.2])
