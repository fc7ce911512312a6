"""The arrays that a plan's references mean."""

import re
import zipfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.importing.arrays.plans.parsing import holder_of
from rmsl_cli.importing.arrays.plans.plan import Plan, Reference
from rmsl_cli.importing.arrays.readers.array_files import is_text_file, read_files
from rmsl_cli.importing.arrays.readers.class_lists import read_class_list
from rmsl_cli.importing.arrays.readers.table_variables import tag_variables
from rmsl_cli.importing.arrays.variables import Matrix, ReadOptions, Variable
from rmsl_cli.importing.file_listing import files_at
from rmsl_cli.importing.formats import read_photo_layout, read_tags_folder
from rmsl_cli.importing.photo_files import Location
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.limits import check_memory
from rmsl_cli.utils.text import listing, natural_key


class Library:
    """The variables of some files, by the references to them."""

    def __init__(self, variables: list[Variable], options: ReadOptions) -> None:
        self.variables = variables
        self._options = options
        self._in_file: dict[str, list[Variable]] = defaultdict(list)
        for variable in variables:
            self._in_file[variable.file.origin].append(variable)

    def in_file(self, file: str) -> list[Variable]:
        return self._in_file.get(file, [])

    def has(self, reference: Reference) -> bool:
        """Whether a variable has just this name."""
        return any(Reference.to(each) == reference for each in self.in_file(reference.file))

    def find(self, reference: Reference, role: str = "") -> Variable:
        """The variable that a reference means. A table's columns of this `role` need no name."""
        if "*" in str(reference) and not self.has(reference):
            return self._one_for_each_image(reference)
        if role == "split" and "=" in reference.name and not self.has(reference):
            return self._mask(reference)
        held = self.in_file(reference.file)
        found = [each for each in held if Reference.to(each) == reference]
        if not reference.name:
            usable = [each for each in held if each.problem is None]
            found = [each for each in held if each.role == role] or found or usable or held
        names = ["/".join(each.path) for each in held if each.path]
        if not found:
            raise InputError(f"{reference.file}: {unknown_name('array', reference.name, names)}")
        if len(found) > 1 and not reference.name:
            raise InputError(
                f"{reference.file} holds several arrays: {listing(names)}. "
                f"Name one, as in {Path(reference.file).name}:{names[0]}"
            )
        if found[0].problem is not None:
            raise InputError(f"{found[0]} {found[0].problem}. Name another array.")
        return found[0]

    def class_names(self, reference: Reference) -> list[str]:
        """A list of names: a variable, or a file of text."""
        if self.in_file(reference.file):
            return self.find(reference, "classes").words()
        return read_class_list(SourceFile.at(reference.file, self._options.encoding))

    def _mask(self, reference: Reference) -> Variable:
        """NAME=VALUE marks the images that have this value in a list."""
        name, _, value = reference.name.rpartition("=")
        listed = self.find(Reference(reference.file, name), "split")
        words = listed.words()
        if value not in words:
            raise InputError(
                f"{listed} has no value '{value}'. Write one of: {listing(sorted(set(words)))}."
            )
        mask = Matrix(np.array(words)[:, None] == value)
        return Variable(listed.file, (reference.name,), mask, role="split")

    def _one_for_each_image(self, reference: Reference) -> Variable:
        """The arrays that a * stands for, as the rows of a matrix. What it matches is their ids."""
        pattern = _pattern(str(reference))
        rows = {}
        for variable in self.variables:
            if variable.matrix is not None and (match := pattern.fullmatch(str(variable))):
                rows[match[1]] = variable
        if not rows:
            raise InputError(f"no array of numbers is named like {reference}. Correct the name.")
        ids = sorted(rows, key=natural_key)
        first = rows[ids[0]]
        width = int(np.prod(first.shape))
        check_memory(16 * len(ids) * width, reference)
        for variable in rows.values():
            if np.prod(variable.shape) != width:
                raise InputError(
                    f"{reference}: {first} has {width} values and {variable} has "
                    f"{np.prod(variable.shape)}. Each image needs as many."
                )
        values = np.stack([rows[name].array().ravel() for name in ids])
        file = replace(first.file, origin=reference.file)
        path = (reference.name,) if reference.name else ()
        return Variable(file, path, Matrix(values), role="view", upright=True, ids=ids)


def _pattern(text: str) -> re.Pattern[str]:
    before, _, after = text.partition("*")
    return re.compile(f"{re.escape(before)}(.+){re.escape(after)}")


def open_library(plan: Plan, stack: ExitStack) -> Library:
    """Read the files of a plan. They stay open as long as the `stack`."""
    files = list(dict.fromkeys(reference.file for reference in plan.references()))
    tagged_photos = [each.file for each in plan.labels.values() if plan.options.tags_from]
    folders = [file for file in files if Path(file).is_dir() or file in tagged_photos]
    variables = [found for folder in folders for found in _tags_in(folder, plan.options, stack)]

    wanted = [file for file in files if file not in folders and not _is_class_list(file, plan)]
    holders = dict.fromkeys(holder_of(file) or Path(file) for file in wanted)
    sources = stack.enter_context(Sources(holders, encoding=plan.options.encoding))
    chosen = list(dict.fromkeys(each for file in wanted for each in _files_called(file, sources)))
    library = Library(variables + read_files(chosen, sources, plan.options), plan.options)
    options = _with_named_columns(plan, library)
    if options != plan.options:
        library = Library(variables + read_files(chosen, sources, options), options)
    else:
        options.table.check_applied("the plan")
    return library


def _is_class_list(file: str, plan: Plan) -> bool:
    """Whether it is a file of text that only names the classes, whatever they look like."""
    lists = list(plan.classes.values()) if isinstance(plan.classes, dict) else [plan.classes]
    return Reference(file) in lists and is_text_file(Path(file)) and Path(file).is_file()


def _files_called(name: str, sources: Sources) -> list[SourceFile]:
    pattern = _pattern(name)
    found = [file for file in sources.files if file.origin == name]
    if not found and "*" in name:
        found = [file for file in sources.files if pattern.fullmatch(file.origin)]
    if not found:
        near = [
            file.origin for file in sources.files if file.origin.startswith(str(Path(name).parent))
        ]
        raise InputError(f"{name} is no file of arrays. Name one, such as: {listing(near, 5)}.")
    return found


def _with_named_columns(plan: Plan, library: Library) -> ReadOptions:
    """A table's column of numbers is a variable of its own only once it is asked for."""
    asked = {"labels": next(iter(plan.labels.values())), "split": plan.split}
    changes = {
        option: reference.name
        for option, reference in asked.items()
        if isinstance(reference, Reference)
        and reference.name
        and not library.has(reference)
        and any(variable.reading for variable in library.in_file(reference.file))
    }
    return replace(plan.options, **changes) if changes else plan.options  # type: ignore[arg-type]


def _tags_in(folder: str, options: ReadOptions, stack: ExitStack) -> list[Variable]:
    """The tags that are in no one file: in a folder of label files, or in photos."""
    if options.tags_from:
        sources = stack.enter_context(Sources([Path(folder)]))
        photos = {photo.name: _location(photo) for photo in sources.photos()}
        tags = read_photo_layout(options.tags_from, photos, folder)
    else:
        tags = read_tags_folder(Path(folder), options.table)
    return tag_variables(SourceFile("tags", folder, folder), tags)


def _location(photo: SourceFile) -> Location:
    if photo.archive is None:
        return Path(photo.path)
    return zipfile.Path(photo.archive, photo.member or "")


def files_of(plan: Plan) -> list[Path]:
    """The files on disk from which a plan's dataset is made."""
    holders = dict.fromkeys(holder_of(each.file) or Path(each.file) for each in plan.references())
    return [Path(file.path) for holder in holders for file in files_at(holder)]
