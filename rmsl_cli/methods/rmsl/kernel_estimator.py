"""RMSL with a kernel, centred targets and one graph for all views."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from rmsl_cli.arrays import Array
from rmsl_cli.methods.base import labeled_rows
from rmsl_cli.methods.rmsl.estimator import RMSL
from rmsl_cli.numerics.graph import check_k, laplacian_of, mutual_graph
from rmsl_cli.numerics.kernels import KERNELS, Kernel, kernel_scores, mean_kernel
from rmsl_cli.numerics.memory import require_square_matrices
from rmsl_cli.numerics.top_k import smallest_per_row
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import POSITIVE, Choice, Rule


class KernelRMSL(RMSL):
    """RMSL's objective and solver on the mean of one kernel per view.

    The graph joins images that are near in that kernel. The views meet in it, so there is one F
    and no term between views.
    `graph_weight` is the graph's mean degree: how much harder an unlabelled image is pulled
    toward its neighbours than toward the labelled images' mean.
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
        super().__init__(mu, gamma, 0.0, p, 2.0, k, "dual", max_iter, tol, eps)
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
        K, k = views[0].matrix(), int(self.k)
        check_k(k, len(K))
        # Distances in the kernel's space, less a term that is the same along each row.
        distances = K.diagonal() / 2 - K
        np.fill_diagonal(distances, np.inf)
        S = mutual_graph(smallest_per_row(distances, k))
        S *= self.graph_weight * len(K) / S.sum()
        return [laplacian_of(S)]
