import numpy as np

from rmsl_cli import Annotator


class Centroid(Annotator):
    """Scores an image by its closeness to the mean labelled image of each class.

    Parameters
    ----------
    shrink : float, default=0.0
        Draws each class's mean toward the mean of all images, with the weight of this many images.
    """

    single_view = True

    def __init__(self, shrink=0.0):
        self.shrink = shrink

    def _fit(self, views, Y):
        X = views[0].matrix()
        has_class = Y > 0
        totals = has_class.T @ X + self.shrink * X.mean(axis=0)
        counts = has_class.sum(axis=0) + self.shrink
        self.centres_ = totals / np.maximum(counts, 1)[:, None]

    def _scores(self, views):
        X = views[0].matrix()
        # Minus the squared distance to each centre, up to a constant for each image.
        closeness = 2 * X @ self.centres_.T - (self.centres_**2).sum(axis=1)
        return closeness - closeness.mean(axis=1, keepdims=True)
