"""The role of a variable of an array file: the one that its name suggests, if its content fits."""

from dataclasses import replace

import numpy as np

from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable
from rmsl_cli.importing.tables.roles.role_words import (
    FEATURES_NAME,
    SPLIT_FLAGS_NAME,
    VariableRole,
    names_ids,
    names_train_and_test,
    role_of,
    without_part,
)


def decide_variable_role(
    variable: Variable, own_name: str, file_stem: str, is_alone: bool
) -> VariableRole:
    """A variable's role. The file's name counts too if the variable `is_alone` in the file."""
    if variable.role is not None:
        return variable.role
    if variable.problem is not None:
        return "other"
    suggested = role_of(own_name)
    if suggested is None and is_alone:
        suggested = role_of(file_stem)
    if variable.texts is not None:
        return _role_of_texts(variable.texts, suggested)

    is_matrix = min(variable.shape) > 1
    if is_matrix:
        return suggested if suggested in ("labels", "other") else "view"
    is_single_value = max(variable.shape) <= 1
    if is_single_value:
        return "other"
    values = variable.array()
    is_whole = not (values % 1).any()
    if is_whole and names_ids(variable.name) and len(np.unique(values)) == values.size:
        return "ids"
    if suggested is not None:
        return suggested
    # A bare list of whole numbers may as well be ids, classes or a split.
    is_measured = is_alone and (variable.upright or not is_whole)
    return "view" if is_measured or _is_named_as_features(variable) else "other"


def _role_of_texts(texts: list[str], suggested: VariableRole | None) -> VariableRole:
    if suggested in (None, "other") and all(map(FILE_SUFFIX.search, texts)):
        return "ids"
    if suggested == "labels":
        # Class names never repeat, and one label per image always does.
        has_repeats = len(set(texts)) < len(texts)
        return "labels" if has_repeats else "classes"
    return suggested or "other"


def _is_named_as_features(variable: Variable) -> bool:
    name = variable.name
    is_item_of_cell = "{" in name
    return FEATURES_NAME.fullmatch(name if is_item_of_cell else without_part(name)) is not None


def with_split_marked(variables: list[Variable], options: ReadOptions) -> list[Variable]:
    """The variables, with the role of the split given to the one that --split or its name marks."""
    return [_marked_if_split(variable, options) for variable in variables]


def _marked_if_split(variable: Variable, options: ReadOptions) -> Variable:
    name = variable.name.lower()
    is_named = name == options.split.lower() if options.split else SPLIT_FLAGS_NAME.fullmatch(name)
    is_vector = min(variable.shape) == 1 and variable.problem is None
    if is_vector and not options.split and names_train_and_test(variable.name):
        is_named = len(set(variable.words())) in (2, 3)
    if not (is_named and is_vector):
        return variable
    options.table.applied.add(f"--split {name}")
    return replace(variable, role="split")
