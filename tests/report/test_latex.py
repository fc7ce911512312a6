import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import KINDS, Entry
from rmsl_cli.report.figures.sizes import drawing_of
from rmsl_cli.report.tables.latex import figure_to_latex, label_names, to_latex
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
    files = write(tmp_path / "one", *shown)
    in_full = [replace(each, name=f"all-{each.name}", notes="all") for each in shown[-4:]]
    files += write(tmp_path / "two", *in_full, replace(GALLERY["sweep"], name="again", notes="all"))
    inputs = [rf"\input{{../{file.parent.name}/{file.name}}}" for file in files]
    # Records the factor by which each table is shrunk.
    spy = r"""\let\resized\resizebox\renewcommand{\resizebox}[3]{\sbox0{#3}%
        \typeout{width \the\wd0 of \the\linewidth;}\resized{#1}{#2}{#3}}"""
    # And the height of each float's short notes, whose lines are 8 pt apart.
    for file in (tmp_path / "one").glob("*.tex"):
        text = file.read_text().replace(r"\parbox{\linewidth}{", r"\setbox0\vbox{\hsize\linewidth")
        file.write_text(text.replace(r"\par}", r"\par}\typeout{notes \the\ht0;}\box0"))
    log = compiled(tmp_path / "paper", r"\usepackage{booktabs,graphicx}" + spy, inputs)
    n_lines = [1 + float(height) // 8 for height in re.findall(r"notes ?([\d.]+)pt;", log)]
    assert len(n_lines) > 10 and max(n_lines) == 3
    assert "Overfull" not in log and "Float too large" not in log
    labels = re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "paper/paper.aux").read_text())
    assert len(set(labels)) == len(labels) > len(files)
    widths = re.findall(r"width ([\d.]+)pt ?of ([\d.]+)pt;", log)
    assert len(widths) > 10 and all(8 * float(line) / float(own) >= 7 for own, line in widths)
    assert "../two/again.pdf" in log and "../one/sweep.pdf" in log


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


def test_a_label_is_the_name_wherever_that_is_unique():
    names = ["a b", "a-b", "a%b", "table1", "my_sweep.v2", "l {x}"]
    assert list(map(label_names(names).get, names)) == [
        "a-b-2", "a-b", "a-b-3", "table1", "my_sweep.v2", "l--x-"
    ]  # fmt: skip
    long = to_latex(summarise(table(range(60), "x", "long")))
    assert re.findall(r"\\label\{(.*)\}", long) == ["tab:long", "tab:long:2"]
    ranks = summarise(GALLERY["ranks"])
    assert r"\label{fig:ranks-diagram}" in figure_to_latex(ranks, drawing_of(ranks))


def test_a_configs_latex_is_used_and_other_names_stay_text():
    shown = table(["Rho", "Rho, k=1", "Rho-s", r"$\rho$"], ["x"])
    text = to_latex(summarise(replace(shown, latex={"Rho": r"$\rho$", "x": "$x_1$"})))
    names = [line.partition(" & ")[0] for line in text.splitlines() if "55.00" in line]
    assert names == [r"$\rho$", r"$\rho$, k=1", "Rho-s", r"\$\textbackslash{}rho\$"]
    assert r" & $x_1$ \\" in text


def test_a_code_point_is_never_split():
    text = to_latex(summarise(table("a", ["DenseSift+中+DenseHue"])))
    assert r"DenseSift+{[}U+4E2D{]}+\\DenseHue" in text
