"""The notes on an exhibit's numbers: their unit, their marks, the chance level and the gaps."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from rmsl_cli.evaluation.measures import Measure, measure_named
from rmsl_cli.report.analysis.significance import SIGNIFICANCE
from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.units import names_its_unit, number
from rmsl_cli.report.text.words import capitalised, joined, label, listed, sentence, shortened, span

SORTED_ROWS = (
    "Rows are sorted by these results, so the first is optimistic; to choose parameters, use "
    "tune=validation."
)
NOT_COMPARED = "Entries that were judged on different images or classes are not compared."
_IN_UNIT = {"percent": " in percent", "seconds": " in seconds"}
_DAGGER = f"†: ahead of the runner-up at p < {SIGNIFICANCE} (two-sided, uncorrected)."
_SHORT_DAGGER = f"†: leads at p < {SIGNIFICANCE}."
_NO_DAGGER = f"No lead over the second has p < {SIGNIFICANCE}."
_MAX_REASONS = 8
_MAX_REASON_LENGTH = 300


def unit_note(values: Sequence[Value], value_label: str) -> Iterator[str]:
    """What the numbers are, and over how many seeds."""
    several = "mean ± sample standard deviation over {} seeds"
    return _unit_note(values, value_label, "one seed: no deviation and no paired test", several)


def short_unit_note(values: Sequence[Value], value_label: str) -> Iterator[str]:
    """The same in a few words."""
    return _unit_note(values, value_label, "one seed", "mean ± SD of {} seeds")


def _unit_note(values: Sequence[Value], value_label: str, one: str, several: str) -> Iterator[str]:
    seed_counts = {len(value.by_seed) for value in values if value.mean is not None}
    if not seed_counts:
        return
    measures = [measure_named(name) for name in distinct(value.measure for value in values)]
    what = capitalised(_with_units(measures, value_label) + _lower_is_better(measures))
    if seed_counts == {1}:
        yield f"{what}, from {one}."
    else:
        yield f"{what}: {several.format(span(seed_counts))}."


def _with_units(measures: list[Measure], value_label: str) -> str:
    by_unit = grouped(measures, lambda measure: measure.unit)
    if len(by_unit) > 1:
        return "; ".join(
            listed((measure.label for measure in same), 4) + _IN_UNIT.get(unit, f" as a {unit}")
            for unit, same in by_unit.items()
        )
    if names_its_unit(value_label):
        return value_label
    return value_label + _IN_UNIT.get(measures[0].unit, "")


def _lower_is_better(measures: list[Measure]) -> str:
    losses = [measure.label for measure in measures if not measure.higher_is_better]
    if not losses:
        return ""
    if len(losses) == len(measures):
        return " (lower is better)"
    return f" (lower is better for {listed(losses, 4)})"


def marks_notes(
    values: Sequence[Value], compare: str, best_mark: str, second_mark: str
) -> Iterator[str]:
    """What the marks of the best, of the second and of a significant lead mean."""
    if any(value.apart for value in values):
        yield NOT_COMPARED
    yield from _marks_note(values, compare, best_mark, second_mark, _DAGGER)


def short_marks_note(
    values: Sequence[Value], compare: str, best_mark: str, second_mark: str
) -> Iterator[str]:
    """The same in a few words."""
    dagger = _SHORT_DAGGER if any(value.significant for value in values) else _NO_DAGGER
    return _marks_note(values, compare, best_mark, second_mark, dagger)


def _marks_note(
    values: Sequence[Value], compare: str, best_mark: str, second_mark: str, dagger: str
) -> Iterator[str]:
    best = [value for value in values if value.best]
    if not best:
        return
    note = f"{best_mark}: best of its {compare.replace('_', ' ')}"
    if any(value.second for value in values):
        note += f"; {second_mark}: second"
    note += "."
    if any(value.lead and value.lead.is_tested for value in best):
        note += f" {dagger}"
    yield note


def chance_levels(values: Iterable[Value]) -> dict[tuple[str, str], float]:
    """What random scores get, by dataset and measure."""
    levels: dict[tuple[str, str], list[float]] = {}
    for value in values:
        if value.chance is not None:
            levels.setdefault((value.dataset, value.measure), []).append(value.chance)
    return {key: fmean(same) for key, same in levels.items()}


def chance_note(values: Sequence[Value]) -> Iterator[str]:
    """The chance level on each dataset; by measure, unless it is the same for all."""
    by_dataset: dict[str, dict[str, str]] = {}
    for (dataset, measure), level in chance_levels(values).items():
        by_dataset.setdefault(dataset, {})[measure] = number(level, measure)
    n_measures = len({value.measure for value in values})
    parts = []
    for dataset, levels in by_dataset.items():
        texts = set(levels.values())
        if len(levels) == n_measures and len(texts) == 1:
            text = texts.pop()
        else:
            text = ", ".join(f"{measure_named(name).label} {levels[name]}" for name in levels)
        parts.append(f"{text} on {dataset}")
    if parts:
        yield f"Chance level: {'; '.join(parts)}."


def left_out_note(exhibit: Exhibit) -> Iterator[str]:
    """How many classes are left out of MAP on each dataset, if any are."""
    entries = (entry for entry in exhibit.entries if entry.measure == "map")
    records = (record for entry in entries for record in entry.records if record.status == "ok")
    parts = []
    for dataset, group in grouped(records, lambda record: record.dataset).items():
        counts = [record.counts.get("classes_left_out", 0) for record in group]
        if any(counts):
            parts.append(f"{span(counts)} on {dataset}")
    if parts:
        yield f"Classes left out of MAP for having no test positive: {'; '.join(parts)}."


def sources_note(values: Sequence[Value]) -> Iterator[str]:
    """Where the published values come from, if any are shown."""
    sources = distinct(value.published.citation for value in values if value.published)
    if sources:
        yield f"Published: {', '.join(sources)}; with the authors' own features and splits."


def gap_notes(values: Sequence[Value]) -> Iterator[str]:
    """A note for each reason for a gap, with the places that it holds for."""
    gaps = (value for value in values if value.status != "ok")
    by_reason = grouped(gaps, lambda value: (value.status, value.reason))
    for (status, reason), same in list(by_reason.items())[:_MAX_REASONS]:
        places = listed(_places(same, values), 4, "; ")
        why = sentence(shortened(reason, _MAX_REASON_LENGTH))
        yield f"{status.capitalize()} ({places}): {why}"
    if len(by_reason) > _MAX_REASONS:
        yield f"{len(by_reason) - _MAX_REASONS} more reasons for gaps are in results.csv."


def _places(gaps: list[Value], values: Sequence[Value]) -> Iterator[str]:
    """Where some gaps are. A row that has nothing else is named once, without its columns."""
    rows = grouped(values, lambda value: (value.panel, value.row))
    for row, cells in grouped(gaps, lambda value: (value.panel, value.row)).items():
        if len(cells) == len(rows[row]):
            yield joined(*map(label, row))
        else:
            for cell in cells:
                yield joined(*map(label, cell.place))
