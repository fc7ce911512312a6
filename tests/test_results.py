"""The committed results: ready to publish, in step with the configs, and named by the docs."""

import importlib
import re
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from omegaconf import OmegaConf

from rmsl_cli.report.results import Results
from tests.report.examples import gallery, records_of
from tests.report.test_latex import compiled, needs_latex

ROOT = Path(__file__).parents[1]
# Other runs may lie beside them in a working copy.
LISTED = subprocess.run(["git", "ls-files", "results"], cwd=ROOT, capture_output=True, text=True)
FILES = [Path(line) for line in LISTED.stdout.splitlines()]
SEARCHES = {"params": "search", "network_params": "search-vgg16"}
pytestmark = pytest.mark.skipif(not FILES, reason="this is not a checkout with results/")


@needs_latex
def test_a_two_column_paper_inputs_every_table_and_figure_unedited(tmp_path):
    (tmp_path / "results").symlink_to(ROOT / "results")
    floats = [file for file in FILES if file.suffix == ".tex"]
    inputs = [rf"\input{{../{file.as_posix()}}}\clearpage" for file in floats]
    log = compiled(tmp_path / "paper", r"\usepackage{booktabs,graphicx}", inputs)
    assert "Overfull" not in log and "Float too large" not in log
    labels = [
        (file.parent, label)
        for file in floats
        for label in re.findall(r"\\label\{(.*?)\}", (ROOT / file).read_text())
    ]
    assert len(set(labels)) == len(labels) >= len(floats) > 0


@pytest.fixture
def remake(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return importlib.import_module("remake_results")


def test_every_committed_report_is_todays_build(remake):
    folders = remake.committed_folders()
    outdated = [str(folder.relative_to(ROOT)) for folder in folders if remake.is_outdated(folder)]
    assert folders and not outdated, "run python scripts/remake_results.py"


@pytest.mark.slow
def test_a_page_that_is_set_anew_without_records_is_the_one_that_a_run_writes(remake, tmp_path):
    shown = [each for each in gallery() if each.name in ("ranks", "claims", "times")]
    setting = {"n_train": 9, "scaling": "none"}
    Results([replace(r, setting=setting) for r in records_of(*shown)], shown).report(tmp_path)
    (tmp_path / "results.json").unlink()
    page, table = tmp_path / "report.html", tmp_path / "claims.tex"
    written = page.read_text(), table.read_text()
    page.write_text(re.sub(r'<meta name="generator".*', "", written[0]))
    table.write_text(written[1].replace("tab:claims", "tab:paper-claims-34c3eb"))
    assert remake.is_outdated(tmp_path)
    remake.main([str(tmp_path)])
    assert not remake.is_outdated(tmp_path) and table.read_text() == written[1]

    def without_links(text):
        return re.sub(r'<p class="files">.*|<section id="notices">(?s:.*?)</section>\n', "", text)

    assert without_links(page.read_text()) == without_links(written[0])


def test_the_docs_point_to_every_folder():
    text = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    assert not {file.parent for file in FILES if file.parent.as_posix() not in text}
    for link in re.findall(r"(?:\]\(|src=\")(?:\.\./)?(results/[^)\"]*)", text):
        assert (ROOT / link).exists(), link


def test_a_committed_report_links_only_to_committed_files():
    reports = [file for file in FILES if file.name == "report.html"]
    linked = {
        report.parent / unquote(link)
        for report in reports
        for link in re.findall(r'(?:href|src)="([^"#:]+)["#]', (ROOT / report).read_text())
    }
    assert linked and not linked - set(FILES)


def test_each_datasets_config_has_the_values_that_its_search_found():
    for dataset in ("nuswide", "nuswide-sample"):
        config = OmegaConf.load(ROOT / f"configs/dataset/{dataset}.yaml")
        for key, search in SEARCHES.items():
            chosen = OmegaConf.load(ROOT / "results/nuswide-sample" / search / "tuned.yaml").chosen
            assert config[key] == {entry.method: entry.params for entry in chosen}


def test_mirflickrs_config_has_what_its_searches_found_for_each_count():
    config = OmegaConf.load(ROOT / "configs/dataset/mirflickr.yaml")
    found = []
    for key, search in SEARCHES.items():
        chosen = OmegaConf.load(ROOT / "results/mirflickr" / search / "tuned.yaml").chosen
        at_15 = [e for e in chosen if e.labeled_per_class == 15 and "fusion" not in e.params]
        assert config[key] == {entry.method: entry.params for entry in at_15}
        found += [{name: entry[name] for name in config.chosen[0]} for entry in chosen]
    assert config.chosen == found
    assert {entry["labeled_per_class"] for entry in found} == {3, 5, 10, 15}
