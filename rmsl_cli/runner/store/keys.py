"""A cell's three keys. Each hashes what one stage depends on, and the key of the stage before."""

import warnings
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

from rmsl_cli.data.dataset import Dataset, flat_regions
from rmsl_cli.data.file_format import is_plan
from rmsl_cli.data.masks import Masks
from rmsl_cli.errors import DataWarning
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import Cell, Source
from rmsl_cli.runner.outside.command.arguments import placeholders
from rmsl_cli.runner.outside.watched import Watcher
from rmsl_cli.runner.store.stage_code import (
    code_digest,
    deciding_digest,
    measuring_digest,
    reading_digest,
    scoring_digest,
)
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import Stamps, digest


@dataclass(frozen=True)
class Keys:
    """The keys of a cell's fit, of its scores and of its record.

    `code` and `data` are two of the hashes in `fit`. `files` lists the method's files that are
    hashed there too, each with the stamp that it had then.
    """

    fit: str
    scores: str
    record: str
    code: str
    data: str
    files: Stamps


def masks_digest(dataset: Dataset) -> str:
    """A hash of what a dataset lacks, and of its folds."""
    folds = [(fingerprint(fold.parts), _of_masks(fold.masks)) for fold in dataset.folds]
    return digest(_of_masks(dataset.masks), folds)


def decisions_key(record: str) -> str:
    """The key of a record's measures of decisions, which are made only when asked for."""
    return digest(record, deciding_digest())


def _of_masks(masks: Masks) -> tuple[dict[str, str], str | None]:
    present = {view: fingerprint(mask) for view, mask in masks.present.items()}
    return present, _of_optional(masks.known)


def _of_optional(array: Array | None) -> str | None:
    return None if array is None else fingerprint(array)


def _hashed_params(cell: Cell) -> dict[str, Any]:
    params = dict(cell.params)
    # A program that has finished gives the same scores under any time limit.
    if cell.code.is_command and "timeout" not in placeholders(params["run"]):
        del params["timeout"]
    return params


class KeyMaker:
    """Computes keys, reading each view and each file once."""

    def __init__(self, store: Store, open_source: Callable[[Source], Dataset]) -> None:
        self._store = store
        self._open = open_source
        self._labels = cache(self._labels_digest)
        self._view = cache(self._view_digest)
        self._summary = cache(self._view_summary)
        self.watcher = Watcher(store)

    def __call__(self, cell: Cell) -> Keys:
        data, code = self.data(cell), code_digest(cell.code)
        # One fit serves whichever images are scored.
        training = replace(cell.protocol, scored_on="test").values()
        contents = self.watcher.contents(cell)
        fit = digest(data, cell.views, cell.scaling, training, _hashed_params(cell), code, contents)
        scores = digest(fit, cell.protocol.scored_on, scoring_digest())
        record = digest(scores, measuring_digest())
        return Keys(fit, scores, record, code, data, self.watcher.stamps(cell))

    def data(self, cell: Cell) -> str:
        """A hash of the labels and views that a cell reads."""
        return self.data_of(cell.source, cell.views)

    def data_of(self, source: Source, views: tuple[str, ...]) -> str:
        """A hash of a dataset's labels and of some of its views."""
        return digest(self._labels(source), [self._view(source, view) for view in views])

    def repeats(self, source: Source, view: str) -> list[list[int]]:
        """The groups of a view's rows that seem to be equal."""
        return self._summary(source, view)["repeats"]

    def users_code(self, cell: Cell) -> str:
        """A hash of a user's class or of a command's files; empty for any other method."""
        if cell.code.is_command:
            return digest({name: each.content for name, each in self.watcher.used(cell).items()})
        return cell.code.digest if cell.code.user_code else ""

    def _labels_digest(self, source: Source) -> str:
        dataset = self._open(source)
        prints = [_of_optional(array) for array in (dataset.labels, dataset.labeled, dataset.split)]
        return digest(dataset.classes, prints, masks_digest(dataset))

    def _view_summary(self, source: Source, view: str) -> dict[str, Any]:
        """Views may be many gigabytes, so the hash is kept while the file is untouched."""
        stamps = [(str(file), stamp) for file, stamp in source.stamps]
        key = digest("view summary", reading_digest(), stamps, view)
        # A plan keeps its own, since the rows of its views depend on more than the files.
        can_be_kept = source.is_settled and not is_plan(str(source.path))
        summary = self._store.read(key) if can_be_kept else None
        if summary is None:
            dataset = self._open(source)
            summary = asdict(dataset.summarize(view))
            if view in dataset.regions:
                summary["digest"] += flat_regions(dataset).summarize(view).digest
            source.check_unchanged()
            if can_be_kept:
                self._store.write(key, summary)
        return summary

    def _view_digest(self, source: Source, view: str) -> str:
        summary = self._summary(source, view)
        if summary["zero_rows"]:
            message = f"{source.name}: view {view} has {summary['zero_rows']} all-zero rows"
            warnings.warn(message, DataWarning, stacklevel=1)
        class_vectors = self._open(source).class_vectors.get(view)
        return str(summary["digest"]) + (_of_optional(class_vectors) or "")
