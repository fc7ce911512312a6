"""The staged search for parameters, on validation folds or, as in the RMSL paper, on test."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.evaluation.protocol import VALIDATION_PART
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell, Search
from rmsl_cli.utils.limits import CANDIDATES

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
    grids = [dict(stage) for stage in search.stages]
    sizes = [{key: len(values) for key, values in grid.items()} for grid in grids]
    method = search.judges[0].method
    while search.budget and _n_candidates(sizes) >= search.budget:
        # Among lists of one length, that of the latest stage is thinned first.
        longest = max(size for stage in sizes for size in stage.values())
        if longest <= 2:
            raise InputError(
                f"tune.budget={search.budget} cannot try two values of each parameter of "
                f"{method}. Raise it, or set some parameters yourself."
            )
        stage, key = next((s, key) for s in reversed(sizes) for key in s if s[key] == longest)
        # An odd count keeps the middle value, which on a wide grid is often the only good one.
        stays_odd = longest % 2 == 1 and longest > 3
        stage[key] -= 2 if stays_odd else 1
    CANDIDATES.check(_n_candidates(sizes), method)
    return [
        {key: _evenly_spaced(values, size[key]) for key, values in grid.items()}
        for grid, size in zip(grids, sizes, strict=True)
    ]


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


def _refinements(best: Values, tried: Sequence[Values]) -> Iterator[Values]:
    """For each number, the points halfway from its best value to the nearest tried ones."""
    for key, value in best.items():
        if type(value) not in (int, float):
            continue
        others = [each[key] for each in tried if type(each[key]) in (int, float)]
        below = max((other for other in others if other < value), default=None)
        above = min((other for other in others if other > value), default=None)
        for neighbour in (below, above):
            if neighbour is not None:
                middle = _between(value, neighbour)
                # Rounding may have moved the middle onto an end.
                if min(value, neighbour) < middle < max(value, neighbour):
                    yield best | {key: middle}


class _Merit(NamedTuple):
    """Candidates are compared by these, in this order."""

    n_judges_finished: int
    mean_score: float
    n_values_unchanged: int


class _SearchInProgress:
    """One search, a round at a time: first its stages, then refinements while the budget lasts."""

    def __init__(self, search: Search, record: Callable[[Cell], Record]) -> None:
        self._search = search
        self._record = record
        self._grids = grids_within_budget(search)
        params = dict(search.judges[0].params)
        # What each searched parameter is held at until its stage comes.
        self._start = {key: params.get(key) for grid in self._grids for key in grid}
        self._best: Values = {}
        self._n_rounds = 0
        # By their text, since 1 and 1.0 may be different candidates.
        self._tried: dict[str, Values] = {}
        # By the record's key, since the best of one round is a candidate of the next.
        self._seconds: dict[str, float] = {}

    def next_candidates(self) -> list[Values]:
        """The candidates of the next round; none if the search is over."""
        if self._n_rounds < len(self._grids):
            grid = self._grids[self._n_rounds]
            points = (dict(zip(grid, point, strict=True)) for point in product(*grid.values()))
            candidates = [self._best | point for point in points]
            if self._search.budget and self._n_rounds == 0:
                candidates.append({key: self._start[key] for key in grid})
            return candidates
        budget_left = max(0, (self._search.budget or 0) - len(self._tried))
        closer = list(_refinements(self._best, list(self._tried.values())))[:budget_left]
        return [self._best, *closer] if closer else []

    def choose_among(self, candidates: list[Values]) -> None:
        """End a round whose candidates have been run."""
        for candidate in candidates:
            self._tried[repr(self._start | candidate)] = self._start | candidate
        merits = [self._merit(candidate) for candidate in candidates]
        if max(merits).n_judges_finished:
            self._best = candidates[merits.index(max(merits))]
        self._n_rounds += 1

    def outcome(self) -> Chosen:
        return Chosen(self._best, len(self._tried), seconds=sum(self._seconds.values()))

    def _merit(self, candidate: Values) -> _Merit:
        measure = self._search.measure
        sign = 1 if MEASURES[measure].higher_is_better else -1
        scores = []
        for judge in self._search.judges:
            record = self._record(judge.with_params(candidate))
            self._seconds[record.key] = record.run_seconds or 0
            if measure in record.measures:
                scores.append(sign * record.measures[measure])
        current = self._start | self._best
        unchanged = [key for key in candidate if repr(current[key]) == repr(candidate[key])]
        # Scores that differ by rounding alone are a tie.
        return _Merit(len(scores), round(fmean(scores or [0.0]), 9), len(unchanged))


def run_searches(
    searches: Iterable[Search],
    run: Callable[[list[tuple[Search, Cell]], str], None],
    record: Callable[[Cell], Record],
) -> tuple[dict[Search, Chosen], list[Cell]]:
    """What each search chose, and every cell that was tried.

    All searches advance together, so that each round is one batch of work.
    """
    progress = {search: _SearchInProgress(search, record) for search in searches}
    tried: list[Cell] = []
    for number in count(1):
        rounds = {search: each.next_candidates() for search, each in progress.items()}
        batch = [
            (search, judge.with_params(candidate))
            for search, candidates in rounds.items()
            for candidate in candidates
            for judge in search.judges
        ]
        if not batch:
            break
        run(batch, f"tuning, round {number}")
        tried += [cell for _, cell in batch]
        for search, candidates in rounds.items():
            if candidates:
                progress[search].choose_among(candidates)
    return {search: each.outcome() for search, each in progress.items()}, list(dict.fromkeys(tried))


def describe(search: Search, choice: Chosen) -> Mapping[str, Any]:
    """A search, as a record tells of it."""
    judged_on = _judging_images(search)
    if search.per == "dataset" and search.counts != ["all"]:
        judged_on += f" at {' and '.join(map(str, search.counts))} per class"
    settings = {"per": search.per, "budget": search.budget, "measure": search.measure}
    return settings | {"candidates": choice.candidates, "on": judged_on}


def _judging_images(search: Search) -> str:
    folds = {judge.protocol.fold for judge in search.judges if judge.protocol.fold}
    if not folds:
        return "the test set"
    if folds == {VALIDATION_PART}:
        return "the validation images"
    n_used = max(fold for fold, _ in folds) + 1
    n_folds = max(of for _, of in folds)
    some = f"{n_used} of " if n_used < n_folds else ""
    return f"{some}{n_folds} folds of the labelled training images"
