"""Choosing, among a source's variables, the labels, the views and the lists that go with them."""

from collections import Counter, defaultdict
from dataclasses import replace
from shlex import quote

import numpy as np

from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.importing.arrays.guessing.leftovers import NO_VIEWS
from rmsl_cli.importing.arrays.guessing.naming import Named
from rmsl_cli.importing.arrays.plans.plan import PARTS, Reference, Stored
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable
from rmsl_cli.importing.tables.roles.role_words import VariableRole, role_of, without_part
from rmsl_cli.utils.text import listing, natural_key

# An array's entry in each part of the split, or under None its only entry.
Parts = dict[str | None, Named]


def stored_as(parts: Parts) -> Stored:
    """How a plan names an array."""
    return {part: Reference.to(entry.variable) for part, entry in parts.items()}


class RivalLabels(InputError):
    """Several arrays could be the labels. Each of the `choices` is a value of --labels."""

    def __init__(self, entries: list[Named]) -> None:
        names = Counter((entry.name, entry.part) for entry in entries)
        choices = [
            entry.name if names[entry.name, entry.part] == 1 else _place_of(entry)
            for entry in entries
        ]
        # Y is suggested last, since it may be a second modality.
        self.choices = sorted(dict.fromkeys(choices), key=lambda name: name == "Y")
        super().__init__(
            f"the labels could be any of {listing([entry.variable for entry in entries])}. "
            f"Choose with {' or '.join(f'--labels {quote(name)}' for name in self.choices[:4])}."
        )


def _place_of(entry: Named) -> str:
    return entry.stem if entry.part and entry.stem else str(entry.variable)


class Selection:
    """Hands out entries, and remembers which were never asked for.

    The labels are chosen first. `parts` has the parts of the split for which they are stored, or
    only None if they are stored whole.
    """

    def __init__(self, entries: list[Named], options: ReadOptions, source: str) -> None:
        self.source = source
        self.options = options
        self.entries = entries = _with_a_test_part(entries)
        if options.part is not None:
            self.entries = [entry for entry in entries if entry.part in (options.part, None)]
        self._used: set[int] = set()
        labels = self._label_entries()
        found = {entry.part for entry in labels}
        self.parts: list[str | None] = [part for part in PARTS if part in found]
        if len(self.parts) < 2 and None in found:
            self.parts = [None]
        self.labels = self._by_part(
            [_one_labeling([e for e in labels if e.part == part]) for part in self.parts]
        )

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
            held = listing([f"{e.name} ({e.variable.size})" for e in pool])
            raise InputError(
                f"{self.source}: found no labels among {held or 'nothing'}. Name the variable, "
                "column or file with --labels, count a table's label columns with --label-count, "
                "or see --tags and --tags-from."
            )
        if len({(_family(entry) or entry.name).lower() for entry in labels}) > 1:
            raise RivalLabels(labels)
        self.take(labels)
        return labels

    def _by_part(self, entries: list[Named]) -> Parts:
        """An array that is stored for one part alone is the whole of this dataset."""
        self.take(entries)
        return {entry.part if len(entries) > 1 else None: entry for entry in entries}

    def _like_labels(self, entries: list[Named]) -> Parts | None:
        """An entry for each part that the labels have, if there is one for each."""
        by_part = {entry.part: entry for entry in reversed(entries)}
        if len(self.parts) == 1 and None in by_part:
            by_part.setdefault(self.parts[0], by_part[None])
        if not set(self.parts) <= set(by_part):
            return None
        return self._by_part([by_part[part] for part in self.parts])

    def views(self, class_names: list[str] | None) -> dict[str, Parts]:
        """The views that --views names, as NAME or NEW=NAME, or else every likely one."""
        if self.options.views == (NO_VIEWS,):
            return {}
        free = self._renamed(self.unused())
        if self.options.views:
            by_name = self._asked_views(free)
        else:
            by_name = self._likely_views(free, self.count_classes(class_names))
        views = {}
        for name, entries in by_name.items():
            if len({entry.part for entry in entries}) < len(entries):
                raise InputError(
                    f"view {name} is stored more than once: "
                    f"{listing([entry.variable for entry in entries])}. Name fewer files."
                )
            if parts := self._like_labels(entries) or self._unlike_labels(name, entries):
                views[name] = parts
        return views

    def _unlike_labels(self, name: str, entries: list[Named]) -> Parts | None:
        """A whole view beside labels in parts, or the reverse. One that lacks a part is no view."""
        by_part = {entry.part: entry for entry in entries}
        if None in by_part:
            return self._by_part([by_part[None]])
        if self.parts == [None] and len(entries) > 1:
            return self._by_part([by_part[part] for part in PARTS if part in by_part])
        if self.options.views:
            raise InputError(
                f"{self.source}: view {name} is stored for {_in_words(list(by_part))}, but the "
                f"labels for {_in_words(self.parts)}. Store both alike, or see --part."
            )
        return None

    def count_classes(self, names: list[str] | None) -> int:
        """How many classes there seem to be."""
        labels = [entry.variable for entry in self.labels.values()]
        if names is not None:
            return len(names)
        if min(labels[0].shape) > 1:
            return min(labels[0].shape)
        return len({word for part in labels for word in part.words()})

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

    def _likely_views(
        self, free: list[tuple[str, Named]], n_classes: int
    ) -> dict[str, list[Named]]:
        shapes = [entry.variable.shape for _, entry in free if entry.role == "view"]
        n_matrices = sum(min(shape) > 1 for shape in shapes)
        by_name = defaultdict(list)
        for name, entry in free:
            _refuse_regions(entry)
            is_view = entry.role == "view" and not self._lists_views(entry, n_matrices)
            is_view = is_view and not self._describes_classes(entry, n_classes)
            if is_view or self._is_second_modality(entry):
                by_name[name].append(entry)
        return by_name

    def _describes_classes(self, entry: Named, n_classes: int) -> bool:
        """Whether it has a row or column for each class, and is far too small to be of images."""
        n_images = min(max(labels.variable.shape) for labels in self.labels.values())
        shape = entry.variable.shape
        return entry.part is None and n_classes in shape and 2 * max(shape) < n_images

    def _lists_views(self, entry: Named, n_views: int) -> bool:
        """Whether it has a value for each view, such as its width, and not for each image."""
        is_list = sorted(entry.variable.shape) == [1, n_views]
        return is_list and all(n_views != max(each.variable.shape) for each in self.labels.values())

    def _is_second_modality(self, entry: Named) -> bool:
        """Whether it is a matrix Y, unlike the labels: papers on two modalities call a view so."""
        if entry.role != "labels" or entry.name.lower() != "y" or min(entry.variable.shape) < 2:
            return False
        shape = self.labels.get(entry.part, next(iter(self.labels.values()))).variable.shape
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

    def companion(self, role: VariableRole) -> Parts | None:
        """The split or the labelled flags; those from the labels' own file come first."""
        files = {entry.variable.file.origin for entry in self.labels.values()}
        entries = [entry for entry in self.entries if entry.role == role]
        if role == "split" and self.options.split:
            entries = [entry for entry in entries if entry.is_called(self.options.split)] or entries
        entries.sort(key=lambda entry: entry.variable.file.origin not in files)
        return self._like_labels(entries)

    def class_names(self, name: str | None) -> Variable | None:
        """The list of class names with this name, or else the first likely one."""
        entries = self._class_lists(name)
        self.take(entries[:1])
        return entries[0].variable if entries else None

    def differing_class_names(self, name: str | None) -> Parts | None:
        """Each part's own list of class names, if they are not all alike."""
        by_part = {entry.part: entry for entry in reversed(self._class_lists(name))}
        if not set(self.parts) <= set(by_part):
            return None
        lists = [by_part[part] for part in self.parts]
        are_alike = len({tuple(entry.variable.words()) for entry in lists}) == 1
        return None if are_alike else self._like_labels(lists)

    def _class_lists(self, name: str | None) -> list[Named]:
        if name is not None:
            return self.called(name)
        # A list with a name for each image holds ids, even if it is called label_ids.
        per_image = {max(labels.variable.shape) for labels in self.labels.values()}
        per_image -= {self.count_classes(None)}
        lists = [entry for entry in self.entries if entry.role == "classes"]
        return [each for each in lists if not _may_hold_ids(each, per_image)]

    def unused(self) -> list[Named]:
        """What has been read and not asked for."""
        return [entry for entry in self.entries if id(entry) not in self._used]


def _one_labeling(entries: list[Named]) -> Named:
    """Files often repeat the labels once per view; the copies must agree."""
    first, *others = entries
    for other in others:
        ours, theirs = first.variable.array(), other.variable.array()
        if not (np.array_equal(ours, theirs) or np.array_equal(ours, theirs.T)):
            raise RivalLabels(entries)
    return first


def _may_hold_ids(entry: Named, n_images: set[int]) -> bool:
    is_called_classes = role_of(entry.variable.name) == "classes" or entry.variable.role
    return max(entry.variable.shape) in n_images and not is_called_classes


def _with_a_test_part(entries: list[Named]) -> list[Named]:
    """Data that has no test part is tested on its validation part, as with folders of photos."""
    parts = {entry.part for entry in entries}
    if "test" in parts or not {"train", "validation"} <= parts:
        return entries
    warn("there is no test part, so the validation images are the test split.")
    return [replace(each, part="test") if each.part == "validation" else each for each in entries]


def _in_words(parts: list[str | None]) -> str:
    return " and ".join(part or "the whole set" for part in parts)


def _as_view_name(name: str) -> str:
    return "_".join(name.replace("+", " ").replace("/", " ").split())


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


def _refuse_regions(entry: Named) -> None:
    """Flattened into a view, regions would reach every method as one long vector."""
    variable = entry.variable
    is_named_so = any("regions" in part.lower() for part in variable.path)
    if is_named_so and variable.matrix is not None and len(variable.matrix.values.shape) == 3:
        raise InputError(
            f"{variable} seems to hold regions, which an import cannot carry. If this is a dataset "
            "file, run on it as it is. Otherwise name the views with --views, or give the regions "
            "to from_arrays in Python."
        )
