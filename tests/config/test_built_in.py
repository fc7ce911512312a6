"""A remembered signature is the one that the method's class has."""

import sys

import pytest

from rmsl_cli.config import built_in
from rmsl_cli.config.estimators import from_name
from rmsl_cli.methods.registry import METHODS


def spelt(signature):
    """As text, in which 1, 1.0 and True differ, and so do a list and a tuple."""
    rules = {key: rule and (type(rule), vars(rule)) for key, rule in signature.rules.items()}
    return repr((signature.code, rules, signature.defaults))


@pytest.fixture
def read(monkeypatch):
    """The reader of a process that has not loaded the estimators."""
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "rmsl_cli.methods.base")
        return built_in.signature_reader()


def test_every_signature_comes_back_as_it_was(read, monkeypatch):
    for name in METHODS:
        read(name)
        assert spelt(read(name)) == spelt(from_name(name)), name
    monkeypatch.delattr(built_in, "_from_class")
    assert "mu" in read("rmsl").rules


def test_a_class_that_was_changed_in_memory_is_not_remembered(read, monkeypatch, tmp_path):
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr("rmsl_cli.methods.ridge.Ridge.rules", {})
        assert built_in.signature_reader()("ridge").rules["alpha"] is None
    assert read("ridge").rules["alpha"] is not None
