"""Which axis of each matrix counts the images.

A stack is one variable in each part of the data: train and test, or just the whole.
"""

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.variables import Variable

Stack = list[Variable]
Sizes = tuple[int, ...]


def sizes_of(stack: Stack, turned: bool = False) -> Sizes:
    """The number of images in each part: its rows, or if it is `turned` its columns."""
    axis = 1 if turned else 0
    return tuple(variable.shape[axis] for variable in stack)


def possible_sizes(stack: Stack) -> list[Sizes]:
    """The sizes of the parts, for each way in which a stack can be read."""
    return [sizes_of(stack, turned) for turned in _readings(stack)]


def fit(ours: Sizes, theirs: Sizes) -> bool:
    """Whether two arrays could hold the same images. One may be in parts, and the other whole."""
    return ours == theirs if len(ours) == len(theirs) else sum(ours) == sum(theirs)


def as_columns(stack: Stack) -> Stack:
    """A stack in which each row vector has become a column."""
    if any(min(variable.shape) != 1 for variable in stack):
        return stack
    return [each.turn() if each.shape[1] > 1 and not each.upright else each for each in stack]


def shapes_of(stack: Stack) -> str:
    """A stack's shapes, for a message."""
    return ", ".join(
        f"{variable} is {variable.shape[0]} x {variable.shape[1]}" for variable in stack
    )


def _readings(stack: Stack) -> list[bool]:
    """The ways to read a stack in which its parts agree in width: as it is, or turned (True)."""
    # The parts' labels may differ in width, since classes with names are matched by them.
    if stack[0].role == "labels" and all(variable.columns is not None for variable in stack):
        return [False]
    is_fixed = any(variable.upright or variable.matrix is None for variable in stack)
    readings = []
    for turned in [False] if is_fixed else [False, True]:
        widths = sizes_of(stack, not turned)
        if len(set(widths)) == 1:
            readings.append(turned)
    if not readings:
        raise InputError(f"the parts differ in width: {shapes_of(stack)}. Correct the odd one.")
    return readings


def _settle(stack: Stack, readings: list[bool], samples: str | None) -> Stack:
    """The stack read in the one way that is left, or in the way that --samples says."""
    if len(readings) > 1 and samples is None:
        raise InputError(
            f"{shapes_of(stack)}, so its images could be its rows or its columns. "
            "Say --samples rows or --samples columns."
        )
    turned = samples == "columns" if len(readings) > 1 else readings[0]
    return [variable.turn() for variable in stack] if turned else stack


def orient_labels(labels: Stack, others: list[list[Sizes]], samples: str | None) -> Stack:
    """The labels with images as rows, read the way that fits most other arrays.

    `others` has the sizes that each of those may have.
    """
    labels = as_columns(labels)
    readings = _readings(labels)
    if labels[0].shape[1] == 1 or (not others and samples is None):
        readings = readings[:1]
    n_fitting = {
        turned: sum(any(fit(sizes_of(labels, turned), each) for each in other) for other in others)
        for turned in readings
    }
    most = max(n_fitting.values())
    best = [turned for turned in readings if n_fitting[turned] == most]
    if most < len(others):
        # An array that fits neither way is reported later, so there is no need to ask which.
        best = best[:1]
    return _settle(labels, best, samples)


def orient_view(stack: Stack, sizes: Sizes, samples: str | None) -> Stack | None:
    """A view with images as rows, or None if it has that many neither way."""
    readings = [turned for turned in _readings(stack) if fit(sizes_of(stack, turned), sizes)]
    return _settle(stack, readings, samples) if readings else None
