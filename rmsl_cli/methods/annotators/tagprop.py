"""TagProp (Guillaumin, Mensink, Verbeek and Schmid, ICCV 2009): a vote with learned weights."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.annotators.distances import DISTANCE, BaseDistances
from rmsl_cli.methods.annotators.tagprop_likelihood import Likelihood, Sigmoids, distance_weights
from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.view import View
from rmsl_cli.numerics.vote import tag_matrix, vote
from rmsl_cli.rules import COUNT, POSITIVE, Choice, Rule
from rmsl_cli.utils.arrays import Array

# The likelihood is summed over this many labelled images at most; all serve as neighbours.
MAX_FITTED_IMAGES = 20_000
# The views' distance weights start equal, with this sum.
_FIRST_WEIGHT = 20


@dataclass(eq=False, repr=False)
class TagProp(Annotator):
    """A neighbours' vote with learned weights (`method=tagprop_d`, `tagprop_r` or `tagprop_sigma`).

    A reconstruction of TagProp, of Guillaumin, Mensink, Verbeek and Schmid (ICCV 2009). The
    probability of a tag is the weighted share of the `k` nearest labelled images that have it. The
    weights maximise the likelihood of each labelled image's tags, as predicted from the other
    images. In that likelihood, present and absent tags have the same total weight.

    Parameters
    ----------
    variant : {"distance", "rank", "sigma"}, default="distance"
        "rank" learns a weight for each neighbour's rank (TP-R). "distance" weighs neighbours by the
        softmax of minus their distance, and learns a factor for each view's distance (TP-D).
        "sigma" passes that vote through a learned logistic curve for each tag, which lifts rare
        tags.
    k : int, default=200
        The number of neighbours that vote.
    distance : str, default="auto"
        "l2", "l1" or "chi2" for all views, or one for each, as in "chi2+l1". "auto" takes "chi2"
        for a view whose rows are histograms that sum to 1, and else "l2". Each view's distance is
        divided by its mean over labelled images, and neighbours are found by the mean over the
        views.
    max_iter : int, default=200
        The most rounds of "rank" and "sigma". A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-4
        The fit stops when a round lowers the loss by no more than this.

    Attributes
    ----------
    theta_ : array of shape (k_,) or (n_views,)
        The learned weight of each rank, or factor of each view.
    sigmoids_ : Sigmoids or None
        Each tag's logistic curve, for "sigma".
    objective_ : list of float
        The loss after each round.
    k_ : int
        The number of neighbours that is used: `k`, or all the other labelled images if they are
        fewer.
    distances_ : BaseDistances
        The labelled images, with each view's kind of distance and its scale.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The scores are weighted shares from 0 to 1, and for "sigma" the curves' log-odds. The weights
    are fitted on at most 20,000 labelled images, but all of them vote. It needs at least two
    labelled images.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "variant": Choice("rank", "distance", "sigma"),
        "k": COUNT,
        "distance": DISTANCE,
        "max_iter": COUNT,
        "tol": POSITIVE,
    }

    variant: str = "distance"
    k: int = 200
    distance: str = "auto"
    max_iter: int = 200
    tol: float = 1e-4

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        views = [view.subset(known) for view in views]
        n = int(known.sum())
        if n < 2:
            raise NotApplicable("it predicts each labelled image from the others, and there is one")
        self.tags_ = tag_matrix(Y)
        self.distances_ = BaseDistances.fit(views, self.distance)
        sample, rows = self.distances_.sample(MAX_FITTED_IMAGES)
        found = self.distances_.neighbours(sample, int(self.k), own=rows)
        likelihood = Likelihood(self.tags_[rows].toarray() > 0, found.index, self.tags_)
        similarity = np.ascontiguousarray(found.similarity)
        self.k_ = likelihood.k
        self.sigmoids_: Sigmoids | None = None
        self.objective_: list[float] = []

        if self.variant == "rank":
            self.theta_ = np.full(self.k_, 1 / self.k_)
            self._repeat(lambda: self._rank_step(likelihood))
            return
        start = np.full(len(views), _FIRST_WEIGHT / len(views))
        loss, self.theta_ = likelihood.fit_distance_weights(start, similarity, None, self.tol)
        if self.variant == "distance":
            self.objective_.append(loss)
        else:
            self._repeat(lambda: self._alternate(likelihood, similarity))

    def _repeat(self, step: Callable[[], float]) -> None:
        """Take steps, each of which returns its loss, until the loss falls by `tol` or less."""
        for _ in range(int(self.max_iter)):
            loss = step()
            self.objective_.append(loss)
            if len(self.objective_) > 1 and self.objective_[-2] - loss <= self.tol:
                return
        message = f"TagProp stopped at max_iter={self.max_iter}; raise it, or tol"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _rank_step(self, likelihood: Likelihood) -> float:
        loss, self.theta_ = likelihood.rank_step(self.theta_)
        return loss

    def _alternate(self, likelihood: Likelihood, similarity: Array) -> float:
        """Fit the tags' logistic curves, then the distance weights, and return the loss."""
        votes = likelihood.votes(distance_weights(self.theta_, similarity))
        self.sigmoids_ = likelihood.fit_sigmoids(votes, self.sigmoids_, self.tol)
        loss, self.theta_ = likelihood.fit_distance_weights(
            self.theta_, similarity, self.sigmoids_, self.tol
        )
        return loss + float(likelihood.penalty(self.sigmoids_).sum())

    def _scores(self, views: list[View]) -> Array:
        found = self.distances_.neighbours(views, self.k_)
        if self.variant == "rank":
            weights = np.tile(self.theta_, (len(found.index), 1))
        else:
            weights = distance_weights(self.theta_, found.similarity)
        votes = vote(found, self.tags_, weights)
        return votes if self.sigmoids_ is None else self.sigmoids_.logits(votes)
