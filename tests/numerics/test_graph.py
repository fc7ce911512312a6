import warnings

import numpy as np
import pytest

from rmsl_cli.errors import DataWarning
from rmsl_cli.numerics import graph, neighbours
from rmsl_cli.numerics.top_k import smallest_per_row
from rmsl_cli.numerics.view import View
from tests.methods.rmsl.literal import literal_laplacian


@pytest.fixture(params=["gram", "blocks"])
def exact_search(request, monkeypatch):
    if request.param == "blocks":
        monkeypatch.setattr(neighbours, "MAX_GRAM_ROWS", 0)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e6, 0), (1e-6, 0), (1, 1e4)])
def test_laplacian_is_that_of_eq_1(exact_search, scale, offset):
    X = np.random.default_rng(0).standard_normal((80, 5))
    L = graph.laplacian(View.of(scale * X + offset), 6)
    np.testing.assert_array_equal(L.toarray(), literal_laplacian(X, 6))


def test_identical_rows_are_neighbours_of_each_other_but_not_of_themselves(exact_search):
    X = np.random.default_rng(0).standard_normal((20, 4))
    X[:5] = X[0]
    S = graph.adjacency(View.of(X), 3).toarray()
    assert not S.diagonal().any()
    assert (S[:5, :5].sum(axis=1) >= 3).all()
    assert set(S.ravel()) == {0, 1}


def test_ties_go_to_the_lower_column():
    assert smallest_per_row(np.array([[2.0, 1, 1, 0, 1]]), 3).tolist() == [[3, 1, 2]]


def test_a_path_through_any_view_reaches_a_label():
    line = np.arange(12.0)[:, None]
    whole, cut = (graph.laplacian(View.of(X), 2) for X in (line, line + 100 * (line > 7)))
    labeled = np.arange(12) == 0
    with pytest.warns(DataWarning, match="^4 images reach no label"):
        graph.warn_unreached([cut], labeled)
    with warnings.catch_warnings(action="error"):
        graph.warn_unreached([cut, whole], labeled)
