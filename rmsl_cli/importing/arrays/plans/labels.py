"""The labels of a plan, from class numbers, class words or matrices, in one or several parts."""

import numpy as np

from rmsl_cli.data.checks.joined import is_counter
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.file_format import check_class_names
from rmsl_cli.data.masks import Masks
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.label_coding import from_ids, reorder, with_unknowns
from rmsl_cli.importing.arrays.plans.orientation import Stack, sizes_of
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.utils.limits import check_labels
from rmsl_cli.utils.text import listing, natural_key


def decode_labels(
    stack: Stack, names: list[str] | None, unknown: str | None, source: str
) -> Dataset:
    """The labels of all parts as one dataset, with the rows in which they are stored."""
    where = listing(stack)
    check_class_names(names or [], f"{source}: the class names")
    headings = [variable.columns or [] for variable in stack]
    # A single column with a class's name above it is a matrix of one class.
    is_named_class = stack[0].role == "labels" and headings[0]
    if stack[0].shape[1] == 1 and not is_named_class:
        values = np.concatenate([variable.array().ravel() for variable in stack])
        labels, labeled, names = from_ids(values, where, unknown, names)
        return Dataset(source, {}, labels, names, labeled)

    check_labels(sum(sizes_of(stack)), stack[0].shape[1], where)
    parts, known = [], []
    for variable in stack:
        part, mask = with_unknowns(variable.array(), str(variable), unknown, _fix_for(variable))
        parts.append(part)
        known.append(mask if variable.known is None else variable.known)
    labeled = np.concatenate([mask.any(axis=1) for mask in known])
    has_partly_known_rows = any((mask.any(axis=1) != mask.all(axis=1)).any() for mask in known)
    gaps = [~mask for mask in known] if has_partly_known_rows else []

    if all(headings) and not is_counter(headings[0]):
        # Columns that have names are matched by them, since parts may differ in vocabulary.
        order = _class_order(headings, names, where)
        names = names or order
        parts = [reorder(*pair, order, where) for pair in zip(parts, headings, strict=True)]
        gaps = [reorder(*pair, order, where) for pair in zip(gaps, headings, strict=False)]
    labels = np.vstack(parts) if len(parts) > 1 else parts[0]
    if names is not None and len(names) != labels.shape[1]:
        raise InputError(
            f"{where} has {labels.shape[1]} classes, but there are {len(names)} class names: "
            f"{listing(names, 4)}. Give one name for each with --classes."
        )
    names = names or list(map(str, range(labels.shape[1])))
    masks = Masks.of({}, ~(np.vstack(gaps) & labeled[:, None])) if gaps else Masks()
    return Dataset(source, {}, labels, names, labeled, masks=masks)


def decode_parts(stack: Stack, lists: list[list[str]], unknown: str | None, source: str) -> Dataset:
    """The labels of parts that each have their own list of classes, matched by those names."""
    parts = [
        decode_labels([variable], names, unknown, source)
        for variable, names in zip(stack, lists, strict=True)
    ]
    order = _class_order(lists, None, listing(stack))
    labels, gaps = [], []
    for part in parts:
        known = part.masks.known
        unknown_labels = np.zeros_like(part.labels) if known is None else ~known
        labels.append(reorder(part.labels, part.classes, order, source))
        gaps.append(reorder(unknown_labels, part.classes, order, source))
    labeled = np.concatenate([part.labeled for part in parts])
    masks = Masks.of({}, ~np.vstack(gaps))
    return Dataset(source, {}, np.vstack(labels), order, labeled, masks=masks)


def _fix_for(variable: Variable) -> str:
    """What to do about a matrix of labels that holds other values than 1, 0 and -1."""
    fix = "Store a column of 1 and 0 for each class, or one column with each image's class."
    if variable.file.suffix in (".txt", ".csv", ".tsv", ".dat", ".data", ".tab", ".xlsx"):
        first = variable.array()[:, 0]
        if len(np.unique(first)) == len(first):
            name = variable.columns[0] if variable.columns else 1
            return f"If its first column numbers the images, give --image-column {name}. {fix}"
    return fix


def _class_order(headings: list[list[str]], names: list[str] | None, where: str) -> list[str]:
    """The order of the label columns: that of the given names, unless those rename the columns."""
    for own in headings:
        check_class_names(own, where)
    in_any_part = list(dict.fromkeys(heading for own in headings for heading in own))
    if in_any_part != headings[0]:
        in_any_part.sort(key=natural_key)
    if not names:
        return in_any_part
    are_new_names = len(names) == len(in_any_part) and set(names).isdisjoint(in_any_part)
    return in_any_part if are_new_names else names
