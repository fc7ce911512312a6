"""The semantic target: the factor of the similarity S = T T^T that RKML's kernel must match."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import xlogy

from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.utils.arrays import Array

# The supplement's Tables 4 and 5. Tags are 0 or 1, so a local weight is one constant, and a
# global weight depends only on the tag's number of images and on the number of all images.
LOCAL_WEIGHTS = {"binary": 1.0, "tf": 1.0, "log": float(np.log(2))}
GLOBAL_WEIGHTS: dict[str, Callable[[Array, int], Array]] = {
    "binary": lambda counts, n: np.ones(len(counts)),
    "normal": lambda counts, n: counts**-0.5,
    "idf": lambda counts, n: np.log2(n / (1 + counts)),
    "entropy": lambda counts, n: 1 + counts * xlogy(1 / counts, 1 / counts) / np.log(max(n, 2)),
}
_PAIRINGS = [f"{local}-{overall}" for local in LOCAL_WEIGHTS for overall in GLOBAL_WEIGHTS]
WEIGHTINGS = (*_PAIRINGS, "cosine")

# Relative to the largest, an eigenvalue or a squared row length below this is rounding error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Target:
    """T = the rows of `codes @ projection` at unit length, made a block of rows at a time."""

    codes: sparse.csr_array
    projection: Array

    @property
    def width(self) -> int:
        """The number of columns of T."""
        return self.projection.shape[1]

    def rows(self, block: slice = slice(None)) -> Array:
        """Some rows of T. An image whose tags all lie outside the projection has a zero row."""
        rows = self.codes[block] @ self.projection
        squared = squared_lengths(rows)
        kept = squared > _ROUNDING * np.square(self.projection).max()
        rows *= np.divide(1.0, np.sqrt(squared), out=np.zeros(len(rows)), where=kept)[:, None]
        return rows


def cosine_target(codes: sparse.csr_array) -> Target:
    """S = the cosine between rows of 0/1 codes: tags, or one group per image."""
    return Target(codes, np.eye(codes.shape[1]))


def tag_weights(tags: sparse.csr_array, weighting: str) -> Array:
    """The weight of one occurrence of each tag; 0 for a tag that no image has."""
    local, overall = weighting.split("-")
    counts = tags.sum(axis=0)
    weights = GLOBAL_WEIGHTS[overall](np.maximum(counts, 1), tags.shape[0])
    return LOCAL_WEIGHTS[local] * np.where((counts > 0) & (abs(weights) > _ROUNDING), weights, 0)


def semantic_target(tags: sparse.csr_array, weighting: str, rank: int) -> Target:
    """T from the leading left singular vectors of the weighted tags, at most `rank` of them."""
    if weighting == "cosine":
        return cosine_target(tags)
    weights = tag_weights(tags, weighting)
    squares, right = linalg.eigh((tags.T @ tags).toarray() * np.outer(weights, weights))
    kept = np.flatnonzero(squares > _ROUNDING * squares[-1])[::-1][:rank]
    if not len(kept):
        return cosine_target(tags)
    return Target(tags, weights[:, None] * right[:, kept] / np.sqrt(squares[kept]))
