"""What to call each variable, and which part of the split it is of, judging by names."""

import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePath

from rmsl_cli.importing.arrays.guessing.variable_roles import decide_variable_role
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.roles.role_words import (
    RETRIEVAL_PARTS,
    VariableRole,
    part_in,
    split_name,
    without_part,
)
from rmsl_cli.utils.text import count_shared_start

_ARCHIVE = re.compile(r"([^/]+?)\.(?:zip|tar|tar\.\w+|tgz|tbz2?|txz)/", re.IGNORECASE)


@dataclass(frozen=True)
class Named:
    """A variable with the name, role and part of the split that it is taken to have.

    `stem` is what tells its file from the other files. It `is_alone` if its file's name stands
    for its own.
    """

    variable: Variable
    name: str
    role: VariableRole
    part: str | None
    stem: str
    is_alone: bool

    def is_called(self, name: str) -> bool:
        """Whether a name that the user gave means this entry, or its cell array or file."""
        file, path = self.variable.file, self.variable.path
        aliases = {self.name, file.basename, file.origin, PurePath(file.name).stem, "/".join(path)}
        aliases |= {self.stem, str(self.variable)}
        if path:
            aliases |= {path[-1], self.variable.cell_name, without_part(path[-1])}
        return name.lower() in {alias.lower() for alias in aliases}


def name_variables(variables: list[Variable]) -> list[Named]:
    """Give each variable its name, role and part of the split."""
    renamed = _as_train_and_test(variables)
    stems = _stems([variable.file for variable in renamed if variable.matrix is not None])
    n_in_file = Counter(variable.file.origin for variable in renamed)
    entries = [_named(variable, stems, n_in_file[variable.file.origin]) for variable in renamed]
    entries = _with_distinct_views(entries)
    # Messages call each variable by its real name.
    return [replace(entry, variable=real) for entry, real in zip(entries, variables, strict=True)]


def file_name(file: SourceFile) -> tuple[str | None, str]:
    """The part of the split and the other words of a file's name. A folder train/ counts too."""
    part, stem = split_name(PurePath(file.name).stem)
    folder_part, other_words = split_name(_holder(file))
    if part is None and not other_words:
        part = folder_part
    if part is None and (archive := _ARCHIVE.search(file.origin.replace(os.sep, "/"))):
        part = part_in(archive[1])
    return part, stem


def _holder(file: SourceFile) -> str:
    """The name of the folder or archive that a file lies in."""
    return _ARCHIVE.sub(r"\1", f"{PurePath(file.origin).parent.name}/").rstrip("/")


def file_part(file: SourceFile) -> str | None:
    """The part of the split that a file is of."""
    part, _ = file_name(file)
    return part


def file_stem(file: SourceFile) -> str:
    """The words that the files of all parts have in common: hue for hue_train.npy."""
    _, stem = file_name(file)
    return stem


def _named(variable: Variable, stems: dict[str, str], n_in_file: int) -> Named:
    stem = stems.get(variable.file.origin, file_stem(variable.file))
    # The innermost name that says something counts, as in the struct data/train/X.
    part, own_name = file_part(variable.file), ""
    for name in variable.path:
        inner_part, words = split_name(name.replace("*", ""))
        part = inner_part or part
        own_name = words or own_name
    if variable.role == "split":
        # It is of all the images, although it may be called is_test.
        part = None
    is_alone = not own_name or n_in_file == 1
    role = decide_variable_role(variable, own_name, stem, is_alone)
    name = (stem or own_name or "Features") if is_alone else own_name
    return Named(variable, name, role, part, stem, is_alone)


def _stems(files: list[SourceFile]) -> dict[str, str]:
    """By each file's origin, its stem without the words that all the stems begin with."""
    stems = {file.origin: file_stem(file) for file in files}
    folders = {file.origin: without_part(_holder(file)) for file in files}
    if len(set(folders.values())) > 1:
        # As in hue/train.npy beside sift/train.npy.
        stems = {origin: stem or folders[origin] for origin, stem in stems.items()}
    n_shared = count_shared_start(stem.split("_") for stem in stems.values())
    return {origin: "_".join(stem.split("_")[n_shared:]) or stem for origin, stem in stems.items()}


def _as_train_and_test(variables: list[Variable]) -> list[Variable]:
    """The variables with a database and its queries renamed, if nothing is called train."""

    def renamed(name: str) -> str:
        for part, words in RETRIEVAL_PARTS.items():
            name = words.sub(f"_{part}_", name)
        return name

    files = {variable.file for variable in variables}
    new_file = {file: replace(file, name=renamed(file.name)) for file in files}
    changed = [
        replace(variable, file=new_file[variable.file], path=tuple(map(renamed, variable.path)))
        for variable in variables
    ]
    applies = "train" not in _parts_in(variables) and {"train", "test"} <= _parts_in(changed)
    return changed if applies else variables


def _parts_in(variables: list[Variable]) -> set[str | None]:
    names = [PurePath(variable.file.name).stem for variable in variables]
    names += [name for variable in variables for name in variable.path]
    return set(map(part_in, names))


def _with_distinct_views(entries: list[Named]) -> list[Named]:
    """Views that share a name, like X in hue.mat and in sift.mat, are named after their holders."""
    views = [entry for entry in entries if entry.role == "view"]
    uses = Counter((view.name.lower(), view.part) for view in views)
    shared = {name for (name, _), count in uses.items() if count > 1}
    distinct = []
    for entry in entries:
        if entry.role == "view" and entry.name.lower() in shared:
            entry = replace(entry, name=_name_after_holder(entry, views))
        distinct.append(entry)
    return distinct


def _name_after_holder(entry: Named, views: list[Named]) -> str:
    """The name of a view's file, of its group in that file, or of both."""
    in_file = [view for view in views if view.variable.file is entry.variable.file]
    names = {view.name for view in in_file}
    parts = {view.part for view in in_file}
    is_only_view_in_file = len(names) == 1 and len(parts) == len(in_file)
    if is_only_view_in_file:
        namesakes = [view for view in views if (view.stem, view.part) == (entry.stem, entry.part)]
        # As in hue/features.npy beside sift/features.npy.
        folder = without_part(_holder(entry.variable.file)) if len(namesakes) > 1 else ""
        return folder or entry.stem or entry.name
    namesakes = [view for view in in_file if (view.name, view.part) == (entry.name, entry.part)]
    path = entry.variable.path
    words = path if len(namesakes) > 1 else (entry.stem, *path)
    return without_part("_".join(words))
