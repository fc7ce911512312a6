"""Vectors for parts of each image, in the space of a view: /regions/<VIEW>."""

from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np

from rmsl_cli.data import file_format
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.utils.arrays import Array

GROUP = "regions"


class FlatRegions:
    """Stored regions as a matrix, in which an image's vectors lie side by side in its row."""

    def __init__(self, stored: Any) -> None:
        n_images, n_regions, width = stored.shape
        self._stored = stored
        self.shape = n_images, n_regions * width
        self.dtype = stored.dtype
        self.chunks = getattr(stored, "chunks", None)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | Array) -> Array:
        return np.asarray(self._stored[rows]).reshape(-1, self.shape[1])


def check_regions(given: Any, view_shape: tuple[int, ...], where: str) -> Any:
    """The array, which must hold numbers as images x regions x the view's columns."""
    n_images, width = view_shape
    fits = len(given.shape) == 3 and given.shape[::2] == (n_images, width) and given.shape[1] > 0
    if not fits or given.dtype.kind not in file_format.NUMERIC_KINDS:
        raise InputError(
            f"{where} has shape {given.shape} and type {given.dtype}. It must hold numbers as "
            f"{n_images} images x regions x {width} columns, as wide as its view."
        )
    return given


def check_finite_regions(regions: Array, present: Array | None, where: str) -> None:
    """Refuse regions in memory that are not finite, in an image that has their view."""
    for image in np.arange(len(regions)) if present is None else np.flatnonzero(present):
        if not np.isfinite(regions[image]).all():
            region, column = np.argwhere(~np.isfinite(regions[image]))[0]
            raise InputError(
                f"{where} holds {regions[image, region, column]} at image {image}, region "
                f"{region}, column {column} (counting from 0). Remove or fill it."
            )


def checked_regions(
    given: Mapping[str, Any], views: Mapping[str, Any], where: str
) -> dict[str, Any]:
    """The regions of some of these views."""
    for name in given:
        if name not in views:
            raise InputError(f"{where}: {unknown_name('view', name, views)}")
    return {
        name: check_regions(each, views[name].shape, f"{where}/{name}")
        for name, each in given.items()
    }


def find_regions(file: h5py.File, views: Mapping[str, Any]) -> dict[str, Any]:
    """The file's regions by view, still on disk."""
    group = file_format.member(file, GROUP)
    where = f"{file.filename}: /{GROUP}"
    # Before regions were read, a file could keep an array of its owner's under this name.
    if not isinstance(group, h5py.Group):
        return {}
    stored = {name: file_format.array_in(group, name) for name in group if name in views}
    return checked_regions(stored, views, where)
