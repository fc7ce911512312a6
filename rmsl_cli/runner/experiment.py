"""An experiment is a list of cells. This checks one, tunes it and turns it into records."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from rmsl_cli.archives import write_arrays
from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError, NotApplicable, warn
from rmsl_cli.evaluation.jackknife import left_out
from rmsl_cli.evaluation.measures import BUILT_IN, MEASURES
from rmsl_cli.evaluation.record import Record
from rmsl_cli.evaluation.splits import VALIDATION_PART, has_validation_part
from rmsl_cli.files import digest
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import EXTERNAL, Cell, Search
from rmsl_cli.runner.deciding import calibrating_cells, predicted
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.external import external_scores, scores_path
from rmsl_cli.runner.hold import Hold
from rmsl_cli.runner.keys import KeyMaker, Keys, decisions_key
from rmsl_cli.runner.measuring import Measurer
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store import Store, record_of
from rmsl_cli.runner.tuning import Chosen, describe, grids_within_budget, run_searches
from rmsl_cli.runner.worker import Document, Job

_LOST = "its worker ended early: killed, out of memory or out of time. Run again to resume."
_SEEN = (
    "{dataset}: the projection behind {view} was fitted on some of the scored images, which it "
    "represents better than unseen ones; the dataset's own test split has none of them"
)


def _sharing_order(job: Job) -> tuple:
    """Cells that share a test set, then a split, then views and a method, come together."""
    cell = job.cell
    return cell.source.name, cell.protocol.seed, repr(cell.protocol), cell.views, cell.method


def _can_be_saved(cell: Cell) -> bool:
    return cell.code != EXTERNAL and not cell.code.digest


class Experiment:
    """Making one refuses bad data and impossible splits; `run` does the training.

    `measures` are those that will be asked of the records. `save` names the kinds of file to
    have at hand afterwards: splits, scores, models. `choices` spare their searches.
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
    ) -> None:
        self.cells = list(dict.fromkeys(cells))
        self.choices = dict(choices or {})
        self.candidates: list[Record] = []
        # The files that this run reads, beside its datasets.
        self.inputs: set[Path] = set()
        self.ran = self.reused = 0
        # The archives that no run may delete while this one needs them.
        self.hold = Hold(store.folder)
        self._store, self._shared, self._save, self._rerun = store, shared, save, rerun
        asked = {name: MEASURES[MEASURES[name].complement or name] for name in measures}
        self._added = {measure.name for measure in asked.values() if measure not in BUILT_IN}
        # MAP is what a table of results from several runs shows.
        of_scores = {"map", *(measure.name for measure in asked.values() if measure.function)}
        self._tested = tuple(sorted(of_scores - self._added))
        self._measurer = Measurer(store, shared)
        # Calibration takes more fits, so only the cells that show such a measure get it.
        self._deciding = [c for name in asked if asked[name].of_decisions for c in measures[name]]
        self._needs_probabilities = any(measure.of_probabilities for measure in asked.values())
        self._decided: dict[str, Document] = {}
        self._make_keys = KeyMaker(store, shared.dataset)
        self._keys: dict[Cell, Keys] = {}
        self._documents: dict[str, Document] = {}
        self._needs_met: dict[str, frozenset[str]] = {}
        self._searches = list(dict.fromkeys(c.tuning.search for c in self.cells if c.tuning.search))
        self._check()
        self._doubts = {search: self._doubt(search) for search in self.choices}

    def _check(self) -> None:
        for search in self._searches:
            grids_within_budget(search)
        judges = [judge for search in self._searches for judge in search.judges]
        by_split: dict[tuple, list[Cell]] = {}
        for cell in (*self.cells, *judges):
            by_split.setdefault((cell.source, cell.protocol), []).append(cell)
        self._check_added_measures()
        splits_of_file: dict[Path, str] = {}
        for (source, _), cells in by_split.items():
            dataset, split = self._shared.dataset(source), self._shared.split(cells[0])
            for cell in {cell.views: cell for cell in cells}.values():
                for note in self._shared.notes(cell):
                    warn(note)
            for cell in {cell.views: cell for cell in cells if cell.code != EXTERNAL}.values():
                self._make_keys(cell)
            for view in dict.fromkeys(view for cell in cells for view in cell.views):
                seen = dataset.fitted_rows(view)
                if seen is not None and np.isin(split.test, seen).any():
                    warn(_SEEN.format(dataset=source.name, view=view))
            for cell in (cell for cell in cells if cell.code == EXTERNAL):
                external_scores(cell, split)
                training = digest(fingerprint(split.train), fingerprint(split.train_labels))
                if splits_of_file.setdefault(path := scores_path(cell), training) != training:
                    warn(
                        f"{path} stands for several training sets; put {{seed}} and "
                        "{labeled_per_class} in the path to judge each by its own file"
                    )
        self.inputs = set(splits_of_file)
        if "models" in self._save:
            for method in dict.fromkeys(c.method for c in self.cells if not _can_be_saved(c)):
                warn(f"no model of {method} is saved: only built-in methods can be")

    def _check_added_measures(self) -> None:
        wanted = [(name, cell) for cell in self.cells for name in sorted(self._added)]
        for search in self._searches:
            if search.measure in self._added:
                wanted += [(search.measure, judge) for judge in search.judges]
        by_split = {(cell.source, cell.protocol, name): cell for name, cell in wanted}
        for (source, _, name), cell in by_split.items():
            MEASURES[name].check_labels(self._shared.split(cell).test_known, source.name)

    def _searched_with(self, search: Search) -> dict[str, str]:
        data = sorted({self._make_keys.data(judge) for judge in search.judges})
        code = search.judges[0].code
        return {"data": digest(data)[:12], "code": code.digest[:12] if code.user_code else ""}

    def _doubt(self, search: Search) -> str:
        """Why a saved choice may not be what its search would choose now: data, code or unknown."""
        then, cell = self.choices[search].searched_with, search.judges[0]
        if not then:
            return "unknown"
        changed = {"data": f"the dataset {cell.source.name}", "code": "its code"}
        for part, now in self._searched_with(search).items():
            if then.get(part) != now:
                warn(
                    f"{changed[part]} has changed since the saved parameters of {cell.method} were "
                    "chosen. They are used all the same; to search again, add 'chosen=[]'"
                )
                return part
        return ""

    def run(self, engine: Engine) -> dict[Cell, Record]:
        """Each cell's record. Whatever the store holds is not made again."""

        def run_candidates(batch: list[tuple[Search, Cell]], title: str) -> None:
            needs = [(c, {"scores"} if s.measure in self._added else set()) for s, c in batch]
            self._run(needs, engine, title)

        open_searches = [search for search in self._searches if search not in self.choices]
        found, tried = run_searches(open_searches, run_candidates, self._record)
        for search, choice in found.items():
            self.choices[search] = replace(choice, searched_with=self._searched_with(search))
        self.candidates = [
            replace(
                self._record(c), tune="validation" if c.protocol.fold else "test", role="search"
            )
            for c in tried
        ]
        settled = {cell: self._settled(cell) for cell in self.cells}
        self._run([(cell, self._needs(cell)) for cell in settled.values()], engine, "fitting")
        if self._deciding:
            self._decide(list(dict.fromkeys(settled[cell] for cell in self._deciding)), engine)
        return {cell: self._result(cell, settled[cell]) for cell in self.cells}

    def _decide(self, cells: list[Cell], engine: Engine) -> None:
        """Find the measures of decisions, with whatever fits their calibration takes."""
        lacking = {}
        for cell in cells:
            key = self._keys[cell].record
            if not self._rerun and (stored := self._store.read(self._decisions_key(key))):
                self._decided[key] = stored
            elif self._documents[key]["status"] == "ok":
                lacking[key] = cell
        wanted = [(cell, self._needs(cell) | {"scores"}) for cell in lacking.values()]
        for cell in lacking.values():
            extra = calibrating_cells(cell, self._shared.split(cell), self._needs_probabilities)
            wanted += [(each, {"scores"}) for each in extra]
        self._run(wanted, engine, "calibrating")
        for key, cell in lacking.items():
            try:
                split = self._shared.split(cell)
                said = predicted(cell, self._shared.split, self._scores, self._needs_probabilities)
                measures_of = partial(said.measures, split.test_labels, split.test_known)
                self._decided[key] = {
                    "measures": measures_of(),
                    "jackknife": left_out(split.test, measures_of),
                }
                self._store.write(self._decisions_key(key), self._decided[key])
            except NotApplicable as reason:
                warn(note := f"{cell.method} has no thresholded measures: {reason}")
                self._decided[key] = {"warning": note}

    def _decisions_key(self, record: str) -> str:
        return digest(decisions_key(record), self._needs_probabilities)

    def _scores(self, cell: Cell) -> Array:
        keys = self._keys[cell]
        if (kept := self._store.read_scores(keys.scores)) is None:
            reason = self._documents[keys.record].get("reason", "the store has lost its scores")
            raise NotApplicable(f"a fit for its calibration gave no scores ({reason})")
        return kept[0]

    def files(self, cell: Cell) -> dict[str, Path]:
        """The files in the store that were asked for and that a cell has, by kind."""
        settled, found = self._settled(cell), {}
        key = self._keys[settled].record
        # A result that was not stored has a warning of its own.
        if self._documents[key]["status"] == "ok" and self._store.result(key):
            found = self._archives(settled, self._needs(cell).intersection(self._save))
        for path in found.values():
            if not path.is_file():
                raise InputError(f"{path} was deleted during the run; run it again to remake it.")
        if "splits" in self._save:
            found["splits"] = self._split_file(cell)
        return found

    def _split_file(self, cell: Cell) -> Path:
        split = self._shared.split(cell)
        arrays = {"train": split.train, "test": split.test, "train_labels": split.train_labels}
        if has_validation_part(self._shared.dataset(cell.source), cell.protocol):
            arrays["validation"] = self._shared.split(cell.with_protocol(fold=VALIDATION_PART)).test
        present = self._shared.present(cell, np.arange(len(self._shared.dataset(cell.source))))
        if not present.all():
            arrays |= {"present": present, "views": np.array(cell.views)}
        key = digest(cell.source.name, split.classes, [*map(fingerprint, arrays.values())])
        self.hold.add([self._store.archive("splits", key)])
        if not self._store.holds("splits", key):
            write_arrays(self._store.archive("splits", key), arrays | {"classes": split.classes})
        return self._store.archive("splits", key)

    def _settled(self, cell: Cell) -> Cell:
        search = cell.tuning.search
        return cell.settled(self.choices[search].values if search else {})

    def _needs(self, cell: Cell) -> set[str]:
        needs = set(self._save) - {"splits"}
        if self._added:
            needs.add("scores")
        if not _can_be_saved(cell):
            needs.discard("models")
        return needs

    def _archives(self, cell: Cell, kinds: Iterable[str]) -> dict[str, Path]:
        keys = self._keys[cell]
        named = {"scores": keys.scores, "models": keys.fit}
        return {kind: self._store.archive(kind, named[kind]) for kind in sorted(kinds)}

    def _run(self, wanted: Sequence[tuple[Cell, set[str]]], engine: Engine, title: str) -> None:
        """Make sure that each cell has a record, and the files that it needs."""
        for cell, _ in wanted:
            if cell not in self._keys:
                self._keys[cell] = self._make_keys(cell)
        self.hold.add(f for cell, needs in wanted for f in self._archives(cell, needs).values())
        pending: dict[str, Job] = {}
        for cell, needs in wanted:
            key = self._keys[cell].record
            if key in pending or (key in self._documents and needs <= self._needs_met[key]):
                continue
            rerun = self._rerun and key not in self._documents
            tested = () if cell.protocol.fold else self._tested
            job = Job(cell, self._keys[cell], frozenset(needs), rerun, tested)
            self._needs_met[key] = job.needs
            if (stored := job.stored(self._store)) is None:
                pending[key] = job
            else:
                self._note(key, stored)
        if not pending:
            return
        jobs = sorted(pending.values(), key=_sharing_order)
        interval = 0.1 if sys.stderr.isatty() else 30
        with tqdm(total=len(jobs), desc=title, unit="cell", mininterval=interval) as bar:
            done: set[str] = set()

            def on_done(key: str) -> None:
                bar.update(key not in done)
                done.add(key)

            documents = engine.run(jobs, self._store, self._shared, on_done)
        for key, job in pending.items():
            lost = {"status": "failed", "reason": _LOST}
            self._note(key, documents.get(key) or job.stored(self._store) or lost)

    def _note(self, key: str, document: Document) -> None:
        if key not in self._documents:
            self.reused += bool(document.get("reused"))
            self.ran += not document.get("reused") and document["status"] != "skipped"
        self._documents[key] = document

    def _record(self, cell: Cell, *, tested: bool = False) -> Record:
        """The record of a cell that has been run, under this run's names."""
        keys = self._keys[cell]
        document = self._documents[keys.record]
        origin: Document = {"code": keys.code, "data": keys.data, "estimator": cell.code.class_name}
        origin["reconstructed"] = cell.code.reconstructed
        record = record_of(document | {"cell": cell.described(), "key": keys.record})
        if "scores" in self._needs_met[keys.record]:
            record = self._measurer.with_added(record, cell, keys, self._added, tested=tested)
        if tested:
            record = self._measurer.with_jackknife(record, cell, keys, self._tested)
        dataset = self._shared.dataset(cell.source)
        return replace(
            record,
            provenance=record.provenance | origin,
            dataset_note=dataset.provenance.note(len(dataset), dataset.official),
            fair_sample=dataset.provenance.is_fair_sample(len(dataset), dataset.official),
        )

    def _result(self, cell: Cell, settled: Cell) -> Record:
        record, tuning = self._record(settled, tested=True), cell.tuning
        origin: dict[str, Any] = {"source": tuning.source}
        origin |= {"note": tuning.note} if tuning.note else {}
        origin |= describe(tuning.search, self.choices[tuning.search]) if tuning.search else {}
        if tuning.search and (doubt := self._doubts.get(tuning.search)):
            origin["changed"] = doubt
        decisions = self._decided.get(record.key, {})
        noted = [*record.warnings, *filter(None, [tuning.warning, decisions.get("warning")])]
        return replace(
            record,
            measures=record.measures | decisions.get("measures", {}),
            jackknife=record.jackknife | decisions.get("jackknife", {}),
            tune=tuning.mode,
            tuning=origin,
            warnings=noted,
        )
