"""Robust kernel metric learning, with annotation by the neighbours' vote."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rmsl_cli.methods.base import RANDOM_STATE, Annotator, seed_of
from rmsl_cli.methods.constraints import CONSTRAINTS, image_groups, one_hot
from rmsl_cli.methods.rkml.basis import Basis, Features, LandmarkKernel, TrainingKernel
from rmsl_cli.methods.rkml.series import series_applies, solve_by_series
from rmsl_cli.methods.rkml.solve import MetricSolution, embed, solve_exact, solve_streamed
from rmsl_cli.methods.rkml.target import WEIGHTINGS, Target, cosine_target, semantic_target
from rmsl_cli.numerics.kernel_system import fit_kernels
from rmsl_cli.numerics.kernels import KERNELS, Kernel
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.neighbours import largest_inner_products, shared_search
from rmsl_cli.numerics.view import View, concatenate
from rmsl_cli.numerics.vote import tag_matrix, tags_key, vote
from rmsl_cli.rules import COUNT, NON_NEGATIVE, POSITIVE, Choice, Number, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class RKML(Annotator):
    """Robust kernel metric learning (`method=rkml`), of Feng, Jin and Jain (ICCV 2013).

    It learns an embedding z whose inner products match how alike two images' tags are. A new image
    gets the tags of the `k` labelled images that have the largest inner product with it. Unlabelled
    images play no part.

    The target T holds the leading left singular vectors of the weighted tag matrix, with rows of
    unit length. With the kernel matrix K = U diag(s) U^T, cut to the rank r, and an image's kernel
    values k(x),

        z(x) = T^T U_r f(s) U_r^T k(x),    f(s) = 1 / sqrt(s^2 + delta)

    `method=rlml` is this class with `kernel="linear"` and `delta=1.2`, and `method=rkmlh` is
    `target="binary"`. The paper gives one line on each, so each is a reconstruction.

    Parameters
    ----------
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel of each view. Several views average their kernels. "chi2" is for histograms, with
        `scaling=l1`.
    width : float or "auto", default="auto"
        The kernel's scale, as a multiple of the mean distance between labelled images. "auto" is
        the authors' 0.32 from n = 3,000 labelled images up, and 0.32 (3000 / n)^(1/3) below.
    delta : float, default=0.12
        The damping of the kernel's spectrum. It is absolute, so tune it when n or the features
        change much.
    rank : float or None, default=None
        r, the number of eigenvalues that are kept. Below 1 it is a share of the labelled images.
        None keeps all.
    semantic_rank : float, default=100
        The number of columns of T, at most the tag matrix's rank. Below 1 it is a share of the
        tags. The paper's 0.38 gives about 100 on its smaller datasets, and too few on a dataset
        with few classes.
    weighting : str, default="log-entropy"
        The tags' weights: "binary", "tf" or "log", a hyphen, then "binary", "normal", "idf" or
        "entropy". On 0/1 tags the first part changes nothing. "cosine" makes T the tag vectors
        themselves, at unit length.
    target : {"semantic", "binary"}, default="semantic"
        "binary" makes T the indicator of the groups that `constraints` and `n_groups` give.
    constraints : {"topics", "classes", "hierarchy", "joint"}, default="topics"
        How the tags become groups for the binary target. `ConstrainedLearner` describes the ways.
    n_groups : int, default=100
        The most groups of the binary target.
    n_landmarks : int or None, default=5000
        With more labelled images than this, the Nyström form is used, with this many landmarks.
        None is always exact.
    k : int, default=100
        The number of neighbours that vote. If there are fewer labelled images, all vote.
    vote : {"weighted", "plain"}, default="weighted"
        "weighted" counts each neighbour by its inner product. "plain" is the paper's count, which
        needs a `k` far below n.
    random_state : int, default=None
        Seeds the landmarks and the groups.
        With None, a run gives its own seed, and any other fit uses 0.

    Attributes
    ----------
    embedding_ : array of shape (n_labeled, n_dimensions)
        z of the labelled images.
    basis_ : TrainingKernel, LandmarkKernel or Features
        Gives the vector that z is linear in: an image's kernel values, or its features.
    dual_coef_ : array of shape (basis_.size, n_dimensions)
        The matrix that maps that vector to z.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The paper regularises by the rank alone, which is `delta=0`. Its authors' script damps the
    spectrum instead, and so do our defaults.

    The Nyström form replaces k(x) by c(x), the kernel values to the landmarks. With C stacking
    those of the labelled images, and C^T C = V diag(sigma^2) V^T,

        z(x) = T^T C V_r (f(sigma) / sigma) V_r^T c(x)

    This derivation is ours, as the authors' script still needs all n^2 kernel values to embed. With
    every image as a landmark it equals the exact model. A fit reads the rows three times, a block
    at a time, and never holds C. Once C has more than 2^28 values, its products are in single
    precision and summed in double. RLML takes c(x) = x, which is exact at any n, unless there are
    more columns than `n_landmarks`.

    From 1,000 labelled images up, the exact model at full rank needs no eigenvalues. It sums a
    Chebyshev series for f with one Cholesky factor of K + sqrt(delta) I, which is right to about
    1e-5. The "rbf" kernel then works in single precision, unless `delta` or `width` is too small
    for that. A `delta` near 0, or a T with more than n / 4 columns, takes the eigendecomposition.

    In a search, one eigendecomposition serves every `rank`, `delta`, `semantic_rank`, `weighting`
    and `target`, and two neighbour searches serve every `k` up to 1,200. Each `width` needs its
    own.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> from rmsl_cli import RKML
    >>> model = RKML(k=20).fit(X[:300], Y)
    >>> model.transform(X[300:305]).shape  # ten classes give ten dimensions
    (5, 10)
    >>> scores = model.decision_function(X[300:])
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    89% right
    """

    rules: ClassVar[dict[str, Rule]] = {
        "kernel": Choice(*KERNELS),
        "width": Number(0, above_low=True, also=("auto",)),
        "delta": NON_NEGATIVE,
        "rank": Number(0, above_low=True, also=(None,)),
        "semantic_rank": POSITIVE,
        "weighting": Choice(*WEIGHTINGS),
        "target": Choice("semantic", "binary"),
        "constraints": Choice(*CONSTRAINTS),
        "n_groups": COUNT,
        "n_landmarks": Number(1, whole=True, also=(None,)),
        "k": COUNT,
        "vote": Choice("plain", "weighted"),
        "random_state": RANDOM_STATE,
    }

    kernel: str = "rbf"
    width: float | str = "auto"
    delta: float = 0.12
    rank: float | None = None
    semantic_rank: float = 100
    weighting: str = "log-entropy"
    target: str = "semantic"
    constraints: str = "topics"
    n_groups: int = 100
    n_landmarks: int | None = 5000
    k: int = 100
    vote: str = "weighted"
    random_state: int | None = None

    def transform(self, views: Any) -> Array:
        """Embed new images.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of them
            The new images' features, with the same views in the same order as in `fit`.

        Returns
        -------
        array of shape (n_images, n_dimensions)
            z of each image. Its inner product with a row of `embedding_` is their similarity.
        """
        return self._embed(self._check_new_views(views))

    def _fit(self, views: list[View], Y: Array) -> None:
        known = labeled_rows(Y)
        views = [view.subset(known) for view in views]
        n = len(views[0])
        self.tags_ = tag_matrix(Y)
        rank = n if self.rank is None else _count(self.rank, n)
        self.basis_ = basis = self._basis(views, rank)
        # The embedding does not depend on the vote, so a search over these two shares it.
        params = self.get_params()
        del params["k"], params["vote"]
        settings = tuple(params.items())
        self.key_ = ("rkml", tuple(view.key for view in views), tags_key(self.tags_), settings)

        def solve() -> MetricSolution:
            target = self._target(views)
            if type(basis) is not TrainingKernel:
                return solve_streamed(basis, views, target, rank, self.delta)
            if series_applies(basis, target, rank, self.delta):
                return solve_by_series(basis, target, self.delta)
            return solve_exact(basis, target, rank, self.delta)

        solution = views[0].memo(self.key_, solve)
        self.dual_coef_, self.embedding_ = solution.coef, solution.embedding

    def _basis(self, views: list[View], rank: int) -> Basis:
        """The features themselves for RLML, else the kernel to all images or to landmarks."""
        n, d = concatenate(views).shape
        size = n if self.n_landmarks is None else min(n, int(self.n_landmarks))
        if self.kernel == "linear" and d <= size:
            return Features(d)
        width = auto_width(n) if self.width == "auto" else float(self.width)
        if size == n:
            # A cut between two close eigenvalues is sensitive to rounding, whatever the damping.
            damping = self.delta**0.5 if rank >= n else 0.0
            return TrainingKernel(tuple(fit_kernels(views, self.kernel, width, damping)), views)
        kernels = tuple(Kernel.fit(view, self.kernel, width) for view in views)
        landmarks = np.sort(np.random.default_rng(seed_of(self)).permutation(n)[:size])
        return LandmarkKernel(kernels, [view.subset(landmarks) for view in views])

    def _target(self, views: list[View]) -> Target:
        if self.target == "semantic":
            rank = _count(self.semantic_rank, self.tags_.shape[1])
            return semantic_target(self.tags_, self.weighting, rank)
        positive = self.tags_.astype(bool).toarray()
        groups = image_groups(
            concatenate(views), positive, self.constraints, int(self.n_groups), seed_of(self)
        )
        return cosine_target(one_hot(groups))

    def _embed(self, views: list[View]) -> Array:
        return embed(self.basis_, views, self.dual_coef_, self.embedding_.dtype)

    def _scores(self, views: list[View]) -> Array:
        found = shared_search(
            concatenate(views),
            self.key_,
            int(self.k),
            lambda depth: largest_inner_products(self._embed(views), self.embedding_, depth),
        )
        weights = found.similarity if self.vote == "weighted" else None
        return vote(found, self.tags_, weights)


def auto_width(n: int) -> float:
    """The authors' 0.32 from 3,000 images up. Fewer images lie further apart: 1.25 for 50."""
    return 0.32 * max(1.0, 3000 / n) ** (1 / 3)


def _count(value: float, total: int) -> int:
    """A count, given as one or as a fraction of `total`."""
    return max(1, round(value * total if value < 1 else value))
