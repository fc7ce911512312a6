"""The keys that make a table ready to paste, and the methods of `Results` that hand it over."""

import csv
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import rmsl_cli as rmsl
from rmsl_cli.errors import InputError
from rmsl_cli.experiment.exhibit_spec import EXHIBIT_KEYS
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.tables.csv_tables import to_csv
from tests.experiment.test_evidence import said, twins

ROW = {"label": "Theirs", "source": "Lee 2020", "values": [99.5, "98.50 ± 0.3"]}
METHODS = ["ridge", "pop"]


def compare(methods=METHODS, **keys):
    return rmsl.compare(twins(), methods, **{"seeds": 2, "labeled_per_class": [2, 5]} | keys)


def test_every_exhibit_key_is_documented():
    page = (Path(__file__).parents[2] / "docs/outputs.md").read_text()
    table = page.partition("| Key | What it sets |")[2].partition("\n\n")[0]
    named = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE)))
    assert sorted(named) == sorted(EXHIBIT_KEYS)


@pytest.mark.slow
def test_the_run_keys_reach_every_format_and_outlive_the_run():
    results = compare(average=True, quoted=[ROW], out="o")
    means = 100 * results.frame.groupby("method")["map"].mean()
    ridge, pop, theirs = csv.DictReader(Path("o/summary.csv").read_text().splitlines())
    assert [float(row["Average"]) for row in (ridge, pop)] == pytest.approx(
        list(means[METHODS]), abs=1e-3
    )
    assert (theirs["Average"], theirs["Average quoted"]) == ("", "99")
    for file in ("summary.tex", "summary.md", "report.html"):
        text = Path("o", file).read_text()
        assert all(part in text for part in ("Average", "Theirs (quoted)", "99.00", "Lee 2020"))
    latex = Path("o/summary.tex").read_text()
    assert results.to_latex() == rmsl.load_results("o").to_latex("summary") == latex


def test_the_users_key_wins_over_the_exhibits():
    exhibits = {"mine": {"rows": {"methods": METHODS}, "notes": "all", "average": True}}
    keys = {"exhibits": exhibits, "labeled_per_class": 2}
    own = compare(**keys).to_latex("mine")
    assert "Chance level" in own and "Average" in own
    overruled = compare(**keys, notes="none", average=False)
    assert "parbox" not in overruled.to_latex() and "Average" not in said(overruled)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"notes": "brief"}, "short"),
        ({"exhibits": {"t": {"notes": False}}, "labeled_per_class": 2}, "exhibits.t.notes"),
        ({"quoted": ROW}, "list of rows"),
        ({"quoted": [ROW | {"values": [1]}]}, "1 value for 2 columns"),
        ({"quoted": [ROW | {"values": [1, "high"]}]}, "'high'"),
        ({"quoted": [ROW | {"values": [1, True]}]}, "True"),
        ({"quoted": [ROW | {"source": None}]}, "has no source"),
        ({"quoted": [ROW | {"vals": 1}]}, "vals"),
        ({"quoted": [ROW], "label_noise": [0, 0.2]}, "needs a `panel`.*label noise 0.2'"),
        ({"average": True, "labeled_per_class": 2, "measure": ["map", "one_error"]}, "more is"),
        ({"average": True, "labeled_per_class": 2, "measure": ["map", "fit_seconds"]}, "unit"),
    ],
)
def test_a_key_that_does_not_fit_stops_before_training(keys, cause):
    with pytest.raises(InputError, match=cause):
        compare(**keys)
    assert not list(Path().glob("results/store/scores/*"))


def test_a_runs_key_spares_the_tables_that_it_does_not_fit():
    wide = {"columns": {"setting": "n_train", "values": [30, 40]}}
    with pytest.warns(UserWarning, match="quoted has no effect on narrow"):
        results = compare(
            None,
            method="pop",
            labeled_per_class=2,
            quoted=[ROW],
            exhibits={"wide": wide, "narrow": {}},
        )
    assert "Theirs" in results.to_latex("wide") and "Theirs" not in results.to_latex("narrow")
    with pytest.raises(InputError, match="wide, narrow"):
        results.to_latex()
    with pytest.raises(InputError, match="no figure"):
        results.figure("wide")


@pytest.mark.parametrize("key", ["missing_labels", "missing_views"])
def test_each_missing_share_gets_a_column(key):
    results = compare("ridge", labeled_per_class=5, seeds=1, **{key: [0.1, 0.4]})
    (row,) = csv.DictReader(to_csv(summarise(results.exhibits[0])).splitlines())
    for share in (0.1, 0.4):
        (alone,) = compare("ridge", labeled_per_class=5, seeds=1, **{key: share}).frame["map"]
        assert float(row[f"{key.replace('_', ' ')} {share}"]) == pytest.approx(100 * alone, 1e-5)
    assert results.frame["map"].nunique() == 2


@pytest.mark.slow
def test_a_figure_holds_the_results_and_can_be_saved():
    axis = {"param": "alpha", "values": [1, 1000]}
    exhibits = {"curve": {"kind": "lines", "columns": axis}}
    results = compare(None, method="ridge", labeled_per_class=2, exhibits=exhibits)
    figure = results.figure("curve")
    means = 100 * results.frame.groupby("alpha")["map"].mean()
    assert list(figure.axes[0].lines[0].get_ydata()) == pytest.approx(list(means))
    figure.savefig("curve.pdf")
    assert b"/Type3" not in Path("curve.pdf").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"missing_labels": 0.3}])
def test_a_refitted_row_scores_raw_features_as_the_run_did(keys):
    data = twins()
    methods = {"ridge": "ridge", "mine": LogisticRegression(), "rmsl": rmsl.RMSL()}
    grids = {
        "mine": {"grid": {"C": [1e-4, 1e3]}},
        "rmsl": {"grid": {"mu": [3]}, "stages": [["mu"]]},
    }
    keys = keys | {"scaling": "standard", "n_train": 40, "tune": "validation", "params": grids}
    results = rmsl.compare(data, methods, seeds=[1], **keys)
    is_test = np.asarray(data.split, bool)
    views = {name: view[is_test] for name, view in data.views.items()}
    for _, row in results.frame[::-1].reset_index().iterrows():
        scores = pickle.loads(pickle.dumps(results.fit(row))).decision_function(views)
        found = rmsl.metrics.mean_average_precision(data.labels[is_test], scores)
        assert found == pytest.approx(row["map"], abs=1e-4)
    assert results.records[1].params["C"] == results.fit(1).estimators_[0].C
    assert list(results.fit(np.int64(2)).objective_) == pytest.approx(results.records[2].objective)


def test_fit_says_what_it_needs():
    results = compare("pop", seeds=1, out="o")
    for row in (2, "pop", results.frame):
        with pytest.raises(InputError, match="from 0 to 1"):
            results.fit(row)
    with pytest.raises(InputError, match="load_model"):
        rmsl.load_results("o").fit(0)


@pytest.mark.slow
def test_a_sweeps_page_starts_with_the_sweep_and_names_its_keys(run, toy):
    keys = ("method.mu=1,100", "method.p=0.5,1", "seeds=2", "against=RMSL\\,\\ mu\\=1\\,\\ p\\=1")
    done = run("-m", toy, *keys, "out=o", draw=True)
    page = Path("o/report.html").read_text()
    assert "<h1>RMSL on toy: a sweep over mu and p</h1>" in page and "Convergence" not in page
    assert re.findall(r'href="#s\d+">(.*?)<', page) == [
        "The effect of mu and p",
        "Sweep over mu and p",
    ]
    points = [(row["mu"], row["p"]) for row in done.rows("sensitivity.csv")]
    assert points == [("1", "0.5"), ("1", "1"), ("100", "0.5"), ("100", "1")]
    for file in ("report.html", "sensitivity.tex", "sensitivity.csv", "summary.tex", "summary.md"):
        assert "best point is picked on the test images" in Path("o", file).read_text()
    assert "picked" not in run("-m", toy, "method=pop", "n_train=30,40", "seeds=1").out
