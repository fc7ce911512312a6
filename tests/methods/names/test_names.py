"""Class names as a prior, and the two baselines that read them."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity

import rmsl_cli as rmsl
from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.auto.estimator import AutoRMSL
from rmsl_cli.methods.names import prior
from rmsl_cli.methods.names.baselines import LPPlusPlus
from rmsl_cli.metrics import mean_average_precision
from rmsl_cli.numerics.name_scores import ClassVectors
from rmsl_cli.numerics.view import View


def named(n, seed=0):
    """Images that lie toward their tags' names, on the scale of SigLIP's cosines."""
    names = np.eye(5, 60)
    rng = np.random.default_rng(seed)
    truth = rng.random((n, 5)) < 0.2
    X = 0.06 * truth @ names + 0.02 * rng.normal(size=(n, 60))
    X[:, -1] = 1
    return X, truth, names


def test_the_prior_is_a_logistic_regression_with_shared_and_own_lines():
    X, truth, names = named(80)
    known = np.random.default_rng(1).random(truth.shape) < 0.5
    views = [View.of(X)]
    vectors = [ClassVectors(names)]
    before = prior.NamePrior.fit(vectors, views, np.zeros(truth.shape))
    after = prior.NamePrior.fit(vectors, views, (2.0 * truth - 1) * known)

    (rows, tags) = known.nonzero()
    z = before.matches(views)[known][:, None]
    own = np.eye(5)[tags]
    common = prior.SHARED_SPREAD
    each = prior.OWN_SPREAD
    design = np.hstack(
        [common.slope * z, each.slope * z * own, common.intercept + 0 * z, each.intercept * own]
    )
    start = before.log_odds(views)[rows, tags]
    steps = np.zeros(12)
    for _ in range(30):
        p = expit(start + design @ steps)
        curvature = design.T * (p * (1 - p)) @ design + np.eye(12)
        steps -= np.linalg.solve(curvature, design.T @ (p - truth[known]) + steps)
    np.testing.assert_allclose(after.log_odds(views)[known], start + design @ steps, atol=1e-5)


def test_labels_overrule_a_name_that_says_nothing():
    (X, truth, names), (new, new_truth, _) = named(300), named(500, 1)
    names[4] = np.eye(60)[30]
    model = AutoRMSL().fit([X], truth, np.arange(300) < 150, class_vectors=[names])
    assert model.names_.slopes[4] < 0.7 * model.names_.slopes[:4].min()
    assert mean_average_precision(new_truth[:, 4], model.decision_function([new])[:, 4]) > 0.7


def test_an_image_without_the_named_view_is_scored_by_its_others():
    (X, truth, names) = named(200)
    present = np.ones((200, 2), bool)
    present[::2, 0] = False
    views = [np.where(present[:, :1], X, np.nan), X[:, :5]]
    model = AutoRMSL().fit(views, 2 * truth - 1, present=present, class_vectors=[names, None])
    assert mean_average_precision(truth[::2], model.decision_function(views, present)[::2]) > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("scaling", ["auto", "standard", "hellinger"])
def test_with_no_label_names_score_and_the_others_are_skipped(scaling):
    X, truth, names = named(200)
    is_test = np.arange(200) >= 100
    data = rmsl.from_arrays({"S": X}, truth, split=is_test, class_vectors={"S": names})
    methods = ["rmsl_auto", "zero_shot", "lp_plus_plus", "ridge"]
    results = rmsl.compare(data, methods, labeled_per_class=0, seeds=1, scaling=scaling)
    auto, plain, *others = results.records
    expected = mean_average_precision(truth[is_test], cosine_similarity(X[is_test], names))
    assert plain.measures["map"] == pytest.approx(expected) and auto.measures["map"] > 0.85
    assert [record.status for record in others] == ["skipped", "skipped"]
    assert all("needs labelled images" in record.reason for record in others)


@pytest.mark.parametrize("name", ["zero_shot", "lp_plus_plus"])
def test_a_baseline_declines_a_view_that_it_could_not_use(name):
    X, truth, names = named(20)
    with pytest.raises(NotApplicable, match="class vectors"):
        rmsl.estimator(name).fit([X, X], 2 * truth - 1, class_vectors=[names, None])


@pytest.mark.parametrize("one_class_each", [True, False])
def test_lp_plus_plus_reaches_the_optimum_of_logistic_regression(one_class_each):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    names = rng.normal(size=(3, 3))
    classes = np.arange(90) % 3
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    truth = np.eye(3)[classes] if one_class_each else rng.random((90, 3)) < 0.4
    model = LPPlusPlus(steps=3000, name_weight=250).fit([X], 2 * truth - 1, class_vectors=[names])
    scores = model.decision_function([X])
    outside = LogisticRegression(C=1e9, tol=1e-9)
    if one_class_each:
        ours = softmax(scores, axis=1)
        theirs = outside.fit(X, classes).predict_proba(X)
    else:
        ours = expit(scores[:, 0])
        theirs = outside.fit(X, truth[:, 0]).predict_proba(X)[:, 1]
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "floors"), [("mirflickr", [73, 76, 80.5]), ("corel5k", [62, 68, 73])]
)
def test_on_siglips_features_names_help_and_wrong_ones_do_no_harm(real_data, name, floors):
    with np.load(real_data / f"siglip/{name}.npz") as arrays:
        X, labels, is_test, names = (arrays[k] for k in ("images", "labels", "is_test", "prompted"))

    def maps(vectors, counts):
        data = rmsl.from_arrays({"S": X}, labels, split=is_test, class_vectors=vectors)
        results = rmsl.compare(data, ["rmsl_auto"], labeled_per_class=counts, top_classes=40)
        found = [(r.labeled_per_class, 100 * r.measures["map"]) for r in results.records]
        return np.array([np.mean([value for at, value in found if at == n]) for n in counts])

    assert (maps({"S": names}, [0, 1, 5]) >= floors).all()
    shuffled = np.random.default_rng(0).permutation(names)
    assert abs(maps({"S": shuffled}, [3]) - maps(None, [3])) < 1
