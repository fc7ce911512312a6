"""The staged search for parameters, on validation folds or, as in the RMSL paper, on test."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any

from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.execute import Executor
from rmsl_cli.runner.settings import Settings

# The parameters of one stage, each with its values.
Stage = tuple[tuple[str, tuple[Any, ...]], ...]


@dataclass(frozen=True)
class Search:
    """Find the parameters with the best mean `measure` over the `judges`, stage by stage."""

    judges: tuple[Cell, ...]
    stages: tuple[Stage, ...]
    measure: str


def validation_folds(cell: Cell, settings: Settings) -> tuple[Cell, ...]:
    """The cells that judge parameters for `cell` without its test set.

    Holding out a class's only labelled image leaves nothing to learn it from, so with one label
    per class there are none, and the config's values stand.
    """
    per_class = cell.protocol.labeled_per_class
    folds: int = settings["tune.folds"]
    if per_class != "all":
        folds = min(folds, int(per_class))
    used = range(folds)[: settings["tune.max_folds"]] if folds > 1 else range(0)
    return tuple(cell.with_protocol(fold=(fold, folds)) for fold in used)


def run_searches(
    searches: Iterable[Search], executor: Executor
) -> tuple[dict[Search, dict[str, Any]], list[Cell]]:
    """The values that each search chose, and every cell that was tried.

    All searches advance together, so that each stage is one batch of work.
    """
    chosen: dict[Search, dict[str, Any]] = {search: {} for search in searches}
    tried: list[Cell] = []
    n_stages = max((len(search.stages) for search in chosen), default=0)
    for number in range(n_stages):
        candidates = {
            search: [values | point for point in _points(search.stages[number])]
            for search, values in chosen.items()
            if number < len(search.stages)
        }
        cells = [
            judge.with_params(values)
            for search, options in candidates.items()
            for values in options
            for judge in search.judges
        ]
        executor.run(cells, f"tuning, stage {number + 1} of {n_stages}")
        tried += cells
        for search, options in candidates.items():
            chosen[search] = _best(search, options, chosen[search], executor)
    return chosen, list(dict.fromkeys(tried))


def _points(stage: Stage) -> list[dict[str, Any]]:
    grid = dict(stage)
    return [dict(zip(grid, point, strict=True)) for point in product(*grid.values())]


def _best(
    search: Search, options: list[dict[str, Any]], so_far: dict[str, Any], executor: Executor
) -> dict[str, Any]:
    """The option that ran on the most judges and then scored best; ties change the least."""
    current = dict(search.judges[0].params) | so_far

    def merit(values: Mapping[str, Any]) -> tuple[int, float, int]:
        records = [executor.record(judge.with_params(values)) for judge in search.judges]
        scores = [record.measures[search.measure] for record in records if record.status == "ok"]
        unchanged = sum(current[key] == value for key, value in values.items())
        return len(scores), round(fmean(scores or [0.0]), 9), unchanged

    best = max(options, key=merit)
    return best if merit(best)[0] else so_far
