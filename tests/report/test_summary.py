import pytest
from scipy.stats import ttest_rel

from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.summary import summarise
from tests.report.examples import exhibit, gap, record, seeds


def column(*groups, measure="map", **changes):
    entries = (Entry("", f"m{i}", "x", group, measure) for i, group in enumerate(groups))
    return summarise(exhibit(*entries, **changes))


def notes(summary):
    return " ".join(summary.table_notes())


def test_mean_and_sample_deviation_in_percent():
    summary = column(seeds(0.3, 0.4, 0.5))
    assert (summary.values[0].mean, summary.values[0].deviation) == pytest.approx((40, 10))
    assert "percent: mean ± sample standard deviation over 3 seeds" in notes(summary)


def test_counts_and_seconds_are_not_percent_and_the_quickest_is_best():
    assert column(seeds(120, measure="n_plus"), measure="n_plus").values[0].mean == 120
    times = column(seeds(0, fit_seconds=9.0), seeds(0, fit_seconds=2.0), measure="fit_seconds")
    assert [(value.mean, value.best) for value in times.values] == [(9, False), (2, True)]


def test_the_best_is_tested_against_the_runner_up_seed_by_seed():
    best, second = (0.31, 0.52, 0.73, 0.42), (0.30, 0.50, 0.70, 0.40)
    summary = column(seeds(0.1, 0.2, 0.1, 0.2), seeds(*second)[::-1], seeds(*best))
    assert [value.best for value in summary.values] == [False, False, True]
    assert summary.values[2].p_value == pytest.approx(ttest_rel(best, second).pvalue)
    assert summary.values[2].significant


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [((0.5,), (0.4,), "one seed"), ((0.5, 0.5), (0.4, 0.4), "does not vary with the seed")],
)
def test_no_test_without_spread(first, second, said):
    summary = column(seeds(*first), seeds(*second))
    assert summary.values[0].best and summary.values[0].p_value is None
    assert said in notes(summary) and "†" not in notes(summary)


@pytest.mark.parametrize(
    ("compare", "expected"),
    [
        ("row", [2, 4, 6, 8]),
        ("column", [3, 4, 7, 8]),
        ("row_across_panels", [6, 8]),
        ("none", []),
    ],
)
def test_what_is_compared(compare, expected):
    places = [(panel, row, x) for panel in "AB" for row in "ab" for x in "xy"]
    entries = (Entry(*place, seeds(i / 100)) for i, place in enumerate(places, start=1))
    values = summarise(exhibit(*entries, compare=compare)).values
    assert [value.mean for value in values if value.best] == pytest.approx(expected)


def test_equal_means_are_all_best():
    values = column(seeds(0.5), seeds(0.500001), seeds(0.4)).values
    assert [value.best for value in values] == [True, True, False]


def test_one_failed_seed_makes_a_gap_that_cannot_win():
    summary = column((*seeds(0.9, 0.9), gap(seed=2)), seeds(0.2, 0.3, 0.4), seeds(0.1, 0.1, 0.1))
    assert [(v.mean is None, v.best) for v in summary.values[:2]] == [(True, False), (False, True)]
    assert "Failed (m0): out of memory (1 of 3 seeds)." in notes(summary)


@pytest.mark.parametrize("records", [(), seeds(float("nan")), seeds(0.5, measure="ap_at_1")])
def test_an_absent_measure_is_a_gap(records):
    (value,) = column(records).values
    assert (value.mean, value.status) == (None, "missing")


def test_entries_in_one_place_are_both_shown():
    values = summarise(exhibit(*(Entry("", "a", "x", seeds(v)) for v in (0.25, 0.5)))).values
    assert [(value.row, value.mean) for value in values] == [("a", 25), ("a (2)", 50)]


def test_notes_and_caption_come_from_the_records():
    first = record(
        chance={"map": 0.1},
        counts={"classes_left_out": 2},
        tune="validation",
        method="fme",
        provenance={"reconstructed": True},
    )
    summary = column((first,), (record(dataset="other"),))
    assert summary.caption == "A title (datasets: toy, other)."
    for said in ("Chance level: 10.00 on toy", "positive: 2 on toy", "validation", "source: fme."):
        assert said in notes(summary)
    assert "tune=test" not in notes(summary)


def test_a_title_that_names_the_dataset_is_kept():
    assert column(seeds(0.5), title="MAP on toy").title == "MAP on toy"
    assert column(seeds(0.5), title="MAP on toys").title == "MAP on toys (dataset: toy)"
