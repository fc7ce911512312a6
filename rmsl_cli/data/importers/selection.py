"""Choosing, among a source's variables, the labels, the views and the lists that go with them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rmsl_cli.data.importers.naming import PARTS, Named
from rmsl_cli.data.importers.orientation import Stack
from rmsl_cli.data.importers.variables import ReadOptions, Variable
from rmsl_cli.data.roles.role_words import VariableRole, without_part
from rmsl_cli.data.text import listing, natural_key
from rmsl_cli.errors import InputError, unknown_name, warn


class Selection:
    """Hands out entries as stacks, and remembers which were never asked for.

    The labels are chosen first. `parts` has the parts of the split for which they are stored, or
    only None if they are stored whole. A stack has one variable for each of `parts`.
    """

    def __init__(self, entries: list[Named], options: ReadOptions, source: str) -> None:
        self.source = source
        self.options = options
        self.entries = entries
        if options.part is not None:
            self.entries = [entry for entry in entries if entry.part in (options.part, None)]
        self._used: set[int] = set()
        labels = self._label_entries()
        found = {entry.part for entry in labels}
        self.parts: list[str | None] = [part for part in PARTS if part in found]
        if len(self.parts) < 2 and None in found:
            self.parts = [None]
        self.labels = [
            _one_labelling([entry for entry in labels if entry.part == part]) for part in self.parts
        ]

    def take(self, entries: list[Named]) -> None:
        """Mark entries as used, so that they are neither views nor reported as left out."""
        self._used.update(map(id, entries))

    def called(self, name: str) -> list[Named]:
        """The usable entries that a user's name for them means."""
        found = [entry for entry in self.entries if entry.is_called(name)]
        if not found:
            error = unknown_name("variable", name, [entry.name for entry in self.entries])
            raise InputError(f"{self.source}: {error}")
        if len(found) == 1 and found[0].variable.problem is not None:
            raise InputError(f"{found[0].variable} {found[0].variable.problem}.")
        return [entry for entry in found if entry.variable.problem is None]

    def _label_entries(self) -> list[Named]:
        pool = self.entries if self.options.labels is None else self.called(self.options.labels)
        labels = [entry for entry in pool if entry.role == "labels"]
        if not labels:
            labels = pool if self.options.labels else [e for e in pool if _looks_like_labels(e)]
        if not labels:
            held = listing([f"{e.name} ({e.variable.problem or _size(e.variable)})" for e in pool])
            raise InputError(
                f"{self.source}: found no labels among {held or 'nothing'}. Name the variable, "
                "column or file with --labels, count a table's label columns with --label-count, "
                "or see --tags and --tags-from."
            )
        if len({(_family(entry) or entry.name).lower() for entry in labels}) > 1:
            raise _rival_labels(labels)
        self.take(labels)
        return labels

    def _stack(self, entries: list[Named]) -> Stack | None:
        """One variable for each part of the data, if there is one for each."""
        by_part = {entry.part: entry for entry in reversed(entries)}
        if len(self.parts) == 1 and None in by_part:
            by_part.setdefault(self.parts[0], by_part[None])
        if not set(self.parts) <= set(by_part):
            return None
        chosen = [by_part[part] for part in self.parts]
        self.take(chosen)
        return [entry.variable for entry in chosen]

    def views(self) -> dict[str, Stack]:
        """The views that --views names, as NAME or NEW=NAME, or else every likely one."""
        free = self._renamed([entry for entry in self.entries if id(entry) not in self._used])
        by_name = self._asked_views(free) if self.options.views else self._likely_views(free)
        stacks = {}
        for name, entries in by_name.items():
            if len({entry.part for entry in entries}) < len(entries):
                raise InputError(
                    f"view {name} is stored more than once: "
                    f"{listing([entry.variable for entry in entries])}. Name fewer files."
                )
            stack = self._stack(entries)
            if stack is None:
                self._leave_out_incomplete(name, entries)
            else:
                stacks[name] = stack
        return stacks

    def _asked_views(self, free: list[tuple[str, Named]]) -> dict[str, list[Named]]:
        matrices = [(name, entry) for name, entry in free if entry.variable.matrix is not None]
        by_name = defaultdict(list)
        for asked in self.options.views:
            new, _, old = asked.rpartition("=")
            found = [(name, entry) for name, entry in matrices if name.lower() == old.lower()]
            if not found:
                found = [(name, entry) for name, entry in matrices if entry.is_called(old)]
            if not found:
                raise InputError(f"{self.source}: {unknown_name('view', old, dict(matrices))}")
            # One name may mean several views, as that of a cell array does.
            means_several = len(dict(found)) > 1
            for name, entry in found:
                if new:
                    name = f"{new}_{name}" if means_several else new
                by_name[name].append(entry)
        return by_name

    def _likely_views(self, free: list[tuple[str, Named]]) -> dict[str, list[Named]]:
        shapes = [entry.variable.shape for _, entry in free if entry.role == "view"]
        n_matrices = sum(min(shape) > 1 for shape in shapes)
        by_name = defaultdict(list)
        for name, entry in free:
            is_view = entry.role == "view" and not self._lists_views(entry, n_matrices)
            if is_view or self._is_second_modality(entry):
                by_name[name].append(entry)
        return by_name

    def _leave_out_incomplete(self, name: str, entries: list[Named]) -> None:
        """Warn of a view that lacks a part of the split, or stop if it cannot be spared."""
        held = _in_words([entry.part for entry in entries])
        problem = f"view {name} is stored for {held}, but the labels for {_in_words(self.parts)}"
        if self.options.views or len(self.parts) == 1 or entries[0].part is None:
            raise InputError(f"{self.source}: {problem}. Store both alike, or see --views.")
        warn(f"{problem}; it is left out (--part {entries[0].part} imports that part alone).")
        self.take(entries)

    def _lists_views(self, entry: Named, n_views: int) -> bool:
        """Whether it has a value for each view, such as its width, and not for each image."""
        is_list = sorted(entry.variable.shape) == [1, n_views]
        return is_list and all(n_views != max(labels.shape) for labels in self.labels)

    def _is_second_modality(self, entry: Named) -> bool:
        """Whether it is a matrix Y, unlike the labels: papers on two modalities call a view so."""
        if entry.role != "labels" or entry.name.lower() != "y" or min(entry.variable.shape) < 2:
            return False
        place = self.parts.index(entry.part) if entry.part in self.parts else 0
        shape = self.labels[place].shape
        return min(shape) > 1 and sorted(shape) != sorted(entry.variable.shape)

    def _renamed(self, entries: list[Named]) -> list[tuple[str, Named]]:
        """Entries with their names, or with those of a list such as view_names."""
        views = dict.fromkeys(entry.name for entry in entries if entry.role == "view")
        new_names = {}
        for entry in entries:
            if entry.role == "view names" and entry.variable.shape == (len(views), 1):
                given = map(_as_view_name, entry.variable.words())
                new_names = dict(zip(sorted(views, key=natural_key), given, strict=True))
                self.take([entry])
        return [(new_names.get(entry.name, entry.name), entry) for entry in entries]

    def companion(self, role: VariableRole) -> Stack | None:
        """The ids, split or labelled flags; those from the labels' own file come first."""
        files = {variable.file.origin for variable in self.labels}
        entries = [entry for entry in self.entries if entry.role == role]
        if role == "split" and self.options.split:
            entries = [entry for entry in entries if entry.is_called(self.options.split)] or entries
        entries.sort(key=lambda entry: entry.variable.file.origin not in files)
        return self._stack(entries)

    def class_names(self, name: str | None) -> Variable | None:
        """The list of class names with this name, or else the first likely one."""
        if name is None:
            entries = [entry for entry in self.entries if entry.role == "classes"]
        else:
            entries = self.called(name)
        if not entries:
            return None
        self.take(entries[:1])
        return replace(entries[0].variable, role="classes")

    def unused(self) -> list[str]:
        """What was read and left out."""
        unused = [entry.variable for entry in self.entries if id(entry) not in self._used]
        return [f"{variable} ({variable.problem or _size(variable)})" for variable in unused]


def _one_labelling(entries: list[Named]) -> Variable:
    """Files often repeat the labels once per view; the copies must agree."""
    first, *others = (entry.variable for entry in entries)
    for other in others:
        ours, theirs = first.array(), other.array()
        if not (np.array_equal(ours, theirs) or np.array_equal(ours, theirs.T)):
            raise _rival_labels(entries)
    return first


def _in_words(parts: list[str | None]) -> str:
    return " and ".join(part or "the whole set" for part in parts)


def _as_view_name(name: str) -> str:
    return "_".join(name.replace("+", " ").replace("/", " ").split())


def _size(variable: Variable) -> str:
    rows, columns = variable.shape
    return f"{rows} x {columns}" if variable.texts is None else f"text, {rows} long"


def _family(entry: Named) -> str:
    """An entry's name, the same for every item of a cell array and for a copy in each file."""
    path = entry.variable.path
    is_item_of_cell = path and "{" in path[-1]
    return without_part(entry.variable.cell_name) if is_item_of_cell else entry.name


def _looks_like_labels(entry: Named) -> bool:
    """Whether it is words that repeat, or flags: beside photo names, or in a cell like train{2}."""
    variable = entry.variable
    if variable.texts is not None and variable.role != "split":
        return 1 < len(set(variable.texts)) <= len(variable.texts) / 2
    is_unnamed = entry.part is not None and entry.name.isdecimal()
    if variable.matrix is None or entry.role == "split" or not (variable.ids or is_unnamed):
        return False
    values = variable.array()
    return bool(np.isin(values, (0, 1)).all() or np.isin(values, (-1, 1)).all())


def _rival_labels(entries: list[Named]) -> InputError:
    # Y is suggested last, since it may be a second modality.
    names = sorted(dict.fromkeys(entry.name for entry in entries), key=lambda name: name == "Y")
    return InputError(
        f"the labels could be any of {listing([entry.variable for entry in entries])}. "
        f"Choose with {' or '.join(f'--labels {name}' for name in names[:4])}."
    )
