"""How a dataset's rows were drawn, and whether its downloads were the known ones."""

import json
from dataclasses import dataclass

import h5py
import numpy as np

from rmsl_cli.errors import InputError

# A copy that lacks only a few dead or broken photos still stands for the whole dataset.
NEARLY_ALL = 0.99
_SAMPLED_FROM = "sampled_from"
_UNVERIFIED = "unverified_downloads"


@dataclass(frozen=True)
class Provenance:
    """What a caption must say of where the rows came from.

    Attributes
    ----------
    sampled_from : int or None
        For a random sample, the number of images that it was drawn from.
    unverified : tuple of str
        The downloads that were accepted although their checksums were not the known ones.
    """

    sampled_from: int | None = None
    unverified: tuple[str, ...] = ()

    @classmethod
    def read(cls, file: h5py.File) -> "Provenance":
        """From a dataset file's optional attributes."""
        count = file.attrs.get(_SAMPLED_FROM)
        if count is not None and not (isinstance(count, np.integer) and count > 0):
            raise InputError(
                f"{file.filename}: the attribute {_SAMPLED_FROM} is {count}. Store a whole number "
                "above 0, or leave it out."
            )
        try:
            unverified = tuple(map(str, json.loads(file.attrs.get(_UNVERIFIED, "[]"))))
        except (TypeError, ValueError):
            raise InputError(
                f"{file.filename}: the attribute {_UNVERIFIED} is not a list in JSON. Store one, "
                "or leave it out."
            ) from None
        return cls(None if count is None else int(count), unverified)

    def write(self, file: h5py.File) -> None:
        """As a dataset file's attributes."""
        if self.sampled_from is not None:
            file.attrs[_SAMPLED_FROM] = self.sampled_from
        if self.unverified:
            file.attrs[_UNVERIFIED] = json.dumps(self.unverified)

    def stands_for(self, n_images: int, n_whole: int) -> bool:
        """Whether results on so many rows estimate those on a whole dataset of `n_whole`."""
        return (self.sampled_from or n_images) >= NEARLY_ALL * n_whole

    def note(self, n_images: int, official: tuple[str, int] | None) -> str:
        """The words for a caption; empty for a whole dataset from the known downloads."""
        notes = []
        if official is not None:
            name, n_official = official
            part = f"{n_images:,} of the {n_official:,} images of {name}"
            part += f" ({n_images / n_official:.1%})"
            if self.sampled_from is not None:
                part = f"a random sample of {part}"
                if not self.stands_for(n_images, n_official):
                    part += f", drawn from {self.sampled_from:,} of them"
            if n_images < n_official:
                notes.append(part)
        if self.unverified:
            notes.append(f"unverified data: the checksum differs for {', '.join(self.unverified)}")
        return "; ".join(notes)
