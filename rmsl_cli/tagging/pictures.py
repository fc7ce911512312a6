"""The distinct pictures of a collection, and which of them a verdict is about."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import warn
from rmsl_cli.features.collection import Collection
from rmsl_cli.tagging.pixel_hashes import PixelDigests, turned_digests
from rmsl_cli.tagging.verdicts import Verdict
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing, tidy


@dataclass(frozen=True)
class Pictures:
    """A collection in which copies of a photo count once, and share their answers.

    `photos` has all photos. `keys` names each distinct picture, and `distinct` has its first
    photo. `rows` has, for each of `photos`, its picture's index in `keys` and `distinct`.
    `row_of` has that index by any of the picture's `PixelDigests`.
    """

    photos: Collection
    keys: list[str]
    distinct: Collection
    rows: Array
    row_of: dict[str, int]

    @classmethod
    def of(cls, photos: Collection, digests: Sequence[PixelDigests]) -> "Pictures":
        """The pictures of these photos. Those with the same stored pixels are copies."""
        keys = list(dict.fromkeys(each.stored for each in digests))
        row_of = {key: row for row, key in enumerate(keys)}
        for each in digests:
            row_of.setdefault(each.upright, row_of[each.stored])
        rows = np.array([row_of[each.stored] for each in digests])
        _, firsts = np.unique(rows, return_index=True)
        return cls(photos, keys, photos.subset(firsts), rows, row_of)

    @cached_property
    def _row_of_file(self) -> dict[str, int]:
        return dict(zip(self.photos.digests, self.rows.tolist(), strict=True))

    @cached_property
    def _row_of_name(self) -> dict[str, int]:
        names = (photo.name for photo in self.photos.photos)
        return dict(zip(names, self.rows.tolist(), strict=True))

    @cached_property
    def _numbers_of_file_name(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, photo in enumerate(self.photos.photos):
            numbers[_parts(photo.name)[-1]].append(number)
        return numbers

    def ending_in(self, typed: str) -> dict[int, str]:
        """By their rows, the names of the pictures whose path ends as typed, in any case."""
        wanted = _parts(typed)
        names: dict[int, str] = {}
        for number in self._numbers_of_file_name.get(wanted[-1], ()):
            photo = self.photos.photos[number]
            is_on_disk = isinstance(photo.location, Path)
            path = os.path.abspath(str(photo.location)) if is_on_disk else photo.name
            if _parts(path)[-len(wanted) :] == wanted:
                names.setdefault(int(self.rows[number]), photo.name)
        return names

    def about(self, row: int, verdict: Verdict) -> Verdict:
        """The verdict, with the name and the hashes of a picture."""
        photo, digest = self.distinct.photos[row], self.distinct.digests[row]
        return verdict._replace(image=photo.name, digest=digest, pixels=self.keys[row])

    def located(self, verdict: Verdict) -> Verdict:
        """The verdict, with the name and the hashes that its photo has today, if it is here."""
        # A name counts only in a verdict without hashes: another photo may bear it by now.
        if verdict.digest or verdict.pixels:
            row = self._row_of_file.get(verdict.digest, self.row_of.get(verdict.pixels))
            row = self._row_of_turned_namesake(verdict) if row is None else row
        else:
            typed = verdict.image.replace("\\", "/").removeprefix("./")
            row = self._row_of_name.get(verdict.image, self._row_of_name.get(typed))
        return verdict if row is None else self.about(row, verdict)

    def _row_of_turned_namesake(self, verdict: Verdict) -> int | None:
        """The photo of the verdict's name, if that is the verdict's picture when it is turned."""
        row = self._row_of_name.get(verdict.image)
        if row is None:
            return None
        photo, digest = self.distinct.photos[row], self.distinct.digests[row]
        turned = turned_digests(photo, digest, self.photos.workspace.folder)
        return row if verdict.pixels in turned else None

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


def _parts(path: str) -> list[str]:
    parts = tidy(path).casefold().replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")] or [""]
