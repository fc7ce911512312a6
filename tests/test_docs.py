"""The manual: its examples run as written, its reference is current, and its site builds."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote

import pytest
import yaml

import rmsl_cli as rmsl
from tests.features.samples import painted
from tests.report.test_latex import needs_latex

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
# The reference has shown these paths, so users' programs may import them.
PROMISED_MODULES = """
    metrics errors rules methods.ridge methods.scikit methods.loop.audit methods.loop.photo_space
    numerics.scaling numerics.view data.dataset evaluation.record
"""
needs_results = pytest.mark.skipif(not (ROOT / "results").is_dir(), reason="needs results/")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def run(block):
    name, *words = shlex.split(block.replace("\\\n", " "))
    with pytest.raises(SystemExit) as ended:
        import_module(f"rmsl_cli.cli.{name.removeprefix('rmsl-')}").main(words)
    assert ended.value.code == 0


@pytest.mark.slow
@needs_latex
def test_from_your_method_to_a_paper(capsys):
    page = "tutorials/compare-your-method.md"
    names = ("method/neighbours.py", "method/neighbours.yaml", "experiment/mine.yaml")
    for name, text in zip(names, blocks(page, "python") + blocks(page, "yaml"), strict=True):
        Path("mine", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", name).write_text(text)
    first, one_more_seed = blocks(page, "sh")
    run(first)
    Path("paper.tex").write_text(*blocks(page, "latex"))
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"], check=True)
    assert "Overfull" not in Path("paper.log").read_text()
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], text=True)
    for words in ("Holm", "Equal votes", "Tuning", "Gain of Neighbours", "True tags"):
        assert words in " ".join(text.split())

    shutil.rmtree("mine")
    shutil.rmtree("results/store")
    run(one_more_seed)
    assert {record.seed for record in rmsl.load_results("results/store").records} == {3}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_tagging_your_photos(monkeypatch):
    tiny = ROOT / "tests/features/tiny_networks/siglip"
    monkeypatch.setitem(
        import_module("rmsl_cli.features.views").NAMED_NETWORKS, "siglip", str(tiny)
    )
    Path("photos").mkdir()
    for number in range(6):
        painted([["red", "blue"][number % 2]], number).save(f"photos/{number}.jpg")

    def answer_the_page(app, listener):
        """A person, for whom the red photos show a beach, and who then presses Ctrl-C."""
        client, api = app.test_client(), app.config["PAGE_PATH"] + "api"
        for photo in client.post(f"{api}/questions", json={"tag": "beach"}).json["photos"]:
            said = {"tag": "beach", "present": photo["name"][0] in "024", "asked_by": "question"}
            client.post(f"{api}/answer", json=said | {"photo": photo["id"]})
        raise KeyboardInterrupt

    monkeypatch.setattr("rmsl_cli.tagging.server.DEFAULT_PORT", 0)
    monkeypatch.setattr("rmsl_cli.tagging.server.serve", answer_the_page)
    monkeypatch.setattr("webbrowser.open", print)
    for block in blocks("tutorials/tag-your-photos.md", "sh"):
        run(block)
    with_beach = [path for path in Path("photos").iterdir() if b"beach" in path.read_bytes()]
    assert sorted(path.name[0] + path.suffix for path in with_beach) == ["0.xmp", "2.xmp", "4.xmp"]


@pytest.mark.slow
@pytest.mark.parametrize(("number", "n_entries"), [(0, 4), (1, 6), (2, 2), (3, 4)])
def test_the_worked_exhibits(number, n_entries):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/first.yaml").write_text(blocks("outputs.md", "yaml")[number])
    results = rmsl.compare("digits", config_dir="mine", experiment="first", seeds=1)
    assert len(results.exhibits[0].entries) == n_entries
    assert {record.status for record in results.records} == {"ok"}


@pytest.mark.slow
def test_the_generated_reference_is_up_to_date():
    subprocess.run([sys.executable, ROOT / "scripts/make_reference.py", "--out", "new"], check=True)

    def texts(folder):
        return {page.name: page.read_text(encoding="utf-8") for page in folder.iterdir()}

    assert texts(ROOT / "docs/reference") == texts(Path("new")), "run `make docs`, and commit"


def test_the_reference_has_every_public_name():
    page = (ROOT / "docs/reference/python.md").read_text()
    names = {*rmsl.__all__, *(f"metrics.{name}" for name in rmsl.metrics.__all__)} - {"metrics"}
    assert not [name for name in names if f"## `{name}`" not in page]


def test_every_name_that_the_docs_show_is_there():
    shown = {f"rmsl_cli.{module}" for module in PROMISED_MODULES.split()}
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        if page.name != "CHANGELOG.md":
            shown.update(re.findall(r"\brmsl_cli(?:\.\w+)+", text))
            shown.update(f"rmsl_cli{name}" for name in re.findall(r"\brmsl((?:\.\w+)+)\(", text))
            for module, names in re.findall(r"from (rmsl_cli[\w.]*) import ([\w, ]+)", text):
                shown.update(f"{module}.{name.split()[0]}" for name in names.split(","))
    assert {"rmsl_cli.compare", "rmsl_cli.methods.ridge.Ridge"} <= shown
    for name in shown:
        resolve_name(name)


def test_the_reference_has_every_run_key():
    page = (ROOT / "docs/reference/keys.md").read_text()
    config = yaml.safe_load((ROOT / "configs/config.yaml").read_text())
    keys = {*config, *(f"tune.{key}" for key in config["tune"])} - {"defaults", "protocols"}
    assert not [key for key in keys if f"| `{key}` |" not in page]


@pytest.mark.slow
@needs_results
def test_the_site_builds_with_no_broken_link():
    site = Path("site").absolute()
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", site]
    subprocess.run(build, cwd=ROOT, check=True)
    assert "from your own features" in (site / "index.html").read_text()
    # This also follows the links of the committed reports, which MkDocs only copies.
    for page in site.rglob("*.html"):
        if page.name != "404.html":
            for link in re.findall(r'(?:href|src)="([^"#:]+)["#]', page.read_text()):
                assert (page.parent / unquote(link)).exists(), f"{page}: {link}"


def test_the_pages_that_the_source_mentions_exist():
    sources = ("rmsl_cli/**/*.py", "configs/**/*.yaml", "scripts/**/*.py", "examples/**/*.py")
    files = [file for pattern in sources for file in ROOT.glob(pattern)]
    mentioned = {page for f in files for page in re.findall(r"docs/[\w/-]+\.md", f.read_text())}
    assert mentioned and not [page for page in mentioned if not (ROOT / page).is_file()]


def test_the_modules_that_the_architecture_names_exist():
    names = re.findall(r"`(\w+/[\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text())
    paths = [ROOT / "rmsl_cli" / name.removeprefix("rmsl_cli/") for name in names]
    assert paths and not [path for path in paths if not path.is_file()]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
