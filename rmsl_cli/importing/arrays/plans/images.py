"""Which image each stored row is: by its id, or else by its place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from rmsl_cli.data.checks.joined import (
    are_out_of_step,
    could_be_ids,
    first_of_shuffled_rows,
    is_counter,
    rows_of,
)
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.library import Library
from rmsl_cli.importing.arrays.plans.orientation import Sizes, Stack, fit, shapes_of
from rmsl_cli.importing.arrays.plans.plan import (
    AS_LABELS,
    Plan,
    Reference,
    StatedIds,
    Stored,
    Unclear,
)
from rmsl_cli.importing.arrays.variables import Matrix, Variable
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing


@dataclass(frozen=True)
class Ids:
    """The ids of an array's rows, part by part. `is_own` if they are a column of its table."""

    stack: Stack
    stored: Stored
    is_own: bool

    def __str__(self) -> str:
        return " and ".join(map(str, self.stack))

    @cached_property
    def by_part(self) -> list[list[str]]:
        return [variable.ids or variable.words() for variable in self.stack]

    @cached_property
    def names(self) -> list[str]:
        return list(chain(*self.by_part))

    @property
    def sizes(self) -> Sizes:
        return tuple(map(len, self.by_part))

    @cached_property
    def only_count(self) -> bool:
        return is_counter(self.names) or all(map(is_counter, self.by_part))

    def rows_of(self, wanted: "Ids") -> Array:
        """For each of the wanted ids, its row here or NO_ROW."""
        repeats_across_parts = len(self.stack) > 1 and len(set(self.names)) < len(self.names)
        if repeats_across_parts and list(self.stored) == list(wanted.stored):
            return rows_of(wanted._with_parts(), self._with_parts(), str(self))
        return rows_of(wanted.names, self.names, str(self))

    def _with_parts(self) -> list[str]:
        parts = zip(self.stored, self.by_part, strict=True)
        return [f"{part}/{name}" for part, names in parts for name in names]


def ids_by_array(
    plan: Plan, library: Library, arrays: dict[str, tuple[Stored, Stack]]
) -> dict[str, Ids]:
    """The ids of those arrays that have some, by the arrays' keys in the plan's `ids`."""
    found, counted = {}, {}
    for key, (stored, stack) in arrays.items():
        stated = plan.ids.get(key)
        if isinstance(stated, dict):
            lists = [library.find(reference, "labels") for reference in stated.values()]
            if any(min(each.shape) > 1 and not each.ids for each in lists):
                raise InputError(f"the ids of {key} must be a list, but {shapes_of(lists)}.")
            found[key] = Ids(lists, stated, is_own=False)
        elif stated is None and all(variable.ids for variable in stack):
            found[key] = Ids(stack, stored, is_own=True)
        elif isinstance(stated, int):
            counted[key] = stated
    joinable = {key: ids for key, ids in found.items() if _can_join(ids, list(found.values()))}
    lengths = {len(ids.names) for ids in found.values()}
    for key, first in counted.items():
        joinable[key] = _row_numbers(key, arrays[key][1], first, lengths)
    return {key: joinable[key] for key in arrays if key in joinable}


def _row_numbers(key: str, stack: Stack, first: int, lengths: set[int]) -> Ids:
    """Ids that count an array's rows. It has as many as another array has ids, if that fits."""
    if len(stack) > 1:
        raise InputError(f"{key} is in parts, so its ids cannot be row numbers. Name their lists.")
    variable = stack[0]
    n_rows = next((n for n in variable.shape if n in lengths), variable.shape[0])
    numbers = Matrix(np.arange(first, first + n_rows)[:, None])
    listed = Variable(variable.file, (*variable.path, "row numbers"), numbers)
    return Ids([listed], {None: Reference.to(listed)}, is_own=False)


def _can_join(ids: Ids, every: list[Ids]) -> bool:
    """A list that only counts rows says nothing beside names, or beside an index of its own."""
    others = [other for other in every if other.names != ids.names]
    if not ids.only_count or not others:
        return True
    if any(set(other.names) == set(ids.names) for other in others):
        return True
    are_numbers = any(not each.only_count and each.names[0].isdecimal() for each in others)
    return are_numbers and not ids.is_own


def ids_to_follow(plan: Plan, key: str, sizes: list[Sizes], ids: dict[str, Ids]) -> Ids | None:
    """The ids that an array of one of these sizes must have, since it has none of its own."""
    if plan.ids.get(key) == AS_LABELS or not ids:
        return ids.get("labels")
    distinct = {tuple(each.names): each for each in reversed(ids.values())}
    fitting = [each for each in distinct.values() if any(fit(each.sizes, own) for own in sizes)]
    first, *others = fitting[::-1] or [next(iter(ids.values()))]
    if all(_are_in_step(first, other) for other in others):
        return first
    what = "the labels have" if key == "labels" else f"{key} has"
    raise Unclear(
        f"{what} no ids, while {first} and {listing(others)} list the images in different "
        f"orders. Say which order {what}.",
        replace(plan, ids={**plan.ids, key: first.stored}),
        {f"ids.{key}": f"or the ids in {listing(others)}"},
    )


def _are_in_step(ours: Ids, theirs: Ids) -> bool:
    return np.array_equal(theirs.rows_of(ours), np.arange(len(ours.names)))


def check_no_ids_are_passed_over(
    plan: Plan, library: Library, arrays: dict[str, tuple[Stored, Stack]], ids: dict[str, Ids]
) -> None:
    """Stop if an array is taken row by row, although a list in its file shows another order."""
    used = set(plan.references())
    files = {reference.file for reference in used}
    # A list in a file of its own may belong to any array.
    lone = [each for each in library.variables if each.file.origin not in files]
    carried = {
        (key, part): [
            each
            for each in (*library.in_file(variable.file.origin), *lone)
            if Reference.to(each) not in used and could_be_ids(each, variable.shape[0])
        ]
        for key, (stored, stack) in arrays.items()
        for part, variable in zip(stored, stack, strict=True)
        if key not in ids and plan.ids.get(key) != AS_LABELS
    }

    def rivals(key: str, part: str | None) -> Iterator[Variable]:
        for other in arrays:
            if other in ids and part in ids[other].stored:
                yield ids[other].stack[list(ids[other].stored).index(part)]
            elif other != key:
                yield from carried.get((other, part), ())

    for (key, part), lists in carried.items():
        for ours in lists:
            theirs = next((each for each in rivals(key, part) if are_out_of_step(ours, each)), None)
            if theirs is not None:
                raise _passed_over(plan, arrays, carried, ours, theirs)


def check_no_row_numbers_are_passed_over(
    plan: Plan, library: Library, arrays: dict[str, tuple[Stored, Stack]], ids: dict[str, Ids]
) -> None:
    """Stop if a view has shuffled row numbers beside it, and labels elsewhere have no ids.

    The numbers may well say which row of the labels belongs to each row of the view.
    """
    _, (labels, *other_parts) = arrays["labels"]
    if "labels" in ids or other_parts:
        return
    used = set(plan.references())
    for key, (_, (view, *others)) in arrays.items():
        if others or view.origin == labels.origin or plan.ids.get(key) == AS_LABELS:
            continue
        beside = [each for each in library.in_file(view.origin) if Reference.to(each) not in used]
        for listed in ids[key].stack if key in ids else beside:
            if not (listed.ids or could_be_ids(listed, view.shape[0])):
                continue
            first = first_of_shuffled_rows(listed.ids or listed.words())
            if first is not None and len(listed.ids or listed.words()) == labels.shape[0]:
                stated: dict[str, StatedIds] = {key: {None: Reference.to(listed)}, "labels": first}
                raise Unclear(
                    f"{listed} holds the row numbers in another order, and {labels} has no ids. "
                    "Say whether those numbers point to the rows of the labels.",
                    replace(plan, ids=plan.ids | stated),
                    {"ids.labels": f"if both have one order, delete this and write {key}: labels"},
                )


def _passed_over(
    plan: Plan,
    arrays: dict[str, tuple[Stored, Stack]],
    carried: dict[tuple[str, str | None], list[Variable]],
    ours: Variable,
    theirs: Variable,
) -> Unclear:
    proposed = {}
    for key, (stored, _) in arrays.items():
        lists = {part: carried.get((key, part), []) for part in stored}
        if all(lists.values()):
            proposed[key] = {
                part: Reference.to(max(each, key=lambda one: _likelihood(one, key, ours, theirs)))
                for part, each in lists.items()
            }
    remark = f"or {AS_LABELS}, if its rows are those of the labels in their order"
    return Unclear(
        f"{ours} and {theirs} look like the images' ids, and differ in their rows. Say which ids "
        "each array has, and its rows are joined by them.",
        replace(plan, ids=plan.ids | proposed),
        {f"ids.{key}": remark if key != "labels" else "check this" for key in proposed},
    )


def _likelihood(listed: Variable, key: str, ours: Variable, theirs: Variable) -> tuple[bool, bool]:
    return key.lower().rstrip("s") in str(listed).lower(), listed.name in (ours.name, theirs.name)
