import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import KINDS, Entry
from rmsl_cli.report.tables.latex import to_latex
from tests.report.examples import (
    exhibit,
    gallery,
    hostile,
    per_class_and_examples,
    seeds,
    write_report,
)

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
GALLERY = {shown.name: shown for shown in gallery()}


def table(rows, columns, name="shown", **fields):
    entries = (Entry("", row, c, seeds(0.5, 0.6, **fields)) for row in rows for c in columns)
    return exhibit(*entries, name=name)


def write(out, *exhibits):
    paths = write_report(out, exhibits, [], title="", config_yaml="")
    return [path for path in paths if path.suffix == ".tex"]


def compiled(folder, preamble, inputs):
    """The log of a two-column document."""
    start = rf"\documentclass[twocolumn]{{article}}{preamble}\begin{{document}}Text."
    folder.mkdir(exist_ok=True)
    (folder / "paper.tex").write_text("\n".join([start, *inputs, r"\end{document}"]), "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]
    return (folder / "paper.log").read_text("latin-1").replace("\n", "")


@pytest.mark.slow
@needs_latex
def test_every_kind_fits_a_two_column_paper_unedited(tmp_path):
    of_every_kind = [*GALLERY.values(), *per_class_and_examples()]
    assert {shown.kind for shown in of_every_kind} == set(KINDS)
    shown = [
        *of_every_kind,
        replace(hostile("table"), name="hostile"),
        table([f"Ridge, alpha={x}" for x in range(150)], ["5 per class"], "long"),
        table(["a long name, " * 12], [f"DenseSift+DenseHue+Lab{x}" for x in range(20)], "wide"),
        table(["中文" * 9], ["中+文"], "scripts", views=tuple(f"View{x}" for x in range(40))),
        exhibit(name="empty"),
    ]
    files = write(tmp_path / "one", *shown) + write(tmp_path / "two", *shown[-3:], GALLERY["sweep"])
    inputs = [rf"\input{{../{file.parent.name}/{file.name}}}" for file in files]
    # Records the factor by which each table is shrunk.
    spy = r"""\let\resized\resizebox\renewcommand{\resizebox}[3]{\sbox0{#3}%
        \typeout{width \the\wd0 of \the\linewidth;}\resized{#1}{#2}{#3}}"""
    log = compiled(tmp_path / "paper", r"\usepackage{booktabs,graphicx}" + spy, inputs)
    assert "Overfull" not in log and "Float too large" not in log
    labels = re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "paper/paper.aux").read_text())
    assert len(set(labels)) == len(labels) > len(files)
    widths = re.findall(r"width ([\d.]+)pt ?of ([\d.]+)pt;", log)
    assert len(widths) > 10 and all(8 * float(line) / float(own) >= 7 for own, line in widths)
    assert "../two/sweep.pdf" in log and "../one/sweep.pdf" in log


@pytest.mark.slow
@needs_latex
def test_a_figure_is_found_by_graphicspath_and_a_table_needs_no_graphicx(tmp_path):
    (figure,) = write(tmp_path / "run", replace(GALLERY["sweep"], name="my_sweep.v2"))
    preamble = r"\usepackage{graphicx}\graphicspath{{../run/}}"
    log = compiled(tmp_path / "a", preamble, [figure.read_text()])
    assert re.search(r"<use \.\./run/+my_sweep\.v2\.pdf>", log)
    compiled(tmp_path / "b", r"\usepackage{booktabs}", [to_latex(summarise(hostile("table")))])


def test_the_float_follows_the_width():
    assert r"\begin{table}" in to_latex(summarise(table(["RMSL"], "ab")))
    text = to_latex(summarise(GALLERY["table"]))
    assert text.count(r"\begin{table*}") == 1 and "continued" not in text


def test_labels_tell_runs_apart_and_outlive_new_numbers():
    def label(shown, folder="out"):
        return re.search(r"\\label\{(.*)\}", to_latex(summarise(shown), folder))[1]

    first = table("a", "x")
    others = table("a", "x", dataset="other"), table("a", "x", params={"mu": 2})
    assert len({label(first), label(first, "elsewhere"), *map(label, others)}) == 4
    assert label(exhibit(Entry("", "a", "x", seeds(0.1, 0.2)))) == label(first)


def test_a_configs_latex_is_used_and_other_names_stay_text():
    shown = table(["Rho", "Rho, k=1", "Rho-s", r"$\rho$"], ["x"])
    text = to_latex(summarise(replace(shown, latex={"Rho": r"$\rho$", "x": "$x_1$"})))
    names = [line.partition(" & ")[0] for line in text.splitlines() if "55.00" in line]
    assert names == [r"$\rho$", r"$\rho$, k=1", "Rho-s", r"\$\textbackslash{}rho\$"]
    assert r" & $x_1$ \\" in text


def test_a_code_point_is_never_split():
    text = to_latex(summarise(table("a", ["DenseSift+中+DenseHue"])))
    assert r"DenseSift+{[}U+4E2D{]}+\\DenseHue" in text
