"""The weights of linear models, so that many can be scored in one matrix product."""

from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.fusion import EarlyFusion, LateFusion
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.methods.rmsl.estimator import RMSL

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
    if scoring is EarlyFusion._scores and (joined := linear_weights(model.estimator_)):
        return np.split(joined[0][0], np.cumsum(model.view_widths_)[:-1]), joined[1]
    if scoring is LateFusion._scores:
        parts = [part for each in model.estimators_ if (part := linear_weights(each))]
        if len(parts) == len(model.estimators_):
            return _mean([W for (W,), _ in parts], [b for _, b in parts])
    return None


def _mean(coefficients: list[Array], intercepts: list[Array]) -> Weights:
    return [W / len(coefficients) for W in coefficients], np.mean(intercepts, axis=0)
