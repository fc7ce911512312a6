import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from rmsl_cli.numerics import vote
from rmsl_cli.numerics.view import View


@pytest.mark.slow
@given(st.integers(0, 99), st.integers(1, 45), st.integers(1, 40))
def test_blockwise_search_equals_a_stable_sort_with_ties(seed, k, step):
    values = np.random.default_rng(seed).integers(0, 6, (7, 40)).astype(float)
    found = vote.most_similar((values[:, s : s + step] for s in range(0, 40, step)), k)
    assert np.array_equal(found.index, np.argsort(-values, axis=1, kind="stable")[:, :k])
    assert np.array_equal(found.similarity, -np.sort(-values, axis=1)[:, :k])


def test_nearest_equals_scikit_learn(monkeypatch):
    monkeypatch.setattr(vote, "REFERENCE_BLOCK", 17)
    rng = np.random.default_rng(0)
    queries, reference = rng.normal(size=(9, 4)), rng.normal(size=(60, 4))
    distance, index = NearestNeighbors(n_neighbors=5).fit(reference).kneighbors(queries)
    found = vote.nearest(queries, reference, 5)
    assert np.array_equal(found.index, index)
    assert found.similarity == pytest.approx(-(distance**2))


def test_vote_counts_or_weighs_the_tags_of_labelled_neighbours():
    tags = vote.tag_matrix(np.array([[1, -1], [0, 0], [1, 1], [-1, -1]], dtype=np.int8))
    found = vote.Neighbours(np.array([[1, 0], [2, 1]]), np.array([[4.0, 1.0], [3.0, 2.0]]))
    assert vote.vote(found, tags).tolist() == [[2, 1], [1, 1]]
    assert vote.vote(found, tags, found.similarity).tolist() == [[5, 4], [2, 2]]


def test_a_grid_over_k_costs_two_searches_and_k_is_capped():
    X = np.eye(6)
    calls = []

    def search(depth):
        calls.append(depth)
        return vote.nearest(X, X, depth)

    view = View.of(X)
    found = [vote.shared_search(view, "key", k, search) for k in (2, 1, 4, 500, 2)]
    assert [each.index.shape[1] for each in found] == [2, 1, 4, 6, 2]
    assert calls == [2, vote.SEARCH_DEPTH]
