import csv
import io

import pytest

from rmsl_cli.report.text import escape


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@x", " =1", "\t1"])
def test_a_formula_becomes_text(text):
    assert escape.csv_cell(text) == "'" + text


@pytest.mark.parametrize("value", [-1.5, "-1e-06", "+3", 0, "LLC+FK", "a=b"])
def test_numbers_and_names_are_unchanged(value):
    assert escape.csv_cell(value) == str(value)


def test_csv_keeps_one_cell_for_each_value():
    text = escape.csv_text([['a,"b"', "c\rd", None, "\udcff"]])
    assert list(csv.reader(io.StringIO(text))) == [['a,"b"', "c\nd", "", "\ufffd"]]


def test_latex_is_ascii_without_active_characters():
    assert escape.latex("a_b & 5% \\x") == r"a\_b \& 5\% \textbackslash{}x"
    assert escape.latex("données μ 日") == r"donn\'{e}es $\mu$ {[}U+65E5{]}"
    assert escape.latex("e\N{COMBINING ACUTE ACCENT}") == r"\'{e}"


def test_markdown_keeps_a_cell_on_one_line():
    assert escape.markdown("a|b\n<i> _x_ label_noise") == r"a\|b \<i\> \_x\_ label_noise"


def test_html_is_safe_in_an_attribute():
    assert escape.html('"><b>&') == "&quot;&gt;&lt;b&gt;&amp;"
