"""Where photos are decoded: on the calling thread, or in processes of their own.

Part of decoding holds the interpreter's lock, so threads stop gaining at about 1,000 photos a
second. That is enough for a network on the CPU, but not for many cores that feed a GPU.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

from rmsl_cli.errors import InputError
from rmsl_cli.features.decoder_process import DecoderProcess
from rmsl_cli.features.decoding import is_nearly_one_colour
from rmsl_cli.features.encoder import BATCH_PHOTOS, Batch, Resize, channels_first
from rmsl_cli.features.photos import BrokenPhoto, Photo
from rmsl_cli.utils.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")

# With fewer, processes do not make up for the second that they take to start.
LEAST_THREADS = 4
LEAST_PHOTOS = 2000
# The parent could not take in the photos of more.
MOST_PROCESSES = 32
DIGEST_BYTES = 16
ONE_COLOUR = b"!"


class Decoders:
    """Runs work on photos for several threads, in the given processes or else on those threads."""

    def __init__(self, processes: Sequence[DecoderProcess] = ()) -> None:
        self._has_processes = bool(processes)
        self._idle: SimpleQueue[DecoderProcess] = SimpleQueue()
        for process in processes:
            self._idle.put(process)

    def each(self, work: Callable[[Photo], T], photos: Sequence[Photo]) -> list[T | BrokenPhoto]:
        """For each photo, the result of `work` or the error that says why it cannot be read."""
        if not self._has_processes:
            return _attempts(work, photos)
        results: list[T | BrokenPhoto] = []
        for start in range(0, len(photos), BATCH_PHOTOS):
            portable = _attempts(Photo.portable, photos[start : start + BATCH_PHOTOS])
            process = self._idle.get()
            try:
                results += process.call(_attempts, work, portable)
            except ChildProcessError as error:
                raise InputError(
                    f"a process that decodes photos died near {photos[start].location}, perhaps "
                    "for lack of memory. Run the command again with --jobs 2; it resumes."
                ) from error
            finally:
                self._idle.put(process)
        return results

    def batch(self, photos: Sequence[Photo]) -> Batch:
        """These photos as encoders take them."""
        if not self._has_processes:
            return Batch([photo.decode() for photo in photos])
        return _DistantBatch(photos, self)


@contextmanager
def decoders_for(n_photos: int, n_threads: int) -> Iterator[Decoders]:
    """A process for each thread, if that pays for so many photos."""
    if n_threads < LEAST_THREADS or n_photos < LEAST_PHOTOS:
        yield Decoders()
        return
    with ExitStack() as stack:
        lock = Path(stack.enter_context(TemporaryDirectory(prefix="rmsl-")), "huge-photo")
        started = (closing(DecoderProcess(lock)) for _ in range(min(n_threads, MOST_PROCESSES)))
        yield Decoders([stack.enter_context(process) for process in started])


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

    # Before Python 3.12, a cached_property would make all threads take turns.
    @property
    def images(self) -> Sequence["Image"]:  # type: ignore[override]
        return self.shared("images", lambda: [photo.decode() for photo in self._photos])

    def resized(self, resize: Resize) -> list[Array]:
        pixels = []
        for result in self._decoders.each(partial(_resized, resize), self._photos):
            if isinstance(result, BrokenPhoto):
                raise result
            pixels.append(result)
        return pixels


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
