import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.metrics import add_measure
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.tables.csv_tables import to_csv
from rmsl_cli.report.tables.latex import to_latex
from rmsl_cli.report.tables.markdown import to_markdown

NO_JACKKNIFE = "none: no jackknife"
BOTH = "seeds and test images"
CLAIM = {"says": "It learns", "rule": {"test": "beats"}, "rows": {"methods": ["ridge", "pop"]}}


def twins(seed=0, n=200, name="twins"):
    """Two views that are equally good, but for the sample of images."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % 3
    views = {view: 1.5 * np.eye(3, 4)[labels] + rng.normal(size=(n, 4)) for view in "AB"}
    return rmsl.from_arrays(views, labels, split=np.arange(n) >= n // 2, name=name)


def said(results):
    return " ".join(repr(results).split())


@pytest.mark.slow
def test_equal_methods_get_no_dagger_for_the_luck_of_the_test_images():
    exhibit = {"rows": {"setting": "views", "values": ["A", "B"]}, "base": {"method": "ridge"}}
    keys = {"seeds": 10, "labeled_per_class": 20, "store": None, "exhibits": {"pair": exhibit}}
    tables = [summarise(rmsl.compare(twins(seed), **keys).exhibits[0]) for seed in range(6)]
    assert sum(value.significant for table in tables for value in table.values) == 0


def test_a_small_lead_on_one_repeated_split_is_a_tie_and_the_note_is_true():
    rows = {"setting": "views", "values": ["A", "B"]}
    exhibit = {"kind": "ranks", "dataset_in": "column", "rows": rows, "base": {"method": "ridge"}}
    results = rmsl.compare(twins(), labeled_per_class="all", exhibits={"pair": exhibit})
    summary = summarise(results.exhibits[0])
    assert summary.values[0].merit != summary.values[1].merit
    assert summary.rankings[0].outcomes == {"B": (0, 1, 0)}
    assert "over the test images alone" in said(results) and "t-test" not in said(results)


def test_each_method_is_tested_against_the_named_one_in_its_own_setting():
    results = rmsl.compare(twins(), ["pop", "ridge", "kernel_ridge"], labeled_per_class=[5, 10])
    tests = results.tests(against="ridge")
    assert list(tests.columns[:6]) == ["method", "effect", "low", "high", "p", "p_holm"]
    means = results.frame.groupby(["method", "labeled_per_class"])["map"].mean()
    assert len(tests) == 4 and set(tests.test) == {BOTH}
    for row in tests.itertuples():
        lead = means[row.method, row.labeled_per_class] - means["ridge", row.labeled_per_class]
        assert row.effect == pytest.approx(lead) and row.low < lead < row.high
        assert (row.p < 0.05) == (row.low * row.high > 0)
    assert tests.p_holm.min() == pytest.approx(4 * tests.p.min())
    with pytest.raises(InputError, match="Did you mean 'ridge'"):
        results.tests(against="rigde")


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"against": "pop"},
        {"against": "pop", "measure": "ranking_loss"},
        {"exhibits": {"mine": {"rows": {"methods": ["ridge"]}, "against": "pop"}}},
    ],
)
def test_against_marks_a_plain_table_in_every_format(keys):
    results = rmsl.compare(twins(), ["ridge", "pop"], seeds=5, **keys)
    summary = summarise(results.exhibits[0])
    assert "†↑" in said(results) and "†↑" in to_markdown(summary)
    assert "†↑" in results._repr_html_() and r"$\uparrow$ \\" in to_latex(summary)
    ridge, _ = csv.DictReader(to_csv(summary).splitlines())
    (p_holm,) = (text for name, text in ridge.items() if name.endswith("p_holm"))
    assert float(p_holm) == pytest.approx(results.tests("pop").p_holm[0], rel=1e-5)


def test_against_that_names_nothing_stops_before_training(run, toy):
    stopped = run(toy, "methods=[ridge,pop]", "against=rigde")
    assert stopped.status and "Did you mean" in stopped.err and "against 'rigde'" in stopped.err
    assert not list(Path().glob("results/store/scores/*"))


def test_every_kind_of_measure_counts_the_test_images_and_is_resampled_once(monkeypatch):
    calls = []
    monkeypatch.setitem(MEASURES, "top", None)
    add_measure("top", lambda truth, scores: calls.append(1) or scores[truth].mean(), unit="number")
    measures = ["top", "macro_auc", "accuracy", "one_minus_ranking_loss", "fit_seconds"]
    first = rmsl.compare(twins(), ["ridge", "pop"], seeds=2, measure=measures).tests("pop")
    assert list(first.test) == [BOTH] * 4 + ["seeds"]
    calls.clear()
    again = rmsl.compare(twins(), ["ridge", "pop"], seeds=2, measure=measures).tests("pop")
    assert again.equals(first) and len(calls) == 2 * 4


@pytest.mark.slow
def test_there_is_no_test_where_the_scores_are_gone():
    def tested(measure, **keys):
        results = rmsl.compare(twins(), ["ridge", "pop"], measure=measure, **keys)
        assert ("Leads are not tested" in said(results)) == (results.tests("pop").test[0] != BOTH)
        return results.tests("pop").test[0]

    assert tested("ap_at_1", out="first") == tested("coverage") == BOTH
    shutil.rmtree("results/store/scores")
    assert tested("map") == tested("ap_at_1") == tested("coverage") == BOTH
    assert tested("macro_auc") == NO_JACKKNIFE
    assert tested("macro_auc", store="small", store_gb=0) == BOTH
    assert rmsl.load_results("first").tests("pop").test[0] == BOTH
    from_csv = rmsl.load_results("first/results.csv")
    assert from_csv.tests("pop").test[0] == NO_JACKKNIFE and "†" not in said(from_csv)


def test_results_json_of_version_1_gets_no_test():
    rmsl.compare(twins(), ["ridge", "pop"], out="old")
    content = json.loads(Path("old/results.json").read_text()) | {"format_version": 1}
    for record in content["records"]:
        del record["jackknife"]
    Path("old/results.json").write_text(json.dumps(content))
    assert "Leads are not tested" in said(rmsl.load_results("old"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exhibit", "keys", "count"),
    [
        ({"kind": "claims"}, {}, 2),
        ({}, {}, 2),
        ({"kind": "claims", "dataset_in": "panel"}, {}, 2),
        ({"kind": "claims", "dataset_in": "file"}, {"measure": ["map", "ap_at_1"]}, 4),
    ],
)
def test_a_claim_is_judged_on_each_dataset_and_measure(exhibit, keys, count):
    exhibits = {"mine": exhibit | {"claims": [CLAIM]}}
    results = rmsl.compare([twins(), twins(1, name="other")], exhibits=exhibits, seeds=5, **keys)
    findings = [finding for each in results.exhibits for finding in summarise(each).findings]
    assert [finding.verdict for finding in findings] == ["holds"] * count


@pytest.mark.parametrize(("claims", "cause"), [([], "needs a list"), ([CLAIM] * 2, "2 claims")])
def test_claims_that_could_not_be_judged_stop_the_run(claims, cause):
    with pytest.raises(InputError, match=cause):
        rmsl.compare(twins(), exhibits={"mine": {"kind": "claims", "claims": claims}})
