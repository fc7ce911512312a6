"""What holds for every metric learner."""

import numpy as np
import pytest

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.constraints import CONSTRAINTS
from rmsl_cli.methods.metric import base
from rmsl_cli.methods.registry import method_class
from rmsl_cli.numerics.view import View
from tests.methods.metric.problems import NAMES, blobs, tagged

RNG = np.random.default_rng(0)
ODD_PROBLEMS = {
    "one image": (RNG.normal(size=(1, 5)), [[1, -1]]),
    "one image a class": (RNG.normal(size=(10, 30)), 2 * np.eye(10) - 1),
    "one class": (RNG.normal(size=(10, 3)), np.tile([1, -1], (10, 1))),
    "no tag": (RNG.normal(size=(10, 3)), -np.ones((10, 2))),
    "equal images": (np.ones((12, 4)), tagged(12)[1]),
    "repeated images": (np.tile(RNG.normal(size=(3, 4)), (4, 1)), tagged(12)[1]),
    "one huge feature": (1e6 * RNG.normal(size=(12, 1)), tagged(12)[1]),
}


def quick(name, **settings):
    model = method_class(name)(**settings)
    short = {"n_steps": 5, "n_rounds": 3}
    return model.set_params(**{key: short[key] for key in short if key in model.rules})


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("problem", ODD_PROBLEMS)
@pytest.mark.parametrize("name", NAMES)
def test_odd_problems_give_finite_scores(name, problem):
    X, Y = ODD_PROBLEMS[problem]
    model = quick(name).fit(X, Y)
    assert np.isfinite(model.decision_function(X + 1)).all()
    assert np.isfinite(getattr(model, "reference_", 0)).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(NAMES) - {"euclid", "kpca"}))
def test_learning_finds_classes_that_euclid_misses(name):
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = rng.normal(size=(600, 12)) * np.r_[0.25, np.full(11, 1.5)] + np.eye(12)[0] * y[:, None]
    Y = 2 * np.eye(2)[y] - 1
    settings = {"reg": 0.01} if "reg" in method_class(name).rules else {}
    learned, plain = (
        np.mean(model.fit(X[:300], Y[:300]).decision_function(X[300:]).argmax(axis=1) == y[300:])
        for model in (method_class(name)(**settings), method_class("euclid")())
    )
    assert learned > plain + 0.1


@pytest.mark.parametrize("way", CONSTRAINTS)
@pytest.mark.parametrize("name", [n for n in NAMES if "constraints" in method_class(n).rules])
def test_each_way_of_making_constraints_runs_or_is_declined(name, way):
    X, Y = tagged(30)
    model = quick(name, constraints=way, k=3)
    if way == "shared_tags" and name in ("rca", "dca", "lfda", "prca", "gda", "kdca", "klfda"):
        with pytest.raises(NotApplicable, match="needs groups"):
            model.fit(X, Y)
    else:
        assert np.ptp(model.fit(X, Y).decision_function(X), axis=0).max() > 0


def test_a_grid_over_k_learns_once_and_other_changes_learn_again():
    X, Y = tagged()
    view = View.of(X)
    first = quick("lmnn", k=3).fit(view, Y).components_
    assert quick("lmnn", k=9).fit(view, Y).components_ is first
    assert not np.allclose(quick("lmnn", k=3, mu=0.1).fit(view, Y).components_, first)
    assert not np.allclose(quick("lmnn", k=3).fit(view, Y[::-1]).components_, first)


def test_unlabelled_images_are_ignored():
    X, Y, _ = blobs()
    partly = quick("dca").fit(X, Y * (np.arange(90) >= 40)[:, None])
    alone = quick("dca").fit(X[40:], Y[40:])
    np.testing.assert_array_equal(partly.decision_function(X), alone.decision_function(X))


def test_a_sample_teaches_and_every_image_votes(monkeypatch):
    monkeypatch.setattr(base, "EMBEDDED_AT_ONCE", 10)
    X, Y, _ = blobs()
    scores = quick("rca", max_images=30, k=1).fit(X, Y).decision_function(X)
    np.testing.assert_array_equal(scores, Y > 0)


@pytest.mark.parametrize(("per_class", "k"), [(1, 1), (8, 1), (9, 3), (30, 5)])
def test_automatic_k_follows_the_commonest_tag(per_class, k):
    Y = np.tile([[1, -1], [-1, 1]], (per_class, 1))
    assert quick("euclid").fit(RNG.normal(size=Y.shape), Y).k_ == k


def test_a_fit_too_large_for_memory_is_declined_before_any_row_is_read():
    def read(rows):
        raise AssertionError("rows were read")

    with pytest.raises(NotApplicable, match="GB"):
        quick("rca").fit(View(read, (1000, 10**10)), blobs(1000)[1])
