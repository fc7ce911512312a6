"""Work that fits share (Gram matrices, graphs, decompositions), and what it cost."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

T = TypeVar("T")
# A value and its column number.
_BYTES_PER_SPARSE_ENTRY = 8 + 4


def _arrays_in(value: Any, seen: set[int]) -> Iterator[Any]:
    """The dense and sparse arrays that `value` holds, through containers and attributes."""
    if id(value) in seen or isinstance(value, Cache) or callable(value):
        return
    seen.add(id(value))
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        yield value
        return
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list | tuple):
        value = getattr(value, "__dict__", {}).values()
    for part in value:
        yield from _arrays_in(part, seen)


def size_in_bytes(value: Any) -> int:
    """The memory of the arrays that `value` holds."""
    return sum(
        _BYTES_PER_SPARSE_ENTRY * array.nnz if sparse.issparse(array) else array.nbytes
        for array in _arrays_in(value, set())
    )


def freeze(value: Any) -> None:
    """Make the arrays that `value` holds read-only."""
    for array in _arrays_in(value, set()):
        if sparse.issparse(array):
            # SciPy would otherwise do this in place, on first need.
            if hasattr(array, "sum_duplicates"):
                array.sum_duplicates()
            freeze(vars(array))
        else:
            array.flags.writeable = False


@dataclass
class Timing:
    """The seconds that a block of work took.

    `computed` has the seconds of each cached result that the block made. `reused` has the seconds
    that each result which it found in the cache once took to make.
    """

    elapsed: float = 0.0
    computed: dict[Hashable, float] = field(default_factory=dict)
    reused: dict[Hashable, float] = field(default_factory=dict)

    @property
    def standalone(self) -> float:
        """Seconds that the block would have taken with an empty cache."""
        saved = sum(seconds for key, seconds in self.reused.items() if key not in self.computed)
        return self.elapsed + saved


class _Kept(NamedTuple):
    value: Any
    n_bytes: int
    # The seconds that this result took, and that each result which it drew on took.
    seconds: dict[Hashable, float]


class Cache:
    """Results by key; the least recently used go first when `max_bytes` is passed."""

    def __init__(self, max_bytes: int = 2**30) -> None:
        self.max_bytes = max_bytes
        self._entries: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._bytes = 0
        self._open_timings: list[Timing] = []

    def __reduce__(self) -> tuple[type, tuple[int]]:
        # A copy starts empty, so pickling a fitted model does not carry all shared work along.
        return Cache, (self.max_bytes,)

    @contextmanager
    def timing(self) -> Iterator[Timing]:
        """Time a block, so that a fit is charged for shared work whoever did it first."""
        timing = Timing()
        self._open_timings.append(timing)
        start = time.perf_counter()
        try:
            yield timing
        finally:
            timing.elapsed = time.perf_counter() - start
            self._open_timings.pop()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result under `key`, computed if absent. Its arrays are read-only."""
        if key in self._entries:
            self._entries.move_to_end(key)
            entry = self._entries[key]
            for timing in self._open_timings:
                timing.reused.update(entry.seconds)
            return entry.value
        with self.timing() as inner:
            value = compute()
        own_seconds = max(0.0, inner.elapsed - sum(inner.computed.values()))
        for timing in self._open_timings:
            timing.computed[key] = own_seconds
        freeze(value)
        entry = _Kept(
            value, size_in_bytes(value), inner.reused | inner.computed | {key: own_seconds}
        )
        self._entries[key] = entry
        self._bytes += entry.n_bytes
        while self._bytes > self.max_bytes and len(self._entries) > 1:
            _, oldest = self._entries.popitem(last=False)
            self._bytes -= oldest.n_bytes
        return value
