"""The rule by which a claim is judged, as its config gives it. See docs/outputs.md."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rmsl_cli.errors import InputError, unknown_name

OWN_VIEWS = "its own views"

# The keys of each test, besides `test`, `rows` and `needs`.
_KEYS = {
    "beats": ("over", "margin", "relative", "any"),
    "alike": ("over", "margin", "relative", "any"),
    "converges": ("margin", "iterations", "any"),
}
# The types that each key may have, and what an error calls them.
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "rows": ((str,), "text"),
    "over": ((str,), "text"),
    "needs": ((str,), "text"),
    "relative": ((bool,), "true or false"),
    "any": ((bool,), "true or false"),
    "margin": ((int, float), "a number"),
    "iterations": ((int,), "a whole number"),
}


@dataclass(frozen=True)
class ClaimRule:
    """How a claim is judged.

    Attributes
    ----------
    test : {"beats", "alike", "converges"}
        The effect must be above the margin, within it on both sides, or below it.
    rows : str
        A pattern for the labels of the rows that the claim is about. If empty, the first row.
    over : str
        A pattern for their rivals, or OWN_VIEWS for the rows that use only some of a row's views.
    margin : float
        In the unit of the effect.
    relative : bool
        Whether a lead is a percentage of the row's own mean.
    any : bool
        Whether one of `rows` is enough.
    iterations : int
        For `converges`, after how many iterations the objective is read.
    needs : str
        What a dataset must have; the reason that is given when there is nothing to compare.
    """

    test: str
    rows: str = ""
    over: str = "*"
    margin: float = 0
    relative: bool = False
    any: bool = False
    iterations: int = 10
    needs: str = ""

    @property
    def bounds(self) -> tuple[float, float]:
        """Between which the effect lies if the claim is true."""
        return {
            "beats": (self.margin, math.inf),
            "alike": (-self.margin, self.margin),
            "converges": (-math.inf, self.margin),
        }[self.test]


def read_rule(says: str, given: Mapping[str, Any]) -> ClaimRule:
    """The checked rule of the claim `says`."""
    where = f"the rule of the claim '{says}'"
    if not isinstance(given, Mapping) or given.get("test") not in list(_KEYS):
        raise InputError(f"{where} needs `test:` with one of {', '.join(_KEYS)}.")
    keys = ("rows", "needs", *_KEYS[given["test"]])
    for key in given.keys() - {"test"}:
        if key not in keys:
            raise unknown_name(f"key in {where}", key, keys)
        types, wanted = _TYPES[key]
        if type(given[key]) not in types:
            raise InputError(f"{key} in {where} must be {wanted}, not {given[key]!r}.")
    rule = ClaimRule(**given)
    low, high = rule.bounds
    # This is also false for a margin of NaN.
    can_hold = low < high
    if not can_hold or (rule.test == "converges" and rule.margin <= 0):
        raise InputError(f"{where} needs a finite margin, above 0 unless its test is beats.")
    if rule.iterations < 1:
        raise InputError(f"iterations in {where} must be at least 1.")
    return rule
