"""What users made with release 235f000 keeps working."""

import csv
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.cli import tag
from tests.released.predictions import assert_same_predictions

pytestmark = pytest.mark.usefixtures("released")


def table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_dataset_file_opens_whole():
    data = rmsl.load("data.h5")
    with h5py.File("data.h5") as file:
        assert set(data.views) == set(file["views"]) == {"Counts", "Shape"}
        for name, view in data.views.items():
            np.testing.assert_array_equal(view, file["views"][name])
        np.testing.assert_array_equal(data.labels, file["labels"])
        np.testing.assert_array_equal(data.split, file["split"])
        assert data.classes == list(file["classes"].asstr())


@pytest.mark.slow
def test_every_method_gives_its_numbers(run):
    before = table("all-methods.csv")
    names = ",".join(f"'{row['method']}'" for row in before)
    done = run("dataset=data.h5", f"methods=[{names}]", "labeled_per_class=15", "seeds=1")
    for old, new in zip(before, done.rows(), strict=True):
        assert (new["method"], new["status"]) == (old["method"], old["status"])
        # For these two, the release's own numbers differ by up to 0.01 between processors.
        tolerance = 1e-2 if old["method"] in ("boostm", "lmnn") else 1e-3
        for measure in ("map", "ap_at_1", "tag_f1"):
            assert float(new[measure]) == pytest.approx(float(old[measure]), abs=tolerance), old


@pytest.mark.slow
def test_the_users_method_is_tuned_to_the_same_rows_and_the_store_is_unharmed(run):
    stored = {file: file.read_bytes() for file in Path("store").rglob("*.json")}
    before = table("tuned/results.csv")
    done = run(
        *("--config-dir", "mine", "dataset=data.h5", "methods=[nearest,ridge]"),
        *("tune=validation", "seeds=2", "store=store", "out=again"),
    )
    assert list(done.rows()[0])[: len(before[0])] == list(before[0])
    for old, new in zip(before, done.rows(), strict=True):
        for column in old.keys() - {"fit_seconds", "score_seconds", "key"}:
            assert new[column] == old[column] or float(new[column]) == pytest.approx(
                float(old[column])
            )
    assert stored == {file: file.read_bytes() for file in stored}


def test_tuned_yaml_runs_again_with_no_search(run):
    before = table("tuned/results.csv")
    # It writes to its own folder, which has no list of rmsl's files.
    done = run("-cd", "mine", "-cd", "tuned", "-cn", "tuned", "overwrite=true")
    assert (done.status, done.ran, done.err.count("warning")) == (0, 4, 0)
    assert [float(v) for v in done.column("map")] == pytest.approx(
        [float(r["map"]) for r in before]
    )
    assert Path("tuned/tuned.yaml").is_file() and Path("tuned/search.csv").is_file()


@pytest.mark.slow
def test_run_yaml_runs_again_and_takes_new_keys(run):
    done = run("-cd", "mine", "-cd", "tuned", "-cn", "run", "save=[splits]", "out=again")
    assert done.column("alpha") == [row["alpha"] for row in table("tuned/results.csv")]
    assert done.file("split_file").is_file()


def test_results_and_records_can_be_read():
    before, results = table("tuned/results.csv"), rmsl.load_results("tuned")
    assert list(results.frame["map"]) == [float(row["map"]) for row in before]
    assert len(results.candidates) == len(table("tuned/search.csv"))
    results.report("copy")
    for old, new in zip(before, table("copy/results.csv"), strict=True):
        assert old == {column: new[column] for column in old}
    records = {record.key: record for record in rmsl.load_results("store").records}
    assert len(records) == sum(b'"cell"' in f.read_bytes() for f in Path("store").rglob("*.json"))
    for row in before:
        record = records[row["key"]]
        assert record.measures["map"] == float(row["map"]) and len(record.class_ap) == 5


def test_a_later_run_destroys_nothing_in_a_folder_that_has_no_list(run):
    before = {file: file.read_bytes() for file in Path("tuned").rglob("*") if file.is_file()}
    arguments = ("dataset=data.h5", "method=pop", "seeds=1", "out=tuned")
    assert "overwrite=true" in run(*arguments).err
    assert all(file.read_bytes() == content for file, content in before.items())
    assert run(*arguments, "overwrite=true").status == 0
    assert all(file.exists() for file in before)


@pytest.mark.slow
def test_the_tagger_gives_its_predictions(real_data, monkeypatch, capsys):
    monkeypatch.setenv("RMSL_CACHE", "cache")
    Path("photos").mkdir()
    for name in Path("tagger-photos.txt").read_text().split():
        shutil.copy(real_data / "corel5k/images" / name, "photos")
    rmsl.load_model("tagger.model").save("migrated.model")
    for model in ("tagger.model", "migrated.model"):
        with pytest.raises(SystemExit) as stop:
            tag.main(["photos", "--model", model, "--out", "predicted.csv"])
        assert stop.value.code == 0, capsys.readouterr().err
        assert_same_predictions("predicted.csv", "tagger-predictions.csv")
