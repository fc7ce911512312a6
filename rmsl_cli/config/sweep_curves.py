"""For a sweep over many keys: a curve for each key, through each method's best point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rmsl_cli.config.layout import Layout, Planned, joined
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.captions import captioned
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.values import direction, grouped, values_of
from rmsl_cli.runner.cell import Cell

# From this many swept keys, no one figure can show a sweep.
MANY_KEYS = 3
_CAPTION = (
    "The other swept keys are held at the point that scored best, so the curves are optimistic "
    "near that point."
)


class SweptEntry(NamedTuple):
    """An entry of a sweep, placed on a curve, with its other swept keys as `key=value`."""

    planned: Planned
    held: tuple[str, ...]


@dataclass(frozen=True)
class Curve(Layout):
    """Which entries are drawn is known only once they have run. `held` goes with `entries`."""

    held: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, exhibit: Exhibit, points: Sequence[SweptEntry]) -> "Curve":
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
        merits = [
            -float("inf") if value.mean is None else direction(value.measure) * value.mean
            for value in values
        ]

        def series(number: int) -> Any:
            return entries[number].panel, entries[number].row, entries[number].measure

        drawn: list[Entry] = []
        for numbers in grouped(range(len(entries)), series).values():
            best = self.held[max(numbers, key=merits.__getitem__)]
            for number in numbers:
                if self.held[number] == best:
                    drawn.append(named[number])
        yield captioned(replace(self.exhibit, entries=tuple(drawn)))
