"""From an exhibit's records to the numbers shown: means, gaps, the best and its paired test."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import TypeVar

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.published import Published, find_published

SIGNIFICANCE = 0.05

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Value:
    """An entry in the unit in which it is shown.

    A gap has no mean: its `status` is failed, skipped or missing, and `reason` says why.
    `p_value` is set on the best of a comparison, where a paired test is possible.
    """

    panel: str
    row: str | float
    column: str | float
    dataset: str
    measure: str
    status: str
    reason: str
    by_seed: dict[tuple[str, int], float]
    mean: float | None
    deviation: float | None
    chance: float | None
    published: Published | None
    objective: list[float]
    best: bool = False
    p_value: float | None = None

    @property
    def difference(self) -> float | None:
        """Ours minus the published value."""
        if self.mean is None or self.published is None:
            return None
        return self.mean - self.published.value

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE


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
    """percent, seconds or count."""
    return {"fit_seconds": "seconds", "n_plus": "count"}.get(measure, "percent")


def number(value: float, measure: str, sign: str = "") -> str:
    """A value with the digits that its measure deserves; `sign` is + to show it always."""
    if measure == "fit_seconds":
        return format(value, sign + (".0f" if abs(value) >= 100 else ".3g"))
    return format(value, sign + ("z.2f" if measure == "map" else "z.1f"))


def label(name: object) -> str:
    """The text of a row, a column or a parameter's value."""
    return f"{name:.7g}" if isinstance(name, float) else str(name)


def values_of(exhibit: Exhibit) -> list[Value]:
    """One value for each entry, with the best of each comparison marked."""
    values: dict[tuple[str, str | float, str | float], Value] = {}
    for entry in exhibit.entries:
        # Entries that claim one place get a row each, so that none is lost.
        row, copy = entry.row, 1
        while (entry.panel, row, entry.column) in values:
            copy += 1
            row = f"{label(entry.row)} ({copy})"
        values[entry.panel, row, entry.column] = _value(replace(entry, row=row), exhibit)
    if (place := _RIVALS.get(comparison(exhibit))) is not None:
        measured = (value for value in values.values() if value.mean is not None)
        for rivals in grouped(measured, lambda value: (value.measure, place(value))).values():
            _mark_best(rivals)
    return list(values.values())


def comparison(exhibit: Exhibit) -> str:
    """Among which values the best is marked."""
    return {"surface": "panel", "convergence": "none"}.get(exhibit.kind, exhibit.compare)


_RIVALS: dict[str, Callable[[Value], Hashable]] = {
    "row": lambda value: (value.panel, value.row),
    "column": lambda value: (value.panel, value.column),
    "row_across_panels": lambda value: value.row,
    "panel": lambda value: value.panel,
}


def _value(entry: Entry, exhibit: Exhibit) -> Value:
    records, measure = entry.records, entry.measure
    is_curve = exhibit.kind == "convergence"
    if is_curve:
        records = records[:1]
    scale = 100 if unit(measure) == "percent" else 1
    found = [
        r.fit_seconds if measure == "fit_seconds" else r.measures.get(measure) for r in records
    ]
    finite = [scale * x for x in found if x is not None and math.isfinite(x)]
    status, reason = _status(records)
    if status == "ok" and not (records[0].objective if is_curve else len(finite) == len(records)):
        status, reason = "missing", f"no {'objective' if is_curve else measure} was recorded"
    measured = finite if status == "ok" and not is_curve else []
    chances = [scale * r.chance[measure] for r in records if measure in r.chance]
    published = None
    if records and not is_curve and (paper := exhibit.papers.get(records[0].dataset)):
        published = find_published(
            paper, entry.published_as, measure, records[0].views, records[0].labeled_per_class
        )
    return Value(
        panel=entry.panel,
        row=entry.row,
        column=entry.column,
        dataset=", ".join(distinct(r.dataset for r in records)),
        measure=measure,
        status=status,
        reason=reason,
        by_seed={(r.dataset, r.seed): x for r, x in zip(records, measured, strict=False)},
        mean=fmean(measured) if measured else None,
        deviation=stdev(measured) if len(measured) > 1 else None,
        chance=fmean(chances) if chances and not is_curve else None,
        published=published,
        objective=list(records[0].objective) if is_curve and status == "ok" else [],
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


def _mark_best(rivals: list[Value]) -> None:
    if len(rivals) < 2:
        return
    measure = rivals[0].measure
    ranked = sorted(rivals, key=lambda value: value.mean or 0, reverse=measure != "fit_seconds")
    shown = [number(value.mean or 0, measure) for value in ranked]
    for value, text in zip(ranked, shown, strict=True):
        value.best = text == shown[0]
    first, second = ranked[0].by_seed, ranked[1].by_seed
    ranked[0].p_value = paired_p_value([first[s] - second[s] for s in first if s in second])


def paired_p_value(differences: Sequence[float]) -> float | None:
    """Student's two-sided test that the differences have mean zero.

    None without any spread to test against: one seed, or seeds that all repeat one split.
    """
    if len(differences) < 2 or (spread := stdev(differences)) < 1e-9:
        return None
    from scipy.special import stdtr

    t = abs(fmean(differences)) / spread * math.sqrt(len(differences))
    return float(2 * stdtr(len(differences) - 1, -t))
