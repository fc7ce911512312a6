import tracemalloc

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli import RMSL
from rmsl_cli.errors import DataWarning, InputError, NotApplicable
from rmsl_cli.methods.rmsl.choice import choose_solver
from rmsl_cli.methods.rmsl.estimator import SingleViewRMSL
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics import graph, memory
from rmsl_cli.numerics.view import View
from tests.methods.rmsl.problems import clustered, objective_of

SOLVERS = ["primal", "dual", "paper"]
quiet = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_fitted_attributes_and_prediction_by_eq_17():
    views, Y, truth = clustered(60, (5, 80))
    model = RMSL(k=5).fit(views, Y)
    assert [W.shape for W in model.coef_] == [(5, 3), (80, 3)]
    assert len(model.objective_) == model.n_iter_ > 1
    for F in model.label_scores_:
        np.testing.assert_allclose(F[:9], Y[:9], atol=1e-3)
    each = [X @ W + b for X, W, b in zip(views, model.coef_, model.intercept_, strict=True)]
    np.testing.assert_allclose(model.decision_function(views), np.mean(each, axis=0), atol=1e-12)
    assert mean_average_precision(truth[9:], model.decision_function(views)[9:]) > 0.9


def test_rmsl_s_is_rmsl_on_one_view():
    views, Y, _ = clustered(40, (6,))
    shared = {"mu": 5, "gamma": 0.1, "p": 0.7, "k": 4}
    single = SingleViewRMSL(**shared).fit(views, Y)
    general = RMSL(**shared).fit(views, Y)
    assert single.objective_ == general.objective_
    assert "lam" not in single.get_params()


@pytest.mark.parametrize("solver", ["primal", "dual"])
def test_without_lambda_the_views_are_fitted_apart(solver):
    views, Y, _ = clustered(40, (6, 50), c=1)
    Y[:4] = -1
    model = RMSL(lam=0, k=4, solver=solver, tol=1e-12)
    apart = [model.fit([X], Y).coef_[0] for X in views]
    for together, alone in zip(model.fit(views, Y).coef_, apart, strict=True):
        np.testing.assert_allclose(together, alone, atol=1e-5)


def test_a_fit_does_not_depend_on_earlier_fits_to_the_same_views():
    matrices, Y, _ = clustered(40, (6, 50))
    views = [View.of(X) for X in matrices]
    RMSL(mu=1, lam=1e6, q=1, k=4).fit(views, Y)
    assert RMSL(k=4).fit(views, Y).objective_ == RMSL(k=4).fit(matrices, Y).objective_


@pytest.mark.parametrize("solver", SOLVERS)
def test_max_iter_warns(solver):
    views, Y, _ = clustered(30, (5, 8))
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        assert RMSL(k=4, max_iter=2, solver=solver).fit(views, Y).n_iter_ == 2


@quiet
@pytest.mark.parametrize("solver", SOLVERS)
def test_a_far_cluster_without_labels_is_counted(solver):
    (X,), Y, _ = clustered(20, (3,), labeled=4)
    X[10:] += 1000
    with pytest.warns(DataWarning, match="10 images reach no label"):
        model = RMSL(k=3, solver=solver).fit([X], Y)
    assert np.isfinite(model.decision_function([X])).all()


@quiet
@pytest.mark.parametrize("solver", ["auto", "primal", "paper"])
@pytest.mark.parametrize("fault", ["times 1e6", "outlier", "repeated columns", "constant"])
def test_badly_scaled_features_give_finite_scores(solver, fault):
    views, Y, _ = clustered(20, (100, 4))
    for X in views:
        if fault == "times 1e6":
            X *= 1e6
        elif fault == "outlier":
            X[15] += 1e6
        elif fault == "repeated columns":
            X[:, 0], X[:, 2:] = 5.0, X[:, 1:2]
        else:
            X[:] = 1.0
    model = RMSL(k=3, solver=solver).fit(views, Y)
    assert np.isfinite(model.decision_function(views)).all()
    assert graph.adjacency(View.of(views[0]), 3).sum(axis=1).min() >= 3


@pytest.mark.parametrize("solver", ["primal", "dual"])
def test_scaling_the_features_is_scaling_gamma(solver):
    views, Y, _ = clustered(30, (50, 4))
    plain = RMSL(gamma=0.3, k=4, solver=solver).fit(views, Y).decision_function(views)
    large = [1e6 * X for X in views]
    model = RMSL(gamma=0.3e12, k=4, solver=solver).fit(large, Y)
    np.testing.assert_allclose(model.decision_function(large), plain, atol=1e-3)


@quiet
@pytest.mark.parametrize("solver", SOLVERS)
def test_identical_views_keep_finite_weights(solver):
    (X,), Y, _ = clustered(20, (30,))
    model = RMSL(mu=1, gamma=1, lam=1, p=0.5, q=0.5, k=3, solver=solver).fit([X, X], Y)
    values = np.array(model.objective_)
    assert np.isfinite(values).all()
    assert (np.diff(values) <= 1e-9 * values[:-1]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"p": 0}, r"p=0 .* > 0 and <= 2"),
        ({"gamma": -1}, r"gamma=-1 .* > 0"),
        ({"solver": "papr"}, "Did you mean 'paper'"),
        ({"k": 15}, "k=15 .* 10 training images"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    views, Y, _ = clustered(10, (3,))
    with pytest.raises(InputError, match=message):
        RMSL(**settings).fit(views, Y)


@pytest.mark.parametrize(("width", "copied"), [(4, []), (60, [1, 20])])
def test_features_that_dwarf_gamma_go_to_the_primal_solver(width, copied):
    views, Y, _ = clustered(30, (50, width))
    views[1][copied] = views[1][0]
    views[1] *= 1e6
    model = RMSL(gamma=1e-4, k=4).fit(views, Y)
    assert model.solver_ == "primal"
    assert objective_of(model, views, Y) == pytest.approx(model.objective_[-1], rel=1e-6)
    with pytest.raises(NotApplicable, match=r"gamma=0\.0001 is too small .* solver=primal"):
        model.set_params(solver="dual").fit(views, Y)


def test_auto_chooses_by_size_and_memory(monkeypatch):
    def choose(n, widths, gigabytes):
        monkeypatch.setattr(memory, "usable_memory", lambda: gigabytes * 1e9)
        views = [View.of(np.broadcast_to(0.0, (n, d))) for d in widths]
        return choose_solver("auto", (n, 81), 2, views, gamma=1.0)

    assert choose(2000, [4096, 4096], 16) == "dual"
    assert choose(2000, [64, 72], 16) == "primal"
    assert choose(8000, [4096, 4096], 4) == "primal"
    assert choose(161_789, [4096, 4096], 16) == "primal"
    assert choose(2000, [], 16) == "dual"


@pytest.mark.parametrize("solver", ["auto", *SOLVERS])
def test_what_cannot_fit_is_declined_before_a_row_is_read(solver):
    def read(rows):
        pytest.fail("the features were read")

    Y = np.zeros((10**6, 2), dtype=np.int8)
    Y[0] = 1, -1
    with pytest.raises(NotApplicable, match=r"1,000,000 images needs about .* GB .* lower n_train"):
        RMSL(solver=solver).fit([View(read, (10**6, 10**6))], Y)


@pytest.mark.slow
def test_a_large_fit_holds_no_square_matrix():
    n = 14_000
    views, Y, truth = clustered(n, (6,), labeled=30, spread=2.0)
    tracemalloc.start()
    model = RMSL(k=5).fit(views, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n / 2
    assert mean_average_precision(truth, model.decision_function(views)) > 0.9
