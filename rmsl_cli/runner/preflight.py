"""The checks that come before any training, so that bad input stops a run at once."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from rmsl_cli.errors import InputError, warn
from rmsl_cli.evaluation.measures import MEASURES
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import Cell, Search
from rmsl_cli.runner.outside.external import external_scores, path_values, scores_path
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.keys import KeyMaker
from rmsl_cli.utils.files import digest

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
    first_use: dict[Path, tuple[str, Cell]] = {}
    for same_split in by_split.values():
        _check_views(same_split, shared, make_keys)
        for cell in same_split:
            if cell.code.is_external:
                _check_given_scores(cell, shared, first_use)
    return set(first_use)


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


def _check_given_scores(
    cell: Cell, shared: Shared, first_use: dict[Path, tuple[str, Cell]]
) -> None:
    """Refuse a faulty file, and one file for two cells that were not trained alike."""
    split, path = shared.split(cell), scores_path(cell)
    # The seed draws the absent views, even where every seed has the same images.
    absent_views = cell.protocol.missing_views and (cell.protocol.missing_views, cell.protocol.seed)
    labeled = fingerprint(split.train), fingerprint(split.train_labels)
    training = digest(cell.source.name, labeled, absent_views)
    earlier_training, earlier = first_use.setdefault(path, (training, cell))
    if training != earlier_training:
        here, there = path_values(cell), path_values(earlier)
        keys = [key for key in here if here[key] != there[key]]
        settings = (" ".join(f"{key}={each[key]}" for key in keys) for each in (there, here))
        raise InputError(
            f"{path} would stand for both {' and '.join(settings)}, which are trained on different "
            f"data. Write a file for each, and put {' and '.join(f'{{{key}}}' for key in keys)} "
            f"in the path of {cell.method}; or run only the setting that the file is for."
        )
    external_scores(cell, split)
