"""What users made with rmsl-run and rmsl-data of release de28711 keeps working."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.cli import data as data_command
from rmsl_cli.errors import InputError
from rmsl_cli.features.networks.weight_files import find_weights
from rmsl_cli.features.views import NAMED_NETWORKS
from tests.released.test_235f000 import table
from tests.released.test_f73527c import assert_models_give_their_scores

pytestmark = pytest.mark.usefixtures("released")


@pytest.fixture
def release():
    return "de28711"


def outcomes(rows):
    return [(row["method"], row["seed"], row["alpha"], float(row["map"])) for row in rows]


def assert_same_outcomes(rows, before):
    for new, old in zip(outcomes(rows), outcomes(before), strict=True):
        assert new[:3] == old[:3] and new[3] == pytest.approx(old[3])


@pytest.mark.parametrize("name", ["data.h5", "fast.h5"])
def test_the_dataset_files_open_whole(name):
    data = rmsl.load(name)
    with h5py.File(name) as file:
        assert list(data.views) == list(file["views"])
        for view in data.views:
            np.testing.assert_array_equal(data.views[view], file["views"][view])
        assert data.classes == list(file["classes"].asstr())
        np.testing.assert_array_equal(data.labels, file["labels"])
        if name == "data.h5":
            np.testing.assert_array_equal(data.split, file["split"])
            np.testing.assert_array_equal(data.masks.known, file["known"])
            np.testing.assert_array_equal(data.masks.present["B"], file["present/B"])
        else:
            assert list(data.ids) == list(file["ids"].asstr())
            np.testing.assert_array_equal(data.labeled, file["labeled"])


def test_the_pack_is_read_and_copied_whole():
    results = rmsl.load_results("pack")
    assert list(results.frame["map"]) == [float(row["map"]) for row in table("pack/results.csv")]
    assert len(results.candidates) == len(table("pack/search.csv"))
    results.report("copy")
    assert len(results.packed) > 3
    for name in (*results.packed, "run.yaml", "tuned.yaml"):
        assert Path("copy", name).read_bytes() == Path("pack", name).read_bytes()


@pytest.mark.usefixtures("ridges_take_unknown_as_absent")
def test_the_packs_choices_run_again_in_its_own_folder(run):
    before = table("pack/results.csv")
    done = run("--config-dir", "pack", "--config-name", "tuned", draw=True)
    assert (done.status, done.ran) == (0, len(before)) and "has changed" not in done.err
    assert_same_outcomes(done.rows(), before)
    assert Path("pack/search.csv").is_file() and Path("pack/method/nearest.py").is_file()


@pytest.mark.usefixtures("ridges_take_unknown_as_absent")
def test_the_packs_search_chooses_as_it_did(run):
    done = run("--config-dir", "pack", "--config-name", "run", "out=again")
    assert_same_outcomes(done.rows(), table("pack/results.csv"))


def test_each_saved_model_gives_its_saved_scores():
    assert_models_give_their_scores(n_models=8)


def test_a_later_run_keeps_the_saved_models_and_stops_at_an_edit(run):
    saved = {file: file.read_bytes() for file in Path("saved").glob("*/*.npz")}
    arguments = ("dataset=data.h5", "method=pop", "seeds=1", "out=saved")
    shutil.copy("saved/summary.tex", "as-written.tex")
    Path("saved/summary.tex").write_text("edited")
    assert "summary.tex was changed" in run(*arguments).err
    shutil.copy("as-written.tex", "saved/summary.tex")
    assert run(*arguments).column("method") == ["pop"]
    assert len(saved) == 16 and saved == {file: file.read_bytes() for file in saved}


@pytest.mark.slow
def test_new_photos_are_encoded_like_those_of_the_fast_file(monkeypatch, capsys):
    monkeypatch.setenv("RMSL_CACHE", "cache")
    try:
        find_weights(NAMED_NETWORKS["dinov2"])
    except InputError as error:
        pytest.skip(f"DINOv2's weights are out of reach: {error}")
    Path("new").mkdir()
    for name in ("p00.jpg", "p01.jpg"):
        shutil.copy(Path("photos", name), "new")
    Path("tags.csv").write_text("image,tags\np00.jpg,sky\np01.jpg,sea\n")
    with pytest.raises(SystemExit) as stop:
        data_command.main(
            ["extract", "new", "--tags", "tags.csv", "--like", "fast.h5", "--out", "new.h5"]
        )
    assert stop.value.code == 0, capsys.readouterr().err
    with h5py.File("new.h5") as new, h5py.File("fast.h5") as old:
        assert new["views/dinov2"].attrs["recipe"] == old["views/dinov2"].attrs["recipe"]
        rows = [each["views/dinov2"][:2] for each in (new, old)]
    unit_new, unit_old = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in rows)
    # Processors differ in how they multiply in 8 bits.
    assert (unit_new * unit_old).sum(axis=1).min() > 0.98
