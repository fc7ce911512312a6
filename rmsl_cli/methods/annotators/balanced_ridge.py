"""Kernel ridge with a handicap for frequent tags, for the per-tag measures."""

from dataclasses import dataclass
from typing import ClassVar

from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.ridge import KernelRidge
from rmsl_cli.numerics.view import View, concatenate, fingerprint
from rmsl_cli.numerics.vote import tag_matrix
from rmsl_cli.rules import NON_NEGATIVE, POSITIVE, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class BalancedRidge(Annotator):
    """Kernel ridge regression with a handicap for frequent tags (`method=balanced_ridge`).

    This baseline is ours, and in neither paper. A tag's score is `KernelRidge`'s estimate of its
    probability, less

        balance * frequency^power

    Parameters
    ----------
    alpha : float, default=0.3
        The ridge penalty.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel of each view. "chi2" is for histograms, with `scaling=l1`, and needs non-negative
        features.
    width : float, default=1.0
        A kernel is exp(-distance / scale). The scale is `width` times the mean distance between the
        view's labelled images: squared Euclidean for "rbf", and chi-squared for "chi2".
    balance : float, default=1.0
        The size of the handicap. At 0 the tags rank as in kernel ridge.
    power : float, default=0.25
        The exponent of a tag's frequency, which is its share of the labelled images.

    Attributes
    ----------
    ridge_ : KernelRidge
        The fitted regression.
    handicap_ : array of shape (n_classes,)
        What is taken off each tag's score.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The handicap is one constant for each tag. It leaves each tag's ranking of the images as it is,
    and so MAP. It changes which tags an image gets, in favour of rare ones, and so trades per-image
    precision for per-tag F1. For the most right tags on each image, use `KernelRidge`.
    """

    rules: ClassVar[dict[str, Rule]] = KernelRidge.rules | {
        "balance": NON_NEGATIVE,
        "power": POSITIVE,
    }

    alpha: float = 0.3
    kernel: str = "rbf"
    width: float = 1.0
    balance: float = 1.0
    power: float = 0.25

    def _fit(self, views: list[View], Y: Array) -> None:
        settings = (self.alpha, self.kernel, self.width)
        self.ridge_ = concatenate(views).memo(
            ("kernel ridge", fingerprint(Y), settings), lambda: KernelRidge(*settings).fit(views, Y)
        )
        tags = tag_matrix(Y)
        self.handicap_ = self.balance * (tags.sum(axis=0) / tags.shape[0]) ** self.power

    def _scores(self, views: list[View]) -> Array:
        # The regression's targets are -1 and 1.
        probabilities = (self.ridge_.decision_function(views) + 1) / 2
        return probabilities - self.handicap_
