import csv
import re
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest

from rmsl_cli.cli.run import main
from rmsl_cli.report import results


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
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RMSL_DATA", raising=False)
    monkeypatch.delenv("RMSL_STORE", raising=False)


@pytest.fixture
def run(capsys, monkeypatch):
    """Call rmsl-run in this process. Drawing is slow, so it happens only when asked for."""
    report_files = results.report_files

    def call(*arguments, draw=False):
        monkeypatch.setattr(results, "report_files", report_files if draw else lambda *a, **k: {})
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return Finished(stop.value.code, *capsys.readouterr())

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
