"""Canonical correlation analysis of two views, followed by least squares or a linear SVM."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg
from sklearn.svm import LinearSVC

from rmsl_cli.errors import NotApplicable
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.pca import principal_axes
from rmsl_cli.numerics.regression import ridge_regression
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, NON_NEGATIVE, POSITIVE, Choice, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class Canonical:
    """Each view's mean and d x r directions, and the r (regularised) correlations."""

    means: list[Array]
    directions: list[Array]
    correlations: Array


def canonical_pairs(first: View, second: View, epsilon: float, count: int) -> Canonical:
    """The top pairs of the SVD of (C_11 + epsilon I)^-1/2 C_12 (C_22 + epsilon I)^-1/2."""

    def compute() -> Canonical:
        a, b = principal_axes(first), principal_axes(second)
        dof = max(1, len(first) - 1)
        whiten_a, whiten_b = ((axes.singular**2 / dof + epsilon) ** -0.5 for axes in (a, b))
        # In the views' principal axes both covariances are diagonal, so whitening is a scaling.
        cosines = first.memo(("axis_cosines", second.key), lambda: a.left.T @ b.left)
        cross = cosines * np.outer(a.singular * whiten_a, b.singular * whiten_b) / dof
        P, correlations, Qt = linalg.svd(cross, full_matrices=False)
        directions = [
            a.right @ (whiten_a[:, None] * P[:, :count]),
            b.right @ (whiten_b[:, None] * Qt[:count].T),
        ]
        return Canonical([a.mean, b.mean], directions, correlations[:count])

    return first.memo(("cca", second.key, epsilon, count), compute)


class _CCAClassifier(LinearAnnotator):
    """A linear classifier on the canonical coordinates of both views, side by side."""

    rules: ClassVar[dict[str, Rule]] = {
        "epsilon": NON_NEGATIVE,
        "n_components": COUNT,
        "fit_on": Choice("labeled", "all"),
    }
    epsilon: float
    n_components: int
    fit_on: str

    def _classify(self, features: Array, Y: Array) -> tuple[Array, Array]:
        raise NotImplementedError

    def _fit(self, views: list[View], Y: Array) -> None:
        if len(views) != 2:
            raise NotApplicable(f"CCA takes exactly two views and got {len(views)}")
        known = labeled_rows(Y)
        labeled = [view.subset(known) for view in views]
        first, second = labeled if self.fit_on == "labeled" else views
        pairs = canonical_pairs(first, second, self.epsilon, self.n_components)
        maps = list(zip(labeled, pairs.means, pairs.directions, strict=True))
        features = np.hstack([(view.matrix() - mean) @ P for view, mean, P in maps])
        W, b = self._classify(features, Y[known])
        self.correlations_ = pairs.correlations.copy()
        self.coef_ = [P @ half for P, half in zip(pairs.directions, np.split(W, 2), strict=True)]
        self.intercept_ = b - pairs.means[0] @ self.coef_[0] - pairs.means[1] @ self.coef_[1]


@dataclass(eq=False, repr=False)
class CCALS(_CCAClassifier):
    """Canonical correlation analysis, then least squares (`method=cca_ls`).

    A reconstruction of a baseline in the RMSL paper. CCA maps two views to the coordinates in which
    they are most correlated. Ridge regression is then fitted to both views' coordinates side by
    side, on the labelled images.

    Parameters
    ----------
    epsilon : float, default=1.0
        Added to the diagonal of each view's covariance.
    alpha : float, default=2.0
        The regression's ridge penalty.
    n_components : int, default=100
        The most pairs of canonical directions.
    fit_on : {"labeled", "all"}, default="labeled"
        The training images that CCA sees. The RMSL paper calls the method supervised, hence the
        labelled ones alone.

    Attributes
    ----------
    coef_ : list of arrays of shape (n_columns, n_classes)
        The weights W of each view.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are b plus the sum of X W over the views.
    correlations_ : array of shape (n_pairs,)
        The regularised canonical correlations, largest first.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The directions come from the singular vectors of the whitened cross-covariance,

        (C_11 + epsilon I)^-1/2 C_12 (C_22 + epsilon I)^-1/2

    It takes exactly two views. With any other number, a run skips it.
    """

    rules: ClassVar[dict[str, Rule]] = {**_CCAClassifier.rules, "alpha": POSITIVE}

    epsilon: float = 1.0
    alpha: float = 2.0
    n_components: int = 100
    fit_on: str = "labeled"

    def _classify(self, features: Array, Y: Array) -> tuple[Array, Array]:
        return ridge_regression(View.of(features), Y, self.alpha)


@dataclass(eq=False, repr=False)
class CCASVM(_CCAClassifier):
    """Canonical correlation analysis, then a linear SVM for each class (`method=cca_svm`).

    A reconstruction of a baseline in the RMSL paper. CCA maps two views to the coordinates in which
    they are most correlated. SVMs with the squared hinge loss are then fitted to both views'
    coordinates side by side, on the labelled images.

    Parameters
    ----------
    epsilon : float, default=1.0
        Added to the diagonal of each view's covariance.
    C : float, default=1.0
        The weight of the SVMs' loss. Smaller values regularise more.
    n_components : int, default=100
        The most pairs of canonical directions.
    fit_on : {"labeled", "all"}, default="labeled"
        The training images that CCA sees. The RMSL paper calls the method supervised, hence the
        labelled ones alone.

    Attributes
    ----------
    coef_ : list of arrays of shape (n_columns, n_classes)
        The weights W of each view.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are b plus the sum of X W over the views.
    correlations_ : array of shape (n_pairs,)
        The regularised canonical correlations, largest first.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The directions come from the singular vectors of the whitened cross-covariance,

        (C_11 + epsilon I)^-1/2 C_12 (C_22 + epsilon I)^-1/2

    It takes exactly two views. With any other number, a run skips it.
    """

    rules: ClassVar[dict[str, Rule]] = {**_CCAClassifier.rules, "C": POSITIVE}

    epsilon: float = 1.0
    C: float = 1.0
    n_components: int = 100
    fit_on: str = "labeled"

    def _classify(self, features: Array, Y: Array) -> tuple[Array, Array]:
        # A class that every labelled image has, or lacks, keeps that constant score.
        W = np.zeros((features.shape[1], Y.shape[1]))
        b = Y.mean(axis=0)
        if features.any():
            # liblinear penalises the bias as one more weight; a long constant feature frees it.
            constant = 10 * np.linalg.norm(features) / np.sqrt(len(features))
            svm = LinearSVC(C=self.C, dual=False, intercept_scaling=constant)
            for j in np.flatnonzero(np.abs(b) < 1):
                svm.fit(features, Y[:, j])
                W[:, j] = svm.coef_[0]
                b[j] = svm.intercept_[0]
        return W, b
