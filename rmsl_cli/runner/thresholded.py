"""The thresholded measures of an experiment's cells, with the extra fits that calibrate them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rmsl_cli.errors import NotApplicable, warn
from rmsl_cli.evaluation.jackknife import left_out
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.cell_runner import CellRunner, Wanted
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.store.keys import decisions_key
from rmsl_cli.runner.worker import Document
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest


class ThresholdedMeasures:
    """They are stored apart from the record, since only some runs ask for them."""

    def __init__(self, cell_runner: CellRunner, needs_probabilities: bool) -> None:
        self._cell_runner = cell_runner
        self._needs_probabilities = needs_probabilities
        # By the record's key: the measures and their jackknife, or a warning.
        self._found: dict[str, Document] = {}
        # The cells that have no such measures. A later run finds that out from their scores again.
        self.undecided: list[Cell] = []

    def measure(self, wanted: Sequence[Wanted], engine: Engine) -> None:
        """Find the measures of some cells that have been run, unless the store has them."""
        cell_runner = self._cell_runner
        lacking: dict[str, Wanted] = {}
        for cell, archives, _ in wanted:
            key = cell_runner.keys(cell).record
            stored = None if cell_runner.rerun else cell_runner.store.read(self._store_key(key))
            if stored:
                self._found[key] = stored
            elif cell_runner.document(cell)["status"] == "ok":
                lacking[key] = Wanted(cell, {*archives, "scores"})

        if not lacking:
            return
        # This loads scikit-learn, which a run that trains nothing does without.
        from rmsl_cli.runner.deciding import calibrating_cells

        fits = list(lacking.values())
        for cell, _, _ in lacking.values():
            extra = calibrating_cells(
                cell, cell_runner.shared.split(cell), self._needs_probabilities
            )
            fits += [Wanted(each, ("scores",)) for each in extra]
        cell_runner.run(fits, engine, "calibrating")

        for key, (cell, _, _) in lacking.items():
            try:
                self._found[key] = self._measures(cell)
                cell_runner.store.write(self._store_key(key), self._found[key])
            except NotApplicable as reason:
                note = f"{cell.method} has no thresholded measures: {reason}"
                warn(note)
                self._found[key] = {"warning": note}
                self.undecided.append(cell)

    def added_to(self, record: Record) -> Record:
        """The record with its thresholded measures, or with the reason why it has none."""
        found = self._found.get(record.key, {})
        if "warning" in found:
            return replace(record, warnings=[*record.warnings, found["warning"]])
        return replace(
            record,
            measures=record.measures | found.get("measures", {}),
            jackknife=record.jackknife | found.get("jackknife", {}),
        )

    def stored_files(self) -> Iterator[Path]:
        """Where the store keeps the measures that were found."""
        for key, found in self._found.items():
            if "measures" in found:
                yield self._cell_runner.store.path(self._store_key(key))

    def _measures(self, cell: Cell) -> Document:
        from rmsl_cli.runner.deciding import predicted

        shared = self._cell_runner.shared
        split = shared.split(cell)
        predictions = predicted(cell, shared.split, self._scores, self._needs_probabilities)
        measures_of = partial(predictions.measures, split.test_labels, split.test_known)
        return {"measures": measures_of(), "jackknife": left_out(split.test, measures_of)}

    def _scores(self, cell: Cell) -> Array:
        scores = self._cell_runner.scores(cell)
        if scores is None:
            reason = self._cell_runner.document(cell).get("reason", "the store has lost its scores")
            raise NotApplicable(f"a fit for its calibration gave no scores ({reason})")
        return scores

    def _store_key(self, record_key: str) -> str:
        return digest(decisions_key(record_key), self._needs_probabilities)
