"""A file server on loopback that can misbehave, and archives laid out as the real ones."""

import io
import re
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.data.conftest import rmsl_data  # noqa: F401
from tests.features.samples import file_bytes, painted


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.lstrip("/")
        server.requests.append((name, self.headers.get("Range")))
        if name in server.redirects:
            return self.answer(302, b"", server.redirects[name])
        if name not in server.files:
            return self.answer(404, b"")
        content = server.files[name]
        headers = {"ETag": f'"{zlib.crc32(content)}"', "Content-Type": server.content_type}
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        is_same = self.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
        if wanted and is_same and server.resumes:
            return self.answer(206, content[int(wanted[1]) :], headers)
        return self.answer(200, content, headers)

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        cut = self.server.cuts.pop(0) if self.server.cuts else None
        self.wfile.write(body[:cut])
        if cut is not None and self.server.hangs:
            self.server.released.wait(60)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """`files` are served by name. Each of `cuts` ends one answer after so many bytes."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.files, server.redirects, server.requests, server.cuts = {}, {}, [], []
    server.resumes, server.hangs, server.content_type = True, False, "application/zip"
    server.released = threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, server):
    """A test that forgets --mirror asks our own server, never a dataset's real address."""
    monkeypatch.setenv("RMSL_MIRROR", server.url)
    monkeypatch.delenv("RMSL_DATA", raising=False)
    monkeypatch.delenv("RMSL_STORE", raising=False)


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def photo(number):
    """An even photo is blue, and an odd one red."""
    return file_bytes(painted([["blue", "red"][number % 2]], number), "JPEG")


def mirflickr_files(n_photos=60):
    numbers = range(1, n_photos + 1)
    photos = {"mirflickr/doc/README.txt": "MIRFLICKR-25000"}
    for number in numbers:
        photos[f"mirflickr/im{number}.jpg"] = photo(number)
        photos[f"mirflickr/meta/tags/tags{number}.txt"] = "explore\r\n"
    labels = {
        "README.txt": "annotations",
        "sky.txt": "".join(f"{number}\r\n" for number in numbers if number % 2 == 0),
        "flower.txt": "".join(f"{number}\r\n" for number in numbers if number % 2),
        "flower_r1.txt": "1\r\n",
    }
    return {"mirflickr25k.zip": zipped(photos), "mirflickr25k_annotations_v080.zip": zipped(labels)}


def nuswide_files(lists_with_labels=False):
    parts = {"Train": range(30), "Test": range(30, 50), "": range(50)}
    labels, lists = {"ConceptsList/Concepts81.txt": "sky\r\nfire\r\n"}, {}
    for part, rows in parts.items():
        names = "".join(f"actor\\{row:04}_{row}.jpg\r\n" for row in rows)
        lists[f"ImageList/{part}Imagelist.txt"] = names
        for concept, parity in (("sky", 0), ("fire", 1)):
            name = (
                f"TrainTestLabels/Labels_{concept}_{part}"
                if part
                else f"AllLabels/Labels_{concept}"
            )
            labels[f"Groundtruth/{name}.txt"] = "".join(f"{int(r % 2 == parity)}\n" for r in rows)
    photos = {f"images/{row:04}_{row}.jpg": photo(row) for row in parts[""]}
    photos["database_img.txt"] = "images/0000_0.jpg\n"
    if lists_with_labels:
        return {"NUS-WIDE.zip": zipped(labels | lists), "nuswide.zip": zipped(photos)}
    files = {"NUS-WIDE.zip": labels, "ImageList.zip": lists, "nuswide.zip": photos}
    return {name: zipped(members) for name, members in files.items()}
