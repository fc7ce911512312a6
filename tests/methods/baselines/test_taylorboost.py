import numpy as np
from scipy import optimize, special, stats

from rmsl_cli.methods.baselines.taylorboost import (
    TaylorBoost,
    WeakLearners,
    laplace_derivatives,
    laplace_loss,
)
from tests.methods.baselines.problems import never_rises, problem


def best_single_feature_fit(X, targets, weights):
    fits = [np.polyval(np.polyfit(x, targets, 1, w=np.sqrt(weights)), x) for x in X.T]
    return min(fits, key=lambda fit: weights @ (fit - targets) ** 2)


def test_the_loss_comes_from_the_laplace_distribution():
    v = np.linspace(-6, 6, 49)
    first, second = laplace_derivatives(v)
    np.testing.assert_allclose(first + 1, stats.laplace.cdf(v))
    np.testing.assert_allclose(second, stats.laplace.pdf(v))
    slope = (laplace_loss(v + 1e-6) - laplace_loss(v - 1e-6)) / 2e-6
    np.testing.assert_allclose(slope, first, atol=1e-6)


def test_the_weak_learners_with_the_logistic_loss_give_logitboost():
    (X,), Y = problem(labeled=60)
    learners = WeakLearners(X)
    ours = np.zeros(Y.shape)
    logitboost = np.zeros(Y.shape)
    for _ in range(4):
        wrong = special.expit(-Y * ours)
        feature, slope, offset = learners.fit(wrong * (1 - wrong), Y * wrong)
        ours += X[:, feature] * slope + offset
        for y, f in zip(Y.T, logitboost.T, strict=True):
            p = special.expit(f)
            f += best_single_feature_fit(X, ((y > 0) - p) / (p * (1 - p)), p * (1 - p))
    np.testing.assert_allclose(ours, logitboost, atol=1e-8)


def test_taylorboost_follows_its_rounds_written_out():
    (X,), Y = problem(labeled=60)
    scores = TaylorBoost(n_rounds=3, max_step=2).fit(X, Y).decision_function(X)
    for y, column in zip(Y.T, scores.T, strict=True):
        f = np.zeros(len(y))
        for _ in range(3):
            weights = stats.laplace.pdf(y * f)
            g = best_single_feature_fit(X, y * stats.laplace.sf(y * f) / weights, weights)
            search = optimize.minimize_scalar(
                lambda step, y=y, f=f, g=g: laplace_loss(y * (f + step * g)).sum(), bounds=(0, 2)
            )
            f = f + search.x * g
        np.testing.assert_allclose(column, f, atol=0.03)


def test_the_risk_falls_even_with_long_steps_on_separable_data():
    risk = TaylorBoost(n_rounds=200, max_step=10).fit(*problem(widths=(40,))).objective_
    assert never_rises(risk)
    assert risk[-1] < 1e-3 * risk[0]
