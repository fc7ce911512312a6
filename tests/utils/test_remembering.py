"""The hash of a large file is kept, and is never that of an earlier content."""

import hashlib
import os
from pathlib import Path

import pytest

from rmsl_cli.utils import remembering
from rmsl_cli.utils.files import file_stamp
from rmsl_cli.utils.remembering import sha256_of


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def weights():
    Path("weights").write_bytes(b"first")
    return Path("weights")


def test_a_settled_file_is_read_once_until_it_changes(weights, monkeypatch):
    monkeypatch.setattr(remembering, "SETTLED_SECONDS", -60)
    assert sha256_of(weights) == sha256(b"first")
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert sha256_of(weights) == sha256(b"first")

    # Another file of the same size and date takes its place.
    other, before = Path("other"), weights.stat()
    other.write_bytes(b"later")
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    other.replace(weights)
    assert sha256_of(weights) == sha256(b"later")


def test_a_write_within_one_tick_of_the_clock_is_seen(weights, monkeypatch):
    stamp = file_stamp(weights)
    monkeypatch.setattr(remembering, "file_stamp", lambda path: stamp)
    monkeypatch.setattr(remembering, "SETTLED_SECONDS", 3600)
    assert sha256_of(weights) == sha256(b"first")
    weights.write_bytes(b"later")
    assert sha256_of(weights) == sha256(b"later")
