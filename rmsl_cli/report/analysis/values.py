"""From an exhibit's records to the numbers shown: means, gaps, the best and its paired test."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import Any

from rmsl_cli.evaluation.measures import measure_named
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.analysis.published import Published, find_published
from rmsl_cli.report.analysis.significance import NO_SPREAD, PairedMean, estimate, sample
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.units import direction, number, scale, unit
from rmsl_cli.report.text.words import label
from rmsl_cli.utils.arrays import Array

# A panel, a row and a column.
Position = tuple[str, str | float, str | float]
# A dataset and a seed.
Run = tuple[str, int]

# The kinds of exhibit in which the config's `compare` has no say.
_FIXED_COMPARISONS = {
    "surface": "panel",
    "ranks": "column",
    "classes": "row",
    "convergence": "none",
    "claims": "none",
    "gains": "none",
    "examples": "none",
}


@dataclass
class Value:
    """An entry in the unit in which it is shown.

    Attributes
    ----------
    status, reason : str
        A gap has no mean. Its status is failed, skipped or missing, and `reason` says why.
    by_seed : dict
        The measure in each run.
    problems : dict
        For each run, what identifies the images and classes that it was judged on.
    published : Published or None
        What a paper reports for this setting.
    objective : list of float
        The curve of a convergence plot.
    samples : dict
        For each run, the measure and its jackknife, as `significance.sample` packs them.
    mean, deviation, chance : float or None
        Over the seeds: the measure's mean and sample standard deviation, and the chance level.
    best, second : bool
        Its standing among the values that it is compared with.
    apart : bool
        Whether some of those were judged on other images or classes, and so are not compared.
    lead : PairedMean or None
        For the best, its lead over the runner-up.
    signed : bool
        Whether it is a gain, which is shown with its sign.
    """

    panel: str
    row: str | float
    column: str | float
    dataset: str
    method: str
    measure: str
    status: str
    reason: str
    by_seed: dict[Run, float]
    problems: dict[Run, str]
    published: Published | None
    objective: list[float]
    views: tuple[str, ...]
    setting: dict[str, Any]
    samples: dict[Run, Array] = field(repr=False, compare=False)
    mean: float | None = None
    deviation: float | None = None
    chance: float | None = None
    best: bool = False
    second: bool = False
    apart: bool = False
    lead: PairedMean | None = None
    signed: bool = False

    @property
    def difference(self) -> float | None:
        """Ours minus the published value."""
        if self.mean is None or self.published is None or not self.published.is_comparable:
            return None
        return self.mean - self.published.value

    @property
    def place(self) -> Position:
        return self.panel, self.row, self.column

    @property
    def p_value(self) -> float | None:
        return self.lead.p_value if self.lead else None

    @property
    def significant(self) -> bool:
        return self.lead is not None and self.lead.excludes_zero

    @property
    def is_of_images(self) -> bool:
        """Whether it depends on the sample of test images, as a time does not."""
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
        if self.measure != other.measure or self.dataset != other.dataset:
            return False
        ours, theirs = self.problems, other.problems
        agree_on_shared_runs = all(ours[run] == theirs[run] for run in ours if run in theirs)
        share_a_problem = not set(ours.values()).isdisjoint(theirs.values())
        return agree_on_shared_runs and share_a_problem

    def leads(self, other: "Value") -> dict[Run, float]:
        """How much better than `other` this is, on each seed that both have."""
        sign = direction(self.measure)
        theirs = other.by_seed
        return {
            run: sign * (own - theirs[run]) for run, own in self.by_seed.items() if run in theirs
        }

    def differences(self, other: "Value") -> dict[Run, Array]:
        """This value's samples less the other's, on each seed that both have."""
        theirs = other.samples
        return {seed: own - theirs[seed] for seed, own in self.samples.items() if seed in theirs}

    def less(self, other: "Value") -> PairedMean:
        """This value less a comparable one."""
        differences = self.differences(other).values()
        return estimate(differences, of_images=self.is_of_images, varied=self.varies)


# By `compare`: what the values that compete have in common.
_CONTESTS: dict[str, Callable[[Value], Hashable]] = {
    "row": lambda value: (value.panel, value.row),
    "column": lambda value: (value.panel, value.column),
    "row_across_panels": lambda value: value.row,
    "panel": lambda value: value.panel,
}


def values_of(exhibit: Exhibit) -> list[Value]:
    """One value for each entry, with the best of each comparison marked."""
    entries = _in_distinct_places(exhibit.entries)
    if exhibit.kind == "convergence":
        return [_curve_value(entry) for entry in entries]
    values = [_measured_value(entry, exhibit.papers) for entry in entries]
    _set_means(values, entries)
    mark_contests(exhibit, values)
    return values


def mark_contests(exhibit: Exhibit, values: Sequence[Value]) -> None:
    """Mark the best in each row, column or panel, as the exhibit compares them."""
    contest_of = _CONTESTS.get(comparison(exhibit))
    if contest_of is not None:
        for rivals in grouped(values, lambda value: (value.measure, contest_of(value))).values():
            mark_best(rivals)


def comparison(exhibit: Exhibit) -> str:
    """Among which values the best is marked."""
    return _FIXED_COMPARISONS.get(exhibit.kind, exhibit.compare)


def best_rows_first(values: list[Value]) -> list[Value]:
    """Within each panel, the rows by their mean of the first measure; those with gaps come last."""
    ordered = []
    for panel in grouped(values, lambda value: value.panel).values():
        rows = grouped(panel, lambda value: value.row).values()
        for row in sorted(rows, key=_merit_of_row, reverse=True):
            ordered += row
    return ordered


def rows_sharing_published(panel: Sequence[Value]) -> dict[str | float, list[str | float]]:
    """For each row that has published values, all rows of its method that have the same."""
    rows = grouped((value for value in panel if value.published), lambda value: value.row)
    sharing = grouped(
        rows, lambda name: tuple((each.method, each.column, each.published) for each in rows[name])
    )
    return {name: alike for alike in sharing.values() for name in alike}


def _merit_of_row(row: list[Value]) -> float:
    measure = row[0].measure
    means = [value.mean for value in row if value.measure == measure]
    known = [mean for mean in means if mean is not None]
    if len(known) < len(means):
        return -math.inf
    return direction(measure) * sum(known) / len(known)


def _in_distinct_places(entries: Iterable[Entry]) -> list[Entry]:
    """Entries that claim one place get a row each, such as "a" and "a (2)", so none is lost."""
    placed: dict[Position, Entry] = {}
    for entry in entries:
        row = entry.row
        copy = 1
        while (entry.panel, row, entry.column) in placed:
            copy += 1
            row = f"{label(entry.row)} ({copy})"
        placed[entry.panel, row, entry.column] = replace(entry, row=row)
    return list(placed.values())


def _empty_value(entry: Entry) -> Value:
    """An entry's place, setting and status, without any numbers."""
    records = entry.records
    status, reason = _status(records)
    value = Value(
        panel=entry.panel,
        row=entry.row,
        column=entry.column,
        dataset=", ".join(distinct(record.dataset for record in records)),
        method="",
        measure=entry.measure,
        status=status,
        reason=reason,
        by_seed={},
        problems={(record.dataset, record.seed): _problem(record) for record in records},
        published=None,
        objective=[],
        views=(),
        setting={},
        samples={},
    )
    if records:
        first = records[0]
        value.method = first.method
        value.views = first.views
        value.setting = first.setting | {"labeled_per_class": first.labeled_per_class}
    return value


def _curve_value(entry: Entry) -> Value:
    """The objective of an entry's first seed."""
    value = _empty_value(replace(entry, records=entry.records[:1]))
    if value.status != "ok":
        return value
    if not entry.records[0].objective:
        return replace(value, status="missing", reason="no objective was recorded")
    value.objective = list(entry.records[0].objective)
    return value


def _measured_value(entry: Entry, papers: Mapping[str, str]) -> Value:
    """An entry's measure on each seed; a gap, if any seed lacks it."""
    value = _empty_value(entry)
    value.published = _published(entry, papers)
    if value.status != "ok":
        return value
    for record in entry.records:
        recorded = _recorded(record, entry.measure)
        if recorded is None or not math.isfinite(recorded):
            reason = f"no {measure_named(entry.measure).label} was recorded"
            return replace(value, status="missing", reason=reason, by_seed={}, samples={})
        shown = scale(entry.measure) * recorded
        run = record.dataset, record.seed
        value.by_seed[run] = shown
        value.samples[run] = sample(shown, _jackknife(record, entry.measure))
    return value


def _status(records: Sequence[Record]) -> tuple[str, str]:
    """A status and its reason.

    One bad seed makes a gap, since a mean over the seeds that worked would flatter the method.
    """
    if not records:
        return "missing", "not run"
    bad = [record for record in records if record.status != "ok"]
    if not bad:
        return "ok", ""
    worst = next((record for record in bad if record.status == "failed"), bad[0])
    reason = worst.reason or "no reason was recorded"
    if len(bad) < len(records):
        reason += f" ({len(bad)} of {len(records)} seeds)"
    return worst.status, reason


def _problem(record: Record) -> str:
    """What a record was judged on. If it does not say, its setting and counts stand in."""
    if record.problem:
        return record.problem
    setting = [record.setting.get(key) for key in ("split", "scored_on")]
    return repr([*setting, record.counts.get("test"), record.counts.get("classes")])


def _published(entry: Entry, papers: Mapping[str, str]) -> Published | None:
    if not entry.records or not papers.get(entry.records[0].dataset):
        return None
    first = entry.records[0]
    published = find_published(
        papers[first.dataset],
        entry.published_as,
        entry.measure,
        first.views,
        first.labeled_per_class,
    )
    if published and not first.fair_sample:
        return replace(published, other_images=True)
    return published


def _recorded(record: Record, measure: str) -> float | None:
    # A time is an attribute of the record, and no key of its measures.
    if unit(measure) == "seconds":
        return getattr(record, measure, None)
    loss = measure_named(measure).complement
    if loss in record.measures:
        return 1 - record.measures[loss]
    return record.measures.get(measure)


def _jackknife(record: Record, measure: str) -> list[float] | None:
    """The measure without each group of test images, in the unit in which it is shown."""
    loss = measure_named(measure).complement
    if loss in record.jackknife:
        return [scale(measure) * (1 - x) for x in record.jackknife[loss]]
    if measure in record.jackknife:
        return [scale(measure) * x for x in record.jackknife[measure]]
    return None


def _set_means(values: Sequence[Value], entries: Sequence[Entry]) -> None:
    """Set each value's mean, deviation and chance level over its seeds."""
    for value, entry in zip(values, entries, strict=True):
        records = entry.records
        measured = _known(value.by_seed.get((record.dataset, record.seed)) for record in records)
        chances = _known(record.chance.get(value.measure) for record in records)
        value.mean = fmean(measured) if measured else None
        value.deviation = stdev(measured) if len(measured) > 1 else None
        value.chance = fmean(chances) * scale(value.measure) if chances else None


def _known(numbers: Iterable[float | None]) -> list[float]:
    return [number for number in numbers if number is not None and not math.isnan(number)]


def mark_best(values: Iterable[Value], tested: bool = True) -> None:
    """Mark the best and the second of some values, and if `tested` give the best its lead.

    Gaps take no part, and a value competes only with those that are comparable to it.
    """
    measured = [value for value in values if value.mean is not None]
    for rivals in _comparable_groups(measured):
        if len(rivals) > 1:
            _mark_best_of(rivals, tested)
        for value in rivals:
            value.apart = len(rivals) < len(measured)


def _comparable_groups(values: list[Value]) -> Iterator[list[Value]]:
    """The values in groups, each of those that are comparable to its value with most seeds."""
    rest = sorted(values, key=lambda value: len(value.problems), reverse=True)
    while rest:
        by_comparability = grouped(rest, rest[0].is_comparable)
        yield by_comparability[True]
        rest = by_comparability.get(False, [])


def _mark_best_of(rivals: list[Value], tested: bool) -> None:
    sign = direction(rivals[0].measure)
    ranked = sorted(rivals, key=lambda value: sign * (value.mean or 0), reverse=True)
    # Means that print alike share a place.
    first_place, *lower_places = grouped(ranked, lambda value: value.merit).values()
    for value in first_place:
        value.best = True
    # The second place is not marked if it is the last, or if the first is shared.
    if len(lower_places) > 1 and len(first_place) == 1:
        for value in lower_places[0]:
            value.second = True
    if tested:
        winner, runner_up = ranked[:2]
        winner.lead = winner.less(runner_up)
