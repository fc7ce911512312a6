import pytest


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / "cache"))
