import zipfile

import numpy as np
import pytest

import rmsl_cli as rmsl
from rmsl_cli.methods.registry import METHODS
from tests.released.make_models import ARCHIVE, images


@pytest.mark.parametrize("name", METHODS)
def test_a_model_of_format_2_gives_the_scores_that_it_gave(name):
    with zipfile.ZipFile(ARCHIVE) as archive:
        assert f"{name}.npz" in archive.namelist(), "run `python -m tests.released.make_models`"
        model = rmsl.load_model(archive.extract(f"{name}.npz"))
        before = np.load(archive.extract(f"{name}.npy"))
    scores = model.decision_function([view[30:] for view in images(36)[0]])
    np.testing.assert_allclose(scores, before, rtol=1e-5, atol=1e-7)
