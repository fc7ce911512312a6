"""A set of readable photos, and parallel, resumable passes over it."""

import hashlib
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rmsl_cli.arrays import Array
from rmsl_cli.data.text import listing
from rmsl_cli.errors import warn
from rmsl_cli.features.encoder import Batch, Encoder
from rmsl_cli.features.photo_cache import Shelf, default_folder, make_key
from rmsl_cli.features.photos import BrokenPhoto, Photo, is_nearly_one_colour
from rmsl_cli.files import write_text

S = TypeVar("S")
T = TypeVar("T")

BATCH_PHOTOS = 16
BLOCK_PHOTOS = 256
# A checked photo's entry is its digest, and then this mark if the photo is nearly one colour.
_DIGEST_BYTES, _ONE_COLOUR = 16, b"!"


@dataclass(frozen=True)
class Workspace:
    """How many threads to use (default: one per core), and the cache's folder."""

    jobs: int | None = None
    cache: Path | None = None

    @property
    def folder(self) -> Path:
        """The cache's folder."""
        return self.cache or default_folder()

    @property
    def threads(self) -> int:
        """How many batches are worked on at once."""
        return self.jobs or cpu_count()

    def note(self, kind: str, text: str) -> Path:
        """Save a list that is too long for a message."""
        path = self.folder / f"{make_key(kind, text)}.txt"
        write_text(path, text.encode(errors="replace").decode())
        return path

    def map(
        self, work: Callable[[Sequence[S]], T], items: Sequence[S], title: str, unit: str = "photos"
    ) -> Generator[tuple[Sequence[S], T], None, None]:
        """Each batch of items with its result, in order, with few batches in memory at once."""
        if not items:
            return
        jobs = self.threads
        running: deque[tuple[Sequence[S], Future[T]]] = deque()
        starts = iter(range(0, len(items), BATCH_PHOTOS))
        # Decoding, BLAS and the networks release the interpreter lock, so threads are enough,
        # and they share one copy of the weights.
        pool = ThreadPoolExecutor(jobs)
        with threadpool_limits(1), _progress(len(items), title, unit) as bar:
            try:
                while True:
                    while len(running) < 2 * jobs and (start := next(starts, None)) is not None:
                        batch = items[start : start + BATCH_PHOTOS]
                        running.append((batch, pool.submit(work, batch)))
                    if not running:
                        return
                    batch, future = running.popleft()
                    yield batch, future.result()
                    bar.update(len(batch))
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
    """Photos known to be readable, each with the digest of its file's content."""

    photos: list[Photo]
    digests: list[str]
    workspace: Workspace

    def __len__(self) -> int:
        return len(self.photos)

    def subset(self, rows: Sequence[int] | Array) -> "Collection":
        """Some of the photos."""
        photos, digests = [self.photos[row] for row in rows], [self.digests[row] for row in rows]
        return Collection(photos, digests, self.workspace)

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
        missing = {name: self._shelf(encoders[name]).missing(self.digests) for name in encoders}
        missing = {name: digests for name, digests in missing.items() if digests}
        for name in missing:
            encoders[name].prepare()
        photo_of = dict(zip(self.digests, self.photos, strict=True))
        pending = [digest for digest in photo_of if any(digest in m for m in missing.values())]

        def work(digests: Sequence[str]) -> dict[str, Array]:
            batch = Batch([photo_of[digest].decode() for digest in digests])
            names = [name for name in missing if not missing[name].isdisjoint(digests)]
            return {name: encoders[name].encode(batch).astype("<f4") for name in names}

        with closing(self.workspace.map(work, pending, "+".join(missing))) as results:
            for digests, views in results:
                for name, rows in views.items():
                    entries = zip(digests, map(np.ndarray.tobytes, rows), strict=True)
                    self._shelf(encoders[name]).put(entries)

    def blocks(self, encoder: Encoder) -> Iterator[Array]:
        """The encoded rows in the photos' order, a bounded block at a time."""
        shelf = self._shelf(encoder)
        for start in range(0, len(self), BLOCK_PHOTOS):
            digests = self.digests[start : start + BLOCK_PHOTOS]
            # Damage may have shown only while rows were added, or have come since.
            if shelf.missing(digests):
                shelf.verify()
                self.encode({encoder.recipe["kind"]: encoder})
            rows = shelf.get(digests)
            yield np.stack([np.frombuffer(row, dtype="<f4") for row in rows])


def check_photos(
    photos: Sequence[Photo], workspace: Workspace
) -> tuple[Collection, dict[int, str]]:
    """The readable photos, and the cause of failure by position for each of the others.

    A file is read again only if its size or time has changed since it was last found readable.
    """
    shelf = Shelf(workspace.folder, make_key("files"))
    stamps, broken = {}, {}
    for row, photo in enumerate(photos):
        try:
            stamps[row] = photo.stamp()
        except OSError as error:
            broken[row] = error.strerror or str(error)

    def check(rows: Sequence[int]) -> list[tuple[str, bytes]]:
        entries = []
        for row in rows:
            try:
                image = photos[row].decode()
            except BrokenPhoto as error:
                broken[row] = error.cause
            else:
                digest = hashlib.sha256(photos[row].location.read_bytes()).digest()[:_DIGEST_BYTES]
                mark = _ONE_COLOUR if is_nearly_one_colour(image) else b""
                entries.append((stamps[row], digest + mark))
        return entries

    known = dict(shelf.entries(stamps.values()))
    pending = [row for row, stamp in stamps.items() if stamp not in known]
    for _, entries in workspace.map(check, pending, "checking"):
        shelf.put(entries)
        known.update(entries)
    sound = [row for row in stamps if row not in broken]
    digests = [known[stamps[row]][:_DIGEST_BYTES].hex() for row in sound]
    if plain := [photos[row].name for row in sound if known[stamps[row]][_DIGEST_BYTES:]]:
        warn(
            f"{len(plain):,} photos decode to nearly one colour: {listing(plain)}. If they show "
            "more, as with 12 bits in a 16-bit TIFF, stretch them to the full range or to 8 bits."
        )
    collection = Collection([photos[row] for row in sound], digests, workspace)
    return collection, dict(sorted(broken.items()))
