"""Any scikit-learn classifier or regressor as a method."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.utils import get_tags

from rmsl_cli.errors import InputError
from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

_SEMI_SUPERVISED = (LabelPropagation, LabelSpreading, SelfTrainingClassifier)
# The score of a class that all labelled images have. It lies beyond any learnt score.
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
    """A scikit-learn classifier or regressor as a method, with one copy for each class.

    Each copy learns its class against the rest, from the labelled images. `compare`, and a config
    with `_target_`, wrap a scikit-learn estimator in this class.

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    estimator : scikit-learn classifier or regressor
        It may be a pipeline or a parameter search. It is cloned, and stays unfitted itself.

    Attributes
    ----------
    estimators_ : list
        The fitted clones: one for each class in `varying_`, or one for all of them.
    varying_ : array of int
        The classes that some labelled images have and others lack.
    constant_ : array of shape (n_classes,)
        For any other class, 1 if all labelled images have it and -1 if none does. Its score is 1e9
        times this.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    A classifier learns the targets 0 and 1, and a regressor -1 and 1. The scores are the
    estimator's `decision_function`, else its `predict_proba`, else its `predict`.

    An estimator that takes only a whole label matrix, such as `ClassifierChain`, is fitted once.
    scikit-learn's `LabelPropagation`, `LabelSpreading` and `SelfTrainingClassifier` also get the
    unlabelled images. A fit cannot be saved as a `Model`, since a model's file holds no code.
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
            # scikit-learn marks an unlabelled image with -1.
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
    # Several outputs give a list of n x 2 arrays, or one n x c array. One output gives n x 2.
    if isinstance(chances, list):
        return np.column_stack([of_class[:, 1] for of_class in chances])
    return chances if isinstance(fitted.classes_, list) else chances[:, 1]
