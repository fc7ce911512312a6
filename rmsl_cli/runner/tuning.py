"""The staged search for parameters, on validation folds or, as in the RMSL paper, on test."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from statistics import fmean
from typing import Any

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.evaluation.splits import VALIDATION_PART
from rmsl_cli.limits import CANDIDATES
from rmsl_cli.runner.cell import Cell, Search

Values = dict[str, Any]
Grid = dict[str, Sequence[Any]]


@dataclass(frozen=True)
class Chosen:
    """The values that a search chose, and among how many candidates, if that is known.

    `searched_with` has hashes of the `data` and of a user's `code`; a saved choice may lack them.
    `seconds` is the time that all candidates took to train and to score.
    """

    values: Values = field(default_factory=dict)
    candidates: int | None = None
    searched_with: dict[str, str] = field(default_factory=dict)
    seconds: float | None = None


def grids_within_budget(search: Search) -> list[Grid]:
    """The stages' grids, with the longest lists of values thinned evenly until they fit.

    One candidate of the budget is kept for the method's own values.
    """
    whole = [dict(stage) for stage in search.stages]
    sizes = [{key: len(values) for key, values in grid.items()} for grid in whole]
    while search.budget and sum(math.prod(s.values()) for s in sizes) >= search.budget:
        stage, key = max(((s, key) for s in reversed(sizes) for key in s), key=lambda p: p[0][p[1]])
        if stage[key] <= 2:
            raise InputError(
                f"tune.budget={search.budget} cannot try two values of each parameter of "
                f"{search.judges[0].method}. Raise it, or set some parameters yourself."
            )
        # An odd count keeps the middle value, which on a wide grid is often the only good one.
        stage[key] -= 2 if stage[key] % 2 and stage[key] > 3 else 1
    CANDIDATES.check(sum(math.prod(s.values()) for s in sizes), search.judges[0].method)
    return [
        {
            key: [values[round(at)] for at in np.linspace(0, len(values) - 1, size[key])]
            for key, values in grid.items()
        }
        for grid, size in zip(whole, sizes, strict=True)
    ]


def _between(a: Any, b: Any) -> Any:
    middle = math.sqrt(a * b) if min(a, b) > 0 else (a + b) / 2
    return round(middle) if isinstance(a, int) and isinstance(b, int) else float(f"{middle:.2g}")


def _refinements(best: Values, tried: Sequence[Values]) -> Iterator[Values]:
    """For each number, the points halfway from its best value to the nearest tried ones."""
    for key, value in best.items():
        if type(value) in (int, float):
            others = [each[key] for each in tried if type(each[key]) in (int, float)]
            below = max((other for other in others if other < value), default=value)
            above = min((other for other in others if other > value), default=value)
            for other in (other for other in (below, above) if other != value):
                if min(value, other) < (middle := _between(value, other)) < max(value, other):
                    yield best | {key: middle}


def _steps(
    search: Search, record: Callable[[Cell], Record]
) -> Generator[list[Values], None, Chosen]:
    """Yield each batch of candidates; once they have been run, choose and go on."""
    start, grids = dict(search.judges[0].params), grids_within_budget(search)
    held = {key: start.get(key) for grid in grids for key in grid}
    sign = 1 if MEASURES[search.measure].higher_is_better else -1
    chosen: Values = {}
    # By their text, since 1 and 1.0 may be different candidates.
    tried: dict[str, Values] = {}
    # By the record's key, since the best of one stage is a candidate of the next.
    seconds: dict[str, float] = {}

    def merit(values: Values) -> tuple[int, float, int]:
        """Running on the most judges counts first, and among equals changing the least."""
        records = [record(judge.with_params(values)) for judge in search.judges]
        for each in records:
            seconds[each.key] = each.run_seconds or 0
        scores = [
            sign * r.measures[search.measure] for r in records if search.measure in r.measures
        ]
        unchanged = sum(repr((held | chosen)[key]) == repr(values[key]) for key in values)
        return len(scores), round(fmean(scores or [0.0]), 9), unchanged

    for number in count():
        if number < len(grids):
            points = product(*grids[number].values())
            options = [chosen | dict(zip(grids[number], point, strict=True)) for point in points]
            if search.budget and number == 0:
                options.append({key: held[key] for key in grids[0]})
        else:
            left = max(0, (search.budget or 0) - len(tried))
            if not (closer := list(_refinements(chosen, [*tried.values()]))[:left]):
                break
            options = [chosen, *closer]
        yield options
        tried |= {repr(held | option): held | option for option in options}
        best = max(options, key=merit)
        chosen = best if merit(best)[0] else chosen
    return Chosen(chosen, len(tried), seconds=sum(seconds.values()))


def run_searches(
    searches: Iterable[Search],
    run: Callable[[list[tuple[Search, Cell]], str], None],
    record: Callable[[Cell], Record],
) -> tuple[dict[Search, Chosen], list[Cell]]:
    """What each search chose, and every cell that was tried.

    All searches advance together, so that each round is one batch of work.
    """
    going = {search: _steps(search, record) for search in searches}
    choices, tried = dict.fromkeys(going, Chosen()), []
    for number in count(1):
        batch = []
        for search, steps in list(going.items()):
            try:
                options = next(steps)
            except StopIteration as end:
                choices[search] = end.value
                del going[search]
            else:
                batch += [(search, j.with_params(o)) for o in options for j in search.judges]
        if not batch:
            break
        run(batch, f"tuning, round {number}")
        tried += [cell for _, cell in batch]
    return choices, list(dict.fromkeys(tried))


def describe(search: Search, choice: Chosen) -> Mapping[str, Any]:
    """A search, as a record tells of it."""
    on = "the test set"
    if folds := {judge.protocol.fold for judge in search.judges if judge.protocol.fold}:
        used, most = max(fold for fold, _ in folds) + 1, max(of for _, of in folds)
        on = f"{'' if used == most else f'{used} of '}{most} folds of the labelled training images"
    if folds == {VALIDATION_PART}:
        on = "the validation images"
    if search.per == "dataset" and search.counts != ["all"]:
        on += f" at {' and '.join(map(str, search.counts))} per class"
    settings = {"per": search.per, "budget": search.budget, "measure": search.measure}
    return settings | {"candidates": choice.candidates, "on": on}
