"""Kernel forms of the linear learners: the same learner on kernel-PCA coordinates."""

from typing import Any

import numpy as np

from rmsl_cli.methods.base import seed_of
from rmsl_cli.methods.metric.base import EmbeddingLearner
from rmsl_cli.methods.metric.dca import DCA
from rmsl_cli.methods.metric.itml import ITML
from rmsl_cli.methods.metric.lfda import LDA, LFDA
from rmsl_cli.methods.metric.principal_axes import Axes, kernel_axes, sample_of
from rmsl_cli.numerics.kernels import KERNELS, Kernel
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import COUNT, POSITIVE, Choice
from rmsl_cli.utils.arrays import Array


class Kernelized(EmbeddingLearner):
    """Makes a linear learner work on kernel principal components, which gives its kernel form.

    List it before that learner among a class's bases.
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
        landmarks = sample.subset(sample_of(len(sample), self.n_landmarks, seed_of(self)))
        kernel = Kernel.fit(landmarks, self.kernel, self.width)
        return kernel_axes(landmarks, kernel, self.n_components)


class KPCA(Kernelized):
    """The Euclidean distance between kernel principal components (`method=kpca`).

    Kernel PCA, of Schölkopf et al. (1998). The distance does not depend on the tags.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=300
        The learner works on this many leading kernel principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel. "chi2" is for histograms, with `scaling=l1`, and needs non-negative features.
    width : float, default=1.0
        The kernel's scale, as a multiple of the mean distance between the landmarks.
    n_landmarks : int, default=5000
        With more images than this, the kernel's principal axes come from a random sample of this
        size (Nyström).

    Attributes
    ----------
    components_ : array of shape (n_axes, n_axes)
        The identity, as no map is learned.
    axes_ : Axes
        The principal axes, which give an image its coordinates.
    reference_ : array of shape (n_labeled, n_dimensions)
        The labelled images in the learned space.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    def _learn_map(self, Z: Array, sample: View, Y: Array) -> dict[str, Any]:
        return {"components_": np.eye(Z.shape[1])}


class GDA(Kernelized, LDA):
    """Generalised discriminant analysis (`method=gda`).

    A reconstruction of the method of Baudat and Anouar (2000). It is Fisher's linear discriminant
    analysis of the groups, on kernel principal components. It keeps one direction fewer than there
    are groups, each of unit length.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=300
        The learner works on this many leading kernel principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    constraints : {"topics", "classes", "hierarchy", "joint"}, default="topics"
        How the tags become groups. "topics", "classes" and "hierarchy" group the images by a topic
        model, by their rarest tag, and by Ward linkage. "joint" clusters tags and features
        together. With "shared_tags", which gives no groups, a run skips the method.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    reg : float, default=1.0
        Added to the diagonal of the scatter within groups, in units of its mean eigenvalue. A large
        value keeps the learner from magnifying noise.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel. "chi2" is for histograms, with `scaling=l1`, and needs non-negative features.
    width : float, default=1.0
        The kernel's scale, as a multiple of the mean distance between the landmarks.
    n_landmarks : int, default=5000
        With more images than this, the kernel's principal axes come from a random sample of this
        size (Nyström).

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    axes_ : Axes
        The principal axes, which give an image its coordinates.
    reference_ : array of shape (n_labeled, n_dimensions)
        The labelled images in the learned space.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    rules = Kernelized.rules | LDA.rules


class KDCA(Kernelized, DCA):
    """Kernel discriminative component analysis (`method=kdca`).

    A reconstruction: it is `DCA` on kernel principal components. With a linear kernel and the same
    parameters, it gives `DCA`'s metric.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=300
        The learner works on this many leading kernel principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    constraints : {"topics", "classes", "hierarchy", "joint"}, default="topics"
        How the tags become groups. "topics", "classes" and "hierarchy" group the images by a topic
        model, by their rarest tag, and by Ward linkage. "joint" clusters tags and features
        together. With "shared_tags", which gives no groups, a run skips the method.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    reg : float, default=1.0
        Added to the diagonal of the scatter within groups, in units of its mean eigenvalue. A large
        value keeps the learner from magnifying noise.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel. "chi2" is for histograms, with `scaling=l1`, and needs non-negative features.
    width : float, default=1.0
        The kernel's scale, as a multiple of the mean distance between the landmarks.
    n_landmarks : int, default=5000
        With more images than this, the kernel's principal axes come from a random sample of this
        size (Nyström).

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    axes_ : Axes
        The principal axes, which give an image its coordinates.
    reference_ : array of shape (n_labeled, n_dimensions)
        The labelled images in the learned space.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    reg: float = 1.0

    rules = Kernelized.rules | DCA.rules


class KLFDA(Kernelized, LFDA):
    """Kernel local Fisher discriminant analysis (`method=klfda`).

    A reconstruction: it is `LFDA` on kernel principal components. With a linear kernel and the same
    parameters, it gives `LFDA`'s metric.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=300
        The learner works on this many leading kernel principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    constraints : {"topics", "classes", "hierarchy", "joint"}, default="topics"
        How the tags become groups. "topics", "classes" and "hierarchy" group the images by a topic
        model, by their rarest tag, and by Ward linkage. "joint" clusters tags and features
        together. With "shared_tags", which gives no groups, a run skips the method.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    reg : float, default=0.1
        Added to the diagonal of the scatter within groups, in units of its mean eigenvalue. A large
        value keeps the learner from magnifying noise.
    n_directions : int, default=100
        The most directions that are kept.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel. "chi2" is for histograms, with `scaling=l1`, and needs non-negative features.
    width : float, default=1.0
        The kernel's scale, as a multiple of the mean distance between the landmarks.
    n_landmarks : int, default=5000
        With more images than this, the kernel's principal axes come from a random sample of this
        size (Nyström).

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    axes_ : Axes
        The principal axes, which give an image its coordinates.
    reference_ : array of shape (n_labeled, n_dimensions)
        The labelled images in the learned space.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    reg: float = 0.1

    rules = Kernelized.rules | LFDA.rules


class KITML(Kernelized, ITML):
    """Kernel information-theoretic metric learning (`method=kitml`).

    A reconstruction: it is `ITML` on kernel principal components. With a linear kernel and the same
    parameters, it gives `ITML`'s metric.

    A tag's score is the number of an image's `k` nearest labelled images that have it. Unlabelled
    images play no part. The method takes one view. `EarlyFusion` and `LateFusion` extend it to
    several, as does `method.fusion` in a run.

    Parameters
    ----------
    k : int or "auto", default="auto"
        The number of neighbours that vote. "auto" is the largest odd number whose square is at most
        the count of the commonest tag.
    n_components : int, default=300
        The learner works on this many leading kernel principal components, scaled to a mean squared
        distance of about 1.
    max_images : int, default=20000
        The metric is learned from a random sample of at most this many labelled images. All
        labelled images vote.
    random_state : int, default=None
        Seeds that sample, and every other random choice of the fit.
        With None, a run gives its own seed, and any other fit uses 0.
    constraints : {"topics", "classes", "hierarchy", "joint", "shared_tags"}, default="topics"
        How the tags become must-links and cannot-links. "topics", "classes" and "hierarchy" group
        the images by a topic model, by their rarest tag, and by Ward linkage. "joint" clusters tags
        and features together. "shared_tags" links the images that have several tags in common.
        `ConstrainedLearner` has the details.
    n_groups : int, default=100
        The most groups that "topics", "hierarchy" and "joint" make.
    gamma : float, default=0.03
        The weight of the broken bounds. A small value keeps the metric near the Euclidean one.
    n_pairs : int, default=20000
        The most pairs that are sampled, with half of them must-links.
    max_iter : int, default=200
        The most iterations of L-BFGS. A fit that needs more gives a `ConvergenceWarning`.
    tol : float, default=1e-5
        The fit stops when an iteration lowers the objective by less than this share of itself.
    kernel : {"rbf", "chi2", "linear"}, default="rbf"
        The kernel. "chi2" is for histograms, with `scaling=l1`, and needs non-negative features.
    width : float, default=1.0
        The kernel's scale, as a multiple of the mean distance between the landmarks.
    n_landmarks : int, default=5000
        With more images than this, the kernel's principal axes come from a random sample of this
        size (Nyström).

    Attributes
    ----------
    components_ : array of shape (n_axes, n_dimensions)
        The learned map from the principal coordinates. Distances after it are Euclidean.
    bounds_ : (float, float)
        The largest squared distance that a must-link should have, and the least for a cannot-link.
        It is not set if there was no pair.
    objective_ : array of float
        The objective at the start and after each iteration.
    axes_ : Axes
        The principal axes, which give an image its coordinates.
    reference_ : array of shape (n_labeled, n_dimensions)
        The labelled images in the learned space.
    k_ : int
        The number of neighbours that is used.
    tags_ : sparse array of shape (n_labeled, n_classes)
        The labelled images' tags, as 0 and 1.
    key_ : tuple
        Names this fit in the cache that fits share.
    view_widths_, view_means_, tags_per_image_
        As for every `Annotator`.
    """

    rules = Kernelized.rules | ITML.rules
