"""The parameters of an experiment's cells: those that a config saved, and those to search for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rmsl_cli.errors import warn
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell, Search
from rmsl_cli.runner.cell_runner import CellRunner, Wanted
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.tuning import Batch, Chosen, describe, run_searches
from rmsl_cli.utils.files import digest

_HASH_LENGTH = 12


def _raced_on(search: Search, cell: Cell) -> tuple[str, ...]:
    """The measure whose jackknife decides whether a candidate goes on after this cell, if any."""
    is_last = any(cell.protocol == judge.protocol for judge in search.heats[-1])
    return () if is_last else (search.measure,)


class Choices:
    """`chosen` has each search's outcome, and `tried` the candidates' cells of this run."""

    def __init__(
        self, searches: Sequence[Search], saved: Mapping[Search, Chosen], cell_runner: CellRunner
    ) -> None:
        self._searches = searches
        self._cell_runner = cell_runner
        self.chosen = dict(saved)
        self.tried: list[Wanted] = []
        self._changed_since = {search: self._what_changed(search) for search in saved}

    def search(
        self,
        engine: Engine,
        measured: Callable[[Cell, Collection[str]], Record],
        added_measures: Collection[str],
    ) -> None:
        """Run the searches that have no saved choice.

        `measured` gives a cell's record, with the jackknife of some measures.
        """
        tried: dict[Search, list[Wanted]] = {
            search: [] for search in self._searches if search not in self.chosen
        }

        def run_candidates(batch: Batch) -> None:
            wanted = []
            for search, cell in batch:
                if search.measure in added_measures:
                    # A user's measure is taken from the stored scores.
                    wanted.append(Wanted(cell, archives=("scores",)))
                else:
                    wanted.append(Wanted(cell, tested=_raced_on(search, cell)))
                tried[search].append(wanted[-1])
            self._cell_runner.run(wanted, engine, "tuning")

        def record(search: Search, cell: Cell) -> Record:
            return measured(cell, _raced_on(search, cell))

        with self._cell_runner.one_progress_bar():
            found = run_searches(tried, run_candidates, record, lambda: engine.splits_at_once)
        for search, choice in found.items():
            # Search by search, so that the order does not depend on the number of workers.
            self.tried += tried[search]
            self.chosen[search] = replace(
                choice,
                searched_with=self._searched_with(search),
                seconds=self._cell_runner.seconds_together(each.cell for each in tried[search]),
            )

    def settled(self, cell: Cell) -> Cell:
        """The cell with the values that its search chose."""
        search = cell.tuning.search
        return cell.settled(self.chosen[search].values if search else {})

    def origin(self, cell: Cell) -> dict[str, Any]:
        """Where a cell's parameters came from, as `Record.tuning` has it."""
        tuning = cell.tuning
        origin: dict[str, Any] = {"source": tuning.source}
        if tuning.note:
            origin["note"] = tuning.note
        if tuning.search:
            origin |= describe(tuning.search, self.chosen[tuning.search], cell)
            if changed := self._changed_since.get(tuning.search):
                origin["changed"] = changed
        return origin

    def seconds(self, cell: Cell) -> float | None:
        """How long it took to find a cell's parameters; None if that is not on record."""
        if cell.tuning.search:
            return self.chosen[cell.tuning.search].seconds
        # The values in a dataset's config come from an earlier search.
        return None if cell.tuning.source == "dataset" else 0.0

    def _searched_with(self, search: Search) -> dict[str, str]:
        make_keys = self._cell_runner.make_keys
        data = digest(sorted({make_keys.data(judge) for judge in search.judges}))
        code = make_keys.users_code(search.judges[0])
        return {"data": data[:_HASH_LENGTH], "code": code[:_HASH_LENGTH]}

    def _what_changed(self, search: Search) -> str:
        """Why a saved choice may not be what its search would choose now: data, code or unknown."""
        then, cell = self.chosen[search].searched_with, search.judges[0]
        if not then:
            return "unknown"
        names = {"data": f"the dataset {cell.source.name}", "code": "its code"}
        for part, now in self._searched_with(search).items():
            if then.get(part) != now:
                warn(
                    f"{names[part]} has changed since the saved parameters of {cell.method} were "
                    "chosen. They are used all the same; to search again, add 'chosen=[]'"
                )
                return part
        return ""
