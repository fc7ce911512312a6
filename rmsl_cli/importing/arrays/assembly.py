"""An import of variables: a plan is guessed for them, carried out and checked."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from rmsl_cli.data.file_format import check_finite, is_plan
from rmsl_cli.data.masks import absent_rows, blanked
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.guess import guess_plan
from rmsl_cli.importing.arrays.guessing.leftovers import (
    check_accounted_for,
    check_no_file_is_passed_over,
)
from rmsl_cli.importing.arrays.guessing.variable_roles import with_split_marked
from rmsl_cli.importing.arrays.plans.library import Library, open_library
from rmsl_cli.importing.arrays.plans.parsing import read_plan
from rmsl_cli.importing.arrays.plans.plan import Plan, Unclear
from rmsl_cli.importing.arrays.plans.printing import showing_guess, showing_plan
from rmsl_cli.importing.arrays.plans.reader import Reader
from rmsl_cli.importing.arrays.plans.view import PlannedView
from rmsl_cli.importing.arrays.readers.array_files import array_files, read_files
from rmsl_cli.importing.arrays.readers.table_variables import tag_variables
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable
from rmsl_cli.importing.imported import Imported, ViewSource
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing


def import_arrays(sources: Sources, options: ReadOptions, tags: Tags | None = None) -> Imported:
    """Every file named, and every array file in the folders and archives named; or a plan.

    `tags` that were read elsewhere are the labels, whatever else the files hold.
    """
    if plans := [path for path in sources.paths if is_plan(path)]:
        return _import_plan(plans[0], sources, options)
    files, passed = array_files(sources, options, may_be_none=tags is not None)
    variables = read_files(files, sources, options)
    readings = list(dict.fromkeys(each.reading for each in variables if each.reading))
    try:
        variables = with_split_marked(variables, options)
        options.table.check_applied(sources)
        if tags is not None:
            folder = str(Path(tags.source))
            variables += tag_variables(SourceFile("tags", folder, folder), tags)
            options = replace(options, labels=folder)
        with showing_guess():
            imported = _guessed(variables, options, str(sources))
    except InputError as error:
        raise InputError("\n".join([str(error), *readings])) from error
    assert imported.plan is not None
    check_no_file_is_passed_over(passed, imported.plan, options)
    imported.notes = readings + imported.notes
    if passed:
        imported.notes.append(f"not read: {listing(passed, 5)}")
    return imported


def _import_plan(path: Path, sources: Sources, options: ReadOptions) -> Imported:
    allowing = ReadOptions(allow_labels_in_views=options.allow_labels_in_views)
    if len(sources.paths) > 1 or options != allowing:
        raise InputError(
            f"{path} is a plan, which names all files and options itself. Give it alone, and "
            "write anything else into it."
        )
    plan = read_plan(path)
    if options.allow_labels_in_views:
        plan = replace(plan, options=replace(plan.options, allow_labels_in_views=True))
    with showing_plan(path):
        return _imported(plan, Reader(plan, open_library(plan, sources.stack), str(path)))


def assemble(variables: list[Variable], options: ReadOptions, source: str) -> Imported:
    """For the importers of other formats, which no plan can name."""
    try:
        return _guessed(variables, options, source)
    except Unclear as unclear:
        raise InputError(str(unclear)) from unclear


def _guessed(variables: list[Variable], options: ReadOptions, source: str) -> Imported:
    library = Library(variables, options)
    plan, unused = guess_plan(library, options, source)
    reader = Reader(plan, library, source)
    check_accounted_for(unused, plan, reader.dataset, reader.counts, options)
    imported = _imported(plan, reader)
    if unused:
        left_out = [f"{entry.variable} ({entry.variable.size})" for entry in unused]
        imported.notes.append(f"not used: {listing(left_out)}")
    return imported


def _imported(plan: Plan, reader: Reader) -> Imported:
    views = [_view_source(name, view) for name, view in reader.dataset.views.items()]
    return Imported(replace(reader.dataset, views={}), views, reader.notes, plan=plan)


def _fits_float32(block: Array) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(block.astype(np.float32), block, equal_nan=True)


def _view_source(name: str, view: PlannedView) -> ViewSource:
    """A view in float32 if that changes no value, and else in float64."""

    def blocks() -> Iterator[Array]:
        stored = (block for part in view.parts for block in part.blocks())
        is_exact = view.dtype == np.float32 or all(map(_fits_float32, stored))
        for block in view.blocks():
            if not np.isfinite(blanked(block, ~absent_rows(block))).all():
                _check_values(name, view)
            yield block.astype(np.float32, copy=False) if is_exact else block

    return ViewSource(name, blocks, view.recipe, least_bytes=4 * math.prod(view.shape))


def _check_values(name: str, view: PlannedView) -> None:
    """Name the first value that is not finite by its place in the user's file."""
    for part in view.parts:
        n_rows = 0
        for block in part.blocks():
            check_finite(blanked(block, ~absent_rows(block)), f"{part}: view {name}", n_rows)
            n_rows += len(block)
