"""What every method is: a scikit-learn estimator from views and labels to class scores."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rmsl_cli.arrays import Array, row_blocks
from rmsl_cli.data.class_vectors import check_class_vectors
from rmsl_cli.data.sparse_rows import SparseRows
from rmsl_cli.errors import InputError, NotApplicable
from rmsl_cli.methods import filling
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.name_scores import ClassVectors
from rmsl_cli.numerics.scaling import check_magnitude
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import Rule

NEEDS_LABELS = "it needs labelled images, and there are none"
NEEDS_NAMES = "a view with class vectors, such as siglip"


class Annotator(BaseEstimator):
    """Base of all methods. A subclass writes `__init__`, `_fit` and `_scores`.

    `rules` gives each parameter's allowed values. A method with `single_view = True` takes
    exactly one view; `rmsl_cli.methods.fusion` extends it to several.

    `handles` names what the method can leave out by itself: "absent views", which it finds in
    each view's `present`, and "unknown labels", which are single zeros in Y. Whatever it does not
    name is filled in first, by the rule in `filling`.

    A method with `takes_names = True` finds in `class_vectors_` each view's `ClassVectors`, or
    None. If a view has any, it may be fitted with no labelled image.
    """

    rules: ClassVar[dict[str, Rule]] = {}
    single_view: ClassVar[bool] = False
    handles: ClassVar[tuple[str, ...]] = ()
    takes_names: ClassVar[bool] = False
    # Whether a score is the log-odds of its class, and so needs no calibration.
    gives_log_odds: ClassVar[bool] = False
    # Whether the method has chosen its own thresholds, and says yes with a score of 0 or more.
    decides_at_zero: ClassVar[bool] = False

    def _fit(self, views: list[View], Y: Array) -> None:
        """Learn from Y: 1, -1, and zeros for an unlabelled image (float64; int8 if huge)."""
        raise NotImplementedError

    def _scores(self, views: list[View]) -> Array:
        """An images x classes matrix; higher means more likely."""
        raise NotImplementedError

    def learned(self, view_names: Sequence[str]) -> dict[str, float]:
        """What the fit chose by itself and a run should report, by name."""
        return {}

    def can_leave_out(self, what: str) -> bool:
        """Whether absent views, or unknown labels, reach the method unfilled."""
        return what in self.handles

    def fit(
        self,
        views: Any,
        Y: Any,
        labeled: Any = None,
        *,
        present: Any = None,
        known: Any = None,
        class_vectors: Any = None,
    ) -> Self:
        """Fit to one n x d matrix per view.

        `Y` holds 1, -1, and a row of zeros for an unlabelled image. A 0/1 matrix needs
        `labeled`, a mask of the rows whose labels are known, or `known`, an n x c mask of the
        known labels. `present` is n x views, and false where an image lacks a view.
        `class_vectors` lists, for each view, the classes' names as c x d, or None.
        """
        for name, rule in self.rules.items():
            # In its canonical form, so that k=5.0 counts as 5.
            setattr(self, name, rule.check(name, getattr(self, name)))
        checked = check_views(views, present)
        for number, (view, given) in enumerate(zip(checked, _listed(views), strict=True), start=1):
            if not isinstance(given, View):
                check_magnitude(view, f"view {number}")
        if self.single_view and len(checked) > 1:
            raise InputError(
                f"{type(self).__name__} takes one view and got {len(checked)}; "
                "wrap it in EarlyFusion or LateFusion."
            )
        signed = signed_labels(Y, labeled, len(checked[0]), known, self.takes_names)
        if self.takes_names:
            self.class_vectors_ = _check_names(class_vectors, checked, signed.shape[1])
            if not any(self.class_vectors_) and not signed.any():
                raise NotApplicable(f"with no labelled image it needs {NEEDS_NAMES}")
        elif class_vectors is not None:
            raise InputError(
                f"{type(self).__name__} makes no use of class_vectors; leave them out."
            )
        self.tags_per_image_ = _tags_per_image(signed)
        if known is not None and not self.can_leave_out(filling.UNKNOWN_LABELS):
            signed = filling.filled_labels(signed)
        # Lazily, so that a fit too large for memory is declined before any row is read.
        self._fit(self._filled(checked, map(filling.mean_row, checked)), signed)
        self.view_means_ = [filling.mean_row(view) for view in checked]
        self.view_widths_ = [view.shape[1] for view in checked]
        return self

    def decision_function(self, views: Any, present: Any = None) -> Array:
        """Class scores for new images, n x c."""
        return self._scores(self._check_new_views(views, present))

    def predict(self, views: Any, present: Any = None) -> Array:
        """1 for each image's best classes, as many as a labelled image had on average; else 0."""
        scores = self.decision_function(check_views(views, present))
        return best_classes(scores, self.tags_per_image_)

    def _filled(self, views: list[View], means: Iterable[Array]) -> list[View]:
        if self.can_leave_out(filling.ABSENT_VIEWS) or all(v.present is None for v in views):
            return views
        return list(map(filling.filled_view, views, means))

    def _check_new_views(self, views: Any, present: Any = None) -> list[View]:
        check_is_fitted(self, "view_widths_")
        checked = check_views(views, present)
        widths = [view.shape[1] for view in checked]
        if widths != self.view_widths_:
            raise InputError(
                f"the model was fitted to views of {self.view_widths_} columns and got {widths}; "
                "give the same views in the same order."
            )
        return self._filled(checked, self.view_means_)


def _tags_per_image(Y: Array) -> int:
    blocks = [Y[block] for block in row_blocks(*Y.shape)]
    positive = sum(np.count_nonzero(block > 0, axis=0) for block in blocks)
    known = sum(np.count_nonzero(block, axis=0) for block in blocks)
    # Rounded twice, so that exactly a half does not hang on the order of the sum.
    return max(1, round(round(float(np.sum(positive / np.maximum(known, 1))), 9)))


def best_classes(scores: Array, count: int) -> Array:
    """A 0/1 matrix that marks each row's `count` highest scores; ties go to the first class."""
    marked = np.zeros(scores.shape, dtype=int)
    np.put_along_axis(marked, np.argsort(-scores, axis=1, kind="stable")[:, :count], 1, axis=1)
    return marked


def labeled_rows(Y: Array) -> Array:
    """The mask of labelled images in a 1/-1/0 label matrix."""
    return np.asarray(Y.any(axis=1))


def _listed(views: Any) -> list[Any]:
    """One matrix, or a sequence of them, as a list."""
    is_sequence = isinstance(views, Sequence) and not isinstance(views, str)
    if is_sequence and (not views or isinstance(views[0], View) or np.ndim(views[0]) == 2):
        return list(views)
    return [views]


def check_views(views: Any, present: Any = None) -> list[View]:
    """A list of views from one matrix or a sequence of them, and the mask of their present rows."""
    cache, given = Cache(), _listed(views)
    checked = [
        matrix if isinstance(matrix, View) else _as_view(matrix, number, cache)
        for number, matrix in enumerate(given, start=1)
    ]
    if not checked:
        raise InputError("no view was given; give one n x d matrix per view.")
    if len({len(view) for view in checked}) > 1:
        counts = ", ".join(f"view {t} has {len(view)}" for t, view in enumerate(checked, 1))
        raise InputError(f"views differ in their number of rows: {counts}. Rows must be images.")
    if present is not None:
        mask = _check_mask(present, "present", (len(checked[0]), len(checked)), "images x views")
        checked = [view.masked(column) for view, column in zip(checked, mask.T, strict=True)]
    for number, (view, matrix) in enumerate(zip(checked, given, strict=True), start=1):
        if not isinstance(matrix, View):
            _check_finite(view, number)
    return checked


def _check_names(given: Any, views: list[View], n_classes: int) -> list[ClassVectors | None]:
    if given is None:
        return [None] * len(views)
    listed = [given] if isinstance(given, np.ndarray) else given
    if not isinstance(listed, Sequence) or len(listed) != len(views):
        raise InputError(
            f"class_vectors must list a matrix, or None, for each of the {len(views)} views."
        )
    checked = []
    for number, (each, view) in enumerate(zip(listed, views, strict=True), start=1):
        if not isinstance(each, ClassVectors | None):
            shape, where = (n_classes, view.shape[1]), f"class_vectors of view {number}"
            each = ClassVectors(check_class_vectors(np.asarray(each), shape, where))
        checked.append(each)
    return checked


def _check_mask(given: Any, name: str, shape: tuple[int, ...], meaning: str) -> Array:
    mask = given.toarray() if sparse.issparse(given) else np.asarray(given)
    if mask.shape != shape or not (mask.dtype == bool or np.isin(mask, (0, 1)).all()):
        raise InputError(f"{name} must be {' x '.join(map(str, shape))} booleans, {meaning}.")
    return mask.astype(bool)


def _as_view(given: Any, number: int, cache: Cache) -> View:
    matrix = SparseRows(given) if sparse.issparse(given) else np.asarray(given)
    if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"view {number} has shape {matrix.shape} and type {matrix.dtype}; "
            "it must be a numeric n x d matrix with at least one row and column."
        )
    if isinstance(matrix, SparseRows):
        return View(matrix.__getitem__, matrix.shape, cache)
    return View.of(matrix, cache)


def _check_finite(view: View, number: int) -> None:
    for block, rows in view.blocks(dtype=None):
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            raise InputError(
                f"view {number} holds {rows[row, column]} at row {block.start + row}, column "
                f"{column} (counting from 0); remove or fill it, or mark its row in present=."
            )


def signed_labels(
    given: Any, labeled: Any, n_images: int, known: Any = None, may_be_empty: bool = False
) -> Array:
    """The paper's Y: 1, -1, and a row of zeros for an unlabelled image; 0 for an unknown label."""
    labels = given.toarray() if sparse.issparse(given) else np.asarray(given)
    if labels.ndim != 2 or len(labels) != n_images or labels.shape[1] == 0:
        raise InputError(f"Y has shape {labels.shape}; it must be {n_images} images x classes.")
    if labeled is not None:
        labeled = _check_mask(labeled, "labeled", (n_images,), "one per image")
    if known is not None:
        known = _check_mask(known, "known", labels.shape, "images x classes")
        # An unknown label must say nothing, not even of how the others are written.
        labels = np.where(known, labels, np.int8(1))
        labeled = known.any(axis=1) & (True if labeled is None else labeled)
        return signed_labels(labels, labeled, n_images, None, may_be_empty) * known
    mask = labeled_rows(labels) if labeled is None else labeled
    if not (may_be_empty or mask.any()):
        raise InputError("no image is labelled; at least one row of Y must be.")
    has_zero = has_negative = False
    for block in row_blocks(*labels.shape):
        rows = labels[block][mask[block]]
        negative, zero = rows == -1, rows == 0
        if not ((rows == 1) | negative | zero).all():
            raise InputError("Y may hold only 1, -1 and 0.")
        has_zero, has_negative = has_zero or zero.any(), has_negative or negative.any()
    if has_zero and (labeled is None or has_negative):
        raise InputError(
            "a labelled row of Y holds 0, which could mean absent or unknown. Write absent "
            "classes as -1, or pass a 0/1 matrix with labeled=<mask of the labelled rows>, "
            "or known=<mask of the known labels>."
        )
    # A million rows by a thousand tags must stay one byte each, and be copied only if need be.
    dtype = np.int8 if labels.size > 2**26 else np.float64
    if dtype is np.int8 and labels.dtype == dtype and labeled is None:
        return labels
    signed = np.zeros(labels.shape, dtype=dtype)
    for block in row_blocks(*labels.shape):
        signed[block] = (2 * (labels[block] == 1).astype(np.int8) - 1) * mask[block, None]
    return signed
