"""A file server on loopback that can misbehave."""

import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rmsl_cli.importing.download import waiting


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        self.is_probe = bool(wanted and wanted[2])
        if self.is_probe:
            server.probes.append(name)
        else:
            server.requests.append((name, self.headers.get("Range")))
        if server.refusals and (refusal := server.refusals.pop(0)):
            return self.answer(refusal[0], b"", refusal[1])
        if name in server.redirects:
            return self.answer(302, b"", server.redirects[name])
        if name not in server.files:
            return self.answer(404, b"")
        content = server.files[name]
        headers = {"ETag": f'"{zlib.crc32(content)}"', "Content-Type": server.content_type}
        is_same = self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
        if not (wanted and is_same and server.resumes):
            return self.answer(200, content, headers)
        if self.is_probe:
            start, body = 0, content[: int(wanted[2]) + 1]
        else:
            start, body = server.resumed(content, int(wanted[1]))
        headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{len(content)}"
        return self.answer(206, body, headers)

    def answer(self, status, body, headers=None):
        server = self.server
        cut = server.cuts.pop(0) if server.cuts and status < 300 and not self.is_probe else None
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut])
        if cut is not None and server.hangs:
            server.hanging.set()
            server.released.wait(60)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """`files` are served by name.

    Each of `cuts` ends one download after so many bytes. Each of `refusals` is the status and the
    headers of one answer, or None to let it pass. `resumed` gives a range's start and body.
    """
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.files, server.redirects, server.requests, server.cuts = {}, {}, [], []
    server.resumes, server.hangs, server.content_type = True, False, "application/zip"
    server.probes, server.refusals = [], []
    server.resumed = lambda content, start: (start, content[start:])
    server.hanging, server.released = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, server):
    """A test that forgets --mirror asks our own server, never a dataset's real address."""
    monkeypatch.setenv("RMSL_MIRROR", server.url)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds of each pause, which is not really made."""
    seconds = []
    monkeypatch.setattr(waiting, "sleep", seconds.append)
    return seconds
