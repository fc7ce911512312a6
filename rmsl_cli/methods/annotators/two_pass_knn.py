"""2PKNN (Verma and Jawahar, ECCV 2012): a vote in which every tag has its say."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from rmsl_cli.methods.annotators.distances import DISTANCE, BaseDistances
from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.neighbours import most_similar
from rmsl_cli.numerics.view import View, concatenate
from rmsl_cli.numerics.vote import tag_matrix, tags_key
from rmsl_cli.rules import COUNT, NON_NEGATIVE, Rule
from rmsl_cli.utils.arrays import Array

# A tag's peak is this quantile of its scores, over a sample of the labelled images.
PEAK_QUANTILE = 1 - 1 / 500
PEAK_SAMPLE = 5000


@dataclass(eq=False, repr=False)
class TwoPassKNN(Annotator):
    """Two-pass k nearest neighbours (`method=2pknn`).

    A reconstruction of 2PKNN, of Verma and Jawahar (ECCV 2012). In the first pass, each tag picks
    the `k` nearest labelled images that have it, so that rare tags have voters too. In the second,
    all those images vote, with weights in proportion to exp(-decay distance) that sum to 1.

    Parameters
    ----------
    k : int, default=4
        The number of images that each tag picks.
    decay : float, default=30.0
        How fast a voter's weight falls with its distance.
    balance : float, default=0.0
        Each tag's score is divided by its peak to this power, which lifts rare tags. The peak is
        the score that one labelled image in 500 exceeds, when it is left out of its own vote. 0 is
        the paper's formula.
    distance : str, default="auto"
        "l2", "l1" or "chi2" for all views, or one for each, as in "chi2+l1". "auto" takes "chi2"
        for a view whose rows are histograms that sum to 1, and else "l2". Each view's distance is
        divided by its mean over labelled images, and neighbours are found by the mean over the
        views.

    Attributes
    ----------
    tag_scale_ : array of shape (n_classes,), or 1.0
        What each tag's score is divided by.
    distances_ : BaseDistances
        The labelled images, with each view's kind of distance and its scale.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The paper's variant with metric learning, 2PKNN+ML, is not implemented.

    The public code in `ayushidutta/image-annot-quirks` also divides each tag's scores by their
    maximum over the test images. We leave that step out, because an image's tags would then depend
    on which other images are tagged with it.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "k": COUNT,
        "decay": NON_NEGATIVE,
        "balance": NON_NEGATIVE,
        "distance": DISTANCE,
    }

    k: int = 4
    decay: float = 30.0
    balance: float = 0.0
    distance: str = "auto"

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        self.tags_ = tag_matrix(Y)
        self.distances_ = BaseDistances.fit([view.subset(known) for view in views], self.distance)
        self.tag_scale_: Array | float = 1.0
        if self.balance > 0:
            left_out = self._shares(*self.distances_.sample(PEAK_SAMPLE))
            peaks = np.quantile(left_out, PEAK_QUANTILE, axis=0)
            self.tag_scale_ = np.where(peaks > 1e-12, peaks, 1.0) ** self.balance

    def _scores(self, views: list[View]) -> Array:
        return self._shares(views) / self.tag_scale_

    def _shares(self, views: list[View], own: Array | None = None) -> Array:
        """The second pass: the share of the voters' weight that each tag gets."""
        key = ("2pknn", self.distances_.key, tags_key(self.tags_), self.k, own is None)
        weights = concatenate(views).memo(key, lambda: self._voters(views, own)).copy()
        weights.data = np.exp(-self.decay * weights.data)
        return (weights @ self.tags_).toarray() / np.maximum(weights.sum(axis=1), 1)[:, None]

    def _voters(self, views: list[View], own: Array | None) -> sparse.csr_array:
        """The first pass: each image's voters, and how much further each is than its nearest."""
        by_tag = self.tags_.tocsc()
        images_of_each_tag = np.split(by_tag.indices, by_tag.indptr[1:-1])
        parts = []
        for _, distances in self.distances_.blocks(views, own):
            chosen = np.zeros(distances.shape, dtype=bool)
            for images in images_of_each_tag:
                best = most_similar([-distances.take(images, axis=1)], int(self.k)).index
                np.put_along_axis(chosen, images[best], True, axis=1)
            chosen &= np.isfinite(distances)
            rows, voters = chosen.nonzero()
            nearest = distances.min(axis=1, where=chosen, initial=np.inf)
            further = distances[rows, voters] - nearest[rows]
            parts.append(sparse.csr_array((further, (rows, voters)), chosen.shape))
        return sparse.vstack(parts, format="csr")
