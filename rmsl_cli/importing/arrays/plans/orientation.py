"""Which axis of each matrix counts the images.

A stack is one variable in each part of the data: train and test, or just the whole.
"""

from enum import Enum

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.variables import Variable

Stack = list[Variable]
Sizes = tuple[int, ...]


class ImageAxis(Enum):
    """The axis of a stored matrix that counts its images."""

    ROWS = 0
    COLUMNS = 1

    @property
    def other(self) -> "ImageAxis":
        return ImageAxis.COLUMNS if self is ImageAxis.ROWS else ImageAxis.ROWS


def sizes_of(stack: Stack, axis: ImageAxis = ImageAxis.ROWS) -> Sizes:
    """The number of images in each part, if they lie along this axis."""
    return tuple(variable.shape[axis.value] for variable in stack)


def possible_sizes(stack: Stack) -> list[Sizes]:
    """The sizes of the parts, for each way in which a stack can be read."""
    return [sizes_of(stack, axis) for axis in _readings(stack)]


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


def _readings(stack: Stack) -> list[ImageAxis]:
    """The axes that could count a stack's images, with its parts agreeing in width."""
    # The parts' labels may differ in width, since classes with names are matched by them.
    if stack[0].role == "labels" and all(variable.columns is not None for variable in stack):
        return [ImageAxis.ROWS]
    is_fixed = any(variable.upright or variable.matrix is None for variable in stack)
    candidates = [ImageAxis.ROWS] if is_fixed else list(ImageAxis)
    readings = [axis for axis in candidates if len(set(sizes_of(stack, axis.other))) == 1]
    if not readings:
        raise InputError(f"the parts differ in width: {shapes_of(stack)}. Correct the odd one.")
    return readings


def _settle(stack: Stack, readings: list[ImageAxis], samples: str | None) -> Stack:
    """The stack read in the one way that is left, or in the way that --samples says."""
    if len(readings) == 1:
        axis = readings[0]
    elif samples is not None:
        axis = ImageAxis.COLUMNS if samples == "columns" else ImageAxis.ROWS
    else:
        raise InputError(
            f"{shapes_of(stack)}, so its images could be its rows or its columns. "
            "Say --samples rows or --samples columns."
        )
    return stack if axis is ImageAxis.ROWS else [variable.turn() for variable in stack]


def orient_labels(labels: Stack, others: list[list[Sizes]], samples: str | None) -> Stack:
    """The labels with images as rows, read the way that fits most other arrays.

    `others` has the sizes that each of those may have.
    """
    labels = as_columns(labels)
    readings = _readings(labels)
    if labels[0].shape[1] == 1 or (not others and samples is None):
        readings = readings[:1]
    n_fitting = {
        axis: sum(any(fit(sizes_of(labels, axis), each) for each in other) for other in others)
        for axis in readings
    }
    most = max(n_fitting.values())
    best = [axis for axis in readings if n_fitting[axis] == most]
    if most < len(others):
        # An array that fits neither way is reported later, so there is no need to ask which.
        best = best[:1]
    return _settle(labels, best, samples)


def orient_view(stack: Stack, sizes: Sizes, samples: str | None) -> Stack | None:
    """A view with images as rows, or None if it has that many neither way."""
    readings = [axis for axis in _readings(stack) if fit(sizes_of(stack, axis), sizes)]
    return _settle(stack, readings, samples) if readings else None
