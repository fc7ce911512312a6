"""Running each cell of an experiment once, and remembering what came of it."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from rmsl_cli.data.benchmarks import is_fair_sample
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell, Source
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.keys import KeyMaker, Keys
from rmsl_cli.runner.store.reservation import Reservation
from rmsl_cli.runner.store.store import Store, record_of
from rmsl_cli.runner.worker import Document, Job
from rmsl_cli.utils.arrays import Array

_LOST = {
    "status": "failed",
    "reason": "its worker ended early: killed, out of memory or out of time. Run again to resume.",
}


class Wanted(NamedTuple):
    """A cell, and the archives that it must leave in the store: any of scores and models.

    `tested` names the measures whose jackknife it needs even if it is a validation fold.
    """

    cell: Cell
    archives: Collection[str] = ()
    tested: tuple[str, ...] = ()


class CellRunner:
    """`ran` and `reused` count the cells that were trained, and those that the store had.

    `tested` names the measures whose jackknife the workers take. `hold` lists the archives that no
    other run may delete while this one needs them.
    """

    def __init__(self, store: Store, shared: Shared, rerun: bool, tested: tuple[str, ...]) -> None:
        self.store = store
        self.shared = shared
        self.rerun = rerun
        self.make_keys = KeyMaker(store, shared.dataset)
        self.reservation = Reservation(store.folder)
        self.ran = 0
        self.reused = 0
        self.twin_notes: dict[Source, str] = {}
        self._tested = tested
        self._is_fair_sample = cache(lambda source: is_fair_sample(shared.dataset(source)))
        self._keys: dict[Cell, Keys] = {}
        # Both by the record's key, since several cells may come to the same work.
        self._documents: dict[str, Document] = {}
        self._archives_made: dict[str, frozenset[str]] = {}
        self._progress: tqdm | None = None
        self._keeps_progress = False

    def keys(self, cell: Cell) -> Keys:
        """The cell's keys."""
        if cell not in self._keys:
            self._keys[cell] = self.make_keys(cell)
        return self._keys[cell]

    def archives(self, cell: Cell, kinds: Iterable[str]) -> dict[str, Path]:
        """Where the store keeps a cell's archives of these kinds."""
        keys = self.keys(cell)
        key_of_kind = {"scores": keys.scores, "models": keys.fit}
        return {kind: self.store.archive(kind, key_of_kind[kind]) for kind in sorted(kinds)}

    def run(self, wanted: Sequence[Wanted], engine: Engine, title: str) -> None:
        """Give each cell a record and its archives. `title` heads the progress bar."""
        self.reservation.add(
            path for each in wanted for path in self.archives(each.cell, each.archives).values()
        )
        pending: dict[str, Job] = {}
        for cell, archives, own_tested in wanted:
            key, needs = self.keys(cell).record, frozenset(archives)
            is_known = key in self._documents
            if key in pending or (is_known and needs <= self._archives_made[key]):
                continue
            # No table shows a validation fold, so only a race tests anything on one.
            tested = own_tested if cell.protocol.fold else self._tested
            job = Job(cell, self.keys(cell), needs, self.rerun and not is_known, tested)
            self._archives_made[key] = needs
            stored = job.stored(self.store)
            if stored is None:
                pending[key] = job
            else:
                self._enter(key, stored)
        if pending:
            returned = self._dispatch(list(pending.values()), engine, title)
            for key, job in pending.items():
                self._enter(key, returned.get(key) or job.stored(self.store) or dict(_LOST))

    def document(self, cell: Cell) -> Document:
        """What came of a cell that has been run."""
        return self._documents[self.keys(cell).record]

    def seconds_together(self, cells: Iterable[Cell]) -> float:
        """How long these cells would take on their own, with the work that they share done once."""
        own = 0.0
        shared: dict[str, float] = {}
        for key in dict.fromkeys(self.keys(cell).record for cell in cells):
            document = self._documents[key]
            parts = document.get("shared_seconds", {})
            whole = (document.get("fit_seconds") or 0) + (document.get("score_seconds") or 0)
            own += max(0.0, whole - sum(parts.values()))
            shared |= parts
        return own + sum(shared.values())

    @contextmanager
    def one_progress_bar(self) -> Iterator[None]:
        """The batches that are run in this block add to one bar."""
        kept_before, self._keeps_progress = self._keeps_progress, True
        try:
            yield
        finally:
            self._keeps_progress = kept_before
            if self._progress is not None and not kept_before:
                self._progress.close()
                self._progress = None

    def is_stored(self, cell: Cell) -> bool:
        """Whether a cell has succeeded, and the store has its record."""
        is_ok = self.document(cell)["status"] == "ok"
        return is_ok and self.store.result(self.keys(cell).record) is not None

    def has_scores(self, cell: Cell) -> bool:
        """Whether the cell was asked to leave its scores."""
        return "scores" in self._archives_made[self.keys(cell).record]

    def scores(self, cell: Cell) -> Array | None:
        """A cell's scores, if the store has them."""
        kept = self.store.read_scores(self.keys(cell).scores)
        return None if kept is None else kept.scores

    def record(self, cell: Cell) -> Record:
        """The record of a cell that has been run, under this run's names."""
        keys, dataset = self.keys(cell), self.shared.dataset(cell.source)
        record = record_of(self.document(cell) | {"cell": cell.described(), "key": keys.record})
        origin = {
            "code": keys.code,
            "data": keys.data,
            "estimator": cell.code.class_name,
            "reconstructed": cell.code.reconstructed,
        }
        share = dataset.provenance.note(len(dataset), dataset.official)
        notes = share, self.twin_notes.get(cell.source)
        return replace(
            record,
            provenance=record.provenance | origin,
            dataset_note="; ".join(filter(None, notes)),
            fair_sample=self._is_fair_sample(cell.source),
        )

    def _dispatch(self, jobs: list[Job], engine: Engine, title: str) -> dict[str, Document]:
        seconds_between_updates = 0.1 if sys.stderr.isatty() else 30
        done: set[str] = set()
        with self.one_progress_bar():
            if self._progress is None:
                self._progress = tqdm(
                    total=len(jobs), desc=title, unit="cell", mininterval=seconds_between_updates
                )
            else:
                self._progress.total += len(jobs)
            progress = self._progress

            def on_done(key: str) -> None:
                # A cell whose worker died may be reported twice.
                if key not in done:
                    done.add(key)
                    progress.update()

            return engine.run(sorted(jobs, key=_sharing_order), self.store, self.shared, on_done)

    def _enter(self, key: str, document: Document) -> None:
        if key not in self._documents:
            if document.get("reused"):
                self.reused += 1
            elif document["status"] != "skipped":
                self.ran += 1
        self._documents[key] = document


def _sharing_order(job: Job) -> tuple:
    """Cells that share a test set, then a split, then views and a method, come together."""
    cell = job.cell
    return cell.source.name, cell.protocol.seed, repr(cell.protocol), cell.views, cell.method
