"""A summary laid out as panels of boxes of text, which each format then sets in its markup."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from rmsl_cli.report.against import Comparison
from rmsl_cli.report.claims import Finding
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.published import OTHER_NETWORK_MARK
from rmsl_cli.report.ranks import Ranking
from rmsl_cli.report.significance import SIGNIFICANCE
from rmsl_cli.report.summary import Summary
from rmsl_cli.report.values import Value, distinct, grouped, label, number


@dataclass(frozen=True)
class Box:
    """`text`, and an `aside` in smaller type. A `muted` box is no result of ours.

    `marks` are those of its tests, and `hint` says more about it.
    A `filler` stands where only another panel has a column.
    """

    text: str = ""
    aside: str = ""
    best: bool = False
    second: bool = False
    marks: str = ""
    muted: bool = False
    hint: str = ""
    filler: bool = False

    def written(self, escape: Callable[[str], str], best: str, second: str, aside: str) -> str:
        """The box in a markup, given its templates for the two marks and for an aside."""
        text = (best if self.best else second if self.second else "{}").format(escape(self.text))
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
        return len(self.rows[0]) - 1

    def part(self, start: int, size: int) -> "Panel":
        """Some of the columns, with the row names."""
        title = f"{self.title} (continued)" if start > 1 and self.title else self.title
        return Panel(title, [[row[0], *row[start : start + size]] for row in self.rows])


def wrapped(panels: list[Panel], fits: Callable[[list[Panel]], bool]) -> list[Panel]:
    """The panels, all cut at the same columns into the fewest parts that fit under each other."""
    width, parts = max((panel.width for panel in panels), default=0), panels
    for size in distinct(math.ceil(width / count) for count in range(2, width + 1)):
        if fits(parts):
            break
        starts = range(1, width + 1, size)
        parts = [panel.part(at, size) for at in starts for panel in panels if at <= panel.width]
    return parts


def aligned(panels: list[Panel]) -> list[Panel]:
    """Like under like, if the panels share columns: "A+B (ef)" comes to stand under "A+B"."""
    keys = []
    for panel in panels:
        stems = [re.sub(r" \(\w+\)$", "", box.text) for box in panel.rows[0][1:]]
        keys.append([(stem, stems[:at].count(stem)) for at, stem in enumerate(stems)])
    if len(panels) < 2 or any(set(own).isdisjoint(keys[0]) for own in keys):
        return panels
    order: list[tuple[str, int]] = []
    for own in keys:
        for at, key in enumerate(own):
            if key not in order:
                order.insert(order.index(own[at - 1]) + 1 if at else 0, key)

    def spread(row: list[Box], own: list[tuple[str, int]]) -> list[Box]:
        boxes = dict(zip(own, row[1:], strict=True))
        return [row[0], *(boxes.get(key, Box(filler=key[1] > 0)) for key in order)]

    pairs = zip(panels, keys, strict=True)
    return [Panel(panel.title, [spread(row, own) for row in panel.rows]) for panel, own in pairs]


def panels_of(summary: Summary) -> list[Panel]:
    """Any kind of exhibit as a table."""
    exhibit = summary.exhibit
    if exhibit.kind == "claims":
        return [Panel("", _claim_rows(summary.findings))]
    if exhibit.kind == "examples":
        by_panel = grouped(exhibit.examples, lambda example: example.panel)
        return [Panel(title, _example_rows(examples)) for title, examples in by_panel.items()]
    corner = " \\ ".join(filter(None, (exhibit.row_label, exhibit.column_label)))
    rankings = {ranking.panel: ranking for ranking in summary.rankings}
    panels = []
    for title, values in summary.panels.items():
        if exhibit.kind == "convergence":
            rows = _convergence_rows(values, exhibit.row_label)
        else:
            rows = _value_rows(summary, values, corner)
            measures = {value.column: value.measure for value in values}.values()
            for cited in summary.cited:
                texts = (cited.label, *(cited.values.get(measure, "") for measure in measures))
                rows.append([Box(text, muted=True, hint=cited.source) for text in texts])
        panels.append(Panel(title, _ranked(rows, rankings[title]) if rankings else rows))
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
        if curve := value.objective:
            cells = [Box(str(len(curve))), Box(f"{curve[0]:.6g}"), Box(f"{curve[-1]:.6g}")]
        else:
            cells = [_ours(value), Box(), Box()]
        rows.append([Box(name), *cells])
    return rows


def _value_rows(summary: Summary, values: list[Value], corner: str) -> list[list[Box]]:
    columns = distinct(value.column for value in values)
    rows = [[Box(corner), *(Box(label(column)) for column in columns)]]
    for name, group in grouped(values, lambda value: value.row).items():
        at = {value.column: value for value in group}
        boxes = {value.column: _ours(value, summary.comparison_of(value)) for value in group}
        rows.append([Box(label(name)), *(boxes.get(column, Box()) for column in columns)])
        if any(value.published for value in group):
            published = (_published(at[c]) if c in at else Box() for c in columns)
            rows.append([Box("published", muted=True), *published])
    return rows


def _ours(value: Value, compared: Comparison | None = None) -> Box:
    if value.mean is None:
        return Box(value.status, muted=True, hint=value.reason)
    deviation = "" if value.deviation is None else f"± {number(value.deviation, value.measure)}"
    marks = "†" if value.significant else ""
    hints = [] if value.p_value is None else [f"p = {value.p_value:.2g} against the runner-up"]
    if compared and compared.p_holm is not None:
        marks += compared.mark
        effect = number(compared.effect.mean, value.measure, "+")
        low, high = (number(end, value.measure, "+") for end in compared.effect.interval())
        hints.append(f"{effect} ({low} to {high}), corrected p = {compared.p_holm:.2g}")
    text = number(value.mean, value.measure, "+" if value.signed else "")
    return Box(text, deviation, value.best, value.second, marks, hint="; ".join(hints))


def _published(value: Value) -> Box:
    if (published := value.published) is None:
        return Box()
    text = "≈" * published.read_off_plot + published.printed
    text += f" ± {published.deviation}" * bool(published.deviation)
    if published.other_network:
        text += OTHER_NETWORK_MARK
    lead = "" if value.difference is None else f"({number(value.difference, value.measure, '+')})"
    return Box(text, lead, muted=True, hint=published.citation)


def _ranked(rows: list[list[Box]], ranking: Ranking) -> list[list[Box]]:
    """The rows with each method's mean rank, and its wins, ties and losses."""
    ranks, ranked = ranking.mean_ranks, [[*rows[0], Box("Mean rank"), Box("W/T/L")]]
    for row in rows[1:]:
        name = "" if row[0].muted else row[0].text
        rank = Box()
        if name in ranks:
            rank = Box(f"{ranks[name]:.2f}", best=ranks[name] == min(ranks.values()))
        ranked.append([*row, rank, Box("/".join(map(str, ranking.outcomes.get(name, ()))))])
    return ranked


def _claim_rows(findings: list[Finding]) -> list[list[Box]]:
    header = "Claim", "Effect", f"{1 - SIGNIFICANCE:.0%} interval", "Need", "Verdict"
    rows = [[Box(text) for text in header]]
    for finding in findings:
        effect = _signed(finding.effect.mean) if finding.effect else ""
        interval = " to ".join(map(_signed, finding.interval or ()))
        verdict = Box(finding.verdict, muted=finding.effect is None)
        rows.append([*map(Box, (finding.says, effect, interval, finding.need)), verdict])
        rows.append([Box(finding.detail, muted=True), *[Box()] * 4])
    return rows


def _signed(effect: float) -> str:
    return format(effect, "+.2f" if abs(effect) < 1000 else "+.2g")
