import csv
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import settings

from rmsl_cli.cli import data as data_command
from rmsl_cli.cli import run as run_command
from rmsl_cli.report import results

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of third-party data, which is not part of the project."""
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("RMSL_TEST_DATA", beside_checkout))
    if not folder.is_dir():
        pytest.skip("third-party test data is absent; set RMSL_TEST_DATA to its folder")
    return folder


@pytest.fixture
def release():
    """The commit whose files `released` gives. A test module may name another."""
    return "235f000"


@pytest.fixture
def released(tmp_path, release):
    """A copy of what users made with a release, which is not part of the project."""
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "released"
    folder = Path(os.environ.get("RMSL_TEST_RELEASED", beside_checkout), release)
    if not folder.is_dir():
        pytest.skip("the release's files are absent; set RMSL_TEST_RELEASED to their folder")
    copy = shutil.copytree(folder, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for inner in (copy, *copy.rglob("*/")):
        inner.chmod(0o755)
    return copy


@dataclass
class Finished:
    status: int
    out: str
    err: str

    def rows(self, name="results.csv"):
        folder = Path(re.search(r"Output: (.*)", self.out)[1])
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def file(self, column, row=0):
        return Path(re.search(r"Output: (.*)", self.out)[1], self.rows()[row][column])

    def column(self, name):
        return [row[name] for row in self.rows()]

    @property
    def ran(self):
        return int(re.search(r"(\d+) cells run", self.out)[1])


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the checkout, or the data, the store and the cache of whoever runs it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.delenv("RMSL_DATA", raising=False)
    monkeypatch.delenv("RMSL_STORE", raising=False)


@pytest.fixture
def run(capsys, monkeypatch):
    """Call rmsl-run in this process. Drawing is slow, so it happens only when asked for."""
    report_files = results.report_files

    def call(*arguments, draw=False):
        monkeypatch.setattr(results, "report_files", report_files if draw else lambda *a, **k: {})
        with pytest.raises(SystemExit) as stop:
            run_command.main(list(arguments))
        return Finished(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def rmsl_data(tmp_path, monkeypatch, capsys):
    """Call rmsl-data in this process, with an empty cache."""
    monkeypatch.setenv("RMSL_CACHE", str(tmp_path / ".cache"))

    def call(*words):
        with pytest.raises(SystemExit) as ended:
            data_command.main([str(word) for word in words])
        return Finished(ended.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def write_dataset():
    """Write 120 images in three overlapping classes; the last half is the test set."""

    def write(path="toy.h5", seed=0, views=("A", "B"), n=120):
        rng = np.random.default_rng(seed)
        labels = np.eye(3, dtype=np.uint8)[np.arange(n) % 3]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with h5py.File(path, "w") as file:
            for name in views:
                file[f"views/{name}"] = labels @ rng.normal(size=(3, 6)) + rng.normal(size=(n, 6))
            file["labels"] = labels
            file["split"] = (np.arange(n) >= n // 2).astype(int)
        return f"dataset={path}"

    return write


@pytest.fixture
def toy(write_dataset):
    return write_dataset()
