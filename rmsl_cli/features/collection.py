"""A set of readable photos, and parallel, resumable passes over it."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rmsl_cli.errors import warn
from rmsl_cli.features.decoders import DIGEST_BYTES, ONE_COLOUR, checked_entry, decoders_for
from rmsl_cli.features.encoder import BATCH_PHOTOS, GPU_BATCH, Batch, Encoder
from rmsl_cli.features.photo_cache import (
    Shelf,
    make_key,
    row_to_bytes,
    rows_from_bytes,
)
from rmsl_cli.features.photos import BrokenPhoto, Photo
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import cache_folder, write_text
from rmsl_cli.utils.text import listing

S = TypeVar("S")
T = TypeVar("T")

BLOCK_PHOTOS = 256  # read together from the cache
# Raise a format's version when it decodes differently. The other formats keep their features.
_DECODER_VERSIONS = dict.fromkeys((".tif", ".tiff", ".jp2"), "-2")


@dataclass(frozen=True)
class Workspace:
    """The threads, the cache and the device that work on photos uses.

    Parameters
    ----------
    jobs : int, default=None
        The number of threads, and of the processes that decode many photos. None means one for each
        core.
    cache : Path, default=None
        The cache's folder. None means $RMSL_CACHE, or else ~/.cache/rmsl.
    device : {"auto", "cpu", "cuda", "mps"}, default="auto"
        Where networks run. "auto" takes a GPU if PyTorch can use one.
    """

    jobs: int | None = None
    cache: Path | None = None
    device: str = "auto"

    @property
    def folder(self) -> Path:
        """The cache's folder."""
        return self.cache or cache_folder()

    @property
    def threads(self) -> int:
        """How many batches are worked on at once."""
        return self.jobs or cpu_count()

    def note(self, kind: str, text: str) -> Path:
        """Save a list that is too long for a message in the cache, and return its path."""
        path = self.folder / f"{make_key(kind, text)}.txt"
        write_text(path, text.encode(errors="replace").decode())
        return path

    def map(
        self,
        work: Callable[[Sequence[S]], T],
        items: Sequence[S],
        title: str,
        unit: str = "photos",
        size: int = BATCH_PHOTOS,
    ) -> Generator[tuple[Sequence[S], T], None, None]:
        """Run `work` on batches of the items, in threads, and yield each batch with its result.

        The batches come in order, and at most two for each thread are in memory at once.
        `title` and `unit` label the progress bar.
        """
        if not items:
            return
        batches = (items[i : i + size] for i in range(0, len(items), size))
        running: deque[tuple[Sequence[S], Future[T]]] = deque()
        # Decoding, BLAS and the networks release the interpreter lock, so threads are enough,
        # and they share one copy of the weights.
        n_threads = self.threads
        pool = ThreadPoolExecutor(n_threads)

        def start_batches(count: int) -> None:
            for batch in islice(batches, count):
                running.append((batch, pool.submit(work, batch)))

        with threadpool_limits(1), _progress(len(items), title, unit) as bar:
            try:
                start_batches(2 * n_threads)
                while running:
                    batch, future = running.popleft()
                    yield batch, future.result()
                    bar.update(len(batch))
                    start_batches(1)
            finally:
                pool.shutdown(cancel_futures=True)


def announce(text: str) -> None:
    """Tell the user what is going on, beside the progress bars."""
    tqdm.write(text, file=sys.stderr)


def _progress(total: int, title: str, unit: str) -> tqdm:
    # A log file gets a line now and then, not ten a second.
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        total=total, desc=title, unit=f" {unit}", delay=1, mininterval=interval, maxinterval=60
    )


@dataclass(frozen=True)
class Collection:
    """Photos that are known to be readable. `check_photos` makes one.

    Attributes
    ----------
    photos : list of Photo
        The photos.
    digests : list of str
        A hash of each photo's file.
    workspace : Workspace
        The threads and the cache to use.
    """

    photos: list[Photo]
    digests: list[str]
    workspace: Workspace

    def __len__(self) -> int:
        return len(self.photos)

    def subset(self, rows: Sequence[int] | Array) -> "Collection":
        """The photos at these positions."""
        photos = [self.photos[row] for row in rows]
        digests = [self.digests[row] for row in rows]
        return Collection(photos, digests, self.workspace)

    @cached_property
    def cache_names(self) -> list[str]:
        """The name under which each photo's features are cached."""
        return [
            digest + _DECODER_VERSIONS.get(PurePosixPath(photo.name).suffix.lower(), "")
            for photo, digest in zip(self.photos, self.digests, strict=True)
        ]

    def _shelf(self, encoder: Encoder) -> Shelf:
        return Shelf(self.workspace.folder, encoder.key)

    def batches(self, work: Callable[[Batch], T], title: str) -> Iterator[T]:
        """The results of `work` on all the photos, a batch at a time, uncached."""
        results = self.workspace.map(
            lambda photos: work(Batch([photo.decode() for photo in photos])), self.photos, title
        )
        return (result for _, result in results)

    def encode(self, encoders: Mapping[str, Encoder]) -> None:
        """Add to the cache the rows of these views that it lacks; `blocks` then reads them."""
        missing: dict[str, set[str]] = {}
        for name, encoder in encoders.items():
            if digests := self._shelf(encoder).missing(self.cache_names):
                missing[name] = digests
        for name in missing:
            encoders[name].prepare(self.workspace.device)
        photo_of = dict(zip(self.cache_names, self.photos, strict=True))
        missing_anywhere = set().union(*missing.values())
        pending = [digest for digest in photo_of if digest in missing_anywhere]
        has_gpu = any(encoders[name].is_on_gpu for name in missing)

        def encode_batch(digests: Sequence[str]) -> dict[str, Array]:
            batch = decoders.batch([photo_of[digest] for digest in digests])
            names = [name for name in missing if not missing[name].isdisjoint(digests)]
            return {name: encoders[name].encode(batch) for name in names}

        size = GPU_BATCH if has_gpu else BATCH_PHOTOS
        n_decoders = self.workspace.threads if has_gpu else 1
        with ExitStack() as stack:
            decoders = stack.enter_context(decoders_for(len(pending), n_decoders))
            store = {
                name: stack.enter_context(self._shelf(encoders[name]).filling()) for name in missing
            }
            batches = self.workspace.map(encode_batch, pending, "+".join(missing), size=size)
            for batch_digests, views in stack.enter_context(closing(batches)):
                for name, rows in views.items():
                    stored = [row_to_bytes(row, encoders[name].row_type) for row in rows]
                    store[name](zip(batch_digests, stored, strict=True))

    def blocks(self, encoder: Encoder) -> Iterator[Array]:
        """The encoded rows in the photos' order, a bounded block at a time."""
        shelf = self._shelf(encoder)
        for start in range(0, len(self), BLOCK_PHOTOS):
            digests = self.cache_names[start : start + BLOCK_PHOTOS]
            found = dict(shelf.entries(digests))
            # The cache may have been damaged or emptied since `encode` filled it.
            if found.keys() != set(digests):
                shelf.verify()
                self.encode({encoder.recipe["kind"]: encoder})
                found = dict(zip(digests, shelf.get(digests), strict=True))
            yield rows_from_bytes([found[digest] for digest in digests], encoder.row_type)


def check_photos(
    photos: Sequence[Photo], workspace: Workspace
) -> tuple[Collection, dict[int, str]]:
    """Find out which photos can be read.

    A file is decoded only if it has changed since it was last found readable.

    Parameters
    ----------
    photos : sequence of Photo
        The photos to check.
    workspace : Workspace
        The threads and the cache to use.

    Returns
    -------
    collection : Collection
        The readable photos, in the given order.
    broken : dict of int to str
        For the position of each other photo, why it cannot be read.
    """
    shelf = Shelf(workspace.folder, make_key("files"))
    stamps: dict[int, str] = {}
    broken: dict[int, str] = {}
    for row, photo in enumerate(photos):
        try:
            stamps[row] = photo.stamp()
        except OSError as error:
            broken[row] = error.strerror or str(error)

    def check(rows: Sequence[int]) -> list[bytes | BrokenPhoto]:
        return decoders.each(checked_entry, [photos[row] for row in rows])

    known = dict(shelf.entries(stamps.values()))
    pending = [row for row, stamp in stamps.items() if stamp not in known]
    with (
        decoders_for(len(pending), workspace.threads) as decoders,
        shelf.filling() as store,
        closing(workspace.map(check, pending, "checking")) as batches,
    ):
        for rows, entries in batches:
            for row, entry in zip(rows, entries, strict=True):
                if isinstance(entry, BrokenPhoto):
                    broken[row] = entry.cause
                else:
                    known[stamps[row]] = entry
                    store([(stamps[row], entry)])

    readable, digests, one_colour = [], [], []
    for row, stamp in stamps.items():
        if row in broken:
            continue
        entry = known[stamp]
        readable.append(photos[row])
        digests.append(entry[:DIGEST_BYTES].hex())
        if entry[DIGEST_BYTES:] == ONE_COLOUR:
            one_colour.append(photos[row].name)
    if one_colour:
        which = "1 photo decodes" if len(one_colour) == 1 else f"{len(one_colour):,} photos decode"
        warn(
            f"{which} to nearly one colour: {listing(one_colour)}. "
            "If they show more, as with 12 bits in a 16-bit TIFF, stretch them to the full range "
            "or to 8 bits."
        )
    return Collection(readable, digests, workspace), dict(sorted(broken.items()))
