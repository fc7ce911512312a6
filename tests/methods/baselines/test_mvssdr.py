import itertools

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge

from rmsl_cli.methods.baselines.mvssdr import MVSSDRLS
from tests.methods.baselines.problems import never_rises, problem


def ridge_on(consensus, Y):
    return Ridge(alpha=2).fit(consensus[:24], Y[:24]).predict(consensus)


def test_mvssdr_follows_the_alternation_written_out():
    views, Y = problem(widths=(8, 6))
    n = len(Y)
    lam = 3.0
    pairs = list(itertools.combinations(range(24), 2))
    must = [(i, j) for i, j in pairs if np.any((Y[i] > 0) & (Y[j] > 0))]
    S = np.full((n, n), 1 / n**2)
    for i, j in pairs:
        S[i, j] += -20 / len(must) if (i, j) in must else 1 / (len(pairs) - len(must))
        S[j, i] = S[i, j]
    L_S = np.diag(S.sum(axis=1)) - S
    tie = 0.0
    centred = [X - X.mean(axis=0) for X in views]
    objective = []
    for _ in range(3):
        parts = [X @ np.linalg.eigh(X.T @ (L_S - tie) @ X)[1][:, -3:] for X in centred]
        Z = np.linalg.svd(np.hstack(parts))[0][:, :3]
        tie = lam / n * (np.eye(n) - Z @ Z.T)
        objective.append(-sum(np.trace(E.T @ (L_S - tie) @ E) for E in parts))

    model = MVSSDRLS(lam=lam, alpha=2, cannot_link=1, must_link=20, max_iter=3, tol=0)
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        model.fit(views, Y)
    np.testing.assert_allclose(model.objective_, objective)
    np.testing.assert_allclose(model.decision_function(views), ridge_on(Z * n**0.5, Y), atol=1e-8)


def test_mvssdr_without_constraints_or_tie_is_pca_per_view():
    views, Y = problem(widths=(8, 90))
    joined = np.hstack([PCA(3, svd_solver="full").fit_transform(X) for X in views])
    consensus = PCA(3).fit_transform(joined)
    model = MVSSDRLS(lam=0, alpha=2, cannot_link=0, must_link=0).fit(views, Y)
    expected = ridge_on(consensus / consensus.std(axis=0), Y)
    np.testing.assert_allclose(model.decision_function(views), expected, atol=1e-8)


@pytest.mark.parametrize("lam", [1, 100, 1e6])
def test_the_objective_falls(lam):
    objective = MVSSDRLS(lam=lam).fit(*problem(widths=(8, 90, 5))).objective_
    assert never_rises(objective)
    assert objective[-1] < objective[0]
