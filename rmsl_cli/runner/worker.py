"""Taking cells through fit, scores and measures in one process, from wherever the store allows."""

import time
import traceback
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rmsl_cli.errors import InputError, NotApplicable
from rmsl_cli.evaluation.evaluate import evaluate, scored
from rmsl_cli.evaluation.jackknife import jackknife
from rmsl_cli.methods.filling import ABSENT_VIEWS, UNKNOWN_LABELS
from rmsl_cli.numerics.cache import size_in_bytes
from rmsl_cli.runner import scoring
from rmsl_cli.runner.building import build_estimator, running
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.environment import environment
from rmsl_cli.runner.outside.command.launch import Launch
from rmsl_cli.runner.outside.external import read_given_scores, scores_path
from rmsl_cli.runner.outside.watched import must_not_change
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.keys import Keys
from rmsl_cli.runner.store.stage_code import code_digest
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils import interrupts
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import digest, file_stamp

# The estimators load scikit-learn, which a run that trains nothing does without.
if TYPE_CHECKING:
    from rmsl_cli.methods.base import Annotator

# A record as the store keeps it.
Document = dict[str, Any]

# The most memory that fitted models may take while they wait to be scored together.
WAITING_BYTES = 640 * 2**20
# The most fitting that a killed run can lose, beyond the fit in progress.
WAITING_SECONDS = 60
_UNHASHED = (
    "an edit to {file} could not be seen, so this result is not stored; "
    "name that module in an import statement of the method's file"
)


@dataclass(frozen=True)
class Job:
    """A cell to be run. `needs` names what must end up in the store, such as scores or models.

    `tested` names the measures whose jackknife is taken while the scores are at hand.
    """

    cell: Cell
    keys: Keys
    needs: frozenset[str] = frozenset()
    rerun: bool = False
    tested: tuple[str, ...] = ()

    def holds_model(self, store: Store) -> bool:
        """Whether the store has the model, if one is needed."""
        return "models" not in self.needs or store.holds("models", self.keys.fit)

    def stored(self, store: Store) -> Document | None:
        """The record, if the store has it and all else that is needed."""
        document = None if self.rerun else store.result(self.keys.record)
        if document is None or not self.holds_model(store):
            return None
        if "scores" in self.needs and not store.holds("scores", self.keys.scores):
            return None
        return document | {"reused": True}


@dataclass
class _Draft:
    """A job's record, while it is being written."""

    job: Job
    facts: Document = field(default_factory=lambda: {"status": "ok", "warnings": []})
    reused: bool = False

    @property
    def alive(self) -> bool:
        """Whether no step has failed or been skipped so far."""
        return self.facts["status"] == "ok"

    @contextmanager
    def step(self) -> Iterator[None]:
        """Turn a step's warnings and errors into part of this cell's record."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                yield
            except NotApplicable as reason:
                self.facts |= {"status": "skipped", "reason": str(reason)}
            except (Exception, SystemExit) as error:
                interrupts.check()
                self.facts |= {"status": "failed", "reason": _describe(error)}
        noted = [*self.facts["warnings"], *(str(warning.message) for warning in caught)]
        self.facts["warnings"] = list(dict.fromkeys(noted))

    @contextmanager
    def method_step(self) -> Iterator[None]:
        """A step in which the method's own code runs."""
        with self.step(), running(self.job.cell.code):
            yield

    def inputs_unchanged(self) -> bool:
        """Whether the files that the keys hashed are the ones that were read."""
        with self.step():
            self.job.cell.source.check_unchanged()
            for file, stamp in must_not_change(self.job.cell, self.job.keys.files):
                if file_stamp(file) != stamp:
                    warnings.warn(f"{file} changed during the run; not stored", stacklevel=1)
                    return False
            user_code = self.job.cell.code.user_code
            if user_code and user_code.unhashed:
                warnings.warn(_UNHASHED.format(file=user_code.unhashed[0]), stacklevel=1)
                return False
            return True
        # The step has caught an error: the dataset itself has changed.
        return False


class _Waiting(NamedTuple):
    """A fitted model that waits for others, so that a large test set is read once for all."""

    draft: _Draft
    scorer: scoring.Scorer


def _check_our_code(job: Job) -> None:
    if code_digest(job.cell.code) != job.keys.code:
        raise InputError("rmsl's own code changed during the run; start the run again.")


def _describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"


def _by_name(seconds: Mapping[Hashable, float], stage: str = "fit") -> dict[str, float]:
    """The times of some results in the cache, under names that are the same in every process."""
    return {digest(stage, repr(key))[:12]: value for key, value in seconds.items()}


def _objective(model: "Annotator") -> list[float]:
    given = getattr(getattr(model, "estimator_", model), "objective_", None)
    values = np.ravel([] if given is None else given)
    if values.dtype.kind not in "iuf":
        raise InputError(f"objective_ must hold a number per iteration, not {type(given).__name__}")
    return values.tolist()


class Worker:
    """Runs jobs, and stores each record as soon as it is known."""

    def __init__(self, store: Store, shared: Shared, on_done: Callable[[str], None]) -> None:
        self._store = store
        self._shared = shared
        self._on_done = on_done
        self._documents: dict[str, Document] = {}
        self._waiting: list[_Waiting] = []
        self._waiting_for: Array = np.empty(0)
        self._deadline = 0.0
        self._bytes_since_pruning = 0

    def run(self, jobs: Iterable[Job]) -> dict[str, Document]:
        """Every job's record, by its key."""
        for job in jobs:
            interrupts.check()
            # Another worker, or another run, may have finished it meanwhile.
            if (stored := job.stored(self._store)) is not None:
                self._report(job, stored)
            else:
                self._start(_Draft(job))
        self._score_waiting()
        return self._documents

    def _start(self, draft: _Draft) -> None:
        job, cell = draft.job, draft.job.cell
        kept = None if job.rerun else self._store.read_scores(job.keys.scores)
        if kept is not None and job.holds_model(self._store):
            draft.facts, draft.reused = kept.facts, True
            self._measure(draft, kept.scores)
            return

        scorer, scores = None, None
        with draft.step():
            split = self._shared.split(cell)
            draft.facts["warnings"] += self._shared.notes(cell)
            if cell.protocol.fold is not None and not split.test_labels.any():
                raise NotApplicable("this validation fold holds no tagged image")
            if cell.code.is_external:
                scores = self._given_scores(draft)
            elif cell.code.is_command:
                scores = self._command_scores(draft)
            else:
                scorer = self._fitted_scorer(draft)

        if scorer is None:
            self._keep_and_measure(draft, scores)
        elif len(split.test) <= scoring.WHOLE_TEST_ROWS:
            scorer.score(lambda: self._shared.views(cell, split.test))
            self._finish_scoring(draft, scorer)
        else:
            self._wait(draft, scorer, split.test)

    def _given_scores(self, draft: _Draft) -> Array:
        cell = draft.job.cell
        given = read_given_scores(scores_path(cell), cell, self._shared.split(cell))
        draft.facts |= {"fit_seconds": given.seconds, "tuning_seconds": given.tuning_seconds}
        return given.scores

    def _command_scores(self, draft: _Draft) -> Array:
        job = draft.job
        _check_our_code(job)
        draft.facts["scalings"] = self._scalings(job.cell)
        launch = Launch(job.cell, job.keys, self._store, self._shared)
        try:
            return launch.scores()
        finally:
            # A failed candidate's time counts towards the cost of its search too.
            draft.facts["fit_seconds"] = launch.seconds

    def _fitted_scorer(self, draft: _Draft) -> scoring.Scorer:
        cell, shared = draft.job.cell, self._shared
        scalers = dict(zip(cell.views, shared.scalers(cell), strict=True))
        model = self._stored_model(draft) or self._fit(draft)
        draft.facts["filled"] = self._filled(cell, model)
        split = shared.split(cell)
        present = shared.present(cell, split.test)
        return scoring.Scorer(model, scalers, split.test_labels.shape, draft.method_step, present)

    def _filled(self, cell: Cell, model: "Annotator") -> list[str]:
        """What the data lack and the method cannot leave out, so that it is filled in."""
        split = self._shared.split(cell)
        lacking = []
        if not self._shared.present(cell, np.concatenate([split.train, split.test])).all():
            lacking.append(ABSENT_VIEWS)
        if split.is_partial:
            lacking.append(UNKNOWN_LABELS)
        return [what for what in lacking if not model.can_leave_out(what)]

    def _scalings(self, cell: Cell) -> dict[str, str]:
        applied = [scaler.name for _, scaler in self._shared.scalers(cell)]
        return dict(zip(cell.views, applied, strict=True))

    def _stored_model(self, draft: _Draft) -> "Annotator | None":
        if draft.job.rerun or not self._store.holds("models", draft.job.keys.fit):
            return None
        from rmsl_cli.methods.model import load_model

        model = load_model(self._store.find(self._store.archive("models", draft.job.keys.fit)))
        draft.facts, draft.reused = model.about["facts"], True
        return model.estimator

    def _fit(self, draft: _Draft) -> "Annotator":
        from rmsl_cli.methods.base import NEEDS_LABELS

        job, cell, shared = draft.job, draft.job.cell, self._shared
        _check_our_code(job)
        split, model = shared.split(cell), build_estimator(cell)
        views = shared.views(cell, split.train)
        extra = shared.fit_keywords(cell, model)
        if cell.protocol.labeled_per_class == 0 and not model.takes_names:
            raise NotApplicable(NEEDS_LABELS)
        with running(cell.code), shared.cache.timing() as timing:
            model.fit(views, split.train_labels, **extra)
            objective, learned = _objective(model), model.learned(cell.views)
        draft.facts |= {
            "fit_seconds": timing.standalone,
            "shared_seconds": _by_name(timing.reused | timing.computed),
            "objective": objective,
            "learned": {name: float(value) for name, value in learned.items()},
            "scalings": self._scalings(cell),
            "provenance": environment(),
        }
        return model

    def _keep_model(self, draft: _Draft, scorer: scoring.Scorer) -> None:
        from rmsl_cli.methods.model import Model, write_model

        cell = draft.job.cell
        scalers = {view: scaler for view, (_, scaler) in scorer.scalers.items()}
        about = {"cell": cell.described(), "facts": draft.facts}
        model = Model(scorer.model, scalers, self._shared.split(cell).classes, about=about)
        write_model(self._store.archive("models", draft.job.keys.fit), model)

    def _wait(self, draft: _Draft, scorer: scoring.Scorer, test: Array) -> None:
        """Let a model wait for others that are scored on the same images."""
        if self._waiting:
            is_same_dataset = draft.job.cell.source == self._waiting[0].draft.job.cell.source
            if not (is_same_dataset and np.array_equal(test, self._waiting_for)):
                self._score_waiting()
        if not self._waiting:
            self._waiting_for = test
            self._deadline = time.monotonic() + WAITING_SECONDS - draft.facts["fit_seconds"]
        self._waiting.append(_Waiting(draft, scorer))
        full = size_in_bytes([each.scorer for each in self._waiting]) > WAITING_BYTES
        if full or time.monotonic() > self._deadline:
            self._score_waiting()

    def _score_waiting(self) -> None:
        if self._waiting:
            dataset = self._shared.dataset(self._waiting[0].draft.job.cell.source)
            scorers = [each.scorer for each in self._waiting]
            scoring.score_streamed(scorers, dataset, self._waiting_for)
        while self._waiting:
            self._finish_scoring(*self._waiting.pop(0))

    def _finish_scoring(self, draft: _Draft, scorer: scoring.Scorer) -> None:
        if draft.alive and "models" in draft.job.needs and draft.inputs_unchanged():
            self._keep_model(draft, scorer)
        draft.facts["score_seconds"] = scorer.seconds
        in_fit = draft.facts.get("shared_seconds", {})
        draft.facts["shared_seconds"] = in_fit | _by_name(scorer.shared_seconds, "scoring")
        self._keep_and_measure(draft, scorer.scores())

    def _keep_and_measure(self, draft: _Draft, scores: Any) -> None:
        job, store = draft.job, self._store
        worth_keeping = draft.alive and (job.needs or scores.nbytes <= store.max_bytes)
        if worth_keeping and np.isfinite(scores).all() and draft.inputs_unchanged():
            split = self._shared.split(job.cell)
            arrays = {"rows": split.test, "scores": scores, "classes": split.classes}
            store.write_scores(job.keys.scores, arrays, draft.facts)
            self._bytes_since_pruning += scores.nbytes
            if self._bytes_since_pruning > store.max_bytes / 10:
                store.prune()
                self._bytes_since_pruning = 0
        self._measure(draft, scores)

    def _measure(self, draft: _Draft, scores: Array) -> None:
        job = draft.job
        measured: Document = {}
        if draft.alive:
            with draft.step():
                split = self._shared.split(job.cell)
                measured = evaluate(split, scores)
                measured["jackknife"] = jackknife(scored(split, scores), split.test, job.tested)
        unchanged = draft.inputs_unchanged()
        finished = {"finished": datetime.now(UTC).isoformat(timespec="seconds")}
        document = {"cell": job.cell.described()} | draft.facts
        if draft.alive:
            document |= measured
        document["provenance"] = document.get("provenance", environment()) | finished
        # Another run may have finished the cell meanwhile; a failure must not replace that.
        if unchanged and (draft.alive or self._store.result(job.keys.record) is None):
            self._store.write(job.keys.record, document)
        self._report(job, document | {"reused": draft.reused})

    def _report(self, job: Job, document: Document) -> None:
        self._documents[job.keys.record] = document
        self._on_done(job.keys.record)
