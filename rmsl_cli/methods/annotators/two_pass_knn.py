"""2PKNN (Verma and Jawahar, ECCV 2012): a vote in which every tag has its say."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from rmsl_cli.arrays import Array
from rmsl_cli.methods.annotators.distances import DISTANCE, BaseDistances
from rmsl_cli.methods.base import Annotator, labeled_rows
from rmsl_cli.methods.view import View, concatenate
from rmsl_cli.methods.vote import most_similar, tag_matrix, tags_key
from rmsl_cli.rules import COUNT, NON_NEGATIVE, Rule


class TwoPassKNN(Annotator):
    """Each tag names its `k` nearest images; their union votes with weights exp(-decay d).

    The weights of one image's voters sum to 1. A tag's score is divided by its number of labelled
    images to the power `balance`, which favours rare tags; the paper's model has balance = 0.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "k": COUNT,
        "decay": NON_NEGATIVE,
        "balance": NON_NEGATIVE,
        "distance": DISTANCE,
    }

    def __init__(
        self, k: int = 4, decay: float = 30.0, balance: float = 0.0, distance: str = "auto"
    ) -> None:
        self.k = k
        self.decay = decay
        self.balance = balance
        self.distance = distance

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        self.tags_ = tag_matrix(Y)
        self.distances_ = BaseDistances.fit([view.subset(known) for view in views], self.distance)

    def _scores(self, views: list[View]) -> Array:
        key = ("2pknn", self.distances_.key, tags_key(self.tags_), self.k)
        weights = concatenate(views).memo(key, lambda: self._voters(views)).copy()
        weights.data = np.exp(-self.decay * weights.data)
        scores = (weights @ self.tags_).toarray() / np.maximum(weights.sum(axis=1), 1)[:, None]
        return scores / np.maximum(self.tags_.sum(axis=0), 1) ** self.balance

    def _voters(self, views: list[View]) -> sparse.csr_array:
        """The first pass: one entry per voter, how much further it is than the nearest voter."""
        carriers = self.tags_.tocsc()
        parts = []
        for _, distances in self.distances_.blocks(views):
            chosen = np.zeros(distances.shape, dtype=bool)
            for images in np.split(carriers.indices, carriers.indptr[1:-1]):
                best = most_similar([-distances.take(images, axis=1)], int(self.k)).index
                np.put_along_axis(chosen, images[best], True, axis=1)
            distances -= distances.min(axis=1, where=chosen, initial=np.inf, keepdims=True)
            parts.append(sparse.csr_array((distances[chosen], chosen.nonzero()), chosen.shape))
        return sparse.vstack(parts, format="csr")
