"""Early and late fusion: any single-view method on several views."""

import numpy as np
from sklearn.base import clone

from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.filling import UNKNOWN_LABELS
from rmsl_cli.numerics.view import View, concatenate
from rmsl_cli.utils.arrays import Array


def _fitted(estimator: Annotator, view: View, Y: Array) -> Annotator:
    if estimator.can_leave_out(UNKNOWN_LABELS):
        return clone(estimator).fit([view], Y, known=Y != 0)
    return clone(estimator).fit([view], Y)


class EarlyFusion(Annotator):
    """Extend a method to several views by fitting it once, to their columns side by side.

    In a run this is `method.fusion=early`, which every method for a single view starts with.

    Parameters
    ----------
    estimator : Annotator
        The method to extend. It is cloned, and stays unfitted itself.

    Attributes
    ----------
    estimator_ : Annotator
        The fitted clone.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    A view with larger values counts for more, so bring the views to a common scale first. The row
    of an absent view becomes that view's mean.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> train, test = np.hsplit(X[:300], 2), np.hsplit(X[300:], 2)  # two views of each
    >>> from rmsl_cli import EarlyFusion
    >>> from rmsl_cli.methods.ridge import Ridge
    >>> model = EarlyFusion(Ridge()).fit(train, Y)
    >>> model.estimator_.view_widths_
    [64]
    >>> scores = model.decision_function(test)
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    73% right
    """

    def __init__(self, estimator: Annotator) -> None:
        self.estimator = estimator

    def can_leave_out(self, what: str) -> bool:
        return what == UNKNOWN_LABELS and self.estimator.can_leave_out(what)

    def _fit(self, views: list[View], Y: Array) -> None:
        self.estimator_ = _fitted(self.estimator, concatenate(views), Y)

    def _scores(self, views: list[View]) -> Array:
        return self.estimator_.decision_function([concatenate(views)])


class LateFusion(Annotator):
    """Extend a method to several views by fitting it to each view, and averaging the scores.

    In a run this is `method.fusion=late`.

    Parameters
    ----------
    estimator : Annotator
        The method to extend. It is cloned, and stays unfitted itself.

    Attributes
    ----------
    estimators_ : list of Annotator
        The fitted clone of each view.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> train, test = np.hsplit(X[:300], 2), np.hsplit(X[300:], 2)  # two views of each
    >>> from rmsl_cli import LateFusion
    >>> from rmsl_cli.methods.ridge import Ridge
    >>> model = LateFusion(Ridge()).fit(train, Y)
    >>> [each.view_widths_ for each in model.estimators_]
    [[32], [32]]
    >>> scores = model.decision_function(test)
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    67% right
    """

    def __init__(self, estimator: Annotator) -> None:
        self.estimator = estimator

    def can_leave_out(self, what: str) -> bool:
        return self.estimator.can_leave_out(what)

    def _fit(self, views: list[View], Y: Array) -> None:
        self.estimators_ = [_fitted(self.estimator, view, Y) for view in views]

    def _scores(self, views: list[View]) -> Array:
        pairs = zip(self.estimators_, views, strict=True)
        return np.mean([model.decision_function([view]) for model, view in pairs], axis=0)


FUSIONS: dict[str, type[EarlyFusion | LateFusion]] = {"early": EarlyFusion, "late": LateFusion}
