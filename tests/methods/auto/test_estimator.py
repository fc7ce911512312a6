"""What rmsl_auto does with weak views, unlabelled images, missing data and large sets."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

import rmsl_cli as rmsl
from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.auto import estimator, link
from rmsl_cli.methods.auto.estimator import AutoRMSL
from rmsl_cli.methods.auto.link import own_log_odds
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics.calibration import Lines
from rmsl_cli.numerics.view import View


def tagged(n, seed, noise=0.6):
    rng = np.random.default_rng(seed)
    truth = rng.random((n, 5)) < [0.5, 0.4, 0.3, 0.2, 0.1]
    return [np.tile(truth, 2) + noise * rng.normal(size=(n, 10)) for _ in range(2)], truth


def test_with_every_part_off_it_is_kernel_ridge():
    ((X, _), truth), ((new, _), _) = tagged(60, 0), tagged(20, 1)
    model = AutoRMSL(link=False).fit(X, 2 * truth - 1)
    gamma = 1 / (2 * X.var(axis=0, ddof=1).sum())
    centre = KernelCenterer().fit(rbf_kernel(X, gamma=gamma))
    K, K_new = (centre.transform(rbf_kernel(rows, X, gamma=gamma)) for rows in (X, new))
    outside = KernelRidge(model.noise_ * K.diagonal().mean(), kernel="precomputed")
    chances = outside.fit(K, truth - truth.mean(axis=0)).predict(K_new) + truth.mean(axis=0)
    expected = own_log_odds(chances - model.rates_, model.rates_)
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-4)


def test_views_of_noise_get_little_weight_and_cost_little():
    rng = np.random.default_rng(2)
    ((X, _), truth) = tagged(600, 0)
    views = [X, *rng.normal(size=(3, 600, 4))]

    def fitted(views, **parts):
        model = AutoRMSL(**parts).fit([v[:150] for v in views], 2 * truth[:150] - 1)
        scores = model.decision_function([v[150:] for v in views])
        return model, mean_average_precision(truth[150:], scores)

    (model, weighed) = fitted(views)
    (_, alone) = fitted([X])
    (_, equal) = fitted(views, weigh=False)
    assert model.view_weights_[0] > 0.65 and model.view_weights_.sum() == pytest.approx(1)
    assert weighed > alone - 0.015 and weighed > equal + 0.015


@pytest.mark.slow
def test_on_digits_the_graph_helps_and_sharpening_helps_further():
    X, classes = load_digits(return_X_y=True)
    truth = np.eye(10)[classes]
    labeled = np.arange(900) < 30

    def score(**parts):
        model = AutoRMSL(**parts).fit(X[:900], truth[:900], labeled)
        return mean_average_precision(truth[900:], model.decision_function(X[900:]))

    assert score() - 0.005 > score(sharpen=False) > score(graph=False, sharpen=False) + 0.01


@pytest.mark.slow
def test_trust_is_higher_where_classes_follow_the_graph():
    rng = np.random.default_rng(0)
    cluster = np.arange(900) % 30
    X = 1.2 * rng.normal(size=(30, 3))[cluster] + 0.1 * rng.normal(size=(900, 3))
    blob = rng.normal(size=(900, 20))
    along, across = (
        AutoRMSL().fit(view, np.eye(2)[classes], np.arange(900) < 240).trust_
        for view, classes in [(X, cluster % 2), (blob, (blob[:, 0] > 0).astype(int))]
    )
    assert along > estimator.PRIOR_TRUST > across


@pytest.mark.slow
@pytest.mark.parametrize("one_class_each", [False, True])
def test_probabilities_hold_with_half_of_everything_missing(one_class_each):
    rng = np.random.default_rng(3)
    (views, truth) = tagged(2600, 0, noise=0.8)
    if one_class_each:
        truth = np.eye(5, dtype=bool)[rng.choice(5, 2600, p=[0.4, 0.3, 0.1, 0.1, 0.1])]
        views = [np.tile(truth, 2) + 0.8 * rng.normal(size=(2600, 10)) for _ in range(2)]
    present, known = rng.random((2600, 2)) < 0.6, rng.random((600, 5)) < 0.5
    model = AutoRMSL().fit(
        [v[:600] for v in views], truth[:600], present=present[:600], known=known
    )
    chances = model.predict_proba([v[600:] for v in views], present[600:])
    for low, high in [(0, 0.2), (0.2, 0.5), (0.5, 1)]:
        among = (low < chances) & (chances <= high)
        assert truth[600:][among].mean() == pytest.approx(chances[among].mean(), abs=0.06)


@pytest.mark.parametrize("n_labeled", [30, 200])
def test_calibration_keeps_each_tags_ranking_and_with_many_labels_each_images(
    n_labeled, monkeypatch
):
    monkeypatch.setattr(link, "ONE_LINE_IMAGES", 200)
    (views, truth), (new, _) = tagged(300, 0), tagged(100, 1)
    model = AutoRMSL().fit(views, truth, np.arange(300) < n_labeled)
    calibrated = model.decision_function(new)
    model.link_ = replace(model.link_, lines=Lines(1.0, 0.0))
    plain = model.decision_function(new)
    assert np.array_equal(calibrated.argsort(axis=0), plain.argsort(axis=0))
    assert np.array_equal(calibrated.argsort(axis=1), plain.argsort(axis=1)) == (n_labeled == 200)


@pytest.mark.slow
def test_few_centres_in_single_precision_give_nearly_the_same(monkeypatch):
    views, truth = tagged(900, 0)
    fit = [v[:600] for v in views], truth[:600], np.arange(600) < 300

    def score():
        scores = AutoRMSL().fit(*fit).decision_function([v[600:] for v in views])
        return mean_average_precision(truth[600:], scores)

    exact = score()
    small = {"LABELED_CENTRES": 150, "CENTRES": 200, "GRAPH_CENTRES": 50, "MAX_DOUBLE_VALUES": 0}
    for name, value in small.items():
        monkeypatch.setattr(estimator, name, value)
    assert score() == pytest.approx(exact, abs=0.015)


@pytest.mark.slow
def test_a_large_fit_holds_no_square_matrix(monkeypatch):
    monkeypatch.setattr(estimator, "CENTRES", 100)
    n = 20_000
    (views, truth) = tagged(20_000, 0)
    tracemalloc.start()
    AutoRMSL().fit(views[0][:, :5], truth, np.arange(n) < 40)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n / 2


def test_what_cannot_fit_is_declined_before_a_row_is_read():
    Y = np.zeros((10**6, 2), dtype=np.int8)
    Y[0] = 1, -1
    with pytest.raises(NotApplicable, match=r"1,000,000 images needs about .* lower n_train"):
        AutoRMSL().fit([View(lambda rows: pytest.fail("rows were read"), (10**6, 10**6))], Y)


@pytest.mark.slow
def test_a_run_reports_the_weights_and_they_are_read_back(tmp_path):
    (X, _), truth = tagged(200, 0)
    data = rmsl.from_arrays({"good": X, "bad": np.random.default_rng(5).random((200, 4))}, truth)
    results = rmsl.compare(data, ["rmsl_auto", "ridge"], seeds=2, out=tmp_path)
    ours = results.frame.query("method == 'rmsl_auto'")
    assert (ours["learned_weight_good"] > ours["learned_weight_bad"]).all()
    assert f"weight good {ours['learned_weight_good'].mean():.2f}" in " ".join(str(results).split())
    again = rmsl.load_results(tmp_path / "results.csv").records
    assert [r.learned for r in again] == [r.learned for r in results.records]
    assert [r.measures for r in again] == [r.measures for r in results.records]
