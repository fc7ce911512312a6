"""Outliers, very small and very large values, and sparse views."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import rmsl_cli as rmsl
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.numerics import memory
from rmsl_cli.utils import limits


def images(n_test=100):
    rng = np.random.default_rng(0)
    truth = np.eye(3)[np.arange(60 + n_test) % 3]
    X = truth @ rng.normal(size=(3, 6)) + rng.normal(size=(len(truth), 6))
    return X, truth, np.arange(len(truth)) >= 60


def scores(X, truth, is_test, method="ridge", **keys):
    data = rmsl.from_arrays(X, truth, split=is_test)
    results = rmsl.compare(data, method, seeds=1, save=["scores"], **keys)
    return np.load(results.files[results.frame["scores_file"][0]])["scores"]


@pytest.mark.slow
@pytest.mark.parametrize(("value", "tolerance"), [(1e12, 0), (1e60, 1e-5)])
def test_an_outlier_in_a_large_test_set_changes_no_other_score(value, tolerance):
    X, truth, is_test = images(5001)
    clean = scores(X, truth, is_test)
    X[60, 0] = value
    np.testing.assert_allclose(scores(X, truth, is_test)[1:], clean[1:], rtol=0, atol=tolerance)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1e-170, 1e170])
@pytest.mark.parametrize(
    ("scaling", "n_test"), [("auto", 100), ("auto", 5001), ("standard", 100), ("unit", 100)]
)
def test_a_scaled_view_gives_the_same_scores_at_any_size(size, scaling, n_test):
    X, *labels = images(n_test)
    expected = scores(X, *labels, scaling=scaling)
    np.testing.assert_allclose(scores(X * size, *labels, scaling=scaling), expected, atol=1e-5)


def test_standard_scaling_keeps_a_column_of_any_size():
    X, *labels = images()
    mixed = scores(X * [1e-170, 1e170, 1, 1, 1, 1], *labels, scaling="standard")
    np.testing.assert_allclose(mixed, scores(X, *labels, scaling="standard"), atol=1e-9)


@pytest.mark.parametrize("size", [1e-170, 1e170])
def test_an_unscaled_view_beyond_double_precision_is_refused(size):
    X, truth, _ = images()
    with pytest.raises(InputError, match=r"view 2 has values of about .*170.*scaling=auto"):
        rmsl.estimator("kernel_ridge").fit([X, X * size], 2 * truth - 1)
    with pytest.warns(DataWarning, match=r"ridge failed: arrays: view A has values of about"):
        rmsl.compare(rmsl.from_arrays({"A": X * size}, truth), "ridge", scaling="none", seeds=1)


def test_an_unscaled_view_that_a_penalty_would_drown_gets_a_warning():
    X, truth, _ = images()
    with pytest.warns(DataWarning, match="view 1 has values of only about"):
        rmsl.estimator("ridge").fit(X * 1e-12, 2 * truth - 1)


@pytest.mark.slow
@pytest.mark.parametrize("n_test", [100, 5001])
def test_a_sparse_view_gives_the_scores_of_a_dense_one(n_test):
    X, truth, is_test = images(n_test)
    X[X < -1], X[5] = 0, np.nan
    ours = scores(sparse.coo_matrix(X), truth, is_test, store="sparse")
    np.testing.assert_array_equal(ours, scores(X, truth, is_test, store="dense"))


def words(n, d):
    """Each image has the word of its class, and one other."""
    classes, others = np.arange(n) % 3, np.random.default_rng(0).integers(3, d, n)
    places = np.tile(np.arange(n), 2), np.append(classes, others)
    return sparse.csr_array((np.ones(2 * n, np.float32), places), (n, d)), classes


@pytest.mark.slow
def test_a_large_sparse_view_is_never_dense_as_a_whole():
    X, classes = words(20_000, 50_000)
    tracemalloc.start()
    data = rmsl.from_arrays({"words": X}, np.random.default_rng(0).permutation(classes))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e8 and data.read("words", np.array([19_999]))[0, 1] == 1


def test_what_must_be_dense_and_cannot_fit_is_refused(monkeypatch):
    X, classes = words(2000, 10_000)
    model = rmsl.estimator("ridge").fit(X[:30], 2 * np.eye(3)[classes[:30]] - 1)
    assert (model.predict(X[30:60]).argmax(axis=1) == classes[30:60]).all()
    for module in (limits, memory):
        monkeypatch.setattr(module, "usable_memory", lambda: 7e7)
    with pytest.raises(ValueError, match=r"2,000 x 10,000 needs about .* reduce its columns"):
        model.decision_function(X)
    with pytest.raises(InputError, match=r"2,000 x 10,000 .* needs about"):
        rmsl.from_arrays(np.ones((2000, 1)), X)
