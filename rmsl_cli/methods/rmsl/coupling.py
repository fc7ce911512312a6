"""The terms that tie one image's scores together across the views, solved image by image.

Think of an image as a network of springs: each F_t is tied to the ground by U plus its degree
in the graph, to Z_t by mu D_t, and to F_s by lambda D_ts. The weights span twenty orders of
magnitude, so everything here is eliminated with sums of positive numbers only.
"""

from functools import cached_property

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.methods.rmsl.objective import Problem


def per_image(blocks: Array, scores: Array) -> Array:
    """Multiply each image's m x c scores by its m x m block."""
    if len(scores) == 1:
        return blocks[:, 0] * scores
    product = np.empty_like(scores)
    np.matmul(blocks, scores.transpose(1, 0, 2), out=product.transpose(1, 0, 2))
    return product


class Coupling:
    """The networks of all images at one set of weights."""

    def __init__(self, problem: Problem, ground: Array, weights: Array) -> None:
        m, n = ground.shape
        self.ground, self.loss = ground, weights[:m]
        ties = np.zeros((m, m, n))
        for (t, s), tie in zip(problem.pairs, weights[m:], strict=True):
            ties[t, s] = ties[s, t] = tie
        self._total_ties = ties.sum(axis=1)

        # Cholesky's factor, inverted. Removing a node shares its springs among the later ones.
        anchor, root = ground + self.loss, np.repeat(np.eye(m)[:, :, None], n, axis=2)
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
        """How far F moves under these forces while Z is held."""
        return per_image(self._root_transposed, per_image(self._root, forces))

    @cached_property
    def stiffness(self) -> Array:
        """The m x m Hessian in each image's Z once F is eliminated, as m x m x n."""
        m = len(self.loss)
        blocks = (self._root_transposed @ self._root).transpose(1, 2, 0)
        grounded = self.loss * (blocks * self.ground).sum(axis=1)
        blocks = -blocks * self.loss[:, None] * self.loss
        blocks[range(m), range(m)] = 0.0
        blocks[range(m), range(m)] = grounded - blocks.sum(axis=1)
        return blocks

    @cached_property
    def own_stiffness(self) -> Array:
        """The diagonals of `stiffness`, as m x n."""
        return np.einsum("tti->ti", self.stiffness)

    @cached_property
    def star(self) -> tuple[Array, Array]:
        """(a, v) with diag(a) + v v^T near each inverse of `stiffness`.

        The ties between pairs are replaced by ties to one hub, which is exact for two views and
        for equal ties.
        """
        m = len(self.loss)
        spokes = self._total_ties * (m / max(1, m - 1))
        share = spokes / (self.ground + spokes)
        hub = np.maximum((share * self.ground).sum(axis=0), np.finfo(float).tiny)
        return 1 / self.loss + 1 / (self.ground + spokes), share / np.sqrt(hub)
