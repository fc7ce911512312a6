from itertools import product

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.feature import fisher_vector as outside_fisher_vector
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture

from rmsl_cli.features.encoder import Batch
from rmsl_cli.features.sift import coding, shortlists
from rmsl_cli.features.sift import descriptors as sift
from rmsl_cli.features.sift.fitting import fit_mixture, fit_pca, fit_words
from rmsl_cli.features.sift.handcrafted import SiftEncoder
from rmsl_cli.numerics.neighbours import nearest_few
from tests.features.samples import noise


def random(*shape, seed=0):
    return np.random.default_rng(seed).random(shape)


@pytest.mark.slow
def test_a_descriptor_equals_the_sum_over_its_pixels():
    grey, width = random(30, 41), 6
    dy, dx = np.gradient(gaussian_filter(grey, width / 6))
    expected = np.zeros((4, 4, 8))
    for y, x, row, column in product(range(30), range(41), range(4), range(4)):
        # The last of three patches across: 8 pixels right of the middle.
        v, u = (y - 14.5) / width, (x - 28) / width
        weight = max(0, 1 - abs(v - row + 1.5)) * max(0, 1 - abs(u - column + 1.5))
        turns = np.arctan2(dy[y, x], dx[y, x]) / (np.pi / 4) - np.arange(8)
        share = np.maximum(0, 1 - abs((turns + 4) % 8 - 4))
        expected[row, column] += (
            weight * np.exp(-(u * u + v * v) / 8) * np.hypot(dx, dy)[y, x] * share
        )
    expected = np.minimum(expected / np.linalg.norm(expected), 0.2)
    grid = sift.sift_grid(grey, width, 8)
    assert grid.shape == (1, 3, 4, 4, 8)
    np.testing.assert_allclose(grid[0, 2], expected / np.linalg.norm(expected), atol=1e-6)


def test_sift_ignores_brightness_and_contrast_and_zeroes_flat_patches():
    grey = random(50, 60)
    np.testing.assert_allclose(
        sift.dense_sift(2 * grey + 0.3, 6), sift.dense_sift(grey, 6), atol=1e-4
    )
    assert not sift.dense_sift(0.5 + 1e-3 * grey, 6).any()


def test_a_quarter_turn_permutes_the_bins():
    grey = random(47, 60)
    grid = sift.sift_grid(grey, 4, 6)
    expected = np.roll(np.rot90(np.rot90(grid), axes=(2, 3)), -2, axis=4)
    np.testing.assert_allclose(sift.sift_grid(np.rot90(grey), 4, 6), expected, atol=1e-5)


@pytest.mark.parametrize("size", [(1, 1), (900, 3)])
def test_any_photo_has_descriptors(size):
    descriptors = sift.dense_sift(sift.grey_levels(noise(0, *size), 256), 6)
    assert len(descriptors) >= 4
    assert np.isfinite(descriptors).all()


def test_llc_codes_solve_the_constrained_least_squares_problem():
    descriptors, words = random(40, 16), random(30, 16, seed=1)
    nearest = nearest_few(descriptors, words, 5)
    codes = coding._solve_llc(descriptors, words, nearest)
    assert np.array_equal(nearest, pairwise_distances(descriptors, words).argsort(axis=1)[:, :5])
    dense = np.zeros((40, 30))
    for row, x in enumerate(descriptors):
        # The optimality conditions of |x - B'c|^2 + ridge |c|^2 subject to sum(c) = 1.
        B, ones = words[nearest[row]], np.ones((5, 1))
        ridge = 1e-4 * ((B - x) ** 2).sum()
        system = np.block([[B @ B.T + ridge * np.eye(5), ones], [ones.T, np.zeros((1, 1))]])
        dense[row, nearest[row]] = np.linalg.solve(system, [*(B @ x), 1])[:5]
    np.testing.assert_allclose(codes, np.take_along_axis(dense, nearest, 1), atol=1e-10)
    pooled = dense.max(axis=0)
    np.testing.assert_allclose(
        coding.llc_vector(descriptors, words), pooled / np.linalg.norm(pooled)
    )


def test_one_neighbour_gives_word_presence_and_the_bag_counts():
    words = np.eye(4)
    descriptors = words[[0, 2, 2, 2]]
    np.testing.assert_allclose(coding.llc_vector(descriptors, words, 1), [0.5**0.5, 0, 0.5**0.5, 0])
    np.testing.assert_allclose(coding.bag_of_words(descriptors, words) ** 2, [0.25, 0, 0.75, 0])


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-4)])
def test_fisher_vectors_match_scikit_image(dtype, tolerance):
    mixture = GaussianMixture(6, covariance_type="diag", random_state=0).fit(random(500, 5))
    points = random(80, 5, seed=1)
    # scikit-image starts with the gradients by the weights, and negates those by the deviations.
    expected = outside_fisher_vector(points, mixture, improved=True)[6:] * np.repeat([1, -1], 30)
    fitted = (mixture.weights_, mixture.means_, mixture.covariances_)
    ours = coding.fisher_vector(points.astype(dtype), *fitted)
    np.testing.assert_allclose(ours, expected / np.linalg.norm(expected), atol=tolerance)


def test_fisher_gradients_vanish_on_the_data_that_the_mixture_was_fitted_to():
    points = np.vstack([random(200, 3), 9 + 2 * random(100, 3)])
    mixture = fit_mixture(points, 2)
    assert sorted(mixture["weights"]) == pytest.approx([1 / 3, 2 / 3])
    assert abs(coding.fisher_gradients(points, **mixture)).max() < 2e-3
    assert abs(coding.fisher_gradients(points + 0.1, **mixture)).max() > 0.1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_mixture_matches_scikit_learns_from_the_same_start():
    # The points fill two blocks and a part of a third. Many are equal, as flat patches are.
    points = np.float32(np.vstack([random(2000, 4), np.zeros((300, 4))]))
    theirs = GaussianMixture(
        5,
        covariance_type="diag",
        tol=0,
        reg_covar=1e-4,
        max_iter=12,
        weights_init=np.full(5, 0.2),
        means_init=fit_words(points, 5),
        precisions_init=np.tile(2 / (points.var(axis=0) + 1e-4), (5, 1)),
    ).fit(points.astype(np.float64))
    ours = fit_mixture(points, 5)
    np.testing.assert_allclose(ours["weights"], theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours["means"], theirs.means_, atol=1e-4)
    np.testing.assert_allclose(ours["variances"], theirs.covariances_, rtol=1e-2)


def test_the_cache_keeps_the_rows_of_two_mixtures_apart():
    recipe = {"kind": "FK", "sift_step": 8, "sift_side": 320}
    mixture = fit_mixture(random(100, 3), 2)
    rounded = mixture | {"means": np.nextafter(mixture["means"], 2)}
    assert SiftEncoder.of(recipe, mixture).key != SiftEncoder.of(recipe, rounded).key


def test_a_vocabulary_shrinks_to_what_the_distinct_points_support():
    assert len(fit_words(np.tile(random(20, 4), (50, 1)), 100)) == 5


@pytest.mark.parametrize("shape", [(40, 8), (8, 40)])
def test_pca_matches_scikit_learn(shape):
    rows = random(*shape)
    mean, axes = fit_pca(rows.copy(), 5)
    np.testing.assert_allclose(
        abs((rows - mean) @ axes), abs(PCA(5).fit_transform(rows)), atol=1e-5
    )


def test_pca_keeps_no_axis_that_the_rows_do_not_span():
    assert fit_pca(np.tile(random(4, 40), (2, 1)).astype(np.float32), 30)[1].shape == (40, 3)


def test_a_gradients_angle_equals_arctan2():
    dy, dx = np.float32(random(2, 2000) - 0.5)
    dy[:8], dx[:8] = [0, 0, 1, -1, 1, -1, 1, -1], [1, -1, 0, 0, 1, 1, -1, -1]
    expected = np.arctan2(dy, dx) * 4 / np.pi
    np.testing.assert_allclose(sift._eighths_of_a_turn(dy, dx), expected, atol=1e-6)


@pytest.fixture
def short_lists(monkeypatch):
    for name, value in {"REGIONS": 16, "SHORTLIST_LENGTH": 40, "_FITTING_LENGTH": 60}.items():
        monkeypatch.setattr(shortlists, name, value)
    return np.float32(random(6000, 3)), np.float32(random(500, 3, seed=1))


def test_shortlists_find_nearly_all_nearest_words_of_a_vocabulary_as_good_as_k_means(short_lists):
    points, new = short_lists
    words, lists = shortlists.fit_vocabulary(points, 200)
    distances = pairwise_distances(new, words)
    assert lists.lists.shape == (16, 40)
    assert (lists.nearest(new, words, 5) == distances.argsort(axis=1)[:, :5]).mean() > 0.95
    of_k_means = pairwise_distances(new, fit_words(points, 200)).min(axis=1).mean()
    assert distances.min(axis=1).mean() == pytest.approx(of_k_means, rel=0.01)


def test_an_llc_with_whole_shortlists_equals_one_stored_without_any():
    recipe = {"kind": "LLC", "sift_step": 8, "sift_side": 320}
    batch = Batch([noise(0), noise(1, 70, 50)])
    words = sift.dense_sift(random(90, 90), 8)[:50]
    whole = {"regions": words[:3], "shortlists": np.tile(np.arange(50)[::-1], (3, 1))}
    older = SiftEncoder(recipe, {"words": words}).encode(batch)
    newer = SiftEncoder(recipe, {"words": words} | whole).encode(batch)
    np.testing.assert_allclose(newer, older, atol=1e-6)
