"""The preconditioner's m x m system for each image, which couples its scores across the views.

`joint` derives it. For one image, write

    g_t      ground    the image's entry in U, plus its degree in view t's graph
    l_t      loss      its entry in mu D_t
    tau_ts   ties      its entry in lambda D_ts

The Hessian in the image's rows of F_1, ..., F_m is N = diag(g + l) + T, where T is the Laplacian of
the complete graph on the views with the edge weights tau. Eliminating F leaves the Schur complement
S = diag(l) - diag(l) N^-1 diag(l) as the Hessian in its rows of Z.

It helps to think of springs: F_t is tied to the ground by g_t, to Z_t by l_t, and to F_s by tau_ts.
S is then how stiff the network is against a move of Z, hence `stiffness`.

The weights span twenty orders of magnitude, so the textbook formulas would lose every digit in a
subtraction. Those here add positive numbers only. All n images are handled at once.
"""

from functools import cached_property

import numpy as np

from rmsl_cli.methods.rmsl.objective import Problem
from rmsl_cli.utils.arrays import Array


def per_image(blocks: Array, scores: Array) -> Array:
    """Multiply each image's m x c scores by its m x m block."""
    if len(scores) == 1:
        return blocks[:, 0] * scores
    product = np.empty_like(scores)
    np.matmul(blocks, scores.transpose(1, 0, 2), out=product.transpose(1, 0, 2))
    return product


class Coupling:
    """N and S of all images, at one set of weights.

    `ground` is m x n, and `weights` is as `Problem.robust_terms` gives it.
    """

    def __init__(self, problem: Problem, ground: Array, weights: Array) -> None:
        m, n = ground.shape
        self.ground = ground
        self.loss = weights[:m]
        ties = np.zeros((m, m, n))
        for (t, s), tie in zip(problem.pairs, weights[m:], strict=True):
            ties[t, s] = ties[s, t] = tie
        self._total_ties = ties.sum(axis=1)

        # Gaussian elimination, one view at a time, gives `root` with N^-1 = root^T root. A pivot
        # is the sum of the view's remaining springs, which then pass on to the later views.
        anchor = ground + self.loss
        root = np.repeat(np.eye(m)[:, :, None], n, axis=2)
        for t in range(m):
            later = ties[t, t + 1 :]
            pivot = anchor[t] + later.sum(axis=0)
            share = later / pivot
            anchor[t + 1 :] += share * anchor[t]
            ties[t + 1 :, t + 1 :] += share[:, None] * later
            root[t + 1 :] += share[:, None] * root[t]
            root[t] /= np.sqrt(pivot)
        self._root = np.ascontiguousarray(root.transpose(2, 0, 1))
        self._root_transposed = np.ascontiguousarray(root.transpose(2, 1, 0))

    def solve(self, forces: Array) -> Array:
        """N^-1 forces for each image: how far F moves while Z is held. Both are m x n x c."""
        return per_image(self._root_transposed, per_image(self._root, forces))

    @cached_property
    def stiffness(self) -> Array:
        """S of each image, as m x m x n."""
        diagonal = np.diag_indices(len(self.loss))
        inverse = (self._root_transposed @ self._root).transpose(1, 2, 0)
        # N 1 = g + l, so the rows of S sum to l N^-1 g. Those sums give the diagonal safely.
        row_sums = self.loss * (inverse * self.ground).sum(axis=1)
        S = -inverse * self.loss[:, None] * self.loss
        S[diagonal] = 0.0
        S[diagonal] = row_sums - S.sum(axis=1)
        return S

    @cached_property
    def own_stiffness(self) -> Array:
        """S_tt of each image, as m x n: the stiffness of one view's Z while the others are held."""
        return np.einsum("tti->ti", self.stiffness)

    @cached_property
    def star(self) -> tuple[Array, Array]:
        """The vectors a and v of each image, both m x n, with diag(a) + v v^T close to S^-1.

        Exactly, S^-1 = diag(1 / l) + (diag(g) + T)^-1. The complete graph behind T is replaced by a
        star, in which each view is tied to one hub by a spoke. T is then a diagonal less a matrix
        of rank one, and the Sherman-Morrison formula gives the inverse. The star is exact for two
        views, and for equal ties.
        """
        m = len(self.loss)
        spokes = self._total_ties * (m / max(1, m - 1))
        share = spokes / (self.ground + spokes)
        hub = np.maximum((share * self.ground).sum(axis=0), np.finfo(float).tiny)
        return 1 / self.loss + 1 / (self.ground + spokes), share / np.sqrt(hub)
