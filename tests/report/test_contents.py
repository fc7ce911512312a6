import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import Entry
from rmsl_cli.report.figures import figure as figures
from rmsl_cli.report.files.class_ap import MAX_NUMBERS, class_tables
from rmsl_cli.report.files.folder import Folder
from rmsl_cli.report.files.notebook import fragment
from rmsl_cli.report.tables.terminal import render
from tests.report.examples import HOSTILE, exhibit, hostile, record, records_of, seeds, write_report


def write(out, *exhibits):
    paths = write_report(out, exhibits, records_of(*exhibits), title=HOSTILE, config_yaml=HOSTILE)
    return {path.name: path.read_bytes() for path in paths}


def curve(top=0.6):
    entries = (Entry("", "a", x, seeds(y, tune="test")) for x, y in ((1, 0.5), (2, top)))
    return exhibit(*entries, kind="lines", name="curve")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    exhibits = hostile("table", tune="test"), hostile("convergence", tune="test"), curve()
    return out, exhibits, write(out, *exhibits)


@pytest.mark.slow
def test_the_files(written):
    out, _, files = written
    expected = {"table.csv", "table.md", "table.tex", "report.html"}
    expected |= {
        f"{name}.{x}" for name in ("convergence", "curve") for x in ("csv", "pdf", "png", "tex")
    }
    assert set(files) == {path.name for path in out.glob("[!.]*")} == expected


def test_tuning_on_the_test_set_marks_every_output(written):
    out, exhibits, files = written
    for name, data in files.items():
        assert name.endswith(("pdf", "png")) or b"tune=test" in data
    assert all("tune=test" in render(shown) for shown in exhibits)
    assert "tune=test" in figures.compose(summarise(curve())).texts[0].get_text()
    if shutil.which("pdftotext"):
        assert b"tune=test" in subprocess.check_output(["pdftotext", out / "curve.pdf", "-"])


def test_the_page_is_self_contained_and_users_text_stays_text(written):
    tags, targets, texts = set(), [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            targets.extend(value for name, value in attributes if name in ("src", "href"))

        def handle_data(self, data):
            texts.append(data)

    Reader().feed(written[2]["report.html"].decode())
    assert "img" in tags and not tags & {"script", "link"}
    assert all(target.startswith(("#", "./", "data:image/png")) for target in targets)
    assert {HOSTILE, "Per-class AP", "Provenance", "50.0", "failed"} <= set(texts)


@pytest.mark.slow
def test_a_datasets_note_is_in_every_caption(tmp_path):
    note = "1,787 of 269,648 photos"
    shown = [hostile(kind, dataset_note=note) for kind in ("table", "lines", "ranks")]
    for name, data in write(tmp_path, *shown).items():
        assert name.endswith(("pdf", "png")) or note.encode() in data
        if name.endswith("tex"):
            assert all(note in line for line in re.findall(r"\\caption.*", data.decode()))
    assert all(note in render(one, 1000) and note in summarise(one).caption for one in shown)


def test_a_notebooks_fragment_styles_only_itself():
    text = fragment([hostile("table"), curve()])
    assert text.strip().startswith('<div class="rmsl">') and "<script" not in text
    assert text.count("<img") == 1 and "<b>70.00</b>" not in text and "<b>73.00</b>" in text
    style = text.partition("<style>")[2].partition("</style>")[0]
    style = re.sub(r"@media [^{]*\{|/\*.*?\*/", "", style)
    selectors = [s.strip() for rule in re.findall(r"([^{}]+)\{", style) for s in rule.split(",")]
    assert len(selectors) > 20 and all(selector.startswith(".rmsl") for selector in selectors)


@pytest.mark.slow
def test_the_same_input_gives_the_same_bytes(written, tmp_path):
    assert write(tmp_path / written[0].name, *written[1]) == written[2]
    assert b"CreationDate" not in written[2]["curve.pdf"]


@pytest.mark.slow
def test_only_changed_or_damaged_figures_are_drawn_again(tmp_path, monkeypatch):
    drawn, draw = [], figures.draw
    monkeypatch.setattr(figures, "draw", lambda *given: drawn.append(1) or draw(*given))
    first = write(tmp_path, curve())
    assert write(tmp_path, curve()) == first and len(drawn) == 1
    (tmp_path / "curve.png").write_bytes(first["curve.png"][:-100])
    # Otherwise the damage would count as the user's edit.
    Folder(tmp_path).output.note(tmp_path / "curve.png")
    assert write(tmp_path, curve()) == first and len(drawn) == 2
    assert write(tmp_path, curve(top=0.7))["curve.png"] != first["curve.png"]


def test_provenance_stays_short_when_every_record_has_its_own_time(tmp_path):
    records = [record(provenance={"finished": f"{i:04}", "numpy": "2.1"}) for i in range(2000)]
    (page,) = write_report(tmp_path, [], records, title="", config_yaml="")
    assert "<td>all</td><td>0000 to 1999</td>" in page.read_text()
    assert page.read_text().count("<tr>") == 3


def test_per_class_ap_averages_seeds_and_tells_settings_apart():
    def fitted(mu, seed, ap, role="result"):
        return record(seed=seed, params={"mu": mu}, class_ap={"sky": ap, "sea": None}, role=role)

    records = [fitted(1, 0, 0.2), fitted(1, 1, 0.4), fitted(9, 0, 0.5), fitted(5, 0, 1, "search")]
    (rows,) = class_tables([], records).values()
    assert rows == [
        ["setting", "seeds", "sky", "sea"],
        ["rmsl, LLC+FK, 5 labelled per class, mu=1", "2", "30.0", ""],
        ["rmsl, LLC+FK, 5 labelled per class, mu=9", "1", "50.0", ""],
    ]


def test_per_class_ap_is_bounded_and_starts_with_the_tables():
    base = record(class_ap={f"tag{j}": 0.5 for j in range(260)})
    records = [replace(base, params={"k": k}) for k in range(3000)]
    ((title, rows),) = class_tables([exhibit(Entry("", "a", "x", (records[-1],)))], records).items()
    assert sum(map(len, rows)) <= MAX_NUMBERS
    assert "of 3000 settings" in title and rows[1][0].endswith("k=2999")
