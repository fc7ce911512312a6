"""ML-kNN: Bayes's rule on the votes of an image's neighbours."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.annotators.distances import DISTANCE, BaseDistances
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.filling import UNKNOWN_LABELS, with_some_negatives
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.neighbours import Neighbours
from rmsl_cli.numerics.view import View
from rmsl_cli.numerics.vote import tag_matrix, vote
from rmsl_cli.rules import COUNT, POSITIVE, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class MLKNN(Annotator):
    """The multi-label k-nearest-neighbour classifier (`method=ml_knn`).

    A reconstruction of ML-kNN (Zhang and Zhou, Pattern Recognition 2007). An image's votes for a
    class are the number of its `k` nearest labelled images that have it. Training counts how often
    each number of votes occurs among the images with the class, and among those without. The score
    is the log-odds that Bayes's rule then gives:

        log P(present) P(votes | present) - log P(absent) P(votes | absent)

    Parameters
    ----------
    k : int, default=10
        The number of neighbours. With too few labelled images, all the others are taken.
    smoothing : float, default=1.0
        What is added to every count. 1 is Laplace's smoothing, as in the paper.
    distance : str, default="l2"
        As for `trel`.

    Attributes
    ----------
    log_odds_ : array of shape (k + 1, n_classes)
        Each class's score for each number of votes.
    distances_ : BaseDistances
        The labelled images, with each view's kind of distance and its scale.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    A class has at most k + 1 different scores, so many images tie in its ranking.

    An image whose label is unknown gives no vote, and is in neither count. If no image is known to
    lack a class, that class's unknown labels count as absent.
    """

    rules: ClassVar[dict[str, Rule]] = {"k": COUNT, "smoothing": POSITIVE, "distance": DISTANCE}
    handles = (UNKNOWN_LABELS,)
    gives_log_odds = True

    k: int = 10
    smoothing: float = 1.0
    distance: str = "l2"

    def _fit(self, views: list[View], Y: Array) -> None:
        labeled = labeled_rows(Y)
        Y = with_some_negatives(Y[labeled])
        if len(Y) < 2:
            raise NotApplicable("it needs at least two labelled images")
        k = min(self.k, len(Y) - 1)
        training = [view.subset(labeled) for view in views]
        self.tags_ = tag_matrix(Y)
        self.distances_ = BaseDistances.fit(training, self.distance)
        votes = self._votes(self.distances_.neighbours(training, k, own=np.arange(len(Y))))
        self.log_odds_ = self._log_joint(votes, Y > 0, k) - self._log_joint(votes, Y < 0, k)

    def _log_joint(self, votes: Array, chosen: Array, k: int) -> Array:
        """log P(chosen) P(votes | chosen), less a term that does not depend on the choice."""
        counts = np.zeros((k + 1, votes.shape[1]))
        np.add.at(counts, (votes[chosen], np.nonzero(chosen)[1]), 1)
        smoothed = counts + self.smoothing
        return np.log((counts.sum(axis=0) + self.smoothing) * smoothed / smoothed.sum(axis=0))

    def _votes(self, neighbours: Neighbours) -> Array:
        return vote(neighbours, self.tags_).astype(np.intp)

    def _scores(self, views: list[View]) -> Array:
        votes = self._votes(self.distances_.neighbours(views, len(self.log_odds_) - 1))
        return np.take_along_axis(self.log_odds_, votes, axis=0)
