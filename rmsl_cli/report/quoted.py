"""Rows that a user quotes from other papers: as a config gives them, and as notes name them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.report.grouping import grouped
from rmsl_cli.report.text.words import label

_EXAMPLE = '[{label: X, source: "Lee 2020, Table 2", values: [41.2, 45.0]}]'
_NEEDED_KEYS = ("label", "source", "values")


class Quoted(NamedTuple):
    """One row. `values` has a text for each column of its `panel`; it is empty for a blank."""

    label: str
    source: str
    values: Sequence[str]
    panel: str = ""

    @property
    def name(self) -> str:
        return f"{self.label} (quoted)"

    @property
    def mean(self) -> float | None:
        """The mean of the values, without their deviations; None if one is blank."""
        if not all(self.values):
            return None
        return fmean(map(_number_in, self.values))


def read_quoted(rows: Any, where: str) -> tuple[Quoted, ...]:
    """The rows under a key `quoted`, checked."""
    if rows is None:
        return ()
    if not isinstance(rows, list | tuple) or not all(isinstance(row, Mapping) for row in rows):
        raise InputError(f"{where} must be a list of rows, as in {_EXAMPLE}.")
    return tuple(_row(row, f"row {number} of {where}") for number, row in enumerate(rows, start=1))


def _row(row: Mapping[str, Any], where: str) -> Quoted:
    for key in row.keys() - set(Quoted._fields):
        raise unknown_name(f"key in {where}", str(key), Quoted._fields)
    for key in _NEEDED_KEYS:
        if row.get(key) in (None, "", []):
            raise InputError(f"{where} has no {key}; write it as in {_EXAMPLE}.")
    for key in ("label", "source", "panel"):
        if isinstance(row.get(key), Mapping | list):
            raise InputError(f"the {key} in {where} must be a text; put it in quotes.")
    if not isinstance(row["values"], list | tuple):
        raise InputError(f"the values in {where} must be a list, with one for each column.")
    values = tuple(_text(value, where) for value in row["values"])
    panel = row.get("panel")
    return Quoted(
        label(row["label"]), label(row["source"]), values, "" if panel is None else label(panel)
    )


def _text(value: Any, where: str) -> str:
    """A value with the digits that it was given, since we cannot know any others."""
    if value is None:
        return ""
    try:
        if math.isfinite(_number_in(str(value))):
            return str(value).strip()
    except ValueError:
        pass
    raise InputError(
        f"{where} has the value {value!r}. Give a number, a text such as '41.20 ± 0.3', or null "
        "for a blank."
    )


def _number_in(text: str) -> float:
    return float(text.partition("±")[0])


def quoted_note(rows: Sequence[Quoted]) -> Iterator[str]:
    """Where the rows come from, if there are any."""
    by_source = grouped(rows, lambda row: row.source)
    parts = [
        f"{', '.join(dict.fromkeys(row.label for row in same))} from {source.rstrip('. ')}"
        for source, same in by_source.items()
    ]
    if parts:
        yield f"Quoted, not run here: {'; '.join(parts)}."
