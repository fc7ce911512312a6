"""Scores of the labelled images from fits that did not see their labels, for the link."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rmsl_cli.methods.auto.masked_ridge import Fit
from rmsl_cli.methods.names.prior import NamePrior
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

NAME_FOLDS = 5


class HeldOutScores(NamedTuple):
    """Held-out estimates of each label less its class's rate, for the labelled images.

    `regression` and `names` are the two parts of `scores`. Each is measured from the mean that its
    own held-out fit gives to typical images.
    """

    scores: Array
    regression: Array
    names: Array | float

    def levelled(self, gain: Array | float, level: Array) -> Array:
        """The scores with the final fit's `gain` on the regression, and about its mean `level`.

        All of a class's scores sink when one of its few images is left out. This undoes that.
        """
        return gain * self.regression + self.names + level

    def plus(self, added: Array) -> "HeldOutScores":
        """With a further held-out part, whose mean is 0 and which teaching does not widen."""
        return self._replace(scores=self.scores + added, names=self.names + added)


def folds(n: int, count: int) -> list[Array]:
    """Masks that share n rows at random, the same on every call. None is empty."""
    numbers = np.random.default_rng(0).permutation(n) % count
    return [numbers == fold for fold in range(min(count, n))]


def without_names(fit: Fit) -> HeldOutScores:
    """The regression's leave-one-out scores."""
    return HeldOutScores(fit.held_out, fit.held_out - fit.levels, 0.0)


def with_names(
    names_alone: NamePrior,
    views: Sequence[View],
    labeled: Array,
    typical: Array,
    Y: Array,
    rates: Array,
    regress: Callable[[Array], Fit],
) -> HeldOutScores:
    """The names' prior, which also sets the regression's targets, is fitted without each fold.

    Y has the labels of the `labeled` rows, and `names_alone` has seen none of them.
    """
    of_labeled = [view.subset(labeled) for view in views]
    of_typical = [view.subset(typical) for view in views]
    scores, of_regression, of_names = np.zeros((3, *Y.shape))
    for fold in folds(len(Y), NAME_FOLDS):
        seen = np.where(fold[:, None], 0, Y)
        names = names_alone.doubted(of_labeled, seen).given(of_labeled, seen)
        prior = names(of_labeled)
        fit = regress(np.where(Y != 0, (Y > 0) - prior, 0.0))
        scores[fold] = (fit.held_out + prior - rates)[fold]
        of_regression[fold] = (fit.held_out - fit.levels)[fold]
        of_names[fold] = prior[fold] - names(of_typical).mean(axis=0)
    return HeldOutScores(scores, of_regression, of_names)
