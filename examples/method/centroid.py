import numpy as np

from rmsl_cli import Annotator


class Centroid(Annotator):
    """Scores an image by its closeness to the mean labelled image of each class."""

    single_view = True

    def __init__(self, shrink=0.0):
        self.shrink = shrink

    def _fit(self, views, Y):
        X, has_class = views[0].matrix(), Y > 0
        total = has_class.T @ X + self.shrink * X.mean(axis=0)
        self.centres_ = total / np.maximum(has_class.sum(axis=0) + self.shrink, 1)[:, None]

    def _scores(self, views):
        closeness = 2 * views[0].matrix() @ self.centres_.T - (self.centres_**2).sum(axis=1)
        return closeness - closeness.mean(axis=1, keepdims=True)
