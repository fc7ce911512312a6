import csv
from importlib.resources import files

import pytest

from rmsl_cli.evaluation.precision_recall import MEASURES
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.report.analysis.published import find_published


def rows(paper):
    text = (files("rmsl_cli.report.analysis") / "papers" / f"{paper}.csv").read_text()
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize(
    ("dataset", "method", "views", "count", "value", "table"),
    [
        ("nuswide", "rmsl", "LLC", 1, 5.94, "I"),
        ("nuswide", "rmsl", "fc7+FC6", 15, 30.25, "I"),
        ("nuswide", "sfss/early", "LLC+FK", 5, 2.98, "I"),
        ("nuswide", "sfss/late", "LLC+FK", 5, 7.47, "I"),
        ("mirflickr", "sfss", "FC7", 15, 53.70, "II"),
        ("mirflickr", "sfss/early", "FC7", 15, 53.70, "II"),
        ("iaprtc12", "sfss/late", "FC6+FC7", 10, 27.35, "III"),
        ("mirflickr", "rmsl", "FK+FC7", 15, 51.74, "IV"),
        ("iaprtc12", "rmsl", "FC7+FC6+FK+LLC", 15, 33.76, "IV"),
    ],
)
def test_rmsl_tables(dataset, method, views, count, value, table):
    found = find_published(dataset, method, "map", tuple(views.split("+")), count)
    assert (found.value, found.source) == (value, f"RMSL paper Table {table}")


@pytest.mark.parametrize(
    ("dataset", "method", "measure", "expected"),
    [
        ("iaprtc12-inria", "rkmlh", "ap_at_1", (50, "1.1", False)),
        ("espgame", "rlml", "ap_at_3", (28, "0.7", False)),
        ("flickr1m", "rkml", "ap_at_1", (24, "0.1", False)),
        ("iaprtc12-inria", "rkml/Binary-Normal", "ap_at_4", (39, "0.62", False)),
        ("flickr1m", "lmnn/5", "ap_at_10", (11.0, "0.14", False)),
        ("espgame", "tagprop_d", "ap_at_1", (37, "", True)),
        ("espgame", "euclid", "f1_at_10", (22, "", True)),
        ("flickr1m", "kitml", "fit_seconds", (3.7e6, "", False)),
    ],
)
def test_rkml_values_hold_for_any_views(dataset, method, measure, expected):
    found = find_published(dataset, method, measure, ("DenseSift",), "all")
    assert (found.value, found.deviation, found.read_off_plot) == expected


def test_other_settings_have_no_published_value():
    assert find_published("nuswide", "rmsl", "map", ("CH", "EDH"), 5) is None
    assert find_published("nuswide", "rmsl", "map", ("LLC",), 4) is None
    assert find_published("espgame", "rkml", "ap_at_1", ("DenseSift",), 5) is None
    assert find_published("flickr1m", "svml", "ap_at_1", ("DenseSift",), "all") is None


def test_every_row_names_a_known_method_and_measure():
    assert len(rows("rmsl")) == 3 * 5 * (6 + 8) + 3 * 15
    for row in rows("rmsl") + rows("rkml"):
        assert row["method"].split("/")[0] in METHODS
        assert row["measure"] in (*MEASURES, "fit_seconds")


def test_table_iv_repeats_the_values_of_tables_i_to_iii():
    for row in rows("rmsl"):
        views = tuple(row["views"].split("+"))
        found = find_published(
            row["dataset"], row["method"], "map", views, row["labeled_per_class"]
        )
        assert found.printed == row["value"]
