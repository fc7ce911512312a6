"""Flexible Manifold Embedding (Nie, Xu, Tsang and Zhang, 2010)."""

from dataclasses import dataclass
from typing import ClassVar

from rmsl_cli.methods.baselines.manifold import check_graph, propagate
from rmsl_cli.methods.linear import LinearAnnotator
from rmsl_cli.numerics.linalg import cholesky, solve_with_bias
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Rule
from rmsl_cli.utils.arrays import Array


@dataclass(eq=False, repr=False)
class FME(LinearAnnotator):
    """Flexible manifold embedding (`method=fme`), of Nie, Xu, Tsang and Zhang (2010).

    A graph spreads the labels to the unlabelled images, and a ridge regression is fitted to the
    result. It minimises, over F, W and b,

        tr F^T L F + tr (F - Y)^T U (F - Y) + mu (|X W + 1 b^T - F|^2 + gamma |W|^2)

    F holds the training images' label scores. L is the Laplacian of the symmetric 0/1 graph of `k`
    nearest neighbours. U is diagonal, with 1e10 for a labelled image and 1 for the others.

    The method takes one view. `EarlyFusion` and `LateFusion` extend it to several, as does
    `method.fusion` in a run.

    Parameters
    ----------
    mu : float, default=30.0
        The weight of the regression beside the graph.
    gamma : float, default=2.0
        The ridge penalty on W.
    k : int, default=15
        The number of neighbours in the graph. It must be below the number of training images.

    Attributes
    ----------
    coef_ : list of one array of shape (n_columns, n_classes)
        The weights W.
    intercept_ : array of shape (n_classes,)
        The intercepts b. The scores are X W + b.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.

    Notes
    -----
    The minimum has a closed form, which takes n x n matrices. It equals `RMSL` on one view at p =
    2, and `Ridge` if every image is labelled.

    The labels and U are those of the RMSL paper. The authors' own code has 0/1 labels and U = 0 for
    unlabelled images. Its gamma is the inverse of this one, and its mu is this mu times this gamma.
    """

    rules: ClassVar[dict[str, Rule]] = {"mu": POSITIVE, "gamma": POSITIVE, "k": COUNT}
    single_view = True

    mu: float = 30.0
    gamma: float = 2.0
    k: int = 15

    def _fit(self, views: list[View], Y: Array) -> None:
        (view,) = views
        check_graph(view, Y, self.k)
        spread = propagate(view, Y, self.k)
        # The regression of `manifold` in its dual form, with W = X^T A / gamma:
        # (K / gamma + mu P^-1 + I) A + 1 b^T = T.
        G = view.gram().T / self.gamma
        G += self.mu * spread.inverse
        A, self.intercept_ = solve_with_bias(cholesky(G, 1.0), spread.targets)
        self.coef_ = [view.matrix().T @ A / self.gamma]
