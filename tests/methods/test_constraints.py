import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods import constraints
from rmsl_cli.methods.constraints import group_memberships, image_groups, image_links
from rmsl_cli.numerics.view import View
from tests.methods.metric.problems import blobs, tagged


def themes(n=150):
    """Three themes, each with its own five tags, of which an image has four."""
    rng = np.random.default_rng(0)
    theme = rng.integers(3, size=n)
    Y = np.eye(3)[theme].repeat(5, axis=1)
    Y[np.arange(n), 5 * theme + rng.integers(5, size=n)] = 0
    return View.of(rng.normal(size=(n, 20)) + 3 * np.eye(20)[theme]), Y, theme


@pytest.mark.parametrize("fitted_to", [5000, 60])
@pytest.mark.parametrize("way", ["topics", "hierarchy", "joint"])
def test_clusters_recover_planted_themes(way, fitted_to, monkeypatch):
    monkeypatch.setattr(constraints, "CLUSTERED_IMAGES", fitted_to)
    view, Y, theme = themes()
    assert adjusted_rand_score(theme, image_groups(view, Y, way, 3)) == 1


def test_hierarchy_is_ward_linkage_on_weighted_tags():
    rng = np.random.default_rng(0)
    Y = rng.random((40, 60)) < 0.3
    tree = linkage(normalize(Y * np.log1p(40 / Y.sum(axis=0))), "ward")
    groups = image_groups(View.of(np.zeros((40, 1))), Y, "hierarchy", 6)
    assert adjusted_rand_score(fcluster(tree, 6, "maxclust"), groups) == 1


def test_joint_splits_equal_tags_by_their_looks():
    X = np.repeat([[0.0], [1.0], [1.0], [0.0]], 10, axis=0)
    Y = np.repeat([[1, 1, 0], [1, 1, 0], [0, 1, 1], [0, 1, 1]], 10, axis=0)
    Y[[0, 39]] = [[1, 0, 0], [0, 0, 1]]
    groups = image_groups(View.of(X), Y, "joint", 4)
    assert len(set(groups[[5, 15, 25, 35]])) == 4


def test_classes_are_the_rarest_tags_and_untagged_images_stand_apart():
    Y = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 1, 0], [1, 0, 0], [0, 0, 0]])
    groups = image_groups(View.of(np.eye(6)), Y, "classes")
    assert adjusted_rand_score([0, 1, 2, 1, 0, 3], groups) == 1


@pytest.mark.parametrize("way", ["topics", "classes", "hierarchy"])
def test_single_labels_are_the_groups(way):
    X, Y, y = blobs(12)
    assert adjusted_rand_score(y, image_groups(View.of(X), Y, way)) == 1


def test_topic_memberships_are_soft_and_peak_at_the_group():
    X, Y = tagged()
    keep = (Y > 0).any(axis=1)
    view = View.of(X)
    soft = group_memberships(view, Y, "topics", 6, 0)
    np.testing.assert_allclose(soft.sum(axis=1), 1)
    assert soft[keep].max(axis=1).min() < 0.9
    groups = image_groups(view, Y, "topics", 6)
    assert adjusted_rand_score(soft.argmax(axis=1)[keep], groups[keep]) == 1


@pytest.mark.parametrize(("common", "threshold"), [(7, 5), (5, 5), (3, 3), (0, 1)])
def test_shared_tags_threshold_falls_until_half_the_images_link(common, threshold):
    Y = np.hstack([np.eye(4).repeat(2, axis=0).repeat(common, axis=1), np.eye(8)])
    assert image_links(View.of(np.eye(8)), Y, "shared_tags", 100, 0).threshold == threshold


@pytest.mark.parametrize("count", [40, 10**6])
def test_sampled_pairs_are_distinct_and_obey_the_rule(count, monkeypatch):
    monkeypatch.setattr(constraints, "row_blocks", lambda n, _: [slice(0, 50), slice(50, n)])
    X, Y = tagged()
    links = image_links(View.of(X), Y, "shared_tags", 100, 0)
    pairs, must = links.sample(count, 0)
    shared = (Y > 0).astype(int) @ (Y > 0).T
    assert (shared[*pairs[must].T] >= links.threshold).all()
    assert (shared[*pairs[~must].T] == 0).all()
    assert must.sum() == min(count // 2, np.triu(shared >= links.threshold, 1).sum())
    assert (~must).sum() == min(count // 2, np.triu(shared == 0, 1).sum())
    assert len(np.unique(np.sort(pairs), axis=0)) == len(pairs)


def test_shared_tags_give_no_groups():
    X, Y = tagged()
    with pytest.raises(NotApplicable, match="needs groups"):
        image_groups(View.of(X), Y, "shared_tags")
