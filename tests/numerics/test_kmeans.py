import numpy as np
import pytest

from rmsl_cli.numerics.kmeans import library_kmeans, lloyd
from rmsl_cli.numerics.neighbours import nearest_few


def exact_lloyd(points, start, rounds):
    return lloyd(points, start, rounds, lambda centres: nearest_few(points, centres, 1)[:, 0])


@pytest.mark.parametrize("count", [4, 300])
def test_lloyd_with_an_exact_search_equals_scikit_learn(count):
    points = np.random.default_rng(0).normal(size=(1500, 3))
    start = points[:count]
    expected = library_kmeans(points, count, 2, start).cluster_centers_
    assert exact_lloyd(points, start, 2) == pytest.approx(expected)


def test_a_centre_with_no_point_stays_and_so_does_the_start():
    points = np.array([[0.0], [2], [10], [14]])
    start = np.array([[-99.0], [0], [10], [99]])
    assert exact_lloyd(points, start, 2).ravel().tolist() == [-99, 1, 12, 99]
    assert start.ravel().tolist() == [-99, 0, 10, 99]
