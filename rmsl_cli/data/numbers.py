"""Numbers in text, as people, spreadsheets and programs write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.errors import InputError

MISSING = {"", "?", "na", "n/a", "nan", "null", "none", "-"}
_TRUTH = {"true": "1", "false": "0"}
_NUMBER = re.compile(
    r"[-+\u2212]?(\d[\d., ]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf(inity)?|true|false", re.I
)
_FLAG_WORDS = {
    **dict.fromkeys(["true", "yes", "y", "x", "✓"], 1),
    **dict.fromkeys(["false", "no", "n", ""], 0),
}
_GROUPED = r"[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+"


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number under some choice of decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether a cell is a number, or says that one is missing."""
    return looks_numeric(cell) or (cell != "" and cell.lower() in MISSING)


def flag_of(cell: str) -> int | None:
    """The 1, 0 or -1 that a cell stands for, if any."""
    try:
        return {1.0: 1, 0.0: 0, -1.0: -1}.get(float(cell.replace(",", ".")))
    except ValueError:
        return _FLAG_WORDS.get(cell.lower())


def decimal_mark(cells: Iterable[str], source: str) -> str:
    """Whether the decimal mark is a point or a comma, if the cells leave no doubt."""
    numbers = [cell for cell in cells if looks_numeric(cell)]
    for cell in numbers:
        if "," in cell and "." in cell:
            return "," if cell.rfind(",") > cell.rfind(".") else "."
    with_comma = [cell for cell in numbers if "," in cell]
    if not with_comma:
        return "."
    if all(re.fullmatch(_GROUPED.format(","), cell) for cell in with_comma):
        raise InputError(
            f"{source}: is the comma in '{with_comma[0]}' a decimal mark? "
            "Say --decimal , if so, or --decimal . if it groups thousands."
        )
    return ","


def _parse(cell: str | float, decimal: str) -> float:
    if not isinstance(cell, str):
        return cell
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    whole, mark, fraction = text.partition(decimal)
    grouping = "." if decimal == "," else ","
    if re.fullmatch(_GROUPED.format(f"[ {grouping}]"), whole):
        whole = whole.replace(grouping, "").replace(" ", "")
    if grouping in whole + fraction:
        return math.nan
    try:
        return float(_TRUTH.get(text.lower()) or whole + "." * len(mark) + fraction)
    except ValueError:
        return math.nan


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

    `gaps` lets whole rows of missing values through as NaN, or single cells marked as missing.
    """
    try:
        if decimal != ".":
            raise ValueError
        values = np.array(rows, np.float64)
    except ValueError:
        values = np.array([[_parse(cell, decimal) for cell in row] for row in rows])
    faulty = ~np.isfinite(values)
    for row in np.flatnonzero(faulty.any(axis=1)).tolist() if gaps != "none" else ():
        cells = [str(cell).lower() for cell in rows[row]]
        if len(cells) > 1 and MISSING.issuperset(cells):
            faulty[row] = False
        elif gaps == "cells":
            # A blank among labels may as well mean "no".
            faulty[row] &= ~np.isin(cells, ("?", "na", "n/a", "nan"))
    if faulty.any():
        row, column = np.argwhere(faulty)[0]
        cell = str(rows[row][column])
        raise InputError(
            f"{where}, row {first_row + row + 1}, column {column + 1} (line {lines[row]}) is "
            f"{repr(cell) if cell else 'blank'}. Every value must be a finite number: fill or "
            f"remove it.{'' if cell.lower() in MISSING else hint}"
        )
    return values
