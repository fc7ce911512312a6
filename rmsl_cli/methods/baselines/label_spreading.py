"""Label spreading (Zhou, Bousquet, Lal, Weston and Schölkopf, 2004), extended to new images."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.graph import adjacency, warn_unreached
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.top_k import smallest_per_row
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, Number, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class LabelSpreading(Annotator):
    """Label spreading, extended to new images (`method=label_spreading`).

    The method of Zhou, Bousquet, Lal, Weston and Schölkopf (2004), solved exactly. With S the
    symmetric 0/1 graph of `k` nearest neighbours and D its degrees, the labels are multiplied by

        (I - alpha D^-1/2 S D^-1/2)^-1

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    alpha : float, default=0.5
        The share that an image takes from its neighbours, above 0 and at most 0.9999.
    k : int, default=10
        The number of neighbours, both in the graph and for a new image.

    Attributes
    ----------
    label_scores_ : array of shape (n_images, n_classes)
        The training images' scores, from 0 to 1.
    view_ : View
        The training images' features.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    A training image's score is the share of the labels reaching it that have the class, which also
    suits several labels for each image. An image that no label reaches gets each class's rate.

    A new image takes the mean over its `k` nearest training images, so it never joins the graph.
    The fit holds n x n matrices.
    """

    rules: ClassVar[dict[str, Rule]] = {"alpha": Number(0, 0.9999, above_low=True), "k": COUNT}
    single_view = True

    alpha: float = 0.5
    k: int = 10

    def _fit(self, views: list[View], Y: Array) -> None:
        (self.view_,) = views
        require_square_matrices(4, len(Y))
        known = labeled_rows(Y)
        S = adjacency(self.view_, self.k)
        warn_unreached([S], known)
        scale = S.sum(axis=1) ** -0.5
        normalised = (S * scale * scale[:, None]).toarray()
        factor = cholesky(-self.alpha * normalised, 1.0)
        # The last column spreads a 1 from every labelled image, whatever its classes.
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
