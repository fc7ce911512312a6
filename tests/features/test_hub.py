"""The hub's own client, against a stand-in server on this machine."""

import hashlib
import json
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from rmsl_cli.errors import InputError
from tests.features.samples import colour_network, network_at

STATISTICS = json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3}).encode()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """What the server answers, by file name: a status or the content. Other files are absent."""
    answers = {}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            answer = answers.get(self.path.rpartition("/")[2], 404)
            status, content = (answer, b"") if isinstance(answer, int) else (200, answer)
            self.send_response(status)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", len(content))
            if status == 404:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        download = partial(huggingface_hub.hf_hub_download, endpoint=address, token=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        yield answers
        server.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "cause"),
    [(401, "needs a login"), (403, "access is refused"), (404, "no such model or file")],
)
def test_a_refusal_is_not_blamed_on_the_connection(hub, status, cause):
    hub["model.onnx"] = status
    with pytest.raises(InputError, match=f"answered {status}: .*{cause}") as caught:
        network_at("owner/model")
    assert "connection" not in str(caught.value)


def test_statistics_that_could_not_be_fetched_stop_the_run(hub, tmp_path, monkeypatch):
    pytest.importorskip("huggingface_hub", "1.0", "before 1.0, a process cannot go offline midway")
    hub["model.onnx"] = colour_network(tmp_path / "a.onnx").read_bytes()
    hub["preprocessor_config.json"] = 403
    with pytest.raises(InputError, match=r"preprocessor_config\.json of owner/model.*403"):
        network_at("owner/model")
    hub["preprocessor_config.json"] = STATISTICS
    with monkeypatch.context() as patch:
        patch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match=r"preprocessor_config\.json of owner/model.*offline"):
            network_at("owner/model")
    assert network_at("owner/model").recipe["mean"] == [0.5] * 3
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert network_at("owner/model").recipe["mean"] == [0.5] * 3


def test_a_model_that_has_no_statistics_says_so_and_works_offline(
    hub, tmp_path, monkeypatch, capsys
):
    hub["model.onnx"] = colour_network(tmp_path / "a.onnx").read_bytes()
    online = network_at("owner/model").recipe
    assert "using ImageNet's" in capsys.readouterr().err
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert network_at("owner/model").recipe == online
