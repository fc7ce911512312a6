"""For a sweep over many keys: a curve for each key, through each method's best point."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rmsl_cli.evaluation.record import Record
from rmsl_cli.experiment.layout import Layout, Planned
from rmsl_cli.report.analysis.values import Value, values_of
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.grouping import grouped
from rmsl_cli.report.text.captions import captioned
from rmsl_cli.report.text.units import direction
from rmsl_cli.report.text.words import joined
from rmsl_cli.runner.cell import Cell

# From this many swept keys, no one figure can show a sweep.
MANY_KEYS = 3
_CAPTION = (
    "The other swept keys are held at the point that scored best, so the curves are optimistic "
    "near that point."
)


class CurvePoint(NamedTuple):
    """An entry of a sweep, placed on a curve, with its other swept keys as `key=value`."""

    planned: Planned
    held: tuple[str, ...]


@dataclass(frozen=True)
class Curve(Layout):
    """A layout of all points of a sweep, of which only those in line with the best are drawn.

    `held` has, for each of `entries`, the values of its other swept keys.
    """

    held: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, exhibit: Exhibit, points: Sequence[CurvePoint]) -> "Curve":
        distinct = list(dict.fromkeys(points))
        return cls(
            replace(exhibit, caption=_CAPTION),
            tuple(point.planned for point in distinct),
            held=tuple(point.held for point in distinct),
        )

    def filled(self, records: Mapping[Cell, Record]) -> Iterator[Exhibit]:
        """The curve of each method in each panel, named after the values that it holds."""
        entries = self.entries_with(records)
        # Until the best is chosen, only what they hold tells the curves of a method apart.
        named = [
            replace(entry, row=joined(entry.row, *held))
            for entry, held in zip(entries, self.held, strict=True)
        ]
        values = values_of(replace(self.exhibit, entries=tuple(named), compare="none"))
        series = [(entry.panel, entry.row, entry.measure) for entry in entries]

        drawn: list[Entry] = []
        for numbers in grouped(range(len(entries)), lambda number: series[number]).values():
            best = max(numbers, key=lambda number: _merit(values[number]))
            drawn += [named[number] for number in numbers if self.held[number] == self.held[best]]
        yield captioned(replace(self.exhibit, entries=tuple(drawn)))


def _merit(value: Value) -> float:
    """The mean, signed so that more is better. A gap is the worst."""
    return -math.inf if value.mean is None else direction(value.measure) * value.mean
