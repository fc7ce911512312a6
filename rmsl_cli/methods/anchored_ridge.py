"""The estimator of the saved taggers that hold a kernel ridge regression and no `Loop`."""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.methods.filling import UNKNOWN_LABELS
from rmsl_cli.methods.names.prior import NamePrior
from rmsl_cli.methods.ridge import KernelRidge
from rmsl_cli.numerics.kernels import Kernel, mean_kernel
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve, definite_inverse
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array, spread_rows

ANCHORS = 300
# The variance of a tag's level, beside a kernel whose diagonal was 1.
LEVEL_VARIANCE = 0.02


@dataclass(eq=False, repr=False)
class AnchoredRidge(KernelRidge):
    """Kernel ridge on what a prior leaves unexplained, with each tag's known labels alone.

    The prior is the names', or else each tag's share of the labelled images. The kernel is centred
    over a sample of all images, the anchors, so a tag that was only ever accepted does not spread
    to them all. New taggers use `Loop`; this class lets older ones load.

    Parameters
    ----------
    alpha : float, default=0.1
        The ridge penalty.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel of each view. "chi2" is for histograms, with `scaling=l1`, and needs non-negative
        features.
    width : float, default=1.0
        The kernel's scale, as a multiple of the mean distance between the centres.

    Attributes
    ----------
    dual_coef_ : array of shape (n_centres, n_classes)
        The weights of the kernel values to the centres: the labelled images and the anchors.
    intercept_ : array of shape (n_classes,)
        The regression's intercepts.
    names_ : NamePrior or None
        The prior from the classes' names.
    shares_ : array of shape (n_classes,)
        Each tag's share of the labelled images.
    kernels_ : list of Kernel
        Each view's kernel, with its fitted scale.
    views_ : list of View
        The centres' features.
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None for a view that has none.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    handles = (UNKNOWN_LABELS,)
    takes_names = True

    alpha: float = 0.1

    def _fit(self, views: list[View], Y: Array) -> None:
        labeled = np.flatnonzero(labeled_rows(Y))
        anchors = spread_rows(len(Y), ANCHORS)
        centres = np.union1d(labeled, anchors)
        require_square_matrices(5, len(centres))
        names = self.class_vectors_
        self.names_ = NamePrior.fit(names, views, Y) if any(names) else None
        self.shares_ = (Y > 0).sum(axis=0) / max(len(labeled), 1)
        self.views_ = [view.subset(centres) for view in views]
        self.kernels_ = [Kernel.fit(view, self.kernel, self.width) for view in self.views_]
        K = mean_kernel(self.kernels_, self.views_, self.views_)
        # The places, among the centres, of the labelled images and of the anchors.
        given = np.searchsorted(centres, labeled)
        sample = np.searchsorted(centres, anchors)
        means = K[:, sample].mean(axis=1)
        shift = means[sample].mean() + LEVEL_VARIANCE - means[given]
        residuals = Y[labeled] - self._prior(self.views_)[given]
        centred = K[np.ix_(given, given)] - means[given, None] + shift
        coef = _solve_known(centred, residuals, Y[labeled] != 0, self.alpha)
        # The centring moves into the coefficients, so that scoring takes the plain kernel.
        self.dual_coef_ = np.zeros((len(centres), Y.shape[1]))
        self.dual_coef_[given] = coef
        self.dual_coef_[sample] -= coef.sum(axis=0) / len(sample)
        self.intercept_ = shift @ coef

    def _scores(self, views: list[View]) -> Array:
        return self._prior(views) + super()._scores(views)

    def _prior(self, views: list[View]) -> Array:
        chances = self.names_(views) if self.names_ else np.tile(self.shares_, (len(views[0]), 1))
        return 2 * chances - 1


def _solve_known(K: Array, T: Array, known: Array, alpha: float) -> Array:
    """For each column, (K + alpha I)^-1 T on its known rows, and 0 on the others."""
    coef = np.zeros(T.shape)
    if not len(K):
        return coef
    inverse = definite_inverse(K, alpha)
    whole = inverse @ T
    for column, rows in enumerate(known.T):
        if rows.all():
            coef[:, column] = whole[:, column]
        elif rows.mean() > 0.5:
            # By the inverse of a block matrix, taking a few rows out of the whole solution is
            # cheaper than solving anew.
            gone = cholesky_solve(cholesky(inverse[np.ix_(~rows, ~rows)]), whole[~rows, column])
            coef[rows, column] = (whole[:, column] - gone @ inverse[~rows])[rows]
        elif rows.any():
            factor = cholesky(K[np.ix_(rows, rows)], alpha)
            coef[rows, column] = cholesky_solve(factor, T[rows, column])
    return coef
