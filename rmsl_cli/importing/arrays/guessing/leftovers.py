"""The stops of an import whose guessed plan would pass over an array, each with its way on."""

from dataclasses import replace

from rmsl_cli.data.checks.accounted import Use, possible_use
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.naming import Named
from rmsl_cli.importing.arrays.plans.plan import Plan, Reference, SplitLists, Unclear
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable
from rmsl_cli.utils.text import listing

NO_VIEWS = "none"
# Files that are not read from a folder, and that most likely hold features.
_FEATURE_SUFFIXES = (".safetensors", ".parquet", ".pt", ".pth", ".pkl", ".pickle", ".feather")


def check_accounted_for(
    unused: list[Named], plan: Plan, dataset: Dataset, counts: set[int], options: ReadOptions
) -> None:
    """Stop at an unused array that could matter. `counts` are the possible numbers of images."""
    lists = [each.variable.texts for each in unused if max(each.variable.shape) in counts]
    names = {name for texts in (dataset.ids, *lists) for name in texts or ()}
    for entry in unused:
        use = possible_use(entry.variable, entry.role, entry.part, dataset, counts, names)
        if use is None or (use != "a view" and len(plan.labels) > 1 and entry.role == "split"):
            continue
        if entry.role == "labels" and options.labels:
            continue
        is_settled = dataset.split is not None and options.split
        if use == "a part of the split" or entry.role == "split":
            if not (is_settled or (dataset.split is not None and options.views)):
                raise _unused_split(entry, use, plan)
        elif not options.views and not (use != "a view" and is_settled and options.labels):
            raise _unused(entry, use, plan)
    features = [
        entry.variable
        for entry in unused
        if entry.role in ("view", "other") and entry.variable.texts is None
        if entry.variable.problem != "is a single value" and entry.variable.shape != (1, 1)
    ]
    if features and not plan.views and not options.views:
        raise InputError(
            f"none of {listing(features, 5)} became a view, since a view has a row or a column for "
            f"each of the {len(dataset):,} images. Store the features so, or give --views "
            f"{NO_VIEWS} to import the labels alone."
        )


def check_no_file_is_passed_over(names: list[str], plan: Plan, options: ReadOptions) -> None:
    """Stop if a folder holds features in a file that was not read."""
    unread = [name for name in names if name.lower().endswith(_FEATURE_SUFFIXES)]
    if unread and not options.views:
        raise InputError(
            f"{listing(unread, 5)} could hold a view, and would not be read. Name a Parquet or "
            "safetensors file on the command line, and save any other as .npy. To go on without "
            f"it, give {_views_option(plan)}."
        )


def _views_option(plan: Plan) -> str:
    return f"--views {','.join(plan.views) or NO_VIEWS}"


def _described(variable: Variable) -> str:
    return f"{variable} ({variable.shape[0]:,} x {variable.shape[1]:,})"


def _unused(entry: Named, use: Use, plan: Plan) -> InputError:
    problem = f"{_described(entry.variable)} could be {use}, and would not be used."
    leave_out = f"To leave it out, give {_views_option(plan)}."
    reference = Reference.to(entry.variable)
    if use == "a view" and entry.part is not None:
        return InputError(
            f"{problem} It is stored for {entry.part}, and not for every part that has labels. "
            f"Add the other files, or import one part alone with --part. {leave_out}"
        )
    if use == "a view":
        return Unclear(
            f"{problem} {leave_out}",
            replace(plan, views=plan.views | {entry.name: {None: reference}}),
            {f"views.{entry.name}": "delete this line if it is no view"},
        )
    key = "labels" if len(set(entry.variable.words())) > 2 or plan.split else "split"
    if key == "split" and len(plan.labels) == 1:
        plan = replace(plan, split=reference)
        remark = "1 marks a test image; delete this line if it is no split"
    else:
        key, remark = "labels", f"or {reference}"
    return Unclear(f"{problem} {leave_out}", plan, {key: remark})


def _unused_split(entry: Named, use: Use, plan: Plan) -> Unclear:
    reference = Reference.to(entry.variable)
    problem = f"{_described(entry.variable)} could be {use}, and would not be used."
    if len(plan.labels) > 1:
        return Unclear(problem, plan, {"labels": f"these parts are the split, and not {reference}"})
    if plan.split is not None:
        return Unclear(problem, plan, {"split": f"or name {reference} here"})
    split = reference if entry.role == "split" else SplitLists({"test": [reference]})
    remark = "write train if it lists the training images; delete this line if it is no split"
    return Unclear(problem, replace(plan, split=split), {"split": remark})
