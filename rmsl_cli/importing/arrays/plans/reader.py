"""The one reader of arrays: it carries out a plan, and guesses nothing."""

from dataclasses import replace
from itertools import chain

import numpy as np

from rmsl_cli.data.checks.joined import NO_ROW, check_has_every_row, is_counter
from rmsl_cli.data.class_vectors import check_class_vectors
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.plans.arrays import Arrays
from rmsl_cli.importing.arrays.plans.folds import CELLS, benchmark_folds
from rmsl_cli.importing.arrays.plans.labels import decode_labels, decode_parts
from rmsl_cli.importing.arrays.plans.library import Library
from rmsl_cli.importing.arrays.plans.orientation import (
    Stack,
    sizes_of,
)
from rmsl_cli.importing.arrays.plans.parts import IN_NO_PART, agreed_split, split_members
from rmsl_cli.importing.arrays.plans.plan import Plan, Reference, SplitLists
from rmsl_cli.importing.arrays.plans.split import (
    one_for_each_image,
)
from rmsl_cli.importing.arrays.plans.view import PlannedView
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import check_legible, listing


class Reader:
    """Reads the `dataset` of a plan. Its views stay in their files, and `notes` say where.

    A view may still have rows of NaN: `opening.open_plan` and the writer turn them into masks.
    """

    def __init__(self, plan: Plan, library: Library, source: str) -> None:
        self._plan = plan
        self._library = library
        self._source = source
        self._arrays = Arrays(plan, library, source)
        dataset = self._joined(self._decoded())
        self._members = split_members(self._arrays)
        rows = self._arrays.rows_of_views(self._members)
        dataset.split = agreed_split(self._arrays, self._members, rows, dataset.labeled)
        self.dataset = self._completed(dataset, rows)
        self.notes = self._notes()

    def _decoded(self) -> Dataset:
        """The labels, with the rows in which they are stored."""
        plan = self._plan
        dataset = self._with_class_names()
        check_legible(dataset.classes, self._source)
        stated = self._arrays.stack(plan.labeled, "labeled") if plan.labeled else None
        flags = []
        for place, labels in enumerate(self._arrays.labels):
            column = stated[place] if stated else self._arrays.column_beside(labels, "labeled")
            n_rows = labels.shape[0]
            flags.append(one_for_each_image(column, n_rows) if column else ["1"] * n_rows)
        dataset.labeled &= np.array(list(chain(*flags))) != "0"
        dataset.labels &= dataset.labeled[:, None]
        return dataset

    def _with_class_names(self) -> Dataset:
        plan, stack, names = self._plan, self._arrays.labels, self._plan.classes
        if isinstance(names, dict):
            if list(names) != list(plan.labels):
                raise InputError("classes and labels are stored in other parts. Give both alike.")
            lists = [self._library.class_names(reference) for reference in names.values()]
            return decode_parts(stack, lists, plan.options.unknown_label, self._source)
        if isinstance(names, Reference):
            names = self._library.class_names(names)
        return decode_labels(stack, names, plan.options.unknown_label, self._source)

    def _joined(self, dataset: Dataset) -> Dataset:
        """The labels in the order of the images."""
        own, images = self._arrays.ids.get("labels"), self._arrays.images
        if own is None or images is None:
            return dataset
        if own.names == images.names:
            return replace(dataset, ids=images.names)
        if sorted(own.names) == sorted(images.names):
            return replace(dataset.select(own.rows_of(images)), ids=images.names)
        lines = [v.lines or range(1, v.shape[0] + 1) for v in self._arrays.labels]
        matched = zip(own.names, images.rows_of(own), strict=True)
        tags = Tags(
            listing(self._arrays.labels),
            [name if row == NO_ROW else images.names[row] for name, row in matched],
            list(chain(*lines)),
            dataset.classes,
            dataset.labels,
            dataset.labeled,
            split=None,
            known=dataset.masks.known,
        )
        return replace(tags.align(images.names), source=dataset.source)

    def _completed(self, dataset: Dataset, rows: dict[str, Array]) -> Dataset:
        plan = self._plan
        if dataset.ids is not None and is_counter(dataset.ids):
            dataset.ids = None
        _warn_of_names_in_both_splits(dataset)
        if plan.folds is not None:
            cells = [v for v in self._library.in_file(plan.folds.file) if v.cell_name in CELLS]
            if not cells:
                raise InputError(f"{plan.folds} has none of the cells {listing(CELLS)}.")
            dataset.folds = benchmark_folds(cells, self._arrays.views, dataset.labels.shape)
        if dataset.split is not None and (dataset.split == IN_NO_PART).any():
            kept = np.flatnonzero(dataset.split != IN_NO_PART)
            dataset = dataset.select(kept)
            rows = {name: own[kept] for name, own in rows.items()}
        for name, own in rows.items():
            check_has_every_row(own, dataset.ids or list(map(str, own)), f"view {name}")
        dataset.views = {name: PlannedView(self._arrays.views[name], rows[name]) for name in rows}
        for name, reference in plan.class_vectors.items():
            variable = self._library.find(reference)
            shape = len(dataset.classes), dataset.views[name].shape[1]
            dataset.class_vectors[name] = check_class_vectors(
                variable.array(), shape, str(variable)
            )
        dataset.allowed = plan.options.allowed
        return dataset

    def _notes(self) -> list[str]:
        plan = self._plan
        notes = [f"labels from {_origin(self._arrays.labels)}"]
        if isinstance(plan.classes, dict):
            notes.append(f"class names from {listing(list(plan.classes.values()))}")
        elif plan.classes:
            is_stored = isinstance(plan.classes, Reference)
            notes.append(f"class names from {plan.classes if is_stored else '--classes'}")
        notes += [
            f"view {name} from {_origin(stack)}" for name, stack in self._arrays.views.items()
        ]
        notes += [f"class vectors of {view} from {at}" for view, at in plan.class_vectors.items()]
        if isinstance(plan.split, SplitLists):
            notes.append(f"split from {listing(list(chain(*plan.split.parts.values())))}")
        if plan.folds is not None:
            notes.append(f"{len(self.dataset.folds)} folds from {plan.folds}")
        if len({tuple(ids.names) for ids in self._arrays.ids.values()}) > 1:
            notes.append("rows are joined to labels by name")
        if "validation" in (*plan.labels, *(self._members or ())):
            notes.append("the validation part joins the training split")
        return notes

    @property
    def counts(self) -> set[int]:
        """The numbers of images: of the dataset, of each array and of each of their parts."""
        sizes = [sizes_of(stack) for _, stack in self._arrays.by_key().values()]
        return {len(self.dataset), *map(sum, sizes), *chain(*sizes)}


def _origin(stack: Stack) -> str:
    shapes = (f"{variable.shape[0]:,} images x {variable.shape[1]:,}" for variable in stack)
    return " and ".join(f"{v} ({shape})" for v, shape in zip(stack, shapes, strict=True))


def _warn_of_names_in_both_splits(dataset: Dataset) -> None:
    if dataset.ids is None or dataset.split is None or all(map(str.isdigit, dataset.ids)):
        return
    ids = np.array(dataset.ids)
    if both := np.intersect1d(ids[dataset.split == 0], ids[dataset.split == 1]).tolist():
        warn(f"{len(both):,} image names are in both splits: {listing(both)}.")
