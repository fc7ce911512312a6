import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rmsl_cli.errors import DataWarning
from rmsl_cli.numerics.cell_search import cells, plan, search
from rmsl_cli.numerics.cell_search.shortlists import CandidateLists
from rmsl_cli.numerics.view import View
from tests.methods.rmsl.problems import clustered

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def plans(monkeypatch):
    """Make a small view count as large, and gather the plans of its searches."""
    chosen = []

    def watched(*args):
        chosen.append(plan.choose_plan(*args))
        return chosen[-1]

    monkeypatch.setattr(search, "choose_plan", watched)
    monkeypatch.setattr(search, "MAX_EXACT_ROWS", 0)
    monkeypatch.setattr(search, "QUERIES_PER_BLOCK", 700)
    monkeypatch.setattr(cells, "ROWS_PER_CELL", 30)
    return chosen


def recall(X, k):
    """The share of the neighbours found that are no farther than the true k-th."""
    found = search.search(View.of(X), k)
    assert all(len({image, *row}) == k + 1 for image, row in enumerate(found.tolist()))
    distances = cdist(X[::5], X)
    farthest = np.partition(distances, k, axis=1)[:, k, None]
    return np.mean(np.take_along_axis(distances, found[::5], axis=1) <= farthest)


@pytest.mark.parametrize("scale", [1, 1e-6, 1e6])
def test_a_few_cells_reach_the_recall_despite_an_outlier(plans, scale):
    (X,), _, _ = clustered(1500, (8,), c=10)
    X[17] += 1e9
    assert recall(scale * X, 10) > 0.96
    assert plans[0].n_probes < 25


def test_a_wide_view_is_searched_along_few_axes_and_its_shortlists_exactly(plans, monkeypatch):
    monkeypatch.setattr(plan, "_COST_OF_KEEPING", 0)
    monkeypatch.setattr(plan, "_COST_OF_FETCHING_A_VALUE", 1)
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1200, 200)) / np.arange(5, 205) ** 0.8
    X = X @ np.linalg.qr(rng.standard_normal((200, 200)))[0]
    found = recall(X, 5)
    assert plans[0].width < 100 and plans[0].length > 6
    assert found > 0.96 and found == pytest.approx(plans[0].recall, abs=0.02)


def test_many_equal_images_find_each_other():
    (X,), _, _ = clustered(900, (8,), c=10)
    X[::2] = X.mean(axis=0)
    assert recall(X, 10) > 0.96
    assert recall(np.ones((200, 3)), 4) == 1


def test_a_poor_recall_is_reported_as_it_is(monkeypatch):
    monkeypatch.setattr(plan, "BUDGET_IMAGES", 100)
    monkeypatch.setattr(plan, "_COST_OF_KEEPING", 0)
    X = np.random.default_rng(0).standard_normal((1500, 40))
    with pytest.warns(DataWarning, match="approximate graph") as caught:
        found = recall(X, 10)
    reported = int(str(caught[0].message).split("about ")[1].split("%")[0]) / 100
    assert reported == pytest.approx(found, abs=0.04)


def test_images_with_small_cells_still_get_k_neighbours(monkeypatch):
    monkeypatch.setattr(plan, "BUDGET_IMAGES", 0)
    monkeypatch.setattr(search, "POOR_RECALL", 0)
    assert recall(np.random.default_rng(0).standard_normal((150, 3)), 100) == 1


@pytest.mark.parametrize("n_images", [50, 2**40])
def test_shortlists_keep_the_nearest_offers_and_the_earlier_of_equals(n_images):
    lists = CandidateLists(3, 2, n_images)
    lists.offer(np.array([0, 2, 0, 0]), np.float32([4, 1, 0.5, 8]), np.array([7, 9, 30, 1]))
    assert lists.limits().tolist() == [4, np.inf, np.inf]
    lists.offer(np.array([0, 2, 2]), np.float32([4, -1e-7, 3]), np.array([5, 49, 2]))
    assert lists.images().tolist() == [[30, 5], [n_images, n_images], [49, 9]]
