"""What every method is: a scikit-learn estimator from views and labels to class scores."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rmsl_cli.errors import InputError, NotApplicable
from rmsl_cli.methods import filling
from rmsl_cli.methods.input_checks import check_names, check_views, listed_views, signed_labels
from rmsl_cli.numerics.scaling import check_magnitude
from rmsl_cli.numerics.view import View
from rmsl_cli.rules import Number, Rule
from rmsl_cli.utils.arrays import Array, row_blocks

NEEDS_LABELS = "it needs labelled images, and there are none"
NEEDS_NAMES = "a view with class vectors, such as siglip"
RANDOM_STATE = Number(0, whole=True, also=(None,))


class Annotator(BaseEstimator):
    """The base class of all methods: a scikit-learn estimator from views and labels to scores.

    A view is one kind of features of the images, as an n x d matrix. Every method has `fit`,
    `decision_function` and `predict`, which check their input. To write a method, subclass this one
    with three members:

    - `__init__` stores each parameter under its own name, and does nothing else.
    - `_fit(views, Y)` learns from a list of `View` objects and an n x c matrix of labels. In it 1
      is a present class, -1 an absent one, and a row of zeros an unlabelled image.
    - `_scores(views)` returns an n x c matrix in which higher means likelier. It may be called on a
      block of the test images at a time.

    `_fit` may raise `rmsl_cli.errors.NotApplicable`, and a run then skips the method and gives that
    reason. A run sets a parameter called `random_state` to its seed, unless it is given an
    estimator in which that is not None.

    Attributes
    ----------
    view_widths_ : list of int
        The number of columns of each view that `fit` was given.
    view_means_ : list of arrays of shape (n_columns,)
        Each view's mean training row. It stands in for the row of an image that lacks the view.
    tags_per_image_ : int
        The mean number of classes of a labelled image, rounded. `predict` marks that many.
    class_vectors_ : list of ClassVectors or None
        Each view's class vectors, or None. Only a method with `takes_names` has this.

    Notes
    -----
    A subclass may set these class attributes:

    - `rules` maps parameters to their allowed values from `rmsl_cli.rules`, as in `{"alpha":
      POSITIVE}`. They are checked before training.
    - `single_view = True` says that the method takes exactly one view. `EarlyFusion` and
      `LateFusion` extend it to several.
    - `handles` names the missing data that the method leaves out by itself. With "absent views", it
      finds them in each view's `present`. With "unknown labels", they are single zeros in Y. What
      it does not name is filled in first: an absent row becomes the view's mean row, and an unknown
      label counts as absent. With "single positives" too, `single_positive=true` gives the
      method each image's other labels as unknown, and not as absent.
    - `takes_names = True` gives the method `class_vectors_`. If a view has any, it may be fitted
      with no labelled image.
    - `takes_regions = True` lets a caller give `regions`, which it finds in each view's `regions`.
    - `gives_log_odds = True` says that the scores are log-odds, and so need no calibration.
    - `decides_at_zero = True` says that the method has chosen its own thresholds, and that a score
      of 0 or more means yes.

    Examples
    --------
    A method that scores a class by the inner product with its mean labelled image:

    >>> import numpy as np
    >>> from rmsl_cli import Annotator
    >>> class MeanImage(Annotator):
    ...     single_view = True
    ...     def _fit(self, views, Y):
    ...         has_class = Y > 0
    ...         self.means_ = has_class.T @ views[0].matrix() / has_class.sum(axis=0)[:, None]
    ...     def _scores(self, views):
    ...         return views[0].matrix() @ self.means_.T
    >>> X = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, 0.5]])
    >>> Y = np.array([[1, -1], [-1, 1], [0, 0]])  # the third image is unlabelled
    >>> model = MeanImage().fit(X, Y)
    >>> model.decision_function([[0.9, 0.2]]).tolist()
    [[0.9, 0.2]]
    >>> model.predict([[0.9, 0.2]]).tolist()
    [[1, 0]]
    """

    rules: ClassVar[dict[str, Rule]] = {}
    single_view: ClassVar[bool] = False
    handles: ClassVar[tuple[str, ...]] = ()
    takes_names: ClassVar[bool] = False
    takes_regions: ClassVar[bool] = False
    gives_log_odds: ClassVar[bool] = False
    decides_at_zero: ClassVar[bool] = False

    def _fit(self, views: list[View], Y: Array) -> None:
        """Learn from Y, which holds 1, -1, and a row of zeros for an unlabelled image.

        Y is float64, or int8 if it is huge.
        """
        raise NotImplementedError

    def _scores(self, views: list[View]) -> Array:
        """An images x classes matrix; higher means more likely."""
        raise NotImplementedError

    def learned(self, view_names: Sequence[str]) -> dict[str, float]:
        """The numbers that the fit chose by itself, for a run to report. Most methods have none.

        Parameters
        ----------
        view_names : list of str
            The views' names, in the order of fitting.

        Returns
        -------
        dict of str to float
            Each entry becomes a column `learned_<name>` of results.csv.
        """
        return {}

    def can_leave_out(self, what: str) -> bool:
        """Whether one kind of missing data reaches the method as it is, and is not filled in.

        Parameters
        ----------
        what : {"absent views", "unknown labels", "single positives"}
            The kind of missing data.

        Returns
        -------
        bool
            True if the method leaves it out by itself.
        """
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
        regions: Any = None,
    ) -> Self:
        """Learn from the training images, labelled or not.

        The features are used as they are given, whereas a run scales them first.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of them
            The features, with one matrix for each view. A matrix may be sparse.
        Y : array of shape (n_images, n_classes)
            1 for a present class, -1 for an absent one, and a row of zeros for an unlabelled image.
            With `labeled` or `known`, it may hold 1 and 0 instead.
        labeled : array of bool of shape (n_images,), default=None
            True for the images whose labels are known. The other rows of Y are ignored.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        known : array of bool of shape (n_images, n_classes), default=None
            True for the single labels that are known. The other entries of Y are ignored.
        class_vectors : list of arrays of shape (n_classes, n_columns), default=None
            For each view, the classes' names as its encoder embeds them, or None. Only a method
            that reads names takes them.
        regions : list of arrays of shape (n_images, n_regions, n_columns), default=None
            For each view, vectors for parts of each image as its encoder gave them, or None. Only
            a method that reads regions takes them.

        Returns
        -------
        Annotator
            The estimator itself, fitted.

        Raises
        ------
        InputError
            If a parameter is out of range, or the input is malformed.
        NotApplicable
            If the method cannot run on this problem, as when it would not fit in memory.
        """
        canonical = self._canonical_params()
        checked = self._check_views(views, present, regions)
        for index, given in enumerate(listed_views(views)):
            # A View comes from a run, whose scaling has checked it.
            if not isinstance(given, View):
                check_magnitude(checked[index], f"view {index + 1}")
        if self.single_view and len(checked) > 1:
            raise InputError(
                f"{type(self).__name__} takes one view and got {len(checked)}; "
                "wrap it in EarlyFusion or LateFusion."
            )
        signed = signed_labels(Y, labeled, len(checked[0]), known, may_be_empty=self.takes_names)
        if self.takes_names:
            self.class_vectors_ = check_names(class_vectors, checked, signed.shape[1])
            if not any(self.class_vectors_) and not signed.any():
                raise NotApplicable(f"with no labelled image it needs {NEEDS_NAMES}")
        elif class_vectors is not None:
            raise InputError(
                f"{type(self).__name__} makes no use of class_vectors; leave them out."
            )
        self.tags_per_image_ = _tags_per_image(signed)
        if known is not None and not self.can_leave_out(filling.UNKNOWN_LABELS):
            signed = filling.filled_labels(signed)
        as_given = {name: getattr(self, name) for name in canonical}
        self.__dict__.update(canonical)
        try:
            # `map` is lazy, so a fit too large for memory is declined before any row is read.
            self._fit(self._filled(checked, map(filling.mean_row, checked)), signed)
        finally:
            self.__dict__.update(as_given)
        self.view_means_ = [filling.mean_row(view) for view in checked]
        self.view_widths_ = [view.shape[1] for view in checked]
        return self

    def decision_function(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """Score each class for new images.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of them
            The new images' features, with the same views in the same order as in `fit`.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        regions : list of arrays of shape (n_images, n_regions, n_columns), default=None
            The new images' regions, if the method was fitted with regions.

        Returns
        -------
        array of shape (n_images, n_classes)
            Higher means likelier. For most methods the scores only rank, and are no probabilities.
        """
        checked = self._check_new_views(views, present, regions)
        scorer = self
        if canonical := self._canonical_params():
            scorer = copy(self)
            scorer.__dict__.update(canonical)
        return scorer._scores(checked)

    def predict(self, views: Any, present: Any = None, regions: Any = None) -> Array:
        """Mark each new image's best classes, as many as a labelled image had on average.

        Parameters
        ----------
        views : array of shape (n_images, n_columns), or a list of them
            The new images' features, with the same views in the same order as in `fit`.
        present : array of bool of shape (n_images, n_views), default=None
            False where an image lacks a view. None means that every image has every view.
        regions : list of arrays of shape (n_images, n_regions, n_columns), default=None
            The new images' regions, if the method was fitted with regions.

        Returns
        -------
        array of int of shape (n_images, n_classes)
            1 for the `tags_per_image_` highest scores of each image, and 0 for the others.
        """
        scores = self.decision_function(self._check_views(views, present, regions))
        return best_classes(scores, self.tags_per_image_)

    def _canonical_params(self) -> dict[str, Any]:
        """Check the parameters, and return the canonical form of those that were given in another.

        `_fit` and `_scores` see those, so that k=5.0 counts as 5. Others see what was given.
        """
        given = {name: getattr(self, name) for name in self.rules}
        checked = {name: rule.check(name, given[name]) for name, rule in self.rules.items()}
        return {name: each for name, each in checked.items() if type(each) is not type(given[name])}

    def _filled(self, views: list[View], means: Iterable[Array]) -> list[View]:
        if self.can_leave_out(filling.ABSENT_VIEWS) or all(v.present is None for v in views):
            return views
        return list(map(filling.filled_view, views, means))

    def _check_views(self, views: Any, present: Any, regions: Any) -> list[View]:
        if regions is not None and not self.takes_regions:
            raise InputError("this method makes no use of regions; leave them out.")
        return check_views(views, present, regions)

    def _check_new_views(self, views: Any, present: Any = None, regions: Any = None) -> list[View]:
        check_is_fitted(self, "view_widths_")
        checked = self._check_views(views, present, regions)
        widths = [view.shape[1] for view in checked]
        if widths != self.view_widths_:
            raise InputError(
                f"the model was fitted to views of {self.view_widths_} columns and got {widths}; "
                "give the same views in the same order."
            )
        return self._filled(checked, self.view_means_)


def seed_of(estimator: Any) -> int:
    """The seed of a fit. Without a `random_state` it is 0, so that a fit can be repeated."""
    return int(estimator.random_state or 0)


def _tags_per_image(Y: Array) -> int:
    """The mean number of classes of a labelled image, rounded, and at least 1."""
    blocks = [Y[block] for block in row_blocks(*Y.shape)]
    positive = sum(np.count_nonzero(block > 0, axis=0) for block in blocks)
    known = sum(np.count_nonzero(block, axis=0) for block in blocks)
    mean = float(np.sum(positive / np.maximum(known, 1)))
    # Rounded twice, so that exactly a half does not depend on the order of the sum.
    return max(1, round(round(mean, 9)))


def best_classes(scores: Array, count: int) -> Array:
    """A 0/1 matrix that marks each row's `count` highest scores; ties go to the first class."""
    marked = np.zeros(scores.shape, dtype=int)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    np.put_along_axis(marked, best, 1, axis=1)
    return marked
