import csv
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.stats import ttest_rel

from rmsl_cli.errors import InputError
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.tables.csv_tables import to_csv
from rmsl_cli.report.tables.terminal import render
from tests.report.examples import exhibit, gap, record, seeds

BASE = np.array([0.3, 0.5, 0.7])
NOISE = np.array([-0.001, 0, 0.001])


def claim(rows, /, **rule):
    entries = (Entry("It is so", name, "", records) for name, records in rows.items())
    return exhibit(*entries, kind="claims", rules={"It is so": {"test": "beats", **rule}})


def judged(rows, /, **rule):
    (finding,) = summarise(claim(rows, **rule)).findings
    return finding


def behind(*leads):
    """A first row, and one that is behind it by each of the leads, in points."""
    rivals = {f"b{at}": seeds(*(BASE - lead / 100 + NOISE)) for at, lead in enumerate(leads)}
    return {"a": seeds(*BASE), **rivals}


def test_the_interval_is_that_of_a_paired_t_test():
    ours, theirs = (0.31, 0.52, 0.73, 0.42), (0.30, 0.50, 0.70, 0.40)
    shown = claim({"a": seeds(*ours), "b": seeds(*theirs)[::-1]})
    (row,) = csv.DictReader(to_csv(summarise(shown)).splitlines())
    expected = 100 * np.array([0.02, *ttest_rel(ours, theirs).confidence_interval()])
    assert [float(row[name]) for name in ("effect", "low", "high")] == pytest.approx(expected, 1e-5)
    assert row["verdict"] == "holds" and "+2.00  +0.70 to +3.30   > 0    holds" in render(shown)


# With this noise an interval is ±0.25, and ±0.44 when widened for three.
@pytest.mark.parametrize(
    ("leads", "rule", "verdict", "shown"),
    [
        ([1], {}, "holds", "b0"),
        ([-1], {}, "fails", "b0"),
        ([0.2], {}, "unclear", "b0"),
        ([1], {"margin": 2}, "fails", "b0"),
        ([4], {"margin": 5, "relative": True}, "holds", "b0"),
        ([2], {"margin": 5, "relative": True}, "fails", "b0"),
        ([5, 0.3, 2], {}, "holds", "b1"),
        ([5, 0.2, 2], {}, "unclear", "b1"),
        ([-0.3], {}, "fails", "b0"),
        ([5, -0.3, 2], {}, "unclear", "b1"),
        ([5, 2, -0.5], {}, "fails", "b2"),
        ([0.5, -0.6], {"test": "alike", "margin": 1}, "holds", "b1"),
        ([0.5, -0.9], {"test": "alike", "margin": 1}, "unclear", "b1"),
        ([2, 0], {"test": "alike", "margin": 1}, "fails", "b0"),
        ([-1, 1], {"rows": "b*"}, "fails", "b1"),
        ([-1, 1], {"rows": "b*", "any": True}, "holds", "b0"),
        ([-0.3, 1, 1], {"rows": "b*", "any": True}, "unclear", "b0"),
        ([1, 2], {"rows": "b*", "any": True}, "fails", "b0"),
    ],
)
def test_verdicts(leads, rule, verdict, shown):
    finding = judged(behind(*leads), **rule)
    assert finding.verdict == verdict and shown in finding.effect.name


@pytest.mark.parametrize("count", [1, 3])
def test_without_spread_there_is_no_interval(count):
    finding = judged({"a": seeds(*[0.9] * count), "b": seeds(*[0.1] * count)})
    assert (finding.verdict, finding.interval) == ("unclear", None)
    assert finding.effect.mean == pytest.approx(80)


def test_results_that_are_equal_on_different_splits_are_alike():
    rows = {"a": seeds(*BASE), "b": seeds(*BASE, params={"k": 2})}
    assert (judged(rows).verdict, judged(rows, test="alike", margin=1).verdict) == (
        "fails",
        "holds",
    )


def test_settings_are_averaged_within_each_seed():
    results = {
        ("a", 1): (0.5, 0.6),
        ("a", 5): (0.7, 0.9),
        ("b", 1): (0.4, 0.4),
        ("b", 5): (0.7, 0.7),
    }
    entries = (Entry("c", *place, seeds(*values)) for place, values in results.items())
    (finding,) = summarise(
        exhibit(*entries, kind="claims", rules={"c": {"test": "beats"}})
    ).findings
    assert (finding.effect.mean, finding.effect.error) == pytest.approx((12.5, 7.5))


def test_a_pair_is_set_against_its_own_views_only():
    levels = {"A": 0.1, "B": 0.2, "A+B": 0.3, "C": 0.6, "D": 0.7, "C+D": 0.75}
    rows = {
        name: seeds(*(level + len(name) * NOISE), views=tuple(name.split("+")))
        for name, level in levels.items()
    }
    finding = judged(rows, rows="*+*", over="its own views")
    assert (finding.verdict, finding.effect.name) == ("holds", "C+D over D")


@pytest.mark.parametrize(
    ("iterations", "excess", "verdict"), [(2, 25, "fails"), (9, 0.25, "holds")]
)
def test_convergence_is_measured_from_the_lowest_objective_of_any_row(iterations, excess, verdict):
    slow = tuple(record(seed=s, objective=[300, 150 + s - 1, 100.4 + s / 10]) for s in range(3))
    rows = {"slow": slow, "quick": seeds(0.5, 0.5, 0.5, objective=[200, 100])}
    finding = judged(rows, test="converges", iterations=iterations, margin=1)
    assert (finding.effect.mean, finding.verdict) == (pytest.approx(excess), verdict)


@pytest.mark.parametrize(("status", "verdict"), [("failed", "unclear"), ("skipped", "holds")])
def test_a_failed_rival_is_no_beaten_rival(status, verdict):
    finding = judged(behind(1) | {"c": (gap(status),)})
    assert finding.verdict == verdict and f"without c ({status})" in finding.detail


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ({}, "needs two views"),
        ({"a": seeds(*BASE), "b": seeds(*BASE, setting={"n_train": 400})}, "needs two views"),
        ({"a": seeds(0.5), "b": (gap(),)}, "no result for b (failed)"),
        ({"a": seeds(0.5, problem="x"), "b": seeds(0.4, problem="y")}, "nothing to compare"),
    ],
)
def test_a_claim_that_cannot_be_tested_says_why(rows, reason):
    finding = judged(rows, needs="two views")
    assert finding.verdict == "not tested" and reason in finding.detail


@pytest.mark.parametrize(
    "rule",
    [
        {"test": "wins"},
        {"margn": 1},
        {"margin": "1"},
        {"margin": float("nan")},
        {"test": "alike"},
        {"iterations": 5},
        {"test": "converges", "margin": 1, "iterations": 0},
    ],
)
def test_a_faulty_rule_stops_before_any_result_exists(rule):
    with pytest.raises(InputError, match="the claim 'It is so'"):
        claim({}, **rule)


@pytest.mark.parametrize("name", ["claims", "rkml-claims"])
def test_the_shipped_rules_are_sound(name):
    text = (Path(__file__).parents[2] / f"configs/experiment/{name}.yaml").read_text("utf-8")
    claims = yaml.safe_load(text)["exhibits"][name]["claims"]
    shown = exhibit(kind="claims", rules={claim["says"]: claim["rule"] for claim in claims})
    assert len(summarise(shown).findings) == len(claims)
