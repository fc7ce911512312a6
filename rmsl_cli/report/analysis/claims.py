"""A verdict on each claim, from its effect's interval. See docs/outputs.md."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.analysis.significance import (
    SIGNIFICANCE,
    PairedMean,
    TestBasis,
    estimate,
    sample,
)
from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.rule import OWN_VIEWS, ClaimRule, read_rule
from rmsl_cli.report.text.units import direction, measures_label, unit
from rmsl_cli.report.text.words import label, listed, span
from rmsl_cli.utils.arrays import Array

HOLDS = "holds"
FAILS = "fails"
UNCLEAR = "unclear"
NOT_TESTED = "not tested"

Interval = tuple[float, float]
# By seed: a quantity and its jackknife, as `significance.sample` packs them.
Samples = dict[int, Array]


@dataclass(frozen=True, kw_only=True)
class Effect(PairedMean):
    """One comparison, as a mean over some settings."""

    name: str
    settings: int


@dataclass(frozen=True)
class Finding:
    """The verdict on one claim: HOLDS, FAILS, UNCLEAR or NOT_TESTED.

    `detail` says what was compared, or why nothing was. The verdict rests on `interval`.
    """

    says: str
    rule: ClaimRule
    verdict: str
    detail: str
    effect: Effect | None = None
    interval: Interval | None = None

    @property
    def need(self) -> str:
        """What the effect must be for the claim to hold, such as "> 0"."""
        sign = {"beats": "> ", "alike": "within ±", "converges": "< "}[self.rule.test]
        return f"{sign}{self.rule.margin:g}"


class _Contender(NamedTuple):
    """One of the rows that a claim compares, with an entry and its value for each column."""

    entries: list[Entry]
    values: list[Value]

    @property
    def records(self) -> list[Record]:
        return [record for entry in self.entries for record in entry.records]

    @property
    def views(self) -> set[str]:
        return {view for record in self.records for view in record.views}

    @property
    def fits(self) -> list[object]:
        """Equal for two rows whose difference in setting has no effect on this dataset."""
        return [(r.method, r.views, r.params, r.counts, r.measures, r.status) for r in self.records]


class _Decision(NamedTuple):
    """A verdict, the comparison that decides it, and the tries that its interval is widened for."""

    verdict: str
    effect: Effect
    tries: int


def judge(exhibit: Exhibit, values: Sequence[Value]) -> list[Finding]:
    """A finding for each claim. One with the rule and cells of an earlier claim is left out."""
    rows_by_claim: dict[str, dict[str, _Contender]] = {}
    cells_by_claim: dict[str, list[object]] = {}
    for entry, value in zip(exhibit.entries, values, strict=True):
        row = rows_by_claim.setdefault(entry.panel, {}).setdefault(
            label(value.row), _Contender([], [])
        )
        row.entries.append(entry)
        row.values.append(value)
        cells_by_claim.setdefault(entry.panel, []).extend(
            (entry.row, entry.measure, record.key or id(record)) for record in entry.records
        )

    findings: dict[object, Finding] = {}
    for says, given in exhibit.rules.items():
        rule = read_rule(says, given)
        cells = tuple(cells_by_claim.get(says, []))
        # A claim without cells repeats no other.
        identity = (rule, cells or says)
        if identity not in findings:
            findings[identity] = _finding(says, rule, rows_by_claim.get(says, {}))
    return list(findings.values())


def verdicts_note(findings: Sequence[Finding]) -> str:
    """How to read the table."""
    return (
        f"{short_verdicts_note(findings)} Of several comparisons, the deciding one is shown; where "
        "one could decide alone, its interval is widened for their number (Bonferroni)."
    )


def short_verdicts_note(findings: Sequence[Finding]) -> str:
    """What an effect and a verdict are."""
    seeds = span([finding.effect.seeds for finding in findings if finding.effect] or [0])
    return (
        f"Effects are means over paired seeds ({seeds}), with {1 - SIGNIFICANCE:.0%} intervals. "
        "A claim holds if its interval meets the need, fails if it lies wholly outside, and else "
        "is unclear."
    )


def _finding(says: str, rule: ClaimRule, rows: dict[str, _Contender]) -> Finding:
    subjects = _subjects(rule, rows)
    planned = [_effects(rule, subject, subjects, rows) for subject in subjects]
    # For each subject, the comparisons that no gap prevents.
    effects = [[effect for effect in own if effect] for own in planned]
    effects = [own for own in effects if own]
    # By row: the status of its last gap.
    gaps = {
        name: value.status
        for name, row in rows.items()
        for value in row.values
        if value.status != "ok"
    }
    if not effects:
        why = _why_not_tested(rule, has_comparisons=any(planned), gaps=gaps)
        return Finding(says, rule, NOT_TESTED, why)

    decision = _decide(rule, effects)
    verdict, effect = decision.verdict, decision.effect
    # A row that failed might have overturned a verdict that rests on all comparisons. A row that
    # was skipped does not apply to this dataset.
    rests_on_all = FAILS if rule.any else HOLDS
    if verdict == rests_on_all and any(status != "skipped" for status in gaps.values()):
        verdict = UNCLEAR
    unit_of_effect = _unit_of_effect(rule, rows[subjects[0]].values)
    detail = _detail(decision, unit_of_effect, sum(map(len, effects)), gaps)
    interval = None if effect.error is None else effect.interval(decision.tries)
    return Finding(says, rule, verdict, detail, effect, interval)


def _subjects(rule: ClaimRule, rows: dict[str, _Contender]) -> list[str]:
    """The names of the rows that the claim is about."""
    if rule.rows:
        return [name for name in rows if fnmatchcase(name, rule.rows)]
    return list(rows)[:1]


def _decide(rule: ClaimRule, effects: list[list[Effect]]) -> _Decision:
    """Judge a claim by its comparisons. `effects` has a list of them for each subject.

    That all of several intervals agree needs no correction (an intersection-union test). That some
    one of them does needs Bonferroni's, which widens each interval for the number of tries.
    """
    if rule.any:
        tries_to_hold = len(effects)
        tries_to_fail = max(len(own) for own in effects)
    else:
        tries_to_hold = 1
        tries_to_fail = sum(len(own) for own in effects)

    def clearance(effect: Effect) -> float:
        return _clearance(rule, effect.interval(tries_to_hold))

    def overlap(effect: Effect) -> float:
        return _overlap(rule, effect.interval(tries_to_fail))

    effect = _deciding(rule, effects, clearance)
    if clearance(effect) > 0:
        return _Decision(HOLDS, effect, tries_to_hold)
    effect = _deciding(rule, effects, overlap)
    if overlap(effect) <= 0:
        return _Decision(FAILS, effect, tries_to_fail)

    # Of the comparisons that did not hold, the one with the worst mean is shown.
    not_held = [[each for each in own if clearance(each) <= 0] for own in effects]
    effect = _deciding(rule, not_held, lambda each: _clearance(rule, (each.mean, each.mean)))
    # Its plain interval may seem to fail; then the widened one shows why it does not.
    seems_to_fail = _overlap(rule, effect.interval()) <= 0
    return _Decision(UNCLEAR, effect, tries_to_fail if seems_to_fail else tries_to_hold)


def _deciding(
    rule: ClaimRule, effects: list[list[Effect]], merit: Callable[[Effect], float]
) -> Effect:
    """The weakest comparison of the weakest subject, or with `any` of the strongest subject."""
    weakest_of_each = [min(own, key=merit) for own in effects if own]
    if rule.any:
        return max(weakest_of_each, key=merit)
    return min(weakest_of_each, key=merit)


def _clearance(rule: ClaimRule, interval: Interval) -> float:
    """How far inside the rule's bounds the interval stays; above 0 if it is wholly inside."""
    lower_bound, upper_bound = rule.bounds
    low, high = interval
    if math.isinf(low):
        return -math.inf
    return min(low - lower_bound, upper_bound - high)


def _overlap(rule: ClaimRule, interval: Interval) -> float:
    """How far the interval reaches into the rule's bounds; at most 0 if it is wholly outside."""
    lower_bound, upper_bound = rule.bounds
    low, high = interval
    return min(high - lower_bound, upper_bound - low)


def _effects(
    rule: ClaimRule, subject: str, subjects: list[str], rows: dict[str, _Contender]
) -> list[Effect | None]:
    """One for each comparison of the subject; None where a gap prevents it."""
    own = rows[subject]
    varied = any(value.varies for value in own.values)
    if rule.test == "converges":
        name = f"{subject} after {rule.iterations} iterations"
        return [_effect(name, _fall_to_come(rule, own, rows), varied, of_images=False)]

    of_images = any(value.is_of_images for value in own.values)
    effects = []
    for name, row in rows.items():
        if rule.over == OWN_VIEWS:
            is_rival = row.views < own.views
        else:
            is_rival = name not in subjects and fnmatchcase(name, rule.over)
        if is_rival and row.fits != own.fits:
            leads = _leads(rule, own, row)
            effects.append(_effect(f"{subject} over {name}", leads, varied, of_images))
    return effects


def _leads(rule: ClaimRule, ours: _Contender, theirs: _Contender) -> Iterator[Samples]:
    """Our lead in each column where both are comparable. A positive lead is a better result."""
    rivals = {value.column: value for value in theirs.values}
    for value in ours.values:
        rival = rivals.get(value.column)
        if rival is None or not value.is_comparable(rival):
            continue
        factor: float = direction(value.measure)
        if rule.relative:
            if not value.mean:
                continue
            # Relative to the mean over seeds, since a single seed's value may be zero.
            factor *= 100 / abs(value.mean)
        yield {seed: factor * own for (_, seed), own in value.differences(rival).items()}


def _fall_to_come(
    rule: ClaimRule, subject: _Contender, rows: dict[str, _Contender]
) -> Iterator[Samples]:
    """In each column, the percentage of the objective's fall that is left after `iterations`.

    The fall ends at the lowest objective that any row reached in that column, on that seed.
    """
    lowest: dict[tuple[str | float, int], float] = {}
    for row in rows.values():
        for entry in row.entries:
            for record in entry.records:
                key = entry.column, record.seed
                lowest[key] = min([lowest.get(key, math.inf), *record.objective])
    for entry in subject.entries:
        if not all(record.objective for record in entry.records):
            continue
        samples = {}
        for record in entry.records:
            end = lowest[entry.column, record.seed]
            excess = [objective - end for objective in record.objective[: rule.iterations]]
            whole_fall = max(excess)
            percent_left = 100 * excess[-1] / whole_fall if whole_fall else 0.0
            samples[record.seed] = sample(percent_left, None)
        yield samples


def _effect(name: str, settings: Iterator[Samples], varied: bool, of_images: bool) -> Effect | None:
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


def _why_not_tested(rule: ClaimRule, has_comparisons: bool, gaps: dict[str, str]) -> str:
    if has_comparisons and gaps:
        return f"no result for {_listed_gaps(gaps)}"
    if has_comparisons:
        return "its rows have nothing to compare"
    if rule.needs:
        return f"needs {rule.needs}"
    return "there are no two rows to compare"


def _detail(
    decision: _Decision, unit_of_effect: str, n_comparisons: int, gaps: dict[str, str]
) -> str:
    """What was compared, and how its interval was found."""
    effect = decision.effect
    parts = [f"{effect.name}, {unit_of_effect}"]
    if effect.settings > 1:
        parts.append(f"mean of {effect.settings} settings")
    if n_comparisons > 1:
        parts.append(f"1 of {n_comparisons} comparisons")
    if decision.tries > 1 and effect.error is not None:
        parts.append(f"interval widened for {decision.tries}")
    if gaps:
        parts.append(f"without {_listed_gaps(gaps)}")
    if effect.basis is TestBasis.NO_JACKKNIFE:
        parts.append("no interval without the jackknife")
    elif effect.error is None:
        source = "one seed" if effect.seeds == 1 else "one repeated split"
        parts.append(f"no interval from {source}")
    elif effect.basis.is_partial:
        parts.append(f"over {effect.basis}")
    return "; ".join(parts)


def _listed_gaps(gaps: dict[str, str]) -> str:
    return listed((f"{name} ({status})" for name, status in gaps.items()), 4)


def _unit_of_effect(rule: ClaimRule, values: list[Value]) -> str:
    if rule.test == "converges":
        return "in % of the objective's fall still to come"
    names = measures_label(value.measure for value in values)
    if rule.relative:
        return f"in % of its {names}"
    if unit(values[0].measure) == "percent":
        return f"in {names} points"
    return f"in {names}"
