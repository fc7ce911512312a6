"""The labels and views that a plan names, with images as rows, and the row of each image."""

from dataclasses import replace

import numpy as np

from rmsl_cli.data.checks.joined import NO_ROW, check_has_every_row
from rmsl_cli.data.file_format import check_view_names
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.plans.images import (
    Ids,
    check_no_ids_are_passed_over,
    check_no_row_numbers_are_passed_over,
    ids_by_array,
    ids_to_follow,
)
from rmsl_cli.importing.arrays.plans.library import Library
from rmsl_cli.importing.arrays.plans.orientation import (
    Sizes,
    Stack,
    fit,
    orient_labels,
    orient_view,
    possible_sizes,
    shapes_of,
    sizes_of,
)
from rmsl_cli.importing.arrays.plans.plan import AS_LABELS, Plan, Stored, Unclear
from rmsl_cli.importing.arrays.plans.split import (
    Members,
)
from rmsl_cli.importing.arrays.variables import Matrix, Variable
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import COLUMNS
from rmsl_cli.utils.text import listing


class Arrays:
    """`ids` has those of each array that has any, and `images` those of the dataset's rows."""

    def __init__(self, plan: Plan, library: Library, source: str) -> None:
        self.plan = plan
        self.library = library
        self._source = source
        check_view_names(plan.views, source)
        self.views = {name: self._view_stack(name) for name in plan.views}
        self.labels = self.stack(plan.labels, "labels")
        self.ids = ids_by_array(plan, library, self.by_key())
        self._given_ids = dict(self.ids)
        self.labels = self._oriented_labels()
        if ids := self.ids.get("labels") or self.follow("labels", [sizes_of(self.labels)]):
            self._check_count(ids)
            self.ids["labels"] = ids
        self.images = self._order_of_images()
        self.n_images = len(self.images.names) if self.images else sum(sizes_of(self.labels))

    def rows_of_views(self, members: Members | None) -> dict[str, Array]:
        """Turn each view so that images are rows, and give each image's row in it."""
        rows = {name: self._oriented_rows(name, members) for name in self.views}
        for check in (check_no_ids_are_passed_over, check_no_row_numbers_are_passed_over):
            check(self.plan, self.library, self.by_key(), self._given_ids)
        return rows

    def stack(self, stored: Stored, role: str) -> Stack:
        """The variable of each part."""
        return [self.library.find(reference, role) for reference in stored.values()]

    def by_key(self) -> dict[str, tuple[Stored, Stack]]:
        """The labels and each view, by their keys in the plan's `ids`."""
        views = {name: (self.plan.views[name], stack) for name, stack in self.views.items()}
        return {"labels": (self.plan.labels, self.labels), **views}

    def column_beside(self, labels: Variable, role: str) -> Variable | None:
        """What a table of labels itself says of its rows."""
        return next((v for v in self.library.in_file(labels.file.origin) if v.role == role), None)

    def follow(self, key: str, sizes: list[Sizes]) -> Ids | None:
        """The ids of an array that has none of its own."""
        return ids_to_follow(self.plan, key, sizes, self.ids)

    def rows_in(self, ids: Ids | None) -> Array:
        """For each image, its row in an array that has these ids, or NO_ROW."""
        if ids is None or self.images is None:
            return np.arange(self.n_images)
        return ids.rows_of(self.images)

    def _view_stack(self, name: str) -> Stack:
        stack = self.stack(self.plan.views[name], "view")
        for variable in stack:
            if variable.matrix is None:
                raise InputError(f"view {name}: {variable} holds text. Name a matrix of numbers.")
        return stack if self.plan.options.by_position else _by_heading(name, stack)

    def _oriented_labels(self) -> Stack:
        if "labels" in self.ids:
            others = [[self.ids["labels"].sizes]]
        else:
            others = [
                [self.ids[name].sizes] if name in self.ids else possible_sizes(stack)
                for name, stack in self.views.items()
            ]
        return orient_labels(self.labels, others, self.plan.options.samples)

    def _check_count(self, ids: Ids) -> None:
        if not fit(ids.sizes, sizes_of(self.labels)):
            raise InputError(
                f"{self._source}: there are {len(ids.names)} image names in {ids}, but "
                f"{sum(sizes_of(self.labels))} rows of labels in {listing(self.labels)}. "
                "Give one name for each image."
            )

    def _order_of_images(self) -> Ids | None:
        """That of the labels. A tags file may leave images out, so beside one it is a view's."""
        labels = self.ids.get("labels")
        first_view = next((self.ids[name] for name in self.views if name in self.ids), None)
        if labels is None or first_view is None:
            return labels
        if labels.is_own or len(first_view.names) != len(labels.names):
            return first_view
        return labels

    def _oriented_rows(self, name: str, members: Members | None) -> Array:
        stored, stack = self.plan.views[name], self.views[name]
        is_by_place = name not in self.ids and self.plan.ids.get(name) != AS_LABELS
        if is_by_place and len(stack) > 1 and members is not None:
            return self._rows_by_split(name, members)
        if is_by_place and list(stored) != list(self.plan.labels):
            raise self._unlike_parts(name)
        ids = self.ids.get(name) or self.follow(name, possible_sizes(stack))
        self._orient(name, ids.sizes if ids else sizes_of(self.labels), ids or listing(self.labels))
        rows = self.rows_in(ids)
        if ids is not None and self.images is not None:
            check_has_every_row(rows, self.images.names, listing(stack))
            if n_spare := len(ids.names) - len(np.unique(rows)):
                warn(f"view {name}: {n_spare:,} images that {self.images} lacks are left out.")
        return rows

    def _rows_by_split(self, name: str, members: Members) -> Array:
        """Each part of a view has the images that the split lists for it, in that order."""
        if set(self.plan.views[name]) != set(members):
            raise InputError(
                f"view {name} is stored for {' and '.join(map(str, self.plan.views[name]))}, but "
                f"the split has {' and '.join(members)}. Give the view's ids."
            )
        by_part = [members[str(part)] for part in self.plan.views[name]]
        self._orient(name, tuple(map(len, by_part)), "the split")
        rows = np.full(self.n_images, NO_ROW)
        listed = np.concatenate(by_part)
        rows[listed] = np.arange(len(listed))
        return rows

    def _unlike_parts(self, name: str) -> InputError:
        held, labeled = (
            " and ".join(part or "the whole set" for part in stored)
            for stored in (self.plan.views[name], self.plan.labels)
        )
        problem = f"view {name} is stored for {held}, but the labels for {labeled}"
        if not any(fit(own, sizes_of(self.labels)) for own in possible_sizes(self.views[name])):
            return InputError(f"{problem}. Store both alike, or choose the views with --views.")
        return Unclear(
            f"{problem}, and nothing says which of their rows belong together.",
            replace(self.plan, ids={**self.plan.ids, name: AS_LABELS}),
            {f"ids.{name}": "right if both have the same order, with the training images first"},
        )

    def _orient(self, name: str, sizes: Sizes, counted: object) -> None:
        stack = self.views[name]
        oriented = orient_view(stack, sizes, self.plan.options.samples)
        if oriented is None:
            fitting = [
                f" and view {other}"
                for other, own in self.views.items()
                if any(fit(each, sizes) for each in possible_sizes(own))
            ]
            off_by_one = abs(sum(sizes_of(stack)) - sum(sizes)) == len(sizes)
            header = " If a table's first line is misread, see --header." if off_by_one else ""
            raise InputError(
                f"view {name} does not fit: {shapes_of(stack)}, but there are "
                f"{' + '.join(map(str, sizes))} images in {counted}{''.join(fitting)}. Give it one "
                f"row or column per image, or choose the views with --views.{header}"
            )
        COLUMNS.check(oriented[0].shape[1], f"{stack[0]}: view {name}")
        self.views[name] = oriented


def _by_heading(name: str, stack: Stack) -> Stack:
    """A view's parts with their columns in one order, if they have headings."""
    headed = [variable for variable in stack if variable.columns]
    if all(variable.columns == headed[0].columns for variable in headed):
        return stack
    wanted = [heading.casefold() for heading in headed[0].columns or []]
    ordered = []
    for variable in stack:
        own = {heading.casefold(): place for place, heading in enumerate(variable.columns or [])}
        if sorted(own) != sorted(wanted) or len(own) < variable.shape[1]:
            odd = listing(sorted(set(own) ^ set(wanted))) or "repeated ones"
            raise InputError(
                f"view {name}: {headed[0]} and {variable} differ in their headings ({odd}). "
                "Make them alike, or give --by-position to stack the columns as they stand."
            )
        values = variable.array()[:, [own[heading] for heading in wanted]]
        ordered.append(replace(variable, matrix=Matrix(values)))
    return ordered
