import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from rmsl_cli.methods.constraints import image_links
from rmsl_cli.methods.metric.descent import loss_and_gradient
from rmsl_cli.methods.metric.itml import ITML, itml_objective
from rmsl_cli.methods.metric.ldml import LDML
from rmsl_cli.methods.metric.lmnn import LMNN
from rmsl_cli.methods.metric.mlkr import MLKR
from rmsl_cli.methods.metric.scatter import differences
from rmsl_cli.numerics.view import View
from tests.methods.metric.problems import (
    assert_gradient,
    assert_same_metric,
    blobs,
    coordinates,
    tagged,
)

X, Y, y = blobs(60, 4)
EVERY_ROW = np.arange(len(X))
START = np.random.default_rng(1).normal(size=(4, 4)) / 2


def full_loss(model, A, Z, labels=Y):
    return loss_and_gradient(A, Z, EVERY_ROW, model._loss(Z, View.of(X), labels))


@pytest.mark.parametrize("learner", [LMNN(constraints="shared_tags"), LDML(n_groups=5), MLKR()])
def test_batch_gradients_match_finite_differences(learner):
    Z, labels = tagged(50, 4)
    loss = learner._loss(Z, View.of(Z), labels)
    assert_gradient(lambda A: loss_and_gradient(A, Z, np.arange(40, 0, -3), loss), START)


def test_itml_gradient_matches_finite_differences():
    pairs = differences(EVERY_ROW.reshape(-1, 2), 60)
    must = np.arange(30) < 15
    assert_gradient(lambda A: itml_objective(A, X, pairs, must, np.where(must, 2, 9), 0.7), START)


@pytest.mark.parametrize("gamma", [0.1, 3.0])
def test_itml_reaches_the_optimum_of_metric_learns_projections(metric_learn, gamma):
    model = ITML(gamma=gamma, n_pairs=60, tol=1e-13).fit(X, Y)
    pairs, must = image_links(View.of(X), Y, "topics", 100, 0).sample(60, 0)
    Z = coordinates(model, X)
    reference = metric_learn.ITML(gamma=gamma, tol=1e-8)
    reference.fit(Z[pairs], np.where(must, 1, -1), bounds=np.array(model.bounds_))
    assert_same_metric(model.transform(X), reference.transform(Z), 1e-4)
    assert (np.diff(model.objective_) <= 0).all()


def test_itml_warns_on_every_fit_that_max_iter_ended():
    view = View.of(X)
    for k in (3, 5):
        with pytest.warns(ConvergenceWarning, match="max_iter=1"):
            ITML(gamma=10, max_iter=1, k=k).fit(view, Y)


def test_lmnn_loss_is_the_papers_sum_over_triplets():
    before, after = cdist(X, X), cdist(X @ START, X @ START, "sqeuclidean")
    expected = 0
    for i in EVERY_ROW:
        for j in [j for j in np.argsort(before[i])[1:] if y[j] == y[i]][:3]:
            hinges = np.maximum(1 + after[i, j] - after[i, y != y[i]], 0)
            expected += 0.7 * after[i, j] + 0.3 * hinges.sum()
    assert full_loss(LMNN(mu=0.3), START, X)[0] == pytest.approx(expected)


def test_lmnn_ends_as_low_as_metric_learn(metric_learn):
    model = LMNN(learning_rate=0.1, n_steps=300).fit(X, Y)
    Z = coordinates(model, X)
    reference = metric_learn.LMNN(init="identity", learn_rate=1e-3, max_iter=300).fit(Z, y)
    ours, theirs = (full_loss(model, A, Z)[0] for A in (model.components_, reference.components_.T))
    assert ours == pytest.approx(theirs, rel=0.01)


def test_ldml_ends_at_the_logistic_regression_on_squared_differences():
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(60, 2)) + 2 * np.eye(3, 2)[y]) @ rng.normal(size=(2, 2))
    model = LDML(learning_rate=0.1, n_steps=300).fit(features, Y)
    i, j = np.triu_indices(60, 1)
    gaps = features[i] - features[j]
    same = y[i] == y[j]
    products = np.column_stack([gaps**2, gaps.prod(axis=1)])
    free = LogisticRegression(C=1e9, class_weight="balanced", tol=1e-8).fit(products, same)
    weights = 1 / np.bincount(same)[same.astype(int)]
    best = 2 * log_loss(same, free.predict_proba(products), sample_weight=weights)
    assert model.objective_[-1] == pytest.approx(best, rel=1e-4)
    assert model.objective_[0] > 1.02 * best


def test_mlkr_loss_and_gradient_are_metric_learns_summed_over_tags(metric_learn):
    reference = metric_learn.MLKR()
    reference.n_iter_ = 1
    values, gradients = zip(
        *(reference._loss(START.T.ravel(), X, 1.0 * tag) for tag in (Y > 0).T), strict=True
    )
    value, gradient = full_loss(MLKR(), START, X)
    assert value == pytest.approx(sum(values))
    np.testing.assert_allclose(gradient.T.ravel(), sum(gradients), atol=1e-9)
