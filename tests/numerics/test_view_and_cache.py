import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rmsl_cli.errors import InputError
from rmsl_cli.methods.fusion import EarlyFusion, LateFusion
from rmsl_cli.methods.input_checks import signed_labels
from rmsl_cli.methods.ridge import Ridge
from rmsl_cli.numerics import cache as cache_module
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.view import View, concatenate

RNG = np.random.default_rng(0)
A = RNG.normal(size=(12, 3))
B = RNG.normal(size=(12, 5))
Y = 2 * np.eye(2)[np.arange(12) % 2] - 1


def test_bytes_do_not_wrap_around():
    assert View.of(np.array([[10], [200]], dtype=np.uint8)).sq_distances()[0, 1] == 36100


def test_joined_and_subset_views_equal_plain_matrices():
    joined = concatenate([View.of(A), View.of(B)])
    both = np.hstack([A, B])
    rows = np.array([4, 1, 1])
    np.testing.assert_allclose(joined.gram(), both @ both.T)
    np.testing.assert_allclose(
        joined.subset(rows).sq_distances(joined), cdist(both[rows], both) ** 2, atol=1e-12
    )
    assert np.array_equal(np.vstack([block for _, block in joined.blocks(block_bytes=200)]), both)


def test_fusions_concatenate_and_average():
    def alone(X):
        return Ridge().fit(X, Y).decision_function(X)

    early, late = (
        f(Ridge()).fit([A, B], Y).decision_function([A, B]) for f in (EarlyFusion, LateFusion)
    )
    np.testing.assert_allclose(early, alone(np.hstack([A, B])), atol=1e-12)
    np.testing.assert_allclose(late, (alone(A) + alone(B)) / 2, atol=1e-12)


def test_least_recently_used_goes_first():
    cache = Cache(max_bytes=200)
    computed = []
    for key in "abacab":
        cache.get(key, lambda key=key: (computed.append(key), np.zeros(10)))
    assert computed == list("abcb")


def test_a_fit_is_charged_for_shared_work_once_whoever_did_it(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(cache_module.time, "perf_counter", lambda: now[0])

    def work(seconds):
        now[0] += seconds

    def fit(cache):
        with cache.timing() as timing:
            cache.get("graph", lambda: (cache.get("gram", lambda: work(4)), work(2)))
            cache.get("gram", lambda: work(4))
            work(1)
        return timing.elapsed, timing.standalone

    assert list(map(fit, itertools.repeat(Cache(), 2))) == [(7, 7), (1, 7)]


@pytest.mark.parametrize(
    ("labels", "labeled"), [([[1, 0], [0, 1]], None), ([[1, 0], [-1, 1]], [True, True])]
)
def test_zero_in_a_labelled_row_is_ambiguous(labels, labeled):
    with pytest.raises(InputError, match="absent or unknown"):
        signed_labels(labels, labeled, 2)


def test_masked_row_without_tags_is_a_negative():
    signed = signed_labels([[1, 0], [0, 0], [1, 1]], [True, True, False], 3)
    assert signed.tolist() == [[1, -1], [-1, -1], [0, 0]]


@pytest.mark.parametrize(
    "index", [[0, 2], (0, 2), range(0, 3, 2), slice(0, 3, 2), [True, False, True], []]
)
def test_rows_are_chosen_by_any_sequence(index):
    matrix = np.arange(6.0).reshape(3, 2)
    expected = [[0, 1], [4, 5]] if index != [] else []
    for view in (View.of(matrix.tolist()), View(matrix.__getitem__, matrix.shape)):
        assert view.subset(index).matrix().tolist() == view.rows(index).tolist() == expected
        assert view.masked([True, False, True]).matrix().tolist() == [[0, 1], [0, 0], [4, 5]]
        with pytest.raises(IndexError, match="mask needs 3 values"):
            view.subset([True, False])
