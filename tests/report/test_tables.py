import csv
from dataclasses import replace

import pytest

from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.files.notebook import fragment
from rmsl_cli.report.files.records_csv import results_csv
from rmsl_cli.report.tables.csv_tables import to_csv
from rmsl_cli.report.tables.latex import to_latex
from rmsl_cli.report.tables.markdown import to_markdown
from rmsl_cli.report.tables.terminal import render
from tests.report.examples import exhibit, gallery, gap, hostile, record, seeds

SMALL = exhibit(
    Entry("", "RMSL", "LLC+FK", seeds(0.30, 0.40, 0.50), published_as="rmsl"),
    Entry("", "ridge", "LLC+FK", seeds(0.20, 0.31, 0.39)),
    Entry("", "SFSS", "LLC+FK", (gap(),), published_as="sfss/late"),
    row_label="method",
    papers={"toy": "nuswide"},
)


def read(text):
    return list(csv.DictReader(text.splitlines()))


def test_markdown():
    assert (
        "| method | LLC+FK |\n"
        "| :-- | --: |\n"
        "| RMSL | **40.00** ± 10.00† |\n"
        "| *published* | *7.54 (+32.46)* |\n"
        "| ridge | 30.00 ± 9.54 |\n"
        "| SFSS | *failed* |\n"
        "| *published* | *7.47* |\n"
    ) in to_markdown(summarise(SMALL))


def test_latex():
    text = to_latex(summarise(SMALL))
    assert r"RMSL & \textbf{40.00}\,{\scriptsize $\pm$10.00}\rlap{$^\dagger$} \\" in text
    numbered = to_latex(summarise(replace(SMALL, title="Table IV: all views")))
    assert r"\caption{All views (dataset: toy).}" in numbered


def test_csv_keeps_published_values_out_of_our_cells():
    rmsl, _, sfss = read(to_csv(summarise(SMALL)))
    suffixes = ("", " sd", " published", " difference")
    assert [rmsl["LLC+FK" + suffix] for suffix in suffixes] == ["40", "10", "7.54", "32.46"]
    assert [sfss["LLC+FK" + suffix] for suffix in suffixes] == ["failed", "", "7.47", ""]
    assert "out of memory" in sfss["note"]


def test_terminal():
    assert (
        "method              LLC+FK\n"
        "----------------------------\n"
        "RMSL         40.00 ± 10.00*†\n"
        "  published  7.54 (+32.46)\n"
    ) in render(SMALL)


@pytest.mark.parametrize("shown", gallery(), ids=lambda shown: shown.name)
def test_every_kind_wraps_to_the_terminal_and_loses_nothing(shown):
    narrow, wide = render(shown, 72), render(shown, 1000)
    assert max(map(len, narrow.splitlines())) <= 72
    assert narrow.count("±") == wide.count("±")


def test_control_characters_never_reach_the_terminal():
    assert "\x1b" not in render(hostile("table"))


def test_like_stands_under_like_on_the_terminal():
    lines = render(gallery()[0], 200).splitlines()
    rmsl, sfss = (line for line in lines if line.startswith("labelled"))
    for name in (" LLC ", " FK ", " FC6 ", " FC7 "):
        assert rmsl.index(name) == sfss.index(name)
    assert rmsl.index("FC6+FC7") + len("FC6+FC7") == sfss.index("FC7 (ef)") + len("FC7 (ef)")


def test_the_second_best_is_marked_in_every_format():
    shown = exhibit(
        *(Entry("", row, "x", seeds(v)) for row, v in zip("abc", (0.2, 0.3, 0.1), strict=True))
    )
    assert "20.00+\n" in render(shown) and "+: second" in render(shown)
    assert "| a | <ins>20.00</ins> |" in to_markdown(summarise(shown))
    assert r"a & \underline{20.00}" in to_latex(summarise(shown))
    assert "<u>20.00</u>" in fragment([shown])


def test_results_has_a_row_for_each_record(tmp_path):
    ok = record(
        1 / 3,
        params={"mu": 1e6, "split": "mine", "sizes": [1, 2]},
        setting={"split": "random"},
        counts={"train": 200},
        fit_seconds=1.5,
        tune="test",
    )
    failed = record(0.9, status="failed", reason="=1", params={"k": 3})
    (tmp_path / "results.csv").write_bytes(results_csv([ok, failed]).encode())
    first, second = read((tmp_path / "results.csv").read_text())
    expected = {"views": "LLC+FK", "mu": "1000000.0", "k": "", "sizes": "[1, 2]", "tune": "test"}
    expected |= {"split": "random", "method.split": "mine", "count_train": "200", "n_plus": ""}
    assert expected.items() <= first.items()
    assert (float(first["map"]), first["fit_seconds"]) == (1 / 3, "1.5")
    assert (second["map"], second["reason"], second["k"]) == ("", "'=1", "3")
