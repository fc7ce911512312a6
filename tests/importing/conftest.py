from dataclasses import replace
from types import SimpleNamespace

import pytest

from rmsl_cli.data.dataset import open_dataset
from tests.features.samples import colour_network


@pytest.fixture
def imported(rmsl_data, tmp_path):
    """Import, and give the file's content together with what was printed."""

    def run(*words):
        result = rmsl_data("import", *words, "--out", "out/data.h5")
        assert result.status == 0, result.err
        with open_dataset(tmp_path / "out/data.h5", need_views=False) as dataset:
            views = {name: view[()] for name, view in dataset.views.items()}
            return SimpleNamespace(**vars(replace(dataset, views=views)), **vars(result))

    return run


@pytest.fixture
def extracted(rmsl_data, tmp_path):
    """Extract a small view from photos, and give the dataset together with what was printed."""

    def run(*words):
        views = ["--views", colour_network(tmp_path / "hues.onnx")]
        result = rmsl_data("extract", *words, *views, "--out", "my.h5", "--overwrite")
        assert result.status == 0, result.err
        with open_dataset(tmp_path / "my.h5") as dataset:
            result.dataset, result.hues = dataset, next(iter(dataset.views.values()))[()]
        return result

    return run


@pytest.fixture
def refused(rmsl_data, tmp_path):
    """Import what must stop, leaving nothing behind, and give the message."""

    def run(*words):
        result = rmsl_data("import", *words, "--out", "refused/data.h5")
        assert result.status == 2, result.out
        assert not list(tmp_path.glob("refused/*"))
        return result.err

    return run


@pytest.fixture
def write(tmp_path):
    """Write text or bytes below the test's folder."""

    def run(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return run
