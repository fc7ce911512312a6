import csv

import pytest
from scipy.stats import chi2

from rmsl_cli.report.analysis.ranks import critical_difference
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.figures.figure import compose
from rmsl_cli.report.figures.sizes import drawing_of
from rmsl_cli.report.tables.csv_tables import to_csv
from tests.report.examples import exhibit, gap, seeds


def compared(table, measure="map", **changes):
    """`table` gives each method's results by dataset: a number, one for each seed, or None."""

    def records(method, dataset, result):
        fields = {"method": method.lower(), "dataset": dataset}
        if result is None:
            return (gap(**fields),)
        if measure == "fit_seconds":
            return seeds(0, fit_seconds=result, **fields)
        return seeds(*(result if isinstance(result, tuple) else [result]), **fields)

    entries = (
        Entry("", method, f"d{at}", records(method, f"d{at}", result), measure)
        for method, results in table.items()
        for at, result in enumerate(results)
    )
    return summarise(exhibit(*entries, kind="ranks", **changes))


# Demšar (2006), Table 5(a).
@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (3, 2.343), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_is_demsars(methods, q):
    scale = (methods * (methods + 1) / (6 * 14)) ** 0.5
    assert critical_difference(methods, 14) / scale == pytest.approx(q, abs=1e-3)


def test_ranks_friedman_and_the_diagram():
    table = {"A": [0.9] * 7 + [0.7], "B": [0.8] * 8, "C": [0.1] * 8}
    summary = compared(table)
    (ranking,) = summary.rankings
    assert ranking.mean_ranks == {"A": 9 / 8, "B": 15 / 8, "C": 3}
    statistic = 12 * 8 / (3 * 4) * ((9 / 8) ** 2 + (15 / 8) ** 2 + 9 - 3 * 16 / 4)
    assert (ranking.statistic, ranking.p_value) == pytest.approx((statistic, chi2.sf(statistic, 2)))
    bars = [list(line.get_xdata()) for line in compose(summary).axes[0].lines if line.get_gid()]
    assert bars == [[9 / 8, 15 / 8], [15 / 8, 3]]
    row = list(csv.DictReader(to_csv(summary).splitlines()))[1]
    names = "mean_rank", "against", "wins", "ties", "losses"
    # Leads on one seed are ties.
    assert [row[name] for name in names] == ["1.875", "A", "0", "8", "0"]


def test_the_diagram_tells_no_methods_apart_if_friedmans_test_does_not():
    orders = ["ABCDE", "ADCBE", "CABDE", "DBACE"]
    table = {name: [0.9 - order.index(name) / 10 for order in orders] for name in "ABCDE"}
    summary = compared(table)
    (ranking,) = summary.rankings
    ranks = ranking.mean_ranks
    assert ranking.p_value > 0.05 and ranks["E"] - ranks["A"] > ranking.critical_difference
    axes = compose(summary).axes[0]
    assert [list(line.get_xdata()) for line in axes.lines if line.get_gid()] == [[ranks["A"], 5]]
    texts = [text.get_text() for text in axes.texts]
    assert not any("CD" in text for text in texts) and any("Friedman p" in text for text in texts)


def test_equal_means_share_a_rank_and_less_time_is_better():
    (ranking,) = compared({"A": [1.0, 2.0], "B": [1.0, 3.0]}, "fit_seconds").rankings
    assert ranking.mean_ranks == {"A": 1.25, "B": 1.75}


def test_a_lead_within_the_noise_of_the_seeds_is_a_tie():
    base = (0.5, 0.6, 0.7)
    table = {"A": [(0.6, 0.71, 0.8), (0.6, 0.55, 0.75), base, (0.4, 0.5, 0.61)], "B": [base] * 4}
    (ranking,) = compared(table, against="b").rankings
    assert (ranking.against, ranking.outcomes) == ("B", {"A": (1, 2, 1)})


@pytest.mark.parametrize(
    ("last", "left_out"), [([None, 0.1, 0.1, 0.1, 0.1], "d0"), ([None, None, None, 0.1, 0.1], "D")]
)
def test_gaps_are_left_out_at_the_least_loss(last, left_out):
    summary = compared({"A": [0.9] * 5, "B": [0.8] * 5, "C": [0.7] * 5, "D": last})
    assert summary.rankings[0].left_out == [left_out]
    assert summary.rankings[0].outcomes["D"] == (0, last.count(0.1), 0)
    assert f"another problem: {left_out}." in " ".join(summary.notes)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "table",
    [
        {"A": [0.5, 0.6], "B": [0.4, 0.3]},
        {"A": [0.5], "B": [0.4], "C": [0.3]},
        dict.fromkeys("ABC", (0.5, 0.5)),
        dict.fromkeys("ABC", (None, None)),
        {"A": [0.5, None], "B": [None, 0.5]},
    ],
)
def test_too_little_gives_a_note_and_no_test(table):
    summary = compared(table)
    assert summary.rankings[0].p_value is None and drawing_of(summary) is None
    assert "No Friedman test" in " ".join(summary.notes) and to_csv(summary)
