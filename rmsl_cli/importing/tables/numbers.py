"""Numbers in text, as people, spreadsheets and programs write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array

MISSING = {"", "?", "na", "n/a", "nan", "null", "none", "-"}
_TRUTH = {"true": "1", "false": "0"}
_NUMBER = re.compile(
    r"[-+\u2212]?(\d[\d., ]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf(inity)?|true|false", re.I
)
_YES = {"true", "yes", "y", "x", "✓"}
_NO = {"false", "no", "n", ""}
# A blank among labels may as well mean "no", so only these say that one label is unknown.
_UNKNOWN_LABEL = ("?", "na", "n/a", "nan")


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number under some choice of decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether a cell is a number, or says that one is missing."""
    return looks_numeric(cell) or (cell != "" and cell.lower() in MISSING)


def flag_of(cell: str) -> int | None:
    """The 1, 0 or -1 that a cell stands for, if any."""
    if cell.lower() in _YES:
        return 1
    if cell.lower() in _NO:
        return 0
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number in (1, 0, -1) else None


def _is_in_thousands(digits: str, marks: str) -> bool:
    """Whether digits are grouped by any of these marks, as in 1,234,567."""
    return re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+", digits) is not None


def decimal_mark(cells: Iterable[str], source: str) -> str:
    """Whether the decimal mark is a point or a comma, if the cells leave no doubt."""
    numbers = [cell for cell in cells if looks_numeric(cell)]
    for cell in numbers:
        if "," in cell and "." in cell:
            return "," if cell.rfind(",") > cell.rfind(".") else "."
    with_comma = [cell for cell in numbers if "," in cell]
    if not with_comma:
        return "."
    if all(_is_in_thousands(cell, ",") for cell in with_comma):
        raise InputError(
            f"{source}: is the comma in '{with_comma[0]}' a decimal mark? "
            "Say --decimal , if so, or --decimal . if it groups thousands."
        )
    return ","


def _parse(cell: str | float, decimal: str) -> float:
    """A cell's number, or NaN if it holds none."""
    if not isinstance(cell, str):
        return cell
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    whole, mark, fraction = text.partition(decimal)
    grouping = "." if decimal == "," else ","
    if _is_in_thousands(whole, f" {grouping}"):
        whole = whole.replace(grouping, "").replace(" ", "")
    if grouping in whole + fraction:
        return math.nan
    plain = f"{whole}.{fraction}" if mark else whole
    try:
        return float(_TRUTH.get(text.lower(), plain))
    except ValueError:
        return math.nan


def _parse_all(rows: Sequence[Sequence[str | float]], decimal: str) -> Array:
    if decimal == ".":
        # NumPy is much faster, but reads only plain numbers.
        with suppress(ValueError):
            return np.array(rows, np.float64)
    return np.array([[_parse(cell, decimal) for cell in row] for row in rows])


def parse_numbers(
    rows: Sequence[Sequence[str | float]],
    lines: Sequence[int],
    where: str,
    decimal: str = ".",
    first_row: int = 0,
    hint: str = "",
    gaps: Literal["none", "rows", "cells"] = "none",
) -> Array:
    """Rows of equal length as finite numbers; an error names the first cell that is not one.

    `first_row` counts the rows before these, and `hint` is added to that error.
    `gaps` lets whole rows of missing values through as NaN, or single cells marked as missing.
    """
    values = _parse_all(rows, decimal)
    faulty = ~np.isfinite(values)
    if gaps != "none":
        for row in np.flatnonzero(faulty.any(axis=1)).tolist():
            cells = [str(cell).lower() for cell in rows[row]]
            if len(cells) > 1 and MISSING.issuperset(cells):
                faulty[row] = False
            elif gaps == "cells":
                faulty[row] &= ~np.isin(cells, _UNKNOWN_LABEL)
    if faulty.any():
        row, column = np.argwhere(faulty)[0]
        cell = str(rows[row][column])
        raise InputError(
            f"{where}, row {first_row + row + 1}, column {column + 1} (line {lines[row]}) is "
            f"{repr(cell) if cell else 'blank'}. Every value must be a finite number: fill or "
            f"remove it.{'' if cell.lower() in MISSING else hint}"
        )
    return values
