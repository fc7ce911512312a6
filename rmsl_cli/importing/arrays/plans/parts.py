"""The part of each image: by the plan's split, or by the arrays that are stored in parts."""

from itertools import chain

import numpy as np

from rmsl_cli.data.checks.joined import NO_ROW, check_has_every_row
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.plans.arrays import Arrays
from rmsl_cli.importing.arrays.plans.images import (
    Ids,
    ids_by_array,
)
from rmsl_cli.importing.arrays.plans.orientation import (
    Sizes,
    sizes_of,
)
from rmsl_cli.importing.arrays.plans.plan import Reference, SplitLists, Stored
from rmsl_cli.importing.arrays.plans.split import (
    Members,
    members_by_flags,
    members_by_lists,
)
from rmsl_cli.importing.arrays.variables import Variable
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.text import listing

IN_NO_PART = -1


def split_members(arrays: Arrays) -> Members | None:
    """The images of each part, if the plan or the table of labels has a split."""
    plan, split = arrays.plan, arrays.plan.split
    if len(plan.labels) > 1:
        if isinstance(split, Reference | SplitLists):
            raise InputError("the labels are in parts, which give the split. Remove split.")
        return None
    if isinstance(split, SplitLists):
        lists = {
            part: [arrays.library.find(each, "split") for each in references]
            for part, references in split.parts.items()
        }
        first, *_ = chain(*lists.values())
    elif isinstance(split, Reference):
        first = arrays.library.find(split, "split")
    elif split is None and (column := arrays.column_beside(arrays.labels[0], "split")):
        first = column
    else:
        return None

    ids = _ids_of_split(
        arrays, first, lists_names=isinstance(split, SplitLists) and bool(first.texts)
    )
    n_rows = arrays.n_images if ids is None else len(ids.names)
    members: Members | None
    if isinstance(split, SplitLists):
        members = members_by_lists(plan, lists, n_rows, ids.names if ids else None)
    else:
        members = members_by_flags(plan, first, n_rows)
    if members is None or ids is None or arrays.images is None:
        return members
    image_of_row = arrays.images.rows_of(ids)
    check_has_every_row(image_of_row, ids.names, f"{first}: the dataset")
    return {part: image_of_row[rows] for part, rows in members.items()}


def _ids_of_split(arrays: Arrays, variable: Variable, lists_names: bool) -> Ids | None:
    """The ids of the rows that a split counts: its own, or those of the array in its file."""
    if lists_names:
        return arrays.images
    stored: Stored = {None: Reference.to(variable)}
    own = ids_by_array(arrays.plan, arrays.library, {"split": (stored, [variable])})
    if "split" in own and not (own["split"].only_count and own["split"].is_own):
        return own["split"] if arrays.images else None
    for key, (_, stack) in arrays.by_key().items():
        if key in arrays.ids and len(stack) == 1 and stack[0].file.origin == variable.file.origin:
            return arrays.ids[key]
    is_flags = not isinstance(arrays.plan.split, SplitLists)
    sizes: list[Sizes] = [ids.sizes for ids in arrays.ids.values()]
    if is_flags:
        sizes = [(max(variable.shape),)]
    return arrays.follow("split", sizes)


def agreed_split(
    arrays: Arrays, members: Members | None, rows: dict[str, Array], labeled: Array
) -> Array | None:
    """Each image's part. All that have a say must agree: the split, and arrays in parts."""
    claims = {}
    if members is not None:
        claims["the split"] = np.full(arrays.n_images, IN_NO_PART, np.int8)
        for part, listed in members.items():
            claims["the split"][listed] = part == "test"
    for key, (stored, stack) in arrays.by_key().items():
        if len(stack) > 1:
            own = rows[key] if key in rows else arrays.rows_in(arrays.ids.get(key))
            is_test = np.repeat([part == "test" for part in stored], sizes_of(stack))
            claims[listing(stack)] = np.where(own == NO_ROW, IN_NO_PART, is_test[own])
    if not claims:
        return None
    split = np.max(list(claims.values()), axis=0).astype(np.int8)
    for name, claim in claims.items():
        if n_odd := int(((claim != IN_NO_PART) & (claim != split)).sum()):
            raise InputError(
                f"{name} has {n_odd:,} training images that are test images elsewhere among "
                f"{'; '.join(claims)}. Use arrays of one split."
            )
    if not isinstance(arrays.plan.split, SplitLists) or arrays.plan.split.rest != "unused":
        if n_unplaced := int((labeled & (split == IN_NO_PART)).sum()):
            raise InputError(
                f"the split says nothing of {n_unplaced:,} labelled images. Add them to it."
            )
        # As in a tags file, an image that is not listed is an unlabelled one for training.
        split[split == IN_NO_PART] = 0
    return split
