"""Methods compared over datasets, after Demšar (2006): ranks, Friedman's test and Nemenyi's."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from rmsl_cli.report.significance import SIGNIFICANCE, Estimate
from rmsl_cli.report.values import Value, distinct, grouped, label
from rmsl_cli.report.words import counted, listed

# A diagram of more methods would not fit on a page.
MOST_DRAWN = 40


@dataclass(frozen=True)
class Ranking:
    """One panel's comparison. Methods are named by their rows, and datasets by their columns.

    `datasets` and `mean_ranks` hold the part of the table that has no gap. `outcomes` are each
    method's wins, ties and losses against `against`, and `leads` the tests behind them.
    Friedman's test and Nemenyi's are None where too little is known.
    """

    panel: str
    datasets: list[str]
    mean_ranks: dict[str, float]
    left_out: list[str]
    against: str
    outcomes: dict[str, tuple[int, int, int]]
    leads: list[Estimate]
    statistic: float | None
    p_value: float | None
    critical_difference: float | None

    @property
    def has_diagram(self) -> bool:
        return self.critical_difference is not None and len(self.mean_ranks) <= MOST_DRAWN

    @property
    def differ(self) -> bool:
        """Whether Friedman's test finds a difference. Only then may Nemenyi's tell which."""
        return self.p_value is not None and self.p_value < SIGNIFICANCE

    def alike(self) -> list[tuple[float, float]]:
        """The longest runs of mean ranks that are not told apart."""
        ranks, reach = sorted(self.mean_ranks.values()), self.critical_difference or 0
        if not self.differ:
            return [(ranks[0], ranks[-1])]
        starts: dict[int, int] = {}
        for first, rank in enumerate(ranks):
            starts.setdefault(sum(other - rank < reach for other in ranks) - 1, first)
        return [(ranks[first], ranks[last]) for last, first in starts.items() if last > first]


def critical_difference(methods: int, datasets: int) -> float:
    """The least difference of two mean ranks that Nemenyi's test calls significant."""
    from scipy.stats import studentized_range

    q = studentized_range.ppf(1 - SIGNIFICANCE, methods, math.inf) / math.sqrt(2)
    return float(q * math.sqrt(methods * (methods + 1) / (6 * datasets)))


def rank(values: list[Value], against: str) -> Ranking:
    """Rank the rows of one panel. `against` is a method's name or a row's label."""
    rows = grouped(values, lambda value: label(value.row))
    columns = grouped(values, lambda value: label(value.column))
    merits = pd.DataFrame({name: _merits(column) for name, column in columns.items()}, dtype=float)
    merits = merits.reindex(list(rows)).dropna(how="all").dropna(axis=1, how="all")
    whole = max(
        merits.dropna(axis=1), merits.dropna(), key=lambda part: part.size * (len(part) > 1)
    )
    if len(whole) < 2 or whole.empty:
        whole = whole.iloc[:0, :0]
    statistic = p_value = reach = None
    if len(whole) >= 3 and len(whole.columns) >= 2 and whole.nunique().max() > 1:
        from scipy.stats import friedmanchisquare

        statistic, p_value = map(float, friedmanchisquare(*whole.to_numpy()))
        reach = critical_difference(*whole.shape)
    named = (name for name, row in rows.items() if against in ("", name, row[0].method))
    base = next(named, "")
    duels = {n: _duels(row, rows[base]) for n, row in rows.items() if base and n != base}
    return Ranking(
        panel=values[0].panel,
        datasets=list(whole.columns),
        mean_ranks=whole.rank(ascending=False).mean(axis=1).to_dict(),
        left_out=[
            *(name for name in rows if name not in whole.index),
            *(name for name in columns if name not in whole.columns),
        ],
        against=base,
        outcomes={name: _outcomes(own) for name, own in duels.items()},
        leads=[duel.lead for own in duels.values() for duel in own],
        statistic=statistic,
        p_value=p_value,
        critical_difference=reach,
    )


def _merits(column: list[Value]) -> dict[str, float]:
    """An entry that was judged on other images than most of its column counts as a gap."""
    measured = [value for value in column if value.mean is not None]
    groups = ([other for other in measured if value.is_comparable(other)] for value in measured)
    return {label(value.row): value.merit for value in max(groups, key=len, default=[])}


class _Duel(NamedTuple):
    value: Value
    rival: Value
    lead: Estimate


def _duels(row: list[Value], base: list[Value]) -> list[_Duel]:
    theirs = {value.column: value for value in base if value.mean is not None}
    return [
        _Duel(value, rival, value.less(rival))
        for value in row
        if value.mean is not None and (rival := theirs.get(value.column))
        if value.is_comparable(rival)
    ]


def _outcomes(duels: list[_Duel]) -> tuple[int, int, int]:
    clear = [duel for duel in duels if duel.lead.excludes_zero]
    wins = sum(duel.value.merit > duel.rival.merit for duel in clear)
    losses = sum(duel.value.merit < duel.rival.merit for duel in clear)
    return wins, len(duels) - wins - losses, losses


def ranking_notes(rankings: list[Ranking], values: list[Value]) -> Iterator[str]:
    """What was ranked, and what the tests found. A note that fits every panel is given once."""
    pairs = ((note, ranking.panel) for ranking in rankings for note in _notes(ranking))
    for note, same in grouped(pairs, lambda pair: pair[0]).items():
        panels = listed((panel for _, panel in same), 8)
        yield note if len(same) == len(rankings) else f"{panels}: {note}"
    places = distinct((v.panel, v.column, v.dataset) for v in values if v.dataset)
    if len({(panel, dataset) for panel, _, dataset in places}) < len(places):
        yield "Some columns share a dataset, so the tests overstate the evidence."


def _notes(ranking: Ranking) -> Iterator[str]:
    methods, datasets = len(ranking.mean_ranks), len(ranking.datasets)
    size = f"{counted(methods, 'method')} on {counted(datasets, 'dataset')}"
    if ranking.p_value is None:
        yield (
            f"No Friedman test or critical difference for {size}: they need three methods that "
            "differ and two datasets."
        )
    else:
        found = "differ" if ranking.differ else "are not shown to differ"
        yield (
            f"Friedman test of {size}: χ² = {ranking.statistic:.2f}, p = {ranking.p_value:.2g}, "
            f"so the methods {found}."
        )
        rough = " With so few datasets, both tests are rough." * (datasets <= 10)
        reach = f"{ranking.critical_difference:.2f}"
        if ranking.differ:
            yield f"Nemenyi's critical difference at {SIGNIFICANCE} is {reach}.{rough}"
        else:
            yield f"So no two methods are told apart, whatever their mean ranks.{rough}"
        if not ranking.has_diagram:
            yield f"No diagram is drawn for more than {MOST_DRAWN} methods."
    if ranking.left_out and ranking.mean_ranks:
        yield f"Left out of the ranks, for gaps or another problem: {listed(ranking.left_out, 8)}."


def outcomes_note(rankings: list[Ranking], against: str) -> str:
    """What the table's last two columns mean."""
    if not (names := distinct(ranking.against for ranking in rankings if ranking.against)):
        return (
            f"Rank 1 is best. No wins or losses are counted, as {against or 'no row'} is not here."
        )
    return (
        f"Rank 1 is best. W/T/L: datasets won, tied and lost against {listed(names, 3)}; a tie is "
        f"p ≥ {SIGNIFICANCE} (uncorrected), a lead without a test, or means that print alike."
    )
