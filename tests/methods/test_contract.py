"""What every built-in method must do, with the values of its config."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import rmsl_cli as rmsl
from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.compose.composed_run import compose_run
from rmsl_cli.errors import InputError
from rmsl_cli.methods import base
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.name_scores import ClassVectors
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import Choice
from rmsl_cli.runner.building import python_name
from tests.documented import assert_fitted_attributes_are_documented

pytestmark = [
    pytest.mark.parametrize("name", METHODS),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore::rmsl_cli.errors.DataWarning"),
]


@pytest.fixture(scope="module")
def configs():
    return compose_run(Catalog()).configs[0]


@pytest.fixture
def model(name, monkeypatch):
    if name in ("zero_shot", "lp_plus_plus"):
        monkeypatch.setattr(base, "check_names", made_up_names)
    return rmsl.estimator(name)


def made_up_names(given, views, n_classes):
    """Class vectors that fit `images`."""
    return [ClassVectors(np.arange(v.shape[1]) % 3 == np.c_[:n_classes]) for v in views]


def images(n, seed):
    rng = np.random.default_rng(seed)
    truth = np.eye(3, dtype=int)[np.arange(n) % 3]
    views = [np.abs(np.tile(truth, 2) + 0.3 * rng.normal(size=(n, 6))) / 2 for _ in range(2)]
    return views, truth


@pytest.mark.slow
def test_estimator_contract(name, model):
    views, truth = images(90, 0)
    new, new_truth = images(30, 1)
    labeled = np.arange(90) < 60
    Y = (2 * truth - 1) * labeled[:, None]
    for array in (*views, *new, Y):
        array.setflags(write=False)
    with pytest.raises(NotFittedError):
        model.decision_function(new)
    scores = model.fit(views, Y).decision_function(new)

    assert_fitted_attributes_are_documented(model)
    assert scores.shape == (30, 3)
    if name != "pop":
        assert mean_average_precision(new_truth, scores) > 0.8
    assert (model.predict(new) == np.eye(3)[scores.argmax(axis=1)]).all()
    close = {"rtol": 1e-5, "atol": 1e-6}
    np.testing.assert_allclose(model.decision_function([v[4:5] for v in new]), scores[4:5], **close)
    beside_outlier = model.decision_function([np.vstack([v, 1e12 * v[:1]]) for v in new])
    np.testing.assert_allclose(beside_outlier[:-1], scores, **close)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(model)).decision_function(new), scores, **close
    )
    hidden_are_wrong = np.where(labeled[:, None], truth, 1 - truth)
    masked = clone(model).fit(views, hidden_are_wrong, labeled=labeled)
    np.testing.assert_allclose(masked.decision_function(new), scores, **close)
    with pytest.raises(InputError, match="columns"):
        model.decision_function([view[:, :5] for view in new])
    with pytest.raises(InputError, match="view 2 holds nan at row 0"):
        model.fit([views[0], views[1] * np.nan], Y)


def test_fit_leaves_the_parameters_as_they_were_given(name, model):
    views, truth = images(30, 0)
    Y = 2 * truth - 1
    # Each number in the type that is not its canonical one.
    changed = {
        key: float(value) if isinstance(value, int) else np.float64(value)
        for key, value in model.get_params().items()
        if type(value) in (int, float)
    }
    other = clone(model).set_params(**changed)
    given = other.get_params()
    scores = other.fit(views, Y).decision_function(views)
    assert all(value is given[key] for key, value in other.get_params().items())
    np.testing.assert_allclose(scores, model.fit(views, Y).decision_function(views), atol=1e-6)
    for method in ("transform", "predict_proba"):
        if hasattr(model, method):
            results = (getattr(each, method)(views) for each in (other, model))
            np.testing.assert_allclose(*results, atol=1e-6)


def other_values(method, key):
    """Values of a parameter beside its default: the ends of its grid, or what its rule allows."""
    rule, default = method.rules[key], method.params[key]
    if key in method.grid:
        return method.grid[key][0], method.grid[key][-1]
    if isinstance(rule, Choice):
        return [option for option in rule.options if option != default][:2]
    return [max(1, min(default, 40) // 4)] if isinstance(default, int) else []


@pytest.mark.slow
def test_shared_work_never_leaks_between_labels_or_parameters(name, model, configs):
    views, truth = images(60, 0)
    new, _ = images(9, 1)
    Y = 2 * truth - 1
    method = configs.method(name)
    # Unlabelled images, so that the graph matters.
    Y[39:] = 0
    alone = clone(model).fit(views, Y).decision_function(new)
    prefix = "estimator__" if "estimator" in model.get_params() else ""
    keys = [key for key in method.params if key != "fusion"]
    changes = [{prefix + python_name(k): v} for k in keys for v in other_values(method, k)]
    # Each other fit comes first in a cache of its own, or the default's entries would hide it.
    for change, labels in [({}, np.roll(Y, 1, axis=0)), *((change, Y) for change in changes)]:
        cache = Cache()
        shared, shared_new = ([View.of(matrix, cache) for matrix in part] for part in (views, new))
        clone(model).set_params(**change).fit(shared, labels).decision_function(shared_new)
        after = clone(model).fit(shared, Y).decision_function(shared_new)
        np.testing.assert_allclose(after, alone, atol=1e-6, err_msg=str(change))


@pytest.mark.slow
def test_wide_view_with_constant_and_repeated_columns(name, model):
    rng = np.random.default_rng(0)
    wide = np.hstack([np.ones((20, 20)), np.tile(rng.random((20, 40)), 2)])
    Y = np.zeros((20, 4))
    Y[:9] = 2 * np.eye(4)[np.arange(9) % 3] - 1
    assert np.isfinite(model.fit([wide, wide[:, ::-1]], Y).decision_function([wide, wide])).all()


@pytest.mark.slow
def test_every_parameter_has_a_rule_and_takes_any_spelling_of_its_value(name, model, configs):
    without_rule = [key for key, rule in configs.method(name).rules.items() if rule is None]
    assert not without_rule, "add these parameters to the class's `rules`"
    views, truth = images(30, 0)
    params = model.get_params()
    respelt = {key: float(value) for key, value in params.items() if type(value) is int}
    respelt |= {key: np.str_(value) for key, value in params.items() if type(value) is str}
    other = clone(model).set_params(**respelt)
    first, second = (m.fit(views, 2 * truth - 1).decision_function(views) for m in (model, other))
    np.testing.assert_array_equal(first, second)
