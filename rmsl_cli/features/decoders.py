"""Where photos are decoded: on the calling thread, or in processes of their own.

Part of decoding holds the interpreter's lock, so threads stop gaining at about 1,000 photos a
second. That is enough for a network on the CPU, but not for many cores that feed a GPU.
"""

import hashlib
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.backend import get_context

from rmsl_cli.errors import InputError
from rmsl_cli.features import photos as photo_module
from rmsl_cli.features.decoding import is_nearly_one_colour
from rmsl_cli.features.encoder import BATCH_PHOTOS, Batch, Resize, channels_first
from rmsl_cli.features.photos import BrokenPhoto, Photo
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.processes import start_worker

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")

# With fewer, processes do not make up for the second that they take to start.
LEAST_THREADS = 4
LEAST_PHOTOS = 2000
DIGEST_BYTES = 16
ONE_COLOUR = b"!"


class Decoders:
    """Runs work on photos for several threads, in the given processes or else on those threads."""

    def __init__(self, processes: ProcessPoolExecutor | None = None) -> None:
        self._processes = processes

    def each(self, work: Callable[[Photo], T], photos: Sequence[Photo]) -> list[T | BrokenPhoto]:
        """For each photo, the result of `work` or the error that says why it cannot be read."""
        if self._processes is None:
            return _attempts(work, photos)
        results: list[T | BrokenPhoto] = []
        for start in range(0, len(photos), BATCH_PHOTOS):
            portable = _attempts(Photo.portable, photos[start : start + BATCH_PHOTOS])
            try:
                results += self._processes.submit(_attempts, work, portable).result()
            except BrokenExecutor as error:
                raise InputError(
                    f"a process that decodes photos died near {photos[start].location}, perhaps "
                    "for lack of memory. Run the command again with --jobs 2; it resumes."
                ) from error
        return results

    def batch(self, photos: Sequence[Photo]) -> Batch:
        """These photos as encoders take them."""
        if self._processes is None:
            return Batch([photo.decode() for photo in photos])
        return _DistantBatch(photos, self)


@contextmanager
def decoders_for(n_photos: int, n_threads: int) -> Iterator[Decoders]:
    """A process for each thread, if that pays for so many photos."""
    # Whoever starts a process has divided the cores already.
    is_worker = multiprocessing.parent_process() is not None
    if n_threads < LEAST_THREADS or n_photos < LEAST_PHOTOS or is_worker:
        yield Decoders()
        return
    processes = ProcessPoolExecutor(
        n_threads,
        initializer=_start,
        initargs=(os.getpid(), get_context().Lock()),
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        yield Decoders(processes)
    finally:
        processes.shutdown(kill_workers=True)


def checked_entry(photo: Photo) -> bytes:
    """The digest of a photo that decodes, and then ONE_COLOUR if it is nearly one colour."""
    mark = ONE_COLOUR if is_nearly_one_colour(photo.decode()) else b""
    return hashlib.sha256(photo.read()).digest()[:DIGEST_BYTES] + mark


class _DistantBatch(Batch):
    """Only the networks' small inputs come back from the processes."""

    def __init__(self, photos: Sequence[Photo], decoders: Decoders) -> None:
        self._photos = photos
        self._decoders = decoders
        self._shared = {}

    @cached_property
    def images(self) -> Sequence["Image"]:  # type: ignore[override]
        return [photo.decode() for photo in self._photos]

    def resized(self, resize: Resize) -> list[Array]:
        pixels = []
        for result in self._decoders.each(partial(_resized, resize), self._photos):
            if isinstance(result, BrokenPhoto):
                raise result
            pixels.append(result)
        return pixels


def _start(parent: int, huge_photo_lock: Any) -> None:
    start_worker(parent)
    photo_module.huge_photo_lock = huge_photo_lock


def _resized(resize: Resize, photo: Photo) -> Array:
    return channels_first(resize(photo.decode()))


def _attempts(
    work: Callable[[Photo], T], photos: Sequence[Photo | BrokenPhoto]
) -> list[T | BrokenPhoto]:
    results: list[T | BrokenPhoto] = []
    for photo in photos:
        try:
            results.append(photo if isinstance(photo, BrokenPhoto) else work(photo))
        except BrokenPhoto as error:
            results.append(error)
    return results
