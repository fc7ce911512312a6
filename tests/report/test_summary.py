from dataclasses import replace

import pytest
from scipy.stats import ttest_rel

from rmsl_cli.evaluation.measures import MEASURES, Measure
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.text.captions import captioned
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


def test_a_lead_is_positive_for_the_better_value_on_the_seeds_that_both_have():
    loss = {"measure": "ranking_loss"}
    ours, theirs = column(seeds(0.25, 0.5, **loss), seeds(0.5, **loss), **loss).values
    assert ours.leads(theirs) == {("toy", 0): 25}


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


def test_the_measure_decides_label_unit_decimals_and_direction(monkeypatch):
    monkeypatch.setitem(MEASURES, "map", Measure("map", "depth", "count", False, 0))
    summary = column(seeds(7.0, 9.0), seeds(3.0, 3.2), seeds(3.2, 3.4))
    assert [(v.mean, v.best) for v in summary.values] == [(8, False), (3.1, True), (3.3, True)]
    assert "Depth (lower is better): mean" in notes(summary) and "percent" not in notes(summary)


def test_labels_and_published_values_follow_the_measure():
    entry = Entry("", "RMSL", "x", seeds(0.5, measure="ap_at_1"), "ap_at_1", "rmsl")
    summary = summarise(exhibit(entry, papers={"toy": "nuswide"}))
    assert "AP@1 in percent" in notes(summary) and "MAP" not in notes(summary)
    assert summary.values[0].published is None


def judged(problems, *values):
    return tuple(replace(r, problem=p) for r, p in zip(seeds(*values), problems, strict=True))


@pytest.mark.parametrize(
    "other",
    [
        seeds(0.9, 0.95, dataset="other", problem="a"),
        judged("cd", 0.9, 0.95),
        judged("ba", 0.9, 0.95),
        judged("ac", 0.9, 0.95),
    ],
)
def test_different_problems_are_never_compared(other):
    summary = column(judged("ab", 0.5, 0.6), other, judged("ab", 0.4, 0.45))
    assert [(v.best, v.p_value is not None) for v in summary.values] == [
        (True, True),
        (False, False),
        (False, False),
    ]
    assert "different images or classes" in notes(summary)


@pytest.mark.parametrize(
    ("labeled", "said"), [(200, "200 training images, all labelled"), (150, "150 labelled")]
)
def test_all_labelled_only_if_the_counts_say_so(labeled, said):
    records = seeds(0.5, labeled_per_class="all", counts={"train": 200, "labeled": labeled})
    assert captioned(exhibit(Entry("", "a", "x", records))).setting.endswith(f"{said}.")


def test_the_caption_names_the_scaling_that_was_applied_and_none_for_outside_scores():
    ours = seeds(0.5, setting={"scaling": "auto"}, scalings={"LLC": "unit", "FK": "unit"})
    theirs = seeds(0.5, views=(), setting={"scaling": "auto"})
    captions = [captioned(exhibit(Entry("", "a", "x", r))).setting for r in (ours, theirs)]
    assert captions == [
        "Setting: views LLC+FK, 5 labelled per class, scaling auto (unit).",
        "Setting: 5 labelled per class.",
    ]


SEARCH = {"source": "search", "per": "dataset", "budget": 40, "measure": "map", "on": "3 folds"}
TUNED = {"tune": "validation", "tuning": SEARCH | {"candidates": 40}}
HOW = "tuned per dataset for MAP on 3 folds (tune=validation), budget 40; 40 candidates"
DEFAULT = {"tuning": {"source": "default"}}


@pytest.mark.parametrize(
    ("rmsl", "sfss", "said"),
    [
        ([TUNED], [TUNED], f"Parameters: {HOW}."),
        ([DEFAULT], [DEFAULT], "Parameters: defaults or as given, with no search."),
        ([TUNED], [{"tuning": {"source": "no_grid"}}], f"RMSL: {HOW}. SFSS: defaults or as given"),
        (
            [{"tuning": {"source": "dataset", "note": "the paper's best."}}],
            [DEFAULT],
            "not chosen alike. RMSL: from the dataset's config (the paper's best). SFSS: defaults",
        ),
        ([TUNED], [TUNED | {"tuning": SEARCH | {"candidates": 9}}], "candidates: RMSL 40, SFSS 9."),
        ([TUNED, DEFAULT | {"labeled_per_class": 1}], [TUNED], "Parameters at 1 per class: def"),
        (
            [TUNED, DEFAULT | {"labeled_per_class": 1}],
            [TUNED, TUNED | {"labeled_per_class": 1}],
            "not chosen alike. RMSL at 1 per class: defaults",
        ),
        ([TUNED], [DEFAULT | {"labeled_per_class": 1}], "not chosen alike"),
        ([TUNED], [{"views": ()}], "SFSS: unknown, as the scores were made elsewhere."),
    ],
)
def test_the_notes_say_who_was_tuned(rmsl, sfss, said):
    entries = [
        Entry("", row, place, seeds(0.5, method=row.lower(), **fields))
        for row, own in (("RMSL", rmsl), ("SFSS", sfss))
        for place, fields in enumerate(own)
    ]
    (note,) = summarise(exhibit(*entries)).caveats
    assert said in note


@pytest.mark.parametrize("methods", [["RMSL"], ["RMSL", "SFSS"]])
def test_methods_that_are_tuned_alike_at_each_count_are_not_said_to_differ(methods):
    two_folds = TUNED | {"tuning": SEARCH | {"on": "2 folds"}}
    entries = [
        Entry("", method, count, seeds(0.5, method=method, labeled_per_class=count, **fields))
        for method in methods
        for count, fields in ((1, DEFAULT), (2, two_folds), (5, TUNED))
    ]
    summary = summarise(exhibit(*entries))
    (note,) = summary.caveats
    assert "alike" not in note and not summary.short_caveats
    assert (
        "at 1 per class: defaults" in note
        and "at 2 per class on 2 folds; at 5 per class on 3" in note
    )


def test_a_raced_search_for_each_count_is_told_as_such_with_the_count_that_borrows():
    own = SEARCH | {"per": "count", "race": True, "candidates": 40}
    tunings = {1: own | {"on": "3 folds at 3 per class"}, 3: own, 5: own}
    entries = [
        Entry("", "a", count, seeds(0.5, labeled_per_class=count, tune="validation", tuning=tuning))
        for count, tuning in tunings.items()
    ]
    summary = summarise(exhibit(*entries))
    assert summary.caveats == [
        "Parameters: tuned per count of labels for MAP (tune=validation), budget 40; 40 "
        "candidates; those clearly behind were dropped early. Searches were judged at 1 per class "
        "on 3 folds at 3 per class; at 3 and 5 per class on 3 folds."
    ]
    assert summary.short_caveats == ["At 1 per class, parameters are those tuned at 3."]
    assert summary.short_parameters == "Parameters: tuned by validation, for each count."
