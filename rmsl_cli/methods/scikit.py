"""Any scikit-learn classifier or regressor as a method."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.utils import get_tags

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError
from rmsl_cli.methods.base import Annotator, labeled_rows
from rmsl_cli.numerics.view import View

_SEMI_SUPERVISED = (LabelPropagation, LabelSpreading, SelfTrainingClassifier)
# Beyond any learnt score.
_CERTAIN = 1e9


def check_predictor(estimator: Any, where: str) -> None:
    """Refuse what can give no scores."""
    is_estimator = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not is_estimator or not (is_classifier(estimator) or is_regressor(estimator)):
        raise InputError(
            f"{where}: {estimator!r} is not a method. Give a built-in method's name, or an "
            "instance of an rmsl estimator or of a scikit-learn classifier or regressor."
        )


class ScikitLearn(Annotator):
    """One copy of `estimator` for each class, against the rest, on the labelled images.

    A classifier learns 0 and 1, a regressor -1 and 1. One that takes only a whole label matrix,
    such as a classifier chain, is fitted once. A semi-supervised one sees every image.
    """

    single_view = True

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def _fit(self, views: list[View], Y: Array) -> None:
        check_predictor(self.estimator, "estimator")
        last = self.estimator
        while isinstance(last, Pipeline):
            last = last[-1]
        known = labeled_rows(Y)
        used = np.ones_like(known) if isinstance(last, _SEMI_SUPERVISED) else known
        X = views[0].subset(used).matrix()
        targets = Y[used].astype(float)
        if is_classifier(self.estimator):
            targets = np.where(known[used, None], targets > 0, -1)
        # A class that all labelled images have, or none, leaves a classifier nothing to learn.
        self.constant_ = Y[known].max(axis=0).astype(float)
        self.varying_ = np.flatnonzero(Y[known].min(axis=0) < self.constant_)
        targets = targets[:, self.varying_]
        parts = targets.T if _takes_one_class(self.estimator) else [targets]
        self.estimators_ = [clone(self.estimator).fit(X, part) for part in parts]

    def _scores(self, views: list[View]) -> Array:
        X = views[0].matrix()
        learnt = np.column_stack([_scores_of(fitted, X) for fitted in self.estimators_])
        scores = np.tile(self.constant_ * _CERTAIN, (len(X), 1))
        scores[:, self.varying_] = learnt
        return scores


def _takes_one_class(estimator: Any) -> bool:
    """Pipelines and parameter searches take the targets that the estimator inside them takes."""
    if isinstance(estimator, Pipeline):
        return _takes_one_class(estimator[-1])
    if type(estimator).__name__.endswith("SearchCV"):
        return _takes_one_class(estimator.estimator)
    return get_tags(estimator).target_tags.single_output


def _scores_of(fitted: Any, X: Array) -> Array:
    if hasattr(fitted, "decision_function"):
        return fitted.decision_function(X)
    if not hasattr(fitted, "predict_proba"):
        return fitted.predict(X)
    chances = fitted.predict_proba(X)
    if isinstance(chances, list):
        return np.column_stack([of_class[:, 1] for of_class in chances])
    return chances if isinstance(fitted.classes_, list) else chances[:, 1]
