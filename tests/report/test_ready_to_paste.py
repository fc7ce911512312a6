"""Averages, quoted rows and short notes."""

import json
from dataclasses import replace

import pytest
from scipy.stats import ttest_rel

from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.files.notebook import fragment
from rmsl_cli.report.files.results_json import SavedResults, read_json, to_json
from rmsl_cli.report.quoted import Quoted
from rmsl_cli.report.results import Results
from rmsl_cli.report.tables.csv_tables import to_csv
from rmsl_cli.report.tables.latex import to_latex
from rmsl_cli.report.tables.markdown import to_markdown
from rmsl_cli.report.tables.terminal import render
from rmsl_cli.report.text.captions import captioned
from tests.report.examples import HOSTILE, exhibit, gap, seeds

ENTRIES = (
    Entry("", "a", "x", seeds(0.5, 0.6, 0.7, method="a", dataset="one")),
    Entry("", "a", "y", seeds(0.3, 0.2, 0.4, method="a", dataset="two")),
    Entry("", "b", "x", seeds(0.1, 0.3, 0.2, method="b", dataset="one")),
    Entry("", "b", "y", seeds(0.4, 0.3, 0.5, method="b", dataset="two")),
)


def averages(*entries, **changes):
    values = summarise(exhibit(*entries, average=True, **changes)).values
    return [value for value in values if value.column == "Average"]


@pytest.mark.parametrize("kind", ["table", "ranks"])
def test_an_average_is_taken_and_tested_seed_by_seed(kind):
    a, b = averages(*ENTRIES, kind=kind)
    assert (a.mean, a.deviation, b.mean) == pytest.approx((45, 75**0.5, 30))
    assert a.best and a.p_value == pytest.approx(ttest_rel([40, 40, 55], [25, 30, 35]).pvalue)
    shown = exhibit(*ENTRIES, average=True, kind=kind)
    assert all(len(each.datasets) == 2 for each in summarise(shown).rankings)
    tests = Results([], [shown]).tests("b").set_index("column")
    assert dict(tests.effect) == pytest.approx({"x": 0.4, "y": -0.1, "Average": 0.15})


@pytest.mark.parametrize(
    "second",
    [[], [Entry("", "a", "y", (gap(),))], [Entry("", "a", "y", seeds(0.9, 0.9, dataset="two"))]],
    ids=["absent", "failed", "fewer seeds"],
)
def test_a_row_with_a_gap_has_no_average(second):
    a, b = averages(ENTRIES[0], *second, *ENTRIES[2:])
    assert a.mean is None and not a.best and b.mean == pytest.approx(30)


def test_averages_over_different_columns_do_not_compete():
    entries = [*ENTRIES[:2], replace(ENTRIES[2], panel="other", row="a")]
    assert not any(each.best for each in averages(*entries, compare="row_across_panels"))
    assert "not comparable" in to_latex(summarise(exhibit(*entries, average=True)))
    assert "not comparable" not in render(exhibit(*ENTRIES, average=True))


def test_a_quoted_row_stands_apart_and_changes_no_mark():
    plain = exhibit(*ENTRIES)
    shown = replace(plain, quoted=(Quoted("Best", HOSTILE, ("99.9", "")),))
    assert summarise(shown).values == summarise(plain).values
    assert "\\cmidrule{1-3}\n\\quad \\textit{Best (quoted)} & \\textit{99.9} &" in to_latex(
        summarise(shown)
    )
    assert "| *Best (quoted)* | *99.9* |  |" in to_markdown(summarise(shown))
    assert "--\n  Best (quoted)" in render(shown)
    assert "<script>" not in fragment([shown]) and "\\input" not in to_latex(summarise(shown))


def test_short_notes_move_what_must_be_said_into_the_caption():
    rebuilt = {"provenance": {"reconstructed": True}, "tune": "test", "chance": {"map": 0.1}}
    entries = [*ENTRIES[:2], Entry("", "c", "x", seeds(0.1, 0.2, 0.3, method="c", **rebuilt))]
    source = "A source with a long name. " * 9
    shown = exhibit(*entries, caption="My words.", quoted=(Quoted("Q", source, ("1", "2")),))
    caption, _, below = to_latex(summarise(shown)).partition(r"\label")
    assert all(text in caption for text in ("My words.", "Tuned on the test set", source.strip()))
    assert "SD of 3 seeds" in below and "Chance" not in below
    assert "not chosen alike" in caption + below and "c is a reconstruction" in caption + below
    assert len(render(replace(shown, notes="short"), 80).rpartition("\n\n")[2].splitlines()) <= 3

    bare = replace(shown, notes="none")
    for text in (to_latex(summarise(bare)), render(bare, 500)):
        assert "Tuned on the test set" in text and "seeds" not in text
    for text in (to_markdown(summarise(bare)), fragment([bare]), render(shown)):
        assert "Chance level" in text


def test_a_sweeps_points_share_one_published_row():
    entries = [
        Entry("", f"{method.upper()}, mu={mu}", "x", seeds(0.1, method=method), "map", name)
        for method, name in (("rmsl", "rmsl"), ("sfss", "sfss/late"))
        for mu in (1, 10)
    ]
    text = to_markdown(summarise(exhibit(*entries, papers={"toy": "nuswide"})))
    assert text.count("published*") == 2 and "In brackets" not in text
    assert "mu=10 | **10.00** |\n| *RMSL, published* | *7.54* |" in text


def test_an_axis_of_a_figure_heads_its_column_even_if_another_has_its_name():
    shown = exhibit(*ENTRIES, kind="lines", column_label="p", against="b")
    header = to_csv(summarise(shown)).partition("\n")[0].split(",")
    assert header[3] == "p (x)" and len(set(header)) == len(header)


def test_an_earlier_results_json_has_its_setting_taken_out_of_the_caption(tmp_path):
    shown = captioned(exhibit(*ENTRIES[:1], caption="My words."))
    content = json.loads(to_json(SavedResults(shown.records, [shown], "", "", [])))
    (saved,) = content["exhibits"]
    saved["caption"] += " " + saved.pop("setting")
    (tmp_path / "old.json").write_text(json.dumps(content | {"format_version": 3}))
    assert shown.setting and read_json(tmp_path / "old.json").exhibits == [shown]
