"""Methods compared over datasets, after Demšar (2006): ranks, Friedman's test and Nemenyi's."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from rmsl_cli.report.analysis.significance import SIGNIFICANCE, PairedMean
from rmsl_cli.report.analysis.values import Value
from rmsl_cli.report.grouping import grouped
from rmsl_cli.report.text.words import counted, label, listed

if TYPE_CHECKING:
    import pandas as pd

# A diagram of more methods would not fit on a page.
MOST_DRAWN = 40
# Up to this many datasets, the chi-squared approximation behind the tests is rough.
_FEW_DATASETS = 10


class Outcomes(NamedTuple):
    """On how many datasets one method wins, ties and loses against another."""

    wins: int
    ties: int
    losses: int


@dataclass(frozen=True)
class Ranking:
    """One panel's comparison. Methods are named by their rows, and datasets by their columns.

    Attributes
    ----------
    panel : str
        The panel's title.
    datasets, mean_ranks : list of str, dict of str to float
        The datasets and methods that were ranked: a part of the table that has no gap.
    left_out : list of str
        The methods and datasets that are not in that part.
    against : str
        The row against which wins and losses are counted; empty if it is not in the panel.
    outcomes : dict of str to Outcomes
        Each other method's wins, ties and losses.
    leads : list of PairedMean
        The tests behind those.
    statistic, p_value, critical_difference : float or None
        Friedman's test, and Nemenyi's. They are None with too few methods or datasets.
    """

    panel: str
    datasets: list[str]
    mean_ranks: dict[str, float]
    left_out: list[str]
    against: str
    outcomes: dict[str, Outcomes]
    leads: list[PairedMean]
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
        """The longest runs of mean ranks that are not told apart, each as its two ends."""
        ranks = sorted(self.mean_ranks.values())
        if not self.differ:
            return [(ranks[0], ranks[-1])]
        least_difference = self.critical_difference or 0
        runs = []
        end_of_last_run = 0
        for start, rank in enumerate(ranks):
            within_reach = [other for other in ranks if other - rank < least_difference]
            end = len(within_reach) - 1
            # A run of one method, or one that lies inside the last run, gets no bar.
            if end > start and end > end_of_last_run:
                runs.append((rank, ranks[end]))
                end_of_last_run = end
        return runs


def critical_difference(methods: int, datasets: int) -> float:
    """The least difference of two mean ranks that Nemenyi's test calls significant."""
    from scipy.stats import studentized_range

    q = studentized_range.ppf(1 - SIGNIFICANCE, methods, math.inf) / math.sqrt(2)
    return float(q * math.sqrt(methods * (methods + 1) / (6 * datasets)))


def rank(values: list[Value], against: str) -> Ranking:
    """Rank the rows of one panel. `against` is a method's name or a row's label."""
    # pandas loads slowly, and most reports rank nothing.
    import pandas as pd

    rows = grouped(values, lambda value: label(value.row))
    columns = grouped(values, lambda value: label(value.column))
    merits = pd.DataFrame({name: _merits(column) for name, column in columns.items()}, dtype=float)
    ranked = _without_gaps(merits.reindex(list(rows)))
    n_methods, n_datasets = ranked.shape

    statistic = p_value = least_difference = None
    if n_methods >= 3 and n_datasets >= 2 and ranked.nunique().max() > 1:
        from scipy.stats import friedmanchisquare

        statistic, p_value = map(float, friedmanchisquare(*ranked.to_numpy()))
        least_difference = critical_difference(n_methods, n_datasets)

    reference = _reference_row(rows, against)
    duels = {}
    if reference:
        duels = {name: _duels(rows[name], rows[reference]) for name in rows if name != reference}
    left_out = [name for name in rows if name not in ranked.index]
    left_out += [name for name in columns if name not in ranked.columns]
    return Ranking(
        panel=values[0].panel,
        datasets=list(ranked.columns),
        mean_ranks=ranked.rank(ascending=False).mean(axis=1).to_dict(),
        left_out=left_out,
        against=reference,
        outcomes={name: _outcomes(own) for name, own in duels.items()},
        leads=[duel.lead for own in duels.values() for duel in own],
        statistic=statistic,
        p_value=p_value,
        critical_difference=least_difference,
    )


def _without_gaps(merits: "pd.DataFrame") -> "pd.DataFrame":
    """Drop either the datasets or the methods that have gaps, whichever keeps more numbers.

    The result is empty if neither way keeps two methods on a dataset.
    """
    merits = merits.dropna(axis="index", how="all").dropna(axis="columns", how="all")
    choices = [merits.dropna(axis="columns"), merits.dropna(axis="index")]
    usable = [part for part in choices if len(part) > 1 and not part.empty]
    return max(usable, key=lambda part: part.size, default=merits.iloc[:0, :0])


def _reference_row(rows: dict[str, list[Value]], against: str) -> str:
    """The row that `against` names, or the first if it is empty; "" if there is no such row."""
    for name, row in rows.items():
        if not against or against in (name, row[0].method):
            return name
    return ""


def _merits(column: list[Value]) -> dict[str, float]:
    """Each row's merit. One that was judged on other images than most counts as a gap."""
    measured = [value for value in column if value.mean is not None]
    groups = ([other for other in measured if value.is_comparable(other)] for value in measured)
    largest_group = max(groups, key=len, default=[])
    return {label(value.row): value.merit for value in largest_group}


class _Duel(NamedTuple):
    """A method against the reference on one dataset."""

    value: Value
    rival: Value
    lead: PairedMean


def _duels(row: list[Value], reference: list[Value]) -> list[_Duel]:
    rivals = {value.column: value for value in reference if value.mean is not None}
    duels = []
    for value in row:
        rival = rivals.get(value.column)
        if value.mean is not None and rival is not None and value.is_comparable(rival):
            duels.append(_Duel(value, rival, value.less(rival)))
    return duels


def _outcomes(duels: list[_Duel]) -> Outcomes:
    clear = [duel for duel in duels if duel.lead.excludes_zero]
    wins = sum(duel.value.merit > duel.rival.merit for duel in clear)
    losses = sum(duel.value.merit < duel.rival.merit for duel in clear)
    return Outcomes(wins=wins, ties=len(duels) - wins - losses, losses=losses)


def ranking_notes(rankings: list[Ranking], values: list[Value]) -> Iterator[str]:
    """What was ranked, and what the tests found. A note that fits every panel is given once."""
    panels_by_note: dict[str, list[str]] = {}
    for ranking in rankings:
        for note in _notes(ranking):
            panels_by_note.setdefault(note, []).append(ranking.panel)
    for note, panels in panels_by_note.items():
        yield note if len(panels) == len(rankings) else f"{listed(panels, 8)}: {note}"
    measured = [value for value in values if value.dataset]
    n_columns = len({(value.panel, value.dataset, value.column) for value in measured})
    n_datasets = len({(value.panel, value.dataset) for value in measured})
    if n_datasets < n_columns:
        yield "Some columns share a dataset, so the tests overstate the evidence."


def _notes(ranking: Ranking) -> Iterator[str]:
    methods = len(ranking.mean_ranks)
    datasets = len(ranking.datasets)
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
        if ranking.differ:
            difference = f"{ranking.critical_difference:.2f}"
            conclusion = f"Nemenyi's critical difference at {SIGNIFICANCE} is {difference}."
        else:
            conclusion = "So no two methods are told apart, whatever their mean ranks."
        if datasets <= _FEW_DATASETS:
            conclusion += " With so few datasets, both tests are rough."
        yield conclusion
        if not ranking.has_diagram:
            yield f"No diagram is drawn for more than {MOST_DRAWN} methods."
    if ranking.left_out and ranking.mean_ranks:
        yield f"Left out of the ranks, for gaps or another problem: {listed(ranking.left_out, 8)}."


def outcomes_note(rankings: list[Ranking], against: str) -> str:
    """What the table's last two columns mean."""
    names = [ranking.against for ranking in rankings if ranking.against]
    if not names:
        return (
            f"Rank 1 is best. No wins or losses are counted, as {against or 'no row'} is not here."
        )
    return (
        f"Rank 1 is best. W/T/L: datasets won, tied and lost against {listed(names, 3)}; a tie is "
        f"p ≥ {SIGNIFICANCE} (uncorrected), a lead without a test, or means that print alike."
    )


def short_ranking_notes(rankings: list[Ranking], with_outcomes: bool) -> Iterator[str]:
    """Friedman's test in each panel, after what W/T/L means if that column is shown."""
    names = [ranking.against for ranking in rankings if ranking.against]
    if names and with_outcomes:
        yield f"W/T/L: datasets won, tied, lost against {listed(names, 3)} (p < {SIGNIFICANCE})."
    p_values = [f"{each.p_value:.2g}" if each.p_value is not None else "none" for each in rankings]
    if set(p_values) - {"none"}:
        yield f"Friedman test{' by panel' if len(rankings) > 1 else ''}: p = {', '.join(p_values)}."
    if left_out := [name for ranking in rankings for name in ranking.left_out]:
        yield f"Not ranked: {listed(left_out, 4)}."
