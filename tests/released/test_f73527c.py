"""What users made with release f73527c keeps working."""

from pathlib import Path

import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.cli import tag
from rmsl_cli.errors import InputError
from rmsl_cli.features.networks.weight_files import find_weights
from rmsl_cli.features.views import NAMED_NETWORKS
from tests.released.predictions import assert_same_predictions
from tests.released.test_235f000 import table

pytestmark = pytest.mark.usefixtures("released")


@pytest.fixture
def release():
    return "f73527c"


def test_the_dataset_files_open_with_their_masks_and_class_vectors():
    data, named = rmsl.load("data.h5"), rmsl.load("names.h5")
    assert data.masks.present and not data.masks.known.all()
    assert named.class_vectors["siglip"].shape == (len(named.classes), 768)


@pytest.mark.slow
@pytest.mark.usefixtures("ridges_take_unknown_as_absent")
def test_every_method_gives_its_numbers(run):
    before = table("all-methods.csv")
    names = ",".join(f"'{row['method']}'" for row in before)
    done = run("dataset=data.h5", f"methods=[{names}]", "labeled_per_class=15", "seeds=1")
    for old, new in zip(before, done.rows(), strict=True):
        assert new["method"] == old["method"]
        # For these two, the release's own numbers differ by up to 0.005 between processors.
        tolerance = 1e-2 if old["method"] in ("boostm", "lmnn") else 1e-3
        assert float(new["map"]) == pytest.approx(float(old["map"]), abs=tolerance), old


@pytest.mark.usefixtures("ridges_take_unknown_as_absent")
def test_tuned_yaml_runs_again_with_no_search(run):
    before = [float(row["map"]) for row in table("tuned/results.csv")]
    assert list(rmsl.load_results("tuned").frame["map"]) == before
    done = run("-cd", "mine", "-cd", "tuned", "-cn", "tuned", "out=again")
    assert (done.status, done.ran) == (0, 4)
    assert [float(value) for value in done.column("map")] == pytest.approx(before)


def test_each_saved_model_gives_its_saved_scores():
    assert_models_give_their_scores(n_models=4)


def assert_models_give_their_scores(n_models):
    data, records = rmsl.load("data.h5"), rmsl.load_results("saved").records
    assert len(records) == n_models
    for record in records:
        model = rmsl.load_model(Path("saved", record.files["model_file"]))
        with np.load(Path("saved", record.files["scores_file"])) as saved:
            rows, expected = saved["rows"], saved["scores"]
        views = [data.read(view, rows) for view in record.views]
        everywhere = np.ones(len(data), bool)
        present = [data.masks.present.get(view, everywhere)[rows] for view in record.views]
        scores = model.decision_function(views, np.column_stack(present))
        np.testing.assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.slow
def test_the_tagger_gives_its_predictions(real_data, monkeypatch, capsys):
    monkeypatch.setenv("RMSL_CACHE", "cache")
    photos = real_data.parent / "faults/photos"
    if not photos.is_dir():
        pytest.skip("the twelve photos behind the released tagger are absent")
    try:
        find_weights(NAMED_NETWORKS["siglip"])
    except InputError as error:
        pytest.skip(f"SigLIP's weights are out of reach: {error}")
    with pytest.raises(SystemExit) as stop:
        tag.main([str(photos), "--model", "tagger.model", "--out", "predicted.csv"])
    assert stop.value.code == 0, capsys.readouterr().err
    assert_same_predictions("predicted.csv", "tagger-predictions.csv")
