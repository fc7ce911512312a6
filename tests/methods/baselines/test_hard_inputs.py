"""Every baseline on real data, and on the inputs that break numerical code."""

import numpy as np
import pytest

from rmsl_cli.data.digits import digits_dataset
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.evaluation.precision_recall import mean_average_precision
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.methods.fusion import EarlyFusion
from rmsl_cli.methods.registry import method_class
from rmsl_cli.numerics.scaling import fit_scaler
from rmsl_cli.numerics.view import View
from tests.methods.baselines.problems import problem

ON_A_GRAPH = ["sfss", "fme", "label_spreading", "rmsl_kernel"]
OTHERS = ["cca_ls", "cca_svm", "mvssdr_ls", "taylorboost", "ridge", "kernel_ridge", "rmsl_auto"]
NAMES = ON_A_GRAPH + OTHERS


def build(name, k=3):
    model = method_class(name)()
    if k and name in ON_A_GRAPH:
        model.set_params(k=k)
    return EarlyFusion(model) if model.single_view else model


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_far_above_chance_on_digits(name):
    digits = digits_dataset()
    split = make_split(digits, Protocol(n_train=300))
    matrices = [digits.views["Pixels"], digits.views["Gradients"]]
    views = [fit_scaler(View.of(X[split.train]), "auto")(X) for X in matrices]
    model = build(name, k=None).fit([X[split.train] for X in views], split.train_labels)
    scores = model.decision_function([X[split.test] for X in views])
    assert mean_average_precision(split.test_labels, scores) > 0.7  # chance is 0.1


def identical_rows(views, Y):
    for X in views:
        X[7:12] = X[7]


def huge_features(views, Y):
    for X in views:
        X *= 1e6


def far_outlier(views, Y):
    for X in views:
        X[0] = 1e8


def constant_and_repeated_columns(views, Y):
    for X in views:
        X[:, :2], X[:, 2:4] = 0.1, X[:, 4:5]


def one_constant_view(views, Y):
    views[0][:] = 0.1


def only_constant_views(views, Y):
    for X in views:
        X[:] = 0.1


def class_without_positives(views, Y):
    Y[:10, 0] = -1


def one_labeled_image(views, Y):
    Y[1:] = 0


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::rmsl_cli.errors.DataWarning")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("widths", [(100, 100), (5, 5)])
@pytest.mark.parametrize(
    "spoil",
    [
        identical_rows,
        huge_features,
        far_outlier,
        constant_and_repeated_columns,
        one_constant_view,
        only_constant_views,
        class_without_positives,
        one_labeled_image,
    ],
)
def test_scores_stay_finite(name, widths, spoil):
    views, Y = problem(n=20, widths=widths, labeled=10)
    spoil(views, Y)
    scores = build(name).fit(views, Y).decision_function(views)
    assert scores.shape == Y.shape
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("name", ON_A_GRAPH)
def test_images_that_reach_no_label_are_counted(name):
    (X,), Y = problem(n=20, labeled=6)
    X[10:] += 1000
    with pytest.warns(DataWarning, match=r"\b10 .*images reach no label"):
        model = build(name).fit(X, Y)
    assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize("name", ON_A_GRAPH)
def test_more_neighbours_than_images_is_refused(name):
    with pytest.raises(InputError, match=r"k=15 .* 10 training images"):
        build(name, k=15).fit(*problem(n=10, labeled=6))


@pytest.mark.parametrize("name", ["sfss", "fme"])
def test_a_negative_weight_is_refused(name):
    with pytest.raises(InputError, match=r"gamma=-1 .* > 0"):
        method_class(name)(gamma=-1).fit(*problem())
