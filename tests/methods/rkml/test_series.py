import numpy as np
import pytest

from rmsl_cli import RKML
from rmsl_cli.methods.rkml import series
from rmsl_cli.methods.rkml.spectrum import Spectrum
from rmsl_cli.numerics import kernel_system
from tests.methods.rkml.data import tagged_images

X, Y, NEW = tagged_images(n=120, d=130, m=40)
# Equal images make the kernel matrix singular.
X[1] = X[0]


def similarity(params):
    model = RKML(**{"semantic_rank": 5} | params).fit([X, X[:, :3]], Y)
    return model.transform([NEW, NEW[:, :3]]) @ model.embedding_.T


@pytest.mark.parametrize(
    ("params", "by_series"),
    [
        ({}, True),
        ({"delta": 1e4}, True),
        ({"delta": 1e-4, "width": 5}, True),
        ({"delta": 1e-9}, True),
        ({"width": 1e-2}, True),
        ({"rank": 500}, True),
        ({"kernel": "chi2"}, True),
        ({"kernel": "linear"}, True),
        ({"target": "binary", "n_groups": 4}, True),
        ({"delta": 0}, False),
        ({"delta": 1e-30}, False),
        ({"rank": 119}, False),
        ({"n_landmarks": 50}, False),
        ({"weighting": "cosine"}, False),
    ],
    ids=str,
)
def test_a_large_fit_equals_the_eigendecomposition(monkeypatch, params, by_series):
    expected = similarity(params)
    decompositions = []
    decompose = Spectrum.of

    def counted(*args):
        decompositions.append(args)
        return decompose(*args)

    monkeypatch.setattr(Spectrum, "of", counted)
    monkeypatch.setattr(series, "FEWEST_ROWS", 0)
    monkeypatch.setattr(kernel_system, "FEWEST_SINGLE_ROWS", 0)
    np.testing.assert_allclose(similarity(params), expected, atol=1e-4 * abs(expected).max())
    assert len(decompositions) == (0 if by_series else 1)
