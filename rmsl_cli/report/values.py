"""From an exhibit's records to the numbers shown: means, gaps, the best and its paired test."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from rmsl_cli.arrays import Array
from rmsl_cli.evaluation.measures import measure_named
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.published import Published, find_published
from rmsl_cli.report.significance import NO_SPREAD, Estimate, estimate, sample
from rmsl_cli.report.words import listed

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Value:
    """An entry in the unit in which it is shown.

    A gap has no mean: its `status` is failed, skipped or missing, and `reason` says why.
    `by_seed`, `samples` and `problems` are keyed by dataset and seed. `lead` is set on the best of
    a comparison: its lead over the runner-up. `apart` says that some entries of its row or column
    were judged on other images or classes.
    """

    panel: str
    row: str | float
    column: str | float
    dataset: str
    method: str
    measure: str
    status: str
    reason: str
    by_seed: dict[tuple[str, int], float]
    problems: dict[tuple[str, int], str]
    published: Published | None
    objective: list[float]
    views: tuple[str, ...]
    setting: dict[str, Any]
    samples: dict[tuple[str, int], Array] = field(repr=False, compare=False)
    mean: float | None = None
    deviation: float | None = None
    chance: float | None = None
    best: bool = False
    second: bool = False
    apart: bool = False
    lead: Estimate | None = None
    # A gain is shown with its sign.
    signed: bool = False

    @property
    def difference(self) -> float | None:
        """Ours minus the published value."""
        if self.mean is None or self.published is None or not self.published.is_comparable:
            return None
        return self.mean - self.published.value

    @property
    def place(self) -> tuple[str, str | float, str | float]:
        return self.panel, self.row, self.column

    @property
    def p_value(self) -> float | None:
        return self.lead.p_value if self.lead else None

    @property
    def significant(self) -> bool:
        return self.lead is not None and self.lead.excludes_zero

    @property
    def is_of_images(self) -> bool:
        """Whether the test images have a part in it."""
        return unit(self.measure) != "seconds"

    @property
    def varies(self) -> bool:
        """Whether the seeds gave different results."""
        return (self.deviation or 0) >= NO_SPREAD

    @property
    def merit(self) -> float:
        """The mean as printed, signed so that more is better."""
        return direction(self.measure) * float(number(self.mean or 0, self.measure))

    def is_comparable(self, other: "Value") -> bool:
        """Whether both were judged by one measure on the same images and classes."""
        ours, theirs = self.problems, other.problems
        return (
            (self.measure, self.dataset) == (other.measure, other.dataset)
            and all(theirs.get(seed, problem) == problem for seed, problem in ours.items())
            and not set(ours.values()).isdisjoint(theirs.values())
        )

    def differences(self, other: "Value") -> dict[tuple[str, int], Array]:
        """This value's samples less the other's, on each seed that both have."""
        theirs = other.samples
        return {seed: own - theirs[seed] for seed, own in self.samples.items() if seed in theirs}

    def less(self, other: "Value") -> Estimate:
        """This value less a comparable one."""
        differences = self.differences(other).values()
        return estimate(differences, of_images=self.is_of_images, varied=self.varies)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Items by key, both in order of first appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def distinct(items: Iterable[Key]) -> list[Key]:
    """Each item once, in order of first appearance."""
    return list(dict.fromkeys(items))


def unit(measure: str) -> str:
    """percent, count, seconds or number."""
    return measure_named(measure).unit


def measures_label(measures: Iterable[str]) -> str:
    """What some measures are called together: AP@1 and AP@4 are AP@t."""
    labels = [measure_named(name).label for name in distinct(measures)]
    stems = {name.partition("@")[0] for name in labels}
    return f"{stems.pop()}@t" if len(stems) == 1 < len(labels) else listed(labels, 3)


def direction(measure: str) -> int:
    """1 where more is better, else -1."""
    return 1 if measure_named(measure).higher_is_better else -1


def number(value: float, measure: str, sign: str = "") -> str:
    """A value with the digits that its measure deserves; `sign` is + to show it always."""
    if (decimals := measure_named(measure).decimals) is None:
        return format(value, sign + (".0f" if abs(value) >= 100 else ".3g"))
    return format(value, f"{sign}z.{decimals}f")


def label(name: object) -> str:
    """The text of a row, a column or a parameter's value."""
    return f"{name:.7g}" if isinstance(name, float) else str(name)


def values_of(exhibit: Exhibit) -> list[Value]:
    """One value for each entry, with the best of each comparison marked."""
    placed: dict[tuple[str, str | float, str | float], Value] = {}
    for entry in exhibit.entries:
        # Entries that claim one place get a row each, so that none is lost.
        row, copy = entry.row, 1
        while (entry.panel, row, entry.column) in placed:
            copy += 1
            row = f"{label(entry.row)} ({copy})"
        placed[entry.panel, row, entry.column] = _value(replace(entry, row=row), exhibit)
    values = list(placed.values())
    if exhibit.kind != "convergence":
        _aggregate(values, exhibit.entries)
    if (place := _RIVALS.get(comparison(exhibit))) is not None:
        measured = (value for value in values if value.mean is not None)
        for group in grouped(measured, lambda value: (value.measure, place(value))).values():
            for rivals in _comparable(group):
                mark_best(rivals)
                for value in rivals:
                    value.apart = len(rivals) < len(group)
    return values


def best_rows_first(values: list[Value]) -> list[Value]:
    """Within each panel, the rows by their mean of the first measure; those with gaps come last."""

    def shortfall(row: list[Value]) -> float:
        means = [value.mean for value in row if value.measure == row[0].measure]
        known = [mean for mean in means if mean is not None]
        if len(known) < len(means):
            return math.inf
        return -direction(row[0].measure) * sum(known) / len(known)

    ordered = []
    for panel in grouped(values, lambda value: value.panel).values():
        for row in sorted(grouped(panel, lambda value: value.row).values(), key=shortfall):
            ordered += row
    return ordered


def comparison(exhibit: Exhibit) -> str:
    """Among which values the best is marked."""
    fixed = {"surface": "panel", "ranks": "column", "convergence": "none", "claims": "none"}
    fixed |= {"classes": "row", "gains": "none", "examples": "none"}
    return fixed.get(exhibit.kind, exhibit.compare)


_RIVALS: dict[str, Callable[[Value], Hashable]] = {
    "row": lambda value: (value.panel, value.row),
    "column": lambda value: (value.panel, value.column),
    "row_across_panels": lambda value: value.row,
    "panel": lambda value: value.panel,
}


def scale(measure: str) -> int:
    """What a recorded measure is multiplied by to be shown."""
    return 100 if unit(measure) == "percent" else 1


def _measured(record: Record, measure: str) -> float | None:
    # A time is a field of the record, and no key of its measures.
    if unit(measure) == "seconds":
        return getattr(record, measure, None)
    if (loss := measure_named(measure).complement) in record.measures:
        return 1 - record.measures[loss]
    return record.measures.get(measure)


def _left_out(record: Record, measure: str) -> list[float] | None:
    if (loss := measure_named(measure).complement) in record.jackknife:
        return [scale(measure) * (1 - x) for x in record.jackknife[loss]]
    return [scale(measure) * x for x in record.jackknife.get(measure, [])] or None


def _setting(record: Record) -> dict[str, Any]:
    return record.setting | {"labeled_per_class": record.labeled_per_class}


def _value(entry: Entry, exhibit: Exhibit) -> Value:
    records, measure = entry.records, entry.measure
    is_curve = exhibit.kind == "convergence"
    if is_curve:
        records = records[:1]
    found = [_measured(record, measure) for record in records]
    finite = [scale(measure) * x for x in found if x is not None and math.isfinite(x)]
    status, reason = _status(records)
    if status == "ok" and not (records[0].objective if is_curve else len(finite) == len(records)):
        what = "objective" if is_curve else measure_named(measure).label
        status, reason = "missing", f"no {what} was recorded"
    measured = finite if status == "ok" and not is_curve else []
    published = None
    if records and not is_curve and (paper := exhibit.papers.get(records[0].dataset)):
        published = find_published(
            paper, entry.published_as, measure, records[0].views, records[0].labeled_per_class
        )
    if published and not records[0].fair_sample:
        published = replace(published, other_images=True)
    return Value(
        panel=entry.panel,
        row=entry.row,
        column=entry.column,
        dataset=", ".join(distinct(r.dataset for r in records)),
        method=records[0].method if records else "",
        measure=measure,
        status=status,
        reason=reason,
        by_seed={(r.dataset, r.seed): x for r, x in zip(records, measured, strict=False)},
        problems={(r.dataset, r.seed): _problem(r) for r in records},
        published=published,
        objective=list(records[0].objective) if is_curve and status == "ok" else [],
        views=records[0].views if records else (),
        setting=_setting(records[0]) if records else {},
        samples={
            (r.dataset, r.seed): sample(x, _left_out(r, measure))
            for r, x in zip(records, measured, strict=False)
        },
    )


def _problem(record: Record) -> str:
    """Where a record does not name its problem, its setting and counts tell most apart."""
    if record.problem:
        return record.problem
    setting = [record.setting.get(key) for key in ("split", "scored_on")]
    return repr([*setting, record.counts.get("test"), record.counts.get("classes")])


def _aggregate(values: Sequence[Value], entries: Sequence[Entry]) -> None:
    """Set each value's mean, deviation and chance level over its seeds."""
    rows = [
        (place, value.by_seed.get((r.dataset, r.seed)), r.chance.get(value.measure))
        for place, (value, entry) in enumerate(zip(values, entries, strict=True))
        for r in entry.records
    ]
    table = np.array(rows, dtype=float).reshape(-1, 3)
    seeds = pd.DataFrame(table[:, 1:]).groupby(table[:, 0].astype(int))
    means, deviations = seeds.mean(), seeds.std()
    numbers = np.column_stack([means, deviations[0]]).tolist()
    for place, (mean, chance, deviation) in zip(means.index, numbers, strict=True):
        value = values[place]
        value.mean, value.deviation, value.chance = (
            None if math.isnan(x) else x for x in (mean, deviation, chance * scale(value.measure))
        )


def _status(records: Sequence[Record]) -> tuple[str, str]:
    """A mean over the seeds that happened to work would flatter, so one bad seed makes a gap."""
    if not records:
        return "missing", "not run"
    bad = [record for record in records if record.status != "ok"]
    if not bad:
        return "ok", ""
    worst = next((record for record in bad if record.status == "failed"), bad[0])
    share = f" ({len(bad)} of {len(records)} seeds)" if len(bad) < len(records) else ""
    return worst.status, (worst.reason or "no reason was recorded") + share


def _comparable(values: list[Value]) -> Iterator[list[Value]]:
    """The values in groups that share a problem. The one with most seeds speaks for each."""
    rest = sorted(values, key=lambda value: -len(value.problems))
    while rest:
        groups = grouped(rest, rest[0].is_comparable)
        yield groups[True]
        rest = groups.get(False, [])


def mark_best(rivals: list[Value], tested: bool = True) -> None:
    """Mark the best and the second of some values, and if `tested` give the best its lead."""
    if len(rivals) < 2:
        return
    sign = direction(rivals[0].measure)
    ranked = sorted(rivals, key=lambda value: -sign * (value.mean or 0))
    best, *others = grouped(ranked, lambda value: value.merit).values()
    for value in best:
        value.best = True
    # The last is never marked, nor is the next after two that share the lead.
    for value in others[0] if len(others) > 1 and len(best) == 1 else ():
        value.second = True
    if tested:
        ranked[0].lead = ranked[0].less(ranked[1])


def paired_p_value(differences: Sequence[float]) -> float | None:
    """The weaker test alone: Student's, that the differences have mean 0. None without spread."""
    if len(differences) == 0:
        return None
    return estimate(sample(difference, None) for difference in differences).p_value
