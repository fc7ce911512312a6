"""Kernel forms of the linear learners: the same learner on kernel-PCA coordinates."""

from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.methods.metric.base import EmbeddingLearner
from rmsl_cli.methods.metric.dca import DCA
from rmsl_cli.methods.metric.itml import ITML
from rmsl_cli.methods.metric.lfda import LDA, LFDA
from rmsl_cli.methods.metric.principal_axes import Axes, kernel_axes, sample_of
from rmsl_cli.numerics.kernels import KERNELS, Kernel
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Choice


class Kernelized(EmbeddingLearner):
    """List it before a linear learner among a class's bases, and that learner uses a kernel.

    With more than `n_landmarks` images, the axes are those of a uniform sample (Nystrom).
    """

    n_components: int = 300
    kernel: str = "rbf"
    width: float = 1.0
    n_landmarks: int = 5000

    rules = EmbeddingLearner.rules | {
        "kernel": Choice(*KERNELS),
        "width": POSITIVE,
        "n_landmarks": COUNT,
    }

    def _numbers_needed(self, n: int, d: int) -> int:
        return super()._numbers_needed(n, d) + 4 * min(n, self.max_images, self.n_landmarks) ** 2

    def _axes(self, sample: View) -> Axes:
        landmarks = sample.subset(sample_of(len(sample), self.n_landmarks, self.random_state))
        kernel = Kernel.fit(landmarks, self.kernel, self.width)
        return kernel_axes(landmarks, kernel, self.n_components)


class KPCA(Kernelized):
    """Euclidean distance between kernel principal components (Schölkopf et al., 1998)."""

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        return {"components_": np.eye(Z.shape[1])}


class GDA(Kernelized, LDA):
    """Generalised discriminant analysis (Baudat and Anouar, 2000)."""

    rules = Kernelized.rules | LDA.rules


class KDCA(Kernelized, DCA):
    """Kernel DCA."""

    reg: float = 1.0

    rules = Kernelized.rules | DCA.rules


class KLFDA(Kernelized, LFDA):
    """Kernel LFDA."""

    reg: float = 0.1

    rules = Kernelized.rules | LFDA.rules


class KITML(Kernelized, ITML):
    """Kernel ITML."""

    rules = Kernelized.rules | ITML.rules
