"""Second-order TaylorBoost with the Laplace loss (Saberian, Masnadi-Shirazi, Vasconcelos, 2011)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Rule
from rmsl_cli.utils.arrays import Array

# A floor on phi'', by which the Newton step is divided.
SMALLEST_WEIGHT = 1e-8
BISECTIONS = 10


def laplace_loss(margins: Array) -> Array:
    """phi(v) = (exp(-|v|) + |v| - v) / 2."""
    return np.exp(-np.abs(margins)) / 2 + np.maximum(-margins, 0.0)


def laplace_derivatives(margins: Array) -> tuple[Array, Array]:
    """phi' and phi''."""
    density = np.exp(-np.abs(margins)) / 2
    return np.where(margins >= 0, -density, density - 1), density


class WeakLearners:
    """Regressions a x_j + b on one feature, chosen for all classes at once."""

    def __init__(self, X: Array) -> None:
        # Standard columns let the search over all features run in single precision.
        self.columns = np.flatnonzero(np.ptp(X, axis=0) > 0)
        varying = X[:, self.columns]
        self._X = X
        self._standard = ((varying - varying.mean(axis=0)) / varying.std(axis=0)).astype(np.float32)
        self._squares = self._standard**2

    def fit(self, weights: Array, pull: Array) -> tuple[Array, Array, Array]:
        """Per class, the j, a and b of the best weighted fit to the targets pull / weights."""
        total = weights.sum(axis=0)
        share = weights / total
        mean_target = pull.sum(axis=0) / total
        if not len(self.columns):
            return np.zeros(len(total), dtype=int), np.zeros(len(total)), mean_target
        centred = pull / total - share * mean_target

        # A feature lowers the weighted squared error by covariance^2 / variance.
        single = share.T.astype(np.float32)
        second_moment = single @ self._squares
        variance = second_moment - (single @ self._standard) ** 2
        covariance = (centred / np.abs(centred).max(axis=0).clip(1e-300)).T.astype(np.float32)
        gain = (covariance @ self._standard) ** 2 / (variance + 1e-5 * second_moment + 1e-20)
        best = self.columns[gain.argmax(axis=1)]

        # The chosen regressions themselves are fitted in double precision.
        x = self._X[:, best]
        mean = np.sum(share * x, axis=0)
        slope = np.sum(centred * (x - mean), axis=0) / np.sum(share * (x - mean) ** 2, axis=0)
        return best, slope, mean_target - slope * mean


@dataclass(eq=False, repr=False)
class TaylorBoost(LinearAnnotator):
    """Second-order boosting with the Laplace loss (`method=taylorboost`).

    A reconstruction of TaylorBoost, of Saberian, Masnadi-Shirazi and Vasconcelos (2011). For each
    class it lowers the sum over the labelled images of

        phi(v) = (exp(-|v|) + |v| - v) / 2,    v = y f(x)

    Each round fits the Newton step with the best regression on a single feature, searches its
    weight, and adds it to f. So f is linear in the features.

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    n_rounds : int, default=100
        The number of boosting rounds.
    max_step : float, default=1.0
        The largest weight of a round. A bound is needed because separable data has no minimum.

    Attributes
    ----------
    coef_ : list of one array of shape (n_columns, n_classes)
        The weights W.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are X W + b.
    objective_ : array of shape (n_rounds,)
        The loss after each round, summed over the images and classes.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The weak learner and both parameters are our choices. The RMSL paper states none, and tunes
    nothing here.
    """

    rules: ClassVar[dict[str, Rule]] = {"n_rounds": COUNT, "max_step": POSITIVE}
    single_view = True

    n_rounds: int = 100
    max_step: float = 1.0

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        X = views[0].subset(known).matrix()
        Y = Y[known]
        learners = WeakLearners(X)
        classes = np.arange(Y.shape[1])
        W, b = np.zeros((X.shape[1], len(classes))), np.zeros(len(classes))
        margins = np.zeros(Y.shape)
        risks = []
        for _ in range(self.n_rounds):
            first, second = laplace_derivatives(margins)
            feature, slope, offset = learners.fit(np.maximum(second, SMALLEST_WEIGHT), -Y * first)
            change = Y * (X[:, feature] * slope + offset)
            step = self._line_search(margins, change)
            W[feature, classes] += step * slope
            b += step * offset
            margins += step * change
            risks.append(laplace_loss(margins).sum())
        self.coef_ = [W]
        self.intercept_ = b
        self.objective_ = np.array(risks)

    def _line_search(self, margins: Array, change: Array) -> Array:
        """Per class, the longest allowed step at whose end the convex risk is still falling."""

        def falling(classes: Array | slice, step: Array | float) -> Array:
            first, _ = laplace_derivatives(margins[:, classes] + step * change[:, classes])
            return np.sum(first * change[:, classes], axis=0) <= 0

        steps = np.where(falling(slice(None), self.max_step), self.max_step, 0.0)
        short = np.flatnonzero(steps == 0)
        for halving in range(1, BISECTIONS + 1):
            trial = steps[short] + self.max_step / 2**halving
            steps[short] = np.where(falling(short, trial), trial, steps[short])
        return steps
