import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from rmsl_cli.numerics import neighbours
from rmsl_cli.numerics.top_k import pop_smallest
from rmsl_cli.numerics.view import View


@pytest.mark.slow
@given(st.integers(0, 99), st.integers(1, 45), st.integers(1, 40))
def test_blockwise_search_equals_a_stable_sort_with_ties(seed, k, step):
    values = np.random.default_rng(seed).integers(0, 6, (7, 40)).astype(float)
    found = neighbours.most_similar((values[:, s : s + step] for s in range(0, 40, step)), k)
    assert np.array_equal(found.index, np.argsort(-values, axis=1, kind="stable")[:, :k])
    assert np.array_equal(found.similarity, -np.sort(-values, axis=1)[:, :k])


def test_nearest_equals_scikit_learn(monkeypatch):
    monkeypatch.setattr(neighbours, "REFERENCE_BLOCK", 17)
    rng = np.random.default_rng(0)
    queries, reference = rng.normal(size=(9, 4)), rng.normal(size=(60, 4))
    distance, index = NearestNeighbors(n_neighbors=5).fit(reference).kneighbors(queries)
    found = neighbours.nearest(queries, reference, 5)
    assert np.array_equal(found.index, index)
    assert found.similarity == pytest.approx(-(distance**2))


def test_a_grid_over_k_costs_two_searches_and_k_is_capped():
    X = np.eye(6)
    calls = []

    def search(depth):
        calls.append(depth)
        return neighbours.nearest(X, X, depth)

    view = View.of(X)
    found = [neighbours.shared_search(view, "key", k, search) for k in (2, 1, 4, 500, 2)]
    assert [each.index.shape[1] for each in found] == [2, 1, 4, 6, 2]
    assert calls == [2, neighbours.SEARCH_DEPTH]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_exact_search_equals_a_stable_sort_of_the_distances(monkeypatch, dtype):
    monkeypatch.setattr(neighbours, "REFERENCE_BLOCK", 17)
    monkeypatch.setattr(neighbours, "_CACHED_BLOCK_BYTES", 8 * 60 * 7)
    # Small whole numbers tie often, and no distance between them is rounded.
    X = np.random.default_rng(0).integers(-2, 3, (60, 3)).astype(dtype)
    distances = ((X[:, None] - X) ** 2).sum(axis=2)
    expected = np.argsort(distances, axis=1, kind="stable")[:, :5]
    assert np.array_equal(neighbours.nearest(X, X, 5).index, expected)
    assert np.array_equal(neighbours.nearest_few(X, X, 5), expected)

    monkeypatch.setattr(neighbours, "MAX_GRAM_ROWS", 0)
    np.fill_diagonal(distances, np.inf)
    expected = np.argsort(distances, axis=1, kind="stable")[:, :5]
    assert np.array_equal(np.sort(neighbours.nearest_others(View.of(X), 5)), np.sort(expected))


def test_a_row_that_runs_out_pops_infinity():
    columns, values = pop_smallest(np.array([[2.0, 1, 1], [np.inf, 3, np.inf]]), 2)
    assert values.tolist() == [[1, 1], [3, np.inf]]
    assert columns[np.isfinite(values)].tolist() == [1, 2, 1]
