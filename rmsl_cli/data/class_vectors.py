"""The classes' names, embedded in the space of a view: /class_vectors/<VIEW>."""

from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np

from rmsl_cli.data import file_format
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.utils.arrays import Array

GROUP = "class_vectors"
# The file's attribute with the texts that were embedded in the place of some names.
DESCRIPTIONS = "class_descriptions"


def check_class_vectors(given: Any, shape: tuple[int, int], where: str) -> Array:
    """The vectors, which must be finite numbers of this shape: classes x the view's columns."""
    if given.shape != shape or given.dtype.kind not in file_format.NUMERIC_KINDS:
        raise InputError(
            f"{where} has shape {given.shape} and type {given.dtype}. It must be a matrix of "
            f"{shape[0]} classes x {shape[1]} columns, as wide as its view."
        )
    vectors = np.asarray(given)
    file_format.check_finite(vectors, where)
    return vectors


def checked_by_view(
    given: Mapping[str, Any], views: Mapping[str, Any], n_classes: int, where: str
) -> dict[str, Array]:
    """The class vectors of some of these views."""
    for name in given:
        if name not in views:
            raise InputError(f"{where}: {unknown_name('view', name, views)}")
    return {
        name: check_class_vectors(vectors, (n_classes, views[name].shape[1]), f"{where}/{name}")
        for name, vectors in given.items()
    }


def read_class_vectors(
    file: h5py.File, views: Mapping[str, Any], n_classes: int
) -> dict[str, Array]:
    """The file's class vectors, by view."""
    group = file_format.member(file, GROUP)
    where = f"{file.filename}: /{GROUP}"
    if group is None:
        return {}
    if not isinstance(group, h5py.Group):
        raise InputError(f"{where} must be a group, with one matrix for each view that has any.")
    stored = {name: file_format.array_in(group, name) for name in group}
    return checked_by_view(stored, views, n_classes, where)
