"""One view of a set of images: its rows, in memory or streamed, and what follows from them."""

import hashlib
import uuid
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.linalg import squared_lengths
from rmsl_cli.numerics.memory import require_memory
from rmsl_cli.utils.arrays import BLOCK_BYTES, Array, row_blocks

T = TypeVar("T")


def fingerprint(array: Array) -> str:
    """A cache key for an array's content, such as a label matrix or a choice of rows."""
    digest = hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()
    return f"{array.dtype}{array.shape}{digest[:32]}"


class View:
    """One kind of features of a set of images: an n x d matrix, with a cache for its results.

    A method gets its features as views. `matrix` gives all the rows, and `blocks` streams them. A
    run hands the same views to every method, so a Gram matrix or a graph is made once for all of
    them. What a view returns is shared, and therefore read-only.

    Parameters
    ----------
    read : callable
        From an array of row numbers to those rows. `View.of` wraps a matrix in memory.
    shape : (int, int)
        The numbers of images and of columns.
    cache : Cache, default=None
        Where results are kept. None makes a new cache.
    key : hashable, default=None
        Names these rows in the cache. None makes a key that no other view has.

    Attributes
    ----------
    present : array of bool of shape (n_images,), or None
        False for each image that lacks the view, whose row is then zeros. None if all have it.
    regions : View or None
        Vectors for parts of each image, side by side in its row. Each is as wide as this view. They
        are as the encoder gave them, and never scaled.

    Examples
    --------
    >>> view = View.of(np.array([[3.0, 4.0], [1.0, 0.0]]))
    >>> view.sq_distances().tolist()
    [[0.0, 20.0], [20.0, 0.0]]
    >>> view.memo("column sums", lambda: view.matrix().sum(axis=0)).tolist()
    [4.0, 4.0]
    """

    present: Array | None = None
    regions: "View | None" = None
    # A run may know a quicker way to this view's Gram matrix. It gives None where it has none.
    _quick_gram: Callable[[], Array | None] | None = None

    def __init__(
        self,
        read: Callable[[Array], Array],
        shape: tuple[int, int],
        cache: Cache | None = None,
        key: Hashable | None = None,
    ) -> None:
        self._read = read
        self.shape = shape
        self.cache = Cache() if cache is None else cache
        self.key = uuid.uuid4().hex if key is None else key

    @staticmethod
    def of(matrix: ArrayLike, cache: Cache | None = None, key: Hashable | None = None) -> "View":
        """A view of a matrix that is already in memory."""
        return _MatrixView(np.asarray(matrix), cache, key)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.matrix(), dtype=dtype, copy=copy)

    def __copy__(self) -> "View":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return View.of, (self.matrix(),), {"present": self.present}

    def memo(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Compute a result once for this view, and share it with every later fit.

        Parameters
        ----------
        name : hashable
            Names the result. It must hold everything but the view that the result depends on.
        compute : callable
            Takes no argument, and is called only if the result is not in the cache.

        Returns
        -------
        object
            The result, with its arrays made read-only.
        """
        return self.cache.get((self.key, name), compute)

    def rows(self, index: ArrayLike | slice, dtype: Any = np.float64) -> Array:
        """Some rows, given as numbers, a slice or a mask, without loading the rest."""
        return np.asarray(self._read(self._row_numbers(index)), dtype=dtype)

    def _row_numbers(self, index: ArrayLike | slice) -> Array:
        if isinstance(index, slice):
            return np.arange(*index.indices(len(self)))
        numbers = np.asarray(index)
        if numbers.dtype == bool:
            if numbers.shape != (len(self),):
                raise IndexError(f"a mask needs {len(self)} values, not the shape {numbers.shape}")
            return np.flatnonzero(numbers)
        # NumPy makes an empty list into floats.
        return numbers if numbers.size else numbers.astype(np.intp)

    def present_rows(self) -> Array:
        """The row numbers of the images that have this view."""
        return np.arange(len(self)) if self.present is None else np.flatnonzero(self.present)

    def blocks(
        self, dtype: Any = np.float64, block_bytes: int = BLOCK_BYTES
    ) -> Iterator[tuple[slice, Array]]:
        """All rows in order, a bounded block at a time: each block's slice, and its rows."""
        for block in row_blocks(*self.shape, block_bytes):
            yield block, self.rows(block, dtype)

    def matrix(self) -> Array:
        """All rows as float64."""

        def read_all() -> Array:
            n, d = self.shape
            if 8 * n * d > BLOCK_BYTES:
                # Reading and scaling hold two copies.
                advice = "use fewer images, or reduce its columns first"
                require_memory(2 * 8.0 * n * d, f"a dense view of {n:,} x {d:,}", advice)
            # `read` may hand out its owner's array, whose flags are not ours to change.
            return self.rows(slice(None)).view()

        return self.memo("matrix", read_all)

    def subset(self, index: ArrayLike | slice) -> "View":
        """The view of some rows, given as numbers, a slice or a mask."""
        chosen = self._row_numbers(index)
        if np.array_equal(chosen, np.arange(len(self))):
            return self
        shape = (len(chosen), self.shape[1])
        key = (self.key, "rows", fingerprint(chosen))
        part = View(lambda rows: self._read(chosen[rows]), shape, self.cache, key)
        if self.present is not None and not self.present[chosen].all():
            part.present = self.present[chosen]
        if self.regions is not None:
            part.regions = self.regions.subset(chosen)
        return part

    def masked(self, present: ArrayLike) -> "View":
        """The view with some images absent. Their rows here are never read."""
        present = np.asarray(present, dtype=bool)
        if self.present is not None:
            present = present & self.present
        if present.all():
            return self

        def read(rows: Array) -> Array:
            values = np.zeros((len(rows), self.shape[1]))
            values[present[rows]] = self._read(rows[present[rows]])
            return values

        view = View(read, self.shape, self.cache, (self.key, "present", fingerprint(present)))
        view.present = present
        view.regions = self.regions
        return view

    def mean(self) -> Array:
        """The mean row."""
        return self.memo("mean", lambda: self.matrix().mean(axis=0))

    def centred(self) -> Array:
        """The rows less their mean, as float32. Centring first keeps the digits that vary."""

        def subtract() -> Array:
            return np.subtract(self.matrix(), self.mean(), out=np.empty(self.shape, np.float32))

        return self.memo("centred", subtract)

    def sq_norms(self) -> Array:
        """The squared length of each row."""
        return self.memo("sq_norms", lambda: squared_lengths(self.matrix()))

    def gram(self, other: "View | None" = None) -> Array:
        """Inner products of these rows with those of `other`, or with each other."""
        target = self if other is None else other

        def multiply() -> Array:
            X = self.matrix()
            if target.key != self.key:
                return X @ target.matrix().T
            if self._quick_gram and (gram := self._quick_gram()) is not None:
                return gram
            _, X = self._used_columns()
            return X @ X.T

        return self.memo(("gram", target.key), multiply)

    def weighted_sums(self, weights: Array) -> Array:
        """X^T weights: for each column of `weights`, the sum of the rows times its entries."""
        used, X = self._used_columns()
        sums = np.zeros((weights.shape[1], self.shape[1]))
        sums[:, used] = weights.T @ X
        return sums.T

    def _used_columns(self) -> tuple[Array | slice, Array]:
        """The columns that are not all zeros, as an index and as a matrix; or all, if most are."""

        def choose() -> tuple[Array, Array] | None:
            X = self.matrix()
            # Most bins of a colour histogram are empty in every image.
            if np.count_nonzero(X[:1]) >= 0.9 * X.shape[1]:
                return None
            used = np.flatnonzero(X.any(axis=0))
            return (used, X.take(used, axis=1)) if len(used) < 0.9 * X.shape[1] else None

        return self.memo("used columns", choose) or (slice(None), self.matrix())

    def sq_distances(self, other: "View | None" = None) -> Array:
        """Squared Euclidean distances, from the Gram matrix; a new array on every call."""
        target = self if other is None else other
        distances = self.gram(target) * -2.0
        distances += self.sq_norms()[:, None]
        distances += target.sq_norms()
        if target.key == self.key:
            np.fill_diagonal(distances, 0.0)
        return np.maximum(distances, 0.0, out=distances)


class _MatrixView(View):
    def __init__(self, matrix: Array, cache: Cache | None, key: Hashable | None) -> None:
        self._matrix = matrix.view()
        self._matrix.flags.writeable = False
        super().__init__(self._matrix.__getitem__, (matrix.shape[0], matrix.shape[1]), cache, key)

    def rows(self, index: ArrayLike | slice, dtype: Any = np.float64) -> Array:
        # A slice is not copied.
        chosen = index if isinstance(index, slice) else self._row_numbers(index)
        return np.asarray(self._matrix[chosen], dtype=dtype)

    def matrix(self) -> Array:
        return self._matrix if self._matrix.dtype == np.float64 else super().matrix()


class _JoinedView(View):
    """Views side by side. Its Gram matrix is the sum of theirs."""

    def __init__(self, parts: Sequence[View]) -> None:
        self.parts = list(parts)
        super().__init__(
            lambda rows: np.hstack([part._read(rows) for part in parts]),
            (len(parts[0]), sum(part.shape[1] for part in parts)),
            parts[0].cache,
            ("joined", *(part.key for part in parts)),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _JoinedView, (self.parts,)

    def matrix(self) -> Array:
        return self.memo("matrix", lambda: np.hstack([part.matrix() for part in self.parts]))

    def mean(self) -> Array:
        return np.concatenate([part.mean() for part in self.parts])

    def centred(self) -> Array:
        return self.memo("centred", lambda: np.hstack([part.centred() for part in self.parts]))

    def sq_norms(self) -> Array:
        return np.sum([part.sq_norms() for part in self.parts], axis=0)

    def gram(self, other: View | None = None) -> Array:
        target = self if other is None else other
        if not isinstance(target, _JoinedView) or _widths(target) != _widths(self):
            return super().gram(other)
        pairs = list(zip(self.parts, target.parts, strict=True))
        return self.memo(
            ("gram", target.key), lambda: reduce(np.add, (a.gram(b) for a, b in pairs))
        )


def _widths(view: _JoinedView) -> list[int]:
    return [part.shape[1] for part in view.parts]


def concatenate(views: Sequence[View]) -> View:
    """One view with the columns of all."""
    return views[0] if len(views) == 1 else _JoinedView(views)


def presence(views: Sequence[View]) -> Array:
    """Images x views: whether an image has the view."""
    masks = [np.ones(len(view), bool) if view.present is None else view.present for view in views]
    return np.column_stack(masks)
