"""The review's server and its end, without a browser."""

import os
import shutil
import signal
import socket
import stat
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from rmsl_cli.tagging import server
from tests.tagging.commands import LEARN, keywords, rows, tag

pytestmark = pytest.mark.usefixtures("folder")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")


@pytest.fixture
def review(monkeypatch):
    """Run a review, in which `person` gets a client, the page's path and the server's socket."""

    def run(person, options="--no-browser"):
        def serve(app, listener):
            person(app.test_client(), app.config["PAGE_PATH"], listener)

        monkeypatch.setattr(server, "serve", serve)
        tag(f"{LEARN} --review --port 0 {options}")

    return run


def a_yes(client, page):
    photo = client.post(f"{page}api/questions", json={}).json["photos"][0]["id"]
    return {"photo": photo, "tag": "red", "present": True, "asked_by": "question"}


def test_only_the_printed_address_shows_photos_and_takes_answers(review, capsys):
    pages = ["/"]

    def person(client, page, listener):
        host, port = listener.getsockname()
        assert f"Review: http://127.0.0.1:{port}{page}\n" in capsys.readouterr().out
        assert host == "127.0.0.1" and len(page) > 32
        yes = a_yes(client, page)
        photo = f"photos/{yes['photo']}/large"
        for wrong in (*pages, page[:-2] + "/", "/é/"):
            assert client.get(wrong).status_code == client.get(wrong + photo).status_code == 403
            assert client.post(f"{wrong}api/answer", json=yes).status_code == 403
        assert not Path("predicted.verdicts.csv").exists()
        assert client.get(page + photo).status_code == 200
        # As from a link in JupyterLab, and through a port that is forwarded under another number.
        linked = {"Sec-Fetch-Site": "cross-site", "Host": "localhost:9000"}
        assert client.get(page, headers=linked).status_code == 200
        pages.append(page)

    review(person)
    review(person)
    assert len(set(pages)) == 3


def test_malformed_requests_change_nothing(review):
    def person(client, page, _):
        yes = a_yes(client, page)
        for path in ("tags.csv", "photos/0.png/large", "photos/../tags.csv"):
            assert client.get(page + path).status_code == 404
        for wrong in ({"photo": "0.png"}, {"present": "yes"}, {"tag": " "}, {"more": 1}):
            assert client.post(f"{page}api/answer", json=yes | wrong).status_code == 400
        assert not Path("predicted.verdicts.csv").exists()
        assert client.post(f"{page}api/answer", json=yes).status_code == 200

    review(person)
    assert len(rows("predicted.verdicts.csv")) == 1


def test_the_secret_is_not_on_the_browsers_command_line(review, monkeypatch):
    opened, has_opened = [], threading.Event()
    monkeypatch.setattr("webbrowser.open", lambda link: (opened.append(link), has_opened.set()))

    def person(client, page, _):
        assert has_opened.wait(60) and page.strip("/") not in opened[0]
        file = Path(url2pathname(urlsplit(opened[0]).path))
        assert page in file.read_text() and stat.S_IMODE(file.stat().st_mode) == 0o600

    review(person, "")
    assert [path.name for path in Path().glob("*.html")] == ["predicted.html"]


def test_the_thumbnails_of_a_private_folder_are_private(folder):
    folder.chmod(0o755)
    Path("photos").chmod(0o700)
    tag(LEARN)
    assert stat.S_IMODE(Path("predicted.thumbnails").stat().st_mode) == 0o700


@needs_exiftool
def test_write_files_writes_the_sidecars_at_once(review):
    def person(client, page, _):
        assert not list(Path("photos").glob("*.xmp"))
        assert "keywords" in client.post(f"{page}api/write", json={}).json["written"]
        assert "green" in Path("photos/29.png.xmp").read_text()

    review(person, "--no-browser --write-keywords sidecars")


@needs_exiftool
def test_closing_the_terminal_writes_everything(review, monkeypatch):
    def person(client, page, _):
        (photo,) = [
            each
            for each in client.post(f"{page}api/catalogue", json={}).json["photos"]
            if each["name"] == "29.png"
        ]
        client.post(f"{page}api/answer", json=a_yes(client, page) | {"photo": photo["id"]})
        # Printing to a closed terminal fails, and both the shell and the system send the signal.
        os.close(window)
        try:
            signal.raise_signal(signal.SIGHUP)
        finally:
            signal.raise_signal(signal.SIGHUP)

    window, terminal = os.openpty()
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with open(terminal, "w", buffering=1) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        review(person, "--no-browser --write-keywords sidecars")
    signal.signal(signal.SIGHUP, before)
    assert ("29.png", "red") in keywords() and ">red<" in Path("photos/29.png.xmp").read_text()


def test_a_taken_port_and_a_missing_extra_stop_before_the_work(folder, monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        tag(f"{LEARN} --review --port {taken.getsockname()[1]}", status=2)
    assert "Choose another with --port" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "waitress", None)
    tag(f"{LEARN} --review", status=2)
    assert "pip install '.[review]'" in capsys.readouterr().err and not Path("cache").exists()
