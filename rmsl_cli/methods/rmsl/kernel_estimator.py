"""RMSL with a kernel, centred targets and one graph for all views."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from rmsl_cli.methods.rmsl.estimator import RMSL
from rmsl_cli.numerics.graph import laplacian_of, mutual_graph
from rmsl_cli.numerics.kernels import KERNELS, Kernel, kernel_scores, mean_kernel
from rmsl_cli.numerics.labels import labeled_rows
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.neighbours import check_k
from rmsl_cli.numerics.top_k import smallest_per_row
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import POSITIVE, Choice, Rule
from rmsl_cli.utils.arrays import Array


class KernelRMSL(RMSL):
    """RMSL with a kernel classifier, and one graph for all views (`method=rmsl_kernel`).

    This variant is ours. It runs the objective and the solver of `RMSL` on K, the mean of one
    kernel for each view:

        tr F^T L F + tr (F - T)^T U (F - T) + mu (|K A + 1 b^T - F|_2,p + gamma tr A^T K A)

    T holds the labels less their mean over the labelled images, and zeros for the others.

    Parameters
    ----------
    mu : float, default=30.0
        The weight of the classifiers' loss. A small value leans on the graph, and a large one on
        the labelled images.
    gamma : float, default=0.5
        The ridge penalty on the classifier.
    p : float, default=2.0
        The exponent of the loss, above 0 and at most 2. At 2 the loss is least squares. Smaller
        values give less weight to the images that fit badly, and below 1 the problem is not convex.
    k : int, default=10
        The number of neighbours in the graph. It must be below the number of training images.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel of each view. "chi2" is for histograms, with `scaling=l1`, and needs non-negative
        features.
    width : float, default=1.0
        A kernel is exp(-distance / scale). The scale is `width` times the mean distance between the
        view's training images: squared Euclidean for "rbf", and chi-squared for "chi2".
    graph_weight : float, default=100.0
        The graph's mean degree. An unlabelled image is pulled this many times harder toward its
        neighbours than toward the labelled images' mean.
    max_iter : int, default=100
        The most iterations. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-5
        The fit stops once the objective and the training images' scores both change by less than
        this share of themselves.
    eps : float, default=1e-10
        Added to each row's squared norm in the robust terms, so that the rows' weights stay finite.

    Attributes
    ----------
    dual_coef_ : array of shape (n_images, n_classes)
        A, the weights of the kernel values to the training images.
    intercept_ : list of one array of shape (n_classes,)
        The intercepts b.
    label_mean_ : array of shape (n_classes,)
        The mean label of the labelled images, which is added back to the scores.
    label_scores_ : list of one array of shape (n_images, n_classes)
        The centred label scores F of the training images.
    kernels_ : list of Kernel
        Each view's kernel, with its fitted scale.
    views_ : list of View
        The training images' features.
    objective_ : list of float
        The smoothed objective after each iteration.
    n_iter_ : int
        The number of iterations.
    solver_ : str
        The solver that ran.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    It departs from the paper's model in four ways:

    - The views meet in the kernel, so there is one F, and no `lam` or `q`.
    - One graph joins each image to its `k` nearest in that kernel. An edge that both ends chose
      weighs ten times as much as one that only one end chose.
    - The graph is stronger. The paper's has a mean degree of about 20.
    - The targets are centred, so an unlabelled image is pulled toward the labelled images' mean,
      and not toward 0.

    It holds n x n matrices, so it suits thousands of training images, and not hundreds of
    thousands.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> X = X / 32  # about a total variance of 1, which the defaults assume
    >>> Y = np.where(digit[:300, None] == np.arange(10), 1, -1)
    >>> Y[50:] = 0  # of the 300 training images, 250 are unlabelled
    >>> from rmsl_cli.methods.rmsl.kernel_estimator import KernelRMSL
    >>> model = KernelRMSL().fit(X[:300], Y)
    >>> model.dual_coef_.shape
    (300, 10)
    >>> scores = model.decision_function(X[300:])
    >>> print(f"{np.mean(scores.argmax(axis=1) == digit[300:]):.0%} right")
    82% right
    """

    rules: ClassVar[dict[str, Rule]] = {
        **{name: RMSL.rules[name] for name in ("mu", "gamma", "p", "k", "max_iter", "tol", "eps")},
        "kernel": Choice(*KERNELS),
        "width": POSITIVE,
        "graph_weight": POSITIVE,
    }

    def __init__(
        self,
        mu: float = 30.0,
        gamma: float = 0.5,
        p: float = 2.0,
        k: int = 10,
        kernel: str = "rbf",
        width: float = 1.0,
        graph_weight: float = 100.0,
        max_iter: int = 100,
        tol: float = 1e-5,
        eps: float = 1e-10,
    ) -> None:
        # The solver sees one view, the mean kernel, so lam and q have no effect.
        super().__init__(
            mu=mu,
            gamma=gamma,
            lam=0.0,
            p=p,
            q=2.0,
            k=k,
            solver="dual",
            max_iter=max_iter,
            tol=tol,
            eps=eps,
        )
        self.kernel = kernel
        self.width = width
        self.graph_weight = graph_weight

    def _fit(self, views: list[View], Y: Array) -> None:
        require_square_matrices(6 + 2 * len(views), len(Y))
        known = labeled_rows(Y)
        self.label_mean_ = Y[known].mean(axis=0)
        targets = np.where(known[:, None], Y - self.label_mean_, 0.0)
        self.views_ = views
        self.kernels_ = [Kernel.fit(view, self.kernel, self.width) for view in views]
        K = mean_kernel(self.kernels_, views, views)
        (self.dual_coef_,) = self._solve([View.of(K)], targets, known, [K])

    def _scores(self, views: list[View]) -> Array:
        scores = kernel_scores(self.kernels_, views, self.views_, self.dual_coef_)
        return scores + (self.intercept_[0] + self.label_mean_)

    def _laplacians(self, views: list[View]) -> list[sparse.csr_array]:
        """The weighted graph of the one view that `_fit` hands on: the kernel matrix."""
        K = views[0].matrix()
        k = int(self.k)
        check_k(k, len(K))
        # Distances in the kernel's space, less a term that is the same along each row.
        distances = K.diagonal() / 2 - K
        np.fill_diagonal(distances, np.inf)
        S = mutual_graph(smallest_per_row(distances, k))
        S *= self.graph_weight * len(K) / S.sum()
        return [laplacian_of(S)]
