"""Putting a source's variables together as one dataset."""

import math
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.file_format import check_class_names, check_finite, check_view_names
from rmsl_cli.data.given_split import parse_split
from rmsl_cli.data.importers.embeddings import class_vectors_by_view, take_class_vectors
from rmsl_cli.data.importers.folds import CELLS, benchmark_folds, cell_of
from rmsl_cli.data.importers.imported import Imported, ViewSource
from rmsl_cli.data.importers.label_coding import from_ids, reorder, with_unknowns
from rmsl_cli.data.importers.naming import name_variables
from rmsl_cli.data.importers.orientation import Sizes, Stack, orient_labels, orient_views, sizes_of
from rmsl_cli.data.importers.selection import Selection
from rmsl_cli.data.importers.stored_file import SourceFile
from rmsl_cli.data.importers.table_variables import read_names
from rmsl_cli.data.importers.variables import Matrix, ReadOptions, Variable
from rmsl_cli.data.masks import Masks, absent_rows, blanked
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import check_legible, listing, natural_key, tidy
from rmsl_cli.errors import InputError, warn
from rmsl_cli.limits import COLUMNS, check_labels


def assemble(variables: list[Variable], options: ReadOptions, source: str) -> Imported:
    """Find the labels, views, names and split among some variables."""
    of_folds = [variable for variable in variables if cell_of(variable) in CELLS]
    variables = [variable for variable in variables if cell_of(variable) not in CELLS]
    chosen = Selection(name_variables(variables), options, source)
    names, names_source = _class_names(chosen, options)
    vectors = take_class_vectors(chosen, names)
    views = chosen.views()
    if not options.by_position:
        views = {name: _by_heading(name, stack) for name, stack in views.items()}
    check_view_names(views, source)

    labels = orient_labels(chosen.labels, list(views.values()), options.samples)
    images = _find_images(labels, views, chosen.companion("ids"))
    views = orient_views(views, images.sizes, " and ".join(map(str, labels)), options.samples)
    for name, stack in views.items():
        COLUMNS.check(stack[0].shape[1], f"{stack[0]}: view {name}")

    dataset = _decode(labels, names, options.unknown_label, source)
    check_legible(dataset.classes, source)
    if flags := chosen.companion("labeled"):
        dataset.labeled &= np.array(_column(flags, sizes_of(labels))) != "0"
        dataset.labels &= dataset.labeled[:, None]
    dataset = _with_images_and_split(dataset, labels, images, chosen)
    if of_folds:
        dataset.folds = benchmark_folds(of_folds, views, dataset.labels.shape)
    by_view = class_vectors_by_view(vectors, views, len(dataset.classes), options.class_vectors)
    dataset.class_vectors = {view: values for view, (_, values) in by_view.items()}

    notes = [f"labels from {_origin(labels)}"]
    if names:
        notes.append(f"class names from {names_source}")
    notes += [f"view {name} from {_origin(stack)}" for name, stack in views.items()]
    notes += [f"class vectors of {view} from {origin}" for view, (origin, _) in by_view.items()]
    if of_folds:
        notes.append(f"{len(dataset.folds)} folds from {of_folds[0].file}")
    if images.are_joined_by_name:
        notes.append("rows are joined to labels by name")
    if "validation" in chosen.parts:
        notes.append("the validation part joins the training split")
    if unused := chosen.unused():
        notes.append(f"not used: {listing(unused)}")
    sources = [_view_source(name, _in_order(stack, images.ids)) for name, stack in views.items()]
    return Imported(dataset, sources, notes)


class _Images(NamedTuple):
    """The dataset's rows: how many each part has, and their names if they have any."""

    sizes: Sizes
    ids: list[list[str]] | None
    are_joined_by_name: bool


def _find_images(labels: Stack, views: dict[str, Stack], listed: Stack | None) -> _Images:
    """The rows are those of the labels, unless the views name theirs in another order."""
    ids = _ids_of(list(views.values()), listed)
    if ids is not None and _joins(_flat(_ids_of([labels])), _flat(ids)):
        return _Images(tuple(map(len, ids)), ids, are_joined_by_name=True)
    return _Images(sizes_of(labels), ids, are_joined_by_name=False)


def _with_images_and_split(
    dataset: Dataset, labels: Stack, images: _Images, chosen: Selection
) -> Dataset:
    """A dataset with the rows of the labels, moved to the rows of the images."""
    is_in_parts = len(labels) > 1
    split = None if is_in_parts else chosen.companion("split")
    # A split has the rows of the labels if it lies in their file, and otherwise of the views.
    goes_with_labels = split is not None and split[0].file.origin == labels[0].file.origin
    if split and goes_with_labels:
        dataset.split = _split(split, sizes_of(labels))
    if images.are_joined_by_name:
        dataset = _join(dataset, labels, _flat(images.ids))
    elif images.ids is not None and tuple(map(len, images.ids)) != images.sizes:
        raise InputError(
            f"{dataset.source}: there are {len(_flat(images.ids))} image names, but {len(dataset)} "
            f"rows of labels in {listing(labels)}. Give one name for each image."
        )
    if split and not goes_with_labels:
        dataset.split = _split(split, images.sizes)
    dataset.ids = _real_names(_flat(images.ids)) or _real_names(dataset.ids)
    if is_in_parts:
        is_test = [part == "test" for part in chosen.parts]
        dataset.split = np.repeat(is_test, images.sizes).astype(np.int8)
        _check_parts_are_disjoint(dataset)
    return dataset


def _real_names(ids: list[str] | None) -> list[str] | None:
    return ids if ids and not _is_counter(ids) else None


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


def _origin(stack: Stack) -> str:
    shapes = (f"{variable.shape[0]:,} images x {variable.shape[1]:,}" for variable in stack)
    return " and ".join(f"{v} ({shape})" for v, shape in zip(stack, shapes, strict=True))


def _flat(parts: list[list[str]] | None) -> list[str]:
    return [name for part in parts or () for name in part]


def _lines(stack: Stack) -> list[int]:
    """Each row's line in its file, or its number where the file has no lines."""
    lines: list[int] = []
    for variable in stack:
        lines += variable.lines or range(1, max(variable.shape) + 1)
    return lines


def _column(stack: Stack, sizes: Sizes) -> list[str]:
    """One value for each image."""
    for variable, size in zip(stack, sizes, strict=True):
        if max(variable.shape) != size:
            raise InputError(
                f"{variable} has {max(variable.shape)} values, but the labels have {size} rows. "
                "Give one for each image."
            )
    return _flat([variable.words() for variable in stack])


def _split(stack: Stack, sizes: Sizes) -> Array | None:
    return parse_split(_column(stack, sizes), _lines(stack), str(stack[0]))


def _ids_of(stacks: list[Stack], listed: Stack | None = None) -> list[list[str]] | None:
    """The image names of each part: from a list of them, or from the first table that has some."""
    if listed is not None:
        return [variable.words() for variable in listed]
    for stack in stacks:
        if all(variable.ids for variable in stack):
            return [variable.ids or [] for variable in stack]
    return None


def _is_counter(ids: list[str]) -> bool:
    """Whether names only count the rows, as a table's index does."""
    return any(ids == [str(start + row) for row in range(len(ids))] for start in (0, 1))


def _joins(ours: list[str], theirs: list[str]) -> bool:
    """Whether rows are matched by their names, and not by their order."""
    if not ours or ours == theirs:
        return False
    return set(ours) == set(theirs) or not (_is_counter(ours) or _is_counter(theirs))


def _join(dataset: Dataset, labels: Stack, ids: list[str]) -> Dataset:
    """The labels in the order of `ids`, matched by the names of their rows."""
    source, images = listing(labels), dataset.ids or []
    tags = Tags(
        source,
        images,
        _lines(labels),
        dataset.classes,
        dataset.labels,
        dataset.labeled,
        dataset.split,
        dataset.masks.known,
    )
    return replace(tags.align(ids), source=dataset.source)


def _in_order(stack: Stack, ids: list[list[str]] | None) -> Stack:
    """A view whose rows have names, in the order of the dataset's."""
    if ids is None:
        return stack
    return [_reordered(variable, names) for variable, names in zip(stack, ids, strict=True)]


def _reordered(variable: Variable, names: list[str]) -> Variable:
    if variable.matrix is None or not variable.ids or not _joins(variable.ids, names):
        return variable
    row_of = {name: row for row, name in enumerate(variable.ids)}
    if absent := [name for name in names if name not in row_of]:
        raise InputError(f"{variable} has no row for {listing(absent)}. Add these rows.")
    rows = np.array([row_of[name] for name in names])
    return replace(variable, matrix=Matrix(variable.matrix.rows(rows)))


def _check_parts_are_disjoint(dataset: Dataset) -> None:
    ids, split = np.array(dataset.ids or ()), dataset.split
    if len(ids) and not all(map(str.isdigit, ids)):
        both = np.intersect1d(ids[split == 0], ids[split == 1]).tolist()
        if both:
            warn(f"{len(both):,} image names are in both splits: {listing(both)}.")


def _class_names(chosen: Selection, options: ReadOptions) -> tuple[list[str] | None, str]:
    """The names that --classes gives (a file, a list or a variable), or that the source holds.

    They come with where they were found.
    """
    option = options.classes
    if option is not None:
        if os.path.isfile(option):
            return read_names(SourceFile.at(option, options.encoding)), option
        if "," in option:
            return [tidy(name) for name in option.split(",")], "--classes"
        if Path(option).suffix:
            raise InputError(f"--classes: the file {option} does not exist. Check the path.")
    variable = chosen.class_names(option)
    if variable is None:
        return None, ""
    return variable.words(), str(variable)


def _decode(stack: Stack, names: list[str] | None, unknown: str | None, source: str) -> Dataset:
    """The labels of all parts as one dataset, from class numbers, class words or matrices."""
    where = listing(stack)
    ids = _flat(_ids_of([stack])) or None
    check_class_names(names or [], f"{source}: the class names")
    headings = [variable.columns or [] for variable in stack]
    # A single column with a class's name above it is a matrix of one class.
    is_named_class = stack[0].role == "labels" and headings[0]
    if stack[0].shape[1] == 1 and not is_named_class:
        values = np.concatenate([variable.array().ravel() for variable in stack])
        labels, labeled, names = from_ids(values, where, unknown, names)
        return Dataset(source, {}, labels, names, labeled, ids=ids)

    check_labels(sum(sizes_of(stack)), stack[0].shape[1], where)
    parts, known = [], []
    for variable in stack:
        part, mask = with_unknowns(variable.array(), str(variable), unknown)
        parts.append(part)
        known.append(mask if variable.known is None else variable.known)
    labeled = np.concatenate([mask.any(axis=1) for mask in known])
    has_partly_known_rows = any((mask.any(axis=1) != mask.all(axis=1)).any() for mask in known)
    gaps = [~mask for mask in known] if has_partly_known_rows else []

    if all(headings) and not _is_counter(headings[0]):
        # Columns that have names are matched by them, since parts may differ in vocabulary.
        order = _class_order(headings, names, where)
        names = names or order
        parts = [reorder(*pair, order, where) for pair in zip(parts, headings, strict=True)]
        gaps = [reorder(*pair, order, where) for pair in zip(gaps, headings, strict=False)]
    labels = np.vstack(parts) if len(parts) > 1 else parts[0]
    if names is not None and len(names) != labels.shape[1]:
        raise InputError(
            f"{where} has {labels.shape[1]} classes, but there are {len(names)} class names. "
            "Give one name for each with --classes."
        )
    names = names or list(map(str, range(labels.shape[1])))
    masks = Masks.of({}, ~(np.vstack(gaps) & labeled[:, None])) if gaps else Masks()
    return Dataset(source, {}, labels, names, labeled, ids=ids, masks=masks)


def _class_order(headings: list[list[str]], names: list[str] | None, where: str) -> list[str]:
    """The order of the label columns: that of the given names, unless those rename the columns."""
    for own in headings:
        check_class_names(own, where)
    in_any_part = list(dict.fromkeys(_flat(headings)))
    if in_any_part != headings[0]:
        in_any_part.sort(key=natural_key)
    if not names:
        return in_any_part
    are_new_names = len(names) == len(in_any_part) and set(names).isdisjoint(in_any_part)
    return in_any_part if are_new_names else names


def _fits_float32(block: Array) -> bool:
    if np.can_cast(block.dtype, np.float32):
        return True
    with np.errstate(over="ignore"):
        return np.array_equal(block.astype(np.float32), block, equal_nan=True)


def _view_source(name: str, stack: Stack) -> ViewSource:
    """A view in float32 if that changes no value, else in float64. Integers would overflow."""

    def blocks() -> Iterator[Array]:
        exact = all(_fits_float32(block) for variable in stack for block in variable.blocks())
        for variable in stack:
            n_rows = 0
            for block in variable.blocks():
                present_values = blanked(block, ~absent_rows(block))
                check_finite(present_values, f"{variable}: view {name}", n_rows)
                n_rows += len(block)
                yield block.astype(np.float32 if exact else np.float64, copy=False)

    origins = [":".join((variable.file.basename, *variable.path)) for variable in stack]
    n_values = sum(math.prod(variable.shape) for variable in stack)
    return ViewSource(name, blocks, {"from": " + ".join(origins)}, least_bytes=4 * n_values)
