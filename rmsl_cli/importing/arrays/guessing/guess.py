"""Proposing a plan for some variables. Whatever is guessed here shows in the plan."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.class_vectors import (
    class_vectors_by_view,
    take_class_vectors,
)
from rmsl_cli.importing.arrays.guessing.lists import guess_ids, guess_split
from rmsl_cli.importing.arrays.guessing.naming import Named, name_variables
from rmsl_cli.importing.arrays.guessing.per_image import with_rows_gathered
from rmsl_cli.importing.arrays.guessing.selection import RivalLabels, Selection, stored_as
from rmsl_cli.importing.arrays.plans.folds import CELLS
from rmsl_cli.importing.arrays.plans.library import Library
from rmsl_cli.importing.arrays.plans.plan import Plan, Reference, Stored, Unclear
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable
from rmsl_cli.utils.text import listing, tidy


class Guess(NamedTuple):
    """A plan, and what it leaves out."""

    plan: Plan
    unused: list[Named]


def guess_plan(library: Library, options: ReadOptions, source: str) -> Guess:
    """Find the labels, views, names and split among the variables of some files."""
    try:
        return _guess(library, options, source)
    except RivalLabels as rivals:
        first, *others = rivals.choices
        try:
            plan = _guess(library, replace(options, labels=first), source).plan
        except InputError:
            raise rivals from None
        raise Unclear(str(rivals), plan, {"labels": f"or {listing(others)}"}) from None


def _guess(library: Library, options: ReadOptions, source: str) -> Guess:
    of_folds = [variable for variable in library.variables if variable.cell_name in CELLS]
    variables = [variable for variable in library.variables if variable.cell_name not in CELLS]
    chosen = Selection(name_variables(with_rows_gathered(variables, library)), options, source)
    classes = _classes(chosen, options)
    names = _names_in(classes, library)
    split = guess_split(chosen)
    vectors = take_class_vectors(chosen, names)
    views = chosen.views(names)
    flags = chosen.companion("labeled")
    plan = Plan(
        labels=stored_as(chosen.labels),
        views={name: stored_as(parts) for name, parts in views.items()},
        classes=classes,
        split=split,
        ids=guess_ids(chosen, views),
        labeled=stored_as(flags) if flags and not _is_in_table(flags) else None,
        class_vectors=class_vectors_by_view(vectors, views, options.class_vectors),
        folds=_fold_file(of_folds),
        options=_for_the_reader(options, library),
    )
    return Guess(plan, chosen.unused())


def _is_in_table(parts: dict[str | None, Named]) -> bool:
    return any(entry.variable.role is not None for entry in parts.values())


def _classes(chosen: Selection, options: ReadOptions) -> Reference | Stored | list[str] | None:
    """The names that --classes gives (a file, a list or a variable), or that the source holds."""
    option = options.classes
    if option is not None:
        if os.path.isfile(option):
            chosen.take([each for each in chosen.entries if each.variable.file.origin == option])
            return Reference(str(Path(option)))
        if "," in option:
            return [tidy(name) for name in option.split(",")]
        if Path(option).suffix and ":" not in option:
            raise InputError(f"--classes: the file {option} does not exist. Check the path.")
    if by_part := chosen.differing_class_names(option):
        return stored_as(by_part)
    variable = chosen.class_names(option)
    return None if variable is None else Reference.to(variable)


def _names_in(classes: Reference | Stored | list[str] | None, library: Library) -> list[str] | None:
    if isinstance(classes, dict):
        lists = map(library.class_names, classes.values())
        return list(dict.fromkeys(name for names in lists for name in names))
    return library.class_names(classes) if isinstance(classes, Reference) else classes


def _fold_file(cells: list[Variable]) -> Reference | None:
    files = list(dict.fromkeys(variable.file.origin for variable in cells))
    if len(files) > 1:
        raise InputError(f"there are several fold files: {listing(files)}. Name one of them.")
    return Reference(files[0]) if files else None


def _for_the_reader(options: ReadOptions, library: Library) -> ReadOptions:
    """The options that say how files are read. Those that choose arrays have become references."""
    splits_a_table = any(each.role == "split" and each.reading for each in library.variables)
    return replace(
        options,
        labels=None,
        views=(),
        classes=None,
        part=None,
        class_vectors=None,
        split=options.split if splits_a_table else None,
    )
