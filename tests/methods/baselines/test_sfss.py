import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import MultiTaskLasso

from rmsl_cli.methods.baselines import sfss, splitting
from rmsl_cli.methods.baselines.sfss import SFSS
from rmsl_cli.methods.fusion import LateFusion
from rmsl_cli.numerics.view import View
from tests.methods.baselines.problems import manifold_matrices, never_rises, problem


def reweighted_sfss(X, Y, mu, gamma, k, steps):
    """The published iteration: W and the objective at its end."""
    L, U, H = manifold_matrices(X, Y, k)
    Xc = H @ X
    P = np.linalg.inv(L + U + mu * H)
    A = Xc.T @ (mu * np.eye(len(X)) - mu**2 * P) @ Xc
    E = mu * Xc.T @ P @ U @ Y
    D = np.eye(X.shape[1])
    for _ in range(steps):
        W = np.linalg.solve(A + gamma * D, E)
        D = np.diag(0.5 / np.sqrt(np.sum(W**2, axis=1) + 1e-20))
    F = P @ (U @ Y + mu * Xc @ W)
    graph_terms = np.trace(F.T @ L @ F) + np.trace((F - Y).T @ U @ (F - Y))
    loss = np.sum((Xc @ W - H @ F) ** 2)
    b = (F - X @ W).mean(axis=0)
    return W, b, graph_terms + mu * loss + gamma * np.linalg.norm(W, axis=1).sum()


@pytest.mark.parametrize("d", [20, 90])
def test_sfss_ends_where_the_published_iteration_does(d):
    (X,), Y = problem(widths=(d,))
    W, b, objective = reweighted_sfss(X, Y, mu=2, gamma=15, k=5, steps=1500)
    model = SFSS(mu=2, gamma=15, k=5, tol=1e-12).fit(X, Y)
    np.testing.assert_allclose(model.coef_[0], W, atol=1e-4)
    np.testing.assert_allclose(model.intercept_, b, atol=1e-3)
    assert model.objective_[-1] == pytest.approx(objective, rel=1e-7)
    assert 0 < model.coef_[0].any(axis=1).sum() < d

    by_default = SFSS(mu=2, gamma=15, k=5).fit(X, Y).objective_
    assert by_default[-1] == pytest.approx(objective, rel=1e-4)
    assert len(by_default) <= 10


@pytest.mark.parametrize("d", [20, 90])
def test_sfss_with_every_row_labelled_is_the_multi_task_lasso(d):
    (X,), Y = problem(widths=(d,), labeled=60)
    lasso = MultiTaskLasso(alpha=15 / (2 * 2 * 60), tol=1e-12, max_iter=10**5).fit(X, Y)
    scores = SFSS(mu=2, gamma=15, tol=1e-14).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(scores, lasso.predict(X), atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("d", [20, 90])
@pytest.mark.parametrize("mu", [1e-6, 1, 1e6])
@pytest.mark.parametrize("gamma", [1e-6, 1, 1e6])
def test_sfss_converges_at_the_corners_of_the_grid(d, mu, gamma):
    (X,), Y = problem(widths=(d,))
    X[:, 0], X[:, 1], X[30] = 7, X[:, 2], X[31]
    model = SFSS(mu=mu, gamma=gamma, k=5).fit(X, Y)
    assert never_rises(model.objective_)
    assert np.isfinite(model.decision_function(X)).all()


def test_sfss_warns_at_max_iter_even_when_the_fit_is_reused():
    (X,), Y = problem(widths=(90,))
    view = View.of(X)
    for _ in range(2):
        with pytest.warns(ConvergenceWarning, match="max_iter=1"):
            SFSS(max_iter=1).fit([view], Y)


def test_late_fusion_reuses_the_single_view_fits(monkeypatch):
    matrices, Y = problem(widths=(8, 9))
    views = [View.of(X) for X in matrices]
    singles = [SFSS().fit([view], Y).decision_function([view]) for view in views]
    monkeypatch.setattr(sfss, "group_lasso", None)
    fused = LateFusion(SFSS()).fit(views, Y).decision_function(views)
    np.testing.assert_allclose(fused, np.mean(singles, axis=0))


def _wide(classes):
    rng = np.random.default_rng(0)
    Y = rng.choice([-1.0, 1.0], (60, classes)) * (np.arange(60) < 25)[:, None]
    return rng.normal(size=(60, 150)), Y


def _repeat_rows(X):
    X[30:34] = X[:4]
    return X


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", [np.asarray, _repeat_rows, lambda X: 1e3 * X + 1e7])
@pytest.mark.parametrize("mu", [1e-6, 1, 1e6])
@pytest.mark.parametrize("ratio", [1e-6, 1, 10, 1e6])
@pytest.mark.parametrize("classes", [3, 30])
def test_splitting_ends_where_newtons_method_does(classes, mu, ratio, change, monkeypatch):
    X, Y = _wide(classes)
    X = change(X)
    exact = SFSS(mu=mu, gamma=ratio * mu, k=5, tol=1e-12).fit(X, Y)
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    model = SFSS(mu=mu, gamma=ratio * mu, k=5).fit(X, Y)
    assert model.objective_[-1] == pytest.approx(exact.objective_[-1], rel=2e-4)
    np.testing.assert_allclose(model.decision_function(X), exact.decision_function(X), atol=0.06)


def test_splitting_alone_solves_a_dense_problem_and_newton_a_fine_one(monkeypatch):
    X, Y = _wide(30)
    W, b, objective = reweighted_sfss(X, Y, mu=2, gamma=1, k=5, steps=600)
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    fine = SFSS(mu=2, gamma=1, k=5, tol=1e-12).fit(X, Y)
    assert fine.objective_[-1] == pytest.approx(objective, rel=1e-6)
    monkeypatch.setattr(sfss, "group_lasso", None)
    model = SFSS(mu=2, gamma=1, k=5).fit(X, Y)
    assert model.objective_[-1] == pytest.approx(objective, rel=1e-4)
    np.testing.assert_allclose(model.coef_[0], W, atol=0.02 * abs(W).max())
    np.testing.assert_allclose(model.intercept_, b, atol=0.02)


def _histograms(width):
    """Columns of very unequal sizes, of which the first ten are empty."""
    rng = np.random.default_rng(1)
    X = rng.gamma(0.5, size=(60, width)) * np.geomspace(0.03, 1, width)
    X[:, :10] = 0
    return X, rng.choice([-1.0, 1.0], (60, 8)) * (np.arange(60) < 20)[:, None]


@pytest.mark.parametrize("width", [40, 300])
@pytest.mark.parametrize(("mu", "gamma"), [(1, 0.1), (1, 10), (1, 1e3), (1e6, 1e7)])
def test_splitting_needs_no_help_on_narrow_sparse_or_empty_solutions(width, mu, gamma, monkeypatch):
    X, Y = _histograms(width)
    exact = SFSS(mu=mu, gamma=gamma, k=5, tol=1e-12).fit(X, Y)
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    monkeypatch.setattr(sfss, "group_lasso", None)
    model = SFSS(mu=mu, gamma=gamma, k=5, tol=1e-6).fit(X, Y)
    assert model.objective_[-1] == pytest.approx(exact.objective_[-1], rel=2e-5)
    np.testing.assert_allclose(model.decision_function(X), exact.decision_function(X), atol=0.02)
    assert model.coef_[0].any() == (gamma != 1e3)


def test_a_feature_that_splitting_left_out_wrongly_comes_back(monkeypatch):
    X, Y = _histograms(300)
    exact = SFSS(mu=1, gamma=3, k=5, tol=1e-12).fit(X, Y)
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    monkeypatch.setattr(sfss, "group_lasso", None)
    run_round, rounds = splitting._run_round, []

    def forgetful(ridge, plan, *args, **options):
        point = run_round(ridge, plan, *args, **options)
        rounds.append(plan)
        if len(rounds) > 1:
            return point
        strongest = np.linalg.norm(point.W, axis=1).argmax()
        point.W[strongest] = point.V[strongest] = 0
        return point._replace(gap=1.0)

    monkeypatch.setattr(splitting, "_run_round", forgetful)
    model = SFSS(mu=1, gamma=3, k=5).fit(X, Y)
    assert model.objective_[-1] == pytest.approx(exact.objective_[-1], rel=1e-4)


def test_a_fit_does_not_depend_on_the_fits_before_it(monkeypatch):
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    for width in (40, 300):
        X, Y = _histograms(width)
        shared = View.of(X)
        for mu, gamma in [(1, 1e3), (1e6, 1e9), (1e6, 1e7), (1, 1), (1e6, 1)]:
            alone = SFSS(mu=mu, gamma=gamma, k=5).fit(X, Y)
            after = SFSS(mu=mu, gamma=gamma, k=5).fit([shared], Y)
            np.testing.assert_allclose(after.coef_[0], alone.coef_[0], atol=1e-9)
            np.testing.assert_allclose(after.intercept_, alone.intercept_, atol=1e-9)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.filterwarnings("ignore:view 1 has values of only")
@pytest.mark.parametrize("width", [40, 300])
@pytest.mark.parametrize("size", [1e-60, 1e-25, 1e25, 1e60])
def test_features_beyond_single_precision_give_the_same_scores(width, size, monkeypatch):
    X, Y = _histograms(width)
    expected = SFSS(mu=1, gamma=3, k=5).fit(X, Y).decision_function(X)
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    model = SFSS(mu=1, gamma=3 * size, k=5).fit(size * X, Y)
    np.testing.assert_allclose(model.decision_function(size * X), expected, atol=0.03)


@pytest.mark.parametrize("width", [40, 300])
def test_splitting_with_every_row_labelled_is_the_multi_task_lasso(width, monkeypatch):
    X, _ = _histograms(width)
    Y = np.random.default_rng(2).choice([-1.0, 1.0], (60, 4))
    lasso = MultiTaskLasso(alpha=10 / (2 * 60), tol=1e-10, max_iter=10**4).fit(X, Y)
    monkeypatch.setattr(sfss, "MIN_SPLITTING_ROWS", 0)
    monkeypatch.setattr(sfss, "group_lasso", None)
    scores = SFSS(mu=1, gamma=10).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(scores, lasso.predict(X), atol=0.02)
