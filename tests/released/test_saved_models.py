import zipfile

import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.methods.ridge import Ridge
from rmsl_cli.methods.stored_classes import HOMES, tag_of, tagged_class
from rmsl_cli.numerics.scaling import Scaler
from tests.released.make_models import ARCHIVE, images


@pytest.mark.parametrize("name", METHODS)
def test_a_model_of_format_2_gives_the_scores_that_it_gave(name):
    with zipfile.ZipFile(ARCHIVE) as archive:
        assert f"{name}.npz" in archive.namelist(), "run `python -m tests.released.make_models`"
        model = rmsl.load_model(archive.extract(f"{name}.npz"))
        before = np.load(archive.extract(f"{name}.npy"))
    scores = model.decision_function([view[30:] for view in images(36)[0]])
    np.testing.assert_allclose(scores, before, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("tag", HOMES)
def test_a_tag_leads_to_its_class_and_back(tag):
    assert tag_of(tagged_class(tag)) == tag


def test_a_model_opens_after_its_class_was_moved_and_renamed(tmp_path, monkeypatch):
    views, labels = images(36)
    model = rmsl.Model(Ridge().fit(views[0], 2 * labels - 1), {"A": Scaler()}, list("abc"))
    model.save(tmp_path / "ridge.model")
    assert b"rmsl_cli" not in np.load(tmp_path / "ridge.model")["header"].tobytes()
    monkeypatch.setitem(HOMES, "Ridge", f"{__name__}:MovedRidge")
    loaded = rmsl.load_model(tmp_path / "ridge.model")
    assert type(loaded.estimator) is MovedRidge
    assert np.array_equal(loaded.decision_function(views[:1]), model.decision_function(views[:1]))


class MovedRidge(Ridge):
    pass
