"""Test images are new: none is a training image under another name.

A twin is equal to a training image in every view that is used. Views that are narrow or binary
have equal rows by chance, so the values must also be too rich for that.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array, row_blocks, spread_rows
from rmsl_cli.utils.text import listing

ALLOWANCE = "allow_twins"
MOST_TWINS = 0.01
# If columns were independent, two images would agree once in 2**64. That leaves room for those
# that are not.
_RICH_BITS = 64
# A column with no tie in a sample of so many rows is continuous, however small the sample is.
_FEWEST_ROWS = 6
_CONTINUOUS_BITS = 16
_SAMPLE_ROWS = 256
_SAMPLE_COLUMNS = 1024
# A row with fewer distinct values, zero aside, is a set of flags, however it was scaled.
_FEWEST_VALUES = 3


class Twins:
    """Finds the twins in any split of some views.

    `repeats` has the `ViewSummary.repeats` of each view.
    """

    def __init__(self, dataset: Dataset, repeats: Mapping[str, list[list[int]]]) -> None:
        self._dataset = dataset
        self._views = list(repeats)
        groups = np.full((len(dataset), len(repeats)), -1)
        for place, view_groups in enumerate(repeats.values()):
            for number, rows in enumerate(view_groups):
                groups[rows, place] = number
        # Only these rows have the checksums of another row in every view.
        self._rows = np.flatnonzero((groups >= 0).all(axis=1))
        self._groups = np.unique(groups[self._rows], axis=0, return_inverse=True)[1].ravel()
        self._are_twins: dict[tuple[int, int], bool] = {}

    @property
    def are_possible(self) -> bool:
        """Whether any split could have a twin."""
        return len(self._rows) > 0 and self._is_rich

    def between(self, train: Array, test: Array) -> list[tuple[int, int]]:
        """The test images that have a twin in training, each with one such twin."""
        if not self.are_possible:
            return []
        in_train, in_test = np.isin(self._rows, train), np.isin(self._rows, test)
        training_row = dict(zip(self._groups[in_train], self._rows[in_train], strict=True))
        tested = zip(self._rows[in_test], self._groups[in_test], strict=True)
        pairs = [(row, training_row[group]) for row, group in tested if group in training_row]
        self._compare([pair for pair in pairs if pair not in self._are_twins])
        return [pair for pair in pairs if self._are_twins[pair]]

    def _compare(self, pairs: list[tuple[int, int]]) -> None:
        width = max(self._dataset.views[view].shape[1] for view in self._views)
        for block in row_blocks(len(pairs), width):
            tested, trained = np.array(pairs[block]).T
            are_equal, is_varied = np.ones(len(tested), bool), np.zeros(len(tested), bool)
            for view in self._views:
                values = self._dataset.read(view, tested)
                are_equal &= (values == self._dataset.read(view, trained)).all(axis=1)
                is_varied |= _count_distinct(values) >= _FEWEST_VALUES
            self._are_twins.update(zip(pairs[block], are_equal & is_varied, strict=True))

    @cached_property
    def _is_rich(self) -> bool:
        """Whether distinct images of these views would hardly ever agree in every column."""
        rows = spread_rows(len(self._dataset), _SAMPLE_ROWS)
        return sum(_bits(self._dataset.read(view, rows)) for view in self._views) >= _RICH_BITS


def _count_distinct(values: Array) -> Array:
    """For each row, how many distinct values it has beside zero."""
    ordered = np.sort(values, axis=1)
    n_distinct = 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
    return n_distinct - (values == 0).any(axis=1)


def _bits(values: Array) -> float:
    """The sum, over the columns of more than two values, of how rarely two rows agree there."""
    distinct = np.unique(values[:, spread_rows(values.shape[1], _SAMPLE_COLUMNS)], axis=0)
    n_pairs = len(distinct) * (len(distinct) - 1) / 2
    bits = 0.0
    for column in distinct.T:
        _, counts = np.unique(column, return_counts=True)
        if len(counts) == len(column) >= _FEWEST_ROWS:
            bits += _CONTINUOUS_BITS
        elif len(counts) > 2:
            bits += np.log2((n_pairs + 1) / ((counts * (counts - 1) / 2).sum() + 1))
    return bits


def check_few_twins(
    dataset: Dataset, twins: list[tuple[int, int]], n_test: int, way_on: str
) -> None:
    """Stop if more than 1% of the test images have a twin. `way_on` overrules it."""
    if len(twins) <= MOST_TWINS * n_test or ALLOWANCE in dataset.allowed:
        return

    def name(row: int) -> str:
        return dataset.ids[row] if dataset.ids else f"row {row + 1}"

    examples = listing([f"{name(test)} = {name(train)}" for test, train in twins], 3)
    raise InputError(
        f"{dataset.source}: {twin_note(len(twins), n_test)} ({examples}), so the results would "
        f"flatter every method. Remove the copies, or {way_on}, and every caption counts them."
    )


def twin_note(n_twins: int, n_test: int) -> str:
    """What a caption says of them."""
    verb = "has" if n_twins == 1 else "have"
    return (
        f"{n_twins:,} of the {n_test:,} test images {verb} an exact twin among the training images"
    )


def check_own_split(dataset: Dataset, repeats: Mapping[str, list[list[int]]], way_on: str) -> str:
    """Check the dataset's own split in all views, and give the note on its twins if it has any."""
    if dataset.split is None or not repeats:
        return ""
    train, test = (np.flatnonzero(dataset.split == part) for part in (0, 1))
    twins = Twins(dataset, repeats).between(train, test)
    check_few_twins(dataset, twins, len(test), way_on)
    return twin_note(len(twins), len(test)) if twins else ""
