"""Which axis of each matrix counts the images.

A stack is one variable in each part of the data: train and test, or just the whole.
"""

from rmsl_cli.data.importers.variables import Variable
from rmsl_cli.errors import InputError

Stack = list[Variable]
Sizes = tuple[int, ...]


def sizes_of(stack: Stack, turned: bool = False) -> Sizes:
    """The number of images in each part."""
    return tuple(variable.shape[turned] for variable in stack)


def as_columns(stack: Stack) -> Stack:
    """A stack in which each row vector has become a column."""
    if all(min(variable.shape) == 1 for variable in stack):
        return [v.turn() if v.shape[1] > 1 and not v.upright else v for v in stack]
    return stack


def _shapes(stack: Stack) -> str:
    return ", ".join(
        f"{variable} is {variable.shape[0]} x {variable.shape[1]}" for variable in stack
    )


def _readings(stack: Stack) -> list[bool]:
    """Whether images can be rows (False) or columns (True), given that parts agree in width."""
    turns = [False] if any(v.upright or v.matrix is None for v in stack) else [False, True]
    if all(variable.columns is not None for variable in stack) and stack[0].role == "labels":
        return [False]
    readings = [turned for turned in turns if len(set(sizes_of(stack, not turned))) == 1]
    if not readings:
        raise InputError(f"the parts differ in width: {_shapes(stack)}. Correct the odd one.")
    return readings


def _settle(stack: Stack, readings: list[bool], samples: str | None) -> Stack:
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
    offered = [{sizes_of(view, turned) for turned in _readings(view)} for view in views]
    fits = {turned: sum(sizes_of(labels, turned) in o for o in offered) for turned in readings}
    best = [turned for turned in readings if fits[turned] == max(fits.values())]
    return _settle(labels, best if fits[best[0]] == len(views) else best[:1], samples)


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
            header = " If a table's first line is misread, see --header." * off_by_one
            raise InputError(
                f"view {name} does not fit: {_shapes(views[name])}, but there are "
                f"{' + '.join(map(str, sizes))} images in {counted}{others}. Give it one row or "
                f"column per image, or choose the views with --views.{header}"
            )
    return {name: _settle(stack, fitting[name], samples) for name, stack in views.items()}
