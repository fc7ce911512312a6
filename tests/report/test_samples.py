"""When data counts as a benchmark, what captions say of a part, and when it gets a difference."""

import csv
from dataclasses import replace
from importlib.resources import files

import h5py
import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.config.catalog import Catalog
from rmsl_cli.data.benchmarks import BENCHMARKS, is_fair_sample
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.provenance import Provenance
from rmsl_cli.data.writer import write_dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.importing.benchmarks.mirflickr import CONCEPTS

OFFICIAL = ("MIRFLICKR-25000", 25_000)
NUMBERED = [f"class{number}" for number in range(24)]
OTHER_NAMES = [f"{letter}-shaped" for letter in "abcdefghijklmnopqrstuvwx"]


def labeled(n_images, classes):
    """A dataset without views, whose labels take no memory."""
    labels = np.broadcast_to(True, (n_images, len(classes)))
    return Dataset("test", {}, labels, list(classes), labels[:, 0])


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Ridge on generated data that lies where a benchmark's file is looked for."""
    monkeypatch.chdir(tmp_path)

    def run(name="mirflickr", classes=CONCEPTS, n_images=240, keys=None, **parts):
        rng = np.random.default_rng(0)
        labels = np.eye(len(classes), dtype=bool)[np.arange(n_images) % len(classes)]
        views = {view: labels + rng.random(labels.shape) / 2 for view in ("LLC", "vgg16_fc6")}
        split = np.arange(n_images) >= 168
        dataset = Dataset("test", views, labels, list(classes), np.ones(n_images, bool), split)
        write_dataset(tmp_path / f"data/{name}.h5", replace(dataset, **parts))
        keys = {"views": "LLC", "seeds": 1, "labeled_per_class": 5} | (keys or {})
        return rmsl.compare(name, "rmsl", data_dir="data", **keys)

    return run


def printed(results):
    return " ".join(str(results).split())


def value_of(results, parameter):
    (record,) = results.records
    return record.params[parameter]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sampled_from", "caption", "is_fair"),
    [
        (None, "240 of the 25,000 images of MIRFLICKR-25000 (1.0%).", False),
        (24_993, "random sample of 240 of the 25,000 images of MIRFLICKR-25000 (1.0%).", True),
        (900, "(1.0%), drawn from 900 of them.", False),
    ],
)
def test_only_a_fair_sample_gets_a_difference(compare, sampled_from, caption, is_fair):
    table = printed(compare(official=OFFICIAL, provenance=Provenance(sampled_from)))
    assert caption in table and "published" in table
    assert ("(+" in table) == is_fair and ("no fair sample" in table) != is_fair


@pytest.mark.parametrize("classes", [CONCEPTS, NUMBERED], ids=["named", "numbered"])
def test_a_researchers_own_features_of_the_benchmark_are_compared(compare, classes):
    results = compare(classes=classes, n_images=25_000)
    assert "(+" in printed(results) and value_of(results, "p") == 1.5


def test_a_researchers_own_part_gets_no_difference(compare):
    results = compare()
    assert "no fair sample" in printed(results) and value_of(results, "p") == 1.5


@pytest.mark.parametrize(
    ("name", "classes", "cause"),
    [
        ("nuswide", CONCEPTS, "not NUS-WIDE: it has 24 classes, not 81"),
        ("nuswide-sample", CONCEPTS, "not NUS-WIDE: it has 24 classes, not 81"),
        ("mirflickr", OTHER_NAMES, "it has no class 'indoor'"),
        ("mirflickr-networks", NUMBERED, "240 images, not 25,000, and no class names"),
    ],
)
def test_other_data_under_a_benchmarks_name_gets_nothing_of_it(compare, name, classes, cause):
    with pytest.warns(DataWarning, match=cause) as warned:
        results = compare(name, classes, official=("NUS-WIDE", 240))
    assert len(warned) == 1 and "published" not in printed(results)
    assert "equal searches" not in printed(results)
    assert results.records[0].params == compare("mine", classes).records[0].params


@pytest.mark.parametrize(
    "keys", [{"dataset.params.rmsl.gamma": 7}, {"dataset.params.rmsl": {"gamma": 7}}]
)
def test_the_users_own_values_stay_on_other_data(compare, keys):
    with pytest.warns(DataWarning, match="not NUS-WIDE"):
        results = compare("nuswide", keys=keys)
    assert value_of(results, "gamma") == 7 and value_of(results, "p") != 1.5


def test_fewer_classes_than_the_papers_are_not_compared(compare):
    assert "published" not in printed(compare(keys={"top_classes": 10}))
    assert "published" in printed(compare(keys={"top_classes": 24}))


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_benchmark_is_known_by_its_counts_alone_and_is_no_other(name):
    own = BENCHMARKS[name]
    whole = labeled(own.n_images, [str(number) for number in range(own.n_classes)])
    assert [key for key, each in BENCHMARKS.items() if not each.difference(whole)] == [name]
    assert is_fair_sample(whole)
    for n_images in (own.n_images // 2, own.n_images * 2):
        assert "images, not" in own.difference(labeled(n_images, whole.classes))


def test_iaprs_images_with_a_frequent_label_are_all_that_the_paper_used():
    dataset = labeled(19_293, [str(number) for number in range(40)])
    assert is_fair_sample(replace(dataset, official=("IAPR TC-12", 20_000)))


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("nuswide", "nuswide-meta/Concepts81.txt"),
        ("iaprtc12-inria", "iaprtc12/iaprtc12_dictionary.txt"),
        ("espgame", "espgame/espgame_dictionary.txt"),
        ("corel5k", "corel5k-inria/original/corel5k_dictionary.txt"),
    ],
)
def test_the_real_class_names_are_recognised(real_data, name, file):
    classes = (real_data / file).read_text().split()
    assert BENCHMARKS[name].difference(labeled(100, classes)) is None


def test_every_published_or_tuned_dataset_has_its_benchmark():
    for table in (files("rmsl_cli.report.analysis") / "papers").iterdir():
        rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
        assert {row["dataset"] for row in rows} <= set(BENCHMARKS)
    catalog = Catalog()
    for name in catalog.files["dataset"]:
        config = catalog.load("dataset", name, "data")
        assert not config.get("params") or config["tuned_on"] in BENCHMARKS


def test_alexnets_published_value_is_marked_beside_vgg(compare):
    table = printed(compare(provenance=Provenance(25_000), keys={"views": "vgg16_fc6"}))
    assert "‡" in table and "AlexNet" in table and "(+" not in table


@pytest.mark.parametrize("name", ["sampled_from", "unverified_downloads"])
def test_a_damaged_attribute_is_named(compare, name):
    compare()
    with h5py.File("data/mirflickr.h5", "r+") as file:
        file.attrs[name] = "many"
    with pytest.raises(InputError, match=name):
        open_dataset("data/mirflickr.h5")
