import cvxpy as cp
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import kneighbors_graph

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.rmsl.kernel_estimator import KernelRMSL
from tests.methods.baselines.problems import never_rises, problem


def square_root(A):
    values, vectors = np.linalg.eigh(A)
    return vectors * np.sqrt(values.clip(0))


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize(
    ("kernel", "distance"),
    [("rbf", "sqeuclidean"), ("chi2", lambda a, b: np.sum((a - b) ** 2 / (a + b)))],
)
def test_it_reaches_the_optimum_of_a_convex_solver(p, kernel, distance):
    everything, Y = problem(n=40, widths=(6, 4), labeled=12)
    everything = [np.abs(X) for X in everything]
    Y = Y[:30]
    Y[:3, 0] = 1
    views = [X[:30] for X in everything]
    mean = Y[:12].mean(axis=0)
    kernels = [
        np.exp(-cdist(X, X[:30], distance) / pdist(X[:30], distance).mean()) for X in everything
    ]
    K = np.mean(kernels, axis=0)
    chose = kneighbors_graph(1 - K[:30], 4, metric="precomputed").toarray()
    S = np.choose((chose + chose.T).astype(int), [0, 0.1, 1])
    L = (np.diag(S.sum(axis=1)) - S) * 20 / S.sum(axis=1).mean()

    A = cp.Variable((30, 3))
    b = cp.Variable((1, 3))
    unlabeled = cp.Variable((18, 3))
    F = cp.vstack([Y[:12] - mean, unlabeled])
    gaps = cp.norm(K[:30] @ A + np.ones((30, 1)) @ b - F, axis=1)
    classifier = cp.sum(gaps**p) + 0.4 * cp.sum_squares(square_root(K[:30]).T @ A)
    graph = cp.sum_squares(square_root(L).T @ F) + cp.sum_squares(unlabeled)
    optimum = cp.Problem(cp.Minimize(graph + 5 * classifier)).solve(solver="CLARABEL")

    model = KernelRMSL(mu=5, gamma=0.4, p=p, k=4, kernel=kernel, graph_weight=20, tol=1e-9)
    model.fit(views, Y)
    assert never_rises(model.objective_)
    assert model.objective_[-1] == pytest.approx(optimum, rel=1e-5)
    expected = K @ A.value + b.value + mean
    np.testing.assert_allclose(model.decision_function(everything), expected, atol=2e-3)


def test_the_chi_squared_kernel_declines_negative_features():
    with pytest.raises(NotApplicable, match="non-negative"):
        KernelRMSL(kernel="chi2").fit(*problem())
