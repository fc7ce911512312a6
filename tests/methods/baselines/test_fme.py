import numpy as np
import pytest
from sklearn.linear_model import Ridge

from rmsl_cli.methods.baselines.fme import FME
from rmsl_cli.methods.registry import method_class
from tests.methods.baselines.problems import manifold_matrices, problem


@pytest.mark.parametrize("d", [8, 100])
def test_fme_matches_its_closed_form(d):
    (X,), Y = problem(widths=(d,))
    mu = 2.0
    gamma = 5.0
    L, U, H = manifold_matrices(X, Y, 5)
    R = np.linalg.inv(H @ X @ X.T @ H + gamma * np.eye(len(X)))
    F = np.linalg.solve(L + U + mu * gamma * H @ R, U @ Y)
    W = X.T @ H @ R @ F
    model = FME(mu=mu, gamma=gamma, k=5).fit(X, Y)
    np.testing.assert_allclose(model.coef_[0], W, atol=1e-9)
    np.testing.assert_allclose(model.intercept_, (F - X @ W).mean(axis=0), atol=1e-9)


def test_fme_with_every_row_labelled_is_ridge():
    (X,), Y = problem(labeled=60)
    scores = FME(mu=1, gamma=4).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(scores, Ridge(alpha=4).fit(X, Y).predict(X), atol=1e-7)


@pytest.mark.parametrize("d", [8, 100])
def test_fme_is_one_view_rmsl_at_p_2(d):
    (X,), Y = problem(widths=(d,))
    rmsl = method_class("rmsl")(mu=3, gamma=2, p=2, k=5, tol=1e-12).fit([X], Y)
    scores = FME(mu=3, gamma=2, k=5).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(scores, rmsl.decision_function([X]), atol=1e-6)
