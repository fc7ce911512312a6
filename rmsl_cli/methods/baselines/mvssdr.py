"""Multiple-view semi-supervised dimensionality reduction (Hou, Zhang, Wu and Nie, 2010).

A reconstruction. Pairs of labelled images guide one projection P_v per view, and the projected
views are tied to a consensus Z. With P_v^T P_v = I and Z^T Z = I it maximises

    sum_v tr P_v^T X_v^T L_S X_v P_v - (lam / n) |X_v P_v - Z Q_v|^2

X_v is a centred view, L_S the Laplacian of the pairs' weights, and Q_v = Z^T X_v P_v. The best P_v
for a given Z are leading eigenvectors, and the best Z is the PCA of all X_v P_v side by side.
"""

import warnings
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import linalg
from sklearn.exceptions import ConvergenceWarning

from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.pca import principal_axes
from rmsl_cli.numerics.regression import ridge_regression
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.rules import COUNT, NON_NEGATIVE, POSITIVE, Number, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class MVSSDRLS(LinearAnnotator):
    """Multiple-view semi-supervised dimensionality reduction, then ridge (`method=mvssdr_ls`).

    A reconstruction, after Hou, Zhang, Wu and Nie (2010). Each view v gets an orthonormal
    projection P_v. The projection keeps the variance of all training images, pushes apart labelled
    images without a common class, and draws together those with one. It is also tied to a consensus
    Z of all views. Ridge regression on the consensus gives the scores.

    The projections and the consensus take turns to maximise

        sum_v tr P_v^T X_v^T L_S X_v P_v - (lam / n) |X_v P_v - Z Q_v|^2

    where L_S is the Laplacian of the pairs' weights, Z is orthonormal, and Q_v maps it to view v.

    Parameters
    ----------
    lam : float, default=0.1
        How tightly the views are tied to the consensus. Configs and the command line call it
        `lambda`.
    alpha : float, default=10.0
        The regression's ridge penalty.
    cannot_link : float, default=1.0
        The total weight of the labelled pairs without a common class.
    must_link : float, default=0.6
        The total weight of the labelled pairs with one.
    n_components : int or None, default=None
        The dimensions of each projection and of the consensus. None gives one for each class.
    n_pca : int or None, default=200
        Each view is first cut to this many principal components. None keeps all.
    max_iter : int, default=200
        The most rounds. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-3
        The fit stops when a round gains less than this share of the criterion.

    Attributes
    ----------
    coef_ : list of arrays of shape (n_columns, n_classes)
        The weights W of each view.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are b plus the sum of X W over the views.
    objective_ : array of float
        Minus the criterion after each round, so that it falls like every other method's.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    This is the least certain of RMSL's baselines. It keeps the paper's idea, and perhaps not its
    exact objective. With `lam`, `must_link` and `cannot_link` at 0, each projection is PCA.
    """

    rules: ClassVar[dict[str, Rule]] = {
        "lam": NON_NEGATIVE,
        "alpha": POSITIVE,
        "cannot_link": NON_NEGATIVE,
        "must_link": NON_NEGATIVE,
        "n_components": Number(1, whole=True, also=(None,)),
        "n_pca": Number(1, whole=True, also=(None,)),
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
    }

    lam: float = 0.1
    alpha: float = 10.0
    cannot_link: float = 1.0
    must_link: float = 0.6
    n_components: int | None = None
    n_pca: int | None = 200
    max_iter: int = 200
    tol: float = 1e-3

    def _fit(self, views: list[View], Y: Array) -> None:
        # The embedding does not depend on alpha, so a search over alpha shares it.
        settings = [value for name, value in self.get_params().items() if name != "alpha"]
        key = ("mvssdr", fingerprint(Y), *(view.key for view in views), *settings)
        consensus, maps, objective = views[0].memo(key, lambda: self._embed(views, Y))
        self.objective_ = np.array(objective)
        if not self._settled(objective):
            message = f"MVSSDR stopped at max_iter={self.max_iter} before reaching tol={self.tol:g}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        known = labeled_rows(Y)
        W, b = ridge_regression(View.of(consensus[known]), Y[known], self.alpha)
        self.coef_ = [to_consensus @ W for _, to_consensus in maps]
        self.intercept_ = b - sum(mean @ to_consensus for mean, to_consensus in maps) @ W

    def _settled(self, objective: list[float]) -> bool:
        if len(objective) < 2:
            return False
        return objective[-2] - objective[-1] <= self.tol * abs(objective[-1])

    def _embed(
        self, views: list[View], Y: Array
    ) -> tuple[Array, list[tuple[Array, Array]], list[float]]:
        """The consensus, each view's (mean, map to it), and the objective after each round."""
        n = len(Y)
        count = self.n_components or Y.shape[1]
        axes = [principal_axes(view) for view in views]
        # Each view in its principal coordinates, where its covariance is diagonal.
        Xs = [a.left[:, : self.n_pca] * a.singular[: self.n_pca] for a in axes]
        known = labeled_rows(Y)
        pairs = _constraint_laplacian(Y[known], self.cannot_link, self.must_link)
        covariances = [np.diag(np.sum(X**2, axis=0)) / n for X in Xs]
        # X_v^T L_S X_v. A view's criterion is this, less the price of leaving the consensus.
        guides = [C + X[known].T @ pairs @ X[known] for X, C in zip(Xs, covariances, strict=True)]
        criteria = guides
        objective: list[float] = []
        while len(objective) < self.max_iter and not self._settled(objective):
            Ps = [_top_eigenpairs(criterion, count).vectors for criterion in criteria]
            E = np.hstack([X @ P for X, P in zip(Xs, Ps, strict=True)])
            variances, V = _top_eigenpairs(E.T @ E / n, count)
            kept = variances > 1e-13 * variances.max(initial=0.0)
            # The consensus is sqrt(n) Z: unit variance, so that alpha does not depend on n.
            whitening = V[:, kept] / np.sqrt(variances[kept])
            consensus = E @ whitening
            explained = [X.T @ consensus / n for X in Xs]
            criteria = [
                guide - self.lam * (C - part @ part.T)
                for guide, C, part in zip(guides, covariances, explained, strict=True)
            ]
            objective.append(-sum(np.sum(P * (M @ P)) for P, M in zip(Ps, criteria, strict=True)))
        parts = np.split(whitening, np.cumsum([P.shape[1] for P in Ps])[:-1])
        maps = [
            (a.mean, a.right[:, : self.n_pca] @ (P @ part))
            for a, P, part in zip(axes, Ps, parts, strict=True)
        ]
        return consensus, maps, objective


def _constraint_laplacian(Y: Array, cannot_link: float, must_link: float) -> Array:
    """The Laplacian of the labelled pairs: apart without a shared class, together with one."""
    require_square_matrices(3, len(Y))
    positive = (Y > 0).astype(np.float32)
    share_a_class = positive @ positive.T > 0
    S = np.zeros(share_a_class.shape)
    for linked, weight in ((share_a_class, -must_link), (~share_a_class, cannot_link)):
        np.fill_diagonal(linked, False)
        S[linked] = weight / max(1, linked.sum() // 2)
    return np.diag(S.sum(axis=1)) - S


class _Eigenpairs(NamedTuple):
    values: Array
    vectors: Array


def _top_eigenpairs(A: Array, count: int) -> _Eigenpairs:
    """The largest eigenvalues, which may be negative, and their vectors."""
    values, vectors = linalg.eigh(A, driver="evd")
    return _Eigenpairs(values[::-1][:count], vectors[:, ::-1][:, :count])
