"""Choosing, among a source's variables, the labels, the views and the lists that go with them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from rmsl_cli.data.importers.imported import warn
from rmsl_cli.data.importers.naming import PARTS, Named, split_name
from rmsl_cli.data.importers.orientation import Stack
from rmsl_cli.data.importers.variables import ReadOptions, Role, Variable
from rmsl_cli.data.text import listing, natural_key
from rmsl_cli.errors import InputError, unknown_name


class Selection:
    """Hands out entries as stacks, and remembers which were never asked for."""

    def __init__(self, entries: list[Named], options: ReadOptions, source: str) -> None:
        self.source, self.options = source, options
        self.entries = [
            e for e in entries if options.part is None or e.part in (options.part, None)
        ]
        self._used: set[int] = set()
        labels = self._label_entries()
        found = {entry.part for entry in labels}
        self.parts: list[str | None] = [part for part in PARTS if part in found]
        if len(self.parts) < 2 and None in found:
            self.parts = [None]
        self.labels = [self._one_labelling([e for e in labels if e.part == p]) for p in self.parts]

    def take(self, entries: list[Named]) -> None:
        """Mark entries as used, so that they are neither views nor reported as left out."""
        self._used.update(map(id, entries))

    def called(self, name: str) -> list[Named]:
        """The usable entries that a user's name for them means."""
        found = [entry for entry in self.entries if entry.is_called(name)]
        if not found:
            error = unknown_name("variable", name, [entry.name for entry in self.entries])
            raise InputError(f"{self.source}: {error}")
        for entry in found:
            if entry.variable.problem is not None and len(found) == 1:
                raise InputError(f"{entry.variable} {entry.variable.problem}.")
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
        self._used |= {id(entry) for entry in labels}
        return labels

    def _one_labelling(self, entries: list[Named]) -> Variable:
        """Files often repeat the labels once per view; the copies must agree."""
        first, *others = (entry.variable for entry in entries)
        for other in others:
            ours, theirs = first.array(), other.array()
            if not (np.array_equal(ours, theirs) or np.array_equal(ours, theirs.T)):
                raise _rival_labels(entries)
        return first

    def _stack(self, entries: list[Named]) -> Stack | None:
        """One variable for each part of the data, if there is one for each."""
        by_part = {entry.part: entry for entry in reversed(entries)}
        if len(self.parts) == 1 and None in by_part:
            by_part.setdefault(self.parts[0], by_part[None])
        if not set(self.parts) <= set(by_part):
            return None
        self._used |= {id(by_part[part]) for part in self.parts}
        return [by_part[part].variable for part in self.parts]

    def views(self) -> dict[str, Stack]:
        """The views that --views names, as NAME or NEW=NAME, or else every likely one."""
        groups: dict[str, list[Named]] = defaultdict(list)
        free = self._renamed([entry for entry in self.entries if id(entry) not in self._used])
        for asked in self.options.views:
            new, _, old = asked.rpartition("=")
            matrices = [(name, e) for name, e in free if e.variable.matrix is not None]
            found = [(name, e) for name, e in matrices if name.lower() == old.lower()] or [
                (name, e) for name, e in matrices if e.is_called(old)
            ]
            if not found:
                raise InputError(f"{self.source}: {unknown_name('view', old, dict(matrices))}")
            several = len(dict(found)) > 1
            for name, entry in found:
                groups[f"{new}_{name}" if new and several else new or name].append(entry)
        if not self.options.views:
            n_matrices = len([e for _, e in free if e.role == "view" and min(e.variable.shape) > 1])
            for name, entry in free:
                is_view = entry.role == "view" and not self._lists_views(entry, n_matrices)
                if is_view or self._is_second_modality(entry):
                    groups[name].append(entry)

        stacks = {}
        for name, entries in groups.items():
            if len({entry.part for entry in entries}) < len(entries):
                raise InputError(
                    f"view {name} is stored more than once: "
                    f"{listing([entry.variable for entry in entries])}. Name fewer files."
                )
            if (stack := self._stack(entries)) is not None:
                stacks[name] = stack
                continue
            held, wanted = (
                " and ".join(part or "the whole set" for part in parts)
                for parts in ([entry.part for entry in entries], self.parts)
            )
            problem = f"view {name} is stored for {held}, but the labels for {wanted}"
            if self.options.views or len(self.parts) == 1 or entries[0].part is None:
                raise InputError(f"{self.source}: {problem}. Store both alike, or see --views.")
            warn(f"{problem}; it is left out (--part {entries[0].part} imports that part alone).")
            self._used |= {id(entry) for entry in entries}
        return stacks

    def _lists_views(self, entry: Named, n_views: int) -> bool:
        """Whether it has a value for each view, such as its width, and not for each image."""
        is_list = sorted(entry.variable.shape) == [1, n_views]
        return is_list and all(n_views != max(labels.shape) for labels in self.labels)

    def _is_second_modality(self, entry: Named) -> bool:
        """Beside other labels, papers on two modalities call one Y. It must be no copy of those."""
        if entry.role != "labels" or entry.name.lower() != "y" or min(entry.variable.shape) < 2:
            return False
        shape = self.labels[self.parts.index(entry.part) if entry.part in self.parts else 0].shape
        return min(shape) > 1 and sorted(shape) != sorted(entry.variable.shape)

    def _renamed(self, entries: list[Named]) -> list[tuple[str, Named]]:
        """Entries with their names, or with those of a list such as view_names."""
        views = dict.fromkeys(entry.name for entry in entries if entry.role == "view")
        new_names = {}
        for entry in entries:
            if entry.role == "view names" and entry.variable.shape == (len(views), 1):
                given = [
                    "_".join(n.replace("+", " ").replace("/", " ").split())
                    for n in entry.variable.words()
                ]
                new_names = dict(zip(sorted(views, key=natural_key), given, strict=True))
                self._used.add(id(entry))
        return [(new_names.get(entry.name, entry.name), entry) for entry in entries]

    def companion(self, role: Role) -> Stack | None:
        """The ids, split or labelled flags; those from the labels' own file come first."""
        files = {variable.file.origin for variable in self.labels}
        entries = [entry for entry in self.entries if entry.role == role]
        if role == "split" and self.options.split:
            entries = [e for e in entries if e.is_called(self.options.split)] or entries
        return self._stack(sorted(entries, key=lambda e: e.variable.file.origin not in files))

    def class_names(self, name: str | None) -> Variable | None:
        """The list of class names with this name, or else the first likely one."""
        likely = [entry for entry in self.entries if entry.role == "classes"]
        for entry in likely if name is None else self.called(name):
            self._used.add(id(entry))
            return replace(entry.variable, role="classes")
        return None

    def unused(self) -> list[str]:
        """What was read and left out."""
        unused = [entry.variable for entry in self.entries if id(entry) not in self._used]
        return [f"{variable} ({variable.problem or _size(variable)})" for variable in unused]


def _size(variable: Variable) -> str:
    rows, columns = variable.shape
    return f"{rows} x {columns}" if variable.texts is None else f"text, {rows} long"


def _family(entry: Named) -> str:
    """An entry's name, the same for every item of a cell array and for a copy in each file."""
    path = entry.variable.path
    return split_name(path[-1].partition("{")[0])[1] if path and "{" in path[-1] else entry.name


def _looks_like_labels(entry: Named) -> bool:
    """Whether it is words that repeat, or flags: beside photo names, or in a cell like train{2}."""
    variable = entry.variable
    if variable.texts is not None and variable.role != "split":
        return 1 < len(set(variable.texts)) <= len(variable.texts) / 2
    is_unnamed = entry.part is not None and entry.name.isdecimal()
    if variable.matrix is None or entry.role == "split" or not (variable.ids or is_unnamed):
        return False
    values = variable.array()
    return any(np.isin(values, (no, 1)).all() for no in (0, -1))


def _rival_labels(entries: list[Named]) -> InputError:
    names = sorted(dict.fromkeys(entry.name for entry in entries), key=lambda name: name == "Y")
    return InputError(
        f"the labels could be any of {listing([entry.variable for entry in entries])}. "
        f"Choose with {' or '.join(f'--labels {name}' for name in names[:4])}."
    )
