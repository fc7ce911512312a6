"""A verdict on each claim, from its effect's interval. See docs/outputs.md."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.rule import OWN_VIEWS, Rule, read_rule
from rmsl_cli.report.significance import SIGNIFICANCE, Basis, Estimate, estimate, sample
from rmsl_cli.report.values import Value, direction, grouped, label, measures_label, unit
from rmsl_cli.report.words import listed, span

Row = list[tuple[Entry, Value]]


@dataclass(frozen=True, kw_only=True)
class Effect(Estimate):
    """One comparison, as a mean over some settings."""

    name: str
    settings: int


@dataclass(frozen=True)
class Finding:
    """`verdict` is holds, fails, unclear or not tested.

    `detail` says what was compared, or why nothing was. The verdict rests on `interval`.
    """

    says: str
    rule: Rule
    verdict: str
    detail: str
    effect: Effect | None = None
    interval: tuple[float, float] | None = None

    @property
    def need(self) -> str:
        sign = {"beats": "> ", "alike": "within ±", "converges": "< "}[self.rule.test]
        return f"{sign}{self.rule.margin:g}"


def judge(exhibit: Exhibit, values: Sequence[Value]) -> list[Finding]:
    """A finding for each claim, but for one that here repeats the cells and rule of another."""
    panels = grouped(zip(exhibit.entries, values, strict=True), lambda pair: pair[0].panel)
    findings: dict[object, Finding] = {}
    for says, given in exhibit.rules.items():
        rule, pairs = read_rule(says, given), panels.get(says, [])
        cells = tuple((e.row, e.measure, r.key or id(r)) for e, _ in pairs for r in e.records)
        rows = grouped(pairs, lambda pair: label(pair[1].row))
        findings.setdefault((rule, cells or says), _finding(says, rule, rows))
    return list(findings.values())


def verdicts_note(findings: Sequence[Finding]) -> str:
    """How to read the table."""
    seeds = span([finding.effect.seeds for finding in findings if finding.effect] or [0])
    return (
        f"Effects are means over paired seeds ({seeds}), with {1 - SIGNIFICANCE:.0%} intervals. "
        "A claim holds if its interval meets the need, fails if it lies wholly outside, and else "
        "is unclear. Of several comparisons, the deciding one is shown; where one could decide "
        "alone, its interval is widened for their number (Bonferroni)."
    )


def _finding(says: str, rule: Rule, rows: dict[str, Row]) -> Finding:
    subjects = [name for name in rows if fnmatchcase(name, rule.rows)] if rule.rows else [*rows][:1]
    planned = [list(_effects(rule, subject, subjects, rows)) for subject in subjects]
    found = [known for own in planned if (known := [effect for effect in own if effect])]
    gaps = {n: v for n, row in rows.items() for _, v in row if v.status != "ok"}
    without = listed((f"{name} ({value.status})" for name, value in gaps.items()), 4)
    if not found:
        if any(planned):
            why = f"no result for {without}" if gaps else "its rows have nothing to compare"
        else:
            why = f"needs {rule.needs}" if rule.needs else "there are no two rows to compare"
        return Finding(says, rule, "not tested", why)

    verdict, effect, tries = _decide(rule, found)
    # What failed might have been the counterexample; what was skipped does not apply here.
    if verdict == ("fails" if rule.any else "holds") and any(
        value.status != "skipped" for value in gaps.values()
    ):
        verdict = "unclear"
    count = sum(map(len, found))
    parts = [f"{effect.name}, {_scale(rule, [value for _, value in rows[subjects[0]]])}"]
    parts += [f"mean of {effect.settings} settings"] * (effect.settings > 1)
    parts += [f"1 of {count} comparisons"] * (count > 1)
    parts += [f"interval widened for {tries}"] * (tries > 1 and effect.error is not None)
    parts += [f"without {without}"] * bool(gaps)
    if effect.error is None:
        parts.append(
            "no interval from " + ("one seed" if effect.seeds == 1 else "one repeated split")
        )
    elif effect.basis in (Basis.IMAGES, Basis.SEEDS_ONLY):
        parts.append(f"over {effect.basis}")
    interval = None if effect.error is None else effect.interval(tries)
    return Finding(says, rule, verdict, "; ".join(parts), effect, interval)


def _decide(rule: Rule, subjects: list[list[Effect]]) -> tuple[str, Effect, int]:
    """The verdict, the comparison that decides it, and the tries that its interval allows for.

    That all of several intervals agree needs no correction (an intersection-union test); that
    some one of them does, needs Bonferroni's.
    """
    low, high = rule.bounds

    def room(ends: tuple[float, float]) -> float:
        """Above 0 if the interval is inside the bounds."""
        return -math.inf if math.isinf(ends[0]) else min(ends[0] - low, high - ends[1])

    def overlap(ends: tuple[float, float]) -> float:
        """At most 0 if the interval is outside the bounds."""
        return min(ends[1] - low, high - ends[0])

    to_hold = len(subjects) if rule.any else 1
    to_fail = max(map(len, subjects)) if rule.any else sum(map(len, subjects))
    for verdict, tries, slack in (("holds", to_hold, room), ("fails", to_fail, overlap)):
        worst = [min(own, key=lambda e: slack(e.interval(tries))) for own in subjects]
        effect = (max if rule.any else min)(worst, key=lambda e: slack(e.interval(tries)))
        left = slack(effect.interval(tries))
        if left > 0 if verdict == "holds" else left <= 0:
            return verdict, effect, tries
    # Shown is the worst mean among the comparisons that did not hold.
    unsettled = [[e for e in own if room(e.interval(to_hold)) <= 0] for own in subjects]
    worst = [min(own, key=lambda e: room((e.mean, e.mean))) for own in unsettled if own]
    effect = (max if rule.any else min)(worst, key=lambda e: room((e.mean, e.mean)))
    return "unclear", effect, to_fail if overlap(effect.interval()) <= 0 else to_hold


def _effects(
    rule: Rule, subject: str, subjects: list[str], rows: dict[str, Row]
) -> Iterator[Effect | None]:
    """One for each comparison of the subject; None where a gap prevents it."""
    varied = any(value.varies for _, value in rows[subject])
    of_images = any(value.is_of_images for _, value in rows[subject])
    if rule.test == "converges":
        name = f"{subject} after {rule.iterations} iterations"
        yield _effect(name, _excess(rule, subject, rows), varied, of_images=False)
        return
    for name, row in rows.items():
        if rule.over == OWN_VIEWS:
            is_rival = _views(row) < _views(rows[subject])
        else:
            is_rival = name not in subjects and fnmatchcase(name, rule.over)
        if is_rival and _fits(row) != _fits(rows[subject]):
            leads = _leads(rule, rows[subject], row)
            yield _effect(f"{subject} over {name}", leads, varied, of_images)


def _fits(row: Row) -> list[object]:
    """Equal for two rows whose difference in setting has no effect on this dataset."""
    return [
        (r.method, r.views, r.params, r.counts, r.measures, r.status)
        for entry, _ in row
        for r in entry.records
    ]


def _views(row: Row) -> set[str]:
    return {view for entry, _ in row for record in entry.records for view in record.views}


def _leads(rule: Rule, ours: Row, theirs: Row) -> Iterator[dict[int, Array]]:
    rivals = {value.column: value for _, value in theirs}
    for _, value in ours:
        if (rival := rivals.get(value.column)) and value.is_comparable(rival):
            factor: float = direction(value.measure)
            if rule.relative:
                if not value.mean:
                    continue
                # Relative to the mean over seeds, which a single zero cannot spoil.
                factor *= 100 / abs(value.mean)
            yield {seed: factor * own for (_, seed), own in value.differences(rival).items()}


def _excess(rule: Rule, subject: str, rows: dict[str, Row]) -> Iterator[dict[int, Array]]:
    """The percentage of the objective's fall still to come, down to the lowest of any row."""
    entries = [entry for row in rows.values() for entry, _ in row]
    fits = grouped(
        ((e.column, r) for e in entries for r in e.records if r.objective),
        lambda fit: (fit[0], fit[1].seed),
    )
    lowest = {key: min(min(r.objective) for _, r in same) for key, same in fits.items()}
    for entry, _ in rows[subject]:
        if all(record.objective for record in entry.records):
            above = {
                r.seed: [x - lowest[entry.column, r.seed] for x in r.objective[: rule.iterations]]
                for r in entry.records
            }
            yield {s: sample(100 * own[-1] / (max(own) or 1), None) for s, own in above.items()}


def _effect(
    name: str, settings: Iterator[dict[int, Array]], varied: bool, of_images: bool
) -> Effect | None:
    """Settings share their seeds' splits, so each seed's mean over them is one observation."""
    measured = [by_seed for by_seed in settings if by_seed]
    if not measured:
        return None
    seeds = [seed for seed in measured[0] if all(seed in by_seed for by_seed in measured)]
    if not seeds:
        return None
    means = (np.mean([by_seed[seed] for by_seed in measured], axis=0) for seed in seeds)
    found = estimate(means, of_images=of_images, varied=varied)
    return Effect(**vars(found), name=name, settings=len(measured))


def _scale(rule: Rule, values: list[Value]) -> str:
    if rule.test == "converges":
        return "in % of the objective's fall still to come"
    names = measures_label(value.measure for value in values)
    if rule.relative:
        return f"in % of its {names}"
    return f"in {names}" + " points" * (unit(values[0].measure) == "percent")
