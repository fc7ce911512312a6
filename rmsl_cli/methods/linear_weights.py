"""The weights of linear models, so that many can be scored in one matrix product."""

from typing import Any

import numpy as np

from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.fusion import EarlyFusion, LateFusion
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.methods.rmsl.estimator import RMSL
from rmsl_cli.utils.arrays import Array

Weights = tuple[list[Array], Array]


def linear_weights(model: Any) -> Weights | None:
    """Each view's W, and b, if the model's scores are the sum of X W over the views, plus b."""
    # A subclass that scores in a way of its own is not linear, whatever it inherits.
    if type(model).decision_function is not Annotator.decision_function:
        return None
    scoring = type(model)._scores
    if scoring is LinearAnnotator._scores:
        return list(model.coef_), model.intercept_
    if scoring is RMSL._scores:
        return _mean(model.coef_, model.intercept_)
    if scoring is EarlyFusion._scores:
        return _early_fusion_weights(model)
    if scoring is LateFusion._scores:
        return _late_fusion_weights(model)
    return None


def _early_fusion_weights(model: EarlyFusion) -> Weights | None:
    joined = linear_weights(model.estimator_)
    if joined is None:
        return None
    (W,), intercept = joined
    return np.split(W, np.cumsum(model.view_widths_)[:-1]), intercept


def _late_fusion_weights(model: LateFusion) -> Weights | None:
    coefficients, intercepts = [], []
    for estimator in model.estimators_:
        of_view = linear_weights(estimator)
        if of_view is None:
            return None
        (W,), intercept = of_view
        coefficients.append(W)
        intercepts.append(intercept)
    return _mean(coefficients, intercepts)


def _mean(coefficients: list[Array], intercepts: list[Array]) -> Weights:
    return [W / len(coefficients) for W in coefficients], np.mean(intercepts, axis=0)
