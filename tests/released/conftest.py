import pytest

from rmsl_cli.methods.ridge import KernelRidge, Ridge


@pytest.fixture
def ridges_take_unknown_as_absent(monkeypatch):
    """Undo the one correction that moves the releases' numbers, so that no other change hides."""
    monkeypatch.setattr(Ridge, "handles", ())
    monkeypatch.setattr(KernelRidge, "handles", ())
