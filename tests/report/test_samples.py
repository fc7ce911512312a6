"""What captions say of a part of a dataset, and when a published value gets a difference."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.provenance import Provenance
from rmsl_cli.data.writer import write_dataset
from rmsl_cli.errors import InputError


@pytest.fixture
def table(tmp_path, monkeypatch):
    """The printed table of RMSL on a file of 60 images that stands for NUS-WIDE."""
    monkeypatch.chdir(tmp_path)
    rng, labels = np.random.default_rng(0), np.eye(2, dtype=bool)[np.arange(60) % 2]
    views = {name: labels + rng.random((60, 2)) for name in ("LLC", "vgg16_fc6")}
    dataset = Dataset("test", views, labels, ["a", "b"], np.ones(60, bool), np.arange(60) >= 40)

    def run(n_official, sampled_from=None, views="LLC"):
        part = {"official": ("NUS-WIDE", n_official), "provenance": Provenance(sampled_from)}
        write_dataset(tmp_path / "data/nuswide.h5", replace(dataset, **part))
        results = rmsl.compare("nuswide", "rmsl", views=views, seeds=1, data_dir="data")
        return " ".join(str(results).split())

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_official", "sampled_from", "caption", "is_fair"),
    [
        (60, None, "", True),
        (6000, None, "60 of the 6,000 images of NUS-WIDE (1.0%).", False),
        (6000, 5993, "random sample of 60 of the 6,000 images of NUS-WIDE (1.0%).", True),
        (6000, 900, "(1.0%), drawn from the 900 that had a photo.", False),
    ],
)
def test_only_a_fair_sample_gets_a_difference(table, n_official, sampled_from, caption, is_fair):
    printed = table(n_official, sampled_from)
    assert caption in printed and "published" in printed
    assert ("(+" in printed) == is_fair and ("no fair sample" in printed) != is_fair


def test_alexnets_published_value_is_marked_beside_vgg(table):
    printed = table(60, views="vgg16_fc6")
    assert "‡" in printed and "AlexNet" in printed and "(+" not in printed


@pytest.mark.parametrize("name", ["sampled_from", "unverified_downloads"])
def test_a_damaged_attribute_is_named(table, name):
    table(60)
    with h5py.File("data/nuswide.h5", "r+") as file:
        file.attrs[name] = "many"
    with pytest.raises(InputError, match=name):
        open_dataset("data/nuswide.h5")
