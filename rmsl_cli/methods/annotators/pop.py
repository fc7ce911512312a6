"""Pop: every image gets the most frequent tags."""

import numpy as np

from rmsl_cli.methods.base import Annotator
from rmsl_cli.numerics.view import View
from rmsl_cli.numerics.vote import tag_matrix
from rmsl_cli.utils.arrays import Array


class Pop(Annotator):
    """The most frequent tags for every image (`method=pop`).

    A tag's score is its number of labelled images, whatever the image shows. This baseline of the
    RKML paper shows what the tags' frequencies alone achieve. It has no parameters.

    Attributes
    ----------
    tag_counts_ : array of shape (n_classes,)
        The number of labelled images that have each tag.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    def _fit(self, views: list[View], Y: Array) -> None:
        self.tag_counts_ = tag_matrix(Y).sum(axis=0)

    def _scores(self, views: list[View]) -> Array:
        return np.tile(self.tag_counts_, (len(views[0]), 1))
