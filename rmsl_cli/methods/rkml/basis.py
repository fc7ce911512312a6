"""The vector c(x) that RKML's embedding is linear in: z(x) = G^T c(x)."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rmsl_cli.numerics.kernels import Kernel, mean_kernel
from rmsl_cli.numerics.view import View, concatenate
from rmsl_cli.utils.arrays import BLOCK_BYTES, Array, row_blocks

Blocks = Iterator[tuple[slice, Array]]


@dataclass(frozen=True)
class TrainingKernel:
    """c(x) = the kernel between x and every training image: the exact model."""

    kernels: tuple[Kernel, ...]
    anchors: list[View]

    @property
    def key(self) -> Hashable:
        """What c depends on."""
        return type(self).__name__, self.kernels, tuple(view.key for view in self.anchors)

    @property
    def size(self) -> int:
        """The length of c."""
        return len(self.anchors[0])

    def blocks(self, views: list[View], dtype: Any, block_bytes: int = BLOCK_BYTES) -> Blocks:
        """c of each image, as rows. Distances are cached, for other methods to use too."""
        for block in row_blocks(len(views[0]), self.size, 4 * block_bytes):
            rows = np.arange(block.start, block.stop)
            images = [view.subset(rows) for view in views]
            yield block, mean_kernel(self.kernels, images, self.anchors)


@dataclass(frozen=True)
class LandmarkKernel(TrainingKernel):
    """c(x) = the kernel between x and a sample of the training images: the Nystrom model."""

    def blocks(self, views: list[View], dtype: Any, block_bytes: int = BLOCK_BYTES) -> Blocks:
        """c of each image, as rows in the precision `dtype`. Nothing is cached."""
        parts = [
            kernel.to_landmarks(anchors.matrix(), dtype)
            for kernel, anchors in zip(self.kernels, self.anchors, strict=True)
        ]
        widest = max(self.size, *(view.shape[1] for view in views))
        for block in row_blocks(len(views[0]), widest, block_bytes):
            values = parts[0](views[0].rows(block))
            for part, view in zip(parts[1:], views[1:], strict=True):
                values += part(view.rows(block))
            if len(views) > 1:
                values /= len(views)
            yield block, values


@dataclass(frozen=True)
class Features:
    """c(x) = x, with c(a) . c(b) the mean linear kernel of the views: RLML at any n."""

    size: int
    key: Hashable = "features"

    def blocks(self, views: list[View], dtype: Any, block_bytes: int = BLOCK_BYTES) -> Blocks:
        """c of each image, as rows. They stay in double precision, as raw features need."""
        for block, rows in concatenate(views).blocks():
            yield block, rows * len(views) ** -0.5


Basis = TrainingKernel | Features
