import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from rmsl_cli.features import views
from rmsl_cli.features.networks.siglip import Siglip
from rmsl_cli.tagging.server import LOOPBACK, make_app
from tests.features.samples import COLOURS, colour_network, painted
from tests.tagging.commands import MIXES, open_desk, press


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

    def embeddings(self, batch):
        whole = np.array([[*np.mean(image, axis=(0, 1)) - 60, 1, 50] for image in batch.images])
        return np.repeat(whole[:, None], 1 + 49, axis=1)

    def embed(self, names, workspace):
        return np.array([[*(name == colour for colour in COLOURS), 9, 0] for name in names], "f4")

    monkeypatch.setattr(Siglip, "embeddings", embeddings)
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
    contexts, errors = {}, []

    def run(address=None, person="owner", prepare=None):
        """Each person has a browser of their own. `prepare` gets the tab before it loads."""
        address = address or (folder / "predicted.html").as_uri()
        own = ("file:", "blob:", "data:", address.partition("#")[0])
        if person not in contexts:
            contexts[person] = browser.new_context()
            contexts[person].set_default_timeout(60_000)
        page = contexts[person].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda sent: sent.url.startswith(own) or errors.append(sent.url))
        page.typed_reply = ""
        page.on("dialog", lambda question: question.accept(page.typed_reply))
        if prepare:
            prepare(page)
        page.goto(address)
        press(page)
        return page

    yield run
    for context in contexts.values():
        context.close()
    assert not errors


@pytest.fixture
def served(folder):
    """Serve a review from this process, which is quicker than the command. Returns its address."""
    servers, reviews = [], []

    def start(line, min_precision=None):
        live_review = open_desk(line, min_precision)
        reviews.append(live_review)
        app = make_app(live_review, live_review._answers.pictures, "photos")
        servers.append(make_server(LOOPBACK, 0, app, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,)).start()
        return f"http://{LOOPBACK}:{servers[-1].port}{app.config['PAGE_PATH']}"

    yield start
    for server in servers:
        server.shutdown()
    for live_review in reviews:
        live_review.turns.end()
