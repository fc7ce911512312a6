import csv
import shutil
import subprocess
from dataclasses import replace

import pytest

from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.markup import to_latex, to_markdown
from rmsl_cli.report.results import write_results
from rmsl_cli.report.sheets import to_csv
from rmsl_cli.report.summary import summarise
from rmsl_cli.report.terminal import render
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
        "| *published* | *7.54* |\n"
        "| *difference* | *+32.46* |\n"
        "| ridge | 30.00 ± 9.54 |\n"
        "| SFSS | *failed* |\n"
        "| *published* | *7.47* |\n"
        "| *difference* |  |\n"
    ) in to_markdown(summarise(SMALL))


def test_latex():
    text = to_latex(summarise(SMALL))
    assert r"RMSL & \textbf{40.00}\,{\scriptsize $\pm$ 10.00}\dag{} \\" in text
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
        "method               LLC+FK\n"
        "-----------------------------\n"
        "RMSL          40.00 ± 10.00*†\n"
        "  published            7.54\n"
    ) in render(SMALL)


@pytest.mark.parametrize("shown", gallery(), ids=lambda shown: shown.name)
def test_every_kind_wraps_to_the_terminal_and_loses_nothing(shown):
    narrow, wide = render(shown, 72), render(shown, 1000)
    assert max(map(len, narrow.splitlines())) <= 72
    assert narrow.count("±") == wide.count("±")


def test_control_characters_never_reach_the_terminal():
    assert "\x1b" not in render(hostile("table"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(tmp_path, packages):
    tables = [to_latex(summarise(shown)) for shown in (hostile("table"), *gallery()[:4], exhibit())]
    start = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text("\n".join([start, *tables, r"\end{document}"]), "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]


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
    write_results([ok, failed], tmp_path / "results.csv")
    first, second = read((tmp_path / "results.csv").read_text())
    expected = {"views": "LLC+FK", "mu": "1000000.0", "k": "", "sizes": "[1, 2]", "tune": "test"}
    expected |= {"split": "random", "method.split": "mine", "count_train": "200", "n_plus": ""}
    assert expected.items() <= first.items()
    assert (float(first["map"]), first["fit_seconds"]) == (1 / 3, "1.5")
    assert (second["map"], second["reason"], second["k"]) == ("", "'=1", "3")
