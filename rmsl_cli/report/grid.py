"""A summary laid out as panels of text cells, which each table format then sets in its markup."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from rmsl_cli.report.summary import Summary
from rmsl_cli.report.values import Value, distinct, grouped, label, number


@dataclass(frozen=True)
class Cell:
    """`text` ± `deviation`. A `muted` cell is no result of ours; `hint` says more about it."""

    text: str = ""
    deviation: str = ""
    best: bool = False
    significant: bool = False
    muted: bool = False
    hint: str = ""

    def written(self, escape: Callable[[str], str], bold: str = "{}", small: str = " {}") -> str:
        """The cell in a markup, given its templates for the best mean and for a deviation."""
        text = bold.format(escape(self.text)) if self.best else escape(self.text)
        if self.deviation:
            text += small.format(escape(f"± {self.deviation}"))
        return text + escape("†") * self.significant


@dataclass(frozen=True)
class Panel:
    """The first of `rows` is the header, and the first cell of each row is its name."""

    title: str
    rows: list[list[Cell]]

    def wrapped(self, fits: Callable[["Panel"], bool]) -> list["Panel"]:
        """The fewest parts of about equal width that all fit; each repeats the row names."""
        continued = self.title and f"{self.title} (continued)"
        parts = [self]
        for count in range(2, self.width + 1):
            if all(map(fits, parts)):
                break
            size = math.ceil(self.width / count)
            parts = [
                Panel(
                    continued if start > 1 else self.title,
                    [[row[0], *row[start : start + size]] for row in self.rows],
                )
                for start in range(1, self.width + 1, size)
            ]
        return parts

    @property
    def width(self) -> int:
        return len(self.rows[0]) - 1


def panels_of(summary: Summary) -> list[Panel]:
    """Any kind of exhibit as a table."""
    exhibit = summary.exhibit
    panels = []
    for title, values in summary.panels.items():
        if exhibit.kind == "convergence":
            rows = _convergence_rows(values, exhibit.row_label)
        else:
            corner = " \\ ".join(filter(None, (exhibit.row_label, exhibit.column_label)))
            rows = _value_rows(values, corner)
        panels.append(Panel(title, rows))
    return panels


def curves(values: list[Value]) -> dict[str, Value]:
    """A convergence panel's entries by name: the row, and the column where rows repeat."""
    if len(distinct(value.row for value in values)) == len(values):
        return {label(value.row): value for value in values}
    return {f"{label(value.row)}, {label(value.column)}": value for value in values}


def _convergence_rows(values: list[Value], corner: str) -> list[list[Cell]]:
    rows = [[Cell(text) for text in (corner, "iterations", "first objective", "last objective")]]
    for name, value in curves(values).items():
        if curve := value.objective:
            cells = [Cell(str(len(curve))), Cell(f"{curve[0]:.6g}"), Cell(f"{curve[-1]:.6g}")]
        else:
            cells = [_ours(value), Cell(), Cell()]
        rows.append([Cell(name), *cells])
    return rows


def _value_rows(values: list[Value], corner: str) -> list[list[Cell]]:
    columns = distinct(value.column for value in values)
    rows = [[Cell(corner), *(Cell(label(column)) for column in columns)]]
    for name, group in grouped(values, lambda value: value.row).items():
        at = {value.column: value for value in group}
        lines = [(Cell(label(name)), _ours)]
        if any(value.published for value in group):
            lines.append((Cell("published", muted=True), _published))
            lines.append((Cell("difference", muted=True), _difference))
        for head, cell in lines:
            rows.append([head, *(cell(at[c]) if c in at else Cell() for c in columns)])
    return rows


def _ours(value: Value) -> Cell:
    if value.mean is None:
        return Cell(value.status, muted=True, hint=value.reason)
    deviation = "" if value.deviation is None else number(value.deviation, value.measure)
    hint = "" if value.p_value is None else f"p = {value.p_value:.2g} against the runner-up"
    text = number(value.mean, value.measure)
    return Cell(text, deviation, value.best, value.significant, hint=hint)


def _published(value: Value) -> Cell:
    if (published := value.published) is None:
        return Cell()
    text = "≈" * published.read_off_plot + published.printed
    return Cell(text, published.deviation, muted=True, hint=published.citation)


def _difference(value: Value) -> Cell:
    if value.difference is None:
        return Cell()
    return Cell(number(value.difference, value.measure, "+"), muted=True)
