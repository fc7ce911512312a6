import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler, normalize

from rmsl_cli.errors import InputError
from rmsl_cli.numerics.scaling import SCALINGS, fit_scaler, suitable_scaling
from rmsl_cli.numerics.view import View

rng = np.random.default_rng(0)
VIEWS = {
    "colour histograms": (rng.multinomial(500, rng.dirichlet(np.ones(64)), 200), "hellinger"),
    "normalised histograms": (rng.dirichlet(np.ones(20), 200), "hellinger"),
    "counts": (rng.poisson(20 * rng.lognormal(size=(200, 50))), "hellinger"),
    "short texts": (rng.poisson(0.05, (200, 300)), "hellinger"),
    "rectified activations": (rng.normal(size=(200, 2048)).clip(0) * 9, "hellinger"),
    "signed embeddings": (rng.normal(size=(200, 384)), "unit"),
    "principal components": (rng.normal(size=(200, 500)) / np.arange(1, 501), "unit"),
    "signed mixed units": (
        rng.normal(size=(200, 30)) * 10.0 ** rng.integers(-2, 4, 30),
        "standard",
    ),
    "a narrow table": (rng.integers(0, [2, 90, 10**5], (200, 3)), "standard"),
    "grey levels": (rng.integers(0, 256, (200, 64), dtype=np.uint8), "none"),
}


@pytest.mark.parametrize("name", VIEWS)
def test_auto_suits_the_view_and_ends_on_a_common_scale(name):
    X, expected = VIEWS[name]
    scaled = fit_scaler(View.of(X), "auto")(X)
    assert suitable_scaling(View.of(X)) == expected
    assert fit_scaler(View.of(X), "auto").name == expected
    assert scaled.var(axis=0).sum() == pytest.approx(1)
    assert (scaled.min() >= 0) == (X.min() >= 0)
    np.testing.assert_allclose(fit_scaler(View.of(X * 1e6), "auto")(X * 1e6), scaled, atol=1e-9)


def test_named_scalings_are_scikit_learns():
    X, new = VIEWS["signed mixed units"][0][:150], VIEWS["signed mixed units"][0][150:]
    expected = {
        "none": new,
        "unit": normalize(new),
        "l1": normalize(new, "l1"),
        "hellinger": np.sign(new) * np.sqrt(normalize(np.abs(new), "l1")),
        "standard": StandardScaler().fit(X).transform(new),
    }
    for name, rows in expected.items():
        np.testing.assert_allclose(fit_scaler(View.of(X), name)(new), rows)
        assert fit_scaler(View.of(X), name).name == name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("X", [np.zeros((4, 12)), np.full((4, 12), 0.1), np.eye(4, 12)[:1]])
def test_degenerate_views_stay_finite_and_inputs_untouched(scaling, X):
    new = np.vstack([np.zeros(12), np.arange(12.0) - 3])
    before = new.copy()
    assert np.abs(fit_scaler(View.of(X), scaling)(new)).max() <= 8
    np.testing.assert_array_equal(new, before)


def test_a_large_view_is_read_in_parts():
    X = np.tile(VIEWS["signed embeddings"][0].astype(np.float32), (120, 1))
    sizes = []

    def read(rows):
        sizes.append(len(rows))
        return X[rows]

    scaler = fit_scaler(View(read, X.shape), "auto")
    assert max(sizes) < len(X)
    assert scaler(X[:200]).var(axis=0).sum() == pytest.approx(1)


def test_an_unknown_scaling_names_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'standard'"):
        fit_scaler(View.of(np.eye(3)), "standardised")
