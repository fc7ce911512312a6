"""The committed results: ready to publish, in step with the configs, and named by the docs."""

import re
import subprocess
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from tests.report.test_latex import compiled, needs_latex

ROOT = Path(__file__).parents[1]
# Other runs may lie beside them in a working copy.
LISTED = subprocess.run(["git", "ls-files", "results"], cwd=ROOT, capture_output=True, text=True)
FILES = [Path(line) for line in LISTED.stdout.splitlines()]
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


def test_the_docs_point_to_every_folder():
    text = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    assert not {file.parent for file in FILES if file.parent.as_posix() not in text}
    for link in re.findall(r"(?:\]\(|src=\")(?:\.\./)?(results/[^)\"]*)", text):
        assert (ROOT / link).exists(), link


def test_each_datasets_config_has_the_values_that_its_search_found():
    searched = {"mirflickr": "mirflickr", "nuswide": "nuswide-sample"}
    searched["nuswide-sample"] = "nuswide-sample"
    for dataset, folder in searched.items():
        config = OmegaConf.load(ROOT / f"configs/dataset/{dataset}.yaml")
        for key, search in (("params", "search"), ("network_params", "search-vgg16")):
            chosen = OmegaConf.load(ROOT / "results" / folder / search / "tuned.yaml").chosen
            assert config[key] == {entry.method: entry.params for entry in chosen}
