"""Features that are stored as one array, or one file, for each image."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePath

from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.importing.arrays.plans.library import Library
from rmsl_cli.importing.arrays.plans.plan import Reference
from rmsl_cli.importing.arrays.variables import Variable


def with_rows_gathered(variables: list[Variable], library: Library) -> list[Variable]:
    """The variables, with those that are named after images as the rows of one matrix."""
    listed = [variable.ids or variable.texts or () for variable in variables]
    images = {
        _bare(name) for names in {id(each): each for each in listed}.values() for name in names
    }
    groups: dict[Reference, list[Variable]] = defaultdict(list)
    for variable in variables:
        if variable.matrix is not None and (pattern := _pattern_of(variable, images)):
            groups[pattern].append(variable)
    gathered = [pattern for pattern, rows in groups.items() if _are_alike(rows)]
    taken = {id(variable) for pattern in gathered for variable in groups[pattern]}
    matrices = [_as_named_by(pattern, library) for pattern in gathered]
    return [variable for variable in variables if id(variable) not in taken] + matrices


def _bare(name: str) -> str:
    return FILE_SUFFIX.sub("", name.replace("\\", "/").rpartition("/")[2])


def _pattern_of(variable: Variable, images: set[str]) -> Reference | None:
    """The reference to a variable, with a * for the image that it is named after."""
    file, path = variable.file, variable.path

    def is_image(name: str) -> bool:
        return FILE_SUFFIX.search(name) is not None or name in images

    for place, name in enumerate(path):
        if is_image(name) and (min(variable.shape) == 1 or FILE_SUFFIX.search(name)):
            # A group of vectors may be a view, or the folder that its photos were in.
            return Reference(file.origin, "/".join((*path[:place], "*", *path[place + 1 :])))
    origin = PurePath(file.origin)
    if is_image(origin.stem) and min(variable.shape) == 1:
        return Reference(
            os.path.join(os.path.dirname(file.origin), f"*{origin.suffix}"), "/".join(path)
        )
    return None


def _are_alike(rows: list[Variable]) -> bool:
    return len(rows) > 2


def _as_named_by(pattern: Reference, library: Library) -> Variable:
    """The matrix, under a file name that gives its view a name: that of its file or folder."""
    matrix = library.find(pattern)
    if "*" in pattern.file:
        folder = PurePath(os.path.abspath(pattern.file)).parent.name
        matrix = replace(matrix, file=replace(matrix.file, name=folder + matrix.file.suffix))
    return matrix
