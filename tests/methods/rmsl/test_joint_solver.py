from itertools import combinations, product

import cvxpy as cp
import numpy as np
import pytest
from scipy import linalg, sparse

from rmsl_cli import RMSL
from rmsl_cli.methods.rmsl import choice
from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.dual import DualSpace
from rmsl_cli.methods.rmsl.joint import JointSolver
from rmsl_cli.methods.rmsl.objective import Problem
from rmsl_cli.numerics.view import View
from tests.methods.rmsl.literal import literal_laplacian
from tests.methods.rmsl.problems import awkward, clustered, objective_of

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

WEIGHTS = (1e-6, 1, 1e6)
POWERS = (0.1, 1, 1.9)


@pytest.mark.slow
@pytest.mark.parametrize("mu", WEIGHTS)
@pytest.mark.parametrize(
    ("solver", "widths"), [("primal", (4, 6)), ("dual", (4, 40)), ("paper", (4, 40))]
)
def test_objective_never_rises_at_the_corners_of_the_grid(solver, widths, mu, monkeypatch):
    seen = {}
    evaluate = JointSolver._evaluate

    def watched(self, point):
        value, weights = evaluate(self, point)
        seen.setdefault(self.problem.mu, []).append(value)
        return value, weights

    monkeypatch.setattr(JointSolver, "_evaluate", watched)
    views, Y = awkward(widths)
    for gamma, lam, p, q in product(WEIGHTS, WEIGHTS, POWERS, POWERS):
        model = RMSL(mu, gamma, lam, p, q, k=3, solver=solver, max_iter=10).fit(views, Y)
        values = np.array(model.objective_)
        # The solver takes back a step that rises, so `objective_` alone could not show one.
        tried = np.array(seen.pop(model.mu, values))
        assert (np.diff(tried) <= 1e-9 * tried[:-1]).all(), model
        assert (np.diff(values) <= 1e-9 * values[:-1]).all(), model
        assert np.isfinite(model.decision_function(views)).all(), model
        assert objective_of(model, views, Y) == pytest.approx(values[-1], rel=1e-3), model


def convex_optimum(views, Y, mu, gamma, lam, p, q, k):
    """Eq. 5 without smoothing, by an interior-point solver."""
    (n, c) = Y.shape
    root_U = np.where(Y.any(axis=1), 1e5, 1.0)[:, None]
    # Variables are scaled so that the 1e10 in U never meets the solver.
    moves = [cp.Variable((n, c)) for _ in views]
    F = [Y + cp.multiply(1 / root_U, move) for move in moves]

    def row_powers(R, power):
        return cp.sum(cp.power(cp.norm(R, axis=1), power))

    total = sum(lam * row_powers(a - b, q) for a, b in combinations(F, 2))
    for X, scores, move in zip(views, F, moves, strict=True):
        W, b = cp.Variable((X.shape[1], c)), cp.Variable((1, c))
        first, second = np.nonzero(np.triu(literal_laplacian(X, k), 1))
        total += cp.sum_squares(scores[first] - scores[second]) + cp.sum_squares(move)
        total += mu * row_powers(X @ W + np.ones((n, 1)) @ b - scores, p)
        total += mu * gamma * cp.sum_squares(W)
    problem = cp.Problem(cp.Minimize(total / max(1, mu)))
    problem.solve(solver="CLARABEL", canon_backend="SCIPY")
    assert problem.status == "optimal"
    return problem.value * max(1, mu)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*approximated")
@pytest.mark.parametrize("widths", [(4, 5), (30, 4, 25)])
@pytest.mark.parametrize(
    "settings",
    [
        (1, 1, 1, 1, 1),
        (1, 10, 1e4, 1, 1),
        (1, 0.01, 1e6, 1, 1),
        (1e-6, 1, 1e6, 1.5, 1),
        (1e6, 10, 1e6, 1, 1),
        (1e6, 0.3, 1e4, 1, 1.9),
        (100, 0.01, 10, 1, 1),
        (100, 0.01, 1e4, 1.9, 1.5),
    ],
)
def test_default_solver_reaches_the_convex_optimum(widths, settings):
    views, Y, _ = clustered(21, widths)
    model = RMSL(*settings, k=3).fit(views, Y)
    optimum = convex_optimum(views, Y, *settings, k=3)
    assert objective_of(model, views, Y, eps=0) == pytest.approx(optimum, rel=1e-3)


@pytest.mark.parametrize("solver", ["primal", "dual"])
def test_squared_losses_give_the_closed_form(solver):
    (X,), Y, _ = clustered(40, (7,))
    mu = 3.0
    gamma = 0.5
    centred = X - X.mean(axis=0)
    to_W = np.linalg.solve(centred.T @ centred + gamma * np.eye(7), centred.T)
    U = np.diag(np.where(Y.any(axis=1), 1e10, 1.0))
    loss = np.eye(40) - 1 / 40 - centred @ to_W
    F = np.linalg.solve(literal_laplacian(X, 4) + U + mu * loss, U @ Y)
    model = RMSL(mu, gamma, p=2, k=4, solver=solver, tol=1e-14).fit([X], Y)
    np.testing.assert_allclose(model.label_scores_[0], F, atol=1e-6)
    np.testing.assert_allclose(model.coef_[0], to_W @ F, atol=1e-6)
    np.testing.assert_allclose(model.intercept_[0], (F - X @ to_W @ F).mean(axis=0), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("labeled", [12, 90])
@pytest.mark.parametrize("settings", [(1e6, 0.3, 1e4, 1, 1.9), (10, 0.01, 1e4, 1, 1)])
def test_every_form_gives_the_same_scores(settings, labeled, monkeypatch):
    views, Y, _ = clustered(90, (6, 20, 9), labeled=labeled)

    def scores(solver):
        model = RMSL(*settings, k=5, solver=solver, tol=1e-10).fit(views, Y)
        return model.decision_function(views)

    exact = scores("dual")
    np.testing.assert_allclose(scores("primal"), exact, atol=1e-3)
    monkeypatch.setattr(choice, "MAX_DOUBLE_VALUES", 0)
    np.testing.assert_allclose(scores("primal"), exact, atol=1e-3)


def test_a_tiny_mu_does_not_stop_the_fit_before_the_classifiers_settle():
    views, Y, _ = clustered(60, (6, 9))
    usual, tight = (
        RMSL(mu=1e-6, gamma=0.01, lam=1, p=1, q=2, k=5, tol=tol).fit(views, Y)
        for tol in (RMSL().tol, 1e-12)
    )
    scores = tight.decision_function(views)
    np.testing.assert_allclose(usual.decision_function(views), scores, atol=0.02 * scores.std())


def test_one_images_network_is_solved_exactly():
    m = 4
    rng = np.random.default_rng(0)
    problem = Problem([None] * m, np.zeros((1, 2)), np.zeros(1, bool), 1, 1, 1, 1, 1, 1e-10)
    ground, weights = rng.uniform(1, 9, (m, 1)), rng.uniform(1, 99, (m + 6, 1))
    loss = np.diag(weights[:m, 0])
    hessian = np.diag(ground[:, 0]) + loss
    for (t, s), tie in zip(problem.pairs, weights[m:, 0], strict=True):
        edge = np.eye(m)[t] - np.eye(m)[s]
        hessian += tie * np.outer(edge, edge)
    coupling = Coupling(problem, ground, weights)
    forces = rng.standard_normal((m, 1, 2))
    np.testing.assert_allclose(coupling.solve(forces)[:, 0], np.linalg.solve(hessian, forces[:, 0]))
    schur = loss - loss @ np.linalg.solve(hessian, loss)
    np.testing.assert_allclose(coupling.stiffness[:, :, 0], schur)


@pytest.mark.parametrize(("lam", "uses_hub"), [(0, False), (1e4, True)])
def test_the_dual_form_solves_the_systems_of_its_derivation(lam, uses_hub):
    """With two views and diagonal Laplacians, nothing in the preconditioner is approximate."""
    m, n, c = 2, 12, 3
    views, Y, _ = clustered(n, (20, 15), labeled=3)
    rng = np.random.default_rng(0)
    grams = [X @ X.T for X in views]
    laplacians = [sparse.diags_array(rng.uniform(1, 3, n)).tocsr() for _ in views]
    problem = Problem(laplacians, Y, Y.any(axis=1), 1e4, 1e-4, lam, 1, 1, 1e-10)
    weights = problem.unit_weights() * rng.uniform(0.5, 2, (3, n))
    space = DualSpace(grams, problem.labeled, problem.ridge)
    solver = JointSolver(problem, space)
    coupling = Coupling(problem, solver._ground, weights)
    space.prepare(coupling)
    assert (space._v is not None) == uses_hub

    # Equation (4) of dual.py, with the true S.
    S = np.block([[np.diag(coupling.stiffness[t, s]) for s in range(m)] for t in range(m)])
    K, E = linalg.block_diag(*grams), np.repeat(np.eye(m), n, axis=0)
    system = np.block([[K + problem.ridge * np.linalg.inv(S), E], [E.T, np.zeros((m, m))]])
    r = rng.standard_normal((m * n, c))
    sides = np.vstack([np.linalg.solve(S, r), np.zeros((m, c))])
    A, b = np.vsplit(np.linalg.solve(system, sides), [m * n])
    w, Z = space.solve(r.reshape(m, n, c), np.zeros((m * n, c)))
    np.testing.assert_allclose(w, A, atol=1e-3 * abs(A).max())
    np.testing.assert_allclose(Z.reshape(m * n, c), K @ A + E @ b, atol=1e-3 * abs(Z).max())

    # The block elimination of joint.py inverts the Hessian.
    step = np.vstack([abs(Z).max() * rng.standard_normal((m * n, c)), Z.reshape(m * n, c), w])
    again = solver._precondition(solver._gradient(step, weights), coupling)
    np.testing.assert_allclose(again, step, atol=1e-2 * abs(step).max())


GRID = list(product((1e-4, 1, 1e4), (1e-6, 1e-2, 1, 1e4)))


@pytest.mark.slow
@pytest.mark.parametrize(("mu", "gamma"), GRID)
def test_shortcuts_end_near_the_fit_without_them(mu, gamma, monkeypatch):
    views, Y, _ = clustered(60, (150, 120), labeled=12)
    quick = RMSL(mu, gamma, 1, 1, 1, k=5).fit(views, Y)
    monkeypatch.setattr(Problem, "convex", False)
    plain = RMSL(mu, gamma, 1, 1, 1, k=5, tol=1e-10).fit(views, Y)
    assert objective_of(quick, views, Y) == pytest.approx(plain.objective_[-1], rel=1e-4)
    ours = quick.decision_function(views)
    scores = plain.decision_function(views)
    scores -= scores.mean(axis=0)
    np.testing.assert_allclose(ours - ours.mean(axis=0), scores, atol=0.05 * scores.std())


def test_a_fit_does_not_depend_on_the_fits_before_it():
    matrices, Y, _ = clustered(40, (50, 60))
    shared = [View.of(X) for X in matrices]
    for mu, gamma, lam, q, k in [
        (1e-4, 1, 1, 1, 5),
        (1e-2, 100, 1, 1, 5),
        (1e-2, 100, 9, 1, 5),
        (1e-2, 100, 9, 2, 5),
        (1e-2, 100, 9, 2, 4),
    ]:
        after, alone = (RMSL(mu, gamma, lam, 1, q, k).fit(each, Y) for each in (shared, matrices))
        assert after.objective_ == alone.objective_


@pytest.mark.parametrize(("mu", "gamma", "p"), [(1e-2, 1, 1), (1, 1, 0.5), (1e6, 1e6, 0.5)])
def test_a_rough_fit_ends_near_the_full_one(mu, gamma, p):
    views, Y, _ = clustered(60, (70, 80))
    full, rough = (
        RMSL(mu=mu, gamma=gamma, lam=1, p=p, q=1, k=5, tol=tol).fit(views, Y)
        for tol in (1e-5, 1e-2)
    )
    assert rough.n_iter_ <= full.n_iter_
    assert objective_of(rough, views, Y) == pytest.approx(rough.objective_[-1], rel=1e-4)
    assert rough.objective_[-1] == pytest.approx(full.objective_[-1], rel=2e-2)


@pytest.mark.parametrize("all_labeled", [False, True])
@pytest.mark.parametrize(("widths", "dtype"), [((150, 160), np.float32), ((8, 160), np.float64)])
def test_a_rough_fit_keeps_single_precision_only_if_no_kernel_is_singular(
    widths, dtype, all_labeled, monkeypatch
):
    views, Y, _ = clustered(60, widths)
    if all_labeled:
        Y = np.resize(Y[Y.any(axis=1)], Y.shape)
    used, solve = set(), DualSpace.solve

    def watched(space, *sides):
        used.update(factor._trailing.dtype.type for factor in space._factors)
        return solve(space, *sides)

    settings = {"mu": 1, "gamma": 1e-7, "p": 1.5, "k": 5, "solver": "dual"}
    full = RMSL(**settings).fit(views, Y).decision_function(views)
    monkeypatch.setattr(DualSpace, "solve", watched)
    rough = RMSL(**settings, tol=1e-2).fit(views, Y).decision_function(views)
    assert used == {dtype}
    assert np.corrcoef(rough.ravel(), full.ravel())[0, 1] > 0.99
