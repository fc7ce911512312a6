"""Tag relevance by neighbour voting (Li, Snoek and Worring, TMM 2009)."""

from dataclasses import dataclass
from typing import ClassVar

from rmsl_cli.methods.annotators.distances import DISTANCE, BaseDistances
from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.view import View
from rmsl_cli.numerics.vote import tag_matrix, vote
from rmsl_cli.rules import Number, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class TagRelevance(Annotator):
    """Tag relevance by neighbour voting (`method=trel`).

    A reconstruction of the method of Li, Snoek and Worring (TMM 2009). A tag's score is its votes
    among the `k` nearest labelled images, less the votes that `k` random ones would give:

        votes - k (the tag's share of the labelled images)

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the square root of the number of labelled
        images.
    distance : str, default="auto"
        "l2", "l1" or "chi2" for all views, or one for each, as in "chi2+l1". "auto" takes "chi2"
        for a view whose rows are histograms that sum to 1, and else "l2". Each view's distance is
        divided by its mean over labelled images, and neighbours are found by the mean over the
        views.

    Attributes
    ----------
    k_ : int
        The number of neighbours that is used.
    distances_ : BaseDistances
        The labelled images, with each view's kind of distance and its scale.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "k": Number(1, whole=True, also=("auto",)),
        "distance": DISTANCE,
    }

    k: int | str = "auto"
    distance: str = "auto"

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        self.tags_ = tag_matrix(Y)
        self.k_ = round(known.sum() ** 0.5) if self.k == "auto" else int(self.k)
        self.distances_ = BaseDistances.fit([view.subset(known) for view in views], self.distance)

    def _scores(self, views: list[View]) -> Array:
        found = self.distances_.neighbours(views, self.k_)
        prior = self.tags_.sum(axis=0) / self.tags_.shape[0]
        return vote(found, self.tags_) - found.index.shape[1] * prior
