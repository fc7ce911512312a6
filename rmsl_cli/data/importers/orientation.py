"""Which axis of each matrix counts the images.

A stack is one variable in each part of the data: train and test, or just the whole.
"""

from rmsl_cli.data.importers.variables import Variable
from rmsl_cli.errors import InputError

Stack = list[Variable]
Sizes = tuple[int, ...]


def sizes_of(stack: Stack, turned: bool = False) -> Sizes:
    """The number of images in each part: its rows, or if it is `turned` its columns."""
    axis = 1 if turned else 0
    return tuple(variable.shape[axis] for variable in stack)


def as_columns(stack: Stack) -> Stack:
    """A stack in which each row vector has become a column."""
    if any(min(variable.shape) != 1 for variable in stack):
        return stack
    return [each.turn() if each.shape[1] > 1 and not each.upright else each for each in stack]


def _shapes(stack: Stack) -> str:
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
        raise InputError(f"the parts differ in width: {_shapes(stack)}. Correct the odd one.")
    return readings


def _settle(stack: Stack, readings: list[bool], samples: str | None) -> Stack:
    """The stack read in the one way that is left, or in the way that --samples says."""
    if len(readings) > 1 and samples is None:
        raise InputError(
            f"{_shapes(stack)}, so its images could be its rows or its columns. "
            "Say --samples rows or --samples columns."
        )
    turned = samples == "columns" if len(readings) > 1 else readings[0]
    return [variable.turn() for variable in stack] if turned else stack


def orient_labels(labels: Stack, views: list[Stack], samples: str | None) -> Stack:
    """The labels with images as rows, read the way that fits most views."""
    labels = as_columns(labels)
    readings = _readings(labels)
    if labels[0].shape[1] == 1 or (not views and samples is None):
        readings = readings[:1]
    view_sizes = [{sizes_of(view, turned) for turned in _readings(view)} for view in views]
    n_fitting = {
        turned: sum(sizes_of(labels, turned) in sizes for sizes in view_sizes)
        for turned in readings
    }
    most = max(n_fitting.values())
    best = [turned for turned in readings if n_fitting[turned] == most]
    if most < len(views):
        # A view that fits neither way is reported later, so there is no need to ask which.
        best = best[:1]
    return _settle(labels, best, samples)


def orient_views(
    views: dict[str, Stack], sizes: Sizes, counted: str, samples: str | None
) -> dict[str, Stack]:
    """The views with images as rows; `counted` names what gave the number of images."""
    fitting = {
        name: [turned for turned in _readings(stack) if sizes_of(stack, turned) == sizes]
        for name, stack in views.items()
    }
    for name, readings in fitting.items():
        if not readings:
            others = "".join(f" and view {other}" for other in views if fitting[other])
            off_by_one = abs(sum(sizes_of(views[name])) - sum(sizes)) == len(sizes)
            header = " If a table's first line is misread, see --header." if off_by_one else ""
            raise InputError(
                f"view {name} does not fit: {_shapes(views[name])}, but there are "
                f"{' + '.join(map(str, sizes))} images in {counted}{others}. Give it one row or "
                f"column per image, or choose the views with --views.{header}"
            )
    return {name: _settle(stack, fitting[name], samples) for name, stack in views.items()}
