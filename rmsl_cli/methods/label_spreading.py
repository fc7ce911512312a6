"""Label spreading (Zhou, Bousquet, Lal, Weston and Schölkopf, 2004), extended to new images."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.methods.base import Annotator, labeled_rows
from rmsl_cli.numerics.graph import adjacency, warn_unreached
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.top_k import smallest_per_row
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, Number, Rule


@dataclass(eq=False, repr=False)
class LabelSpreading(Annotator):
    """Spread labels by (I - alpha D^-1/2 S D^-1/2)^-1 over the k-nearest-neighbour graph S.

    A training image's score is the share of the labels reaching it that have the class. A new
    image takes the mean over its k nearest training images.
    """

    rules: ClassVar[dict[str, Rule]] = {"alpha": Number(0, 0.9999, above_low=True), "k": COUNT}
    single_view = True

    alpha: float = 0.5
    k: int = 10

    def _fit(self, views: list[View], Y: Array) -> None:
        (self.view_,) = views
        require_square_matrices(4, len(Y))
        known, S = labeled_rows(Y), adjacency(self.view_, self.k)
        warn_unreached([S], known)
        scale = S.sum(axis=1) ** -0.5
        normalised = (S * scale * scale[:, None]).toarray()
        factor = cholesky(-self.alpha * normalised, 1.0)
        spread = cholesky_solve(factor, np.column_stack([Y > 0, known]).astype(float))
        positive, reached = spread[:, :-1], spread[:, -1:]
        # An image that no label reaches gets each class's frequency among the labelled ones.
        prior = np.tile(np.mean(Y[known] > 0, axis=0), (len(Y), 1))
        self.label_scores_ = np.divide(positive, reached, out=prior, where=reached > 0)

    def _scores(self, views: list[View]) -> Array:
        (view,) = views
        nearest = view.memo(
            ("nearest_training_rows", self.view_.key, self.k),
            lambda: smallest_per_row(view.sq_distances(self.view_), self.k),
        )
        return np.asarray(sum(self.label_scores_[column] for column in nearest.T)) / self.k
