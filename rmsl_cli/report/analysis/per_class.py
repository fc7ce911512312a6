"""The values of the exhibits `classes` and `gains`: each class's AP, and its gain over a method."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, stdev
from typing import NamedTuple

from rmsl_cli.report.analysis.values import Run, Value, mark_best, values_of
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.units import scale
from rmsl_cli.report.text.words import joined, label

MEAN_ROW = "mean (MAP)"
_NO_POSITIVE = "the class has no positive test image"
_NOT_KEPT = "the class is not among those of this setting"

BySeed = dict[Run, float]


class _Method(NamedTuple):
    """One entry of the exhibit: its MAP as `whole`, and its AP by class. Or its gains in both."""

    whole: Value
    by_class: dict[str, BySeed]

    @property
    def name(self) -> str:
        return label(self.whole.row)


def class_values(exhibit: Exhibit) -> list[Value]:
    """A row for each class. There is a column for each method, and then for each one's gain."""
    values = []
    for panel, methods in _panels(exhibit).items():
        gains = list(_gains(methods, exhibit))
        rows = distinct(name for method in methods for name in method.by_class)
        for row in (*rows, MEAN_ROW):
            own = [_value(method, panel, row, method.name) for method in methods]
            mark_best(own, tested=False)
            values += own
            for gain in gains:
                heading = "Gain" if len(gains) == 1 else f"Gain of {gain.name}"
                values.append(replace(_value(gain, panel, row, heading), signed=True))
    return values


def gain_values(exhibit: Exhibit) -> list[Value]:
    """A panel for each method, with its classes from the largest gain to the smallest."""
    values = []
    for panel, methods in _panels(exhibit).items():
        for gain in _gains(methods, exhibit):
            title = joined(gain.name, panel)
            bars = [
                replace(_value(gain, title, name, name), row="", signed=True)
                for name, by_seed in gain.by_class.items()
                if by_seed
            ]
            values += sorted(bars, key=lambda value: value.mean or 0, reverse=True)
    return values


def gains_note(exhibit: Exhibit, values: list[Value]) -> Iterator[str]:
    """What a gain is; or why none is shown, though there are methods to compare."""
    panels = _panels(exhibit).values()
    references = (_reference(methods, exhibit.against) for methods in panels)
    names = " or ".join(distinct(reference.name for reference in references if reference))
    if any(value.signed for value in values):
        yield (
            f"A gain is the AP less that of {names} on the same seeds, in points. "
            "Single classes are not tested for significance."
        )
    elif names and any(len(methods) > 1 for methods in panels):
        yield (
            f"No gain is shown: it needs results of {names} and of another method on the same "
            "images and classes."
        )


def _panels(exhibit: Exhibit) -> dict[str, list[_Method]]:
    """The classes take the place of the exhibit's columns, which move into its panels."""
    wholes = values_of(replace(exhibit, kind="table", compare="none"))
    methods = [
        _Method(whole, _by_class(entry, whole))
        for entry, whole in zip(exhibit.entries, wholes, strict=True)
    ]
    return grouped(methods, lambda each: joined(each.whole.panel, label(each.whole.column)))


def _by_class(entry: Entry, whole: Value) -> dict[str, BySeed]:
    """Each class's AP in percent, on the seeds where it has a test positive."""
    by_class: dict[str, BySeed] = {}
    if whole.status == "ok":
        for record in entry.records:
            for name, ap in record.class_ap.items():
                by_seed = by_class.setdefault(name, {})
                if ap is not None:
                    by_seed[record.dataset, record.seed] = scale("map") * ap
    return by_class


def _reference(methods: list[_Method], against: str) -> _Method | None:
    """The row that has the label `against`, or else the first of the method of that name."""
    by_label = (method for method in methods if method.name == against)
    by_name = (method for method in methods if method.whole.method == against)
    return next(by_label, None) or next(by_name, None)


def _gains(methods: list[_Method], exhibit: Exhibit) -> Iterator[_Method]:
    """Each other method less the reference; only the one under study, if that is among them."""
    reference = _reference(methods, exhibit.against)
    if reference is None or reference.whole.status != "ok":
        return
    others = [method for method in methods if method is not reference]
    in_focus = [
        method for method in others if exhibit.focus and method.whole.method == exhibit.focus
    ]
    for method in in_focus or others:
        if method.whole.is_comparable(reference.whole):
            in_map = _less(method.whole.by_seed, reference.whole.by_seed)
            by_class = {
                name: _less(by_seed, reference.by_class.get(name, {}))
                for name, by_seed in method.by_class.items()
            }
            yield _Method(replace(method.whole, by_seed=in_map), by_class)


def _less(ours: BySeed, theirs: BySeed) -> BySeed:
    return {seed: value - theirs[seed] for seed, value in ours.items() if seed in theirs}


def _value(method: _Method, panel: str, row: str, column: str) -> Value:
    """A method's number for the class that `row` names, or for MEAN_ROW its MAP."""
    by_seed = method.whole.by_seed if row == MEAN_ROW else method.by_class.get(row, {})
    numbers = list(by_seed.values())
    value = replace(
        method.whole,
        panel=panel,
        row=row,
        column=column,
        by_seed=by_seed,
        samples={},
        published=None,
        chance=None,
        mean=fmean(numbers) if numbers else None,
        deviation=stdev(numbers) if len(numbers) > 1 else None,
    )
    if not numbers and value.status == "ok":
        reason = _NO_POSITIVE if row in method.by_class else _NOT_KEPT
        return replace(value, status="missing", reason=reason)
    return value
