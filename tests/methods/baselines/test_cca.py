import numpy as np
import pytest
from scipy import linalg, optimize
from sklearn.linear_model import Ridge

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.baselines.cca import CCALS, CCASVM
from tests.methods.baselines.problems import problem


def canonical_features(views, rows, epsilon, count):
    """CCA from the full covariance matrices of some rows, applied to all."""
    centred = [X - X[rows].mean(axis=0) for X in views]
    T = [
        linalg.inv(linalg.sqrtm(np.cov(X[rows].T) + epsilon * np.eye(X.shape[1])).real)
        for X in centred
    ]
    cross = centred[0][rows].T @ centred[1][rows] / (len(centred[0][rows]) - 1)
    P, _, Qt = linalg.svd(T[0] @ cross @ T[1])
    return np.hstack([centred[0] @ T[0] @ P[:, :count], centred[1] @ T[1] @ Qt[:count].T])


def test_correlations_are_the_cosines_of_the_principal_angles():
    views, Y = problem(n=200, widths=(6, 4), labeled=200)
    angles = linalg.subspace_angles(*(X - X.mean(axis=0) for X in views))
    model = CCALS(epsilon=0, n_components=4).fit(views, Y)
    np.testing.assert_allclose(model.correlations_, np.cos(angles)[::-1], atol=1e-10)


@pytest.mark.parametrize("widths", [(6, 4), (80, 30)])
@pytest.mark.parametrize(("fit_on", "rows"), [("labeled", slice(24)), ("all", slice(None))])
def test_cca_ls_is_ridge_on_the_canonical_features(widths, fit_on, rows):
    views, Y = problem(widths=widths)
    features = canonical_features(views, rows, 0.5, 3)
    expected = Ridge(alpha=2).fit(features[:24], Y[:24]).predict(features)
    scores = (
        CCALS(epsilon=0.5, alpha=2, n_components=3, fit_on=fit_on)
        .fit(views, Y)
        .decision_function(views)
    )
    np.testing.assert_allclose(scores, expected, atol=1e-8)


def test_cca_svm_minimises_the_squared_hinge_loss():
    views, Y = problem(widths=(6, 4))
    features = canonical_features(views, slice(24), 0.5, 3)
    scores = CCASVM(epsilon=0.5, C=0.3, n_components=3).fit(views, Y).decision_function(views)
    for y, column in zip(Y[:24].T, scores.T, strict=True):

        def cost(v, y=y):
            slack = np.maximum(0, 1 - y * (features[:24] @ v[1:] + v[0]))
            return v[1:] @ v[1:] / 2 + 0.3 * slack @ slack

        best = optimize.minimize(cost, np.zeros(7)).x
        np.testing.assert_allclose(column, features @ best[1:] + best[0], atol=0.02)


@pytest.mark.parametrize("method", [CCALS, CCASVM])
@pytest.mark.parametrize("widths", [(5,), (5, 5, 5)])
def test_cca_declines_any_other_number_of_views(method, widths):
    with pytest.raises(NotApplicable, match=f"two views and got {len(widths)}"):
        method().fit(*problem(widths=widths))
