"""The staged search for parameters, on validation folds or, as in the RMSL paper, on test."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from rmsl_cli.evaluation.protocol import VALIDATION_PART
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell, Search
from rmsl_cli.runner.grids import Values, grids_within_budget, refinements
from rmsl_cli.runner.race import Standing, staying

Batch = list[tuple[Search, Cell]]


@dataclass(frozen=True)
class Chosen:
    """The values that a search chose, and among how many candidates, if that is known.

    `searched_with` has hashes of the `data` and of a user's `code`; a saved choice may lack them.
    `seconds` is the time that the search would take on its own, and `raced` whether it was a race.
    """

    values: Values = field(default_factory=dict)
    candidates: int | None = None
    searched_with: dict[str, str] = field(default_factory=dict)
    seconds: float | None = None
    raced: bool = False


class _SearchInProgress:
    """One search: first its stages, then refinements while the budget lasts.

    `steps` yields the cells that must be run before it can go on.
    """

    def __init__(self, search: Search, record: Callable[[Search, Cell], Record]) -> None:
        self.search = search
        self._record = record
        self._grids = grids_within_budget(search)
        params = dict(search.judges[0].params)
        # What each searched parameter is held at until its stage comes.
        self._start = {key: params[key] for grid in self._grids for key in grid if key in params}
        self._best: Values | None = None
        self._tried: dict[str, Values] = {}
        # Each candidate's records so far, in the order of the heats.
        self._records: dict[str, list[Record]] = {}
        self.steps = self._steps()

    def outcome(self) -> Chosen:
        return Chosen(self._current, len(self._tried), raced=self.search.race)

    @property
    def _current(self) -> Values:
        return self._start if self._best is None else self._best

    def _steps(self) -> Iterator[list[Cell]]:
        budget = self.search.budget or 0
        for number, grid in enumerate(self._grids):
            points = (dict(zip(grid, point, strict=True)) for point in product(*grid.values()))
            candidates = [self._current | point for point in points]
            if budget and number == 0:
                candidates.append(self._start)
            yield from self._round(candidates)
        while self._best is not None and len(self._tried) < budget:
            closer = list(refinements(self._best, list(self._tried.values())))
            if not closer:
                break
            yield from self._round(closer[: budget - len(self._tried)])

    def _round(self, candidates: list[Values]) -> Generator[list[Cell], None, None]:
        """Let the candidates challenge the best so far."""
        new = {_name(each): each for each in candidates if _name(each) not in self._tried}
        self._tried |= new
        self._records |= {name: [] for name in new}
        holder = [] if self._best is None else [_name(self._best)]
        running = list(new)
        n_judges = 0
        for heat in self.search.heats:
            if n_judges:
                running = self._staying(running, holder, n_judges)
            rough = dict(self.search.rough)
            cells = [
                (name, judge.with_params(rough | new[name])) for name in running for judge in heat
            ]
            if cells:
                yield [cell for _, cell in cells]
            for name, cell in cells:
                self._records[name].append(self._record(self.search, cell))
            n_judges += len(heat)
        # In the order of the grid, so that the race does not decide a tie.
        finishers = holder + [name for name in new if name in running]
        for winner in self._best_first(finishers, n_judges)[:1]:
            if self._standing(winner, n_judges).n_judges_finished:
                self._best = self._tried[winner]

    def _staying(self, running: list[str], holder: list[str], n_judges: int) -> list[str]:
        ranked = self._best_first(running, n_judges)
        kept = staying(
            challengers=[self._standing(name, n_judges) for name in ranked],
            holders=[self._standing(name, n_judges) for name in holder],
        )
        return [ranked[place] for place in kept]

    def _standing(self, name: str, n_judges: int) -> Standing:
        return Standing.of(self._records[name][:n_judges], self.search.measure)

    def _best_first(self, names: list[str], n_judges: int) -> list[str]:
        """A tie goes to the candidate that changes the fewest values."""

        def merit(name: str) -> tuple[int, float, int]:
            standing, values = self._standing(name, n_judges), self._tried[name]
            n_changed = sum(repr(self._current.get(key)) != repr(values[key]) for key in values)
            return standing.n_judges_finished, standing.score, -n_changed

        return sorted(names, key=merit, reverse=True)


def _name(candidate: Values) -> str:
    """Its text, since 1 and 1.0 may be different candidates."""
    return repr(sorted(candidate.items()))


def run_searches(
    searches: Iterable[Search],
    run: Callable[[Batch], None],
    record: Callable[[Search, Cell], Record],
    splits_at_once: Callable[[], int],
) -> dict[Search, Chosen]:
    """What each search chose.

    Searches on the same images and views advance together, and finish before others start. So
    their Gram matrices and graphs stay in memory from the first round to the last.
    """
    progress = [_SearchInProgress(search, record) for search in searches]
    by_data: dict[tuple, list[_SearchInProgress]] = {}
    for each in progress:
        judge = each.search.judges[0]
        by_data.setdefault((judge.source, judge.protocol, judge.views), []).append(each)
    waiting = deque(by_data.values())
    active: list[list[_SearchInProgress]] = []
    while waiting or active:
        batch: Batch = []
        going_on: list[list[_SearchInProgress]] = []
        while (active or waiting) and len(going_on) < splits_at_once():
            group = active.pop(0) if active else waiting.popleft()
            cells = [(each.search, cell) for each in group for cell in next(each.steps, [])]
            if cells:
                batch += cells
                going_on.append(group)
        active = going_on
        if batch:
            run(batch)
    return {each.search: each.outcome() for each in progress}


def describe(search: Search, choice: Chosen, cell: Cell) -> Mapping[str, Any]:
    """A search, as the record of a cell that it serves tells of it."""
    judged_on = _judging_images(search)
    is_borrowed = search.counts != [cell.protocol.labeled_per_class]
    if (search.per == "dataset" and search.counts != ["all"]) or is_borrowed:
        judged_on += f" at {' and '.join(map(str, search.counts))} per class"
    return {
        "per": search.per,
        "budget": search.budget,
        "measure": search.measure,
        "race": choice.raced,
        "candidates": choice.candidates,
        "on": judged_on,
    }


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
