import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from rmsl_cli.features import views
from rmsl_cli.features.networks.siglip import Siglip
from tests.features.samples import COLOURS, colour_network, painted
from tests.tagging.commands import MIXES, press


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """40 photos of four colour mixes in turn; the first 28 are tagged."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / "cache"))
    Path("photos").mkdir()
    for number in range(40):
        painted(MIXES[number % 4], number).save(f"photos/{number}.png")
    lines = "".join(f"{number}.png,{' '.join(MIXES[number % 4])}\n" for number in range(28))
    Path("tags.csv").write_text(f"image,tags\n{lines}39.png,\n")
    colour_network(tmp_path / "hues.onnx")
    return tmp_path


@pytest.fixture
def colour_names(monkeypatch):
    """A stand-in for SigLIP that knows three colours, and sees nothing in other names."""
    tiny = Path(__file__).parents[1] / "features/tiny_networks/siglip"
    monkeypatch.setitem(views.NAMED_NETWORKS, "siglip", str(tiny))

    def encode(self, batch):
        return np.array([[*np.mean(image, axis=(0, 1)) - 60, 1, 50] for image in batch.images])

    def embed(self, names, workspace):
        return np.array([[*(name == colour for colour in COLOURS), 9, 0] for name in names], "f4")

    monkeypatch.setattr(Siglip, "encode", encode)
    monkeypatch.setattr(Siglip, "embed", embed)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, folder):
    """Open an address, by default the sheet's. No script may fail, and nothing else may load."""
    context, errors = browser.new_context(), []
    context.set_default_timeout(60_000)

    def run(address=None):
        address = address or (folder / "predicted.html").as_uri()
        own = ("file:", "blob:", "data:", address.partition("#")[0])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda sent: sent.url.startswith(own) or errors.append(sent.url))
        page.on("dialog", lambda question: question.accept())
        page.goto(address)
        press(page)
        return page

    yield run
    context.close()
    assert not errors
