"""What is measured from stored scores after a cell has run: users' measures, and jackknives."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from rmsl_cli.evaluation.evaluate import scored
from rmsl_cli.evaluation.jackknife import Jackknife, jackknife, measure_rows
from rmsl_cli.evaluation.measures import MEASURES, Scored
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.keys import Keys
from rmsl_cli.runner.store.store import Store
from rmsl_cli.utils.files import digest


class Measurer:
    """Completes records. Where the store no longer has the scores, it leaves them as they are."""

    def __init__(self, store: Store, shared: Shared) -> None:
        self._store, self._shared = store, shared

    def with_added(
        self,
        record: Record,
        cell: Cell,
        keys: Keys,
        names: Collection[str],
        tested: Collection[str],
    ) -> Record:
        """The record with some measures of the user's, and the jackknives of those `tested`.

        A user's function has no key, so its value is taken from the scores each time.
        """
        if not names or (judged := self._scored(cell, keys)) is None:
            return record
        functions = {name: MEASURES[name].function for name in sorted(names)}
        values = {name: function(judged) for name, function in functions.items() if function}
        found: Jackknife = {}
        for name in sorted(values.keys() & set(tested)):
            found |= self._added_jackknife(judged, cell, keys, name, values[name])
        return replace(
            record, measures=record.measures | values, jackknife=record.jackknife | found
        )

    def with_jackknife(
        self, record: Record, cell: Cell, keys: Keys, names: Collection[str]
    ) -> Record:
        """The record with the jackknife of built-in measures that no earlier run has shown."""
        lacking = [n for n in names if n in record.measures and n not in record.jackknife]
        if not lacking or (judged := self._scored(cell, keys)) is None:
            return record
        found = jackknife(judged, self._shared.split(cell).test, lacking)
        if found and (stored := self._store.result(keys.record)):
            self._store.write(keys.record, stored | {"jackknife": stored["jackknife"] | found})
        return replace(record, jackknife=record.jackknife | found)

    def _added_jackknife(
        self, judged: Scored, cell: Cell, keys: Keys, name: str, value: float
    ) -> Jackknife:
        """It is stored under the function's values on all images and on half of them."""
        rows = self._shared.split(cell).test
        on_half = measure_rows(judged, [name], np.arange(len(rows)) % 2 == 0)
        key = digest("jackknife", keys.record, name, value, on_half)
        stored: dict[str, Any] | None = self._store.read(key)
        if stored is None:
            stored = {"jackknife": jackknife(judged, rows, [name])}
            self._store.write(key, stored)
        return stored["jackknife"]

    def _scored(self, cell: Cell, keys: Keys) -> Scored | None:
        if (kept := self._store.read_scores(keys.scores)) is None:
            return None
        judged = scored(self._shared.split(cell), kept.scores)
        judged.scores.setflags(write=False)
        return judged
