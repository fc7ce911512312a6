"""Finding the lists that go with the labels and views: the split, and each array's ids."""

from typing import cast

import numpy as np

from rmsl_cli.data.checks.joined import could_be_ids
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.naming import Named
from rmsl_cli.importing.arrays.guessing.selection import Parts, Selection, stored_as
from rmsl_cli.importing.arrays.plans.plan import PARTS, Reference, SplitLists, StatedIds
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.importing.tables.roles.role_words import (
    names_ids,
    names_train_and_test,
    part_in,
    without_ids_word,
)


def guess_split(chosen: Selection) -> Reference | SplitLists | None:
    """A flag or word for each image, or lists that are named after the parts, as train_idx is."""
    if len(chosen.labels) > 1:
        return None
    marked = chosen.companion("split")
    flags = next(iter(marked.values())).variable if marked else None
    if flags is not None and not _marks_one_part(flags):
        return Reference.to(flags)
    lists: dict[str, list[Reference]] = {}
    if flags is not None:
        lists["train" if part_in(flags.name) == "train" else "test"] = [Reference.to(flags)]
    n_images = max(next(iter(chosen.labels.values())).variable.shape)
    is_settled = chosen.options.split and flags is not None and max(flags.shape) == n_images
    if chosen.parts == [None] and not is_settled:
        for entry in chosen.unused():
            if entry.part is not None and _lists_images(entry, n_images):
                lists.setdefault(entry.part, []).append(Reference.to(entry.variable))
                chosen.take([entry])
    if lists and chosen.options.part:
        raise InputError("--part chooses among arrays that are stored in parts. Leave it out.")
    if not {"train", "test"} & set(lists):
        return None
    return SplitLists({part: lists[part] for part in PARTS if part in lists})


def _marks_one_part(flags: Variable) -> bool:
    name = flags.name
    return flags.texts is None and part_in(name) is not None and not names_train_and_test(name)


def _lists_images(entry: Named, n_images: int) -> bool:
    variable = entry.variable
    if variable.problem is not None or min(variable.shape) > 1 or entry.role == "labels":
        return False
    if names_train_and_test(variable.name):
        return False
    if entry.role == "ids" and any(entry.variable.texts or ()) and not entry.is_alone:
        # Beside features in parts, these are their ids.
        return False
    if variable.texts is not None:
        return len(set(variable.texts)) == len(variable.texts)
    values = variable.array().ravel()
    if len(values) == n_images and np.isin(values, (0, 1)).all():
        return True
    are_rows = np.isin(values, np.arange(n_images + 1)).all()
    return bool(are_rows) and entry.role != "ids" and could_be_ids(variable, len(values))


def guess_ids(chosen: Selection, views: dict[str, Parts]) -> dict[str, StatedIds]:
    """The list of ids of each array: one that is named after it, or that lies beside it."""
    arrays = {"labels": chosen.labels, **views}
    lengths = {
        n for parts in arrays.values() for each in parts.values() for n in each.variable.shape
    }
    lists = [entry for entry in chosen.unused() if _is_list_of_ids(entry, lengths - {1})]
    lacking = {key: parts for key, parts in arrays.items() if not _has_own_ids(parts)}
    known = {
        name for parts in arrays.values() for e in parts.values() for name in e.variable.ids or ()
    }
    found = {}
    for key, parts in lacking.items():
        nearest = {part: _nearest(entry, lists, arrays, known) for part, entry in parts.items()}
        if all(nearest.values()):
            found[key] = cast(Parts, nearest)

    # A list in a file of its own is for the labels, or for the views if the labels have ids.
    files = {entry.variable.file.origin for parts in arrays.values() for entry in parts.values()}
    taken = {id(entry) for parts in found.values() for entry in parts.values()}
    lone = [
        each for each in lists if each.variable.file.origin not in files and id(each) not in taken
    ]
    waiting = [key for key in lacking if key not in found]
    for key in ["labels"] if "labels" in waiting else waiting:
        by_part = {entry.part: entry for entry in reversed(lone) if entry.role == "ids"}
        listed = {part: by_part.get(entry.part) for part, entry in arrays[key].items()}
        if None in listed:
            listed[None] = listed[None] or by_part.get(None)
        if all(listed.values()):
            found[key] = cast(Parts, listed)

    chosen.take([entry for parts in found.values() for entry in parts.values()])
    stated = {key: stored_as(parts) for key, parts in found.items()}
    if len(lacking) == len(arrays) and all(
        each == stated.get("labels") for each in stated.values()
    ):
        # One list names the images, and there is nothing to join.
        return {key: each for key, each in stated.items() if key == "labels"}
    return dict(stated)


def _has_own_ids(parts: Parts) -> bool:
    return all(entry.variable.ids for entry in parts.values())


def _is_list_of_ids(entry: Named, lengths: set[int]) -> bool:
    variable = entry.variable
    if entry.role == "ids":
        return True
    return names_ids(variable.name) and any(could_be_ids(variable, n) for n in lengths)


def _nearest(
    array: Named, lists: list[Named], arrays: dict[str, Parts], known: set[str]
) -> Named | None:
    """The list that is named after an array, or else one in its file that is named after none."""
    variable = array.variable
    every = [entry for parts in arrays.values() for entry in parts.values()]
    of_part = [entry for entry in lists if entry.part == array.part]
    in_file = [entry for entry in of_part if entry.variable.file.origin == variable.file.origin]
    named = [entry for entry in of_part if _is_named_after(entry, array)]
    general = [each for each in in_file if not any(_is_named_after(each, one) for one in every)]
    in_group = [entry for entry in general if entry.variable.path[:-1] == variable.path[:-1]]
    above = [
        each
        for each in general
        if variable.path[: len(each.variable.path) - 1] == each.variable.path[:-1]
    ]
    candidates = named or in_group or above

    def merit(entry: Named) -> tuple[bool, bool]:
        fits = max(entry.variable.shape) in variable.shape
        return fits, not known.isdisjoint(entry.variable.words())

    return max(candidates, key=merit, default=None)


def _is_named_after(listed: Named, array: Named) -> bool:
    """Whether a list is called like LLC_ids or label_ids, in the array's file or in its own."""
    is_near = listed.is_alone or listed.variable.file.origin == array.variable.file.origin
    owner = without_ids_word(listed.variable.name).lower().removesuffix("s")
    names = array.name, array.variable.name
    return (
        is_near
        and bool(owner)
        and any(owner == without_ids_word(each).lower().removesuffix("s") for each in names)
    )
