"""An experiment is a list of cells. This takes one through its stages, to a record for each.

The stages are the checks (`preflight`), tuning (`choices`), fitting (`cell_runner`) and the
measures that come afterwards (`measuring` and `thresholded`).
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rmsl_cli.errors import InputError, warn
from rmsl_cli.evaluation.measures import BUILT_IN, MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import Cell, Search
from rmsl_cli.runner.cell_runner import CellRunner, Wanted
from rmsl_cli.runner.choices import Choices
from rmsl_cli.runner.data_checks import check_no_answers, twin_notes
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.grids import check_budgets
from rmsl_cli.runner.measuring import Measurer
from rmsl_cli.runner.preflight import check_added_measures, check_cells
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.split_file import split_arrays
from rmsl_cli.runner.store.store import Store
from rmsl_cli.runner.thresholded import ThresholdedMeasures
from rmsl_cli.runner.tuning import Chosen
from rmsl_cli.utils.archives import write_arrays
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest


class Experiment:
    """Making one refuses bad data and impossible splits; `run` does the training.

    Parameters
    ----------
    cells : iterable of Cell
        What to run.
    store, shared : Store, Shared
        Where results are kept, and the splits and views that the cells share.
    measures : mapping of str to a list of Cell
        Each measure that will be asked of the records, with the cells that show it.
    save : list of str
        The kinds of file to have at hand afterwards: splits, scores, models.
    rerun : bool
        Whether to train again what the store holds.
    choices : mapping of Search to Chosen, optional
        Saved outcomes, which spare their searches.
    scored : iterable of Cell
        The cells whose `scores` will be asked for.
    allowed : collection of str
        The checks of the data that the user has overruled, by their keys.
    """

    def __init__(
        self,
        cells: Iterable[Cell],
        store: Store,
        shared: Shared,
        *,
        measures: Mapping[str, Sequence[Cell]],
        save: Sequence[str] = (),
        rerun: bool = False,
        choices: Mapping[Search, Chosen] | None = None,
        scored: Iterable[Cell] = (),
        allowed: Collection[str] = (),
    ) -> None:
        self.cells = list(dict.fromkeys(cells))
        self.candidates: list[Record] = []
        self._store = store
        self._shared = shared
        self._save = save
        self._scored = set(scored)
        self._allowed = allowed

        # A measure such as 1-HL is worked out from the loss that it complements.
        asked = {name: MEASURES[MEASURES[name].complement or name] for name in measures}
        self._added = {measure.name for measure in asked.values() if measure not in BUILT_IN}
        # MAP is always tested, since a table of results from several runs shows it.
        of_scores = {"map", *(measure.name for measure in asked.values() if measure.function)}
        self._tested = tuple(sorted(of_scores - self._added))
        # Calibration takes more fits, so only the cells that show such a measure get it.
        self._thresholded_cells = dict.fromkeys(
            cell for name in asked if asked[name].of_decisions for cell in measures[name]
        )
        self._shows_times = any(measure.unit == "seconds" for measure in asked.values())
        needs_probabilities = any(measure.of_probabilities for measure in asked.values())

        self._cell_runner = CellRunner(store, shared, rerun, self._tested)
        self._measurer = Measurer(store, shared)
        self._thresholded = ThresholdedMeasures(self._cell_runner, needs_probabilities)
        self.reservation = self._cell_runner.reservation
        self.watcher = self._cell_runner.make_keys.watcher

        searches = list(dict.fromkeys(c.tuning.search for c in self.cells if c.tuning.search))
        # The files that this run reads, beside its datasets.
        self.inputs = self._check(searches)
        self._choices = Choices(searches, choices or {}, self._cell_runner)
        self.choices = self._choices.chosen

    @property
    def ran(self) -> int:
        """How many cells have been trained."""
        return self._cell_runner.ran

    @property
    def reused(self) -> int:
        """How many cells the store already had."""
        return self._cell_runner.reused

    def run(self, engine: Engine) -> dict[Cell, Record]:
        """Each cell's record. Whatever the store holds is not made again."""
        if self._shows_times:
            engine = engine.for_timing()
        self._choices.search(engine, self._measured, self._added)
        tried = dict.fromkeys(each.cell for each in self._choices.tried)
        self.candidates = [self._candidate(cell) for cell in tried]
        self._cell_runner.run(self._wanted(self.cells), engine, "fitting")
        self._thresholded.measure(self._wanted(self._thresholded_cells), engine)
        return {cell: self._result(cell) for cell in self.cells}

    def scores(self, cell: Cell) -> Array | None:
        """The scores of one of the `scored` cells; None if it failed."""
        return self._cell_runner.scores(self._choices.settled(cell))

    def files(self, cell: Cell) -> dict[str, Path]:
        """The files that `save` asks for and that a cell has, by kind."""
        settled = self._choices.settled(cell)
        found = {}
        # A result that was not stored has a warning of its own.
        if self._cell_runner.is_stored(settled):
            kinds = self._archives_of(cell).intersection(self._save)
            for kind, path in self._cell_runner.archives(settled, kinds).items():
                found[kind] = self._existing(path)
        if "splits" in self._save:
            found["splits"] = self._split_file(cell)
        return found

    def stored_files(self) -> dict[Path, Path]:
        """All that spares a later run its training: each file's place in a store, and a copy."""
        wanted = [*self._choices.tried, *self._wanted(self.cells)]
        wanted += [Wanted(cell, ("scores",)) for cell in self._thresholded.undecided]
        paths = list(self._thresholded.stored_files())
        for cell, archives, _ in wanted:
            if self._cell_runner.is_stored(cell):
                paths.append(self._store.path(self._cell_runner.keys(cell).record))
                paths += self._cell_runner.archives(cell, archives).values()
        return {path.relative_to(self._store.folder): self._existing(path) for path in paths}

    def settled_cells(self) -> list[Cell]:
        """The cells that were run, with their final parameters, and tuning's candidates."""
        return [each.cell for each in (*self._wanted(self.cells), *self._choices.tried)]

    def _check(self, searches: list[Search]) -> set[Path]:
        check_budgets(searches)
        check_added_measures(self._added, self.cells, searches, self._shared)
        judges = [judge for search in searches for judge in search.judges]
        inputs = check_cells([*self.cells, *judges], self._shared, self._cell_runner.make_keys)
        trained = [cell for cell in (*self.cells, *judges) if not cell.code.is_external]
        make_keys = self._cell_runner.make_keys
        if "allow_labels_in_views" not in self._allowed:
            check_no_answers(trained, self._shared, make_keys, self._store)
        self._cell_runner.twin_notes = twin_notes(trained, self._shared, make_keys, self._allowed)
        if "models" in self._save:
            for method in dict.fromkeys(c.method for c in self.cells if not c.code.is_built_in):
                warn(f"no model of {method} is saved: only built-in methods can be")
        return inputs

    def _wanted(self, cells: Iterable[Cell]) -> list[Wanted]:
        """The settled cells. Those that come to the same work must leave the same archives."""
        settled = {cell: self._choices.settled(cell) for cell in cells}
        archives: dict[str, set[str]] = {}
        for cell in settled:
            key = self._cell_runner.keys(settled[cell]).record
            archives.setdefault(key, set()).update(self._archives_of(cell))
        return [
            Wanted(cell, archives[self._cell_runner.keys(cell).record]) for cell in settled.values()
        ]

    def _archives_of(self, cell: Cell) -> set[str]:
        archives = set()
        if "scores" in self._save or self._added or cell in self._scored:
            archives.add("scores")
        if "models" in self._save and cell.code.is_built_in:
            archives.add("models")
        return archives

    def _existing(self, path: Path) -> Path:
        found = self._store.find(path)
        if not found.is_file():
            raise InputError(f"{path} was deleted during the run; run it again to remake it.")
        return found

    def _split_file(self, cell: Cell) -> Path:
        arrays = split_arrays(cell, self._shared)
        key = digest(cell.source.name, [fingerprint(array) for array in arrays.values()])
        path = self._store.archive("splits", key)
        self.reservation.add([path])
        if not self._store.holds("splits", key):
            write_arrays(path, arrays)
        return self._store.find(path)

    def _measured(self, cell: Cell, tested: Collection[str] = ()) -> Record:
        """A cell's record with the user's own measures, and the jackknives of those `tested`."""
        record, keys = self._cell_runner.record(cell), self._cell_runner.keys(cell)
        if self._cell_runner.has_scores(cell):
            record = self._measurer.with_added(record, cell, keys, self._added, tested)
        built_in = [name for name in tested if name not in self._added]
        return self._measurer.with_jackknife(record, cell, keys, built_in)

    def _candidate(self, cell: Cell) -> Record:
        judged_on = "validation" if cell.protocol.fold else "test"
        return replace(self._measured(cell), tune=judged_on, role="search")

    def _result(self, cell: Cell) -> Record:
        record = self._measured(self._choices.settled(cell), [*self._tested, *self._added])
        record = replace(record, tune=cell.tuning.mode, tuning=self._choices.origin(cell))
        # Given scores were tuned elsewhere, and only their file can say for how long.
        if not cell.code.is_external:
            record = replace(record, tuning_seconds=self._choices.seconds(cell))
        if cell.tuning.warning:
            record = replace(record, warnings=[*record.warnings, cell.tuning.warning])
        return self._thresholded.added_to(record)
