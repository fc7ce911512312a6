import numpy as np
import pytest
from scipy import linalg
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from rmsl_cli.methods.metric import euclid, principal_axes
from rmsl_cli.methods.metric.dca import DCA
from rmsl_cli.methods.metric.itml import ITML
from rmsl_cli.methods.metric.kernelized import GDA, KDCA, KITML, KLFDA, KPCA
from rmsl_cli.methods.metric.lfda import LDA, LFDA
from rmsl_cli.methods.metric.prca import PRCA, project_on_simplex
from rmsl_cli.methods.metric.rca import RCA
from rmsl_cli.numerics.view import View
from tests.methods.metric.problems import assert_same_metric, blobs, tagged

X, Y, y = blobs()
NEW = blobs(seed=1)[0]
NO_RIDGE = 1e-12


@pytest.mark.parametrize("cached", [2**24, 0])
def test_euclid_counts_the_tags_of_scikit_learns_neighbours(cached, monkeypatch):
    monkeypatch.setattr(euclid, "CACHED_DISTANCES", cached)
    monkeypatch.setattr(euclid, "BLOCK_ROWS", 16)
    index = NearestNeighbors(n_neighbors=7).fit(X).kneighbors(NEW)[1]
    scores = euclid.Euclid(k=7).fit(X, Y).decision_function(NEW)
    np.testing.assert_array_equal(scores, (Y > 0)[index].sum(axis=1))


@pytest.mark.parametrize(("n", "d"), [(60, 20), (20, 60)])
def test_axes_are_scikit_learns_pca(n, d):
    train, new = np.random.default_rng(0).normal(size=(2, n, d))
    found = principal_axes.principal_axes(View.of(train), 6).coordinates(View.of(new))
    assert_same_metric(found, PCA(6).fit(train).transform(new))


def test_randomised_axes_are_close_to_exact_ones(monkeypatch):
    monkeypatch.setattr("rmsl_cli.numerics.pca.EXACT_EIGEN_SIZE", 10)
    monkeypatch.setattr(principal_axes, "SHARED_AXES", 20)
    train = np.random.default_rng(0).normal(size=(200, 100)) / np.arange(1, 101)
    found = principal_axes.principal_axes(View.of(train), 8).coordinates(View.of(train))
    assert_same_metric(found, PCA(8).fit_transform(train), 5e-3)


def test_rca_is_metric_learns(metric_learn):
    expected = metric_learn.RCA().fit(X, y).transform(NEW)
    assert_same_metric(RCA(reg=NO_RIDGE).fit(X, Y).transform(NEW), expected)


def test_rca_with_a_huge_ridge_is_euclidean():
    assert_same_metric(RCA(reg=1e9).fit(X, Y).transform(NEW), NEW)


def test_dca_is_the_papers_two_diagonalisations():
    means = [X[y == g].mean(axis=0) for g in range(3)]
    between = sum(np.outer(a - b, a - b) for a in means for b in means) / 6
    within = sum(np.cov(X[y == g].T, bias=True) for g in range(3)) / 3
    values, vectors = linalg.eigh(between)
    white = vectors[:, -2:] / np.sqrt(values[-2:])
    values, vectors = linalg.eigh(white.T @ within @ white)
    expected = NEW @ white @ vectors / np.sqrt(values)
    assert_same_metric(DCA(reg=NO_RIDGE).fit(X, Y).transform(NEW), expected)


def test_lfda_is_the_papers_sums_over_pairs():
    n = len(X)
    same = y[:, None] == y
    size = np.bincount(y)[y]
    distances = cdist(X, X)
    reach = np.sort(np.where(same, distances, np.inf), axis=1)[:, 7]
    affinity = np.exp(-(distances**2) / np.outer(reach, reach))
    gaps = X[:, None] - X
    within, between = (
        np.einsum("ij,ija,ijb->ab", weights, gaps, gaps) / 2
        for weights in (
            same * affinity / size,
            np.where(same, affinity * (1 / n - 1 / size), 1 / n),
        )
    )
    values, vectors = linalg.eigh(between, within)
    found = LFDA(reg=NO_RIDGE, n_directions=3).fit(X, Y).transform(NEW)
    assert_same_metric(found, NEW @ vectors[:, -3:] * np.sqrt(values[-3:]))


def test_gda_with_a_linear_kernel_is_scikit_learns_lda():
    directions = LinearDiscriminantAnalysis(solver="eigen").fit(X, y).scalings_[:, :2]
    found = GDA(kernel="linear", reg=NO_RIDGE).fit(X, Y).transform(NEW)
    assert_same_metric(found, NEW @ normalize(directions, axis=0))


@pytest.mark.parametrize("n_landmarks", [5000, 40])
def test_kpca_is_scikit_learns_on_the_landmarks(n_landmarks, monkeypatch):
    monkeypatch.setattr(principal_axes, "CACHED_KERNEL_BYTES", 8 * 40 * 25)
    model = KPCA(n_components=10, width=0.5, n_landmarks=n_landmarks).fit(X, Y)
    landmarks = model.axes_.landmarks.matrix()
    assert len(landmarks) == min(n_landmarks, len(X))
    gamma = 1 / (0.5 * pdist(landmarks, "sqeuclidean").mean())
    expected = KernelPCA(10, kernel="rbf", gamma=gamma).fit(landmarks).transform(NEW)
    assert_same_metric(model.transform(NEW), expected)


@pytest.mark.parametrize(
    ("kernel_form", "linear_form"), [(GDA, LDA), (KDCA, DCA), (KLFDA, LFDA), (KITML, ITML)]
)
def test_a_linear_kernel_gives_back_the_linear_learner(kernel_form, linear_form):
    linear = linear_form().fit(X, Y)
    found = kernel_form(kernel="linear", **linear.get_params()).fit(X, Y).transform(NEW)
    assert_same_metric(found, linear.transform(NEW))


def test_prca_with_fixed_hard_groups_is_rca():
    assert_same_metric(PRCA(gamma=1e9).fit(X, Y).transform(NEW), RCA().fit(X, Y).transform(NEW))


def test_prca_objective_falls():
    objective = PRCA(gamma=0.3, n_groups=6).fit(*tagged()).objective_
    assert (np.diff(objective) <= 1e-9).all()
    assert objective[-1] < objective[0] - 1


def test_simplex_projection_solves_its_least_squares_problem():
    for row in np.random.default_rng(0).normal(size=(5, 6)):
        best = minimize(
            lambda p, row=row: np.sum((p - row) ** 2),
            np.full(6, 1 / 6),
            bounds=[(0, 1)] * 6,
            tol=1e-12,
            constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
        )
        np.testing.assert_allclose(project_on_simplex(row[None])[0], best.x, atol=1e-4)
