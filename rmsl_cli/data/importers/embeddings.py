"""What comes with embeddings: a variable that marks the test images, and the classes' vectors."""

import re
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.class_vectors import check_class_vectors
from rmsl_cli.data.importers.naming import split_name
from rmsl_cli.data.importers.orientation import Stack
from rmsl_cli.data.importers.selection import Selection
from rmsl_cli.data.importers.variables import Matrix, ReadOptions, Variable
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError, warn

_SPLIT_NAME = re.compile(r"is_?test|is_?train|test_mask")


def with_split_marked(variables: list[Variable], options: ReadOptions) -> list[Variable]:
    """The variables, with the role of the split given to the one that --split or its name marks."""
    marked = []
    for variable in variables:
        name = (variable.path[-1] if variable.path else PurePath(variable.file.name).stem).lower()
        is_named = name == options.split.lower() if options.split else _SPLIT_NAME.fullmatch(name)
        if is_named and min(variable.shape) == 1 and variable.problem is None:
            options.table.applied.add(f"--split {name}")
            variable = replace(variable, role="split")
            if variable.matrix is not None and split_name(name)[0] == "train":
                variable = replace(variable, matrix=Matrix(_inverted(variable)))
        marked.append(variable)
    return marked


def _inverted(is_train: Variable) -> Array:
    values = is_train.array().ravel()
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{is_train} must hold 1 for a training image, and 0 for the others.")
    return values == 0


def take_class_vectors(chosen: Selection, names: list[str] | None) -> list[Variable]:
    """The matrices that have a row for each class and are as wide as a view. They are no views."""
    asked, labels = chosen.options.class_vectors, chosen.labels[0]
    views = [entry for entry in chosen.entries if entry.role == "view"]
    if len(views) < 2 and asked is None:
        return []
    n_classes = _count_classes(chosen.labels, names)
    shapes = [entry.variable.shape for entry in views]
    widths = {width for n_rows, width in shapes if n_rows > n_classes} - {max(labels.shape)}
    entries = [e for e in views if e.variable.shape in [(n_classes, width) for width in widths]]
    if asked is not None:
        chosen.take(entries)
        entries = chosen.called(asked.rpartition("=")[2])[:1]
    if entries and names is None and (labels.texts is not None or labels.columns is not None):
        raise InputError(
            f"{entries[0].variable} has a vector for each class, but nothing gives their order. "
            "List the classes in that order with --classes."
        )
    chosen.take(entries)
    return [entry.variable for entry in entries]


def _count_classes(labels: Stack, names: list[str] | None) -> int:
    if names is not None:
        return len(names)
    if min(labels[0].shape) > 1:
        return min(labels[0].shape)
    return len({word for part in labels for word in part.words()})


def class_vectors_by_view(
    vectors: list[Variable], views: dict[str, Stack], n_classes: int, asked: str | None
) -> dict[str, tuple[Variable, Array]]:
    """For some views, the first of these variables that is as wide, and its values."""
    by_view: dict[str, tuple[Variable, Array]] = {}
    named_view = (asked or "").rpartition("=")[0].lower()
    for variable in vectors:
        fitting = [
            name
            for name, stack in views.items()
            if stack[0].shape[1] == variable.shape[1] and named_view in ("", name.lower())
        ]
        if not fitting and asked is None:
            warn(f"{variable} has a vector for each class, but its view is not imported.")
        elif len(fitting) != 1:
            raise InputError(
                f"the class vectors {variable} must be as wide as one view, and fit "
                f"{listing(fitting) or 'none'}. Say which with --class-vectors VIEW=NAME."
            )
        elif (view := fitting[0]) in by_view:
            warn(f"{variable} is not used, but could be the class vectors; see --class-vectors.")
        else:
            shape = n_classes, variable.shape[1]
            by_view[view] = variable, check_class_vectors(variable.array(), shape, str(variable))
    return by_view
