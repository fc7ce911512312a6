"""The checks that come before any training, so that bad input stops a run at once."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from rmsl_cli.errors import warn
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.files import digest
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import Cell, Search
from rmsl_cli.runner.external import external_scores, scores_path
from rmsl_cli.runner.keys import KeyMaker
from rmsl_cli.runner.shared import Shared

_SEEN_BY_PROJECTION = (
    "{dataset}: the projection behind {view} was fitted on some of the scored images, which it "
    "represents better than unseen ones; the dataset's own test split has none of them"
)


def check_added_measures(
    names: Collection[str], cells: Sequence[Cell], searches: Sequence[Search], shared: Shared
) -> None:
    """Refuse a user's measure that would take unknown labels for negatives."""
    measured = [(name, cell) for cell in cells for name in sorted(names)]
    for search in searches:
        if search.measure in names:
            measured += [(search.measure, judge) for judge in search.judges]
    one_for_each_split = {(cell.source, cell.protocol, name): cell for name, cell in measured}
    for (source, _, name), cell in one_for_each_split.items():
        MEASURES[name].check_labels(shared.split(cell).test_known, source.name)


def check_cells(cells: Sequence[Cell], shared: Shared, make_keys: KeyMaker) -> set[Path]:
    """Make every split, hash every view and read all given scores. Return the scores' files."""
    by_split: dict[tuple, list[Cell]] = {}
    for cell in cells:
        by_split.setdefault((cell.source, cell.protocol), []).append(cell)
    training_set_of_file: dict[Path, str] = {}
    for same_split in by_split.values():
        _check_views(same_split, shared, make_keys)
        for cell in same_split:
            if cell.code.is_external:
                _check_given_scores(cell, shared, training_set_of_file)
    return set(training_set_of_file)


def _check_views(cells: Sequence[Cell], shared: Shared, make_keys: KeyMaker) -> None:
    source = cells[0].source
    dataset, split = shared.dataset(source), shared.split(cells[0])
    for cell in {cell.views: cell for cell in cells}.values():
        for note in shared.notes(cell):
            warn(note)
    # Hashing a view reads all of it, and refuses a value that is not finite.
    for cell in {cell.views: cell for cell in cells if not cell.code.is_external}.values():
        make_keys(cell)
    for view in dict.fromkeys(view for cell in cells for view in cell.views):
        seen = dataset.fitted_rows(view)
        if seen is not None and np.isin(split.test, seen).any():
            warn(_SEEN_BY_PROJECTION.format(dataset=source.name, view=view))


def _check_given_scores(cell: Cell, shared: Shared, training_set_of_file: dict[Path, str]) -> None:
    split, path = shared.split(cell), scores_path(cell)
    external_scores(cell, split)
    training_set = digest(fingerprint(split.train), fingerprint(split.train_labels))
    if training_set_of_file.setdefault(path, training_set) != training_set:
        warn(
            f"{path} stands for several training sets; put {{seed}} and "
            "{labeled_per_class} in the path to judge each by its own file"
        )
