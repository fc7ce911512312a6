"""From cells to records: from the store where they are in it, else by running them."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields

from tqdm import tqdm

from rmsl_cli.errors import DataWarning
from rmsl_cli.evaluation.record import Record
from rmsl_cli.evaluation.splits import make_split
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.keys import Keys
from rmsl_cli.runner.store import Store
from rmsl_cli.runner.worker import Job, Outcome

# Runs jobs somewhere, reports each finished key, and returns the outcomes that it got.
Engine = Callable[[Sequence[Job], Store, Callable[[str], None]], dict[str, Outcome]]

_RECORD_FIELDS = {part.name for part in fields(Record)}
_LOST = "its worker ended early: killed, out of memory or out of time. Run again to resume."


def _sharing_order(job: Job) -> tuple:
    """Cells that share a test set, then a split, then views and a method, come together."""
    cell = job[1]
    return cell.source.name, cell.protocol.seed, repr(cell.protocol), cell.views, cell.method


class Executor:
    """Runs each distinct cell at most once."""

    def __init__(self, keys: Keys, store: Store, engine: Engine) -> None:
        self._keys, self._store, self._engine = keys, store, engine
        self._key_of: dict[Cell, str] = {}
        self._outcomes: dict[str, Outcome] = {}
        self.ran = self.reused = 0

    def check(self, cells: Iterable[Cell]) -> None:
        """Refuse bad data and impossible splits before anything is trained."""
        distinct = dict.fromkeys(cells)
        for source, protocol in dict.fromkeys((cell.source, cell.protocol) for cell in distinct):
            for note in make_split(self._keys.dataset(source), protocol).notes:
                warnings.warn(note, DataWarning, stacklevel=1)
        for cell in distinct:
            self._keys.data(cell)

    def run(self, cells: Iterable[Cell], title: str) -> None:
        """Make sure that each cell has a record."""
        pending: dict[str, Cell] = {}
        for cell in cells:
            if cell in self._key_of:
                continue
            key = self._key_of[cell] = self._keys(cell)
            if key in self._outcomes or key in pending:
                continue
            if (stored := self._store.result(key)) is None:
                pending[key] = cell
            else:
                self._outcomes[key] = stored
                self.reused += 1
        if not pending:
            return
        jobs = sorted(pending.items(), key=_sharing_order)
        interval = 0.1 if sys.stderr.isatty() else 30
        with tqdm(total=len(jobs), desc=title, unit="cell", mininterval=interval) as bar:
            done: set[str] = set()

            def on_done(key: str) -> None:
                bar.update(key not in done)
                done.add(key)

            outcomes = self._engine(jobs, self._store, on_done)
        for key in pending:
            outcome = outcomes.get(key) or self._store.result(key)
            self._outcomes[key] = outcome or {"status": "failed", "reason": _LOST}
            self.ran += self._outcomes[key]["status"] != "skipped"

    def record(self, cell: Cell) -> Record:
        """The record of a cell that has been run."""
        key = self._key_of[cell]
        outcome = {k: v for k, v in self._outcomes[key].items() if k in _RECORD_FIELDS}
        hashes = {"code": self._keys.code(cell.code), "data": self._keys.data(cell)}
        outcome |= {"key": key, "provenance": outcome.get("provenance", {}) | hashes}
        return Record(
            dataset=cell.source.name,
            method=cell.method,
            views=cell.views,
            labeled_per_class=cell.protocol.labeled_per_class,
            seed=cell.protocol.seed,
            params=dict(cell.params),
            setting=cell.setting(),
            **outcome,
        )
