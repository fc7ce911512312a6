"""A summary laid out as panels of boxes of text, which each format then sets in its markup."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rmsl_cli.report.analysis.against import Comparison
from rmsl_cli.report.analysis.averages import AVERAGE
from rmsl_cli.report.analysis.cited import Cited
from rmsl_cli.report.analysis.claims import Finding
from rmsl_cli.report.analysis.published import OTHER_NETWORK_MARK
from rmsl_cli.report.analysis.ranks import Ranking
from rmsl_cli.report.analysis.significance import SIGNIFICANCE
from rmsl_cli.report.analysis.summary import Summary
from rmsl_cli.report.analysis.values import Value, rows_sharing_published
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.units import number
from rmsl_cli.report.text.words import label

DAGGER = "†"


@dataclass(frozen=True)
class Box:
    """One cell of a table.

    Attributes
    ----------
    text, aside : str
        Its content, and what follows in smaller type, such as a deviation.
    best, second : bool
        Whether it is marked as the best or as the second.
    significant : bool
        Whether it gets a dagger for its lead over the runner-up.
    muted : bool
        Whether it is no result of ours, such as a published value or the word "failed".
    hint : str
        What the HTML report shows when the pointer rests on it.
    filler : bool
        Whether it stands where another panel has a second column under the same name.
    arrow : str
        The mark of its test against the method that `against` names.
    below_rule : bool
        Whether a rule sets apart the rows from here on. Only a row's name has it.
    """

    text: str = ""
    aside: str = ""
    best: bool = False
    second: bool = False
    significant: bool = False
    muted: bool = False
    hint: str = ""
    filler: bool = False
    arrow: str = ""
    below_rule: bool = False

    @property
    def marks(self) -> str:
        """The marks of its tests."""
        return DAGGER + self.arrow if self.significant else self.arrow

    def written(self, escape: Callable[[str], str], best: str, second: str, aside: str) -> str:
        """The box in a markup, given its templates for the best, the second and an aside."""
        text = escape(self.text)
        if self.best:
            text = best.format(text)
        elif self.second:
            text = second.format(text)
        if self.aside:
            text += aside.format(escape(self.aside))
        return text + escape(self.marks)


@dataclass(frozen=True)
class Panel:
    """The first of `rows` is the header, and the first box of each row is its name."""

    title: str
    rows: list[list[Box]]

    @property
    def width(self) -> int:
        """The number of columns beside the row names."""
        return len(self.rows[0]) - 1

    def part(self, start: int, size: int) -> "Panel":
        """The row names and `size` columns from `start`. The first column is number 1."""
        title = f"{self.title} (continued)" if start > 1 and self.title else self.title
        return Panel(title, [[row[0], *row[start : start + size]] for row in self.rows])


class _ColumnKey(NamedTuple):
    """A heading without a word in brackets at its end, and how often that has come before it."""

    stem: str
    repeat: int


def wrapped(panels: list[Panel], fits: Callable[[list[Panel]], bool]) -> list[Panel]:
    """The panels, all cut at the same columns into the fewest parts that fit under each other."""
    width = max((panel.width for panel in panels), default=0)
    part_sizes = distinct(math.ceil(width / n_parts) for n_parts in range(2, width + 1))
    parts = panels
    for size in part_sizes:
        if fits(parts):
            break
        parts = [
            panel.part(start, size)
            for start in range(1, width + 1, size)
            for panel in panels
            if start <= panel.width
        ]
    return parts


def aligned(panels: list[Panel]) -> list[Panel]:
    """Give panels that share columns the same ones, so that "A+B (ef)" stands under "A+B"."""
    keys = [_column_keys(panel) for panel in panels]
    if len(panels) < 2 or any(set(own).isdisjoint(keys[0]) for own in keys):
        return panels
    order = _merged_order(keys)
    return [_spread(panel, own, order) for panel, own in zip(panels, keys, strict=True)]


def _column_keys(panel: Panel) -> list[_ColumnKey]:
    _, *headings = panel.rows[0]
    stems = [re.sub(r" \(\w+\)$", "", box.text) for box in headings]
    return [_ColumnKey(stem, stems[:index].count(stem)) for index, stem in enumerate(stems)]


def _merged_order(keys_by_panel: list[list[_ColumnKey]]) -> list[_ColumnKey]:
    """The columns of all panels. A new one goes after its left neighbour in its own panel."""
    order: list[_ColumnKey] = []
    for keys in keys_by_panel:
        after_neighbour = 0
        for key in keys:
            if key not in order:
                order.insert(after_neighbour, key)
            after_neighbour = order.index(key) + 1
    return order


def _spread(panel: Panel, keys: list[_ColumnKey], order: list[_ColumnKey]) -> Panel:
    """The panel with the columns of `order`. Those that it lacks are empty."""
    rows = []
    for name, *boxes in panel.rows:
        by_key = dict(zip(keys, boxes, strict=True))
        rows.append([name, *(by_key.get(key, Box(filler=key.repeat > 0)) for key in order)])
    return Panel(panel.title, rows)


def panels_of(summary: Summary) -> list[Panel]:
    """Any kind of exhibit as a table."""
    exhibit = summary.exhibit
    if exhibit.kind == "claims":
        return [Panel("", _claim_rows(summary.findings))]
    if exhibit.kind == "examples":
        by_panel = grouped(exhibit.examples, lambda example: example.panel)
        return [Panel(title, _example_rows(examples)) for title, examples in by_panel.items()]
    if exhibit.kind == "convergence":
        return [
            Panel(title, _convergence_rows(values, exhibit.row_label))
            for title, values in summary.panels.items()
        ]
    rankings = {ranking.panel: ranking for ranking in summary.rankings}
    panels = []
    for title, values in summary.panels.items():
        outside = _cited_rows(summary.cited, values) + _quoted_rows(exhibit, values)
        if outside:
            outside[0][0] = replace(outside[0][0], below_rule=True)
        rows = _value_rows(summary, values) + outside
        if rankings:
            rows = _with_ranks(rows, rankings[title])
        panels.append(Panel(title, rows))
    return panels


def curves(values: list[Value]) -> dict[str, Value]:
    """A convergence panel's entries by name: the row, and the column where rows repeat."""
    if len(distinct(value.row for value in values)) == len(values):
        return {label(value.row): value for value in values}
    return {f"{label(value.row)}, {label(value.column)}": value for value in values}


def _example_rows(examples: list[Example]) -> list[list[Box]]:
    rows = [["Photo", *examples[0].texts]]
    rows += [[example.name, *example.texts.values()] for example in examples]
    return [[Box(text) for text in row] for row in rows]


def _convergence_rows(values: list[Value], corner: str) -> list[list[Box]]:
    rows = [[Box(text) for text in (corner, "iterations", "first objective", "last objective")]]
    for name, value in curves(values).items():
        curve = value.objective
        if curve:
            cells = [Box(str(len(curve))), Box(f"{curve[0]:.6g}"), Box(f"{curve[-1]:.6g}")]
        else:
            cells = [_gap_box(value), Box(), Box()]
        rows.append([Box(name), *cells])
    return rows


def _value_rows(summary: Summary, values: list[Value]) -> list[list[Box]]:
    """The header, and each row with its published values under it.

    Rows that have the same published values, as a sweep's points do, get them once, after the last.
    """
    axis_names = (summary.exhibit.row_label, summary.exhibit.column_label)
    corner = " \\ ".join(name for name in axis_names if name)
    columns = distinct(value.column for value in values)

    def in_columns(boxes: dict[str | float, Box]) -> list[Box]:
        return [boxes.get(column, Box()) for column in columns]

    rows = [[Box(corner), *(Box(label(column)) for column in columns)]]
    sharing = rows_sharing_published(values)
    for name, group in grouped(values, lambda value: value.row).items():
        ours = {value.column: _our_box(value, summary.comparison_of(value)) for value in group}
        rows.append([Box(label(name)), *in_columns(ours)])
        alike = sharing.get(name, [])
        if alike and name == alike[-1]:
            heading = "published"
            published = {value.column: _published_box(value) for value in group}
            if len(alike) > 1:
                # They belong to no one row, so they name their method, and have no difference.
                heading = f"{label(name).partition(', ')[0]}, published"
                published = {column: replace(box, aside="") for column, box in published.items()}
            rows.append([Box(heading, muted=True), *in_columns(published)])
    return rows


def _cited_rows(cited: list[Cited], values: list[Value]) -> list[list[Box]]:
    measure_by_column = {
        value.column: "" if value.column == AVERAGE else value.measure for value in values
    }
    rows = []
    for each in cited:
        numbers = [each.values.get(measure, "") for measure in measure_by_column.values()]
        rows.append([Box(text, muted=True, hint=each.source) for text in (each.label, *numbers)])
    return rows


def _quoted_rows(exhibit: Exhibit, values: list[Value]) -> list[list[Box]]:
    rows = []
    for row in exhibit.quoted:
        if row.panel == values[0].panel:
            texts = [row.name, *row.values]
            if exhibit.average:
                texts.append("" if row.mean is None else number(row.mean, values[0].measure))
            rows.append([Box(text, muted=True, hint=row.source) for text in texts])
    return rows


def _gap_box(value: Value) -> Box:
    return Box(value.status, muted=True, hint=value.reason)


def _our_box(value: Value, compared: Comparison | None) -> Box:
    if value.mean is None:
        return _gap_box(value)
    hints = []
    if value.p_value is not None:
        hints.append(f"p = {value.p_value:.2g} against the runner-up")
    if compared and compared.p_holm is not None:
        effect = number(compared.effect.mean, value.measure, "+")
        low, high = (number(end, value.measure, "+") for end in compared.effect.interval())
        hints.append(f"{effect} ({low} to {high}), corrected p = {compared.p_holm:.2g}")
    return Box(
        text=number(value.mean, value.measure, "+" if value.signed else ""),
        aside="" if value.deviation is None else f"± {number(value.deviation, value.measure)}",
        best=value.best,
        second=value.second,
        significant=value.significant,
        hint="; ".join(hints),
        arrow=compared.mark if compared else "",
    )


def _published_box(value: Value) -> Box:
    published = value.published
    if published is None:
        return Box()
    text = f"≈{published.printed}" if published.read_off_plot else published.printed
    if published.deviation:
        text += f" ± {published.deviation}"
    if published.other_network:
        text += OTHER_NETWORK_MARK
    lead = "" if value.difference is None else f"({number(value.difference, value.measure, '+')})"
    return Box(text, aside=lead, muted=True, hint=published.citation)


def _with_ranks(rows: list[list[Box]], ranking: Ranking) -> list[list[Box]]:
    """The rows with each method's mean rank, and its wins, ties and losses."""
    header, *body = rows
    ranks = ranking.mean_ranks
    extended = [[*header, Box("Mean rank"), Box("W/T/L")]]
    for name, *boxes in body:
        # A muted row has published values, which are not ranked.
        method = "" if name.muted else name.text
        rank = outcomes = Box()
        if method in ranks:
            rank = Box(f"{ranks[method]:.2f}", best=ranks[method] == min(ranks.values()))
        if method in ranking.outcomes:
            wins, ties, losses = ranking.outcomes[method]
            outcomes = Box(f"{wins}/{ties}/{losses}")
        extended.append([name, *boxes, rank, outcomes])
    return extended


def _claim_rows(findings: list[Finding]) -> list[list[Box]]:
    """The header, and each claim with its details in a row under it."""
    header = "Claim", "Effect", f"{1 - SIGNIFICANCE:.0%} interval", "Need", "Verdict"
    rows = [[Box(text) for text in header]]
    for finding in findings:
        effect = _signed(finding.effect.mean) if finding.effect else ""
        interval = " to ".join(map(_signed, finding.interval)) if finding.interval else ""
        verdict = Box(finding.verdict, muted=finding.effect is None)
        rows.append([Box(finding.says), Box(effect), Box(interval), Box(finding.need), verdict])
        rows.append([Box(finding.detail, muted=True), Box(), Box(), Box(), Box()])
    return rows


def _signed(effect: float) -> str:
    return format(effect, "+.2f" if abs(effect) < 1000 else "+.2g")
