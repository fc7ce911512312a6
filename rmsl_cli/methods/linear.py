"""The base of the methods whose scores are linear in the features."""

import numpy as np

from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array


class LinearAnnotator(Annotator):
    """Scores are `intercept_` plus each view times its d x c matrix in `coef_`."""

    coef_: list[Array]
    intercept_: Array

    def _scores(self, views: list[View]) -> Array:
        scores = np.tile(self.intercept_, (len(views[0]), 1))
        for view, W in zip(views, self.coef_, strict=True):
            scores += view.matrix() @ W
        return scores
