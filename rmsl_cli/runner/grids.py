"""The points that a search tries: its grids within its budget, and points between the tried."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.runner.cell import Search
from rmsl_cli.utils.limits import CANDIDATES

Values = dict[str, Any]
Grid = dict[str, Sequence[Any]]


def check_budgets(searches: Sequence[Search]) -> None:
    """Refuse too many candidates, or too few. The budget that is named serves every search."""
    too_small = [each for each in searches if each.budget and each.budget < _least_budget(each)]
    if too_small:
        search = max(too_small, key=_least_budget)
        raise InputError(
            f"tune.budget={search.budget} cannot try two values of each parameter of "
            f"{search.judges[0].method}. Raise it to at least {_least_budget(search)}, or set "
            "some parameters yourself."
        )
    for search in searches:
        CANDIDATES.check(_n_candidates(_sizes_within_budget(search)), search.judges[0].method)


def grids_within_budget(search: Search) -> list[Grid]:
    """The stages' grids, with the longest lists of values thinned evenly until they fit."""
    return [
        {key: _evenly_spaced(values, size[key]) for key, values in stage}
        for stage, size in zip(search.stages, _sizes_within_budget(search), strict=True)
    ]


def _least_budget(search: Search) -> int:
    """Two values of each parameter, and one candidate for the method's own values."""
    sizes = [{key: min(2, len(values)) for key, values in stage} for stage in search.stages]
    return _n_candidates(sizes) + 1


def _sizes_within_budget(search: Search) -> list[dict[str, int]]:
    sizes = [{key: len(values) for key, values in stage} for stage in search.stages]
    while search.budget and _n_candidates(sizes) >= search.budget:
        # Among lists of one length, that of the latest stage is thinned first.
        longest = max(size for stage in sizes for size in stage.values())
        stage, key = next((s, key) for s in reversed(sizes) for key in s if s[key] == longest)
        # An odd count keeps the middle value, which on a wide grid is often the only good one.
        stays_odd = longest % 2 == 1 and longest > 3
        stage[key] -= 2 if stays_odd else 1
    return sizes


def _n_candidates(sizes: list[dict[str, int]]) -> int:
    return sum(math.prod(stage.values()) for stage in sizes)


def _evenly_spaced(values: Sequence[Any], count: int) -> list[Any]:
    return [values[round(place)] for place in np.linspace(0, len(values) - 1, count)]


def _between(a: Any, b: Any) -> Any:
    """The geometric mean where there is one, as a whole number or with two digits."""
    middle = math.sqrt(a * b) if min(a, b) > 0 else (a + b) / 2
    if isinstance(a, int) and isinstance(b, int):
        return round(middle)
    return float(f"{middle:.2g}")


def refinements(best: Values, tried: Sequence[Values]) -> Iterator[Values]:
    """For each number, the points halfway from its best value to the nearest tried ones."""
    for key, value in best.items():
        if type(value) not in (int, float):
            continue
        others = [each[key] for each in tried if type(each.get(key)) in (int, float)]
        below = max((other for other in others if other < value), default=None)
        above = min((other for other in others if other > value), default=None)
        for neighbour in (below, above):
            if neighbour is not None:
                middle = _between(value, neighbour)
                # Rounding may have moved the middle onto an end.
                if min(value, neighbour) < middle < max(value, neighbour):
                    yield best | {key: middle}
