"""Identifying a photo by its pixels, whatever its name and its metadata."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.text import listing
from rmsl_cli.errors import warn
from rmsl_cli.features.collection import Collection
from rmsl_cli.features.photo_cache import Shelf, make_key

_DIGEST_BYTES = 16


def pixel_digests(photos: Collection) -> list[str]:
    """For each photo a digest of its decoded pixels, which writing keywords does not change."""
    shelf = Shelf(photos.workspace.folder, make_key("pixels"))
    photo_of = dict(zip(photos.digests, photos.photos, strict=True))

    def digest_pixels(file_digests: Sequence[str]) -> list[tuple[str, bytes]]:
        entries = []
        for file_digest in file_digests:
            image = photo_of[file_digest].decode()
            content = str(image.size).encode() + image.tobytes()
            entries.append((file_digest, hashlib.sha256(content).digest()[:_DIGEST_BYTES]))
        return entries

    known = dict(shelf.entries(photo_of))
    lacking = [file_digest for file_digest in photo_of if file_digest not in known]
    for _, entries in photos.workspace.map(digest_pixels, lacking, "identifying"):
        shelf.put(entries)
        known.update(entries)
    return [known[file_digest].hex() for file_digest in photos.digests]


@dataclass(frozen=True)
class Pictures:
    """A collection in which copies of a photo count once, and share their answers.

    `photos` has all photos. `keys` names each distinct picture, and `distinct` has its first
    photo. `rows` has, for each of `photos`, its picture's index in `keys` and `distinct`.
    """

    photos: Collection
    keys: list[str]
    distinct: Collection
    rows: Array

    @classmethod
    def of(cls, photos: Collection, keys: Sequence[str]) -> "Pictures":
        """The pictures of these photos. Those with one key are copies."""
        row_of = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        rows = np.array([row_of[key] for key in keys])
        _, firsts = np.unique(rows, return_index=True)
        return cls(photos, list(row_of), photos.subset(firsts), rows)

    def signs(self, tags: Dataset) -> Array:
        """Pictures x tags: 1 for yes, -1 for no and 0 for unknown. `tags` has a row a photo."""
        known = np.broadcast_to(tags.labeled[:, None], tags.labels.shape)
        if tags.masks.known is not None:
            known = known & tags.masks.known
        said_yes = np.zeros((len(self.keys), len(tags.classes)), bool)
        said_no = np.zeros_like(said_yes)
        np.logical_or.at(said_yes, self.rows, known & tags.labels)
        np.logical_or.at(said_no, self.rows, known & ~tags.labels)
        disputed = np.flatnonzero((said_yes & said_no).any(axis=1))
        if len(disputed):
            names = listing([self.distinct.photos[row].name for row in disputed])
            warn(f"{tags.source}: copies of {names} differ in their tags; each gets them all.")
        return np.select([said_yes, said_no], [1, -1]).astype(np.int8)
